//! Reads a batch's joints and links as arrays.

use std::sync::Arc;

use super::RobotBatch;
use crate::layout::{Column, Watch, WatchedFrame};
use crate::model::{Error, Result};
use crate::simulation::{Read, Reply};
use crate::world::tickets::expect_reply;
use crate::world::{Ticket, World};

/// The state of a [`RobotBatch`]. Each array has a row for each copy, with a value for each of its
/// [joints](RobotBatch::joint_names), or a vector in the world's axes for each of its [links](RobotBatch::link_names).
#[derive(Clone, Debug)]
pub struct Observation {
    watch: Arc<Watch>,
    values: Vec<f32>,
}

impl Observation {
    fn column<T: bytemuck::Pod>(&self, column: Column) -> &[T] {
        bytemuck::cast_slice(&self.values[self.watch.range_of(column)])
    }

    /// The joints' angles or travels.
    pub fn joint_positions(&self) -> &[f32] {
        self.column(Column::JointPositions)
    }

    /// Their rates of change.
    pub fn joint_velocities(&self) -> &[f32] {
        self.column(Column::JointVelocities)
    }

    /// The torques or forces of the joints' motors, in the last substep.
    pub fn joint_efforts(&self) -> &[f32] {
        self.column(Column::JointEfforts)
    }

    /// The origins of the links' frames.
    pub fn link_positions(&self) -> &[[f32; 3]] {
        self.column(Column::Positions)
    }

    /// The rotations from the links' axes to the world's, as quaternions `[x, y, z, w]`.
    pub fn link_rotations(&self) -> &[[f32; 4]] {
        self.column(Column::Rotations)
    }

    /// The velocities of the links' origins.
    pub fn link_velocities(&self) -> &[[f32; 3]] {
        self.column(Column::Velocities)
    }

    /// The links' angular velocities.
    pub fn link_angular_velocities(&self) -> &[[f32; 3]] {
        self.column(Column::AngularVelocities)
    }

    /// The sum of the [contact forces](crate::ContactPoint) on each link's body. Links that are welded together have
    /// one body.
    pub fn contact_forces(&self) -> &[[f32; 3]] {
        self.column(Column::ContactForces)
    }
}

impl RobotBatch {
    pub(super) fn new_watch(&self) -> Watch {
        let frame_of = |&link: &usize| {
            let link = &self.model.links[link];
            let (principal, (origin, rotation)) = (self.model.bodies[link.body].cooked().frame(), link.frame);
            let into_body = principal.rotation.conjugate();
            let origin = into_body * (origin - principal.centre).as_vec3();
            (link.body, WatchedFrame { origin, body: 0, rotation: into_body * rotation })
        };
        let frames = Vec::from_iter(self.watched_links.iter().map(frame_of));
        let of_robots = self.robots().flat_map(|robot| {
            frames.iter().map(|&(body, frame)| WatchedFrame { body: robot.bodies()[body].id, ..frame })
        });
        Watch { joints: self.joints.iter().map(|joint| joint.id).collect(), frames: of_robots.collect() }
    }
}

impl World {
    /// Reads a batch with one readback, after waiting for every step.
    pub fn observe(&mut self, batch: &RobotBatch) -> Result<Observation> {
        self.read(|world| world.request_observation(batch))
    }

    /// [`observe`](Self::observe), without waiting.
    pub fn request_observation(&mut self, batch: &RobotBatch) -> Result<Ticket<Observation>> {
        let (watch, bodies, joints) = (batch.watch.clone(), self.handles.entries().len(), self.joints.entries().len());
        if watch.joints.iter().any(|&id| id as usize >= joints)
            || watch.frames.iter().any(|frame| frame.body as usize >= bodies)
        {
            return Err(Error::StaleHandle);
        }
        self.settings().check_takes_joints()?;
        self.request(Read::Observation(watch.clone()), |_, reply| {
            expect_reply!(Reply::Observation(values) = reply);
            Ok(Observation { watch, values })
        })
    }
}
