//! A body's material, and the overrides for a pair of materials.

use serde::{Deserialize, Serialize};

use super::values::convert;
use crate::model;

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Material {
    pub number: u32,
    pub static_friction: Option<f32>,
    pub rolling_friction: f32,
    pub young_modulus: Option<f32>,
    pub poisson_ratio: Option<f32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub adhesion_energy: Option<f32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub liquid: Option<Liquid>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bond: Option<Bond>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wear_coefficient: Option<f32>,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Liquid {
    volume: f32,
    surface_tension: f32,
    contact_angle: f32,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Bond {
    tensile_strength: f32,
    shear_strength: f32,
    young_modulus: Option<f32>,
    radius: f32,
    gap: f32,
}

impl From<model::Material> for Material {
    fn from(given: model::Material) -> Self {
        convert!(given => Self {
            number, static_friction, rolling_friction, young_modulus, poisson_ratio, wear_coefficient;
            adhesion_energy: Some(given.adhesion_energy).filter(|&energy| energy != 0.0),
            liquid: given.liquid.map(|own| convert!(own => Liquid { volume, surface_tension, contact_angle })),
            bond: given.bond.map(|own| convert!(own => Bond {
                tensile_strength, shear_strength, young_modulus, radius, gap
            }))
        })
    }
}

impl From<Material> for model::Material {
    fn from(saved: Material) -> Self {
        convert!(saved => Self {
            number, static_friction, rolling_friction, young_modulus, poisson_ratio, wear_coefficient;
            adhesion_energy: saved.adhesion_energy.unwrap_or(0.0),
            liquid: saved.liquid.map(|own| convert!(own => model::Liquid { volume, surface_tension, contact_angle })),
            bond: saved.bond.map(|own| convert!(own => model::Bond {
                tensile_strength, shear_strength, young_modulus, radius, gap
            }))
        })
    }
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct MaterialPair {
    pub between: [u32; 2],
    pub friction: Option<f32>,
    pub static_friction: Option<f32>,
    pub rolling_friction: Option<f32>,
    pub restitution: Option<f32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub adhesion_energy: Option<f32>,
}

impl From<model::MaterialPair> for MaterialPair {
    fn from(given: model::MaterialPair) -> Self {
        convert!(given => Self { between, friction, static_friction, rolling_friction, restitution, adhesion_energy })
    }
}

impl From<MaterialPair> for model::MaterialPair {
    fn from(saved: MaterialPair) -> Self {
        convert!(saved => Self { between, friction, static_friction, rolling_friction, restitution, adhesion_energy })
    }
}
