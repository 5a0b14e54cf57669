//! Which bodies make a pair, and which of the two owns it.

use rayon::prelude::*;

use super::bounds::{is_active, reaches_plane};
use super::sweep_and_prune::{Entry, find_overlaps};
use crate::layout::{Body, Params, Region, State};
use crate::{DYNAMIC, KINEMATIC, PLANE, REMOVED, SENSOR};

/// The pairs whose bounds overlap and of which a body is active, owner first, sorted.
pub(crate) fn find_pairs(state: &State, bounds: &[Option<Region>], params: &Params) -> Vec<(u32, u32)> {
    let mut sorted: Vec<Entry> = bounds.iter().enumerate().filter_map(|(id, region)| Some((id, (*region)?))).collect();
    let world = |id: usize| state.bodies[id].world;
    sorted.sort_by_key(|(id, _)| world(*id));

    let worlds = Vec::from_iter(sorted.chunk_by(|(one, _), (other, _)| world(*one) == world(*other)));
    let pairs_in = |own: &&[Entry]| find_overlaps(own, |one, other| pair_of(state, one, other));
    let mut pairs: Vec<_> = worlds.par_iter().flat_map_iter(pairs_in).collect();
    for plane in state.bodies.iter().filter(|body| body.shape == PLANE && !body.is(REMOVED)) {
        let id = plane.id as usize;
        let first = sorted.partition_point(|(other, _)| world(*other) < plane.world);
        let own = sorted[first..].iter().take_while(|(other, _)| world(*other) == plane.world);
        let reaching = own.filter(|(_, region)| reaches_plane(region, plane, &state.movers[id], params));
        pairs.extend(reaching.filter_map(|(other, _)| pair_of(state, *other, id)));
    }
    pairs.par_sort_unstable();
    pairs
}

pub(crate) fn pair_of(state: &State, one: usize, other: usize) -> Option<(u32, u32)> {
    let (a, b) = (&state.bodies[one], &state.bodies[other]);
    let active = is_active(a, &state.movers[one]) || is_active(b, &state.movers[other]);
    (active && can_meet(a, b)).then(|| if owns(a, b) { (a.id, b.id) } else { (b.id, a.id) })
}

/// Solid bodies meet if one of them is dynamic. A sensor also notices a solid body if either is kinematic.
pub(crate) fn can_meet(a: &Body, b: &Body) -> bool {
    let moving = if a.is(SENSOR) || b.is(SENSOR) { DYNAMIC | KINEMATIC } else { DYNAMIC };
    let accept = a.layers & b.mask != 0 && b.layers & a.mask != 0;
    (a.is(moving) || b.is(moving)) && accept && !(a.is(SENSOR) && b.is(SENSOR)) && a.world == b.world
}

/// The owner of a pair is its dynamic body; of two alike, the smaller, and then the one with the lower id.
fn owns(a: &Body, b: &Body) -> bool {
    if a.is(DYNAMIC) == b.is(DYNAMIC) { (a.radius, a.id) < (b.radius, b.id) } else { a.is(DYNAMIC) }
}
