//! Starts some of a batch's copies afresh.

use glam::{DAffine3, DQuat, DVec3, Quat, Vec3};

use super::RobotBatch;
use crate::constants::{EditKind, JointEditKind};
use crate::layout::{Edit, JointEdit};
use crate::model::{BodyHandle, BodyType, Error, Joint, JointKind, MAX_DISTANCE, Result, check_rotation};
use crate::robot::Model;
use crate::world::World;

/// The limit on a position or a speed to start with, within which the links' follow safely.
const MAX_START: f32 = 1e4;

/// Positions and rotations.
type Poses<'a> = (&'a [[f32; 3]], &'a [[f32; 4]]);

/// The state in which [`World::reset`] starts robots. What is left out is as in the model, at rest.
///
/// Each array has a row for every copy of the batch, and only the rows that are reset are read. The root is the model's
/// first link that floats, and its arrays are as an [`Observation`](crate::Observation) has them.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Start<'a> {
    joint_positions: Option<&'a [f32]>,
    joint_velocities: Option<&'a [f32]>,
    root_poses: Option<Poses<'a>>,
    root_velocities: Option<[&'a [[f32; 3]]; 2]>,
}

impl<'a> Start<'a> {
    /// The joints' angles or travels.
    pub fn joint_positions(self, positions: &'a [f32]) -> Self {
        Self { joint_positions: Some(positions), ..self }
    }

    /// The joints' velocities.
    pub fn joint_velocities(self, velocities: &'a [f32]) -> Self {
        Self { joint_velocities: Some(velocities), ..self }
    }

    /// The position and the rotation of the root link.
    pub fn root_poses(self, positions: &'a [[f32; 3]], rotations: &'a [[f32; 4]]) -> Self {
        Self { root_poses: Some((positions, rotations)), ..self }
    }

    /// The velocity and the angular velocity of the root link.
    pub fn root_velocities(self, linear: &'a [[f32; 3]], angular: &'a [[f32; 3]]) -> Self {
        Self { root_velocities: Some([linear, angular]), ..self }
    }

    fn check(&self, batch: &RobotBatch, mask: &[bool]) -> Result<()> {
        if mask.len() != batch.rows() {
            return Err(Error::invalid(
                "mask",
                format!("has {} entries, and the batch {} rows", mask.len(), batch.rows()),
            ));
        }
        let (width, [linear, angular]) =
            (batch.columns.len(), [0, 1].map(|part| self.root_velocities.map(|both| both[part])));
        let arrays = [
            ("joint_positions", self.joint_positions, width, MAX_START),
            ("joint_velocities", self.joint_velocities, width, MAX_START),
            ("root_positions", self.root_poses.map(|(own, _)| own.as_flattened()), 3, 0.5 * MAX_DISTANCE as f32),
            ("root_rotations", self.root_poses.map(|(_, own)| own.as_flattened()), 4, MAX_START),
            ("root_velocities", linear.map(<[_]>::as_flattened), 3, MAX_START),
            ("root_angular_velocities", angular.map(<[_]>::as_flattened), 3, MAX_START),
        ];
        for (name, values, width, most) in arrays {
            values.map_or(Ok(()), |values| batch.check_rows(name, values, width, most, |row| mask[row]))?;
        }
        let rotations = self.root_poses.iter().flat_map(|(_, rotations)| rotations.iter().enumerate());
        for (row, &rotation) in rotations.filter(|&(row, _)| mask[row]) {
            check_rotation(Quat::from_array(rotation))
                .map_err(|error| error.within(format_args!("root_rotations[{row}]")))?;
        }
        if (self.root_poses.is_some() || self.root_velocities.is_some()) && root_link_of(&batch.model).is_none() {
            return Err(Error::invalid("root", "the model has no floating link; set its joints instead"));
        }
        Ok(())
    }
}

/// The index of the first link whose body is dynamic, and is no articulated joint's child.
fn root_link_of(model: &Model) -> Option<usize> {
    let is_child = |body: usize| model.joints.iter().any(|own| own.joint.articulated && own.b == body);
    model.links.iter().position(|link| model.bodies[link.body].body_type == BodyType::Dynamic && !is_child(link.body))
}

