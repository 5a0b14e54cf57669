//! Many copies of one model, each in a numbered world of its own.

mod driving;
mod observation;
mod reset;

use std::ops::Range;
use std::sync::Arc;

pub use observation::Observation;
pub use reset::Start;

use super::{Robot, World};
use crate::layout::Watch;
use crate::model::{Body, BodyHandle, Error, JointHandle, Result};
use crate::robot::{Model, ModelJoint, index_named};

/// Copies of a [`Model`], from [`World::insert_batch`]. Its arrays have a row for each copy.
///
/// A row of joints has the model's hinges and sliders, in the order of [`joint_names`](Self::joint_names).
#[derive(Clone, Debug)]
pub struct RobotBatch {
    model: Model,
    scenery: Vec<Body>,
    first_world: u32,
    copies: Vec<Instance>,
    /// The indices among the model's of the joints that have a column, and of the links that are watched.
    columns: Vec<usize>,
    watched_links: Vec<usize>,
    /// The handles of those joints, row by row.
    joints: Vec<JointHandle>,
    watch: Arc<Watch>,
}

#[derive(Clone, Debug)]
struct Instance {
    robot: Robot,
    scenery: Vec<BodyHandle>,
}

impl Instance {
    fn bodies(&self) -> impl Iterator<Item = BodyHandle> {
        self.robot.bodies().iter().chain(&self.scenery).copied()
    }
}

impl RobotBatch {
    /// The number of copies.
    pub fn rows(&self) -> usize {
        self.copies.len()
    }

    /// The names of the joints in a row.
    pub fn joint_names(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.columns.iter().map(|&joint| self.model.joints[joint].name.as_str())
    }

    /// The place in a row of the joint with this name.
    pub fn joint(&self, name: &str) -> Result<usize> {
        index_named("hinge or slider", name, self.joint_names())
    }

    /// The names of the links that an [`Observation`] has. At first that is all of them.
    pub fn link_names(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.watched_links.iter().map(|&link| self.model.links[link].name())
    }

    /// Chooses the links that an [`Observation`] has, and their order. Fewer are quicker to read.
    pub fn watch_links(&mut self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<()> {
        let known = self.model.links.iter().map(|link| link.name());
        self.watched_links =
            names.into_iter().map(|name| index_named("link", name.as_ref(), known.clone())).collect::<Result<_>>()?;
        self.list_handles();
        Ok(())
    }

    /// The robot of each row, whose handles serve for any edit, such as a random mass.
    pub fn robots(&self) -> impl ExactSizeIterator<Item = &Robot> {
        self.copies.iter().map(|copy| &copy.robot)
    }

    /// The scenery of each row, in the order in which it was given.
    pub fn scenery(&self) -> impl ExactSizeIterator<Item = &[BodyHandle]> {
        self.copies.iter().map(|copy| &copy.scenery[..])
    }

    fn list_handles(&mut self) {
        self.joints = self.robots().flat_map(|robot| self.columns.iter().map(|&joint| robot.joints()[joint])).collect();
        self.watch = Arc::new(self.new_watch());
    }

    /// Checks that an array has a row of this width for each copy, and that every number in the chosen rows is within
    /// ±`most`.
    fn check_rows(
        &self,
        name: &str,
        values: &[f32],
        width: usize,
        most: f32,
        is_chosen: impl Fn(usize) -> bool,
    ) -> Result<()> {
        if values.len() != self.rows() * width {
            let problem = format!("has {} numbers, and the batch needs {} rows of {width}", values.len(), self.rows());
            return Err(Error::invalid(name, problem));
        }
        match (0..values.len()).find(|&index| !(-most..=most).contains(&values[index]) && is_chosen(index / width)) {
            Some(index) => Err(Error::invalid(
                format!("{name}[{}][{}]", index / width, index % width),
                format!("must be a number within {most:e} of 0, not {}", values[index]),
            )),
            None => Ok(()),
        }
    }
}

/// Batches of robots, which are driven, read and reset by arrays.
impl World {
    /// Copies a model into each of these [numbered worlds](Body::world), with its own copy of the `scenery`, such as a
    /// floor. If any cannot be added, none is.
    pub fn insert_batch(&mut self, model: &Model, scenery: &[Body], worlds: Range<u32>) -> Result<RobotBatch> {
        self.settings().check_takes_joints()?;
        self.id_count_with((model.bodies.len() + scenery.len()).saturating_mul(worlds.len()))?;
        let mut batch = RobotBatch {
            model: model.clone(),
            scenery: scenery.to_vec(),
            first_world: worlds.start,
            copies: Vec::new(),
            columns: (0..model.joints.len()).filter(|&joint| model.joints[joint].joint.articulated).collect(),
            watched_links: (0..model.links.len()).collect(),
            joints: Vec::new(),
            watch: Arc::default(),
        };
        // A target counts for nothing until a drive has a stiffness, and should then hold the joint where it starts.
        for ModelJoint { joint, .. } in &mut batch.model.joints {
            let limp = joint.motor.as_mut().filter(|motor| matches!(motor.gains, Some([0.0, _])));
            limp.into_iter().for_each(|motor| motor.target = Some(joint.position));
        }
        for row in 0..worlds.len() {
            match self.insert_copy(&batch, row) {
                Ok(copy) => batch.copies.push(copy),
                Err(error) => return batch.copies.iter().try_for_each(|copy| self.remove_copy(copy)).and(Err(error)),
            }
        }
        batch.list_handles();
        Ok(batch)
    }

    fn insert_copy(&mut self, batch: &RobotBatch, row: usize) -> Result<Instance> {
        let world = batch.first_world + row as u32;
        let scenery = self.insert_all(batch.scenery.iter().map(|body| body.clone().world(world)));
        let scenery = scenery.map_err(|error| error.within("scenery"))?;
        match self.insert_model(&batch.model.clone().world(world)) {
            Ok(robot) => Ok(Instance { robot, scenery }),
            Err(error) => self.remove(scenery).and(Err(error)),
        }
    }

    /// Removes whatever is left of it.
    fn remove_copy(&mut self, copy: &Instance) -> Result<()> {
        self.remove(Vec::from_iter(copy.bodies().filter(|&body| self.contains(body))))
    }

    fn is_whole(&self, copy: &Instance) -> bool {
        copy.bodies().all(|body| self.contains(body))
            && copy.robot.joints().iter().all(|&joint| self.contains_joint(joint))
    }

    /// For each row, whether it has lost a body or a joint, as a robot does that leaves the world's bounds. The row's
    /// observations then mean nothing until it is [reset](Self::reset).
    pub fn lost_rows(&self, batch: &RobotBatch) -> Vec<bool> {
        batch.copies.iter().map(|copy| !self.is_whole(copy)).collect()
    }
}
