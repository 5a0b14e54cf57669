//! A model as both readers describe it: a tree of links in the file's z-up axes, before any are merged.

use std::collections::HashSet;
use std::path::PathBuf;

use glam::{DQuat, DVec3};

use super::Actuator;
use super::mass::Mass;
use super::pose::Pose;
use crate::model::{Joint, JointKind, Settings, Shape};

/// The index of the link that stands for the world.
pub(super) const WORLD: usize = 0;
/// Collision filters are worked out for every pair, which bounds these.
pub(super) const MAX_LINKS: usize = 2_000;
pub(super) const MAX_GEOMS: usize = 10_000;

#[derive(Debug, Default)]
pub(super) struct Description {
    pub name: String,
    /// The world comes first, and a parent before its children.
    pub links: Vec<Link>,
    /// In the file's order. The gears and the actuators refer to these by index.
    pub joints: Vec<TreeJoint>,
    pub loops: Vec<Loop>,
    pub gears: Vec<super::ModelGear>,
    pub actuators: Vec<Actuator>,
    /// Pairs of links that do not collide, the lower index first.
    pub excluded: HashSet<[usize; 2]>,
    /// Pairs of geoms, by their `id` and the lower first, that collide whatever else is said.
    pub paired: HashSet<[usize; 2]>,
    pub paired_geoms: HashSet<usize>,
    /// Whether a link collides with its parent.
    pub parents_collide: bool,
    /// MJCF's world has many geoms, and mixes friction by its own rule. URDF has no way to exclude a pair.
    pub is_mjcf: bool,
    pub settings: Settings,
    pub inputs: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

#[derive(Debug)]
pub(super) struct Link {
    pub name: String,
    pub parent: usize,
    /// In the parent's frame, with each joint at its `reference`.
    pub pose: Pose,
    pub mount: Mount,
    pub mass: Mass,
    pub geoms: Vec<Geom>,
    pub gravity_scale: f64,
}

/// How a link is held by its parent.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Mount {
    /// It is part of its parent's body.
    Welded,
    /// It is a static body of its own.
    Fixed,
    Free,
    /// By these joints, from the parent to the link.
    Jointed(Vec<usize>),
}

#[derive(Clone, Debug)]
pub(super) struct Geom {
    /// Unique among the geoms of an MJCF file.
    pub id: usize,
    pub shape: Shape,
    /// In the link's frame.
    pub pose: Pose,
    /// Two geoms collide if the `contype` of either shares a bit with the `conaffinity` of the other.
    pub contype: u32,
    pub conaffinity: u32,
    pub friction: f32,
    /// MuJoCo's `condim` of 1, which takes effect only if both geoms have it.
    pub is_frictionless: bool,
    pub color: Option<[u8; 3]>,
}

#[derive(Debug)]
pub(super) struct TreeJoint {
    pub name: String,
    /// The anchor and the unit axis, in the frame of the child link.
    pub anchor: DVec3,
    pub axis: DVec3,
    /// The position at which the link has the pose that the file gives it.
    pub reference: f64,
    /// The kind, the limits and the passive terms.
    pub joint: Joint,
}

/// A ball joint or a weld that closes a loop.
#[derive(Debug)]
pub(super) struct Loop {
    pub name: String,
    pub kind: JointKind,
    /// Each link, with the joint's frame in it.
    pub ends: [(usize, Pose); 2],
}

impl Link {
    pub fn new(name: &str, parent: usize, pose: Pose, mount: Mount) -> Self {
        Self { name: name.into(), parent, pose, mount, mass: Mass::NONE, geoms: Vec::new(), gravity_scale: 1.0 }
    }

    pub fn joints(&self) -> &[usize] {
        if let Mount::Jointed(joints) = &self.mount { joints } else { &[] }
    }
}

impl Geom {
    /// A geom that collides with all others, with a body's default friction.
    pub fn new(shape: Shape, pose: Pose) -> Self {
        Self { id: 0, shape, pose, contype: 1, conaffinity: 1, friction: 0.5, is_frictionless: false, color: None }
    }

    pub fn visual(self) -> Self {
        Self { contype: 0, conaffinity: 0, ..self }
    }
}

impl TreeJoint {
    /// The motion of the child in its own frame, for this change in position. A ball joint stays as it is.
    pub fn motion(&self, change: f64) -> Pose {
        match self.joint.kind {
            JointKind::Slider => Pose::shift(self.axis * change),
            JointKind::Hinge => {
                let rotation = DQuat::from_axis_angle(self.axis, change);
                Pose { position: self.anchor - rotation * self.anchor, rotation }
            }
            _ => Pose::default(),
        }
    }
}

impl Description {
    /// Each link's pose in the file's world, with the joint of each index at the position given.
    pub fn link_poses(&self, position: impl Fn(usize) -> f64) -> Vec<Pose> {
        let mut poses: Vec<Pose> = Vec::with_capacity(self.links.len());
        for link in &self.links {
            let start = poses.get(link.parent).copied().unwrap_or_default() * link.pose;
            let motion = |&index: &usize| self.joints[index].motion(position(index) - self.joints[index].reference);
            poses.push(link.joints().iter().map(motion).fold(start, |pose, motion| pose * motion));
        }
        poses
    }

    pub fn collides(&self, geom: &Geom) -> bool {
        geom.contype | geom.conaffinity != 0 || self.paired_geoms.contains(&geom.id)
    }
}

pub(super) fn ordered(one: usize, other: usize) -> [usize; 2] {
    [one.min(other), one.max(other)]
}

/// An sRGB colour from the first three of four numbers between 0 and 1.
pub(super) fn color_of([red, green, blue, _]: [f64; 4]) -> [u8; 3] {
    [red, green, blue].map(|share| (share * 255.0).round() as u8)
}

/// Names a few things in a message, and counts the rest.
pub(super) fn listed(names: &[impl AsRef<str>]) -> String {
    const MOST: usize = 6;
    let shown = Vec::from_iter(names.iter().take(MOST).map(|name| format!("`{}`", name.as_ref()))).join(", ");
    if names.len() > MOST { format!("{shown} and {} more", names.len() - MOST) } else { shown }
}
