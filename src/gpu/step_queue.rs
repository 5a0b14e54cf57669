//! Keeps a few steps in flight, and replays those that ran out of contact slots or of substeps.

use std::collections::VecDeque;
use std::time::Duration;

use web_time::Instant;

use super::body_readbacks::BodyReadbacks;
use super::commands::count_dispatches;
use super::device::Device;
use super::device_state::DeviceState;
use super::interval::Interval;
use super::readback::StagingPool;
use super::reservation::Reservation;
use super::skin_tuner::{BatchPlan, SkinTuner};
use super::submission::{StepResult, Submission};
use super::timing::Timer;
use crate::layout::{Counters, EditList, Features, JointEdit, Query, RawEvent, State};
use crate::model::{Error, Result, Settings};
use crate::simulation::{MAX_IN_FLIGHT, Results};

pub(crate) struct StepQueue {
    pub device_state: DeviceState,
    /// Edits made since the last step was asked for.
    pub edits: EditList,
    /// The edits of each step that was asked for and is not yet all submitted.
    backlog: VecDeque<EditList>,
    /// The interval of the backlog's first step that is to be submitted next.
    next: Interval,
    pub(super) submissions: VecDeque<Submission>,
    /// The counters of that interval, if it has begun and halted for lack of substeps.
    unfinished: Option<Box<Counters>>,
    /// A force model has this in place of the backlog.
    pub(super) dem_batches: DemBatches,
    pub(super) staging_pool: StagingPool,
    body_readbacks: BodyReadbacks,
    pub results: Results,
    /// The events of the step that has partly come back.
    pub(super) raw_events: Vec<RawEvent>,
    /// The count of steps that are known to have finished.
    pub(super) finished: u64,
    pub(super) timer: Option<Timer>,
    /// Whether the device had no memory to spare when it was last asked for more than was needed.
    is_out_of_memory: bool,
    pub dispatches: u32,
    pub replays: u32,
    /// The time spent on recording and encoding steps.
    pub host_time: Duration,
}

/// A force model's steps, which `dem_batches.rs` submits.
#[derive(Default)]
pub(super) struct DemBatches {
    /// Steps that were asked for and are not known to have finished.
    pub open_steps: u64,
    /// The finished substeps of the first open step.
    pub substep_index: u32,
    /// The plan of each submission in flight.
    pub plans: VecDeque<BatchPlan>,
    pub skin_tuner: SkinTuner,
}

impl StepQueue {
    /// Uploads a state and compiles its kernels. The joints that are `waiting` get slots too.
    pub async fn new(
        device: &Device,
        state: &State,
        waiting: &[JointEdit],
        settings: &Settings,
        reservation: Reservation,
    ) -> Result<Self> {
        let mut device_state = DeviceState::new(device, state, waiting, settings, reservation, 1).await?;
        device_state.warm_up().await?;
        Ok(Self {
            device_state,
            edits: EditList::default(),
            backlog: VecDeque::new(),
            next: Interval::default(),
            submissions: VecDeque::new(),
            unfinished: None,
            dem_batches: DemBatches::default(),
            staging_pool: StagingPool::default(),
            body_readbacks: BodyReadbacks::default(),
            results: Results::default(),
            raw_events: Vec::new(),
            finished: state.step,
            timer: None,
            is_out_of_memory: false,
            dispatches: 0,
            replays: 0,
            host_time: Duration::ZERO,
        })
    }

    pub fn step_count(&self) -> u64 {
        let queued = (self.steps_in_flight() + self.backlog.len()) as u64;
        self.finished + if self.device_state.settings.is_force_model() { self.dem_batches.open_steps } else { queued }
    }

    /// Counts the unfinished steps whose last interval has been submitted.
    fn steps_in_flight(&self) -> usize {
        self.submissions.iter().filter(|submission| submission.interval.ends_step()).count()
    }

    pub fn has_slot(&self, id: u32) -> bool {
        (id as usize) < self.device_state.slots.of_id.len()
    }

    /// Whether every step has finished.
    pub fn is_drained(&self) -> bool {
        self.submissions.is_empty() && self.step_count() == self.finished
    }