/// A body's own frame, its angular velocity, and the velocity of the point of it that is at the world's origin.
#[derive(Clone, Copy)]
struct BodyStart {
    position: DVec3,
    rotation: Quat,
    spin: DVec3,
    drift: DVec3,
}

fn transform_of((position, rotation): (DVec3, Quat)) -> DAffine3 {
    DAffine3::from_rotation_translation(rotation.as_dquat().normalize(), position)
}

/// Forward kinematics, given a position and a speed for each of the model's joints.
fn body_starts(model: &Model, joints: &[[f32; 2]], start: &Start, row: usize) -> Vec<BodyStart> {
    let at_rest = |(position, rotation)| BodyStart { position, rotation, spin: DVec3::ZERO, drift: DVec3::ZERO };
    let positions = Vec::from_iter(joints.iter().map(|&[position, _]| position));
    let mut bodies = Vec::from_iter(model.body_poses(&positions).into_iter().map(at_rest));
    let tree = Vec::from_iter(model.tree_joints().zip(joints));
    if let Some(link) = root_link_of(model).map(|link| &model.links[link]) {
        let root = bodies[link.body];
        let mut frame = transform_of((root.position, root.rotation)) * transform_of(link.frame);
        if let Some((positions, rotations)) = start.root_poses {
            let wanted = transform_of((Vec3::from(positions[row]).into(), Quat::from_array(rotations[row])));
            let shift = wanted * std::mem::replace(&mut frame, wanted).inverse();
            let mut moved = vec![link.body];
            tree.iter().for_each(|(own, _)| {
                moved.extend((moved.contains(&own.a) && !moved.contains(&own.b)).then_some(own.b))
            });
            for body in moved {
                bodies[body].position = shift.transform_point3(bodies[body].position);
                bodies[body].rotation = (DQuat::from_mat3(&shift.matrix3) * bodies[body].rotation.as_dquat()).as_quat();
            }
        }
        let [linear, spin] =
            start.root_velocities.map_or([DVec3::ZERO; 2], |both| both.map(|own| Vec3::from(own[row]).into()));
        (bodies[link.body].spin, bodies[link.body].drift) = (spin, linear - spin.cross(frame.translation));
    }
    for chain in tree.chunk_by(|(one, _), (other, _)| one.b == other.b) {
        let (mut carried, child) = (bodies[chain[0].0.a], chain[0].0.b);
        let mut carrier = transform_of((carried.position, carried.rotation));
        for (own, [position, speed]) in chain.iter().filter(|(own, _)| own.joint.articulated) {
            let Joint { frames: Some([on_parent, _]), axis: Some(axis), anchor, kind, .. } = own.joint else {
                continue;
            };
            let frame = carrier * transform_of(on_parent);
            let (axis, anchor) = (frame.transform_vector3(axis.as_dvec3().normalize()), frame.transform_point3(anchor));
            let (travel, rate) = (axis * f64::from(*position), axis * f64::from(*speed));
            if kind == JointKind::Hinge {
                let turn = DQuat::from_scaled_axis(travel);
                carrier = DAffine3::from_rotation_translation(turn, anchor - turn * anchor) * carrier;
                (carried.spin, carried.drift) = (carried.spin + rate, carried.drift - rate.cross(anchor));
            } else {
                (carrier.translation, carried.drift) = (carrier.translation + travel, carried.drift + rate);
            }
        }
        (bodies[child].spin, bodies[child].drift) = (carried.spin, carried.drift);
    }
    bodies
}

