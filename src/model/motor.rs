//! Motors for joints: velocity and position motors, PD drives, and plain forces.

use super::check::{MAX_SPEED, check_within};
use super::{Error, Result};

/// The limit on a stiffness, a damping, an armature or a force, within which their products stay finite.
pub(crate) const MAX_GAIN: f32 = 1e18;

/// Drives a hinge or a slider. On a hinge, positions are in radians and the force is a torque.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Motor {
    pub(crate) target: Option<f32>,
    /// A velocity motor's target velocity, or a position motor's maximum speed.
    pub(crate) speed: f32,
    pub(crate) max_force: f32,
    /// A PD drive's stiffness and damping.
    pub(crate) gains: Option<[f32; 2]>,
    /// A PD drive's target velocity, and the force that it adds.
    pub(crate) feedforward: [f32; 2],
}

impl Motor {
    /// Leaves the joint free.
    pub const OFF: Self = Self::velocity(0.0, 0.0);

    /// Drives towards a target velocity with up to `max_force`. With a velocity of 0 it is a brake.
    pub const fn velocity(velocity: f32, max_force: f32) -> Self {
        Self { target: None, speed: velocity, max_force, gains: None, feedforward: [0.0; 2] }
    }

    /// Goes to a position at no more than `max_speed`, and holds it against any load up to `max_force`. Either may be
    /// infinite.
    pub const fn position(target: f32, max_speed: f32, max_force: f32) -> Self {
        Self { target: Some(target), ..Self::velocity(max_speed, max_force) }
    }

    /// A proportional-derivative (PD) drive, whose force is
    /// `stiffness × (target − position) + damping × (target velocity − velocity)`. It is implicit, and so stable at any
    /// gains.
    #[doc(alias = "servo")]
    pub const fn pd(target: f32, stiffness: f32, damping: f32) -> Self {
        Self { gains: Some([stiffness, damping]), ..Self::position(target, 0.0, f32::INFINITY) }
    }

    /// Applies this force, or on a hinge this torque, until the motor is changed.
    #[doc(alias = "torque")]
    pub const fn force(force: f32) -> Self {
        Self::pd(0.0, 0.0, 0.0).plus_force(force)
    }

    /// Sets a [PD drive's](Self::pd) target velocity; by default 0.
    pub const fn target_velocity(self, velocity: f32) -> Self {
        Self { feedforward: [velocity, self.feedforward[1]], ..self }
    }

    /// Adds a constant force to a [PD drive's](Self::pd), as for gravity compensation.
    #[doc(alias = "feedforward")]
    pub const fn plus_force(self, force: f32) -> Self {
        Self { feedforward: [self.feedforward[0], force], ..self }
    }

    /// Limits the motor's whole force.
    pub const fn max_force(self, max_force: f32) -> Self {
        Self { max_force, ..self }
    }

    /// The position that it goes to. A velocity motor has none, and neither has a drive with no stiffness.
    pub fn target(&self) -> Option<f32> {
        self.target.filter(|_| self.gains.is_none_or(|[stiffness, _]| stiffness > 0.0))
    }

    /// A velocity motor's velocity and its `max_force`.
    pub fn as_velocity(&self) -> Option<[f32; 2]> {
        self.target.is_none().then_some([self.speed, self.max_force])
    }

    /// The same motor with another [target](Self::target), if it has one.
    pub fn with_target(self, target: f32) -> Self {
        Self { target: self.target.map(|_| target), ..self }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let (most, [velocity, force]) = (MAX_SPEED as f32, self.feedforward);
        match self.target {
            Some(target) => {
                check_within("position", target, -most..=most)?;
                check_within("max_speed", self.speed, 0.0..=f32::INFINITY)?;
            }
            None => check_within("velocity", self.speed, -most..=most)?,
        }
        if self.gains.is_none() && self.feedforward != [0.0; 2] {
            return Err(Error::invalid(
                if force == 0.0 { "velocity" } else { "force" },
                "can be added only to a PD drive",
            ));
        }
        let [stiffness, damping] = self.gains.unwrap_or_default();
        check_within("stiffness", stiffness, 0.0..=MAX_GAIN)?;
        check_within("damping", damping, 0.0..=MAX_GAIN)?;
        check_within("velocity", velocity, -most..=most)?;
        check_within("force", force, -MAX_GAIN..=MAX_GAIN)?;
        check_within("max_force", self.max_force, 0.0..=f32::INFINITY)
    }
}
