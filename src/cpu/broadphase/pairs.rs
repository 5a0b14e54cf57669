//! Which bodies make a pair, and which of the two owns it. The CPU reference of `broadphase/pairs.wgsl` and
//! `broadphase/search.wgsl`.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use glam::{IVec3, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use super::bounds::{drift_of, is_active, reaches_plane};
use super::filter::FilterClass;
use super::sweep_and_prune::{Entry, find_overlaps};
use crate::constants::{BodyFlags, DRIFT_BITS, DRIFT_PAD, PLANE};
use crate::cpu::body_flags::is_still;
use crate::cpu::parallel::each;
use crate::cpu::periodic::images_in_cell;
use crate::layout::{Body, FatAabb, Params, Plane, PlaneTree, State};

pub(crate) struct Pairs {
    /// The pairs whose AABBs overlap at the same moment and that have an active or rewound body. They are sorted, and
    /// each has its owner first.
    pub pairs: Vec<(u32, u32)>,
    /// By id: whether the body is fast and its path crosses another fast body's, so that the two may collide if either
    /// stops.
    pub in_stream: Vec<bool>,
}

pub(crate) fn find_pairs(state: &State, bounds: &[Option<FatAabb>], params: &Params) -> Pairs {
    let mut sorted: Vec<Entry> = bounds.iter().enumerate().filter_map(|(id, aabb)| Some((id, (*aabb)?))).collect();
    if params.is_periodic() {
        let images = |&(id, aabb): &Entry| images_in_cell(aabb, params).map(move |image| (id, image));
        sorted = sorted.iter().flat_map(images).collect();
    }
    let world = |id: usize| state.bodies[id].world;
    sorted.sort_by_key(|(id, _)| world(*id));

    let worlds = Vec::from_iter(sorted.chunk_by(|(one, _), (other, _)| world(*one) == world(*other)));
    let drifts: Vec<_> = each(&state.bodies)
        .zip(&state.solver_bodies)
        .map(|(body, solver_body)| drift_of(body, solver_body, params))
        .collect();
    let in_stream = Vec::from_iter(drifts.iter().map(|_| AtomicBool::new(false)));
    let found = |(one, a): &Entry, (other, b): &Entry| {
        let is_fast = |id: usize| drifts[id] != Vec3::ZERO && !state.bodies[id].is(BodyFlags::SENSOR);
        if is_fast(*one) && is_fast(*other) && can_collide(&state.bodies[*one], &state.bodies[*other]) {
            [*one, *other].into_iter().for_each(|id| in_stream[id].store(true, Relaxed));
        }
        (one != other && moving_aabbs_overlap(a, drifts[*one], b, drifts[*other]))
            .then(|| pair_of(state, *one, *other))?
    };
    let pairs_in = |own: &&[Entry]| find_overlaps(own, |id| FilterClass::of(&state.bodies[id]), found);
    let mut pairs: Vec<_> = worlds.par_iter().flat_map_iter(pairs_in).collect();
    let planes = state.bodies.iter().filter(|body| body.shape == PLANE && !body.is(BodyFlags::REMOVED));
    let planes = PlaneTree::new(
        planes.map(|plane| Plane::new(plane.id, plane, is_still(&state.solver_bodies[plane.id as usize]))),
    );
    pairs.par_extend(each(&sorted).flat_map_iter(|&(id, aabb)| {
        let near = planes.near(world(id), aabb.low.midpoint(aabb.high), 0.5 * aabb.low.distance(aabb.high));
        let is_reached =
            move |&plane: &usize| reaches_plane(&aabb, &state.bodies[plane], &state.solver_bodies[plane], params);
        near.map(|plane| plane as usize).filter(is_reached).filter_map(move |plane| pair_of(state, id, plane))
    }));
    pairs.par_sort_unstable();
    // Several images may have found a pair.
    pairs.dedup();
    Pairs { pairs, in_stream: in_stream.into_iter().map(AtomicBool::into_inner).collect() }
}

/// Whether the narrowphase runs on the pair. A later interval skips a pair that has a body ahead of it in time.
pub(crate) fn is_live(state: &State, ids: [usize; 2], params: &Params) -> bool {
    let [a, b] = ids.map(|id| &state.bodies[id]);
    match params.is_later_interval() {
        true => {
            (a.is(BodyFlags::DYNAMIC) || b.is(BodyFlags::DYNAMIC))
                && !a.is(BodyFlags::ASLEEP)
                && !b.is(BodyFlags::ASLEEP)
        }
        false => ids.iter().any(|&id| is_active(&state.bodies[id], &state.solver_bodies[id])),
    }
}

