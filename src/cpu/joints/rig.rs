//! What a kind of joint tells the solver: which motions it holds, how far they have drifted, and which it leaves free.

use glam::{Mat3, Quat, Vec3};

use super::{ball, distance, fixed, hinge, slider};
use crate::cpu::maths::sign_of;
use crate::cpu::solver::Sides;
use crate::layout::Joint;
use crate::{DISTANCE, FAST_TURN, FIXED, HINGE, LARGEST_SHIFT, SLIDER};

/// How its bodies stand at the moment, in world axes.
pub(super) struct Stance {
    /// From each centre to its anchor, and from the anchor of a to that of b.
    pub lever_a: Vec3,
    pub lever_b: Vec3,
    pub gap: Vec3,
    /// The joint's axis is x in both.
    pub frame_a: Quat,
    pub frame_b: Quat,
    /// Of b relative to a, so far in the step.
    pub turn: Vec3,
    /// How much of the gap each lever takes up.
    shares: [f32; 2],
}

/// A motion of b relative to a, along a direction or about one, and how far it has gone.
#[derive(Clone, Copy, Default)]
pub(super) struct Freedom {
    pub along: Vec3,
    pub about: Vec3,
    pub position: f32,
    /// In this step, if it can have a motor.
    pub moved: f32,
}

#[derive(Clone, Copy)]
pub(super) struct Rig {
    /// To where the impulses act.
    pub lever_a: Vec3,
    pub lever_b: Vec3,
    /// Each column is a unit direction that is held, at right angles to the others, or else zero.
    pub held_along: Mat3,
    pub held_about: Mat3,
    pub gap: Vec3,
    pub tilt: Vec3,
    /// What limits, a motor or a spring act on, and what a cone does.
    pub free: Freedom,
    pub swing: Freedom,
}

impl Freedom {
    pub fn along(along: Vec3, position: f32) -> Self {
        Self { along, position, ..Self::default() }
    }

    pub fn about(about: Vec3, position: f32) -> Self {
        Self { about, position, ..Self::default() }
    }
}

/// Impulses at two points would not keep the angular momentum, so they act at one, nearer to the anchor of the heavier
/// body. That makes the gap turn with the lighter one, which must not be fast.
fn shares_of_gap(Sides { a, b }: &Sides, substep: f32) -> [f32; 2] {
    [a, b].map(|side| {
        let turn = side.spin.length() * substep / FAST_TURN;
        side.inverse_mass / (a.inverse_mass + b.inverse_mass) / (turn * turn).max(1.0)
    })
}

impl Stance {
    /// `offset` is from the centre of a to that of b.
    pub fn new(joint: &Joint, [rotation_a, rotation_b]: [Quat; 2], offset: Vec3, sides: &Sides, substep: f32) -> Self {
        let (lever_a, lever_b) = (rotation_a * joint.anchor_a, rotation_b * joint.anchor_b);
        let (frame_a, frame_b) = (rotation_a * joint.frame_a, rotation_b * joint.frame_b);
        let (turn, shares) = (sides.b.turn - sides.a.turn, shares_of_gap(sides, substep));
        Self { lever_a, lever_b, gap: offset + lever_b - lever_a, frame_a, frame_b, turn, shares }
    }

    pub fn rig(&self, joint: &Joint) -> Rig {
        match joint.kind() {
            HINGE => hinge::rig(self, joint.position),
            SLIDER => slider::rig(self, joint.position),
            FIXED => fixed::rig(self),
            DISTANCE => distance::rig(self, joint),
            _ => ball::rig(self, joint),
        }
    }

    /// Holds the two anchors together, and nothing else.
    pub fn pinned(&self) -> Rig {
        let largest_shift = LARGEST_SHIFT * (self.lever_a.length() + self.lever_b.length());
        let shift = self.gap * (largest_shift / self.gap.length().max(1e-20)).min(1.0);
        let (lever_a, lever_b) = (self.lever_a + shift * self.shares[0], self.lever_b - shift * self.shares[1]);
        let (gap, (tilt, free, swing)) = (self.gap, Default::default());
        Rig { lever_a, lever_b, held_along: Mat3::IDENTITY, held_about: Mat3::ZERO, gap, tilt, free, swing }
    }

    /// The turn that takes the frame of a to that of b, the short way round.
    pub fn misalignment(&self) -> Vec3 {
        let change = self.frame_b * self.frame_a.conjugate();
        2.0 * sign_of(change.w) * change.xyz()
    }

    /// About the axis, from -π to π.
    pub fn twist(&self) -> f32 {
        let change = self.frame_a.conjugate() * self.frame_b;
        2.0 * (sign_of(change.w) * change.x).atan2(change.w.abs())
    }
}

pub(super) fn across_axis(axes: Mat3) -> Mat3 {
    Mat3 { x_axis: Vec3::ZERO, ..axes }
}
