//! From materials as users describe them to their records, and the sums of a wall force sensor.

use glam::{DVec3, Vec3};

use super::{Material, MaterialPair, WallForceSensor};
use crate::model::{self, Bond, Liquid, Settings};

const UNITS_OF_IMPULSE: f64 = (1_u128 << 64) as f64;

impl Material {
    pub fn new(given: &model::Material) -> Self {
        let compliances = |(modulus, ratio): (f32, f32)| {
            ((1.0 - ratio * ratio) / modulus, 2.0 * (2.0 - ratio) * (1.0 + ratio) / modulus)
        };
        let (compliance, shear_compliance) = given.elasticity().map(compliances).unwrap_or_default();
        let (number, rolling_friction) = (given.number, given.rolling_friction);
        let static_friction = given.static_friction.unwrap_or(0.0);
        let mut material =
            Self { number, static_friction, rolling_friction, compliance, shear_compliance, ..Self::default() };
        material.adhesion_energy = given.adhesion_energy;
        if let Some(Liquid { volume: liquid_volume, surface_tension, contact_angle }) = given.liquid {
            material = Self { liquid_volume, surface_tension, contact_angle, ..material };
        }
        if let Some((bond, bond_modulus)) = given.bond.zip(given.bond_modulus()) {
            let Bond { tensile_strength, shear_strength, radius: bond_radius, gap: bond_gap, .. } = bond;
            let bond_shear_modulus = bond_modulus / (2.0 + 2.0 * given.poisson_ratio.unwrap_or(0.0));
            material = Self { bond_modulus, bond_shear_modulus, bond_radius, bond_gap, ..material };
            material = Self { tensile_strength, shear_strength, is_bonding: 1, ..material };
        }
        material
    }

    pub fn has_cohesion(&self) -> bool {
        self.adhesion_energy > 0.0 || self.liquid_volume > 0.0 || self.bond_modulus > 0.0
    }

    pub fn extended_friction(&self) -> bool {
        // A bond keeps its moment where the load of rolling friction goes.
        self.number != 0 || self.static_friction > 0.0 || self.rolling_friction > 0.0 || self.bond_modulus > 0.0
    }
}

impl MaterialPair {
    /// The settings' pairs, sorted by their materials' numbers.
    pub fn table(settings: &Settings) -> Vec<Self> {
        let record = |pair: &model::MaterialPair| {
            let given = [pair.friction, pair.static_friction, pair.rolling_friction, pair.restitution];
            let [friction, static_friction, rolling_friction, restitution] = given.map(|value| value.unwrap_or(-1.0));
            let [low, high] = pair.between;
            let adhesion_energy = pair.adhesion_energy.unwrap_or(-1.0);
            Self { low, high, friction, static_friction, rolling_friction, restitution, adhesion_energy }
        };
        let mut table = Vec::from_iter(settings.material_pairs.iter().map(record));
        table.sort_unstable_by_key(|pair| (pair.low, pair.high));
        table
    }
}

fn joined(words: [u32; 4]) -> i128 {
    words.into_iter().rev().fold(0, |sum, word| sum << 32 | i128::from(word))
}

impl WallForceSensor {
    /// `moment` is about the sensor's origin.
    pub fn add(&mut self, impulse: Vec3, moment: Vec3) {
        self.add_each(impulse.to_array().into_iter().chain(moment.to_array()));
    }

    pub fn add_each(&mut self, values: impl IntoIterator<Item = f32>) {
        for (words, value) in self.sums.iter_mut().zip(values) {
            let sum = joined(*words).wrapping_add((f64::from(value) * UNITS_OF_IMPULSE) as i128);
            *words = std::array::from_fn(|word| (sum >> (32 * word)) as u32);
        }
    }

    pub fn values(&self) -> [f64; 6] {
        self.sums.map(|words| joined(words) as f64 / UNITS_OF_IMPULSE)
    }

    /// The impulse, and its moment about the world's origin.
    pub fn reading(&self) -> [DVec3; 2] {
        let values = self.values();
        let [impulse, moment] = [&values[..3], &values[3..]].map(DVec3::from_slice);
        [impulse, moment + self.origin.metres().cross(impulse)]
    }
}
