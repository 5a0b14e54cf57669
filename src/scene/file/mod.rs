//! The types that read a scene file, and their conversion to and from a [`Scene`].
//!
//! `docs/scene.schema.json` is generated from these types. Editors show their doc comments to the file's author.

mod action;
mod body;
mod character;
mod cohesion;
mod emitter;
mod entries;
mod expand;
mod joint;
mod material;
mod model;
mod motion;
mod motor;
mod options;
mod probe;
mod reference;
mod region;
mod repeat;
mod row;
#[cfg(test)]
mod schema;
mod settings;
mod shape;
mod size_precheck;
mod sizes;
mod source_map;
mod table;
#[cfg(test)]
mod tests;
mod values;

use std::collections::{BTreeSet, HashMap};
use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Deserializer, Serialize};

use super::Scene;
use super::action::schedule;
use super::flow::Flows;
use crate::minimal::{FLOWS, IS_MINIMAL, lacks};
use crate::model::{Error, Result};
use action::ActionEntry;
use body::BodyEntry;
use emitter::EmitterEntry;
pub(super) use entries::as_strict_json;
use expand::expand;
use joint::{JointEntry, add_joints};
use material::{MaterialEntry, Materials, PairEntry, material_name};
use model::ModelEntry;
use probe::ProbeEntry;
use region::SinkEntry;
use settings::SettingsEntry;
pub(super) use settings::apply_changes;
use shape::ShapeCache;
use size_precheck::{MIN_BYTES_TO_PRECHECK, SizePrecheck};
use source_map::SourceMap;
use values::{LenientU64, Named};

const VERSION: u64 = 1;

/// SI units and radians, with +y up.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a scene: an object with `version` and `bodies`")]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(title = "Rockfall scene"))]
#[cfg_attr(test, schemars(extend("allowComments" = true, "allowTrailingCommas" = true)))]
pub(super) struct Document {
    /// Where this schema is, for editors.
    #[serde(rename = "$schema")]
    _schema: Option<String>,
    /// The version of the format.
    #[serde(rename = "version", deserialize_with = "check_version")]
    #[cfg_attr(test, schemars(with = "LenientU64", extend("const" = VERSION)))]
    _version: (),
    /// The step, the solver and the contact model.
    #[serde(default)]
    settings: SettingsEntry,
    /// Defaults for the bodies that name them.
    #[serde(default)]
    materials: Named<MaterialEntry>,
    /// Measured values, in place of the mixing rules.
    #[serde(default)]
    material_pairs: Vec<PairEntry>,
    /// Each entry is one body, a grid of them or a table.
    bodies: Vec<BodyEntry>,
    /// Robots and other mechanisms from URDF and MJCF files. Their bodies and joints come after the scene's own.
    #[serde(default)]
    models: Vec<ModelEntry>,
    /// Each joins a body `b` to a body `a`.
    #[serde(default)]
    joints: Vec<JointEntry>,
    /// What happens at set steps or times.
    #[serde(default)]
    actions: Vec<ActionEntry>,
    /// Emitters add bodies.
    #[serde(default)]
    emitters: Vec<EmitterEntry>,
    /// Sinks remove bodies.
    #[serde(default)]
    sinks: Vec<SinkEntry>,
    /// Probes measure flows, masses and loads.
    #[serde(default)]
    probes: Vec<ProbeEntry>,
}

/// The version is checked as it is read, so that a newer file is refused for its version and not for a key that came
/// with it.
fn check_version<'de, D: Deserializer<'de>>(reader: D) -> Result<(), D::Error> {
    match LenientU64::deserialize(reader)?.0 {
        VERSION => Ok(()),
        other => {
            Err(serde::de::Error::custom(format!("this is version {other}, and this Rockfall reads version {VERSION}")))
        }
    }
}

impl Document {
    pub fn parse(text: &str) -> Result<Self> {
        if text.len() > MIN_BYTES_TO_PRECHECK {
            super::text::parse::<SizePrecheck>(text)?;
        }
        super::text::parse(text)
    }

    /// A scene with the settings alone, which may be changed before it is [filled](Self::fill).
    pub fn begin(&mut self) -> Result<Scene> {
        let mut scene = Scene::default();
        std::mem::take(&mut self.settings).apply(&mut scene).map_err(|error| error.within("settings"))?;
        Ok(scene)
    }

    /// Adds the rest of the document to the scene. The paths in it are relative to `folder`.
    pub fn fill(mut self, mut scene: Scene, folder: &Path) -> Result<Scene> {
        let actions = std::mem::take(&mut self.actions);
        let source_map = self.describe(&mut scene, folder)?;
        scene.finalise(|limit_source, error| source_map.place(limit_source, error))?;
        let actions = each("actions", actions, |_, entry| entry.into_action(&source_map.names, scene.settings.dt))?;
        (scene.actions, scene.timed_actions) = schedule(actions, &scene.bodies)?;
        scene.labels.names = source_map.names;
        Ok(scene)
    }

