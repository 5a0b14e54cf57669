//! Turns a description into bodies and joints, which have yet to be posed.

mod bodies;
mod collisions;
mod groups;
mod joints;

use super::description::{Description, Geom, WORLD, listed};
use super::pose::Pose;
use super::{Base, ModelGear, ModelJoint, ModelLink};
use crate::model::{Body, Error, Result};
use bodies::Repairs;

#[derive(Debug, Default)]
pub(super) struct Assembly {
    pub bodies: Vec<Body>,
    /// One for each body.
    pub pieces: Vec<Piece>,
    /// The tree's joints, and then those that close loops.
    pub joints: Vec<ModelJoint>,
    pub gears: Vec<ModelGear>,
    /// The pairs of bodies that need a filter joint in any pose.
    pub filtered: Vec<[usize; 2]>,
    pub warnings: Vec<String>,
    /// Each link's pose in the file's world, with every joint at 0.
    at_zero: Vec<Pose>,
    /// By link. A massless link between two joints has no body.
    body_of: Vec<Option<usize>>,
    /// By group, the body that joints hold on to.
    body_of_group: Vec<usize>,
    repairs: Repairs,
}

/// The part of the description that one body stands for.
#[derive(Debug)]
pub(super) struct Piece {
    /// A link that the body moves with, and the body's frame in that link's.
    pub link: usize,
    pub frame: Pose,
    group: usize,
    /// The geoms that collide, each with its link.
    geoms: Vec<(usize, Geom)>,
}

impl Assembly {
    pub fn new(description: &Description, base: Option<Base>) -> Result<Self> {
        let groups = groups::groups_of(description, base);
        let mut assembly = Self {
            at_zero: description.link_poses(|_| 0.0),
            body_of: vec![None; description.links.len()],
            body_of_group: vec![0; groups.len()],
            ..Self::default()
        };
        let mut loop_ends = description.loops.iter().flat_map(|closing| closing.ends);
        let has_world_joints = groups.iter().any(|group| group.parent == WORLD && !group.joints.is_empty())
            || loop_ends.any(|(link, _)| groups[WORLD].links.contains(&link));
        assembly.add_world(description, &groups[WORLD], has_world_joints)?;
        for (index, group) in groups.iter().enumerate().skip(1).filter(|(_, group)| !group.links.is_empty()) {
            assembly.add_group(description, group, index)?;
        }
        if assembly.bodies.is_empty() {
            return Err(Error::invalid("<worldbody>", "the model has no bodies and no geoms"));
        }
        assembly.add_tree_joints(description, &groups)?;
        assembly.add_loops(description, &groups)?;
        assembly.add_gears(description, &groups)?;
        assembly.set_layers(description);
        assembly.find_filtered_pairs(description, &groups)?;
        assembly.warn_of_repairs();
        Ok(assembly)
    }

    fn warn_of_repairs(&mut self) {
        let Repairs { massless, without_inertia, mixed_friction } = &self.repairs;
        let causes = [
            (massless, "these links move but have no mass, so they get that of their shapes at 1000 kg/m³"),
            (without_inertia, "these links' inertias are not positive, so they get those of their shapes"),
            (mixed_friction, "these links' geoms differ in friction, and all get the largest"),
        ];
        let found = causes.into_iter().filter(|(links, _)| !links.is_empty());
        self.warnings.extend(found.map(|(links, cause)| format!("{cause}: {}", listed(links))));
    }

    /// The file's links that have a body, without the world.
    pub fn links(&self, description: &Description) -> Vec<ModelLink> {
        let link = |index: usize| {
            let (body, link) = (self.body_of[index]?, &description.links[index]);
            let frame = (self.body_at_zero(body).inverse() * self.at_zero[index]).frame();
            Some(ModelLink { name: link.name.clone(), body, frame, mass: link.mass })
        };
        (WORLD + 1..description.links.len()).filter_map(link).collect()
    }
}
