//! Keeps a few steps in flight, and replays those that ran out of room.

use std::collections::VecDeque;
use std::time::Duration;

use super::device::Device;
use super::flight::{Flight, staging_buffer};
use super::kernels::Kernels;
use super::resident::Resident;
use super::timing::Timer;
use crate::layout::{Body, Control, Edit, Mover, Partial, Region, State};
use crate::model::{Error, Result, Settings};

const MAX_IN_FLIGHT: usize = 3;

pub(crate) struct Simulation {
    settings: Settings,
    pub(super) resident: Resident,
    /// Edits made since the last step was asked for.
    edits: Vec<Edit>,
    /// The edits of each step that was asked for and is not yet submitted.
    backlog: VecDeque<Vec<Edit>>,
    pub(super) flights: VecDeque<Flight>,
    spare_staging: Vec<wgpu::Buffer>,
    /// Steps known to have finished.
    finished: u64,
    timer: Option<Timer>,
    pub dispatches: u32,
    pub replays: u32,
}

impl Simulation {
    pub fn new(device: &Device, kernels: &mut Kernels, state: &State, settings: &Settings) -> Result<Self> {
        let mut resident = Resident::new(device, state, settings, 1)?;
        resident.warm_up(kernels)?;
        Ok(Self {
            settings: settings.clone(),
            resident,
            edits: Vec::new(),
            backlog: VecDeque::new(),
            flights: VecDeque::new(),
            spare_staging: (0..MAX_IN_FLIGHT).map(|_| staging_buffer(device)).collect(),
            finished: state.step,
            timer: None,
            dispatches: 0,
            replays: 0,
        })
    }

    pub fn step_count(&self) -> u64 {
        self.finished + (self.flights.len() + self.backlog.len()) as u64
    }

    pub fn edit(&mut self, edit: Edit) {
        self.edits.push(edit);
    }

    pub fn step(&mut self, kernels: &mut Kernels) -> Result<()> {
        self.backlog.push_back(std::mem::take(&mut self.edits));
        self.resident.device.poll(wgpu::PollType::Poll)?;
        self.pump(kernels, false)
    }

    /// Waits until every step and edit has taken effect.
    pub fn finish(&mut self, kernels: &mut Kernels) -> Result<()> {
        self.pump(kernels, true)?;
        if !self.edits.is_empty() {
            self.resident.apply_edits(kernels, &std::mem::take(&mut self.edits));
        }
        self.resident.device.check()
    }

    fn pump(&mut self, kernels: &mut Kernels, drain: bool) -> Result<()> {
        loop {
            let roomier = self.roomier_capacity();
            let must_wait = roomier.is_some() || self.flights.len() == MAX_IN_FLIGHT;
            let waits = if self.backlog.is_empty() { drain } else { must_wait };
            if self.flights.front().is_some_and(|oldest| waits || oldest.has_landed()) {
                self.retire_oldest()?;
            } else if self.backlog.is_empty() {
                return self.resident.device.check();
            } else if let Some(capacity) = roomier {
                self.resident.grow(capacity)?;
            } else {
                self.submit_next(kernels);
            }
        }
    }

    /// Growing before a page is full makes replays rare.
    fn roomier_capacity(&self) -> Option<u32> {
        let (plan, in_use) = (&self.resident.plan, self.resident.most_in_use());
        plan.capacity_for(in_use)
            .filter(|&roomier| in_use + in_use / 16 > plan.params.capacity && roomier > plan.params.capacity)
    }

    fn submit_next(&mut self, kernels: &mut Kernels) {
        let Some(edits) = self.backlog.pop_front() else { return };
        let step = self.finished + self.flights.len() as u64;
        let (encoder, dispatches) = self.resident.record_step(kernels, self.timer.as_ref(), step, &edits);
        let Resident { device, buffers, .. } = &self.resident;
        let staging = self.spare_staging.pop().unwrap_or_else(|| staging_buffer(device));
        self.flights.push_back(Flight::submit(device, encoder, &buffers.control, self.timer.as_ref(), staging, edits));
        self.dispatches = dispatches;
    }

