//! The settings. Serde's `remote` reads and writes the model's own struct by this list, which does not compile
//! unless it has every field.

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};
use serde_with::{As, FromInto};

use super::material::MaterialPair;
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
    #[serde(with = "As::<Vec<FromInto<MaterialPair>>>")]
    material_pairs: Vec<model::MaterialPair>,
}

fn usual_max_substeps() -> u32 {
    512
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
