//! Models in a scene, and a model's file as a scene.

use std::path::Path;

use super::finalise::LimitSource;
use super::{Scene, file};
use crate::model::{Body, BodyType, Error, Gear, MAX_BODIES, Result, Shape, check_within};
use crate::robot::Model;

pub(super) fn is_model_file(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["urdf", "xml", "mjcf", "xacro"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

impl Scene {
    /// Adds a model's bodies and joints, and returns the indices of the first of each.
    pub fn add_model(&mut self, model: &Model) -> Result<[usize; 2]> {
        let first_body = self.add_bodies_of(model)?;
        Ok([first_body, self.add_joints_of(model, first_body)])
    }

    /// The [warnings](Model::warnings) of the scene's models. They are also logged as the models are added.
    pub fn model_warnings(&self) -> &[String] {
        &self.labels.model_warnings
    }

    pub(super) fn add_bodies_of(&mut self, model: &Model) -> Result<usize> {
        let first = self.bodies.len();
        check_within("bodies (their number)", first + model.bodies.len(), 0..=MAX_BODIES)?;
        model.bodies.iter().try_for_each(Body::validate)?;
        self.bodies.extend_from_slice(&model.bodies);
        self.labels.inputs.extend_from_slice(model.input_files());
        let source = model.input_files().first().map_or_else(|| model.name().into(), |path| path.display().to_string());
        for warning in model.warnings().iter().map(|warning| format!("{source}: {warning}")) {
            if !self.labels.model_warnings.contains(&warning) {
                log::warn!("{warning}");
                self.labels.model_warnings.push(warning);
            }
        }
        Ok(first)
    }

    pub(super) fn add_joints_of(&mut self, model: &Model, first_body: usize) -> usize {
        let first = self.joints.len();
        self.joints
            .extend(model.joints.iter().map(|joint| ([first_body + joint.a, first_body + joint.b], joint.joint)));
        for gear in &model.gears {
            let (ratio, offset) = (gear.ratio, gear.offset);
            self.gears.insert(first + gear.follower, (first + gear.driver, Gear { ratio, offset }));
        }
        first
    }

    /// A scene with the model alone, and its settings. URDF describes no surroundings, so it gets a ground.
    pub(super) fn load_model(path: &Path, changes: &[String]) -> Result<Self> {
        let in_file = |error: Error| Error::SceneFile { path: path.into(), problem: error.to_string() };
        let model = Model::load(path)?;
        let mut scene = Self::new(model.settings());
        file::apply_changes(&mut scene, changes)?;
        scene.add_model(&model).map_err(in_file)?;
        scene.labels.names.extend(model.links().iter().map(|link| (link.name().into(), vec![link.body()])));
        if !model.is_mjcf() && !model.bodies.iter().any(|body| body.shape.is_plane()) {
            scene.add_body(Body::fixed(Shape::plane()).at([0.0, ground_height(&model), 0.0])).map_err(in_file)?;
        }
        scene.finalise(LimitSource::place).map_err(in_file)?;
        Ok(scene)
    }
}

/// The ground is at 0, or under the model's lowest point. If the base is fixed and that point is on a moving link, as a
/// pendulum's is, the ground is lower by the model's height, so that the link is free to move.
fn ground_height(model: &Model) -> f64 {
    let [fixed, moving] = [BodyType::Static, BodyType::Dynamic].map(|body_type| {
        let bodies = model.bodies.iter().filter(|body| body.body_type == body_type);
        bodies.flat_map(heights).fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], y| [low.min(y), high.max(y)])
    });
    let is_hanging = fixed[0].is_finite() && moving[0] <= fixed[0];
    let lowest = if is_hanging { moving[0] - (moving[1].max(fixed[1]) - moving[0]) } else { fixed[0].min(moving[0]) };
    lowest.min(0.0)
}

/// The bottom and the top of each of a body's solids.
fn heights(body: &Body) -> impl Iterator<Item = f64> {
    let (centre, rotation) = body.solver_pose();
    let solids = body.cooked().solids().into_iter();
    solids.flat_map(move |solid| solid.placed(centre, rotation.as_dquat()).bounds()).map(|corner| corner.y.into())
}
