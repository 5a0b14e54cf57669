//! Rigid transforms in double precision.

use std::f64::consts::FRAC_1_SQRT_2;
use std::ops::Mul;

use glam::{DQuat, DVec3, Quat};

/// A frame's position and rotation in another frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Pose {
    pub position: DVec3,
    pub rotation: DQuat,
}

impl Pose {
    /// Takes a file's z to the world's y, and keeps x.
    pub const Z_TO_Y: Self = Self::turn(DQuat::from_xyzw(-FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2));
    /// Takes the y axis of a capsule, a cylinder or a plane to the z axis that both formats use for it.
    pub const Y_TO_Z: Self = Self::turn(DQuat::from_xyzw(FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2));

    pub const fn turn(rotation: DQuat) -> Self {
        Self { position: DVec3::ZERO, rotation }
    }

    pub const fn shift(position: DVec3) -> Self {
        Self { position, rotation: DQuat::IDENTITY }
    }

    pub fn inverse(self) -> Self {
        let rotation = self.rotation.conjugate();
        Self { position: rotation * -self.position, rotation }
    }

    pub fn point(self, point: DVec3) -> DVec3 {
        self.position + self.rotation * point
    }

    /// The pose as a body or a joint takes it.
    pub fn frame(self) -> (DVec3, Quat) {
        (self.position, self.rotation.as_quat())
    }
}

impl Mul for Pose {
    type Output = Self;

    fn mul(self, inner: Self) -> Self {
        Self { position: self.point(inner.position), rotation: self.rotation * inner.rotation }
    }
}