impl World {
    /// Starts the rows for which `mask` is true afresh, with their scenery. Each then runs bit for bit as a new one
    /// would, and the others are not disturbed. It travels with the next step, as [edits](#edits) do, but first waits
    /// for any steps in flight, to learn which rows are lost.
    ///
    /// Handles, motors, masses, frictions and static bodies stay as they are. Scenery with a [pivot](crate::Body::pivot) is
    /// [replaced](Self::replace). A [lost](Self::lost_rows) row is inserted again instead, with new handles and the
    /// model's own values, and its numbered world must hold nothing else. So keep a clone of the batch with each
    /// [checkpoint](Self::checkpoint).
    pub fn reset(&mut self, batch: &mut RobotBatch, mask: &[bool], start: Start) -> Result<()> {
        start.check(batch, mask)?;
        let rows = || (0..mask.len()).filter(|&row| mask[row]);
        if mask.contains(&true) {
            self.confirm_steps()?;
        }
        let lost = Vec::from_iter(rows().filter(|&row| !self.is_whole(&batch.copies[row])));
        if !lost.is_empty() {
            self.check_rows_are_alone(batch, &lost)?;
        }
        let inserted = lost.iter().try_for_each(|&row| {
            self.remove_copy(&batch.copies[row])?;
            self.handles.restart_ordinals(batch.first_world + row as u32);
            self.insert_copy(batch, row).map(|copy| batch.copies[row] = copy)
        });
        if !lost.is_empty() {
            batch.list_handles();
        }
        inserted.and_then(|()| rows().try_for_each(|row| self.reset_row(batch, row, &start)))
    }

    /// A row that only seems lost, to a batch from another time or another world, must not be inserted a second time.
    fn check_rows_are_alone(&self, batch: &RobotBatch, rows: &[usize]) -> Result<()> {
        let is_stranger = |body: &BodyHandle| {
            let row = self.handles.entries()[body.index()].world.wrapping_sub(batch.first_world) as usize;
            rows.binary_search(&row).is_ok() && !batch.copies[row].bodies().any(|own| own == *body)
        };
        self.handles.all().find(is_stranger).map_or(Ok(()), |body| {
            let problem = format!("a row is lost, and body {} of its numbered world is not the batch's", body.index());
            Err(Error::invalid("batch", problem))
        })
    }

    fn reset_row(&mut self, batch: &RobotBatch, row: usize, start: &Start) -> Result<()> {
        let (model, copy) = (&batch.model, &batch.copies[row]);
        let mut joints = Vec::from_iter(model.joints.iter().map(|own| [own.joint.position, 0.0]));
        for (index, &joint) in (row * batch.columns.len()..).zip(&batch.columns) {
            joints[joint][0] = start.joint_positions.map_or(joints[joint][0], |positions| positions[index]);
            joints[joint][1] = start.joint_velocities.map_or(0.0, |velocities| velocities[index]);
        }
        for ((&handle, body), own) in
            copy.robot.bodies().iter().zip(&model.bodies).zip(body_starts(model, &joints, start, row))
        {
            let centre = self.handles.get(handle)?.frame().unwrap_or_default().to_solver(own.position, own.rotation).0;
            if body.body_type != BodyType::Static {
                let velocities = [own.drift + own.spin.cross(centre), own.spin].map(|own| own.as_vec3());
                self.reset_body(handle, (own.position, own.rotation), velocities)?;
            }
        }
        for (&handle, body) in copy.scenery.iter().zip(&batch.scenery) {
            match body.body_type {
                BodyType::Static => {}
                _ if body.pivot.is_some() => {
                    self.replace(handle, body.clone().world(batch.first_world + row as u32))?
                }
                _ => self.reset_body(handle, (body.position, body.rotation), [body.velocity, body.angular_velocity])?,
            }
        }
        for (joint, [position, speed]) in copy.robot.joints().iter().zip(joints) {
            let entry = self.joints.get(*joint)?;
            self.engine.wake_ends(entry.ids())?;
            self.joints.update(joint.id, Joint { position, ..entry.description });
            self.send_joint_edit(JointEdit { speed, ..self.joints.edit_of(JointEditKind::RECREATE, joint.id) })?;
        }
        Ok(())
    }

    fn reset_body(
        &mut self,
        body: BodyHandle,
        (position, rotation): (DVec3, Quat),
        velocities: [Vec3; 2],
    ) -> Result<()> {
        let reset = Edit::new(EditKind::RESET, Vec3::ZERO).posed(self.handles.get(body)?, position, rotation)?;
        let moving = [EditKind::SET_VELOCITY, EditKind::SET_ANGULAR_VELOCITY].into_iter().zip(velocities);
        let moving =
            moving.filter(|(_, velocity)| *velocity != Vec3::ZERO).map(|(kind, velocity)| Edit::new(kind, velocity));
        std::iter::once(reset).chain(moving).try_for_each(|edit| self.edit(&[body], edit, |_| Ok(())))
    }
}
