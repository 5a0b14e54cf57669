//! A scene file's `materials` and `material_pairs`.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::cohesion::{BondEntry, LiquidEntry};
use super::options::Color;
use super::reference::not_named;
#[cfg(test)]
use super::schema;
use super::values::Named;
use crate::model::{Body, Error, Material, MaterialPair, Result, Shape};

#[serde_with::skip_serializing_none]
#[derive(Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a material: an object with keys such as `density` and `friction`")]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "material"))]
pub(super) struct MaterialEntry {
    /// The density (kg/m³).
    #[cfg_attr(test, schemars(range(min = 1e-6, max = 1e12), extend("default" = schema::default_body().density)))]
    density: Option<f32>,
    /// The coefficient of friction. A pair takes the geometric mean.
    #[cfg_attr(test, schemars(range(min = 0, max = 1e3), extend("default" = schema::default_body().friction)))]
    friction: Option<f32>,
    /// The coefficient that holds until a contact slips. It is no less than `friction`.
    #[cfg_attr(test, schemars(range(min = 0, max = 1e3)))]
    static_friction: Option<f32>,
    /// The resisting torque is at most this × radius × normal force. A pair takes the larger.
    #[cfg_attr(test, schemars(range(min = 0, max = 1e3)))]
    #[cfg_attr(test, schemars(extend("default" = schema::default_body().material.rolling_friction)))]
    rolling_friction: Option<f32>,
    /// The coefficient of restitution. A pair takes the smaller, so the floor needs some too.
    #[cfg_attr(test, schemars(range(min = 0, max = 1), extend("default" = schema::default_body().restitution)))]
    restitution: Option<f32>,
    /// Young's modulus (Pa). `hertz` needs it on every body.
    #[cfg_attr(test, schemars(range(min = 1, max = 1e13)))]
    young_modulus: Option<f32>,
    /// Poisson's ratio. `hertz` needs it on every body.
    #[cfg_attr(test, schemars(range(min = 0, max = 0.5)))]
    poisson_ratio: Option<f32>,
    /// The work of adhesion (J/m²), for the JKR law under `hertz`. A pair takes the geometric mean.
    #[cfg_attr(test, schemars(range(min = 0, max = 1e6), extend("default" = 0)))]
    adhesion_energy: Option<f32>,
    liquid: Option<LiquidEntry>,
    bond: Option<BondEntry>,
    /// Archard's coefficient over the hardness (1/Pa). A mesh wall that has it sums the loads on each triangle.
    #[cfg_attr(test, schemars(range(min = 0, max = 1)))]
    wear_coefficient: Option<f32>,
    /// "#rrggbb", or three sRGB numbers from 0 to 1.
    color: Option<Color>,
}

#[serde_with::skip_serializing_none]
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a pair: an object with `between` and what was measured")]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "pair"))]
pub(super) struct PairEntry {
    /// The names of two materials.
    #[cfg_attr(test, schemars(length(equal = 2)))]
    between: Vec<String>,
    /// The coefficient of friction, as measured for the pair.
    #[cfg_attr(test, schemars(range(min = 0, max = 1e3)))]
    friction: Option<f32>,
    /// The coefficient of static friction, as measured for the pair.
    #[cfg_attr(test, schemars(range(min = 0, max = 1e3)))]
    static_friction: Option<f32>,
    /// The coefficient of rolling friction, as measured for the pair.
    #[cfg_attr(test, schemars(range(min = 0, max = 1e3)))]
    rolling_friction: Option<f32>,
    /// The coefficient of restitution, as measured for the pair.
    #[cfg_attr(test, schemars(range(min = 0, max = 1)))]
    restitution: Option<f32>,
    /// The work of adhesion (J/m²), as measured for the pair.
    #[cfg_attr(test, schemars(range(min = 0, max = 1e6)))]
    adhesion_energy: Option<f32>,
}

/// For each name, a prototype body that has the material's properties and defaults otherwise.
pub(super) struct Materials(HashMap<String, Body>);

impl Materials {
    /// The materials are numbered from 1, in the file's order.
    pub fn new(entries: &Named<MaterialEntry>) -> Result<Self> {
        let prototype = |(number, (name, entry)): (u32, &(String, MaterialEntry))| {
            let prototype = entry.prototype(number).map_err(|error| error.within(format_args!("materials.{name}")))?;
            Ok((name.clone(), prototype))
        };
        (1..).zip(&entries.0).map(prototype).collect::<Result<_>>().map(Self)
    }

    /// The spelling of the one material whose name matches in any letter case, as a table's may. Otherwise it is `name`
    /// itself.
    pub fn spelling_of<'a>(&'a self, name: &'a str) -> &'a str {
        let mut alike = self.0.keys().filter(|known| known.to_lowercase() == name.to_lowercase());
        alike.next().filter(|_| alike.next().is_none()).map_or(name, String::as_str)
    }

    /// Whether any material is named by a number, as a LAMMPS dump's atom types are.
    pub fn has_numbers(&self) -> bool {
        self.0.keys().any(|name| name.parse::<u32>().is_ok())
    }

    pub fn prototype(&self, place: &str, name: &str) -> Result<&Body> {
        self.0.get(name).ok_or_else(|| Error::invalid(place, not_named("material", name, self.0.keys())))
    }
}

impl MaterialEntry {
    fn prototype(&self, number: u32) -> Result<Body> {
        let plain = Body::dynamic(Shape::sphere(1.0));
        let prototype = Body {
            density: self.density.unwrap_or(plain.density),
            friction: self.friction.unwrap_or(plain.friction),
            restitution: self.restitution.unwrap_or(plain.restitution),
            material: Material {
                number,
                static_friction: self.static_friction,
                rolling_friction: self.rolling_friction.unwrap_or_default(),
                young_modulus: self.young_modulus,
                poisson_ratio: self.poisson_ratio,
                adhesion_energy: self.adhesion_energy.unwrap_or_default(),
                liquid: self.liquid.map(Into::into),
                bond: self.bond.map(Into::into),
                wear_coefficient: self.wear_coefficient,
            },
            color: self.color.as_ref().map(Color::to_bytes).transpose()?,
            ..plain
        };
        prototype.validate().map(|()| prototype)
    }
}

/// The name of a material. One is made up if it has only a number, as in a scene that was built in code.
pub(super) fn material_name(number: u32, names: &[String]) -> String {
    names.get(number as usize - 1).cloned().unwrap_or_else(|| format!("material {number}"))
}

impl PairEntry {
    pub fn into_pair(self, materials: &Materials) -> Result<MaterialPair> {
        let [one, other] = &self.between[..] else {
            return Err(Error::invalid("between", format!("must name 2 materials, not {}", self.between.len())));
        };
        let number = |name: &str| materials.prototype("between", name).map(|prototype| prototype.material.number);
        let Self { friction, static_friction, rolling_friction, restitution, adhesion_energy, .. } = self;
        let plain = MaterialPair::new(number(one)?, number(other)?);
        Ok(MaterialPair { friction, static_friction, rolling_friction, restitution, adhesion_energy, ..plain })
    }

    pub fn new(pair: &MaterialPair, names: &[String]) -> Self {
        let MaterialPair { between, friction, static_friction, rolling_friction, restitution, adhesion_energy } = *pair;
        let between = between.map(|number| material_name(number, names)).into();
        Self { between, friction, static_friction, rolling_friction, restitution, adhesion_energy }
    }
}
