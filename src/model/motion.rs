//! The prescribed motions of kinematic bodies.

use std::f64::consts::TAU;

use glam::{DVec3, Vec3};

use super::{Error, MAX_DISTANCE, MAX_SPEED, Result, check_vector, check_within};

/// The latest that a motion may start or stop, in seconds.
const MAX_TIME: f64 = 1e9;

/// A [prescribed motion](crate::Body::motion) of a kinematic body. Vectors are in the world's axes, and times are the
/// [world's](crate::World::time).
///
/// ```
/// use rockfall::{Body, Motion, Shape};
///
/// let shaking = Motion::oscillate([0.0, 0.002, 0.0], 25.0).start(0.5);
/// let screen = Body::kinematic(Shape::cuboid([0.3, 0.01, 0.1])).motion(shaking);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Motion {
    /// A velocity, or with a frequency an amplitude.
    pub(crate) vector: Vec3,
    pub(crate) rotates: bool,
    pub(crate) frequency: Option<f64>,
    pub(crate) phase: f64,
    pub(crate) pivot: Option<DVec3>,
    pub(crate) start: f64,
    pub(crate) stop: Option<f64>,
}

impl Motion {
    /// Moves at this velocity, in m/s.
    pub fn translate(velocity: impl Into<Vec3>) -> Self {
        Self {
            vector: velocity.into(),
            rotates: false,
            frequency: None,
            phase: 0.0,
            pivot: None,
            start: 0.0,
            stop: None,
        }
    }

    /// Turns at this angular velocity, in rad/s, about the body's origin or a [pivot](Self::pivot).
    pub fn rotate(angular_velocity: impl Into<Vec3>) -> Self {
        Self { rotates: true, ..Self::translate(angular_velocity) }
    }

    /// Displaces by `amplitude × sin(2π frequency (t − start))`, in metres and hertz.
    pub fn oscillate(amplitude: impl Into<Vec3>, frequency: f64) -> Self {
        Self { frequency: Some(frequency), ..Self::translate(amplitude) }
    }

    /// Turns to and fro in the same way, by an amplitude in radians.
    pub fn rock(amplitude: impl Into<Vec3>, frequency: f64) -> Self {
        Self { rotates: true, ..Self::oscillate(amplitude, frequency) }
    }

    /// Adds to an oscillation's angle, in radians. The body still starts from where it is, so two oscillations a
    /// quarter turn apart take it round a circle.
    pub fn phase(self, phase: f64) -> Self {
        Self { phase, ..self }
    }

    /// Makes a rotation turn about this point. It is given in the world as the body is inserted, and from then on is
    /// fixed in the body.
    pub fn pivot(self, pivot: impl Into<DVec3>) -> Self {
        Self { pivot: Some(pivot.into()), ..self }
    }

    /// Starts at this time, in seconds, and not at 0.
    pub fn start(self, start: f64) -> Self {
        Self { start, ..self }
    }

    /// Stops at this time, in seconds, wherever the body then is.
    pub fn stop(self, stop: f64) -> Self {
        Self { stop: Some(stop), ..self }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let place = match self.frequency {
            Some(_) => "amplitude",
            None if self.rotates => "angular_velocity",
            None => "velocity",
        };
        check_vector(place, self.vector, MAX_SPEED)?;
        if let Some(frequency) = self.frequency {
            check_within("frequency", frequency, 1e-6..=1e9)?;
            check_vector("amplitude (the speed that it gives)", self.vector.as_dvec3() * TAU * frequency, MAX_SPEED)?;
        } else if self.phase != 0.0 {
            return Err(Error::invalid("phase", "is only for a motion with a `frequency`"));
        }
        if self.pivot.is_some() && !self.rotates {
            return Err(Error::invalid("pivot", "is only for a motion that turns"));
        }
        check_vector("pivot", self.pivot.unwrap_or_default(), MAX_DISTANCE)?;
        check_within("phase", self.phase, -1e6..=1e6)?;
        check_within("start", self.start, 0.0..=MAX_TIME)?;
        check_within("stop (from `start` on)", self.stop.unwrap_or(self.start), self.start..=MAX_TIME)
    }
}

/// A motion that a body in a world has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct MountedMotion {
    pub motion: Motion,
    /// From the pivot to the body's centre, in its principal axes.
    pub arm: Vec3,
}
