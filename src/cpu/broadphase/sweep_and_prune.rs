use glam::Vec3;

use super::bounds::{is_active, reaches_plane, regions_meet};
use crate::cpu::maths::largest_axis;
use crate::layout::{Body, Params, Region, State};
use crate::{DYNAMIC, PLANE, REMOVED};

/// The pairs whose bounds overlap and of which a body is active, owner first, sorted.
pub(crate) fn find_pairs(state: &State, bounds: &[Option<Region>], params: &Params) -> Vec<(u32, u32)> {
    let mut sorted: Vec<(usize, Region)> =
        bounds.iter().enumerate().filter_map(|(id, region)| Some((id, (*region)?))).collect();
    let axis = widest_axis(&sorted);
    sorted.sort_by(|(_, a), (_, b)| a.low[axis].total_cmp(&b.low[axis]));

    let mut pairs = Vec::new();
    for (place, (one, region)) in sorted.iter().enumerate() {
        let overlapping = sorted[place + 1..].iter().take_while(|(_, other)| other.low[axis] <= region.high[axis]);
        let meeting = overlapping.filter(|(_, other)| regions_meet(region, other));
        pairs.extend(meeting.filter_map(|(other, _)| pair_of(state, *one, *other)));
    }
    for plane in state.bodies.iter().filter(|body| body.shape == PLANE && !body.is(REMOVED)) {
        let id = plane.id as usize;
        let reaching = sorted.iter().filter(|(_, region)| reaches_plane(region, plane, &state.movers[id], params));
        pairs.extend(reaching.filter_map(|(other, _)| pair_of(state, *other, id)));
    }
    pairs.sort_unstable();
    pairs
}

/// The axis along which the bodies are most spread out, so that the fewest overlap on it.
fn widest_axis(regions: &[(usize, Region)]) -> usize {
    let mean = regions.iter().map(|(_, region)| region.low).sum::<Vec3>() / regions.len().max(1) as f32;
    largest_axis(regions.iter().map(|(_, region)| (region.low - mean).abs()).sum(), 0.0)
}

pub(crate) fn pair_of(state: &State, one: usize, other: usize) -> Option<(u32, u32)> {
    let (a, b) = (&state.bodies[one], &state.bodies[other]);
    let active = is_active(a, &state.movers[one]) || is_active(b, &state.movers[other]);
    let collides = (a.is(DYNAMIC) || b.is(DYNAMIC)) && a.world == b.world;
    (active && collides).then(|| if owns(a, b) { (a.id, b.id) } else { (b.id, a.id) })
}

/// The owner of a pair is dynamic; of two such, the smaller, and then the one with the lower id.
fn owns(a: &Body, b: &Body) -> bool {
    if a.is(DYNAMIC) && b.is(DYNAMIC) { (a.radius, a.id) < (b.radius, b.id) } else { a.is(DYNAMIC) }
}
