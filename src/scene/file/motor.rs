//! The `motor` of a scene file's joint.

use serde::{Deserialize, Serialize};

use super::values::{finite, unless};
use crate::model::{Error, Motor, Result};

#[serde_with::skip_serializing_none]
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a motor: an object with `velocity`, `position` or `force`")]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "motor"))]
pub(super) struct MotorEntry {
    /// The speed to hold (m/s or rad/s).
    velocity: Option<f32>,
    /// The travel or the angle to go to.
    position: Option<f32>,
    /// The limit on the speed, on the way to `position`.
    #[cfg_attr(test, schemars(range(min = 0)))]
    max_speed: Option<f32>,
    /// Makes it a PD drive, with this force for each unit of error in `position` (N m/rad or N/m).
    #[cfg_attr(test, schemars(range(min = 0)))]
    stiffness: Option<f32>,
    /// Makes it a PD drive, with this force for each unit of error in `velocity` (N m s/rad or N s/m).
    #[cfg_attr(test, schemars(range(min = 0)))]
    damping: Option<f32>,
    /// A plain force (N), or on a hinge a torque (N m). A PD drive adds it to its own.
    force: Option<f32>,
    /// The limit on the force (N), or on a hinge's torque (N m).
    #[cfg_attr(test, schemars(range(min = 0)))]
    max_force: Option<f32>,
}

impl MotorEntry {
    pub fn into_motor(self) -> Result<Motor> {
        let max_force = self.max_force.unwrap_or(f32::INFINITY);
        if self.stiffness.or(self.damping).or(self.force).is_some() {
            return self.into_pd().map(|motor| motor.max_force(max_force));
        }
        match (self.velocity, self.position, self.max_speed) {
            (Some(velocity), None, None) => Ok(Motor::velocity(velocity, max_force)),
            (None, Some(target), speed) => Ok(Motor::position(target, speed.unwrap_or(f32::INFINITY), max_force)),
            (Some(_), None, Some(_)) => Err(Error::invalid("motor.max_speed", "goes with `position`, not `velocity`")),
            _ => Err(Error::invalid(
                "motor",
                "needs one of `velocity` and `position`, or `stiffness`, `damping` or `force`",
            )),
        }
    }

    fn into_pd(self) -> Result<Motor> {
        match self {
            Self { max_speed: Some(_), .. } => {
                Err(Error::invalid("motor.max_speed", "has no meaning for a PD drive or a `force`"))
            }
            Self { position: Some(_), stiffness: None, .. } => {
                Err(Error::invalid("motor.stiffness", "is needed to go to a `position`"))
            }
            Self { velocity: Some(_), damping: None, .. } => {
                Err(Error::invalid("motor.damping", "is needed to hold a `velocity`"))
            }
            Self { position, velocity, stiffness, damping, force, .. } => {
                let [position, velocity, stiffness, damping, force] =
                    [position, velocity, stiffness, damping, force].map(Option::unwrap_or_default);
                Ok(Motor::pd(position, stiffness, damping).target_velocity(velocity).plus_force(force))
            }
        }
    }
}

impl From<Motor> for MotorEntry {
    fn from(Motor { target, speed, max_force, gains, feedforward: [velocity, force] }: Motor) -> Self {
        let plain = Self { position: target, max_force: finite(max_force), ..Self::default() };
        match (gains, target) {
            (Some([stiffness, damping]), _) => Self {
                stiffness: Some(stiffness),
                damping: Some(damping),
                velocity: unless(velocity, 0.0),
                force: unless(force, 0.0),
                ..plain
            },
            (None, Some(_)) => Self { max_speed: finite(speed), ..plain },
            (None, None) => Self { velocity: Some(speed), ..plain },
        }
    }
}
