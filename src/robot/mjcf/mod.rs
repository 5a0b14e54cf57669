//! Reads MJCF, the format of MuJoCo.
//!
//! The mjcf-rs crate is not used, since it passes over attributes that change the physics, such as a fluid's
//! `viscosity`, and reads included files only as UTF-8.

mod actuator;
mod assets;
mod body;
mod compiler;
mod constraints;
mod defaults;
mod effective_inertia;
mod geom;
mod includes;
mod inertial;
mod joint;
mod vocabulary;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use glam::DVec3;

use super::description::Description;
use super::pose::Pose;
use super::xml::{Element, unsupported};
use crate::model::{Result, Settings, check_within};
use assets::Assets;
use compiler::Compiler;
use defaults::Defaults;

/// Each equality or actuator may take a walk over all the links.
const MAX_IN_SECTION: usize = 10_000;

/// The state of reading one model.
struct Reader {
    compiler: Compiler,
    defaults: Defaults,
    assets: Assets,
    /// The `<flag>` elements, merged.
    flags: Element,
    description: Description,
    geom_count: usize,
    /// The names of the geoms that are in a `<pair>`.
    paired_geoms: HashSet<String>,
    links: Names<usize>,
    /// Each joint's index, with its `actuatorfrcrange`. A free joint has neither.
    joints: Names<Option<(usize, Option<[f64; 2]>)>>,
    /// Each geom's `id`.
    geoms: Names<usize>,
    /// Each site's link, and its pose there.
    sites: Names<(usize, Pose)>,
}

/// The named things of one kind.
struct Names<T> {
    kind: &'static str,
    named: HashMap<String, T>,
}

impl<T> Names<T> {
    fn new(kind: &'static str) -> Self {
        Self { kind, named: HashMap::new() }
    }

    fn add(&mut self, element: &Element, thing: T) -> Result<()> {
        match element.get("name").filter(|name| !name.is_empty()).and_then(|name| self.named.insert(name.into(), thing))
        {
            Some(_) => Err(element.error(format_args!("another {} has the same name", self.kind))),
            None => Ok(()),
        }
    }

    /// The thing that an attribute names.
    fn find(&self, element: &Element, key: &str) -> Result<&T> {
        let name = element.needed(key)?;
        self.named.get(name).ok_or_else(|| element.error(format_args!("no {} is named `{name}`", self.kind)))
    }
}

/// A section may come several times, in any order. These are the children of all with one tag.
fn section<'a>(root: &'a Element, tag: &'a str) -> impl Iterator<Item = &'a Element> {
    root.all(tag).flat_map(|section| &section.children)
}

/// One element with the attributes of several, of which the later win.
fn merged<'a>(elements: impl Iterator<Item = &'a Element>) -> Element {
    elements.fold(Element::default(), |earlier, element| defaults::inherit(&earlier, element))
}

pub(super) fn read(mut root: Element, folder: &Path) -> Result<Description> {
    let inputs = includes::expand(&mut root, folder)?;
    for tag in ["equality", "actuator"] {
        check_within(&format!("the number of elements in <{tag}>"), section(&root, tag).count(), 0..=MAX_IN_SECTION)?;
    }
    let (compiler, defaults) = (Compiler::read(&merged(root.all("compiler")))?, Defaults::read(&root)?);
    let description = Description {
        name: root.get("model").unwrap_or_default().into(),
        is_mjcf: true,
        inputs,
        warnings: unsupported(&root, &vocabulary::VOCABULARY),
        ..Description::default()
    };
    let pairs = section(&root, "contact").filter(|element| element.tag == "pair");
    let mut reader = Reader {
        assets: Assets::read(&root, &compiler, &defaults, folder)?,
        compiler,
        defaults,
        flags: merged(section(&root, "option")),
        description,
        geom_count: 0,
        paired_geoms: pairs.flat_map(|pair| [pair.get("geom1"), pair.get("geom2")]).flatten().map(Into::into).collect(),
        links: Names::new("body"),
        joints: Names::new("joint"),
        geoms: Names::new("geom"),
        sites: Names::new("site"),
    };
    reader.read_options(&merged(root.all("option")))?;
    reader.read_bodies(&root)?;
    section(&root, "contact").try_for_each(|element| reader.read_contact(element))?;
    section(&root, "equality").try_for_each(|element| reader.read_equality(element))?;
    section(&root, "actuator").try_for_each(|element| reader.read_actuator(element))?;
    reader.description.inputs.append(&mut reader.assets.inputs);
    Ok(reader.description)
}

impl Reader {
    fn read_options(&mut self, option: &Element) -> Result<()> {
        let gravity = option.vector_or("gravity", DVec3::new(0.0, 0.0, -9.81))?;
        let gravity = if self.is_enabled("gravity")? { gravity } else { DVec3::ZERO };
        let gravity = DVec3::new(gravity.x, gravity.z, 0.0 - gravity.y).as_vec3();
        self.description.settings =
            Settings { gravity, dt: option.number_or("timestep", 0.002)?, ..Settings::default() };
        self.description.parents_collide = !self.is_enabled("filterparent")?;
        if option.number_or("density", 0.0)? != 0.0 || option.number_or("viscosity", 0.0)? != 0.0 {
            self.warn(option, "fluid forces, from `density` and `viscosity`, are not supported, and are left out");
        }
        self.description.settings.validate().map_err(|error| option.error(error))
    }

    fn is_enabled(&self, flag: &str) -> Result<bool> {
        Ok(self.flags.choice(flag, &["enable", "disable"])? == "enable")
    }

    fn warn(&mut self, element: &Element, problem: &str) {
        self.description.warnings.push(element.warning(problem));
    }
}