    /// Whether every step has finished and every edit has been applied.
    pub fn is_finished(&self) -> bool {
        self.is_drained() && self.edits.is_empty()
    }

    pub fn has(&self, features: Features) -> bool {
        self.device_state.layout.features.with(features) == self.device_state.layout.features
    }

    /// Whether these features can be enabled without laying the buffers out afresh.
    pub fn has_buffers_for(&self, features: Features) -> bool {
        let layout = &self.device_state.layout;
        let (wanted, reserved) = (layout.features.with(features), layout.reservation.features.shapes);
        reserved.is_multi_point() >= wanted.shapes.is_multi_point()
            && reserved.has_parts() >= wanted.shapes.has_parts()
            && layout.has_material_columns() >= wanted.extended_friction
            && layout.has_cohesion_columns() >= wanted.cohesion
            && layout.features.transmissions == wanted.transmissions
    }

    /// New features need [their buffers](Self::has_buffers_for), and no step in flight.
    pub fn enable(&mut self, features: Features) -> Result<()> {
        if self.has(features) {
            return Ok(());
        }
        let DeviceState { device, buffers, layout, .. } = &mut self.device_state;
        layout.enable(layout.features.with(features));
        device.catch_errors(|| {
            buffers.write_params(device, &layout.params);
            Ok(())
        })
    }

    /// Pending until the step has been submitted. A force model's may instead be left to fill a DEM batch.
    pub async fn step(&mut self) -> Result<()> {
        if self.device_state.settings.is_force_model() {
            // Only a device that has caught up is known to be between two steps.
            if !self.edits.is_empty() {
                self.finish().await?;
            }
            self.dem_batches.open_steps += 1;
            return self.drive_dem(false).await;
        }
        if self.edits.len() > self.device_state.max_edits(&self.edits.bodies) {
            self.finish().await?;
        }
        self.backlog.push_back(std::mem::take(&mut self.edits));
        self.drive(false).await
    }

    /// Makes sure that what is submitted next comes after every step. Only a force model has to wait for that.
    pub async fn submit_steps(&mut self) -> Result<()> {
        if self.device_state.settings.is_force_model() { self.drive(true).await } else { Ok(()) }
    }

    /// Like [`submit_steps`](Self::submit_steps), for work that is not submitted again after a replay. A divided step
    /// can halt with its bodies at different times, so that has to finish too.
    pub async fn submit_whole_steps(&mut self) -> Result<()> {
        let is_divided = self.submissions.iter().any(|submission| submission.interval.doublings > 0);
        if is_divided { self.drive(true).await } else { self.submit_steps().await }
    }

    /// The states of these bodies after the last step so far will come to the results.
    pub async fn request_bodies(&mut self, ticket: u64, ids: Vec<u32>) -> Result<()> {
        self.submit_steps().await?;
        let (step, submitted) = (self.step_count(), self.finished + self.steps_in_flight() as u64);
        self.body_readbacks.request(&mut self.device_state, ticket, step, submitted, ids, None).await
    }

    /// The same for the next step, with the hits of these casts.
    pub async fn request_casts(&mut self, ticket: u64, ids: Vec<u32>, casts: Vec<Query>) -> Result<()> {
        self.device_state.check_batch(&casts)?;
        let step = self.step_count() + 1;
        self.body_readbacks.request(&mut self.device_state, ticket, step, self.finished, ids, Some(casts)).await
    }

    /// Pending until the bodies that were read behind this step, or an earlier one, have come to the results.
    pub async fn await_readbacks(&mut self, step: u64) -> Result<()> {
        while self.finished < step && !self.submissions.is_empty() {
            self.retire_oldest().await?;
            self.drive(false).await?;
        }
        self.collect_readbacks_until(step.min(self.finished), true).await
    }

    pub(super) async fn collect_readbacks(&mut self, wait: bool) -> Result<()> {
        self.collect_readbacks_until(self.finished, wait).await
    }

    async fn collect_readbacks_until(&mut self, step: u64, wait: bool) -> Result<()> {
        self.body_readbacks.send(&mut self.device_state, self.finished).await?;
        while let Some((ticket, reply)) = self.body_readbacks.collect(&self.device_state, step, wait).await? {
            self.results.replies.push_back((ticket, Ok(reply)));
        }
        self.device_state.device.check()
    }

