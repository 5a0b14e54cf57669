//! Robot models, read from URDF and MJCF files.

mod actuator;

use glam::{DVec3, Quat};

pub use actuator::Actuator;
pub(crate) use actuator::motors_of;

use crate::model::{Body, Joint};

/// A robot, or any other mechanism, from a URDF or an MJCF file.
#[derive(Clone, Debug)]
pub struct Model {
    /// At the initial pose, in the y-up world. A parent comes before its children.
    pub(crate) bodies: Vec<Body>,
    /// The tree's joints in the file's order, parents first, then those that close loops, then the filters.
    pub(crate) joints: Vec<ModelJoint>,
    pub(crate) gears: Vec<ModelGear>,
    pub(crate) links: Vec<ModelLink>,
    pub(crate) actuators: Vec<Actuator>,
}

/// A joint between two of a model's bodies. A filter has an empty name.
#[derive(Clone, Debug)]
pub(crate) struct ModelJoint {
    pub name: String,
    pub a: usize,
    pub b: usize,
    pub joint: Joint,
}

/// Holds one of a model's joints at `ratio` times the position of another, plus `offset`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ModelGear {
    pub follower: usize,
    pub driver: usize,
    pub ratio: f32,
    pub offset: f32,
}

/// A link of a URDF file or a body of an MJCF file. Links that are welded together share one body.
#[derive(Clone, Debug)]
pub struct ModelLink {
    pub(crate) name: String,
    pub(crate) body: usize,
    /// The link's frame in that body's own frame.
    pub(crate) frame: (DVec3, Quat),
}
