//! The ball joint: `C = x_b + r_b − x_a − r_a`, with optional limits on swing and twist.
//! `shaders/joints/kinds/ball.wgsl` gives J and K.

use glam::Vec3;

use crate::constants::{JointFlags, MIN_SWING, MIN_TWIST_COSINE};
use crate::cpu::joints::axes::{FreeAxis, JointAxes, JointFrames};
use crate::layout::Joint;

pub(super) fn axes(frames: &JointFrames, joint: &Joint) -> JointAxes {
    let mut axes = frames.point_constraint();
    if joint.has(JointFlags::PASSIVE) {
        axes.angular_error = frames.rotation_between();
    }
    if !joint.has(JointFlags::LIMITED | JointFlags::HAS_CONE) {
        return axes;
    }
    let (axis_a, axis_b) = (frames.frame_a * Vec3::X, frames.frame_b * Vec3::X);
    let (cosine, bend) = (axis_a.dot(axis_b), axis_a.cross(axis_b));
    let sine = bend.length().max(MIN_SWING);
    let twisting = if cosine > MIN_TWIST_COSINE { (axis_a + axis_b) / (1.0 + cosine) } else { Vec3::ZERO };
    JointAxes {
        free: FreeAxis::about(twisting, frames.twist()),
        swing: FreeAxis::about(if sine > MIN_SWING { bend / sine } else { Vec3::ZERO }, sine.atan2(cosine)),
        ..axes
    }
}
