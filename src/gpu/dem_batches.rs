//! Gathers a force model's steps into DEM batches, and keeps a few in flight. A batch may stop early, and the one
//! behind it then carries on from there, so the device is never ahead of what was planned and the host makes up the
//! difference.

use std::mem::offset_of;

use web_time::Instant;

use super::commands::count_dispatches;
use super::device_state::DeviceState;
use super::interval::Interval;
use super::skin_tuner::BatchPlan;
use super::step_queue::StepQueue;
use super::submission::{StepResult, Submission};
use crate::constants::DOUBLE_SUBSTEPS;
use crate::layout::{Counters, EditList};
use crate::model::Result;
use crate::simulation::MAX_IN_FLIGHT;

impl StepQueue {
    pub(super) async fn drive_dem(&mut self, drain: bool) -> Result<()> {
        loop {
            let (due, larger) = (self.due_dem_batch(drain), self.grown_capacity());
            let waits = if due.is_some() { larger.is_some() || self.submissions.len() == MAX_IN_FLIGHT } else { drain };
            if self.submissions.front().is_some_and(|oldest| waits || oldest.readback.is_mapped()) {
                self.retire_dem_batch().await.inspect_err(|_| self.dem_batches.open_steps = 0)?;
                continue;
            }
            match (due, larger) {
                (None, _) => return self.collect_readbacks(drain).await,
                (_, Some(capacity)) => self.grow_early(capacity),
                (Some(plan), None) => self.submit_dem_batch(plan).await?,
            }
        }
    }

    /// Plans the next DEM batch, if one is due. Steps wait until they fill a batch, unless their results or their
    /// events are wanted.
    fn due_dem_batch(&self, drain: bool) -> Option<BatchPlan> {
        let (layout, dem_batches) = (&self.device_state.layout, &self.dem_batches);
        let planned = dem_batches.substep_index + dem_batches.plans.iter().map(|plan| plan.substep_count).sum::<u32>();
        let owed = (dem_batches.open_steps * u64::from(layout.params.substeps)).saturating_sub(planned.into());
        let BatchPlan { substep_count, skin } = dem_batches.skin_tuner.plan(layout.params.body_count);
        let substep_count =
            if layout.features.events { substep_count.min(layout.params.substeps) } else { substep_count };
        let is_due = owed >= substep_count.into() || (owed > 0 && (drain || layout.features.events));
        is_due.then(|| BatchPlan { substep_count: owed.min(substep_count.into()) as u32, skin })
    }

    async fn submit_dem_batch(&mut self, plan: BatchPlan) -> Result<()> {
        let (timer, start) = (self.timer.as_ref(), Instant::now());
        let commands = self.device_state.record_dem_batch(plan)?;
        self.host_time += start.elapsed();
        self.device_state.device.compile(&commands).await;
        let start = Instant::now();
        let submission = Submission::submit(
            &mut self.device_state,
            Interval::default(),
            [&commands, &[]],
            timer,
            &mut self.staging_pool,
            &mut EditList::default(),
        )
        .await?;
        self.host_time += submission.encoded_at - start;
        self.submissions.push_back(submission);
        self.dem_batches.plans.push_back(plan);
        self.dispatches =
            (count_dispatches(&commands) * self.device_state.layout.params.substeps).div_ceil(plan.substep_count);
        Ok(())
    }

    async fn retire_dem_batch(&mut self) -> Result<()> {
        let Some((oldest, plan)) = self.submissions.pop_front().zip(self.dem_batches.plans.pop_front()) else {
            return Ok(());
        };
        let StepResult { counters, raw_events, .. } = self.receive(oldest).await?;
        self.device_state.update(self.finished, Interval::default(), &counters);
        let has_event_overflow = counters
            .list_counts
            .iter()
            .any(|page_counts| page_counts.raw_events > self.device_state.layout.params.event_capacity);
        if counters.overflow_count != 0 && !has_event_overflow && counters.substep_change == 0 {
            self.requeue_dem_batches().await?;
            self.grow_to(self.device_state.layout.params.capacity.saturating_add(counters.overflow_count)).await?;
            // A new layout starts at the beginning of a step.
            self.write_substep_index();
            return Ok(());
        }
        let substep_count = counters.stop.wrapping_sub(1).min(plan.substep_count);
        self.raw_events.extend(raw_events);
        self.count_substeps(substep_count, &counters)?;
        if counters.overflow_count != 0 {
            self.requeue_dem_batches().await?;
        }
        if has_event_overflow {
            self.grow_event_capacity(&counters);
        }
        if counters.substep_change != 0 {
            self.change_substeps(counters.substep_change == DOUBLE_SUBSTEPS);
        }
        if substep_count > 0 {
            self.dem_batches.skin_tuner.update(&counters);
        } else if !self.dem_batches.skin_tuner.shrink_skin(plan) && self.submissions.is_empty() {
            return Err(self.device_state.layout.too_many_wrenches());
        }
        Ok(())
    }

    /// The substeps halve only between steps, where the index is 0.
    fn change_substeps(&mut self, doubles: bool) {
        let doublings = self.device_state.layout.params.dem_doublings;
        self.device_state.set_dem_doublings(if doubles { doublings + 1 } else { doublings - 1 });
        self.dem_batches.substep_index *= 2;
        self.write_substep_index();
    }

    fn write_substep_index(&self) {
        let DeviceState { device, buffers, .. } = &self.device_state;
        device.write(&buffers.counters, offset_of!(Counters, substep_index), &[self.dem_batches.substep_index]);
    }

    fn count_substeps(&mut self, substep_count: u32, counters: &Counters) -> Result<()> {
        let (substep_count, substeps) =
            (self.dem_batches.substep_index + substep_count, self.device_state.layout.params.substeps);
        let steps = u64::from(substep_count / substeps);
        self.finished += steps;
        (self.dem_batches.open_steps, self.dem_batches.substep_index) =
            (self.dem_batches.open_steps.saturating_sub(steps), substep_count % substeps);
        self.check_progress(counters, self.dem_batches.substep_index)?;
        if steps > 0 {
            self.results.add_events(self.finished, std::mem::take(&mut self.raw_events));
        }
        Ok(())
    }

    /// Discards the DEM batches in flight. They were behind one that halted the device, and so did nothing.
    async fn requeue_dem_batches(&mut self) -> Result<()> {
        self.dem_batches.plans.clear();
        while let Some(submission) = self.submissions.pop_back() {
            self.receive(submission).await?;
        }
        self.device_state.set_overflow_count(0);
        self.replays += 1;
        Ok(())
    }
}
