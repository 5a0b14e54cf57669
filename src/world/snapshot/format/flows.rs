//! The descriptions of emitters, sinks and probes, with the meanings that the scene file gives their keys.

use glam::{DVec3, Quat};
use serde::{Deserialize, Serialize};
use serde_with::{As, FromIntoRef};

use super::bodies::Template;
use super::shape_desc::ShapeDesc;
use crate::model::{Body, Shape};

#[derive(Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Description {
    pub emitters: Vec<Emitter>,
    pub sinks: Vec<Sink>,
    pub probes: Vec<Probe>,
    pub interval: f64,
    pub probe_interval: f64,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Emitter {
    pub name: Option<String>,
    pub region: Region,
    #[serde(with = "Template")]
    pub body: Body,
    pub sizes: Option<Sizes>,
    pub random_rotation: bool,
    pub rate: Option<Amount>,
    pub total: Option<Amount>,
    pub start: f64,
    pub stop: Option<f64>,
    pub seed: u32,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Region {
    #[serde(with = "As::<FromIntoRef<ShapeDesc>>")]
    pub shape: Shape,
    pub position: DVec3,
    pub rotation: Quat,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Sizes {
    pub spread: Distribution,
    pub is_by_mass: bool,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum Distribution {
    Uniform { min: f64, max: f64 },
    Normal { mean: f64, deviation: f64, min: f64, max: f64 },
    LogNormal { median: f64, geometric_deviation: f64, min: f64, max: f64 },
    List(Vec<[f64; 2]>),
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum Amount {
    Bodies(f64),
    Kilograms(f64),
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Sink {
    pub name: Option<String>,
    pub region: Region,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Probe {
    pub name: String,
    pub measure: Measure,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum Measure {
    Plane { point: DVec3, normal: DVec3, radius: Option<f64> },
    Sink(usize),
    Mass(Region),
    Bulk(Region),
    Wall { bodies: Vec<usize>, about: DVec3 },
}
