//! Limits on input, within which `f32` arithmetic stays finite, and the errors for values outside them.

use std::ops::RangeInclusive;

use glam::{DVec3, Quat};

use super::{Error, Result};

pub(crate) const MAX_BODIES: usize = 4_000_000;
pub(crate) const MAX_JOINTS: usize = 4_000_000;
/// This and the next three limits apply to one shape.
pub(crate) const MAX_TRIANGLES: usize = 16_000_000;
pub(crate) const MAX_VERTICES: usize = 3 * MAX_TRIANGLES;
pub(crate) const MAX_HULL_POINTS: usize = 16_000_000;
pub(crate) const MAX_SOLIDS: usize = 100_000;
pub(crate) const MAX_DISTANCE: f64 = 1e6;
pub(crate) const MAX_SPEED: f64 = 1e6;
pub(crate) const SIZES: RangeInclusive<f32> = 1e-6..=1e6;
pub(crate) const MASSES: RangeInclusive<f32> = 1e-15..=1e18;

/// Returns an [`Error::Invalid`] that names the place and the range, unless the value is in the range.
pub fn check_within<T>(place: &str, value: T, range: RangeInclusive<T>) -> Result<()>
where
    T: PartialOrd + std::fmt::Debug,
{
    if range.contains(&value) {
        return Ok(());
    }
    Err(Error::invalid(place, format!("must be between {:?} and {:?}, not {value:?}", range.start(), range.end())))
}

pub(crate) fn check_vector(place: &str, vector: impl Into<DVec3>, limit: f64) -> Result<()> {
    vector.into().to_array().into_iter().try_for_each(|component| check_within(place, component, -limit..=limit))
}

pub(crate) fn check_rotation(rotation: Quat) -> Result<()> {
    if (1e-6..=1e6).contains(&rotation.length()) {
        return Ok(());
    }
    Err(Error::invalid("rotation", format!("must be a finite quaternion that is not zero, not {rotation}")))
}

pub(crate) fn check_friction(friction: f32) -> Result<()> {
    check_within("friction", friction, 0.0..=1e3)
}

pub(crate) fn check_restitution(restitution: f32) -> Result<()> {
    check_within("restitution", restitution, 0.0..=1.0)
}

pub(crate) fn check_damping(place: &str, damping: f32) -> Result<()> {
    check_within(place, damping, 0.0..=1e6)
}

pub(crate) fn check_gravity_scale(scale: f32) -> Result<()> {
    check_within("gravity_scale", scale, -1e3..=1e3)
}

/// The advice for an unknown word: the nearest known one if any is close, and otherwise all of them.
pub(crate) fn suggest(word: &str, known: &[&str]) -> String {
    let likeness = |name: &str| strsim::normalized_damerau_levenshtein(&word.to_lowercase(), name);
    match known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(nearest) if likeness(nearest) >= 0.5 => format!("did you mean `{nearest}`?"),
        _ => format!("expected one of `{}`", known.join("`, `")),
    }
}

pub(crate) fn check_corners(place: &str, [low, high]: [DVec3; 2]) -> Result<()> {
    if low.cmplt(high).all() {
        return Ok(());
    }
    Err(Error::invalid(place, format!("the low corner {low} must be below the high one {high}")))
}
