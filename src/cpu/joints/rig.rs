//! What a kind of joint tells the solver: which motions it holds, how far they have drifted, and which it leaves free.

use glam::{Mat3, Quat, Vec3};

use super::{ball, distance, fixed, hinge, slider};
use crate::cpu::maths::sign_of;
use crate::layout::Joint;
use crate::{DISTANCE, FIXED, HINGE, SLIDER};

/// How its bodies stand at the moment, in world axes.
#[derive(Clone, Copy)]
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
}

/// A motion of b relative to a, along a direction or about one, and how far it has gone.
#[derive(Clone, Copy, Default)]
pub(super) struct Freedom {
    pub along: Vec3,
    pub about: Vec3,
    pub position: f32,
}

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
        Self { along, about: Vec3::ZERO, position }
    }

    pub fn about(about: Vec3, position: f32) -> Self {
        Self { along: Vec3::ZERO, about, position }
    }
}

impl Stance {
    /// `offset` is from the centre of a to that of b.
    pub fn new(joint: &Joint, [rotation_a, rotation_b]: [Quat; 2], offset: Vec3, turn: Vec3) -> Self {
        let (lever_a, lever_b) = (rotation_a * joint.anchor_a, rotation_b * joint.anchor_b);
        let (frame_a, frame_b) = (rotation_a * joint.frame_a, rotation_b * joint.frame_b);
        Self { lever_a, lever_b, gap: offset + lever_b - lever_a, frame_a, frame_b, turn }
    }

    pub fn rig(&self, joint: &Joint) -> Rig {
        match joint.kind() {
            HINGE => hinge::rig(self, joint.position),
            SLIDER => slider::rig(self),
            FIXED => fixed::rig(self),
            DISTANCE => distance::rig(self, joint),
            _ => ball::rig(self, joint),
        }
    }

    /// Holds the two anchors together, and nothing else.
    pub fn pinned(&self) -> Rig {
        let (Self { lever_a, lever_b, gap, .. }, (tilt, free, swing)) = (*self, Default::default());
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
