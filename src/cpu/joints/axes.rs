//! What each kind of joint gives the solver: its constrained axes, their errors, and its free axes.
//! `shaders/joints/axes.wgsl` has the notation.

use glam::{Mat3, Quat, Vec3};

use crate::constants::{BodyFlags, FAST_TURN, MAX_ANCHOR_SHIFT};
use crate::cpu::constraint::{BodyPair, Row};
use crate::cpu::maths::{limited, sign_of};
use crate::layout::{Body, Joint};

/// The current anchors, frames and relative motion of a joint's two bodies, in world axes.
pub(super) struct JointFrames {
    /// From each centre to its anchor, and from the anchor of a to that of b.
    pub lever_a: Vec3,
    pub lever_b: Vec3,
    pub gap: Vec3,
    /// The two joint frames. The joint's axis is x in both.
    pub frame_a: Quat,
    pub frame_b: Quat,
    /// The rotation vector of b relative to a, so far in the step.
    pub delta_rotation: Vec3,
    pub gap_velocity: Vec3,
    /// The two angular velocities, capped at what a substep can follow.
    pub angular_velocity_a: Vec3,
    angular_velocity_b: Vec3,
    /// The fraction of the gap that each lever takes up.
    gap_fractions: [f32; 2],
}

/// A degree of freedom of b relative to a: a translation `along` a direction or a rotation `about` one, and its
/// coordinate.
#[derive(Clone, Copy, Default)]
pub(super) struct FreeAxis {
    pub along: Vec3,
    pub about: Vec3,
    pub position: f32,
    /// The change of `position` in this step. It is set only for an axis that can have a motor.
    pub moved: f32,
}

#[derive(Clone, Copy)]
pub(super) struct JointAxes {
    /// From each centre to the point at which the impulses act.
    pub lever_a: Vec3,
    pub lever_b: Vec3,
    /// The constrained translations and rotations. Each column is a unit direction at right angles to the others, or
    /// else zero.
    pub constrained_along: Mat3,
    pub constrained_about: Mat3,
    pub gap: Vec3,
    /// A ball joint with passive terms has the rotation vector of b's frame from a's here.
    pub angular_error: Vec3,
    /// `(dJ/dt) u`: the acceleration of the linear error if the velocities stay as they are.
    pub gap_acceleration: Vec3,
    /// The axis of the limits, motor or spring, and that of a ball joint's cone limit.
    pub free: FreeAxis,
    pub swing: FreeAxis,
}

impl JointAxes {
    /// The row for a translation `along` one direction and a rotation `about` another.
    pub fn row(&self, body_pair: &BodyPair, along: Vec3, about: Vec3) -> Row {
        body_pair.new_row(along, self.lever_a.cross(along) + about, self.lever_b.cross(along) + about)
    }
}

impl FreeAxis {
    pub fn along(along: Vec3, position: f32) -> Self {
        Self { along, position, ..Self::default() }
    }

    pub fn about(about: Vec3, position: f32) -> Self {
        Self { about, position, ..Self::default() }
    }
}

/// Equal and opposite impulses at two different points would not conserve angular momentum, so they act at one, nearer
/// to the heavier body's anchor. The gap then turns with the lighter body, so that body's fraction falls when it spins
/// fast.
fn compute_gap_fractions(BodyPair { a, b }: &BodyPair, substep: f32) -> [f32; 2] {
    [a, b].map(|side| {
        let turn = side.angular_velocity.length() * substep / FAST_TURN;
        side.inverse_mass / (a.inverse_mass + b.inverse_mass) / (turn * turn).max(1.0)
    })
}

/// The levers in each body's own axes. A static body is taken to be centred on its anchor, so that a far centre costs
/// no precision.
pub(super) fn levers_of(joint: &Joint, [a, b]: [&Body; 2]) -> [Vec3; 2] {
    [(a, joint.anchor_a), (b, joint.anchor_b)]
        .map(|(body, anchor)| if body.is(BodyFlags::DYNAMIC | BodyFlags::KINEMATIC) { anchor } else { Vec3::ZERO })
}