    /// Pending until every step and edit has taken effect.
    pub async fn finish(&mut self) -> Result<()> {
        self.drive(true).await?;
        self.device_state.apply_edits(&mut self.edits).await
    }

    /// Takes in finished steps and submits queued ones. With `drain`, it is pending until all have finished.
    pub async fn drive(&mut self, drain: bool) -> Result<()> {
        if self.device_state.settings.is_force_model() {
            return self.drive_dem(drain).await;
        }
        loop {
            let larger = self.grown_capacity();
            let must_wait = larger.is_some() || self.steps_in_flight() == MAX_IN_FLIGHT;
            let waits = if self.backlog.is_empty() { drain } else { must_wait };
            if self.submissions.front().is_some_and(|oldest| waits || oldest.readback.is_mapped()) {
                self.retire_oldest().await?;
            } else if self.backlog.is_empty() {
                return self.collect_readbacks(drain).await;
            } else if let Some(capacity) = larger {
                self.grow_early(capacity);
            } else {
                self.submit_next().await?;
            }
        }
    }

    /// The capacity to grow to, if a page is nearly full. Growing before a page is full makes replays rare.
    pub(super) fn grown_capacity(&self) -> Option<u32> {
        let (layout, in_use) = (&self.device_state.layout, self.device_state.max_slots_in_use());
        layout
            .capacity_for(in_use)
            .filter(|&larger| in_use + in_use / 16 > layout.params.capacity && larger > layout.params.capacity)
            .filter(|_| !self.is_out_of_memory && self.unfinished.is_none())
    }

    pub(super) fn grow_early(&mut self, capacity: u32) {
        self.is_out_of_memory = self.device_state.grow(capacity).is_err();
    }

    /// A step that there is no memory to submit stays in the backlog.
    async fn submit_next(&mut self) -> Result<()> {
        let (step, timer) = (self.finished + self.steps_in_flight() as u64, self.timer.as_ref());
        let Some(edits) = self.backlog.front_mut() else { return Ok(()) };
        let (start, interval) = (Instant::now(), self.device_state.with_forecast(self.next));
        let commands = match &self.unfinished {
            Some(counters) => self.device_state.record_rest(step, interval, counters)?,
            None => self.device_state.record_interval(step, interval, edits)?,
        };
        let request = interval.ends_step().then(|| self.body_readbacks.record(&mut self.device_state, step + 1));
        let (behind, staging) = request.transpose()?.flatten().unzip();
        let lists = [&commands[..], behind.as_deref().unwrap_or_default()];
        self.host_time += start.elapsed();
        for list in lists {
            self.device_state.device.compile(list).await;
        }
        let start = Instant::now();
        let submission =
            Submission::submit(&mut self.device_state, interval, lists, timer, &mut self.staging_pool, edits).await?;
        self.host_time += submission.encoded_at - start;
        if let Some(staging) = staging {
            self.body_readbacks.note_sent(step + 1, submission.readback.beside(staging));
        }
        self.submissions.push_back(submission);
        (self.next, self.unfinished) = (interval.next(), None);
        self.dispatches = count_dispatches(&commands) + if interval.start > 0 { self.dispatches } else { 0 };
        if !interval.ends_step() {
            return Ok(());
        }
        self.backlog.pop_front();
        self.body_readbacks.send(&mut self.device_state, step + 1).await
    }

    /// Reads a submission's result. If that fails the state is unknown, so the device is marked as failed.
    pub(super) async fn receive(&mut self, submission: Submission) -> Result<StepResult> {
        let device = &self.device_state.device;
        let result = submission.receive(device, &mut self.staging_pool, self.timer.as_mut()).await;
        let result = result.map_err(|error| device.fail(error.to_string()))?;
        if result.counters.loop_cut != 0 { Err(Error::loop_cut()) } else { Ok(result) }
    }

    /// Some drivers hand back empty buffers, with no error.
    pub(super) fn check_progress(&self, counters: &Counters, substep_index: u32) -> Result<()> {
        if (counters.step, counters.substep_index) == (self.finished as u32, substep_index) {
            return Ok(());
        }
        Err(Error::Device { problem: format!("step {} came back as step {}", self.finished, counters.step) })
    }

