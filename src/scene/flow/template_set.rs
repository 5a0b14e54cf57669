//! The bodies that an emitter can make.

use std::f64::consts::PI;

use super::rng::CounterRng;
use super::sizes::{SizeBin, Sizes};
use crate::model::{Body, Result, Shape, ShapeKind};

const BINS: u32 = 512;
/// Each size of a hull, a mesh or a compound is stored separately, so those have fewer bins.
const CUSTOM_BINS: u32 = 24;

#[derive(Debug)]
pub(in crate::scene) struct TemplateSet {
    template: Body,
    /// The diameter of the sphere with the template's volume.
    diameter: f64,
    bins: Vec<SizeBin>,
    /// The cumulative weights, up to and including each bin.
    sums: Vec<f64>,
    /// The shape for each bin, unless the template's is a primitive.
    shapes: Vec<Shape>,
}

impl TemplateSet {
    /// The template and the sizes must be valid, each by itself.
    pub(super) fn new(template: &Body, sizes: Option<&Sizes>) -> Result<Self> {
        let diameter = match template.shape.0 {
            ShapeKind::Sphere { radius } => 2.0 * f64::from(radius),
            _ => (6.0 / PI * f64::from(template.cooked().properties.volume)).cbrt(),
        };
        let is_custom = template.shape.as_custom().is_some();
        let mut bins = match sizes {
            Some(sizes) => sizes.bins(if is_custom { CUSTOM_BINS } else { BINS }),
            None => vec![SizeBin { diameters: [diameter; 2], weight: 1.0 }],
        };
        let mut shapes = Vec::new();
        for bin in bins.iter_mut().filter(|_| is_custom) {
            bin.diameters = [bin.middle(); 2];
            shapes.push(template.shape.scaled((bin.middle() / diameter) as f32));
        }
        let mut sum = 0.0;
        let sums = Vec::from_iter(bins.iter().map(|bin| {
            sum += bin.weight;
            sum
        }));
        let template_set = Self { template: template.clone(), diameter, bins, sums, shapes };
        let mut edges = template_set.bins.iter().flat_map(|bin| bin.diameters);
        edges.try_for_each(|diameter| template_set.body(diameter).validate()).map(|()| template_set)
    }

    pub(super) fn diameters(&self) -> std::ops::RangeInclusive<f64> {
        self.bins[0].diameters[0]..=self.bins[self.bins.len() - 1].diameters[1]
    }

    /// The bin at this quantile of the distribution by number.
    fn bin_at(&self, share: f64) -> SizeBin {
        let last = self.sums.len() - 1;
        self.bins[self.sums[..last].partition_point(|&sum| sum < share * self.sums[last])]
    }

    /// Draws a random diameter.
    pub(super) fn draw(&self, rng: &mut CounterRng) -> f64 {
        let [low, high] = self.bin_at(rng.next_f64()).diameters;
        (low + (high - low) * rng.next_f64()).min(high)
    }

    pub(super) fn body(&self, diameter: f64) -> Body {
        let bin = self.bins.partition_point(|bin| bin.diameters[1] < diameter);
        let shape = match self.template.shape.0 {
            ShapeKind::Sphere { .. } => Shape::sphere((0.5 * diameter) as f32),
            ShapeKind::Custom(_) => self.shapes[bin.min(self.shapes.len() - 1)].clone(),
            _ => self.template.shape.scaled((diameter / self.diameter) as f32),
        };
        Body { shape, ..self.template.clone() }.with_inertia_scaled_from(&self.template)
    }

    pub fn smallest(&self) -> Body {
        self.body(*self.diameters().start())
    }

    pub(super) fn largest(&self) -> Body {
        self.body(*self.diameters().end())
    }

    /// The body of median size, by number.
    pub(super) fn typical(&self) -> Body {
        self.body(self.bin_at(0.5).middle())
    }

    pub(super) fn mean_mass(&self) -> f64 {
        let weighted = self.bins.iter().map(|bin| bin.weight * f64::from(self.body(bin.middle()).total_mass()));
        weighted.sum::<f64>() / self.sums[self.sums.len() - 1]
    }
}
