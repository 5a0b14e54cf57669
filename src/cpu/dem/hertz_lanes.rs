//! Hertz contact without cohesion, for four pairs of plain spheres at once. It gives the same bits as
//! `sphere_forces.rs` gives for one pair, which a test checks.

use glam::{BVec4A, Vec3A, Vec4};

use super::lanes::{Vec3x4, scalars, transposed, vectors};
use super::sphere_forces::{Sphere, sum_of};
use crate::constants::{HERTZ_LAG, MAX_SLIP_DAMPING, MIN_DEPTH};
use crate::layout::{SpherePair, WrenchSum};

/// A pair that overlaps, and has no rest overlap.
#[derive(Clone, Copy, Default)]
pub(super) struct Overlap {
    /// Its index among the pairs that are given with it.
    pub index: usize,
    /// The offset from a to b, and its length.
    pub offset: Vec4,
}

/// The normal springs, from which the others take their damping ratio.
struct Springs {
    squared_ratio: Vec4,
    coordination: Vec4,
    substep: f32,
}

impl Springs {
    /// One substep of a friction spring and dashpot. Returns the load, the history and whether it slips.
    #[inline(always)]
    fn resist(
        &self,
        [stiffness, inverse_effective_mass]: [Vec4; 2],
        min_ratio: f32,
        [history, motion]: [Vec3x4; 2],
        [sticking, slipping]: [Vec4; 2],
    ) -> (Vec3x4, Vec3x4, BVec4A) {
        let (mass, squared_ratio) =
            (inverse_effective_mass.recip(), self.squared_ratio.max(Vec4::splat(4.0 * min_ratio * min_ratio)));
        let max_damping = MAX_SLIP_DAMPING * mass / (self.substep * self.coordination);
        let elastic = history - motion * (stiffness * self.substep);
        let load = elastic - motion * (squared_ratio * stiffness * mass).sqrt().min(max_damping);
        let slips = load.length().cmpgt(sticking);
        let limit = Vec4::select(slips, slipping, sticking);
        (load.limited(limit), elastic.limited(limit), slips)
    }
}

/// Takes one to four overlaps, and repeats the last in any spare lanes.
#[inline(always)]
pub(super) fn add_hertz_forces(
    overlaps: &[Overlap],
    pairs: &mut [SpherePair],
    spheres: &[Sphere],
    sums: &mut [WrenchSum],
    keeps_sliding: bool,
    h: f32,
) {
    let lane = |lane: usize| &overlaps[lane.min(overlaps.len() - 1)];
    let own = [&pairs[lane(0).index], &pairs[lane(1).index], &pairs[lane(2).index], &pairs[lane(3).index]];
    let end = |lane: usize, side: usize| &spheres[own[lane].ends[side] as usize];
    let (a, b) = ([end(0, 0), end(1, 0), end(2, 0), end(3, 0)], [end(0, 1), end(1, 1), end(2, 1), end(3, 1)]);
    let ((offset, distance), radius_a, radius_b) =
        (transposed(|i| lane(i).offset), scalars(|i| a[i].radius), scalars(|i| b[i].radius));
    let (normal, overlap) = (offset * distance.recip(), radius_a + radius_b - distance);
    let (lever_a, lever_b) = (radius_a - 0.5 * overlap, radius_b - 0.5 * overlap);
    let ((spin_a, inertia_a), (spin_b, inertia_b)) = (transposed(|i| a[i].angular), transposed(|i| b[i].angular));
    let (velocity, inverse_mass) = transposed(|i| b[i].linear + a[i].linear * Vec4::new(-1.0, -1.0, -1.0, 1.0));
    let motion = velocity + normal.cross(spin_a * lever_a + spin_b * lever_b);
    let approach = -motion.dot(normal);
    let coordination = scalars(|i| a[i].weighted_count + b[i].weighted_count) / inverse_mass;

    let depth = overlap.max(Vec4::splat(MIN_DEPTH));
    let stiffness = 1.5 * scalars(|i| own[i].material.stiffness) * depth.sqrt();
    let ratio = scalars(|i| own[i].material.restitution_or_damping);
    let damping = (2.0 * ratio * ((stiffness * inverse_mass.recip()).sqrt() + HERTZ_LAG * h * stiffness))
        .min((h * inverse_mass * coordination).recip());
    let rate = Vec4::select((approach * h).cmpgt(overlap), overlap / h, approach);
    let load = (stiffness * (2.0 / 3.0 * depth) + damping * rate).max(Vec4::ZERO);
    let squared_ratio = damping * damping * inverse_mass / stiffness;
    let springs = Springs { squared_ratio, coordination, substep: h };

    let unloading = (depth / (depth + (-approach).max(Vec4::ZERO) * h)).sqrt();
    let (mean_spin, stored) = ((spin_a + spin_b) * Vec4::splat(0.5), vectors(|i| own[i].history.friction));
    let turned = stored.reject_from_normalized(normal) + normal.cross(stored) * (mean_spin.dot(normal) * h);
    let turned = turned * (stored.dot(stored) / turned.dot(turned).max(Vec4::splat(1e-36))).sqrt() * unloading;
    let turning = lever_a * lever_a * inertia_a + lever_b * lever_b * inertia_b;
    let sticking = |pair: &SpherePair| match pair.history.is_sliding {
        true => pair.material.sliding,
        false => pair.material.static_friction,
    };
    let (friction, friction_history, slips) = springs.resist(
        [scalars(|i| own[i].material.shear) * stiffness, inverse_mass + turning],
        0.0,
        [turned, motion.reject_from_normalized(normal)],
        [scalars(|i| sticking(own[i])) * load, scalars(|i| own[i].material.sliding) * load],
    );

    let coefficient = scalars(|i| own[i].material.rolling);
    let rolling = (coefficient != Vec4::ZERO).then(|| {
        let (stored, inverse_inertia) = (vectors(|i| own[i].history.rolling), inertia_a + inertia_b);
        let turned = (stored + mean_spin.cross(stored) * Vec4::splat(h)) * unloading;
        let spring = [stiffness * (inverse_mass / inverse_inertia), inverse_inertia];
        springs.resist(spring, 0.5, [turned, spin_b - spin_a], [coefficient * load; 2])
    });

    let (force, moment) = (normal * load + friction, friction.cross(normal));
    let (mut torque_a, mut torque_b) = (moment * lever_a, moment * lever_b);
    if let Some((couple, history, _)) = rolling {
        (torque_a, torque_b) = (torque_a - couple, torque_b + couple);
        for (overlap, history) in overlaps.iter().zip(history.split()) {
            pairs[overlap.index].history.rolling = history.into();
        }
    }
    let (forces, torques, histories) = (force.split(), [torque_a.split(), torque_b.split()], friction_history.split());
    for (lane, overlap) in overlaps.iter().enumerate().take(4) {
        let (pair, force) = (&mut pairs[overlap.index], forces[lane]);
        (pair.history.friction, pair.touch) = (histories[lane].into(), Some((overlap.offset.truncate(), load[lane])));
        pair.history.is_sliding = (slips.bitmask() >> lane & 1 != 0) & keeps_sliding;
        for (side, own) in [-force, force].into_iter().enumerate() {
            let sum = sum_of(pair.ends[side], sums);
            (sum.force, sum.torque) = (sum.force + own, sum.torque + torques[side][lane]);
            sum.contact_count += u32::from(force != Vec3A::ZERO);
        }
    }
}
