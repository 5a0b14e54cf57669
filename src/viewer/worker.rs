//! The worker, which owns the session, so that loading a scene or a slow step never blocks the window.

use std::path::PathBuf;
use std::rc::Rc;

use glam::{Vec2, Vec3};
use rockfall::{JointHandle, Result, Scene, SceneSource};
use web_time::Instant;

use super::camera::PickRay;
use super::device::Device;
use super::framing::Extent;
use super::options::Options;
use super::render::Frame;
use super::session::{OwnWorld, Session, SettingsOverride};

#[cfg_attr(not(target_family = "wasm"), allow(dead_code, reason = "only a page opens snapshots"))]
pub(super) enum Switch {
    /// The scene is given if it has been read already.
    Open(SceneSource, Option<Box<Scene>>),
    /// Shows the program's own world. The source holds only its title.
    Adopt(SceneSource, Box<OwnWorld>),
    /// Opens the bytes of a snapshot. The source holds only its title.
    Resume(SceneSource, Vec<u8>),
    /// Goes on with another device, since the last has failed.
    MoveTo(Device),
}

#[cfg_attr(not(target_family = "wasm"), allow(dead_code, reason = "only a page saves snapshots, and has an address"))]
pub(super) enum Command {
    /// Asks for a snapshot.
    Save,
    Reset,
    SetOverrides(Box<SettingsOverride>),
    /// Changes only their friction and restitution.
    SetMaterials([Option<f32>; 2]),
    Step,
    FrameAll,
    Select(PickRay),
    Grab(PickRay),
    /// `None` releases the dragged body.
    Drag(Option<PickRay>),
    Shoot(PickRay),
    Blast(PickRay),
    /// Sets the velocity of the first character.
    Walk(Vec3),
    Jump,
    /// Steers the vehicle to the right by `x`, and drives it forward by `y`. Each is from -1 to 1.
    Drive(Vec2),
    /// Drives a joint to a position.
    Pose(JointHandle, f32),
}

pub(super) enum Request {
    /// Replaces the session.
    Switch(Switch),
    /// Acts on the session that there is.
    Command(Command),
}

/// One frame's work.
pub(super) struct Job {
    pub requests: Vec<Request>,
    pub options: Options,
    /// Whether the panel is open, whose sliders need the joints read.
    pub has_panel: bool,
    /// The back end for any run that starts in this job.
    pub on_cpu: bool,
    /// 1 is real time, and 0 a pause.
    pub speed: f64,
}

pub(super) struct LoadedScene {
    pub source: SceneSource,
    /// The scene's own settings, with nothing overridden.
    pub own: SettingsOverride,
    pub overrides: SettingsOverride,
    pub extent: Extent,
}

pub(super) enum WorkerEvent {
    Opened(Box<LoadedScene>),
    Restarted,
    /// The panel has to show these, as when the scene cannot take the contact model that was asked for.
    Overridden(Box<SettingsOverride>),
    Framed(Extent),
    Saved(Result<Vec<u8>>),
    /// A command failed, and the old scene continues.
    Refused(String),
    /// The simulation cannot go on until it is reset.
    Failed(String),
}

pub(super) struct Report {
    pub events: Vec<WorkerEvent>,
    pub frame: Option<Frame>,
}

/// What a run starts from.
#[derive(Clone)]
enum Origin {
    Scene(Rc<Scene>),
    Snapshot(Rc<[u8]>),
}

struct Current {
    /// `None` for the program's own world, which cannot be started again.
    origin: Option<Origin>,
    overrides: SettingsOverride,
    session: Session,
}

pub(super) struct WorkerState {
    device: Device,
    name: PathBuf,
    current: Option<Current>,
    /// When the last job began, if the scene was running.
    last_job: Option<Instant>,
    /// These three belong to the job under way. `shown` is the one numbered world that is shown, if there is one.
    on_cpu: bool,
    shown: Option<u32>,
    events: Vec<WorkerEvent>,
}

impl WorkerState {
    pub fn new(device: Device) -> Self {
        Self {
            device,
            name: PathBuf::new(),
            current: None,
            last_job: None,
            on_cpu: false,
            shown: None,
            events: Vec::new(),
        }
    }

    pub async fn work(&mut self, Job { requests, options, has_panel, on_cpu, speed }: Job) -> Report {
        (self.on_cpu, self.shown) = (on_cpu, options.world);
        for request in requests {
            let outcome = match request {
                Request::Switch(switch) => self.switch(switch).await,
                Request::Command(command) => self.edit(command).await,
            };
            self.events.extend(outcome.err().map(|error| WorkerEvent::Refused(error.to_string())));
        }
        let (mut events, mut frame) = (std::mem::take(&mut self.events), None);
        let elapsed = self.last_job.map_or(0.0, |last| last.elapsed().as_secs_f64());
        self.last_job = (speed > 0.0).then(Instant::now);
        if let Some(Current { session, .. }) = &mut self.current {
            session.has_sliders = has_panel;
            // After a step has failed, the frame shows where the run stopped, if that can still be read.
            let (ran, made) = (session.run(elapsed, speed).await, session.frame(&options).await);
            events
                .extend(ran.as_ref().err().or(made.as_ref().err()).map(|error| WorkerEvent::Failed(error.to_string())));
            frame = made.ok();
        }
        Report { events, frame }
    }

