//! The last defence against tunnelling: each fast body casts a sphere from within each of its parts along the way that
//! it really went, and stops where that meets scenery.

use glam::Vec3;

use super::integrate::has_uneven_inertia;
use crate::cpu::broadphase::{can_meet, is_still};
use crate::cpu::maths::rotation_by;
use crate::cpu::queries::{Caster, Tree};
use crate::cpu::shapes::Collider;
use crate::layout::{Body, Probe, State};
use crate::{ANCHORED, CORE, DYNAMIC, FAST_TRAVEL, NO_BODY, SENSOR, TIE_TOLERANCE};

pub(in crate::cpu) fn stop_at_scenery(state: &mut State) {
    let travel = |body: &Body| state.movers[body.id as usize].travel;
    // The centre of one that has been pressed into scenery has less far to go.
    let mut overlaps = vec![0.0_f32; state.bodies.len()];
    for contact in state.contacts.iter().filter(|contact| contact.count > 0 && contact.colour == ANCHORED) {
        overlaps[contact.a as usize] = overlaps[contact.a as usize].max(-contact.deepest_point().separation);
    }
    let is_fast = |body: &&Body| {
        let safe_travel =
            (FAST_TRAVEL * body.width - overlaps[body.id as usize]).max(TIE_TOLERANCE * FAST_TRAVEL * body.width);
        travel(body).length() > safe_travel && body.is_awake() && !body.is(SENSOR)
    };
    let fast: Vec<&Body> = state.bodies.iter().filter(is_fast).collect();
    if fast.is_empty() {
        return;
    }
    let scenery = Tree::new(state, |body| !body.is(DYNAMIC) && is_still(&state.movers[body.id as usize]));
    let stop = |body: &&Body| Some((body.id, travel(body).normalize() * free_distance(body, &scenery, state)?));
    for (id, travel) in Vec::from_iter(fast.iter().filter_map(stop)) {
        state.movers[id as usize].travel = travel;
    }
}

/// `None` if nothing is in the way.
fn free_distance(body: &Body, scenery: &Tree, state: &State) -> Option<f32> {
    let (mover, mut collider) = (&state.movers[body.id as usize], Collider::new(body, &state.shapes));
    if has_uneven_inertia(mover) {
        collider.rotation = rotation_by(-mover.turn) * collider.rotation;
    }
    let (Body { coarse, fine, world, .. }, (vector, reach)) = (*body, mover.travel.normalize_and_length());
    let cast = |part: u32| {
        let convex = collider.convex(part, Vec3::ZERO);
        let probe =
            Probe { coarse, fine, world, vector, reach, radius: CORE * convex.inner_radius(), ..Probe::default() };
        let caster = Caster { probe: &probe, shift: convex.centre, is_guard: true, shapes: &state.shapes };
        caster.first_hit(scenery, |other| can_meet(body, other))
    };
    collider.part_numbers().map(cast).filter(|hit| hit.body != NO_BODY).map(|hit| hit.distance).reduce(f32::min)
}
