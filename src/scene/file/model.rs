//! An entry of a scene file's `models`.

use std::path::Path;

use glam::Quat;
use serde::Deserialize;

use super::motor::MotorEntry;
use super::reference::Names;
use super::values::{LenientU64, Named, Numbers, look_up};
use crate::model::{Error, MAX_DISTANCE, Result, check_rotation, check_vector};
use crate::robot::{Base, Model};
use crate::scene::Scene;

const BASES: [(&str, Base); 2] = [("fixed", Base::Fixed), ("floating", Base::Floating)];

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a model: an object with `file`")]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "model"))]
pub(super) struct ModelEntry {
    /// A URDF or an MJCF file, relative to the scene file.
    file: String,
    /// Goes before the names of its links and joints, as in `name/link`.
    name: Option<String>,
    /// Where the origin of the file's world is (m).
    position: Option<Numbers<f64, 3>>,
    /// A quaternion [x, y, z, w], of any length, which turns the model from upright.
    rotation: Option<Numbers<f32, 4>>,
    /// Whether the root link is held in place. By default it is as the file says.
    #[cfg_attr(test, schemars(extend("enum" = ["fixed", "floating", null])))]
    base: Option<String>,
    /// The numbered world that it is in.
    world: Option<LenientU64>,
    /// The initial position of each named joint (rad or m).
    #[serde(default)]
    joint_positions: Named<f32>,
    /// The control of each named actuator.
    #[serde(default)]
    controls: Named<f32>,
    /// A motor for each named joint, in place of its actuators.
    #[serde(default)]
    motors: Named<MotorEntry>,
}

/// A model whose bodies are in the scene, and whose joints are still to come.
pub(super) struct AddedModel {
    model: Model,
    prefix: String,
    first_body: usize,
}

impl ModelEntry {
    /// Adds the model's bodies to the scene, and the names of its links to `names`.
    pub fn add_bodies(self, scene: &mut Scene, folder: &Path, names: &mut Names) -> Result<AddedModel> {
        let prefix = self.name.as_ref().map(|name| format!("{name}/")).unwrap_or_default();
        let model = self.into_model(folder)?;
        let first_body = scene.add_bodies_of(&model)?;
        for link in model.links() {
            names.entry(format!("{prefix}{}", link.name())).or_default().push(first_body + link.body());
        }
        Ok(AddedModel { model, prefix, first_body })
    }

    fn into_model(self, folder: &Path) -> Result<Model> {
        let path = folder.join(self.file.replace('\\', "/"));
        let mut model = Model::load(path).map_err(|error| Error::invalid("file", error.to_string()))?;
        if let Some(base) = &self.base {
            model = model.with_base(look_up("base", base, &BASES)?)?;
        }
        model = model.with_positions(self.joint_positions.0).map_err(|error| error.within("joint_positions"))?;
        model = model.with_controls(self.controls.0).map_err(|error| error.within("controls"))?;
        for (name, entry) in self.motors.0 {
            let index = model.joint(&name).map_err(|error| error.within("motors"))?;
            let joint = &mut model.joints[index].joint;
            let driven =
                entry.into_motor().and_then(|motor| joint.motor(motor).validate().map(|()| joint.motor(motor)));
            *joint = driven.map_err(|error| error.within(format_args!("motors.{name}")))?;
        }
        let position = self.position.map_or([0.0; 3], |position| position.0);
        let rotation = self.rotation.map_or(Quat::IDENTITY, |rotation| Quat::from_array(rotation.0));
        check_vector("position", position, MAX_DISTANCE).and(check_rotation(rotation))?;
        Ok(model.at(position).rotation(rotation).world(self.world.map_or(Ok(0), |world| world.narrow("world"))?))
    }
}

impl AddedModel {
    /// Adds the model's joints to the scene, and their names to `names`.
    pub fn add_joints(&self, scene: &mut Scene, names: &mut Names) {
        let first = scene.add_joints_of(&self.model, self.first_body);
        for (index, name) in self.model.joint_names().enumerate() {
            names.entry(format!("{}{name}", self.prefix)).or_default().push(first + index);
        }
    }
}
