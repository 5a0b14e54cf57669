//! The fluid that a force model's bodies move in.

use glam::Vec3;

use super::{MAX_SPEED, Result, check_vector, check_within};

/// A fluid that fills the world, at rest or in uniform flow. It gives bodies drag and buoyancy, and they do not disturb
/// it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fluid {
    /// The density, in kg/m³.
    pub density: f32,
    /// The dynamic viscosity, in Pa·s.
    pub viscosity: f32,
    /// The velocity of the flow, in m/s.
    pub velocity: Vec3,
}

impl Fluid {
    /// A fluid at rest. Air is `(1.2, 1.8e-5)`, and water `(998.0, 1e-3)`.
    pub fn new(density: f32, viscosity: f32) -> Self {
        Self { density, viscosity, velocity: Vec3::ZERO }
    }

    pub(super) fn validate(&self) -> Result<()> {
        check_within("density", self.density, 0.0..=1e6)?;
        check_within("viscosity", self.viscosity, 1e-12..=1e9)?;
        check_vector("velocity", self.velocity, MAX_SPEED)
    }
}