/// `x_b − x_a`, with a static body centred on its anchor as in [`levers_of`].
pub(in crate::cpu) fn offset_of(joint: &Joint, [a, b]: [&Body; 2]) -> Vec3 {
    let to_anchor = |from: &Body, fixed: &Body, anchor: Vec3, other: Vec3| {
        let remainder =
            if anchor.length_squared() >= other.length_squared() { joint.anchor_remainder } else { Vec3::ZERO };
        from.offset_to_point(fixed.centre().moved((fixed.rotation * anchor).as_dvec3())) + remainder
    };
    match [a, b].map(|body| body.is(BodyFlags::DYNAMIC | BodyFlags::KINEMATIC)) {
        [false, _] => -to_anchor(b, a, joint.anchor_a, joint.anchor_b),
        [_, false] => to_anchor(a, b, joint.anchor_b, joint.anchor_a),
        _ => a.offset_to(b),
    }
}

impl JointFrames {
    /// `offset` is from the centre of a to that of b.
    pub fn new(
        joint: &Joint,
        levers: [Vec3; 2],
        [rotation_a, rotation_b]: [Quat; 2],
        offset: Vec3,
        body_pair: &BodyPair,
        substep: f32,
    ) -> Self {
        let (lever_a, lever_b) = (rotation_a * levers[0], rotation_b * levers[1]);
        let (frame_a, frame_b) = (rotation_a * joint.frame_a, rotation_b * joint.frame_b);
        let (turn, gap_fractions) = (
            (body_pair.b.delta_rotation - body_pair.a.delta_rotation).into(),
            compute_gap_fractions(body_pair, substep),
        );
        let BodyPair { a, b } = body_pair;
        let (gap, gap_velocity) = (offset + lever_b - lever_a, b.velocity_at(lever_b) - a.velocity_at(lever_a));
        let [angular_velocity_a, angular_velocity_b] =
            [a, b].map(|side| limited(side.angular_velocity.into(), 2.0 * FAST_TURN / substep));
        Self {
            lever_a,
            lever_b,
            gap,
            frame_a,
            frame_b,
            delta_rotation: turn,
            gap_velocity,
            angular_velocity_a,
            angular_velocity_b,
            gap_fractions,
        }
    }

    /// The centripetal acceleration of b's anchor relative to a's: `ω × (ω × r)` for each.
    pub fn gap_acceleration(&self, lever_a: Vec3, lever_b: Vec3) -> Vec3 {
        self.angular_velocity_b.cross(self.angular_velocity_b.cross(lever_b))
            - self.angular_velocity_a.cross(self.angular_velocity_a.cross(lever_a))
    }

    /// The point-to-point constraint, which the other kinds of joint start from.
    pub fn point_constraint(&self) -> JointAxes {
        let max_shift = MAX_ANCHOR_SHIFT * (self.lever_a.length() + self.lever_b.length());
        let shift = self.gap * (max_shift / self.gap.length().max(1e-20)).min(1.0);
        let (lever_a, lever_b) =
            (self.lever_a + shift * self.gap_fractions[0], self.lever_b - shift * self.gap_fractions[1]);
        let (gap, gap_acceleration, (angular_error, free, swing)) =
            (self.gap, self.gap_acceleration(lever_a, lever_b), Default::default());
        JointAxes {
            lever_a,
            lever_b,
            constrained_along: Mat3::IDENTITY,
            constrained_about: Mat3::ZERO,
            gap,
            angular_error,
            gap_acceleration,
            free,
            swing,
        }
    }

    /// The rotation vector from a's frame to b's, the short way round and to first order.
    pub fn misalignment(&self) -> Vec3 {
        let change = self.frame_b * self.frame_a.conjugate();
        2.0 * sign_of(change.w) * change.xyz()
    }

    /// The same rotation vector, exactly.
    pub fn rotation_between(&self) -> Vec3 {
        let change = self.frame_b * self.frame_a.conjugate();
        let sine = change.xyz().length().max(1e-12);
        change.xyz() * (2.0 * sign_of(change.w) * sine.atan2(change.w.abs()) / sine)
    }

    /// The twist about the joint's axis, from −π to π.
    pub fn twist(&self) -> f32 {
        let change = self.frame_a.conjugate() * self.frame_b;
        2.0 * (sign_of(change.w) * change.x).atan2(change.w.abs())
    }
}

pub(super) fn across_axis(basis: Mat3) -> Mat3 {
    Mat3 { x_axis: Vec3::ZERO, ..basis }
}
