//! What makes grains stick together, beyond their work of adhesion: a liquid, or bonds.

use std::f32::consts::FRAC_PI_2;

use super::{Result, check_within};

/// The liquid on a [wet](crate::Body::liquid) body. It forms a bridge to whatever the body touches, which pulls until
/// it ruptures.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Liquid {
    pub(crate) volume: f32,
    pub(crate) surface_tension: f32,
    pub(crate) contact_angle: f32,
}

impl Liquid {
    /// Water that wets the body fully. `volume` is that of a bridge between two such bodies, in m³.
    pub fn new(volume: f32) -> Self {
        Self { volume, surface_tension: 0.072, contact_angle: 0.0 }
    }

    /// Sets the surface tension, in N/m.
    pub fn surface_tension(self, surface_tension: f32) -> Self {
        Self { surface_tension, ..self }
    }

    /// Sets the contact angle, in radians, up to a right angle.
    pub fn contact_angle(self, contact_angle: f32) -> Self {
        Self { contact_angle, ..self }
    }

    pub(super) fn validate(&self) -> Result<()> {
        check_within("volume", self.volume, 1e-24..=1.0)?;
        check_within("surface_tension", self.surface_tension, 0.0..=1e3)?;
        check_within("contact_angle (in radians)", self.contact_angle, 0.0..=FRAC_PI_2)
    }
}

/// The cement of a [bonded](crate::Body::bond) body. A bond is a short beam between two spheres, which bears tension,
/// shear, bending and twisting until it breaks.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Bond {
    pub(crate) tensile_strength: f32,
    pub(crate) shear_strength: f32,
    pub(crate) young_modulus: Option<f32>,
    pub(crate) radius: f32,
    pub(crate) gap: f32,
}

impl Bond {
    /// A bond that breaks at this stress in tension or in shear, in pascals. It is as wide as the smaller sphere and as
    /// stiff as the body.
    pub fn new(strength: f32) -> Self {
        Self { tensile_strength: strength, shear_strength: strength, young_modulus: None, radius: 1.0, gap: 0.02 }
    }

    /// Sets another strength in shear, in pascals.
    pub fn shear_strength(self, shear_strength: f32) -> Self {
        Self { shear_strength, ..self }
    }

    /// Sets Young's modulus of the bond, in pascals.
    pub fn young_modulus(self, young_modulus: f32) -> Self {
        Self { young_modulus: Some(young_modulus), ..self }
    }

    /// Sets the bond's radius, as a share of the smaller sphere's.
    pub fn radius(self, radius: f32) -> Self {
        Self { radius, ..self }
    }

    /// Sets the widest gap across which a bond forms, as a share of the smaller sphere's radius; by default 0.02.
    pub fn gap(self, gap: f32) -> Self {
        Self { gap, ..self }
    }

    pub(super) fn validate(&self) -> Result<()> {
        check_within("tensile_strength", self.tensile_strength, 1e-6..=1e15)?;
        check_within("shear_strength", self.shear_strength, 1e-6..=1e15)?;
        check_within("young_modulus", self.young_modulus.unwrap_or(1.0), 1.0..=1e13)?;
        check_within("radius (a share of the sphere's)", self.radius, 0.01..=1.0)?;
        check_within("gap (a share of the sphere's radius)", self.gap, 0.0..=1.0)
    }
}
