//! Motion that overflows must not spread. A manifold or a joint whose solve overflows changes neither of its bodies,
//! and blames one of them, which the end of the step sets aside.

use glam::{Quat, Vec3};

use super::integrate::is_moving;
use super::sides::Sides;
use crate::layout::{Body, Mover, Params};
use crate::{COARSE_RANGE, DIVERGED, DYNAMIC, LEFT_BOUNDS, LEFT_RANGE, OVERFLOWED, WILD};

pub(in crate::cpu) fn are_tame(one: Vec3, other: Vec3) -> bool {
    (one.abs().cmplt(Vec3::splat(WILD)) & other.abs().cmplt(Vec3::splat(WILD))).all()
}

pub(super) fn moves_tamely(mover: &Mover) -> bool {
    are_tame(mover.velocity, mover.spin) && are_tame(mover.travel, mover.turn)
}

pub(in crate::cpu) fn sides_are_tame(Sides { a, b }: &Sides) -> bool {
    [a, b].iter().all(|side| are_tame(side.velocity.into(), side.spin.into()))
}

/// Which of the two: one that was wild already, or else the lighter.
pub(super) fn to_blame([a, b]: &[Mover; 2]) -> usize {
    usize::from(moves_tamely(a) && (b.inverse_mass > a.inverse_mass || !moves_tamely(b)))
}

pub(in crate::cpu) fn stop_overflow(body: &mut Body, mover: &mut Mover) {
    body.flags |= OVERFLOWED;
    if !are_tame(mover.turn, Vec3::ZERO) {
        body.rotation = Quat::IDENTITY;
    }
    (mover.velocity, mover.spin, mover.travel, mover.turn) = Default::default();
}

/// The kind of notice with which it leaves the world at the end of a step, unless it stays.
pub(in crate::cpu) fn fate_of(body: &Body, params: &Params) -> Option<u32> {
    let [low, high] = [params.bounds_low, params.bounds_high].map(|corner| corner.position());
    if body.is(OVERFLOWED) {
        Some(DIVERGED)
    } else if body.is(DYNAMIC) && (body.centre().is_below(low) || high.is_below(body.centre())) {
        Some(LEFT_BOUNDS)
    } else {
        (is_moving(body) && body.coarse.abs().max_element() >= COARSE_RANGE).then_some(LEFT_RANGE)
    }
}
