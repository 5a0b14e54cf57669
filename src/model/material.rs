//! A body's material properties beyond friction and restitution, and the overrides for pairs of materials.

use super::{Bond, Error, Liquid, Result, check_friction, check_restitution, check_within};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Material {
    /// The number that a [`MaterialPair`] refers to, or 0 for none.
    pub number: u32,
    pub static_friction: Option<f32>,
    pub rolling_friction: f32,
    pub young_modulus: Option<f32>,
    pub poisson_ratio: Option<f32>,
    pub adhesion_energy: f32,
    pub liquid: Option<Liquid>,
    pub bond: Option<Bond>,
    pub wear_coefficient: Option<f32>,
}

impl Material {
    pub fn validate(&self, friction: f32) -> Result<()> {
        check_static_friction(self.static_friction, friction)?;
        check_rolling_friction(self.rolling_friction)?;
        self.young_modulus.map_or(Ok(()), |modulus| check_within("young_modulus", modulus, 1.0..=1e13))?;
        self.poisson_ratio.map_or(Ok(()), |ratio| check_within("poisson_ratio", ratio, 0.0..=0.5))?;
        check_adhesion_energy(self.adhesion_energy)?;
        self.liquid.iter().try_for_each(Liquid::validate).map_err(|error| error.within("liquid"))?;
        self.bond.iter().try_for_each(Bond::validate).map_err(|error| error.within("bond"))?;
        check_within("wear_coefficient", self.wear_coefficient.unwrap_or(0.0), 0.0..=1.0)
    }

    /// The key of the first kind of cohesion that the material has.
    pub fn cohesion(&self) -> Option<&'static str> {
        let kinds = [
            ("adhesion_energy", self.adhesion_energy > 0.0),
            ("liquid", self.liquid.is_some()),
            ("bond", self.bond.is_some()),
        ];
        kinds.into_iter().find_map(|(key, is_given)| is_given.then_some(key))
    }

    pub fn bond_modulus(&self) -> Option<f32> {
        self.bond?.young_modulus.or(self.young_modulus)
    }

    /// Young's modulus and Poisson's ratio, if it has both.
    pub fn elasticity(&self) -> Option<(f32, f32)> {
        self.young_modulus.zip(self.poisson_ratio)
    }
}

/// Measured contact properties for two [materials](crate::Body::material). They override the combination of the bodies'
/// own values.
///
/// ```
/// use rockfall::{MaterialPair, Settings};
///
/// let (glass, steel) = (1, 2);
/// let mut settings = Settings::default();
/// settings.material_pairs.push(MaterialPair::new(glass, steel).friction(0.18).restitution(0.82));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct MaterialPair {
    /// The two materials' numbers, the lower first.
    pub(crate) between: [u32; 2],
    pub(crate) friction: Option<f32>,
    pub(crate) static_friction: Option<f32>,
    pub(crate) rolling_friction: Option<f32>,
    pub(crate) restitution: Option<f32>,
    pub(crate) adhesion_energy: Option<f32>,
}

impl MaterialPair {
    /// Takes the materials' numbers in either order, and they may be the same. Whatever is not set is combined as
    /// usual.
    pub fn new(one: u32, other: u32) -> Self {
        let between = [one.min(other), one.max(other)];
        Self {
            between,
            friction: None,
            static_friction: None,
            rolling_friction: None,
            restitution: None,
            adhesion_energy: None,
        }
    }

    /// Sets the coefficient of friction, and that of static friction too unless it is given.
    pub fn friction(self, friction: f32) -> Self {
        Self { friction: Some(friction), ..self }
    }

    /// Sets the coefficient of [static friction](crate::Body::static_friction).
    pub fn static_friction(self, friction: f32) -> Self {
        Self { static_friction: Some(friction), ..self }
    }

    /// Sets the coefficient of [rolling friction](crate::Body::rolling_friction).
    pub fn rolling_friction(self, friction: f32) -> Self {
        Self { rolling_friction: Some(friction), ..self }
    }

    /// Sets the restitution.
    pub fn restitution(self, restitution: f32) -> Self {
        Self { restitution: Some(restitution), ..self }
    }

    /// Sets the [work of adhesion](crate::Body::adhesion_energy).
    pub fn adhesion_energy(self, energy: f32) -> Self {
        Self { adhesion_energy: Some(energy), ..self }
    }

    fn validate(&self) -> Result<()> {
        check_adhesion_energy(self.adhesion_energy.unwrap_or(0.0))?;
        check_within("between", self.between[0], 1..=u32::MAX)?;
        check_friction(self.friction.unwrap_or(0.0))?;
        check_static_friction(self.static_friction, self.friction.unwrap_or(0.0))?;
        check_rolling_friction(self.rolling_friction.unwrap_or(0.0))?;
        check_restitution(self.restitution.unwrap_or(0.0))
    }
}

pub(crate) fn check_material_pairs(pairs: &[MaterialPair]) -> Result<()> {
    check_within("material_pairs (their number)", pairs.len(), 0..=1_000_000)?;
    let mut places = std::collections::HashMap::new();
    for (index, pair) in pairs.iter().enumerate() {
        let within = |error: Error| error.within(format_args!("material_pairs[{index}]"));
        pair.validate().map_err(within)?;
        if let Some(earlier) = places.insert(pair.between, index) {
            return Err(within(Error::invalid("between", format!("material_pairs[{earlier}] has the same two"))));
        }
    }
    Ok(())
}

fn check_static_friction(given: Option<f32>, friction: f32) -> Result<()> {
    given.map_or(Ok(()), |given| check_within("static_friction (from `friction` up)", given, friction..=1e3))
}

fn check_adhesion_energy(energy: f32) -> Result<()> {
    check_within("adhesion_energy", energy, 0.0..=1e6)
}

fn check_rolling_friction(friction: f32) -> Result<()> {
    check_within("rolling_friction", friction, 0.0..=1e3)
}
