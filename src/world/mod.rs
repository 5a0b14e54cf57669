//! [`World`]: one interface over both back ends.

mod articulations;
mod asynchronous;
mod backend;
mod batches;
mod bodies;
mod characters;
mod checkpoint;
pub(crate) mod compare;
mod contacts;
mod dynamics;
mod edits;
mod engine;
mod events;
mod force_sensors;
mod forces;
mod handles;
mod ids;
mod infos;
pub mod interop;
mod joint_graph;
mod joints;
mod late_removals;
mod motions;
mod queries;
mod reading;
mod robots;
pub(crate) mod snapshot;
mod targets;
mod tickets;
mod triangle_loads;

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use glam::DVec3;

pub use backend::Backend;
pub use batches::{Observation, RobotBatch, Start};
use characters::Characters;
pub use checkpoint::Checkpoint;
pub(crate) use edits::check_velocity;
use engine::Engine;
pub use force_sensors::WallImpulse;
pub(crate) use forces::check_impulse;
use handles::Handles;
use joint_graph::JointGraph;
use late_removals::LateRemovals;
pub use robots::{LinkState, Robot};
pub use tickets::Ticket;
use tickets::{Decoder, expect_reply};
pub use triangle_loads::TriangleLoad;

use crate::gpu::Device;
use crate::layout::{RawEvent, State};
use crate::model::{DeviceUsage, Event, Reading, Result, Settings, check_initial_overlap};
use crate::simulation::{MAX_IN_FLIGHT, Progress, Read, Reply};

/// Bodies and joints, and the solver that moves them.
///
/// On a GPU, [`step`](Self::step) returns without waiting for its result, and the methods that read wait for every
/// step so far. That is why they take `&mut self`, and why an error from one step may surface in a later call. Each of
/// them also has a form that [does not wait](#without-waiting).
pub struct World {
    handles: Handles,
    joints: JointGraph,
    engine: Engine,
    /// By id, the centres of the bodies that were put in or moved since the last step.
    inserted: HashMap<u32, DVec3>,
    /// The events that have not been taken.
    events: Vec<Event>,
    /// Bodies that left or were set aside and joints that broke, which still have their handles, each with its step.
    pending_removals: VecDeque<(u64, RawEvent)>,
    /// The step count at the last finish. Later steps may have removed bodies that still have their handles.
    confirmed_steps: u64,
    /// Tells this world's tickets from those of other worlds.
    number: u64,
    /// By ticket, the reads that have no reply yet.
    decoders: HashMap<u64, Decoder>,
    late_removals: LateRemovals,
    /// The readings that `poll_states` has not handed out.
    readings: VecDeque<Ticket<Reading>>,
    /// The step count and the time when `dt` last changed.
    epoch: (u64, f64),
    characters: Characters,
}

impl World {
    /// An empty world on the best GPU, or on the CPU if there is no adapter.
    pub fn new(settings: Settings) -> Result<Self> {
        Self::with_backend(settings, Backend::Auto)
    }

    /// An empty world on the given back end.
    pub fn with_backend(settings: Settings, backend: Backend) -> Result<Self> {
        Self::on_device(settings, backend.open()?)
    }

    /// With no device, the world runs on the CPU.
    pub(crate) fn on_device(settings: Settings, device: Option<Device>) -> Result<Self> {
        settings.validate()?;
        Ok(Self::around(Engine::new(settings, State::default(), device)))
    }

    fn around(engine: Engine) -> Self {
        Self {
            handles: Handles::default(),
            joints: JointGraph::default(),
            confirmed_steps: engine.simulation.step_count(),
            engine,
            inserted: HashMap::new(),
            events: Vec::new(),
            pending_removals: VecDeque::new(),
            number: ids::unique_number(),
            decoders: HashMap::new(),
            late_removals: LateRemovals::default(),
            readings: VecDeque::new(),
            epoch: (0, 0.0),
            characters: Characters::default(),
        }
    }

    /// The settings in force.
    pub fn settings(&self) -> &Settings {
        &self.engine.settings
    }

    /// The GPU adapter's name and driver, or `None` on the CPU.
    pub fn adapter(&self) -> Option<String> {
        self.engine.simulation.device().map(|device| device.description.to_string())
    }

    /// The number of steps taken.
    pub fn step_count(&self) -> u64 {
        self.engine.simulation.step_count()
    }

    /// The simulated time, in seconds.
    pub fn time(&self) -> f64 {
        self.epoch.1 + self.step_count().saturating_sub(self.epoch.0) as f64 * self.settings().dt
    }

    /// Uploads the bodies and compiles the kernels that they need, which the next step would otherwise do.
    pub fn prepare(&mut self) -> Result<()> {
        let ticket = self.request_prepare()?;
        self.wait(ticket)
    }

    /// [`prepare`](Self::prepare), without waiting.
    pub fn request_prepare(&mut self) -> Result<Ticket<()>> {
        self.request(Read::Prepare, |_, _| Ok(()))
    }

