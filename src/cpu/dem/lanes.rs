//! Four vectors side by side, for SIMD. Each lane rounds exactly as a `Vec3` does.

use std::ops::{Add, Mul, Sub};

use glam::{Mat4, Vec3, Vec3A, Vec4};

#[derive(Clone, Copy)]
pub(super) struct Vec3x4([Vec4; 3]);

#[inline(always)]
pub(super) fn scalars(of_lane: impl Fn(usize) -> f32) -> Vec4 {
    Vec4::new(of_lane(0), of_lane(1), of_lane(2), of_lane(3))
}

#[inline(always)]
pub(super) fn vectors(of_lane: impl Fn(usize) -> Vec3) -> Vec3x4 {
    Vec3x4([scalars(|lane| of_lane(lane).x), scalars(|lane| of_lane(lane).y), scalars(|lane| of_lane(lane).z)])
}

/// The first three components of each lane's value, and the fourth.
#[inline(always)]
pub(super) fn transposed(of_lane: impl Fn(usize) -> Vec4) -> (Vec3x4, Vec4) {
    let rows = Mat4::from_cols(of_lane(0), of_lane(1), of_lane(2), of_lane(3)).transpose();
    (Vec3x4([rows.x_axis, rows.y_axis, rows.z_axis]), rows.w_axis)
}

impl Vec3x4 {
    #[inline(always)]
    pub fn split(self) -> [Vec3A; 4] {
        let Mat4 { x_axis, y_axis, z_axis, w_axis } =
            Mat4::from_cols(self.0[0], self.0[1], self.0[2], Vec4::ZERO).transpose();
        [x_axis, y_axis, z_axis, w_axis].map(Vec3A::from_vec4)
    }

    #[inline(always)]
    pub fn dot(self, Self([x, y, z]): Self) -> Vec4 {
        self.0[0] * x + self.0[1] * y + self.0[2] * z
    }

    #[inline(always)]
    pub fn cross(self, Self([u, v, w]): Self) -> Self {
        let [x, y, z] = self.0;
        Self([y * w - v * z, z * u - w * x, x * v - u * y])
    }

    #[inline(always)]
    pub fn length(self) -> Vec4 {
        self.dot(self).sqrt()
    }

    #[inline(always)]
    pub fn reject_from_normalized(self, normal: Self) -> Self {
        self - normal * self.dot(normal)
    }

    #[inline(always)]
    pub fn limited(self, limit: Vec4) -> Self {
        self * (limit / self.length().max(Vec4::splat(1e-30))).min(Vec4::ONE)
    }
}

impl Add for Vec3x4 {
    type Output = Self;

    #[inline(always)]
    fn add(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] + x, self.0[1] + y, self.0[2] + z])
    }
}

impl Sub for Vec3x4 {
    type Output = Self;

    #[inline(always)]
    fn sub(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] - x, self.0[1] - y, self.0[2] - z])
    }
}

impl Mul<Vec4> for Vec3x4 {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: Vec4) -> Self {
        Self([self.0[0] * factor, self.0[1] * factor, self.0[2] * factor])
    }
}
