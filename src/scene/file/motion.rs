//! An entry of a kinematic body's `motion`.

use glam::Vec3;
use serde::{Deserialize, Serialize};

#[cfg(test)]
use super::schema;
use super::values::{Numbers, check_keys, look_up, name_of, presence, unless};
use crate::model::{Motion, Result};

#[derive(Clone, Copy, PartialEq)]
struct Kind {
    rotates: bool,
    oscillates: bool,
}

const KINDS: [(&str, Kind); 4] = [
    ("translate", Kind { rotates: false, oscillates: false }),
    ("rotate", Kind { rotates: true, oscillates: false }),
    ("oscillate", Kind { rotates: false, oscillates: true }),
    ("rock", Kind { rotates: true, oscillates: true }),
];

impl Kind {
    /// The keys that a motion needs, and those that it may have.
    fn keys(self) -> (&'static [&'static str], &'static [&'static str]) {
        match (self.rotates, self.oscillates) {
            (false, false) => (&["velocity"], &[]),
            (true, false) => (&["angular_velocity"], &["pivot"]),
            (false, true) => (&["amplitude", "frequency"], &["phase"]),
            (true, true) => (&["amplitude", "frequency"], &["phase", "pivot"]),
        }
    }
}

#[cfg(test)]
fn needed_keys() -> Vec<serde_json::Value> {
    schema::needed_by_type(&KINDS, |kind| kind.keys().0)
}

#[serde_with::skip_serializing_none]
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a motion: an object with a `type`")]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "motion", extend("allOf" = needed_keys())))]
pub(super) struct MotionEntry {
    /// `oscillate` goes to and fro along a line, and `rock` about an axis.
    #[cfg_attr(test, schemars(extend("enum" = schema::words(&KINDS))))]
    r#type: String,
    /// For `translate` (m/s).
    velocity: Option<Numbers<f32, 3>>,
    /// For `rotate` (rad/s).
    angular_velocity: Option<Numbers<f32, 3>>,
    /// The body is displaced by this × sin(2π × frequency × (t − start)), in metres or radians.
    amplitude: Option<Numbers<f32, 3>>,
    /// Cycles a second.
    #[cfg_attr(test, schemars(range(min = 1e-6, max = 1e9)))]
    frequency: Option<f64>,
    /// Added to the sine's angle (rad). The body still starts from where it is.
    phase: Option<f64>,
    /// The point that the body turns about, by default its origin. It moves with the body.
    pivot: Option<Numbers<f64, 3>>,
    /// When the motion starts (s).
    #[cfg_attr(test, schemars(range(min = 0, max = 1e9), extend("default" = 0)))]
    start: Option<f64>,
    /// When it stops (s), by default never.
    #[cfg_attr(test, schemars(range(min = 0, max = 1e9)))]
    stop: Option<f64>,
}

impl MotionEntry {
    pub fn to_motion(&self) -> Result<Motion> {
        let kind = look_up("type", &self.r#type, &KINDS)?;
        let ((needed, optional), owner) = (kind.keys(), format!("`{}`", self.r#type));
        check_keys(
            &presence!(self: velocity, angular_velocity, amplitude, frequency, phase, pivot),
            needed,
            optional,
            &owner,
        )?;
        Ok(Motion {
            vector: self.velocity.or(self.angular_velocity).or(self.amplitude).map_or(Vec3::ZERO, |own| own.0.into()),
            rotates: kind.rotates,
            frequency: self.frequency,
            phase: self.phase.unwrap_or(0.0),
            pivot: self.pivot.map(|pivot| pivot.0.into()),
            start: self.start.unwrap_or(0.0),
            stop: self.stop,
        })
    }
}

impl From<&Motion> for MotionEntry {
    fn from(&Motion { vector, rotates, frequency, phase, pivot, start, stop }: &Motion) -> Self {
        let kind = Kind { rotates, oscillates: frequency.is_some() };
        let as_key = |key: &str| (kind.keys().0[0] == key).then_some(Numbers(vector.into()));
        Self {
            r#type: name_of(kind, &KINDS).unwrap_or_default(),
            velocity: as_key("velocity"),
            angular_velocity: as_key("angular_velocity"),
            amplitude: as_key("amplitude"),
            frequency,
            phase: unless(phase, 0.0),
            pivot: pivot.map(|pivot| Numbers(pivot.into())),
            start: unless(start, 0.0),
            stop,
        }
    }
}
