//! Lists the contact points of chosen bodies, on request.

use glam::Vec3;

use crate::constants::COUNT_SHIFT;
use crate::layout::{Body, ContactReadback, Params, SolverBody, State};

/// Roughly how far the body has moved since its manifolds were built.
fn last_pass_travel(body: &Body, solver_body: &SolverBody, params: &Params) -> Vec3 {
    let share = params.divided(body.division()).last_pass_fraction();
    let has_passes = body.division().pass_doublings > 0 && !params.is_force_model();
    if has_passes { solver_body.velocity * (share * params.dt) } else { solver_body.delta_position }
}

/// `chosen` has a bit for each id.
pub(crate) fn list_contacts(state: &State, chosen: &[u32], params: &Params) -> Vec<ContactReadback> {
    let is_chosen = |id: usize| chosen[id / 32] >> (id % 32) & 1 != 0;
    let mut contact_readbacks = Vec::new();
    for contact in state.contacts.iter().filter(|contact| contact.bodies().into_iter().any(is_chosen)) {
        let (owner, solver_body) = (&state.bodies[contact.a as usize], &state.solver_bodies[contact.a as usize]);
        let load = contact.load();
        for (k, point) in (0..).zip(contact.points()) {
            let share = if load > 0.0 { point.impulse / load } else { 1.0 / contact.count as f32 };
            contact_readbacks.push(ContactReadback {
                coarse: owner.coarse,
                a: contact.a,
                fine: owner.fine,
                b: contact.b,
                offset: point.anchor - last_pass_travel(owner, solver_body, params),
                separation: point.separation,
                normal: contact.normal,
                normal_force: share * contact.total_impulse / params.dt,
                friction_force: share * contact.friction_impulse / params.load_time,
                colour_and_point: contact.colour | k << COUNT_SHIFT,
                part_a: contact.parts[0],
                part_b: contact.parts[1],
                is_bonded: contact.is_bonded.into(),
                ..ContactReadback::default()
            });
        }
    }
    contact_readbacks
}
