//! The worker thread, which owns the session, so that loading a scene or a slow step never blocks the window.

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use glam::Vec3;
use rockfall::{Error, Result, Scene, SceneSource};

use super::camera::PickRay;
use super::device::Device;
use super::framing::Extent;
use super::options::Options;
use super::render::Frame;
use super::session::{OwnWorld, Session, SettingsOverride};

pub(super) enum Command {
    /// The scene is given if it has been read already.
    Open(SceneSource, Option<Box<Scene>>),
    /// Shows the program's own world. The source holds only its title.
    Adopt(SceneSource, Box<OwnWorld>),
    Reset,
    SetOverrides(Box<SettingsOverride>),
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
}

/// One frame's work.
pub(super) struct Job {
    pub commands: Vec<Command>,
    pub options: Options,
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
    /// The scene cannot take the contact model that was asked for, and continues with these settings.
    Kept(Box<SettingsOverride>),
    Framed(Extent),
    /// A command failed, and the old scene continues.
    Refused(String),
    /// The simulation cannot go on until it is reset.
    Failed(String),
}

pub(super) struct Report {
    pub events: Vec<WorkerEvent>,
    pub frame: Option<Frame>,
}

pub(super) struct Worker {
    jobs: Option<Sender<Job>>,
    reports: Receiver<Report>,
    thread: Option<JoinHandle<()>>,
    pub busy: bool,
}

impl Worker {
    pub fn start(device: Device) -> Result<Self> {
        let ((jobs, queue), (outbox, reports)) = (channel(), channel());
        let work = move || {
            let mut state = WorkerState { device, name: PathBuf::new(), current: None, last_job: None };
            queue.into_iter().map_while(|job| outbox.send(state.work(job)).ok()).for_each(drop);
        };
        let thread = std::thread::Builder::new().name("simulation".into()).spawn(work).map_err(Error::window)?;
        Ok(Self { jobs: Some(jobs), reports, thread: Some(thread), busy: false })
    }

    pub fn send(&mut self, job: Job) {
        self.busy = self.jobs.as_ref().is_some_and(|jobs| jobs.send(job).is_ok());
    }

    pub fn receive(&mut self, timeout: Duration) -> Result<Option<Report>> {
        match self.reports.recv_timeout(if self.busy { timeout } else { Duration::ZERO }) {
            Ok(report) => {
                self.busy = false;
                Ok(Some(report))
            }
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => Err(Error::window("the simulation's thread has stopped")),
        }
    }
}

/// A driver may crash if the process ends while a thread is using it.
impl Drop for Worker {
    fn drop(&mut self) {
        self.jobs = None;
        _ = self.thread.take().map(JoinHandle::join);
    }
}

struct Current {
    /// `None` for the program's own world, which cannot be started again.
    scene: Option<Rc<Scene>>,
    overrides: SettingsOverride,
    session: Session,
}

struct WorkerState {
    device: Device,
    name: PathBuf,
    current: Option<Current>,
    /// When the last job began, if the scene was running.
    last_job: Option<Instant>,
}

impl WorkerState {
    fn work(&mut self, job: Job) -> Report {
        let mut events = Vec::new();
        for command in job.commands {
            if let Err(error) = self.execute(command, job.on_cpu, &mut events) {
                events.push(WorkerEvent::Refused(error.to_string()));
            }
        }
        let elapsed = self.last_job.map_or(0.0, |last| last.elapsed().as_secs_f64());
        self.last_job = (job.speed > 0.0).then(Instant::now);
        let frame = self.current.as_mut().and_then(|Current { session, .. }| {
            // After a step has failed, the frame shows where the run stopped, if that can still be read.
            let (ran, frame) = (session.run(elapsed, job.speed), session.frame(&job.options));
            events.extend(
                ran.as_ref().err().or(frame.as_ref().err()).map(|error| WorkerEvent::Failed(error.to_string())),
            );
            frame.ok()
        });
        Report { events, frame }
    }

    fn execute(&mut self, command: Command, on_cpu: bool, events: &mut Vec<WorkerEvent>) -> Result<()> {
        if let Command::Open(source, scene) = command {
            let scene = scene.map(|scene| *scene);
            let scene = scene.map_or_else(|| source.load(), Ok)?;
            // The panel's overrides survive a new body count, or a save that left the file's settings alone.
            let own = SettingsOverride::of(&scene.settings);
            let has_same_settings = |old: &&Current| old.scene.as_ref().is_some_and(|old| old.settings == own.settings);
            let same = self.current.as_ref().filter(|_| self.name == source.name).filter(has_same_settings);
            let overrides = same.map_or(&own, |old| &old.overrides).clone();
            let extent = self.start(Rc::new(scene), overrides.clone(), on_cpu)?.extent()?;
            self.name = source.name.clone();
            events.push(WorkerEvent::Opened(Box::new(LoadedScene { source, own, overrides, extent })));
            return Ok(());
        }
        if let Command::Adopt(source, own_world) = command {
            let mut session = Session::of_world(&self.device, *own_world)?;
            let (own, extent) = (SettingsOverride::of(session.playback.world().settings()), session.extent()?);
            self.current = Some(Current { scene: None, overrides: own.clone(), session });
            events.push(WorkerEvent::Opened(Box::new(LoadedScene { source, overrides: own.clone(), own, extent })));
            return Ok(());
        }
        let Some(Current { scene, overrides, session }) = &mut self.current else { return Ok(()) };
        match command {
            Command::Open(..) | Command::Adopt(..) => {}
            Command::Reset => {
                let (Some(scene), overrides) = (scene.clone(), overrides.clone()) else { return Ok(()) };
                self.start(scene, overrides, on_cpu)?;
                events.push(WorkerEvent::Restarted);
            }
            Command::SetOverrides(wanted) if wanted.settings.contact_model != overrides.settings.contact_model => {
                let kept = overrides.clone();
                let changed = match scene.clone() {
                    Some(scene) => self.start(scene, *wanted, on_cpu).map(drop),
                    None => session.set_overrides(&wanted).map(|()| *overrides = *wanted),
                };
                changed.inspect_err(|_| events.push(WorkerEvent::Kept(Box::new(kept))))?;
                events.push(WorkerEvent::Restarted);
            }
            Command::SetOverrides(wanted) => session.set_overrides(&wanted).map(|()| *overrides = *wanted)?,
            Command::Step => session.step(1)?,
            Command::FrameAll => events.push(WorkerEvent::Framed(session.extent()?)),
            Command::Select(pick_ray) => session.picker.select(session.playback.world(), pick_ray)?,
            Command::Grab(pick_ray) => session.picker.grab(session.playback.world(), pick_ray)?,
            Command::Drag(pick_ray) => session.picker.move_drag(pick_ray),
            Command::Shoot(pick_ray) => session.shoot(pick_ray)?,
            Command::Blast(pick_ray) => session.picker.blast(session.playback.world(), pick_ray)?,
            Command::Walk(velocity) => session.walk(velocity)?,
            Command::Jump => session.jump()?,
        }
        Ok(())
    }

    fn start(&mut self, scene: Rc<Scene>, overrides: SettingsOverride, on_cpu: bool) -> Result<&mut Session> {
        let session = Session::of_scene(&self.device, &scene, &overrides, on_cpu)?;
        self.last_job = None;
        Ok(&mut self.current.insert(Current { scene: Some(scene), overrides, session }).session)
    }
}