    /// Advances the world by [`Settings::dt`].
    ///
    /// It refuses, and changes nothing, if many hundreds of bodies have just been put on top of each other, or in a
    /// force model some dozens. Move or remove them, and step again.
    pub fn step(&mut self) -> Result<()> {
        self.queue_step()?;
        while let Progress::Waiting(blocker) = self.advance()? {
            blocker.wait()?;
        }
        self.retire_behind_step();
        Ok(())
    }

    /// Takes a [`step`](Self::step) and returns true, unless the GPU is behind. It never waits.
    ///
    /// It returns false while three steps are in flight, or while an earlier step or request is still held up by
    /// growing buffers, compiling kernels or a read. Call it again later: the results are the same as those of `step`.
    pub fn try_step(&mut self) -> Result<bool> {
        let is_ready = matches!(self.advance()?, Progress::Ready) && self.can_steer_characters();
        let in_flight = self.step_count() - self.engine.simulation.finished_steps();
        if !is_ready || (in_flight >= MAX_IN_FLIGHT as u64 && !self.settings().is_force_model()) {
            return Ok(false);
        }
        self.queue_step()?;
        self.advance()?;
        self.retire_behind_step();
        Ok(true)
    }

    fn queue_step(&mut self) -> Result<()> {
        let spawn_cell =
            |(&id, &centre): (&u32, &DVec3)| Some((id, self.handles.entries()[id as usize].spawn_cell(centre)?));
        check_initial_overlap(self.inserted.iter().filter_map(spawn_cell), self.settings())
            .map_err(|(id, error)| error.within(format_args!("bodies[{id}]")))?;
        self.steer_characters()?;
        self.inserted = HashMap::new();
        self.end_edit_list()?;
        self.observe_characters();
        self.engine.simulation.step();
        Ok(())
    }

    /// Retires only what is sure to be known by now, since which handles are good must not depend on timing. A force
    /// model's device may be any number of steps behind.
    fn retire_behind_step(&mut self) {
        if !self.settings().is_force_model() {
            self.retire_removed(self.step_count().saturating_sub(MAX_IN_FLIGHT as u64));
        }
    }

    /// Waits until the device has finished every step.
    pub fn finish(&mut self) -> Result<()> {
        let ticket = self.request_finish()?;
        self.wait(ticket)
    }

    /// [`finish`](Self::finish), without waiting.
    ///
    /// A few edits have to know what the steps so far have removed: [`insert_joint`](Self::insert_joint),
    /// [`follow`](Self::follow), [`stop_following`](Self::stop_following), [`set_settings`](Self::set_settings),
    /// [`reset`](Self::reset), and in a force model [`insert`](Self::insert). Taking this answer makes those handles
    /// stale, and from then until the next step these edits do not wait either.
    pub fn request_finish(&mut self) -> Result<Ticket<()>> {
        let step = self.step_count();
        self.end_edit_list()?;
        let mut ticket = self.request(Read::Finish, |_, _| Ok(()))?;
        ticket.confirms = Some(step);
        Ok(ticket)
    }

    /// Waits, if it has to, until no body that a step has removed still has its handle.
    fn confirm_steps(&mut self) -> Result<()> {
        if self.step_count() > self.confirmed_steps { self.finish() } else { Ok(()) }
    }

    /// Waits for every step, and returns the time in each stage since the last call; the first call starts the
    /// timing. The list is empty on a GPU without timestamp queries. The stages' names may change.
    pub fn take_stage_times(&mut self) -> Result<Vec<(&'static str, Duration)>> {
        self.read(Self::request_stage_times)
    }

    /// [`take_stage_times`](Self::take_stage_times), without waiting.
    pub fn request_stage_times(&mut self) -> Result<Ticket<Vec<(&'static str, Duration)>>> {
        self.request(Read::StageTimes, |_, reply| {
            expect_reply!(Reply::StageTimes(times) = reply);
            Ok(times)
        })
    }

    /// What the world costs on its GPU. It is `None` on the CPU, and until the world is [prepared](Self::prepare). It
    /// does not wait for the steps in flight.
    pub fn device_usage(&mut self) -> Result<Option<DeviceUsage>> {
        let ticket = self.request_device_usage()?;
        self.wait(ticket)
    }

    /// [`device_usage`](Self::device_usage), without waiting for anything.
    pub fn request_device_usage(&mut self) -> Result<Ticket<Option<DeviceUsage>>> {
        self.request(Read::Usage, |_, reply| {
            expect_reply!(Reply::Usage(usage) = reply);
            Ok(usage)
        })
    }

    /// Returns `None` on the CPU, and on a GPU until the world is prepared.
    #[cfg(test)]
    pub(crate) fn step_queue(&mut self) -> Option<&mut crate::gpu::StepQueue> {
        let simulation: &mut dyn std::any::Any = &mut *self.engine.simulation;
        simulation.downcast_mut::<crate::gpu::GpuSimulation>()?.step_queue()
    }
}

impl std::fmt::Debug for World {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("World");
        fields.field("adapter", &self.adapter()).field("step_count", &self.step_count()).finish_non_exhaustive()
    }
}
