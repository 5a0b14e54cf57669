//! A bond: a short beam between two spheres, which takes the place of their contact until it breaks.

use std::f32::consts::PI;

use glam::Vec3;

use super::patches::Patch;
use super::springs::coordination_factor;
use crate::constants::MAX_SLIP_DAMPING;
use crate::layout::{BondLaw, Contact, ContactWrench, Params, Point, State};

fn is_past_strength(bond: &BondLaw, normal: Vec3, compression: f32, shear: Vec3, moment: Vec3) -> bool {
    let (area, twist) = (PI * bond.radius * bond.radius, moment.dot(normal));
    let tension = 4.0 * ((moment - normal * twist) / bond.radius).length() - compression;
    tension > bond.tensile_strength * area
        || shear.length() + 2.0 * twist.abs() / bond.radius > bond.shear_strength * area
}

pub(super) fn compute_bond_force(
    contact: &mut Contact,
    bond: &BondLaw,
    state: &State,
    params: &Params,
) -> ContactWrench {
    let (Contact { normal, offset, points: [Point { anchor, separation, .. }, ..], .. }, h) =
        (*contact, params.substep);
    let (patch, history) = (Patch::new(contact, state), contact.history());
    let (velocity, [mean_spin, spin]) = (patch.velocity_at(anchor), patch.spins());
    let (slip, twist) = (velocity.reject_from_normalized(normal), spin.project_onto_normalized(normal));

    let compression = bond.axial * (-separation - history.rest_overlap);
    let shear = history.turned_shear_force(normal, mean_spin, params) - slip * (bond.shear * h);
    let moment =
        history.turned_rolling_load(mean_spin, params) - (twist * bond.twisting + (spin - twist) * bond.bending) * h;
    if is_past_strength(bond, normal, compression, shear, moment) {
        contact.release();
        // The overlap that the bond leaves has to relax, or the spheres would spring apart.
        contact.slop = (-separation).max(0.0);
        return ContactWrench::default();
    }

    let [a, b] = contact.bodies().map(|id| &state.solver_bodies[id]);
    let damping = |stiffness: f32, inverse_effective_mass: f32| {
        let max_damping = MAX_SLIP_DAMPING / (h * inverse_effective_mass * coordination_factor(a, b));
        (2.0 * contact.material.restitution_or_damping * (stiffness / inverse_effective_mass).sqrt()).min(max_damping)
    };
    let load = compression - velocity.dot(normal) * damping(bond.axial, patch.normal_inverse_mass_at(anchor));
    let force = normal * load + shear - slip * damping(bond.shear, patch.tangent_inverse_mass_at(anchor));
    let couple = moment - spin * damping(bond.bending, patch.bodies.inverse_inertia_bound());
    (contact.friction_impulse, contact.rolling_load) = (shear, moment);
    (contact.points[0].impulse, contact.total_impulse) = (load, load * params.dt);
    let torques = [-anchor.cross(force) - couple, (anchor - offset).cross(force) + couple];
    ContactWrench { force, torques, correction: Vec3::ZERO }
}
