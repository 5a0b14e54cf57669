//! Contains divergence (non-finite or huge motion). A constraint whose solve diverges changes neither of its bodies. It
//! marks one of them, which the end of the step removes. The CPU reference of `shaders/constraint/divergence.wgsl`.

use glam::{Quat, Vec3};

use super::body_pair::BodyPair;
use crate::constants::{BodyFlags, COARSE_RANGE, DIVERGED, DIVERGENCE_LIMIT, LEFT_BOUNDS, LEFT_RANGE};
use crate::cpu::body_flags::is_moving;
use crate::layout::{Body, Params, SolverBody};

#[inline]
pub(in crate::cpu) fn are_bounded(one: Vec3, other: Vec3) -> bool {
    (one.abs().cmplt(Vec3::splat(DIVERGENCE_LIMIT)) & other.abs().cmplt(Vec3::splat(DIVERGENCE_LIMIT))).all()
}

pub(in crate::cpu) fn has_bounded_motion(solver_body: &SolverBody) -> bool {
    are_bounded(solver_body.velocity, solver_body.angular_velocity)
        && are_bounded(solver_body.delta_position, solver_body.delta_rotation)
}

pub(in crate::cpu) fn velocities_are_bounded(BodyPair { a, b }: &BodyPair) -> bool {
    [a, b].iter().all(|side| are_bounded(side.velocity.into(), side.angular_velocity.into()))
}

/// Which of the two bodies to mark: the one whose motion had already diverged, or else the lighter.
pub(in crate::cpu) fn diverged_end([a, b]: &[SolverBody; 2]) -> usize {
    usize::from(has_bounded_motion(a) && (b.inverse_mass > a.inverse_mass || !has_bounded_motion(b)))
}

pub(in crate::cpu) fn stop_divergence(body: &mut Body, solver_body: &mut SolverBody) {
    body.flags |= BodyFlags::HAS_DIVERGED;
    if !are_bounded(solver_body.delta_rotation, Vec3::ZERO) {
        body.rotation = Quat::IDENTITY;
    }
    (solver_body.velocity, solver_body.angular_velocity, solver_body.delta_position, solver_body.delta_rotation) =
        Default::default();
}

/// The kind of raw event with which the body is removed at the end of a step, or `None` if it stays.
#[inline]
pub(in crate::cpu) fn removal_reason(body: &Body, params: &Params) -> Option<u32> {
    let [low, high] = [params.bounds_low, params.bounds_high].map(|corner| corner.position());
    if body.is(BodyFlags::HAS_DIVERGED) {
        Some(DIVERGED)
    } else if body.is(BodyFlags::DYNAMIC) && (body.centre().is_below(low) || high.is_below(body.centre())) {
        Some(LEFT_BOUNDS)
    } else {
        (is_moving(body) && body.coarse.abs().max_element() >= COARSE_RANGE).then_some(LEFT_RANGE)
    }
}