    async fn switch(&mut self, switch: Switch) -> Result<()> {
        let (source, own) = match switch {
            Switch::Open(source, scene) => {
                let scene = scene.map_or_else(|| source.load(), |scene| Ok(*scene))?;
                // The panel's overrides survive a new body count, or a save that left the file's settings alone.
                let own = SettingsOverride::of(&scene.settings);
                let has_same_settings =
                    |old: &&Current| matches!(&old.origin, Some(Origin::Scene(old)) if old.settings == own.settings);
                let same = self.current.as_ref().filter(|_| self.name == source.name).filter(has_same_settings);
                let overrides = same.map_or(&own, |old| &old.overrides).clone();
                self.start(Origin::Scene(Rc::new(scene)), Some(overrides)).await?;
                (source, Some(own))
            }
            Switch::Resume(source, bytes) => {
                self.start(Origin::Snapshot(bytes.into()), None).await?;
                (source, None)
            }
            Switch::Adopt(source, own_world) => {
                self.adopt(*own_world).await?;
                (source, None)
            }
            Switch::MoveTo(device) => {
                self.device = device;
                return match self.current.take() {
                    Some(Current { origin: Some(origin), overrides, .. }) => self.start(origin, Some(overrides)).await,
                    Some(Current { session, .. }) => self.adopt(session.into_own_world()).await,
                    None => Ok(()),
                };
            }
        };
        let Some(Current { overrides, session, .. }) = &mut self.current else { return Ok(()) };
        let (own, extent) = (own.unwrap_or_else(|| overrides.clone()), session.extent(self.shown).await?);
        self.name = source.name.clone();
        self.events.push(WorkerEvent::Opened(Box::new(LoadedScene {
            source,
            own,
            overrides: overrides.clone(),
            extent,
        })));
        Ok(())
    }

    async fn edit(&mut self, command: Command) -> Result<()> {
        let Some(Current { origin, overrides, session }) = &mut self.current else { return Ok(()) };
        match command {
            Command::Reset => {
                let (Some(origin), overrides) = (origin.clone(), overrides.clone()) else { return Ok(()) };
                self.start(origin, Some(overrides)).await?;
                self.events.push(WorkerEvent::Restarted);
            }
            Command::SetOverrides(wanted) if wanted.settings.contact_model != overrides.settings.contact_model => {
                let kept = overrides.clone();
                let changed = match origin.clone() {
                    Some(origin) => self.start(origin, Some(*wanted)).await,
                    None => session.set_overrides(&wanted).map(|()| *overrides = *wanted),
                };
                changed.inspect_err(|_| self.events.push(WorkerEvent::Overridden(Box::new(kept))))?;
                self.events.push(WorkerEvent::Restarted);
            }
            Command::SetOverrides(wanted) => session.set_overrides(&wanted).map(|()| *overrides = *wanted)?,
            Command::SetMaterials([friction, restitution]) => {
                let wanted = SettingsOverride { friction, restitution, ..overrides.clone() };
                session.set_overrides(&wanted)?;
                self.events.push(WorkerEvent::Overridden(Box::new(wanted.clone())));
                *overrides = wanted;
            }
            Command::Save => self.events.push(WorkerEvent::Saved(session.playback.snapshot_async().await)),
            Command::Step => session.step(1).await?,
            Command::FrameAll => self.events.push(WorkerEvent::Framed(session.extent(self.shown).await?)),
            Command::Select(pick_ray) => session.select(pick_ray).await?,
            Command::Grab(pick_ray) => session.grab(pick_ray).await?,
            Command::Drag(pick_ray) => session.drag(pick_ray),
            Command::Shoot(pick_ray) => session.shoot(pick_ray).await?,
            Command::Blast(pick_ray) => session.blast(pick_ray).await?,
            Command::Walk(velocity) => session.walk(velocity)?,
            Command::Jump => session.jump()?,
            Command::Drive(input) => session.drive(input)?,
            Command::Pose(joint, position) => session.pose(joint, position)?,
        }
        Ok(())
    }

    /// With no overrides, the run has its own settings.
    async fn start(&mut self, origin: Origin, overrides: Option<SettingsOverride>) -> Result<()> {
        let session = match &origin {
            Origin::Scene(scene) => {
                let overrides = overrides.unwrap_or_else(|| SettingsOverride::of(&scene.settings));
                Session::of_scene(&self.device, scene, &overrides, self.on_cpu).await?
            }
            Origin::Snapshot(bytes) => {
                Session::of_snapshot(&self.device, bytes, overrides.as_ref(), self.on_cpu).await?
            }
        };
        self.current = Some(Current { origin: Some(origin), overrides: session.overrides.clone(), session });
        self.last_job = None;
        Ok(())
    }

    async fn adopt(&mut self, own_world: OwnWorld) -> Result<()> {
        let session = Session::of_world(&self.device, own_world).await?;
        self.current = Some(Current { origin: None, overrides: session.overrides.clone(), session });
        Ok(())
    }
}
