//! Positions, in 64-bit fixed point.

use glam::{DVec3, I64Vec3, Vec3, Vec3A};

use super::Position;
use crate::constants::{COARSE_LIMIT, COARSE_PER_METRE};

const UNITS_PER_METRE: f64 = COARSE_PER_METRE as f64 * (1u64 << 32) as f64;

impl Position {
    pub fn new(metres: DVec3) -> Self {
        Self::default().moved(metres)
    }

    #[inline]
    pub fn from_words(coarse: glam::IVec3, fine: glam::UVec3) -> Self {
        Self { coarse, fine, ..Self::default() }
    }

    pub fn metres(self) -> DVec3 {
        Self::length_of(self.to_fixed())
    }

    /// An offset in fixed point, in metres.
    #[inline]
    pub fn length_of(units: I64Vec3) -> DVec3 {
        units.as_dvec3() / UNITS_PER_METRE
    }

    #[inline(always)]
    pub fn rounded_length_of(units: I64Vec3) -> Vec3A {
        units.as_vec3a() * UNITS_PER_METRE.recip() as f32
    }

    pub fn offset_to(self, other: Self) -> Vec3 {
        Self::length_of(other.to_fixed() - self.to_fixed()).as_vec3()
    }

    pub fn moved(self, travel: DVec3) -> Self {
        Self::from_fixed(self.to_fixed().saturating_add((travel * UNITS_PER_METRE).round().as_i64vec3()))
    }

    #[inline]
    pub fn from_fixed(units: I64Vec3) -> Self {
        let limit = I64Vec3::splat(i64::from(COARSE_LIMIT) << 32);
        let units = units.clamp(-limit, limit + i64::from(u32::MAX));
        Self::from_words((units >> 32_i32).as_ivec3(), units.as_uvec3())
    }

    /// Whether this is below the other along any axis.
    #[inline]
    pub fn is_below(self, other: Self) -> bool {
        self.to_fixed().cmplt(other.to_fixed()).any()
    }

    #[inline]
    pub fn to_fixed(self) -> I64Vec3 {
        (self.coarse.as_i64vec3() << 32) | self.fine.as_i64vec3()
    }
}
