//! Periodic boundaries.

use glam::{BVec3, DVec3, Vec3};

use super::{Error, MAX_DISTANCE, Result, check_vector, check_within};

/// A plane counts as parallel to an axis if its normal has less than this along it.
const PLANE_TILT: f32 = 1e-5;

/// A cell that repeats along some axes. A body that leaves by one side comes in by the other, and bodies meet across
/// the sides.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Periodic {
    /// Which of x, y and z are periodic.
    pub axes: [bool; 3],
    /// The cell's lowest corner. Only the periodic axes count, as for `high`.
    pub low: DVec3,
    /// The cell's highest corner.
    pub high: DVec3,
}

impl Periodic {
    /// The cell between two corners.
    pub fn new(axes: [bool; 3], low: impl Into<DVec3>, high: impl Into<DVec3>) -> Self {
        Self { axes, low: low.into(), high: high.into() }
    }

    /// The cell's length along each periodic axis, and 0 along the others.
    pub fn period(&self) -> DVec3 {
        DVec3::select(BVec3::from(self.axes), self.high - self.low, DVec3::ZERO)
    }

    /// The shortest offset that differs from this one by whole periods.
    pub fn nearest_image(&self, offset: DVec3) -> DVec3 {
        let period = self.period();
        DVec3::select(BVec3::from(self.axes), offset - period * (offset / period).round(), offset)
    }

    pub(super) fn validate(&self) -> Result<()> {
        check_vector("low", self.low, MAX_DISTANCE)?;
        check_vector("high", self.high, MAX_DISTANCE)?;
        self.lengths().try_for_each(|(name, length)| {
            check_within(&format!("high (less `low`, along {name})"), length, 1e-6..=MAX_DISTANCE)
        })
    }

    fn lengths(&self) -> impl Iterator<Item = (char, f64)> {
        let all = "xyz".chars().zip((self.high - self.low).to_array());
        all.zip(self.axes).filter_map(|(own, is_periodic)| is_periodic.then_some(own))
    }

    /// A body meets one image of another, so two must not be able to touch on both sides.
    pub(super) fn check_width(&self, width: f32) -> Result<()> {
        let Some((name, length)) = self.lengths().find(|&(_, length)| length < 2.0 * f64::from(width)) else {
            return Ok(());
        };
        let problem = format!("is {width} m wide, and the periodic cell must be twice that along {name}, not {length}");
        Err(Error::invalid("shape", problem))
    }

    pub(super) fn check_plane(&self, normal: Vec3) -> Result<()> {
        if normal.abs().cmpgt(Vec3::splat(PLANE_TILT)) & BVec3::from(self.axes) == BVec3::FALSE {
            return Ok(());
        }
        Err(Error::invalid("rotation", "a plane must be parallel to every periodic axis. For a slope, tilt `gravity`"))
    }
}
