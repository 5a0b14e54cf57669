//! The dispatches that solve small islands on chip.

use super::kernels::Variant;
use super::recorder::Recorder;
use crate::constants::{BODY_PHASE, COLOURS, FIRST_MANIFOLD_PHASE, IterationKind, SPLIT_JOINT_PHASE};
use crate::layout::{DispatchArgs, Iteration};

const ALL_PHASES: u32 = u32::MAX;

impl Recorder<'_> {
    pub fn solve_batches(&mut self, substeps: u32) {
        self.for_page_batches(DispatchArgs {
            substeps,
            iteration_kind: IterationKind::SOLVE,
            ..DispatchArgs::default()
        });
    }

    pub fn iterate_batches(&mut self, Iteration { kind, flags }: Iteration) {
        self.for_page_batches(DispatchArgs { item: flags.bits(), iteration_kind: kind, ..DispatchArgs::default() });
    }

    fn for_page_batches(&mut self, args: DispatchArgs) {
        let Some(groups) = self.timetable.page_batches(self.doublings) else { return };
        for page in 0..self.layout.params.page_count {
            let first_batch = page * self.layout.params.page_batches;
            self.on_chip(DispatchArgs { page, first_batch, phases: ALL_PHASES, ..args }, groups);
        }
    }

    /// A dispatch sees one page, so a batch whose islands span several takes a dispatch for each phase and page. It
    /// still goes through the batches' kernel, because another might round differently, and pages must change no
    /// result.
    pub fn iterate_spanning_batches(&mut self, Iteration { kind, flags }: Iteration) {
        let Some(groups) = self.timetable.spanning_batches(self.doublings) else { return };
        let params = self.layout.params;
        let first_batch = params.page_count * params.page_batches;
        let joint_colours = params.joint_colours;
        for phase in 0..=BODY_PHASE {
            let pages = match phase {
                ..FIRST_MANIFOLD_PHASE => u32::from(self.variant.colouring && phase < joint_colours),
                SPLIT_JOINT_PHASE => u32::from(joint_colours > 0),
                _ if phase < FIRST_MANIFOLD_PHASE + COLOURS && !self.variant.colouring => 0,
                _ => params.page_count,
            };
            for page in 0..pages {
                let args = DispatchArgs {
                    page,
                    item: flags.bits(),
                    first_batch,
                    iteration_kind: kind,
                    phases: 1 << phase,
                    ..DispatchArgs::default()
                };
                self.on_chip(args, groups);
            }
        }
    }

    fn on_chip(&mut self, args: DispatchArgs, groups: u32) {
        let variant = Variant { on_chip: true, ..self.variant };
        self.push("solve_batches", variant, DispatchArgs { doublings: self.doublings, ..args }, groups);
    }
}
