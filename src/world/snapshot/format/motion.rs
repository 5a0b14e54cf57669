//! A kinematic body's prescribed motion.

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::values::convert;
use crate::model::{self, MAX_DISTANCE, MountedMotion, Result, check_vector};

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Motion {
    /// A velocity, or with a frequency an amplitude.
    vector: Vec3,
    rotates: bool,
    frequency: Option<f64>,
    phase: f64,
    pivot: Option<DVec3>,
    start: f64,
    stop: Option<f64>,
    /// From the pivot to the body's centre, in its principal axes.
    arm: Vec3,
}

impl Motion {
    pub fn save(&MountedMotion { motion, arm }: &MountedMotion) -> Self {
        convert!(motion => Self { vector, rotates, frequency, phase, pivot, start, stop; arm: arm })
    }

    pub fn load(&self) -> Result<MountedMotion> {
        let motion = convert!(self => model::Motion { vector, rotates, frequency, phase, pivot, start, stop });
        check_vector("arm", self.arm, 4.0 * MAX_DISTANCE)?;
        motion.validate().map(|()| MountedMotion { motion, arm: self.arm })
    }
}
