//! A body's or a material's `liquid` and `bond`.

use serde::{Deserialize, Serialize};

use super::values::unless;
use crate::model::{Bond, Liquid};

/// The liquid on a wet body, which forms bridges under `hertz`.
#[serde_with::skip_serializing_none]
#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a liquid: an object with a `volume`")]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "liquid"))]
pub(super) struct LiquidEntry {
    /// The volume of a bridge between two such bodies (m³). A pair takes the mean.
    #[cfg_attr(test, schemars(range(min = 1e-24, max = 1)))]
    volume: f32,
    /// The surface tension (N/m), by default water's.
    #[cfg_attr(test, schemars(range(min = 0, max = 1e3), extend("default" = Liquid::new(1.0).surface_tension)))]
    surface_tension: Option<f32>,
    /// The contact angle (rad).
    #[cfg_attr(test, schemars(range(min = 0, max = std::f32::consts::FRAC_PI_2), extend("default" = 0)))]
    contact_angle: Option<f32>,
}

impl From<LiquidEntry> for Liquid {
    fn from(entry: LiquidEntry) -> Self {
        let plain = Self::new(entry.volume);
        Self {
            surface_tension: entry.surface_tension.unwrap_or(plain.surface_tension),
            contact_angle: entry.contact_angle.unwrap_or(plain.contact_angle),
            ..plain
        }
    }
}

impl From<Liquid> for LiquidEntry {
    fn from(Liquid { volume, surface_tension, contact_angle }: Liquid) -> Self {
        Self { volume, surface_tension: Some(surface_tension), contact_angle: unless(contact_angle, 0.0) }
    }
}

/// Under `hertz`, bonds the body to each other such body that it touches when either is added.
#[serde_with::skip_serializing_none]
#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a bond: an object with a `tensile_strength`")]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "bond"))]
pub(super) struct BondEntry {
    /// The stress at which a bond breaks in tension or in bending (Pa).
    #[cfg_attr(test, schemars(range(min = 1e-6, max = 1e15)))]
    tensile_strength: f32,
    /// The stress at which it breaks in shear or in twisting (Pa), by default the same.
    #[cfg_attr(test, schemars(range(min = 1e-6, max = 1e15)))]
    shear_strength: Option<f32>,
    /// Young's modulus of the bond (Pa), by default the body's.
    #[cfg_attr(test, schemars(range(min = 1, max = 1e13)))]
    young_modulus: Option<f32>,
    /// The bond's radius, as a share of the smaller sphere's.
    #[cfg_attr(test, schemars(range(min = 0.01, max = 1), extend("default" = Bond::new(1.0).radius)))]
    radius: Option<f32>,
    /// The widest gap across which a bond forms, as a share of the smaller sphere's radius.
    #[cfg_attr(test, schemars(range(min = 0, max = 1), extend("default" = Bond::new(1.0).gap)))]
    gap: Option<f32>,
}

impl From<BondEntry> for Bond {
    fn from(entry: BondEntry) -> Self {
        let plain = Self::new(entry.tensile_strength);
        Self {
            shear_strength: entry.shear_strength.unwrap_or(plain.shear_strength),
            young_modulus: entry.young_modulus,
            radius: entry.radius.unwrap_or(plain.radius),
            gap: entry.gap.unwrap_or(plain.gap),
            ..plain
        }
    }
}

impl From<Bond> for BondEntry {
    fn from(bond: Bond) -> Self {
        let plain = Bond::new(bond.tensile_strength);
        Self {
            tensile_strength: bond.tensile_strength,
            shear_strength: unless(bond.shear_strength, plain.shear_strength),
            young_modulus: bond.young_modulus,
            radius: unless(bond.radius, plain.radius),
            gap: unless(bond.gap, plain.gap),
        }
    }
}
