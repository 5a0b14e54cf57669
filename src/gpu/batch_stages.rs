//! The dispatches that solve small islands on chip.

use super::kernels::Variant;
use super::recorder::Recorder;
use crate::layout::{Sweep, Task};
use crate::{BIASED, BODY_PHASE, COLOURS, FIRST_MANIFOLD_PHASE, REBOUND, SPLIT_JOINT_PHASE};

const ALL_PHASES: u32 = u32::MAX;

impl Recorder<'_> {
    pub fn solve_batches(&mut self, substeps: u32) {
        self.for_page_batches(Task { substeps, sweep_kind: BIASED, ..Task::default() });
    }

    pub fn sweep_batches(&mut self, Sweep { kind, flags }: Sweep) {
        self.for_page_batches(Task { item: flags, sweep_kind: kind, ..Task::default() });
    }

    fn for_page_batches(&mut self, task: Task) {
        let Some(groups) = self.timetable.page_batches(self.doublings) else { return };
        for page in 0..self.plan.params.page_count {
            let first_batch = page * self.plan.params.page_batches;
            self.on_chip(Task { page, first_batch, phases: ALL_PHASES, ..task }, groups);
        }
    }

    /// A dispatch sees one page, so a batch whose islands span several takes a dispatch for each phase and page. It
    /// still goes through the batches' kernel, because another might round differently, and pages must change no
    /// result.
    pub fn sweep_spanning_batches(&mut self, Sweep { kind, flags }: Sweep) {
        let Some(groups) = self.timetable.spanning_batches(self.doublings) else { return };
        let params = self.plan.params;
        let first_batch = params.page_count * params.page_batches;
        let joint_colours = if kind == REBOUND { 0 } else { params.joint_colours };
        for phase in 0..=BODY_PHASE {
            let pages = match phase {
                ..FIRST_MANIFOLD_PHASE => u32::from(self.variant.colouring && phase < joint_colours),
                SPLIT_JOINT_PHASE => u32::from(joint_colours > 0),
                _ if phase < FIRST_MANIFOLD_PHASE + COLOURS && !self.variant.colouring => 0,
                _ => params.page_count,
            };
            for page in 0..pages {
                let task =
                    Task { page, item: flags, first_batch, sweep_kind: kind, phases: 1 << phase, ..Task::default() };
                self.on_chip(task, groups);
            }
        }
    }

    fn on_chip(&mut self, task: Task, groups: u32) {
        let sweep = if task.sweep_kind == REBOUND { REBOUND } else { BIASED };
        let variant = Variant { on_chip: true, sweep, ..self.variant };
        self.push("solve_batches", variant, Task { doublings: self.doublings, ..task }, groups);
    }
}
