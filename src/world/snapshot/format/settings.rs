//! The settings. Serde's `remote` reads and writes the model's own struct by this list, which does not compile
//! unless it has every field.

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};
use serde_with::{As, FromInto};

use super::material::MaterialPair;
use super::values::convert;
use crate::model::{self, Solver};

#[derive(Deserialize, Serialize)]
#[serde(remote = "model::Settings", deny_unknown_fields)]
pub(crate) struct Settings {
    gravity: Vec3,
    dt: f64,
    #[serde(rename = "jacobi", with = "As::<FromInto<IsJacobi>>")]
    solver: Solver,
    substeps: Option<u32>,
    #[serde(default = "usual_max_substeps")]
    max_substeps: u32,
    iterations: u32,
    relax_iterations: u32,
    baumgarte: f32,
    slop: Option<f32>,
    softness: f32,
    max_push_speed: f32,
    restitution_threshold: Option<f32>,
    warm_start: bool,
    sleep: bool,
    bounds: Option<[DVec3; 2]>,
    contact_capacity: Option<u32>,
    #[serde(with = "ContactModel")]
    contact_model: model::ContactModel,
    stiffness: Option<f32>,
    damping: Option<f32>,
    max_penetration: Option<f32>,
    position_correction: f32,
    #[serde(default = "usual_max_initial_overlap")]
    max_initial_overlap: f32,
    #[serde(default, skip_serializing_if = "Option::is_none", with = "As::<Option<FromInto<Periodic>>>")]
    periodic: Option<model::Periodic>,
    #[serde(default, skip_serializing_if = "Option::is_none", with = "As::<Option<FromInto<Fluid>>>")]
    fluid: Option<model::Fluid>,
    #[serde(with = "As::<Vec<FromInto<MaterialPair>>>")]
    material_pairs: Vec<model::MaterialPair>,
}

fn usual_max_substeps() -> u32 {
    512
}

fn usual_max_initial_overlap() -> f32 {
    0.1
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Periodic {
    axes: [bool; 3],
    low: DVec3,
    high: DVec3,
}

impl From<model::Periodic> for Periodic {
    fn from(given: model::Periodic) -> Self {
        convert!(given => Self { axes, low, high })
    }
}

impl From<Periodic> for model::Periodic {
    fn from(saved: Periodic) -> Self {
        convert!(saved => Self { axes, low, high })
    }
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Fluid {
    density: f32,
    viscosity: f32,
    velocity: Vec3,
}

impl From<model::Fluid> for Fluid {
    fn from(given: model::Fluid) -> Self {
        convert!(given => Self { density, viscosity, velocity })
    }
}

impl From<Fluid> for model::Fluid {
    fn from(saved: Fluid) -> Self {
        convert!(saved => Self { density, viscosity, velocity })
    }
}

#[derive(Deserialize, Serialize)]
#[serde(remote = "model::ContactModel", deny_unknown_fields)]
enum ContactModel {
    Constraint,
    Penalty,
    Hertz,
}

#[derive(Deserialize, Serialize)]
#[serde(transparent)]
struct IsJacobi(bool);

impl From<Solver> for IsJacobi {
    fn from(solver: Solver) -> Self {
        Self(solver == Solver::Jacobi)
    }
}

impl From<IsJacobi> for Solver {
    fn from(IsJacobi(is_jacobi): IsJacobi) -> Self {
        if is_jacobi { Self::Jacobi } else { Self::Pgs }
    }
}
