//! Gathers a force model's steps into legs, and keeps a few in flight. A leg may stop early, and the one behind it then
//! carries on from there, so the device is never ahead of what was planned and the host makes up the difference.

use std::collections::VecDeque;
use std::mem::offset_of;
use std::time::Instant;

use super::commands::count_dispatches;
use super::flight::{Flight, Landing};
use super::interval::Interval;
use super::pacing::{Pacing, Stride};
use super::simulation::{MAX_IN_FLIGHT, Simulation};
use crate::layout::{Batch, Control};
use crate::model::Result;

#[derive(Default)]
pub(super) struct Legs {
    /// Steps that were asked for and are not known to have finished.
    pub open_steps: u64,
    /// Of the first of those, the substeps that have.
    tick: u32,
    /// One for each flight.
    strides: VecDeque<Stride>,
    pacing: Pacing,
}

impl Simulation {
    pub(super) fn pump_legs(&mut self, drain: bool) -> Result<()> {
        loop {
            let (due, roomier) = (self.due_leg(drain), self.roomier_capacity());
            let waits = if due.is_some() { roomier.is_some() || self.flights.len() == MAX_IN_FLIGHT } else { drain };
            if self.flights.front().is_some_and(|oldest| waits || oldest.parcel.has_landed()) {
                self.retire_leg().inspect_err(|_| self.legs.open_steps = 0)?;
                continue;
            }
            match (due, roomier) {
                (None, _) => return self.collect_readings(drain),
                (_, Some(capacity)) => self.grow_early(capacity),
                (Some(stride), None) => self.submit_leg(stride)?,
            }
        }
    }

    /// Steps wait until they fill a leg, unless their results or their events are wanted.
    fn due_leg(&self, drain: bool) -> Option<Stride> {
        let (plan, legs) = (&self.resident.plan, &self.legs);
        let planned = legs.tick + legs.strides.iter().map(|stride| stride.ticks).sum::<u32>();
        let owed = (legs.open_steps * u64::from(plan.params.substeps)).saturating_sub(planned.into());
        let Stride { ticks, leash } = legs.pacing.stride(plan.params.body_count);
        let ticks = if plan.features.events { ticks.min(plan.params.substeps) } else { ticks };
        let is_due = owed >= ticks.into() || (owed > 0 && (drain || plan.features.events));
        is_due.then(|| Stride { ticks: owed.min(ticks.into()) as u32, leash })
    }

    fn submit_leg(&mut self, stride: Stride) -> Result<()> {
        let (timer, start) = (self.timer.as_ref(), Instant::now());
        let commands = self.resident.record_leg(stride)?;
        let flight = Flight::submit(
            &mut self.resident,
            Interval::default(),
            &commands,
            timer,
            &mut self.depot,
            &mut Batch::default(),
        )?;
        self.host_time += flight.encoded_at - start;
        self.flights.push_back(flight);
        self.legs.strides.push_back(stride);
        self.dispatches = (count_dispatches(&commands) * self.resident.plan.params.substeps).div_ceil(stride.ticks);
        Ok(())
    }

    fn retire_leg(&mut self) -> Result<()> {
        let Some((oldest, stride)) = self.flights.pop_front().zip(self.legs.strides.pop_front()) else { return Ok(()) };
        let Landing { control, notices, .. } = self.land(oldest)?;
        self.resident.note(self.finished, Interval::default(), &control);
        let is_held = control.tallies.iter().any(|tally| tally.notices > self.resident.plan.params.notice_room);
        if control.shortfall != 0 && !is_held {
            self.recall_legs()?;
            self.make_room(self.resident.plan.params.capacity.saturating_add(control.shortfall))?;
            // A new layout starts at the beginning of a step.
            self.resident.device.write(&self.resident.buffers.control, offset_of!(Control, tick), &[self.legs.tick]);
            return Ok(());
        }
        let ticks = control.stop.wrapping_sub(1).min(stride.ticks);
        self.notices.extend(notices);
        self.count_ticks(ticks, &control)?;
        if is_held {
            self.recall_legs()?;
            self.make_room_for_notices(&control);
        }
        if ticks > 0 {
            self.legs.pacing.note(&control);
        } else if !self.legs.pacing.rein_in(stride) && self.flights.is_empty() {
            return Err(self.resident.plan.too_many_efforts());
        }
        Ok(())
    }

    fn count_ticks(&mut self, ticks: u32, control: &Control) -> Result<()> {
        let (ticks, substeps) = (self.legs.tick + ticks, self.resident.plan.params.substeps);
        let steps = u64::from(ticks / substeps);
        self.finished += steps;
        (self.legs.open_steps, self.legs.tick) = (self.legs.open_steps.saturating_sub(steps), ticks % substeps);
        self.check_progress(control, self.legs.tick)?;
        if steps > 0 {
            self.inbox.add_notices(self.finished, std::mem::take(&mut self.notices));
        }
        Ok(())
    }

    /// The legs behind one that halted the device did nothing at all.
    fn recall_legs(&mut self) -> Result<()> {
        self.legs.strides.clear();
        while let Some(flight) = self.flights.pop_back() {
            self.land(flight)?;
        }
        self.resident.set_shortfall(0);
        self.replays += 1;
        Ok(())
    }
}
