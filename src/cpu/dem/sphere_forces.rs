//! The fast path for two plain spheres, which finds the contact and its wrench in one pass over compact records.

use glam::{I64Vec3, Vec3, Vec3A, Vec4};
use rayon::prelude::*;

use super::Substep;
use super::hertz_lanes::{Overlap, add_hertz_forces};
use super::normal_law::ContactLaw;
use super::springs::{FrictionFrame, Spring, weighted_count};
use crate::constants::HERTZ;
use crate::layout::{
    Cohesion, ContactHistory, ContactWrench, DemBatch, Params, Position, SpherePair, SphereTile, State, WrenchSum,
};

/// The pairs that are tested before the forces of those that touch are found, while they are still in the cache.
const PAIRS_IN_CHUNK: usize = 128;

/// What a sphere's pairs read of it: one cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Sphere {
    /// The velocity and the inverse mass.
    pub linear: Vec4,
    /// The angular velocity and the inverse inertia.
    pub angular: Vec4,
    centre: I64Vec3,
    pub radius: f32,
    pub weighted_count: f32,
}

impl Sphere {
    #[inline(always)]
    fn new(id: u32, state: &State) -> Self {
        let (body, own) = (&state.bodies[id as usize], &state.solver_bodies[id as usize]);
        Self {
            linear: own.velocity.extend(own.inverse_mass),
            angular: own.angular_velocity.extend(own.inverse_inertia),
            centre: body.centre().to_fixed(),
            radius: body.radius,
            weighted_count: weighted_count(own),
        }
    }

    #[inline(always)]
    fn offset_to(&self, other: &Self, params: &Params) -> Vec3A {
        Position::rounded_length_of(params.nearest_image(other.centre - self.centre))
    }
}

/// The sum that a pair's end adds to.
#[inline(always)]
pub(super) fn sum_of(end: u32, sums: &mut [WrenchSum]) -> &mut WrenchSum {
    &mut sums[(end as usize).min(sums.len() - 1)]
}

pub(super) fn compute_sphere_forces(state: &State, dem_batch: &mut DemBatch, substep: &Substep) {
    let DemBatch { tiles, cohesion, .. } = dem_batch;
    tiles.par_iter_mut().for_each_init(Vec::new, |spheres, SphereTile { ids, pairs, sums }| {
        spheres.clear();
        spheres.extend(ids.iter().map(|&id| Sphere::new(id, state)));
        sums.fill(WrenchSum::default());
        let rest = match substep.params.model == HERTZ && cohesion.is_empty() {
            true => add_forces_in_lanes(pairs, spheres, sums, state, &substep.params),
            false => Vec::from_iter(0..pairs.len()),
        };
        for index in rest {
            let pair = &mut pairs[index];
            let (ends, cohesion) = (pair.ends.map(|end| &spheres[end as usize]), cohesion.get(pair.place as usize));
            if let Some(wrench) = compute_sphere_force(pair, ends, cohesion, state, substep) {
                (0..2).for_each(|side| sum_of(pair.ends[side], sums).add(&wrench, side));
            }
        }
    });
}

