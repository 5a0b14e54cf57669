//! The state of the user interface: everything that the keys, the pointer and the panels change or show.

use std::path::PathBuf;

use glam::DVec3;
use rockfall::{BuiltInScene, Error, Scene, SceneSource, Settings};

use super::camera::{Camera, Viewport};
use super::device::Device;
use super::framing::Extent;
use super::history::History;
use super::options::Options;
use super::play::Play;
use super::render::Frame;
use super::session::{OwnWorld, SettingsOverride};
use super::watch::FileWatch;
use super::worker::{Command, Job, LoadedScene, Report, Request, Switch, WorkerEvent};

/// Whether the viewer is in a web page, which has no files and chooses the scene itself.
pub(super) const IS_PAGE: bool = cfg!(target_family = "wasm");
pub(super) const SPEEDS: [(f64, &str); 4] = [(1.0, "1×"), (0.5, "½"), (0.25, "¼"), (0.0625, "1/16")];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tool {
    Inspect,
    Pull,
    Shoot,
    Blast,
}

impl Tool {
    pub const ALL: [(Self, &str); 4] =
        [(Self::Inspect, "inspect"), (Self::Pull, "pull"), (Self::Shoot, "shoot"), (Self::Blast, "blast")];
}

/// What went with the last job. A paused scene needs another only if one of these changes.
#[derive(PartialEq)]
struct Sent {
    overrides: SettingsOverride,
    options: Options,
    speed: f64,
    has_panel: bool,
}

pub(super) struct Controls {
    pub source: SceneSource,
    /// Whether the world is the program's own, which cannot be reset or exchanged. `source` then holds only its title.
    pub is_own_world: bool,
    pub camera: Camera,
    pub play: Play,
    pub options: Options,
    pub paused: bool,
    pub speed: f64,
    pub on_cpu: bool,
    /// `None` until the user chooses: the panels then show if there is room for them.
    pub shows_panels: Option<bool>,
    /// Whether they showed in the last frame.
    pub has_panel: bool,
    /// What a click or a tap does.
    pub tool: Tool,
    /// Whether the camera follows the selected body.
    pub follows: bool,
    /// That body's index, and where it was when the camera last moved with it.
    followed: Option<(usize, DVec3)>,
    /// A snapshot that has been asked for and not yet taken away.
    pub saved: Option<Result<Vec<u8>, Error>>,
    pub overrides: SettingsOverride,
    /// The scene's own settings, with nothing overridden.
    pub scene_defaults: SettingsOverride,
    /// The body count in the panel, which may not have been applied yet.
    pub wanted_bodies: usize,
    /// The path in the panel, which may not have been opened yet.
    pub wanted_file: String,
    pub frame: Option<Frame>,
    pub history: History,
    pub error: Option<String>,
    /// The name of a scene that is still loading.
    pub loading: Option<String>,
    requests: Vec<Request>,
    sent: Sent,
    to_frame: Option<Extent>,
    /// Watches the scene's file, and any file that has failed to open since.
    watches: Vec<FileWatch>,
}

impl Controls {
    pub fn new(settings: &Settings, options: Options, on_cpu: bool, paused: bool) -> Self {
        let overrides = SettingsOverride::of(settings);
        Self {
            source: SceneSource::default(),
            is_own_world: false,
            camera: Camera::new(BuiltInScene::DEFAULT_VIEW, settings.gravity),
            play: Play::default(),
            options,
            paused,
            speed: 1.0,
            on_cpu,
            shows_panels: None,
            has_panel: true,
            tool: Tool::Inspect,
            follows: false,
            followed: None,
            saved: None,
            scene_defaults: overrides.clone(),
            sent: Sent { overrides: overrides.clone(), options, speed: 0.0, has_panel: true },
            overrides,
            wanted_bodies: 0,
            wanted_file: String::new(),
            frame: None,
            history: History::default(),
            error: None,
            loading: None,
            requests: Vec::new(),
            to_frame: None,
            watches: Vec::new(),
        }
    }

    pub fn adopt(&mut self, title: String, own: OwnWorld) {
        self.switch(Switch::Adopt(SceneSource::named(&title), Box::new(own)));
        (self.is_own_world, self.loading) = (true, Some(title));
    }

    #[cfg_attr(not(target_family = "wasm"), allow(dead_code, reason = "only a page opens and saves snapshots"))]
    pub fn resume(&mut self, title: String, snapshot: Vec<u8>) {
        self.switch(Switch::Resume(SceneSource::named(&title), snapshot));
        self.loading = Some(title);
    }

    /// Drops all that was meant for a device that has failed, and goes on paused with another.
    pub fn move_to(&mut self, device: Device, error: &Error) {
        let outcome = if self.is_own_world { "The window has" } else { "The scene is back at its start, on" };
        self.error = Some(format!("{error}\n\n{outcome} a new device."));
        (self.requests, self.frame, self.loading, self.paused) = (Vec::new(), None, None, true);
        self.switch(Switch::MoveTo(device));
        self.history.restart();
        self.play.restart();
    }

    pub fn open(&mut self, source: SceneSource) {
        self.load(source, None);
    }

    /// A bad file is watched too, so that it opens once it is mended.
    pub fn load(&mut self, source: SceneSource, scene: Option<Scene>) {
        if self.is_own_world {
            return;
        }
        self.watches.retain(|watch| watch.path == self.source.name && watch.path != source.name);
        self.watches.extend((source.is_file() && !IS_PAGE).then(|| FileWatch::new(source.name.clone())));
        self.loading = Some(source.name.display().to_string());
        self.switch(Switch::Open(source, scene.map(Box::new)));
    }

