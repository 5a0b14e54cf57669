//! A ball joint: the bodies share a point. A cone limits how far their axes part, and limits how far they twist.

use glam::Vec3;

use super::rig::{Freedom, Rig, Stance};
use crate::cpu::maths::{tangent_of, unit_or};
use crate::layout::Joint;
use crate::{CONED, LIMITED};

pub(super) fn rig(stance: &Stance, joint: &Joint) -> Rig {
    if !joint.has(LIMITED | CONED) {
        return stance.pinned();
    }
    let (axis_a, axis_b) = (stance.frame_a * Vec3::X, stance.frame_b * Vec3::X);
    let (cosine, bend) = (axis_a.dot(axis_b), axis_a.cross(axis_b));
    Rig {
        // Twist has no meaning when the axes are opposed, and its rate grows without bound near there.
        free: Freedom::about((axis_a + axis_b) / (1.0 + cosine).max(0.01), stance.twist()),
        swing: Freedom::about(unit_or(bend, tangent_of(axis_a)), bend.length().atan2(cosine)),
        ..stance.pinned()
    }
}
