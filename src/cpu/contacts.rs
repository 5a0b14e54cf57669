//! Lists the contact points of chosen bodies, on request.

use crate::COUNT_SHIFT;
use crate::layout::{Params, Sighting, State};

/// `chosen` has a bit for each id.
pub(crate) fn list_contacts(state: &State, chosen: &[u32], params: &Params) -> Vec<Sighting> {
    let is_chosen = |id: usize| chosen[id / 32] >> (id % 32) & 1 != 0;
    let mut sightings = Vec::new();
    for contact in state.contacts.iter().filter(|contact| contact.bodies().into_iter().any(is_chosen)) {
        let (owner, mover) = (&state.bodies[contact.a as usize], &state.movers[contact.a as usize]);
        let load = contact.load();
        for (k, point) in (0..).zip(contact.points()) {
            let share = if load > 0.0 { point.impulse / load } else { 1.0 / contact.count as f32 };
            sightings.push(Sighting {
                coarse: owner.coarse,
                a: contact.a,
                fine: owner.fine,
                b: contact.b,
                offset: point.anchor - mover.travel * params.divided(owner.division()).last_pass_share(),
                separation: point.separation,
                normal: contact.normal,
                normal_force: share * contact.total_impulse / params.dt,
                friction_force: share * contact.friction_impulse / params.load_time,
                colour_and_point: contact.colour | k << COUNT_SHIFT,
                part_a: contact.parts[0],
                part_b: contact.parts[1],
                ..Sighting::default()
            });
        }
    }
    sightings
}
