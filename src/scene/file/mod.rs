//! The scene file's schema, and its conversion to and from a [`Scene`].

mod action;
mod body;
mod joint;
mod options;
mod reference;
mod repeat;
mod settings;
mod shape;
mod values;

use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Deserializer, Serialize};

use super::Scene;
use super::action::schedule;
use crate::model::{Error, Result};
use action::ActionEntry;
use body::BodyEntry;
use joint::JointEntry;
use reference::Names;
use settings::SettingsEntry;
pub(super) use settings::with_setting;
use values::Whole;

const VERSION: u64 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a scene: an object with `version` and `bodies`")]
pub(super) struct Document {
    #[serde(rename = "version", deserialize_with = "check_version")]
    _version: (),
    #[serde(default)]
    settings: SettingsEntry,
    bodies: Vec<BodyEntry>,
    #[serde(default)]
    joints: Vec<JointEntry>,
    #[serde(default)]
    actions: Vec<ActionEntry>,
}

/// Checked as it is read, so that a newer file is refused for its version and not for a key that came with it.
fn check_version<'de, D: Deserializer<'de>>(reader: D) -> Result<(), D::Error> {
    match Whole::deserialize(reader)?.0 {
        VERSION => Ok(()),
        other => {
            Err(serde::de::Error::custom(format!("this is version {other}, and this Rockfall reads version {VERSION}")))
        }
    }
}

impl Document {
    /// The paths in it are relative to `folder`.
    pub fn into_scene(self, folder: &Path) -> Result<Scene> {
        let settings = self.settings.into_settings().map_err(|error| error.within("settings"))?;
        let mut bodies = Vec::with_capacity(self.bodies.len());
        let mut workshop = shape::Workshop::new(folder);
        let mut names = Names::new();
        for (index, mut entry) in self.bodies.into_iter().enumerate() {
            let (first, name) = (bodies.len(), entry.name.take());
            let expanded = entry.expand(&mut bodies, &mut workshop);
            expanded.map_err(|error| error.within(format_args!("bodies[{index}]")).naming("body", name.as_deref()))?;
            if let Some(name) = name {
                names.entry(name).or_default().extend(first..bodies.len());
            }
        }
        let joints = self.joints.into_iter().enumerate().map(|(index, entry)| entry.into_joint(index, &names, &bodies));
        let joints = joints.collect::<Result<_>>()?;
        let actions = self.actions.into_iter().enumerate().map(|(index, entry)| {
            entry.into_action(&names).map_err(|error: Error| error.within(format_args!("actions[{index}]")))
        });
        let actions = schedule(actions.collect::<Result<_>>()?, &bodies)?;
        Ok(Scene { settings, bodies, joints, actions })
    }
}

pub(super) fn write(scene: &Scene, output: &mut impl Write) -> io::Result<()> {
    let settings = serde_json::to_string(&SettingsEntry::from(&scene.settings))?;
    write!(output, "{{\n  \"version\": {VERSION},\n  \"settings\": {settings}")?;
    write_list(output, "bodies", scene.bodies.iter().map(BodyEntry::from))?;
    if !scene.joints.is_empty() {
        write_list(output, "joints", scene.joints.iter().map(JointEntry::from))?;
    }
    if !scene.actions.is_empty() {
        write_list(output, "actions", scene.actions.iter().map(ActionEntry::from))?;
    }
    writeln!(output, "\n}}")
}

fn write_list(output: &mut impl Write, key: &str, entries: impl Iterator<Item = impl Serialize>) -> io::Result<()> {
    write!(output, ",\n  \"{key}\": [")?;
    for (index, entry) in entries.enumerate() {
        write!(output, "{}\n    ", if index == 0 { "" } else { "," })?;
        serde_json::to_writer(&mut *output, &entry)?;
    }
    write!(output, "\n  ]")
}