    async fn retire_oldest(&mut self) -> Result<()> {
        let Some(oldest) = self.submissions.pop_front() else { return Ok(()) };
        let interval = oldest.interval;
        let StepResult { counters, raw_events, .. } = self.receive(oldest).await?;
        self.device_state.update(self.finished, interval, &counters);
        if counters.overflow_count != 0 && !interval.is_committed(&counters, self.finished) {
            self.requeue_submissions(interval).await?;
            if interval.ends_step() {
                self.backlog.push_front(EditList::default());
            }
            self.unfinished = (counters.lacks_substeps != 0).then(|| counters.clone());
            return if self.unfinished.is_some() { Ok(()) } else { self.recover(counters.overflow_count).await };
        }
        self.finished += u64::from(interval.ends_step());
        self.check_progress(&counters, if interval.ends_step() { 0 } else { interval.start + 1 })?;
        self.raw_events.extend(raw_events);
        if interval.ends_step() {
            self.results.add_events(self.finished, std::mem::take(&mut self.raw_events));
        }
        if counters.overflow_count != 0 {
            self.requeue_submissions(interval.next()).await?;
            self.grow_event_capacity(&counters);
        }
        Ok(())
    }

    pub(super) fn grow_event_capacity(&mut self, counters: &Counters) {
        let DeviceState { device, buffers, layout, .. } = &mut self.device_state;
        layout.params.event_capacity =
            2 * counters.list_counts.iter().map(|page_counts| page_counts.raw_events).max().unwrap_or(0);
        buffers.write_params(device, &layout.params);
    }

    /// Moves the submissions back to the backlog. They were behind one that halted the device, and so did nothing.
    /// `next` is the interval to go on from.
    async fn requeue_submissions(&mut self, next: Interval) -> Result<()> {
        while let Some(submission) = self.submissions.pop_back() {
            if submission.interval.ends_step() {
                self.backlog.push_front(EditList::default());
            }
            self.backlog[0] = self.receive(submission).await?.edits;
        }
        self.next = next;
        self.body_readbacks.requeue(self.finished);
        self.device_state.set_overflow_count(0);
        self.replays += 1;
        Ok(())
    }

    /// Grows the pages for a replay. The failed interval applied its edits and nothing else.
    async fn recover(&mut self, overflow_count: u32) -> Result<()> {
        let grown = self.grow_to(self.device_state.layout.params.capacity.saturating_add(overflow_count)).await;
        if grown.is_err() {
            self.give_up().await?;
        }
        grown
    }

    /// Drops the backlog's steps, but not the edits that were made between them. A step that has committed an interval
    /// ends where its bodies have got to.
    async fn give_up(&mut self) -> Result<()> {
        let kept = self.backlog.drain(..).fold(EditList::default(), EditList::then);
        self.edits = kept.then(std::mem::take(&mut self.edits));
        let has_begun = std::mem::take(&mut self.next).start > 0;
        self.body_readbacks.give_up(self.finished + u64::from(has_begun));
        if has_begun {
            self.backlog.push_back(EditList::default());
            self.next = Interval::CLOSING;
            self.submit_next().await?;
            Box::pin(self.retire_oldest()).await?;
        }
        Ok(())
    }

    pub(super) async fn grow_to(&mut self, needed: u32) -> Result<()> {
        if let Some(capacity) = self.device_state.layout.capacity_for(needed) {
            return self.device_state.grow(capacity).or_else(|_| self.device_state.grow(needed));
        }
        let pages = self.device_state.layout.split_pages(needed)?;
        self.device_state = self.device_state.with_pages(self.finished, self.next.start > 0, pages).await?;
        Ok(())
    }

    pub fn device_bytes(&self) -> u64 {
        self.device_state.buffers.all().iter().map(|buffer| buffer.size()).sum()
    }

    /// The device's time in each stage since the last call; the first call starts the timing. The list is empty on an
    /// adapter without timestamps.
    pub fn take_stage_times(&mut self) -> Vec<(&'static str, Duration)> {
        self.timer = self.timer.take().or_else(|| Timer::new(&self.device_state.device));
        self.timer.as_mut().map(Timer::take_totals).unwrap_or_default()
    }
}