    /// Adds everything that does not depend on the time step to the scene.
    fn describe(self, scene: &mut Scene, folder: &Path) -> Result<SourceMap> {
        let materials = Materials::new(&self.materials)?;
        scene.materials = self.materials.0.into_iter().map(|(name, _)| name).collect();
        scene.settings.material_pairs =
            each("material_pairs", self.material_pairs, |_, pair| pair.into_pair(&materials))?;
        scene.settings.validate()?;

        let (mut shape_cache, mut source_map) = (ShapeCache::new(folder), SourceMap::default());
        let mut count = 0;
        for (index, entry) in self.bodies.iter().enumerate() {
            let place = |error: Error| error.within(format_args!("bodies[{index}]"));
            count = entry.count_after(count).map_err(|error| place(error).naming("body", entry.name.as_deref()))?;
        }
        scene.bodies.reserve_exact(count);
        for (index, mut entry) in self.bodies.into_iter().enumerate() {
            let (first, name) = (scene.bodies.len(), entry.name.take());
            let expanded = expand(entry, &mut scene.bodies, &mut shape_cache, &materials);
            let rows = expanded
                .map_err(|error| error.within(format_args!("bodies[{index}]")).naming("body", name.as_deref()))?;
            source_map.record(first..scene.bodies.len(), name, rows);
        }
        let models = each("models", self.models, |_, entry| {
            source_map.model_firsts.push(scene.bodies.len());
            entry.add_bodies(scene, folder, &mut source_map.names)
        })?;
        let names = &source_map.names;
        add_joints(scene, &self.joints, names, &models)?;
        shape_cache.stop_sharing();
        if IS_MINIMAL {
            let has_flows = self.emitters.len() + self.sinks.len() + self.probes.len() > 0;
            return if has_flows { Err(Error::invalid("scene", lacks(FLOWS))) } else { Ok(source_map) };
        }
        scene.flows.emitters =
            each("emitters", self.emitters, |index, entry| entry.into_emitter(index, &mut shape_cache, &materials))?;
        scene.flows.sinks = each("sinks", self.sinks, |_, entry| entry.into_sink(&mut shape_cache))?;
        scene.flows.probes = each("probes", self.probes, |_, entry| entry.into_probe(scene, names, &mut shape_cache))?;
        scene.labels.inputs.extend(shape_cache.inputs);
        Ok(source_map)
    }
}

/// Converts the entries of the list under `key`.
fn each<E, T>(key: &str, entries: Vec<E>, mut convert: impl FnMut(usize, E) -> Result<T>) -> Result<Vec<T>> {
    let numbered = entries.into_iter().enumerate();
    numbered
        .map(|(index, entry)| convert(index, entry).map_err(|error| error.within(format_args!("{key}[{index}]"))))
        .collect()
}

pub(super) fn write(scene: &Scene, output: &mut impl Write) -> io::Result<()> {
    let settings = serde_json::to_string(&SettingsEntry::from(scene))?;
    write!(output, "{{\n  \"version\": {VERSION},\n  \"settings\": {settings}")?;
    write_materials(scene, output)?;
    write_bodies(scene, output)?;
    write_any(output, "joints", (0..scene.joints.len()).map(|index| JointEntry::new(scene, index)))?;
    let timed = scene.timed_actions.iter().map(ActionEntry::from);
    write_any(output, "actions", scene.actions.iter().map(ActionEntry::from).chain(timed))?;
    let Flows { emitters, sinks, probes, .. } = &*scene.flows;
    write_any(output, "emitters", emitters.iter().map(|emitter| EmitterEntry::new(emitter, &scene.materials)))?;
    write_any(output, "sinks", sinks.iter().map(SinkEntry::from))?;
    write_any(output, "probes", probes.iter().map(|probe| ProbeEntry::new(probe, sinks)))?;
    writeln!(output, "\n}}")
}

fn write_bodies(scene: &Scene, output: &mut impl Write) -> io::Result<()> {
    let named = scene.labels.names.iter().flat_map(|(name, bodies)| bodies.iter().map(move |&index| (index, name)));
    // Welded links are several names for one body. Sorting makes the choice among them the same in every run.
    let names: HashMap<usize, &String> = BTreeSet::from_iter(named).into_iter().rev().collect();
    let entry = |(index, body)| {
        let mut entry = BodyEntry::new(body, &scene.materials);
        entry.name = names.get(&index).map(|&name| name.clone());
        entry
    };
    write_list(output, "bodies", scene.bodies.iter().enumerate().map(entry))
}

/// Reads flows from the text of a scene file, which is how a version 1 snapshot holds them. They have yet to be
/// validated.
pub(super) fn read_flows(text: &str) -> Result<Flows> {
    let mut document = Document::parse(text)?;
    let mut scene = document.begin()?;
    document.describe(&mut scene, Path::new("")).map(|_| *scene.flows)
}

/// Writes the materials' names and their pairs. Their properties are written with each body.
fn write_materials(scene: &Scene, output: &mut impl Write) -> io::Result<()> {
    let pairs = &scene.settings.material_pairs;
    let bodies = scene.bodies.iter().chain(scene.flows.emitters.iter().map(|emitter| &emitter.body));
    let used = bodies.map(|body| body.material.number).chain(pairs.iter().map(|pair| pair.between[1]));
    let count = used.fold(scene.materials.len() as u32, u32::max);
    if count > 0 {
        let entry = |number| format!("{}: {{}}", serde_json::Value::from(material_name(number, &scene.materials)));
        write!(output, ",\n  \"materials\": {{{}}}", Vec::from_iter((1..=count).map(entry)).join(", "))?;
    }
    write_any(output, "material_pairs", pairs.iter().map(|pair| PairEntry::new(pair, &scene.materials)))
}

/// Writes a list unless it is empty.
fn write_any(output: &mut impl Write, key: &str, entries: impl Iterator<Item = impl Serialize>) -> io::Result<()> {
    let mut entries = entries.peekable();
    if entries.peek().is_some() { write_list(output, key, entries) } else { Ok(()) }
}

fn write_list(output: &mut impl Write, key: &str, entries: impl Iterator<Item = impl Serialize>) -> io::Result<()> {
    write!(output, ",\n  \"{key}\": [")?;
    for (index, entry) in entries.enumerate() {
        write!(output, "{}\n    ", if index == 0 { "" } else { "," })?;
        serde_json::to_writer(&mut *output, &entry)?;
    }
    write!(output, "\n  ]")
}