/// Returns the pairs that it leaves: those that part, or have a rest overlap or one centre.
fn add_forces_in_lanes(
    pairs: &mut [SpherePair],
    spheres: &[Sphere],
    sums: &mut [WrenchSum],
    state: &State,
    params: &Params,
) -> Vec<usize> {
    let (mut offsets, mut rest) = ([Vec4::ZERO; PAIRS_IN_CHUNK], Vec::new());
    let (mut is_usual, mut is_left) = ([false; PAIRS_IN_CHUNK], [false; PAIRS_IN_CHUNK]);
    let mut overlaps = [Overlap::default(); PAIRS_IN_CHUNK];
    for (chunk, pairs) in pairs.chunks_mut(PAIRS_IN_CHUNK).enumerate() {
        // No branch or address in this loop waits for a distance, so the processor works on many pairs at once.
        for (index, pair) in pairs.iter().enumerate().take(PAIRS_IN_CHUNK) {
            let (a, b) = (&spheres[pair.ends[0] as usize], &spheres[pair.ends[1] as usize]);
            let offset = a.offset_to(b, params);
            let distance = offset.length();
            let touches = a.radius + b.radius - distance > 0.0;
            offsets[index] = offset.extend(distance);
            is_usual[index] = touches & (pair.history.rest_overlap == 0.0) & (distance > 1e-6 * b.radius);
            is_left[index] = !is_usual[index] & (touches | pair.touch.is_some());
        }
        let mut count = 0;
        for index in 0..pairs.len() {
            overlaps[count] = Overlap { index, offset: offsets[index] };
            count += usize::from(is_usual[index]);
            if is_left[index] {
                rest.push(chunk * PAIRS_IN_CHUNK + index);
            }
        }
        for four in overlaps[..count].chunks(4) {
            add_hertz_forces(four, pairs, spheres, sums, state.features.extended_friction, params.substep);
        }
    }
    rest
}

#[inline(always)]
fn compute_sphere_force(
    pair: &mut SpherePair,
    [a, b]: [&Sphere; 2],
    cohesion: Option<&Cohesion>,
    state: &State,
    substep: &Substep,
) -> Option<ContactWrench> {
    let params = &substep.params;
    let (radii, offset) = ([a.radius, b.radius], Vec3::from(a.offset_to(b, params)));
    let (distance, width) = (offset.length(), 2.0 * a.radius.min(b.radius));
    let overlap = radii[0] + radii[1] - distance;
    if -overlap >= cohesion.filter(|_| pair.touch.is_some()).map_or(0.0, Cohesion::range) {
        if pair.touch.take().is_some() {
            pair.history = ContactHistory::default();
        }
        return None;
    }
    let (normal, levers) = (SpherePair::normal(offset, distance, radii), radii.map(|radius| radius - 0.5 * overlap));
    let spins = [a.angular.truncate(), b.angular.truncate()];
    let motion = (b.linear - a.linear).truncate() + normal.cross(spins[0] * levers[0] + spins[1] * levers[1]);
    let (approach, inverse_effective_mass) = (-motion.dot(normal), a.linear.w + b.linear.w);

    let history = &mut pair.history;
    let law = ContactLaw::new((&pair.material, cohesion), history, width, [overlap, approach], params);
    let deflection = law.deflection_at(overlap, inverse_effective_mass);
    let coordination = (a.weighted_count + b.weighted_count) / inverse_effective_mass;
    let requested = Spring { stiffness: deflection.stiffness, damping: 0.0, inverse_effective_mass, coordination };
    let spring = law.normal_spring(requested, 1.0, inverse_effective_mass.recip(), inverse_effective_mass);
    let load = law.normal_force(&spring, &deflection, overlap, approach);
    let frame = FrictionFrame {
        law: &law,
        spring,
        normal,
        load: law.friction_load(load),
        unloading_factor: law.unloading_factor(deflection.depth, approach),
        mean_angular_velocity: spins[0].midpoint(spins[1]),
        relative_angular_velocity: spins[1] - spins[0],
    };
    let turning = levers[0] * levers[0] * a.angular.w + levers[1] * levers[1] * b.angular.w;
    let friction = frame.tangential_force(history, motion, inverse_effective_mass + turning);
    let rolling = frame.rolling_torque(history, a.angular.w + b.angular.w);
    law.store(history, load * inverse_effective_mass);
    law.request_substeps(overlap, approach, coordination, substep);
    history.is_sliding = friction.slips && state.features.extended_friction;

    let (moment, excess) = (friction.load.cross(normal), law.excess_of(overlap, width));
    pair.touch = Some((offset, load));
    Some(ContactWrench {
        force: normal * load + friction.load,
        torques: [moment * levers[0] - rolling, moment * levers[1] + rolling],
        correction: if excess > 0.0 { normal * (excess / (inverse_effective_mass * coordination)) } else { Vec3::ZERO },
    })
}
