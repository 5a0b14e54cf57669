//! A scene as a user names it: a file, or a built-in scene, with changes to its settings.

use std::path::PathBuf;

use super::file::{apply_changes, as_strict_json};
use super::models::is_model_file;
use super::{BuiltInScene, Scene, mistake_in, read_text};
use crate::model::{Error, Result, Settings};

/// A scene as the command line and the viewer name it: a file or a built-in scene, with changes to its settings.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SceneSource {
    /// The path of a file, or the name of a built-in scene.
    pub name: PathBuf,
    /// The number of dynamic bodies in a built-in scene.
    pub bodies: Option<usize>,
    /// Changes to the settings, each as `KEY=VALUE`.
    pub settings: Vec<String>,
}

impl SceneSource {
    /// A file or a built-in scene, as it is.
    pub fn named(name: impl Into<PathBuf>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// Whether the name is a file's. A file wins over a built-in scene of the same name.
    pub fn is_file(&self) -> bool {
        let name = &self.name;
        (name.exists() && !name.is_dir()) || name.extension().is_some() || name.components().count() != 1
    }

    /// The built-in scene that it names, if any.
    pub fn built_in(&self) -> Option<&'static BuiltInScene> {
        BuiltInScene::named(self.name.to_str()?).filter(|_| !self.is_file())
    }

    /// Reads or builds the scene, and checks its bodies against the changed settings.
    pub fn load(&self) -> Result<Scene> {
        match (self.is_file(), self.bodies) {
            (true, Some(_)) => Err(Error::invalid("--bodies", "applies only to a built-in scene")),
            (true, None) => Scene::load_changed(&self.name, &self.settings),
            (false, bodies) => Scene::built_in_changed(&self.name.to_string_lossy(), bodies, &self.settings),
        }
    }

    /// [`load`](Self::load), with these files in place of the disk's, as in a browser. Each is a path and its bytes.
    /// Where a path that the scene names is not among them, the file whose path ends most like it is taken.
    pub fn load_from(&self, files: Vec<(PathBuf, Vec<u8>)>) -> Result<Scene> {
        crate::files::in_memory(files, || self.load())
    }

    /// The scene file as strict JSON, for a program that changes its keys and then [parses](Scene::parse_in) it. A
    /// built-in scene and a model have none.
    pub fn document(&self) -> Result<Option<String>> {
        if !self.is_file() || is_model_file(&self.name) {
            return Ok(None);
        }
        as_strict_json(&read_text(&self.name)?).map(Some).map_err(mistake_in(&self.name))
    }

    /// Applies the changes to the settings of a resumed run, which has no scene.
    pub fn applied_to(&self, settings: &Settings) -> Result<Settings> {
        let mut scene = Scene { settings: settings.clone(), ..Scene::default() };
        apply_changes(&mut scene, &self.settings)?;
        if scene.has_automatic_step {
            return Err(Error::invalid("--set settings.dt", "`auto` needs a scene; give a resumed run a number"));
        }
        if let Some(change) = self.settings.iter().find(|change| change.contains("_interval")) {
            return Err(Error::invalid("--set", format!("`{change}`: a resumed run keeps its intervals")));
        }
        Ok(scene.settings)
    }
}
