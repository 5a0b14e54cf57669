//! A step's solve, as a list of dispatches.
//!
//! Every island takes the first few substeps together. Each doubling of the count then adds as many again, for the
//! islands that have chosen it. Large islands go sweep by sweep, and batches take many substeps in one dispatch.

use std::ops::Range;

use super::recorder::Recorder;
use super::timing::Stage;
use crate::layout::{Schedule, Sweep};
use crate::{MAX_PAGES, MAY_HAVE_SEAMS, WARM_START_INTERVAL};

impl Recorder<'_> {
    pub fn solve(&mut self, schedule: &Schedule) {
        self.begin(Stage::Solve);
        let least = self.plan.params.substeps;
        let count = least << self.timetable.most_doublings();
        let later_passes = self.timetable.later_passes(least);
        let ends_pass =
            |end: u32| later_passes.contains(&end) || (end.is_multiple_of(least) && (end / least).is_power_of_two());
        self.begin_pass();
        let mut waiting = 0;
        for substep in 0..count {
            self.enter(substep);
            if later_passes.contains(&substep) {
                self.collide_again();
            }
            if later_passes.contains(&substep) || substep % WARM_START_INTERVAL == 0 {
                self.sweep(Schedule::WARM_START);
            }
            self.is_later_pass = false;
            schedule.substep.iter().for_each(|&sweep| self.sweep(sweep));
            let end = substep + 1;
            let restitution = if ends_pass(end) { &schedule.restitution[..] } else { &[] };
            restitution.iter().for_each(|&sweep| self.sweep(sweep));

            if end == count || later_passes.contains(&end) || end - waiting == self.timetable.batch_substeps {
                self.catch_up(
                    waiting..end,
                    if (waiting + 1..=end).any(ends_pass) { &schedule.restitution } else { &[] },
                );
                waiting = end;
            }
            self.weigh(false);
            if !restitution.is_empty() {
                self.weigh(true);
            }
        }
        self.doublings = 0;
    }

    /// Says in the tasks that follow which islands have this substep.
    fn enter(&mut self, substep: u32) {
        self.doublings = (substep / self.plan.params.substeps).checked_ilog2().map_or(0, |log| log + 1);
        self.is_later_pass = substep > 0;
    }

    /// For all that cannot take whole substeps in a dispatch.
    fn sweep(&mut self, sweep: Sweep) {
        self.sweep_large_islands(sweep);
        self.sweep_spanning_batches(sweep);
        if self.timetable.batch_substeps == 0 {
            self.sweep_batches(sweep);
        }
    }

    /// Takes the batches through the substeps that the large islands have had since the last call.
    fn catch_up(&mut self, substeps: Range<u32>, restitution: &[Sweep]) {
        if self.timetable.batch_substeps > 0 {
            self.enter(substeps.start);
            self.is_later_pass = false;
            self.solve_batches(substeps.len() as u32);
            restitution.iter().for_each(|&sweep| self.sweep_batches(sweep));
        }
    }

    fn collide_again(&mut self) {
        self.once("begin_later_pass", 0, MAX_PAGES);
        self.for_records("refresh_pairs");
        self.rebuild();
        self.colouring();
        self.clear_order();
        self.sort_records(false, 0);
        self.begin_pass();
    }

    fn begin_pass(&mut self) {
        let params = self.plan.params;
        self.for_pages("begin_solve", 0, params.page_slots);
        if !self.timetable.has(MAY_HAVE_SEAMS) {
            return;
        }
        self.for_pages("survey_seams", 0, params.page_slots);
        // A body on a mesh can touch hundreds of triangles.
        let on_meshes = if self.variant.shapes.has_parts() { params.capacity } else { 0 };
        for round in 0..2 {
            self.for_list("judge_seams", round, |tally| on_meshes.max(2 * tally.anchored));
        }
    }

    fn weigh(&mut self, is_rebound: bool) {
        if self.plan.has_gauges {
            self.for_pages("weigh_manifolds", is_rebound.into(), self.plan.params.capacity);
        }
    }
}