/// Whether two moving AABBs overlap at the same moment, given that `a` and `b`, which enclose their paths, overlap. The
/// path of a relative to b is a segment, and the relative positions at which they overlap are a box. This is the
/// separating axis test of the two (Ericson 2005, section 5.3.3), in the device's integers.
pub(crate) fn moving_aabbs_overlap(a: &FatAabb, drift_a: Vec3, b: &FatAabb, drift_b: Vec3) -> bool {
    let longest = drift_a.abs().max(drift_b.abs()).max_element();
    if longest == 0.0 {
        return true;
    }
    let exponent = (longest.to_bits() >> 23).max(DRIFT_BITS);
    let scale = f32::from_bits((253 + DRIFT_BITS - exponent) << 23);
    // Four times as far as a drift can reach.
    let limit = Vec3::splat((4 << DRIFT_BITS) as f32);
    let units = |length: Vec3| (length * scale).clamp(-limit, limit).as_ivec3();
    let (of_a, of_b) = (units(drift_a), units(drift_b));
    let low = units(b.low - a.high) + of_a.max(IVec3::ZERO) - of_b.min(IVec3::ZERO) - DRIFT_PAD;
    let high = units(b.high - a.low) + of_a.min(IVec3::ZERO) - of_b.max(IVec3::ZERO) + DRIFT_PAD;
    let (path, sides) = (of_a - of_b, high - low);
    // Twice the offset from the segment's middle to the box's.
    let offset = low + high - path;
    let reach = sides.yzx() * path.abs().zxy() + sides.zxy() * path.abs().yzx();
    offset.abs().cmple(sides + path.abs()).all() && offset.cross(path).abs().cmple(reach).all()
}

pub(crate) fn pair_of(state: &State, one: usize, other: usize) -> Option<(u32, u32)> {
    let (a, b) = (&state.bodies[one], &state.bodies[other]);
    let active = [one, other]
        .iter()
        .any(|&id| state.bodies[id].is(BodyFlags::REWINDS) || is_active(&state.bodies[id], &state.solver_bodies[id]));
    (active && can_collide(a, b)).then(|| if owns(state, a, b) { (a.id, b.id) } else { (b.id, a.id) })
}

pub(crate) fn can_collide(a: &Body, b: &Body) -> bool {
    FilterClass::of(a).can_collide_with(FilterClass::of(b)) && a.world == b.world
}

/// Whether a owns the pair. The owner is the dynamic body; of two alike, the smaller, and then the lower ordinal.
fn owns(state: &State, a: &Body, b: &Body) -> bool {
    let rank = |body: &Body| (body.radius, state.ordinals[body.id as usize], body.id);
    if a.is(BodyFlags::DYNAMIC) == b.is(BodyFlags::DYNAMIC) { rank(a) < rank(b) } else { a.is(BodyFlags::DYNAMIC) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::broadphase::bounds::aabbs_overlap;
    use crate::model::hash;

    /// The boxes are followed through the step in 2,000 moves.
    #[test]
    fn paths_meet_when_the_moving_boxes_do() {
        let vector = |seed: u32| Vec3::from([0, 10, 20].map(|shift| (hash(seed) >> shift & 1023) as f32)) / 512.0 - 1.0;
        let mut verdicts = [0; 2];
        for seed in (0..60_000).step_by(6) {
            let size = 10f32.powi(seed as i32 % 7 - 3);
            let [a, b] = [seed, seed + 3].map(|own| {
                let (centre, half) = (3.0 * size * vector(own), size * vector(own + 1).abs());
                (centre - half, centre + half, 8.0 * size * vector(own + 2) * (own % 5).min(1) as f32)
            });
            let gap_at = |time: f32| {
                let shift = (a.2 - b.2) * time;
                (a.0 + shift - b.1).max(b.0 - a.1 - shift).max_element()
            };
            let gap = (0..=2000).map(|moves| gap_at(moves as f32 / 2000.0)).fold(f32::MAX, f32::min);
            let [swept_a, swept_b] = [a, b].map(|(low, high, drift)| FatAabb {
                low: low + drift.min(Vec3::ZERO),
                high: high + drift.max(Vec3::ZERO),
                ..FatAabb::default()
            });
            if aabbs_overlap(&swept_a, &swept_b) {
                let meet = moving_aabbs_overlap(&swept_a, a.2, &swept_b, b.2);
                assert!(if meet { gap < 0.03 * size } else { gap > 0.0 }, "seed {seed}: {meet} at a gap of {gap}");
                assert_eq!(meet, moving_aabbs_overlap(&swept_b, b.2, &swept_a, a.2));
                verdicts[usize::from(meet)] += 1;
            }
        }
        assert!(verdicts.iter().all(|&count| count > 300), "{verdicts:?}");
    }
}
