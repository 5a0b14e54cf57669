//! What the last steps that came back say of the work in the next. None of this changes a result.

use std::collections::VecDeque;

use bytemuck::Pod;

use super::plan::Plan;
use super::timetable::Timetable;
use crate::layout::{Control, Demand, Params, Tally};
use crate::{BATCH_BODIES, JOINT_KEYS, OPTIONAL_WORK, SUBSTEP_LEVELS};

/// A demand is remembered for this many steps. Spare substeps cost little more than their dispatches, and a replay
/// costs a wait for the device.
const MEMORY: usize = 8;

/// A step that comes back in several parts counts with the most that any of them had.
pub(super) struct Forecast {
    /// The newest first.
    demands: VecDeque<Demand>,
    /// The lengths of each page's lists, and of the joints'.
    pub tallies: Vec<Tally>,
    pub joint_tallies: [u32; JOINT_KEYS as usize],
    /// The step that those are from.
    step: Option<u64>,
}

impl Forecast {
    pub fn new(params: &Params) -> Self {
        let guess = params.capacity.min(3 * params.page_slots);
        let tally = Tally {
            found: guess,
            stale: guess,
            pending: guess,
            coloured: guess,
            by_colour: [guess / 4; _],
            central: guess / 2,
            anchored: params.page_slots,
            ..Tally::default()
        };
        Self {
            demands: VecDeque::new(),
            tallies: vec![tally; params.page_count as usize],
            joint_tallies: [params.joint_count / SUBSTEP_LEVELS; _],
            step: None,
        }
    }

    pub fn note(&mut self, step: u64, control: &Control, plan: &Plan) {
        let is_new_step = self.step.replace(step) != Some(step);
        // A step that halted has ordered nothing, so the lengths of its colours have to be guessed.
        let has_halted = control.lacks_substeps != 0;
        let bodies: u32 = control.demand.bodies.iter().sum();
        if has_halted && bodies > 2 * self.timetable(plan).bodies_from(0) {
            let guess = bodies.min(plan.params.page_slots) / 2;
            self.tallies.iter_mut().for_each(|tally| tally.by_colour = [guess; _]);
        }

        let last = self.demands.front().copied().unwrap_or_default();
        let earlier = if is_new_step { None } else { self.demands.pop_front() };
        // Optional work is never forgotten, since a single contact that comes and goes can call for it.
        let demand = larger_demand(control.demand, earlier.unwrap_or(Demand { work: last.work, ..Demand::default() }));
        self.demands.push_front(demand);
        self.demands.truncate(MEMORY);

        if has_halted {
            return;
        }
        for (tally, last) in self.tallies.iter_mut().zip(control.tallies) {
            let (stale, pending) = (last.stale.max(last.earlier_stale), last.pending.max(last.earlier_pending));
            let last = Tally { stale, pending, anchored: last.anchored.max(last.earlier_anchored), ..last };
            *tally = if is_new_step { last } else { larger(*tally, last) };
        }
        self.joint_tallies =
            if is_new_step { control.joint_tallies } else { larger(self.joint_tallies, control.joint_tallies) };
    }

    /// Until a step has come back, it has room for all the bodies to be in batches or in large islands.
    pub fn timetable(&self, plan: &Plan) -> Timetable {
        let Params { body_count, page_batches, .. } = plan.params;
        let mut guess = Demand { batches: [page_batches, 0], work: OPTIONAL_WORK, ..Demand::default() };
        guess.bodies[0] = if body_count > BATCH_BODIES { body_count } else { 0 };
        Timetable::new(self.demands.iter().copied().reduce(larger_demand).unwrap_or(guess), plan)
    }

    pub fn interval_doublings(&self) -> u32 {
        self.demands.iter().map(|demand| demand.interval_doublings).max().unwrap_or(0)
    }
}

/// Of each count in two records of counts.
fn larger<T: Pod>(mut one: T, other: T) -> T {
    let others: &[u32] = bytemuck::cast_slice(std::slice::from_ref(&other));
    let counts: &mut [u32] = bytemuck::cast_slice_mut(std::slice::from_mut(&mut one));
    counts.iter_mut().zip(others).for_each(|(count, &other)| *count = other.max(*count));
    one
}

fn larger_demand(one: Demand, other: Demand) -> Demand {
    Demand { work: one.work | other.work, ..larger(one, other) }
}
