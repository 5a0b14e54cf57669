//! Robot models, read from URDF and MJCF files.
//!
//! Each reader makes a `Description`, a tree of links. An `Assembly` merges those into bodies and joints, and a
//! [`Model`] poses them.

mod actuator;
mod assembly;
mod description;
mod link;
mod mass;
mod meshes;
mod mjcf;
mod options;
mod pose;
mod urdf;
mod xml;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use actuator::Actuator;
pub(crate) use actuator::motors_of;
pub use link::ModelLink;
pub use options::Base;

use crate::import::read_text;
use crate::minimal::{IS_MINIMAL, lacks};
use crate::model::{Body, Error, Joint, Result, Settings, suggest};
use assembly::Assembly;
use description::Description;
use options::Options;

/// A robot, or any other mechanism, from a URDF or an MJCF file, to [insert](crate::World::insert_model) into a world.
///
/// Both formats have z up, so the model is turned: the file's x, y and z become the world's x, −z and y.
#[derive(Clone, Debug)]
pub struct Model {
    /// At the initial pose, in the y-up world. A parent comes before its children.
    pub(crate) bodies: Vec<Body>,
    /// The tree's joints in the file's order, parents first, then those that close loops, then the filters.
    pub(crate) joints: Vec<ModelJoint>,
    pub(crate) gears: Vec<ModelGear>,
    pub(crate) links: Vec<ModelLink>,
    pub(crate) actuators: Vec<Actuator>,
    warnings: Vec<String>,
    description: Arc<Description>,
    assembly: Arc<Assembly>,
    options: Options,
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

impl ModelJoint {
    fn validate(&self) -> Result<()> {
        self.joint.validate().map_err(|error| error.within(format_args!("joint `{}`", self.name)))
    }
}

impl Model {
    /// Reads a URDF or an MJCF file, whichever its root element shows it to be.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if IS_MINIMAL {
            return Err(Error::invalid(path.to_string_lossy(), lacks("a model")));
        }
        let in_file = |problem: String| Error::SceneFile { path: path.into(), problem };
        let text = read_text(path).map_err(in_file)?;
        let described = describe(&text, path.parent().unwrap_or(Path::new("")), &["robot", "mujoco"]);
        let model = described.and_then(|mut description| {
            description.inputs.insert(0, path.into());
            Self::new(description)
        });
        model.map_err(|error| in_file(error.to_string()))
    }

    /// Reads the text of a URDF file, whose meshes are found from `directory`.
    pub fn from_urdf(text: &str, directory: impl AsRef<Path>) -> Result<Self> {
        Self::new(describe(text, directory.as_ref(), &["robot"])?)
    }

    /// Reads the text of an MJCF file, whose meshes and includes are found from `directory`.
    pub fn from_mjcf(text: &str, directory: impl AsRef<Path>) -> Result<Self> {
        Self::new(describe(text, directory.as_ref(), &["mujoco"])?)
    }

    /// The name that the file gives the model. It may be empty.
    pub fn name(&self) -> &str {
        &self.description.name
    }

    /// Whatever in the file changes the physics and is not supported, or had to be changed. The wording may change.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The default settings, with an MJCF file's time step and gravity.
    pub fn settings(&self) -> Settings {
        self.description.settings.clone()
    }

    /// Every file that the model was read from.
    pub fn input_files(&self) -> &[PathBuf] {
        &self.description.inputs
    }

    /// The bodies at the initial pose, static ones included.
    pub fn bodies(&self) -> &[Body] {
        &self.bodies
    }

    /// The links, depth first from the root.
    pub fn links(&self) -> &[ModelLink] {
        &self.links
    }

    /// The link with this name.
    pub fn link(&self, name: &str) -> Result<&ModelLink> {
        index_named("link", name, self.links.iter().map(ModelLink::name)).map(|index| &self.links[index])
    }

    /// The names of the joints, depth first from the root, and then of those that close loops. Fixed and free joints
    /// are not among them. An MJCF joint that has no name is `joint` and its index, as in `joint3`.
    pub fn joint_names(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.assembly.joints.iter().map(|joint| joint.name.as_str())
    }

    /// The index of the joint with this name.
    pub fn joint(&self, name: &str) -> Result<usize> {
        index_named("joint", name, self.joint_names())
    }

    /// The actuators: those of an MJCF file, or for URDF a torque or a force on each hinge and slider.
    pub fn actuators(&self) -> &[Actuator] {
        &self.actuators
    }

    /// The joints of the tree, which come first, with those of a parent before those of its children.
    pub(crate) fn tree_joints(&self) -> impl Iterator<Item = &ModelJoint> {
        self.joints.iter().take(self.description.joints.len())
    }

    pub(crate) fn is_mjcf(&self) -> bool {
        self.description.is_mjcf
    }
}

/// `roots` are the tags that the root element may have.
fn describe(text: &str, folder: &Path, roots: &[&str]) -> Result<Description> {
    let root = xml::parse(text, "")?;
    match root.tag.as_str() {
        tag if !roots.contains(&tag) => Err(root.error(format_args!("expected <{}>", roots.join("> or <")))),
        "robot" => urdf::read(&root, folder),
        _ => mjcf::read(root, folder),
    }
}

/// The index of the first `thing` with this name.
pub(crate) fn index_named<'a>(thing: &str, name: &str, names: impl Iterator<Item = &'a str> + Clone) -> Result<usize> {
    names.clone().position(|known| known == name).ok_or_else(|| {
        let known = Vec::from_iter(names);
        let advice = if known.is_empty() { "the model has none".into() } else { suggest(name, &known) };
        Error::invalid(name, format!("no {thing} has this name; {advice}"))
    })
}
