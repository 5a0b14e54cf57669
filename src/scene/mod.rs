//! Scenes: files, the built-in ones, and playing them.

mod action;
mod built_in;
mod file;
mod import;
mod playback;
mod source;
mod text;

use std::path::Path;

pub(crate) use built_in::{BUILT_IN, BuiltIn, USUAL_VIEW};
pub use playback::Playback;
pub(crate) use source::Source;

use crate::model::{Body, Error, Joint, Result, Settings, suggest};
use crate::world::Backend;
use action::Action;

/// Settings, bodies, joints and timed actions, as a scene file holds them.
///
/// ```
/// use rockfall::{Backend, Scene};
///
/// let scene = Scene::parse(r#"{"version": 1, "bodies": [{"shape": {"type": "sphere", "radius": 0.5}}]}"#)?;
/// let mut playback = scene.start(Backend::Auto)?;
/// playback.step()?;
/// assert!(playback.states()?[0].unwrap().velocity.y < 0.0);
/// # Ok::<(), rockfall::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Scene {
    /// They may be changed before the scene is started.
    pub settings: Settings,
    pub(crate) bodies: Vec<Body>,
    /// With the indices of their bodies.
    pub(crate) joints: Vec<([usize; 2], Joint)>,
    pub(crate) actions: Vec<Action>,
}

impl Scene {
    /// Reads a scene file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let in_file = |problem: String| Error::SceneFile { path: path.as_ref().into(), problem };
        let bytes = std::fs::read(&path).map_err(|error| in_file(format!("cannot be read: {error}")))?;
        let document = text::decode(bytes).and_then(|text| text::parse::<file::Document>(&text));
        let folder = path.as_ref().parent().unwrap_or(Path::new(""));
        document.and_then(|document| document.into_scene(folder)).map_err(|error| in_file(error.to_string()))
    }

    /// Reads a scene from the text of a file. Paths in it are relative to the current folder.
    pub fn parse(text: &str) -> Result<Self> {
        text::parse::<file::Document>(text)?.into_scene(Path::new(""))
    }

    /// One of the scenes that `rockfall scenes` lists, with about this many dynamic bodies if a number is given.
    pub fn built_in(name: &str, bodies: Option<usize>) -> Result<Self> {
        let Some(scene) = BuiltIn::named(name) else {
            let names: Vec<&str> = BUILT_IN.iter().map(|scene| scene.name).collect();
            return Err(Error::invalid(name, format!("no such built-in scene; {}", suggest(name, &names))));
        };
        scene.build(bodies)
    }

    /// Builds the scene's world.
    pub fn start(self, backend: Backend) -> Result<Playback> {
        Playback::new(self, backend.open()?)
    }

    /// Writes the scene as a file, one body to a line.
    pub(crate) fn write(&self, output: &mut impl std::io::Write) -> std::io::Result<()> {
        file::write(self, output)
    }
}
