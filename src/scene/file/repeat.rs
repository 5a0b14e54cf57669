//! A body entry's `repeat`: copies on a grid, and in several numbered worlds.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::values::{LenientU64, Numbers};
use crate::model::hash;
use crate::model::{Body, Error, MAX_BODIES, Result, check_within};

/// A grid of copies, in which x varies fastest, then z, then y, and then the world.
#[derive(Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "an object with `count` and `spacing`, or with `worlds`")]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "repeat"))]
pub(super) struct Repeat {
    /// The number of copies along x, y and z.
    count: Option<Numbers<LenientU64, 3>>,
    /// The distance between copies (m).
    spacing: Option<Numbers<f64, 3>>,
    /// Moves each copy by up to this on each axis (m).
    #[serde(default)]
    #[cfg_attr(test, schemars(range(min = 0, max = 1e6)))]
    jitter: f64,
    /// Repeats the grid in this many consecutive worlds.
    #[cfg_attr(test, schemars(range(min = 1)))]
    worlds: Option<LenientU64>,
}

impl Repeat {
    fn grid(&self) -> Result<([u64; 3], DVec3)> {
        let (counts, spacing) = match (self.count, self.spacing) {
            (Some(count), Some(spacing)) => (count.0.map(|count| count.0), DVec3::from(spacing.0)),
            (None, None) => ([1; 3], DVec3::ZERO),
            (Some(_), None) => return Err(Error::invalid("spacing", "is needed beside `count`")),
            (None, Some(_)) => return Err(Error::invalid("count", "is needed beside `spacing`")),
        };
        counts.into_iter().try_for_each(|count| check_within("count", count, 1..=MAX_BODIES as u64))?;
        Ok((counts, spacing))
    }

    fn worlds(&self) -> u64 {
        self.worlds.map_or(1, |worlds| worlds.0)
    }

    pub fn count_after(&self, before: usize) -> Result<usize> {
        let copies = self.grid()?.0.into_iter().fold(self.worlds(), u64::saturating_mul);
        if copies > (MAX_BODIES - before) as u64 {
            let problem = format!("{copies} more bodies take the scene past the limit of {MAX_BODIES}");
            return Err(Error::invalid("count", problem));
        }
        Ok(before + copies as usize)
    }

    pub fn expand(&self, body: &Body, bodies: &mut Vec<Body>) -> Result<()> {
        let ([x, y, z], spacing) = self.grid()?;
        check_within("worlds", self.worlds(), 1..=u64::from(u32::MAX - body.world) + 1)?;
        check_within("jitter", self.jitter, 0.0..=1e6)?;
        for copy in 0..(self.count_after(bodies.len())? - bodies.len()) as u64 {
            let cell = DVec3::new((copy % x) as f64, (copy / (x * z) % y) as f64, (copy / x % z) as f64);
            let shift = DVec3::from_array([0, 1, 2].map(|axis| noise(3 * bodies.len() as u32 + axis)));
            let world = body.world + (copy / (x * y * z)) as u32;
            let copy = body.clone().at(body.position + cell * spacing + shift * self.jitter).world(world);
            copy.validate()?;
            bodies.push(copy);
        }
        Ok(())
    }
}

/// A hashed value from -1 to 1. Scene files depend on these values, so they can never change.
fn noise(index: u32) -> f64 {
    f64::from(hash(index + 1)) / f64::from(1_u32 << 31) - 1.0
}
