//! Inserting a model, and the handles of the robot that it becomes.

use glam::{DVec3, Quat, Vec3};

use super::World;
use crate::model::{BodyHandle, BodyState, Error, JointHandle, Result};
use crate::robot::{Actuator, Model, ModelLink, index_named, motors_of};

/// A [`Model`] in a world: the handles of its bodies and joints, and their names.
#[derive(Clone, Debug)]
pub struct Robot {
    bodies: Vec<BodyHandle>,
    /// The named joints, and then the filters.
    joints: Vec<JointHandle>,
    joint_names: Vec<String>,
    links: Vec<ModelLink>,
    actuators: Vec<Actuator>,
}

/// Where a link's own frame is, and how it moves, in the world's axes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LinkState {
    /// The origin of the link's frame.
    pub position: DVec3,
    /// The rotation from the link's axes, which are the file's, to the world's.
    pub rotation: Quat,
    /// The velocity of that origin, in m/s.
    pub velocity: Vec3,
    /// The angular velocity, in rad/s.
    pub angular_velocity: Vec3,
}

impl LinkState {
    fn new(link: &ModelLink, body: &BodyState) -> Self {
        let position = body.precise_position + body.rotation.as_dquat() * link.frame.0;
        let velocity = body.velocity + body.angular_velocity.cross((position - body.centre_of_mass).as_vec3());
        Self { position, rotation: body.rotation * link.frame.1, velocity, angular_velocity: body.angular_velocity }
    }
}

/// Models.
impl World {
    /// Adds a model's bodies and joints. If any cannot be added, none is.
    pub fn insert_model(&mut self, model: &Model) -> Result<Robot> {
        if !model.joints.is_empty() {
            self.settings().check_takes_joints()?;
        }
        let bodies = self.insert_all(model.bodies.iter().cloned())?;
        match self.insert_joints_of(model, &bodies) {
            Ok(joints) => Ok(Robot {
                bodies,
                joints,
                joint_names: model.joint_names().map(String::from).collect(),
                links: model.links.clone(),
                actuators: model.actuators.clone(),
            }),
            Err(error) => self.remove(bodies).and(Err(error)),
        }
    }

    fn insert_joints_of(&mut self, model: &Model, bodies: &[BodyHandle]) -> Result<Vec<JointHandle>> {
        let inserted = model.joints.iter().map(|joint| {
            let inserted = self.insert_joint(bodies[joint.a], bodies[joint.b], joint.joint);
            inserted.map_err(|error| error.within(format_args!("joint `{}`", joint.name)))
        });
        let joints = inserted.collect::<Result<Vec<_>>>()?;
        for gear in &model.gears {
            self.follow(joints[gear.follower], joints[gear.driver], gear.ratio, gear.offset)?;
        }
        Ok(joints)
    }

    /// Gives a robot a control for each of its actuators, in their order. They hold until they are set again. If any is
    /// invalid, none is set.
    pub fn set_controls(&mut self, robot: &Robot, controls: &[f32]) -> Result<()> {
        if controls.len() != robot.actuators.len() {
            let problem =
                format!("there are {}, and the robot has {} actuators", controls.len(), robot.actuators.len());
            return Err(Error::invalid("controls", problem));
        }
        let motors = motors_of(&robot.actuators, controls);
        for &(joint, motor) in &motors {
            self.joints.get(robot.joints[joint])?;
            let name = &robot.joint_names[joint];
            motor.validate().map_err(|error| error.within(format_args!("controls (of joint `{name}`)")))?;
        }
        motors.into_iter().try_for_each(|(joint, motor)| self.set_motor(robot.joints[joint], motor))
    }

    /// Reads one of a robot's links, after waiting for every step.
    pub fn link_state(&mut self, robot: &Robot, link: &str) -> Result<LinkState> {
        let link = robot.link(link)?;
        self.state(robot.bodies[link.body]).map(|body| LinkState::new(link, &body))
    }

    /// Reads all of a robot's links, in the order of [`Model::links`].
    pub fn link_states(&mut self, robot: &Robot) -> Result<Vec<LinkState>> {
        let bodies = self.states_of(&robot.bodies)?;
        Ok(robot.links.iter().map(|link| LinkState::new(link, &bodies[link.body])).collect())
    }
}

impl Robot {
    /// The bodies, in the order of [`Model::bodies`]. Removing them removes the robot.
    pub fn bodies(&self) -> &[BodyHandle] {
        &self.bodies
    }

    /// The joints, in the order of [`Model::joint_names`].
    pub fn joints(&self) -> &[JointHandle] {
        &self.joints[..self.joint_names.len()]
    }

    /// The body that the link with this name is part of.
    pub fn body(&self, link: &str) -> Result<BodyHandle> {
        self.link(link).map(|link| self.bodies[link.body])
    }

    /// The link with this name.
    pub fn link(&self, name: &str) -> Result<&ModelLink> {
        index_named("link", name, self.links.iter().map(ModelLink::name)).map(|index| &self.links[index])
    }

    /// The joint with this name.
    pub fn joint(&self, name: &str) -> Result<JointHandle> {
        index_named("joint", name, self.joint_names.iter().map(String::as_str)).map(|index| self.joints[index])
    }

    /// The index among the [controls](World::set_controls) of the actuator with this name.
    pub fn actuator(&self, name: &str) -> Result<usize> {
        index_named("actuator", name, self.actuators.iter().map(Actuator::name))
    }
}
