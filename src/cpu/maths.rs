//! Small vector and rotation helpers, most of which mirror `shaders/common/maths.wgsl`.

use glam::{Mat3, Quat, Vec3, Vec3Swizzles};

use crate::constants::TURN_DOUBLINGS;

/// The quaternion of a rotation vector. It uses the series of tan(angle / 2), as the device does.
pub(super) fn rotation_by(turn: Vec3) -> Quat {
    let part = turn / (1 << TURN_DOUBLINGS) as f32;
    let squared = part.length_squared().min(100.0);
    let small = Quat::from_vec4((part * (0.5 + squared * (1.0 / 24.0 + squared / 240.0))).extend(1.0)).normalize();
    (0..TURN_DOUBLINGS).fold(small, |change, _| change * change)
}

/// The half extents of the axis-aligned box around an oriented one.
pub(super) fn aligned_extents(axes: Mat3, half_extents: Vec3) -> Vec3 {
    axes.abs() * half_extents
}

pub(super) fn median(v: Vec3) -> f32 {
    v.min(v.yzx()).max_element()
}

/// The index of the largest component. Within `tolerance` the earlier axis wins, so rounding decides nothing.
pub(super) fn largest_axis(v: Vec3, tolerance: f32) -> usize {
    (0..2).find(|&axis| v[axis] >= v.max_element() - tolerance).unwrap_or(2)
}

/// Unlike `signum`, this takes -0 as positive.
pub(super) fn sign_of(x: f32) -> f32 {
    if x < 0.0 { -1.0 } else { 1.0 }
}

/// A linear and an angular part: velocities, or small displacements.
#[derive(Clone, Copy, Default)]
pub(super) struct Motion {
    pub linear: Vec3,
    pub angular: Vec3,
}

/// How a point of b moves relative to the same point of a.
pub(super) fn relative_motion(a: Motion, b: Motion, anchor: Vec3, offset: Vec3) -> Vec3 {
    b.linear + b.angular.cross(anchor - offset) - a.linear - a.angular.cross(anchor)
}

/// Normalises `v`, or returns `otherwise` if it is next to zero. It is scaled first, so that the square of a very short
/// or a very long vector stays in range.
pub(super) fn unit_or(v: Vec3, otherwise: Vec3) -> Vec3 {
    let size = v.abs().max_element();
    if size > 1e-30 { (v / size).normalize() } else { otherwise }
}

/// Clamps the length of `v` to `limit`.
pub(super) fn limited(v: Vec3, limit: f32) -> Vec3 {
    v * (limit / v.length().max(1e-30)).min(1.0)
}

pub(super) fn tangent_of(normal: Vec3) -> Vec3 {
    if normal.x.abs() > 0.6 { Vec3::new(normal.y, -normal.x, 0.0) } else { Vec3::new(0.0, normal.z, -normal.y) }
        .normalize()
}

/// The index of the highest score. Unlike `max_by`, it takes the first of equals, as the shaders do.
pub(super) fn first_best(scores: impl Iterator<Item = f32>) -> usize {
    scores.enumerate().fold((0, f32::NEG_INFINITY), |best, next| if next.1 > best.1 { next } else { best }).0
}

/// The length of a vector whose square may overflow.
pub(super) fn magnitude(v: Vec3) -> f32 {
    v.dot(unit_or(v, Vec3::ZERO))
}

pub(super) fn turned(rotation: Quat, angular_velocity: Vec3, time: f32) -> Quat {
    if angular_velocity == Vec3::ZERO {
        rotation
    } else {
        (rotation_by(angular_velocity * time) * rotation).normalize()
    }
}

/// The inverse of a symmetric matrix that is positive definite. It is scaled first, so that the determinant stays in
/// range.
pub(super) fn symmetric_inverse(matrix: Mat3) -> Mat3 {
    let scale = matrix.diagonal().max_element().max(1e-30).recip();
    let Mat3 { x_axis: x, y_axis: y, z_axis: z } = matrix * scale;
    Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * (scale / x.dot(y.cross(z)).max(1e-30))
}
