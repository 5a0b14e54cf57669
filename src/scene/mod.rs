//! Scenes: reading and writing scene files, the built-in scenes, and playback.

mod action;
mod building;
mod built_in;
mod clock;
mod file;
mod finalise;
pub(crate) mod flow;
mod labels;
mod models;
mod playback;
mod report;
mod source;
mod table;
mod text;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use built_in::BuiltInScene;
pub use flow::{Amount, BulkState, Emitter, Probe, ProbeRow, Region, Shortfall, Sink, Sizes};
pub use playback::Playback;
pub use report::SceneReport;
pub use source::SceneSource;

use crate::minimal::{IS_MINIMAL, lacks};
use crate::model::{Body, Error, Gear, Joint, Result, Settings, suggest};
use crate::world::Backend;
use action::{Action, TimedAction};
use finalise::LimitSource;
use flow::Flows;
use labels::Labels;

/// Settings, bodies, joints, timed actions, emitters and sinks, as a scene file holds them. A scene is read from a
/// file, or [built in code](Self::new).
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
    /// The settings, which may be changed before the scene is started. An automatic `dt` has been worked out already.
    pub settings: Settings,
    pub(crate) bodies: Vec<Body>,
    pub(crate) labels: Box<Labels>,
    /// Each joint with the indices of its two bodies.
    pub(crate) joints: Vec<([usize; 2], Joint)>,
    /// By the index of each joint that follows another: the index of that one, and their gear.
    pub(crate) gears: BTreeMap<usize, (usize, Gear)>,
    pub(crate) actions: Vec<Action>,
    pub(crate) timed_actions: Vec<TimedAction>,
    pub(crate) flows: Box<Flows>,
    /// The names of the materials, from number 1.
    pub(crate) materials: Vec<String>,
    /// Whether `dt` is derived from the bodies as the scene is loaded.
    pub(crate) has_automatic_step: bool,
}

impl Scene {
    /// Reads a scene file, or a [model](crate::Model) whose name ends in `.urdf`, `.xml` or `.mjcf`.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_changed(path.as_ref(), &[])
    }

    /// Loads a file with `--set` changes applied. The bodies are checked against the changed settings.
    fn load_changed(path: &Path, changes: &[String]) -> Result<Self> {
        if models::is_model_file(path) {
            return Self::load_model(path, changes);
        }
        let mistake = mistake_in(path);
        let mut document = file::Document::parse(&read_text(path)?).map_err(mistake)?;
        let mut scene = document.begin().map_err(mistake)?;
        file::apply_changes(&mut scene, changes)?;
        scene.labels.inputs.push(path.into());
        document.fill(scene, path.parent().unwrap_or(Path::new(""))).map_err(mistake)
    }

    /// Reads a scene from the text of a file. Paths in it are relative to the current folder.
    pub fn parse(text: &str) -> Result<Self> {
        Self::parse_in(text, "")
    }

    /// The same, with paths that are relative to this folder.
    pub fn parse_in(text: &str, folder: impl AsRef<Path>) -> Result<Self> {
        let mut document = file::Document::parse(text)?;
        let scene = document.begin()?;
        document.fill(scene, folder.as_ref())
    }

    /// One of the scenes that `rockfall scenes` lists, with about this many dynamic bodies if a number is given.
    pub fn built_in(name: &str, bodies: Option<usize>) -> Result<Self> {
        Self::built_in_changed(name, bodies, &[])
    }

    fn built_in_changed(name: &str, bodies: Option<usize>, changes: &[String]) -> Result<Self> {
        if IS_MINIMAL {
            return Err(Error::invalid(name, lacks("a built-in scene")));
        }
        let Some(scene) = BuiltInScene::named(name) else {
            let names: Vec<&str> = BuiltInScene::ALL.iter().map(|scene| scene.name).collect();
            return Err(Error::invalid(name, format!("no such built-in scene; {}", suggest(name, &names))));
        };
        let mut scene = scene.build(bodies)?;
        file::apply_changes(&mut scene, changes)?;
        scene.finalise(LimitSource::place).map_err(|error| Error::invalid(name, error.to_string()))?;
        Ok(scene)
    }

    /// Builds the scene's world.
    pub fn start(self, backend: Backend) -> Result<Playback> {
        Playback::new(self, backend.open()?)
    }

    /// The bodies, in the file's order, with each `repeat` expanded.
    pub fn bodies(&self) -> &[Body] {
        &self.bodies
    }

    /// The names of the materials, from number 1.
    pub fn material_names(&self) -> &[String] {
        &self.materials
    }

    /// The emitters.
    pub fn emitters(&self) -> &[Emitter] {
        &self.flows.emitters
    }

    /// Every file that the scene was read from: its own, and its tables, meshes and their buffers.
    pub fn input_files(&self) -> &[PathBuf] {
        &self.labels.inputs
    }

    /// Moves the origin of each body whose shape is far from it, such as a mesh in map coordinates, to that shape. The
    /// shapes stay where they are in the world, and the bodies' poses can then be drawn in `f32`.
    #[must_use]
    pub fn centred(mut self) -> Self {
        for (ends, joint) in &mut self.joints {
            for ((position, _), &end) in joint.frames.iter_mut().flatten().zip(&*ends) {
                *position -= self.bodies[end].cooked().local_origin();
            }
        }
        Self { bodies: self.bodies.into_iter().map(Body::centred).collect(), ..self }
    }

    /// Writes a scene file. An old file is replaced only once the new one is complete.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        crate::files::replace_buffered(path.as_ref(), |file| self.write(file)).map_err(Error::writing(path.as_ref()))
    }

    /// Writes the text of a scene file, one body to a line.
    pub fn write(&self, output: &mut impl std::io::Write) -> std::io::Result<()> {
        file::write(self, output)
    }
}

fn mistake_in(path: &Path) -> impl Fn(Error) -> Error + Copy {
    move |error| Error::SceneFile { path: path.into(), problem: error.to_string() }
}

fn read_text(path: &Path) -> Result<String> {
    let unreadable = |error| Error::SceneFile { path: path.into(), problem: format!("cannot be read: {error}") };
    crate::import::text::decode(crate::files::read(path).map_err(unreadable)?).map_err(mistake_in(path))
}
