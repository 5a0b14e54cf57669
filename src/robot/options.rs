//! The choices that a user makes for a model: its base, its place, its pose and its controls.

use std::sync::Arc;

use glam::{DVec3, Quat};

use super::assembly::Assembly;
use super::description::{Description, listed};
use super::pose::Pose;
use super::{Model, ModelJoint, actuator, index_named, motors_of};
use crate::model::{Error, Joint, MAX_DISTANCE, Result, check_vector, check_within};

/// Whether a model's root link is held in place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    /// It is a static body, as the foot of an arm is.
    Fixed,
    /// It is free, as the trunk of a quadruped is.
    Floating,
}

#[derive(Clone, Debug)]
pub(super) struct Options {
    /// Where the file's origin is, once the model is upright.
    placement: Pose,
    world: u32,
    /// For each of the tree's joints.
    positions: Vec<Option<f32>>,
    controls: Vec<f32>,
}

/// Choices, which may be made in any order. Those that return no error are checked when the model is inserted.
impl Model {
    pub(super) fn new(description: Description) -> Result<Self> {
        let options = Options {
            placement: Pose::default(),
            world: 0,
            positions: vec![None; description.joints.len()],
            controls: vec![0.0; description.actuators.len()],
        };
        let (bodies, joints, gears, links, warnings) = Default::default();
        let (actuators, assembly) = (description.actuators.clone(), Arc::new(Assembly::new(&description, None)?));
        let description = Arc::new(description);
        Self { bodies, joints, gears, links, actuators, warnings, description, assembly, options }.posed()
    }

    /// Fixes or frees the root link, in place of what the file says.
    pub fn with_base(self, base: Base) -> Result<Self> {
        Self { assembly: Arc::new(Assembly::new(&self.description, Some(base))?), ..self }.posed()
    }

    /// Starts the named hinges and sliders at these positions, which must be within their limits.
    pub fn with_positions(mut self, positions: impl IntoIterator<Item = (impl AsRef<str>, f32)>) -> Result<Self> {
        for (name, position) in positions {
            let (name, index) = (name.as_ref(), self.joint(name.as_ref())?);
            let joint = &self.joints[index].joint;
            if !joint.kind.has_one_freedom() {
                return Err(Error::invalid(name, "only a hinge or a slider has a position"));
            }
            let [low, high] = joint.limits.unwrap_or(actuator::UNLIMITED);
            check_within(name, position, low.max(f32::MIN)..=high.min(f32::MAX))?;
            self.options.positions[index] = Some(position);
        }
        self.posed()
    }

    /// Starts the named actuators with these controls, in place of 0.
    pub fn with_controls(mut self, controls: impl IntoIterator<Item = (impl AsRef<str>, f32)>) -> Result<Self> {
        for (name, control) in controls {
            let index = index_named("actuator", name.as_ref(), self.actuators.iter().map(|actuator| actuator.name()))?;
            self.options.controls[index] = control;
        }
        self.set_motors().map(|()| self)
    }

    /// Puts the origin of the file's world here.
    #[must_use]
    pub fn at(mut self, position: impl Into<DVec3>) -> Self {
        self.options.placement.position = position.into();
        self.placed()
    }

    /// Turns the model about that origin, from upright.
    #[must_use]
    pub fn rotation(mut self, rotation: Quat) -> Self {
        self.options.placement.rotation = rotation.as_dquat().normalize();
        self.placed()
    }

    /// Puts the model in a [numbered world](crate::Body::world).
    #[must_use]
    pub fn world(mut self, world: u32) -> Self {
        self.options.world = world;
        self.placed()
    }

    /// Makes the bodies and the joints afresh, at the initial pose.
    fn posed(mut self) -> Result<Self> {
        let (description, assembly) = (self.description.clone(), self.assembly.clone());
        (self.bodies, self.joints, self.gears) =
            (assembly.bodies.clone(), assembly.joints.clone(), assembly.gears.clone());
        self.links = assembly.links(&description);
        self.warnings = [&description.warnings[..], &assembly.warnings].concat();
        self.set_positions()?;
        self.set_motors()?;
        let poses = self.poses_in_file(&self.initial_positions());
        for (pose, piece) in poses.iter().zip(&assembly.pieces) {
            let place = format!("link `{}`.position", description.links[piece.link].name);
            check_vector(&place, pose.position, MAX_DISTANCE)?;
        }
        // URDF cannot exclude a pair, and links that overlap by design would be pushed apart for ever.
        let overlapping = if description.is_mjcf { Vec::new() } else { assembly.overlapping_pairs(&poses)? };
        let filter = |&[a, b]: &[usize; 2]| ModelJoint { name: String::new(), a, b, joint: Joint::filter() };
        self.joints.extend(assembly.filtered.iter().chain(&overlapping).map(filter));
        Ok(self.placed())
    }

    /// Limits are hard, so a joint that the file leaves outside them starts at the nearer one.
    fn set_positions(&mut self) -> Result<()> {
        let mut moved = Vec::new();
        for (index, described) in self.description.joints.iter().enumerate() {
            let (reference, joint) = (described.reference as f32, &mut self.joints[index].joint);
            let allowed = joint.limits.map_or(reference, |limits| actuator::clamped(reference, limits));
            joint.position = self.options.positions[index].unwrap_or(allowed);
            moved.extend((self.options.positions[index].is_none() && allowed != reference).then_some(&described.name));
        }
        if !moved.is_empty() {
            self.warnings
                .push(format!("these joints are outside their limits, and start at the nearer: {}", listed(&moved)));
        }
        // Each round settles one more gear of a train.
        for _ in 0..self.gears.len() {
            for gear in self.gears.iter().filter(|gear| self.options.positions[gear.follower].is_none()) {
                self.joints[gear.follower].joint.position =
                    gear.ratio * self.joints[gear.driver].joint.position + gear.offset;
            }
        }
        self.joints.iter().try_for_each(ModelJoint::validate)
    }

    fn set_motors(&mut self) -> Result<()> {
        motors_of(&self.actuators, &self.options.controls).into_iter().try_for_each(|(index, motor)| {
            self.joints[index].joint.motor = Some(motor);
            self.joints[index].validate()
        })
    }

    fn initial_positions(&self) -> Vec<f32> {
        self.joints.iter().map(|joint| joint.joint.position).collect()
    }

    fn poses_in_file(&self, positions: &[f32]) -> Vec<Pose> {
        let links = self.description.link_poses(|joint| positions[joint].into());
        self.assembly.pieces.iter().map(|piece| links[piece.link] * piece.frame).collect()
    }

    /// Forward kinematics: each body's position and rotation in the world, given a position for each joint.
    pub(crate) fn body_poses(&self, positions: &[f32]) -> Vec<(DVec3, Quat)> {
        let to_world = self.options.placement * Pose::Z_TO_Y;
        self.poses_in_file(positions).into_iter().map(|pose| (to_world * pose).frame()).collect()
    }

    fn placed(mut self) -> Self {
        let poses = self.body_poses(&self.initial_positions());
        for (body, pose) in self.bodies.iter_mut().zip(poses) {
            ((body.position, body.rotation), body.world) = (pose, self.options.world);
        }
        self
    }
}
