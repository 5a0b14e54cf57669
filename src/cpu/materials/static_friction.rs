//! Chooses between static and kinetic friction for each of the constraint solver's manifolds, once in an interval.

use super::surface_velocity::surface_velocity_of;
use crate::constants::{GRAVITY_SLIP, MIN_SLIP};
use crate::cpu::maths::{Motion, relative_motion};
use crate::layout::{Params, State};

/// A contact is sliding if it slips and its friction was at the Coulomb limit, as a new contact's is. Slip alone may be
/// the solver's own error.
pub(in crate::cpu) fn choose_friction(state: &mut State, params: &Params) {
    if !state.features.extended_friction {
        return;
    }
    let State { contacts, bodies, solver_bodies, surface_velocities, .. } = state;
    for contact in
        contacts.iter_mut().filter(|contact| contact.count > 0 && contact.material.static_friction > contact.friction)
    {
        let load = contact.load();
        let [a, b] = contact
            .bodies()
            .map(|id| Motion { linear: solver_bodies[id].velocity, angular: solver_bodies[id].angular_velocity });
        let motion = relative_motion(a, b, contact.centre, contact.offset);
        let surface_velocity = surface_velocity_of(contact.bodies().map(|id| &bodies[id]), surface_velocities);
        let slip = contact.normal.cross(motion + surface_velocity).length();
        let width = bodies[contact.a as usize].width.min(bodies[contact.b as usize].width);
        let min_slip = GRAVITY_SLIP * params.gravity.length() * params.dt + MIN_SLIP * width;
        if slip <= min_slip || contact.friction_impulse.length() < 0.99 * contact.material.sliding * load {
            contact.friction = contact.material.static_friction;
        }
    }
}
