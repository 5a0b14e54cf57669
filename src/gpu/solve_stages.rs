//! A step's solve, as a list of dispatches.
//!
//! Every island takes the first few substeps together. Each doubling of the count then adds as many again, for the
//! islands that have chosen it. Large islands go iteration by iteration, and batches take many substeps in one
//! dispatch.

use std::ops::Range;

use super::recorder::Recorder;
use crate::constants::{IslandMarks, MAX_PAGES, PLACE_AFTER_SUBSTEP, WARM_START_INTERVAL};
use crate::layout::{Iteration, Schedule};
use crate::stage::Stage;

impl Recorder<'_> {
    pub fn solve(&mut self, schedule: &Schedule) {
        self.begin(Stage::Solve);
        let min_substeps = self.layout.params.substeps;
        let count = min_substeps << self.timetable.max_doublings();
        let later_passes = self.timetable.later_passes(min_substeps);
        self.begin_pass();
        let mut waiting = 0;
        for substep in 0..count {
            self.enter_substep(substep);
            if later_passes.contains(&substep) {
                self.collide_again();
            }
            if later_passes.contains(&substep) || substep % WARM_START_INTERVAL == 0 {
                self.iteration(Schedule::WARM_START);
            }
            self.is_later_pass = false;
            self.for_running_articulations("begin_link_substep", 0);
            schedule.substep.iter().for_each(|&iteration| self.iteration(iteration));
            self.for_running_articulations("place_articulations", PLACE_AFTER_SUBSTEP);
            let end = substep + 1;
            if end == count || later_passes.contains(&end) || end - waiting == self.timetable.batch_substeps {
                self.catch_up(waiting..end);
                waiting = end;
            }
            self.sum_wall_impulses(false);
        }
        self.doublings = 0;
        self.for_running_articulations("synchronise_links", 0);
    }

    /// Tells the dispatches that follow which islands have this substep.
    fn enter_substep(&mut self, substep: u32) {
        self.doublings = (substep / self.layout.params.substeps).checked_ilog2().map_or(0, |log| log + 1);
        self.is_later_pass = substep > 0;
    }

    /// Records one iteration, for all that cannot take whole substeps in a dispatch.
    fn iteration(&mut self, iteration: Iteration) {
        self.iterate_large_islands(iteration);
        self.iterate_spanning_batches(iteration);
        if self.timetable.batch_substeps == 0 {
            self.iterate_batches(iteration);
        }
    }

    /// Takes the batches through the substeps that the large islands have had since the last call.
    fn catch_up(&mut self, substeps: Range<u32>) {
        if self.timetable.batch_substeps > 0 {
            self.enter_substep(substeps.start);
            self.is_later_pass = false;
            self.solve_batches(substeps.len() as u32);
        }
    }

    fn collide_again(&mut self) {
        self.once("begin_later_pass", 0, MAX_PAGES);
        self.for_contact_slots("update_contacts");
        self.build_manifolds();
        self.colouring();
        self.clear_order();
        self.sort_contact_slots(false, 0);
        self.begin_pass();
    }

    fn begin_pass(&mut self) {
        let params = self.layout.params;
        self.for_pages("begin_solve", 0, params.page_slots);
        if self.timetable.has(IslandMarks::MAY_HAVE_INTERNAL_EDGES) {
            self.remove_internal_edges();
        }
        if self.layout.features.bounces {
            self.impacts();
            self.sum_wall_impulses(true);
            self.for_pages("begin_solve", 1, params.page_slots);
        }
        self.begin_link_pass();
    }

    fn remove_internal_edges(&mut self) {
        let params = self.layout.params;
        self.for_pages("mark_edge_candidates", 0, params.page_slots);
        // A body on a mesh can touch hundreds of triangles.
        let on_meshes = if self.variant.shapes.has_parts() { params.capacity } else { 0 };
        for round in 0..2 {
            self.for_list("remove_internal_edges", round, |page_counts| on_meshes.max(2 * page_counts.static_contacts));
        }
    }

    fn sum_wall_impulses(&mut self, is_of_impacts: bool) {
        if self.layout.has_force_sensors {
            self.for_pages("accumulate_wall_manifolds", is_of_impacts.into(), self.layout.params.capacity);
        }
    }
}