    /// Reloads a watched file that has been saved, and returns whether there was one.
    pub fn reload_if_saved(&mut self) -> bool {
        let saved = self.watches.iter_mut().find_map(|watch| watch.has_changed().then(|| watch.path.clone()));
        saved.map(|path| self.open_file(path)).is_some()
    }

    pub fn open_file(&mut self, path: PathBuf) {
        self.open(if path == self.source.name { self.source.clone() } else { SceneSource::named(path) });
    }

    /// Only the newest scene matters, however long the worker has been busy.
    fn switch(&mut self, switch: Switch) {
        if matches!(switch, Switch::Open(..)) {
            self.requests.retain(|old| !matches!(old, Request::Switch(Switch::Open(..))));
        }
        self.requests.push(Request::Switch(switch));
    }

    /// Likewise only the newest place of a drag.
    pub fn command(&mut self, command: Command) {
        if matches!(command, Command::Drag(Some(_))) {
            self.requests.retain(|old| !matches!(old, Request::Command(Command::Drag(Some(_)))));
        }
        self.requests.push(Request::Command(command));
    }

    pub fn has_commands(&self) -> bool {
        !self.requests.is_empty()
    }

    pub fn single_step(&mut self) {
        self.paused = true;
        self.command(Command::Step);
    }

    /// Returns `None` while the worker has nothing to do.
    pub fn take_job(&mut self) -> Option<Job> {
        self.requests.extend(self.play.take_command(&self.camera).map(Request::Command));
        let (speed, has_panel) = (if self.paused { 0.0 } else { self.speed }, self.has_panel);
        let wanted = Sent { overrides: self.overrides.clone(), options: self.options, speed, has_panel };
        if self.requests.is_empty() && self.paused && wanted == self.sent {
            return None;
        }
        if wanted.options.world != self.sent.options.world {
            self.command(Command::FrameAll);
        }
        if wanted.overrides != self.sent.overrides {
            self.requests.insert(0, Request::Command(Command::SetOverrides(Box::new(self.overrides.clone()))));
            self.camera.set_gravity(self.overrides.settings.gravity);
        }
        self.sent = wanted;
        let requests = std::mem::take(&mut self.requests);
        Some(Job { requests, options: self.options, has_panel, on_cpu: self.on_cpu, speed })
    }

    pub fn apply_report(&mut self, report: Report) {
        for event in report.events {
            match event {
                WorkerEvent::Opened(loaded) => self.begin(*loaded),
                WorkerEvent::Restarted => {
                    self.history.restart();
                    self.play.restart();
                    self.error = None;
                }
                WorkerEvent::Overridden(overrides) => {
                    (self.sent.overrides, self.overrides) = ((*overrides).clone(), *overrides)
                }
                WorkerEvent::Framed(extent) => {
                    self.play.leave();
                    self.follows = false;
                    self.to_frame = Some(extent);
                }
                WorkerEvent::Saved(snapshot) => self.saved = Some(snapshot),
                WorkerEvent::Refused(error) => (self.error, self.loading) = (Some(error), None),
                WorkerEvent::Failed(error) => (self.error, self.paused) = (Some(error), true),
            }
        }
        if let Some(mut frame) = report.frame {
            self.error = frame.warning.take().or(self.error.take());
            self.history.record(frame.time, frame.statistics);
            self.play.player = frame.player;
            self.frame = Some(frame);
        }
    }

    /// Takes up a newly loaded scene. A reloaded file keeps the camera, and the last run's curves.
    fn begin(&mut self, LoadedScene { source, own, overrides, extent }: LoadedScene) {
        self.history.restart();
        self.play.restart();
        let built_in = source.built_in().filter(|_| !self.is_own_world);
        if source != self.source || self.is_own_world {
            let seen_from = built_in.map_or(BuiltInScene::DEFAULT_VIEW, |scene| scene.seen_from);
            (self.history, self.play) = Default::default();
            self.camera = Camera::new(seen_from, overrides.settings.gravity);
            self.to_frame = Some(extent);
        }
        self.camera.set_gravity(overrides.settings.gravity);
        self.wanted_bodies = built_in.map_or(0, |scene| source.bodies.unwrap_or(scene.bodies));
        (self.scene_defaults, self.sent.overrides, self.overrides) = (own, overrides.clone(), overrides);
        self.watches.retain(|watch| watch.path == source.name);
        (self.source, self.error, self.loading) = (source, None, None);
    }

    /// Applies any pending framing, which depends on the space that the panels leave, and follows the selected body or the player.
    pub fn fit_camera(&mut self, viewport: Viewport) {
        if let Some(extent) = self.to_frame.take() {
            self.camera.frame(&extent, viewport);
        }
        let selected = self.frame.as_ref().and_then(|frame| frame.selected.as_ref()).filter(|_| self.follows);
        let now = selected.and_then(|selected| Some((selected.index, selected.drawn_position?)));
        match (std::mem::replace(&mut self.followed, now), now) {
            (Some((before, from)), Some((index, to))) if before == index => self.camera.focus += to - from,
            (_, Some((_, position))) => {
                self.play.leave();
                self.camera.focus = position;
            }
            (_, None) => self.play.follow(&mut self.camera),
        }
    }

    pub fn title(&self) -> String {
        let whole = self.source.name.as_os_str();
        let name = if self.is_own_world { whole } else { self.source.name.file_name().unwrap_or_default() }.display();
        match (&self.loading, &self.frame) {
            (None, Some(frame)) if self.paused => format!("Rockfall: {name}, paused at step {}", frame.step),
            (None, Some(_)) => format!("Rockfall: {name}"),
            _ => "Rockfall: loading".into(),
        }
    }
}