    fn land(&mut self, flight: Flight) -> Result<(Control, Vec<Edit>)> {
        let control = flight.read(&self.resident.device, self.timer.as_mut())?;
        self.spare_staging.push(flight.staging);
        Ok((control, flight.edits))
    }

    fn retire_oldest(&mut self) -> Result<()> {
        let Some(oldest) = self.flights.pop_front() else { return Ok(()) };
        let (control, _) = self.land(oldest)?;
        if control.loop_cut != 0 {
            let problem = "the driver cut a long loop short, as Mesa's older software drivers do in very dense scenes";
            return Err(Error::Device(problem.into()));
        }
        self.resident.note(&control);
        if control.shortfall != 0 {
            return self.recover(control.shortfall);
        }
        self.finished += 1;
        if control.step != self.finished as u32 {
            return Err(Error::Device(format!("step {} came back as step {}", self.finished, control.step)));
        }
        Ok(())
    }

    /// The failed step applied its edits and nothing else; the steps behind it did nothing at all.
    fn recover(&mut self, shortfall: u32) -> Result<()> {
        while let Some(flight) = self.flights.pop_back() {
            let (_, edits) = self.land(flight)?;
            self.backlog.push_front(edits);
        }
        self.backlog.push_front(Vec::new());
        self.replays += 1;
        self.resident.set_shortfall(0);
        let grown = self.make_room(self.resident.plan.params.capacity.saturating_add(shortfall));
        if grown.is_err() {
            // The steps are given up, but not the edits that were made between them.
            let kept: Vec<Edit> = self.backlog.drain(..).flatten().collect();
            self.edits.splice(..0, kept);
        }
        grown
    }

    fn make_room(&mut self, needed: u32) -> Result<()> {
        if let Some(capacity) = self.resident.plan.capacity_for(needed) {
            return self.resident.grow(capacity);
        }
        let pages = self.resident.plan.split_pages(needed)?;
        let state = self.resident.download(self.finished)?;
        self.resident = Resident::new(&self.resident.device, &state, &self.settings, pages)?;
        Ok(())
    }
}

/// Reading. Each of these needs [`finish`](Self::finish) first.
impl Simulation {
    pub fn state(&self) -> Result<State> {
        self.resident.download(self.finished)
    }

    /// By id.
    pub fn bodies(&self) -> Result<(Vec<Body>, Vec<Mover>)> {
        let Resident { device, buffers, slots, .. } = &self.resident;
        Ok((slots.read_by_id(device, &buffers.bodies)?, slots.read_by_id(device, &buffers.movers)?))
    }

    pub fn body(&self, id: u32) -> Result<(Body, Mover)> {
        let Resident { device, buffers, slots, .. } = &self.resident;
        let slot = slots.of_id[id as usize] as usize;
        Ok((device.read(&buffers.bodies, slot..slot + 1)?[0], device.read(&buffers.movers, slot..slot + 1)?[0]))
    }

    /// By id.
    pub fn swept_bounds(&self) -> Result<Vec<Region>> {
        let Resident { device, buffers, slots, .. } = &self.resident;
        Ok(slots
            .read_by_id::<crate::layout::Bounds>(device, &buffers.bounds)?
            .iter()
            .map(|bounds| bounds.swept)
            .collect())
    }

    pub fn measure(&mut self, kernels: &mut Kernels) -> Result<Vec<Partial>> {
        self.resident.measure(kernels)
    }

    /// Every body's record, in no particular order, and how many there are.
    pub fn body_buffer(&self) -> (&wgpu::Buffer, u32) {
        (&self.resident.buffers.bodies, self.resident.plan.params.body_count)
    }

    pub fn device_bytes(&self) -> u64 {
        self.resident.buffers.all().iter().map(|buffer| buffer.size()).sum()
    }

    pub fn start_timing(&mut self) {
        self.timer = Timer::new(&self.resident.device);
    }

    /// Since [`start_timing`](Self::start_timing). Empty on an adapter without timestamps.
    pub fn stage_times(&self) -> Vec<(&'static str, Duration)> {
        self.timer.as_ref().map(Timer::totals).unwrap_or_default()
    }
}
