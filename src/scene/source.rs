//! A scene as a user names it: a file, or a built-in scene, with changes to its settings.

use std::path::PathBuf;

use super::file::with_setting;
use super::{BuiltIn, Scene};
use crate::model::{Error, Result, Settings};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Source {
    pub name: PathBuf,
    /// The number of dynamic bodies in a built-in scene.
    pub bodies: Option<usize>,
    /// Each is `KEY=VALUE`.
    pub settings: Vec<String>,
}

impl Source {
    pub fn named(name: impl Into<PathBuf>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// A file wins over a built-in scene of the same name.
    pub fn is_file(&self) -> bool {
        let name = &self.name;
        (name.exists() && !name.is_dir()) || name.extension().is_some() || name.components().count() != 1
    }

    pub fn built_in(&self) -> Option<&'static BuiltIn> {
        BuiltIn::named(self.name.to_str()?).filter(|_| !self.is_file())
    }

    pub fn load(&self) -> Result<Scene> {
        let mut scene = match (self.is_file(), self.bodies) {
            (true, Some(_)) => return Err(Error::invalid("--bodies", "applies only to a built-in scene")),
            (true, None) => Scene::load(&self.name)?,
            (false, bodies) => Scene::built_in(&self.name.to_string_lossy(), bodies)?,
        };
        scene.settings = self.applied_to(&scene.settings)?;
        Ok(scene)
    }

    pub fn applied_to(&self, settings: &Settings) -> Result<Settings> {
        self.settings.iter().try_fold(settings.clone(), |settings, setting| {
            let no_value = || Error::invalid("--set", format!("expected KEY=VALUE, not `{setting}`"));
            let (key, value) = setting.split_once('=').ok_or_else(no_value)?;
            with_setting(&settings, key.trim(), value.trim()).map_err(|error| error.within("--set settings"))
        })
    }
}
