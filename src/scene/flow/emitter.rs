//! The description of an emitter.

use super::{Region, Sizes, TemplateSet};
use crate::model::{Body, BodyType, Error, Result, check_within};
use crate::scene::clock::MAX_TIME;

/// The limit on an emitter's rate, in bodies a second.
const MAX_RATE: f64 = 1e6;

/// Adds copies of a body to a running scene, wherever its region has room, for
/// [`Scene::add_emitter`](crate::Scene::add_emitter).
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Emitter {
    pub(crate) name: Option<String>,
    /// Where the bodies' centres of mass are put.
    pub(crate) region: Region,
    /// The template, of which everything but the position is copied.
    pub(crate) body: Body,
    /// `None` keeps the body's own size.
    pub(crate) sizes: Option<Sizes>,
    pub(crate) random_rotation: bool,
    /// The amount in a second. `None` emits as fast as there is room.
    pub(crate) rate: Option<Amount>,
    pub(crate) total: Option<Amount>,
    pub(crate) start: f64,
    pub(crate) stop: Option<f64>,
    pub(crate) seed: u32,
}

/// How much an [`Emitter`] makes, in a second or in all.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Amount {
    /// A number of bodies.
    Bodies(f64),
    /// A mass.
    Kilograms(f64),
}

impl Amount {
    /// The amount as a number of bodies, taking each to have the mean mass.
    pub(super) fn bodies(self, template_set: &TemplateSet) -> f64 {
        match self {
            Self::Bodies(count) => count,
            Self::Kilograms(mass) => mass / template_set.mean_mass(),
        }
    }

    /// `keys` are the scene file's keys for bodies and for kilograms. Returns the one that applies.
    fn validate(self, keys: [&str; 2]) -> Result<&str> {
        let (key, value) = match self {
            Self::Bodies(count) => (keys[0], count),
            Self::Kilograms(mass) => (keys[1], mass),
        };
        check_within(key, value, 1e-18..=1e18).map(|()| key)
    }
}

impl Emitter {
    /// An emitter of a dynamic body that starts at once and never stops. The rate is an amount in a second. With `None`
    /// it emits as fast as there is room, and needs a [`total`](Self::total).
    pub fn new(region: Region, body: Body, rate: impl Into<Option<Amount>>) -> Self {
        let (name, sizes, rate, total, stop) = (None, None, rate.into(), None, None);
        Self { name, region, body, sizes, random_rotation: true, rate, total, start: 0.0, stop, seed: 0 }
    }

    /// Names the emitter, for messages.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Scales each body's shape to a size from this distribution.
    pub fn sizes(self, sizes: Sizes) -> Self {
        Self { sizes: Some(sizes), ..self }
    }

    /// Sets whether each body gets a random rotation, as it does by default, or keeps the one that it was given.
    pub fn random_rotation(self, random_rotation: bool) -> Self {
        Self { random_rotation, ..self }
    }

    /// Ends the emitter once it has made this much.
    pub fn total(self, total: Amount) -> Self {
        Self { total: Some(total), ..self }
    }

    /// Sets the time at which the emitter starts, in seconds.
    pub fn start(self, start: f64) -> Self {
        Self { start, ..self }
    }

    /// Sets the time at which the rate stops, in seconds. Bodies that had no room still come after it.
    pub fn stop(self, stop: f64) -> Self {
        Self { stop: Some(stop), ..self }
    }

    /// Sets the seed of the sizes, rotations and places; by default 0. Emitters with one seed draw the same numbers.
    pub fn seed(self, seed: u32) -> Self {
        Self { seed, ..self }
    }

    /// Where the bodies' centres of mass are put.
    pub fn region(&self) -> &Region {
        &self.region
    }

    /// The body of median size, in the middle of the region.
    pub fn typical_body(&self) -> Result<Body> {
        Ok(self.validate()?.typical().at(self.region.position))
    }

    pub(in crate::scene) fn validate(&self) -> Result<TemplateSet> {
        self.region.validate()?;
        if self.region.shape.is_plane() {
            return Err(Error::invalid("region.shape.type", "an emitter needs a `box`, a `sphere` or a `cylinder`"));
        }
        self.validate_body().map_err(|error| error.within("body"))?;
        self.sizes.iter().try_for_each(Sizes::validate).map_err(|error| error.within("sizes"))?;
        let template_set =
            TemplateSet::new(&self.body, self.sizes.as_ref()).map_err(|error| error.within("sizes: body"))?;
        let largest = template_set.largest().cooked();
        if !self.region.has_room_for(f64::from(largest.properties.radius) + largest.frame().centre.length()) {
            return Err(Error::invalid("region", "reaches too far: bodies must stay within 10⁶ m of the origin"));
        }
        self.validate_schedule(&template_set).map(|()| template_set)
    }

    fn validate_body(&self) -> Result<()> {
        if self.body.body_type != BodyType::Dynamic {
            return Err(Error::invalid("type", "an emitter makes only dynamic bodies"));
        }
        if self.body.sensor {
            return Err(Error::invalid("sensor", "an emitter makes only solid bodies"));
        }
        if self.body.character.is_some() {
            return Err(Error::invalid("character", "an emitter cannot make characters"));
        }
        if self.body.mass.is_some() && self.sizes.is_some() {
            return Err(Error::invalid("mass", "would be the same at every size; with `sizes`, give a `density`"));
        }
        self.body.validate()
    }

    fn validate_schedule(&self, template_set: &TemplateSet) -> Result<()> {
        check_within("start", self.start, 0.0..=MAX_TIME)?;
        self.stop.map_or(Ok(()), |stop| check_within("stop (from `start` on)", stop, self.start..=MAX_TIME))?;
        self.total.map(|total| total.validate(["total", "total_mass"])).transpose()?;
        let Some(rate) = self.rate else {
            return match (self.total, self.stop) {
                (None, _) => Err(Error::invalid("rate", "is needed, or a `mass_rate`, a `total` or a `total_mass`")),
                (_, Some(_)) => Err(Error::invalid("stop", "needs a `rate` or a `mass_rate`")),
                _ => Ok(()),
            };
        };
        let (key, bodies) = (rate.validate(["rate", "mass_rate"])?, rate.bodies(template_set));
        if bodies > MAX_RATE {
            return Err(Error::invalid(
                key,
                format!("{bodies:.2e} bodies a second are over the limit of {MAX_RATE:e}"),
            ));
        }
        Ok(())
    }
}
