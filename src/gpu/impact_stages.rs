//! The dispatches of the impact solver. Where one workgroup can see a whole island, it loops until the island is done.
//! Elsewhere each phase of each iteration is a dispatch. Both go through one kernel, and so give the same bits.

use std::ops::Range;

use super::buffer_layout::MAX_GROUPS;
use super::commands::{Command, Dispatch, Repeat};
use super::kernels::Variant;
use super::recorder::Recorder;
use crate::constants::{
    BODY_PHASE, COLOURS, FIRST_MANIFOLD_PHASE, IslandMarks, MAX_LISTED_BODIES, SINGLE_ROUND_ITERATIONS,
    SPLIT_JOINT_PHASE, UNCOLOURED, USUAL_ROUNDS, WORKGROUP,
};
use crate::layout::{DispatchArgs, Params, impact_iterations_for};

/// The most iterations in one dispatch, for batches, for those with one-point manifolds only, and for large islands.
/// Mesa 22.3 ends a thread's loops after 65,535 turns.
const BATCH_ITERATIONS: u32 = 128;
const SPHERE_BATCH_ITERATIONS: u32 = 512;
const LARGE_ITERATIONS: u32 = 32;
/// Most impacts are over in this many iterations.
const FIRST_ITERATIONS: u32 = 16;
/// This many rounds are recorded in case they are needed, even if each phase is a dispatch.
const FEW_ROUNDS: u32 = 8;
/// A body in a pile has about this many manifolds.
const MANIFOLDS_PER_BODY: u32 = 4;

impl Recorder<'_> {
    pub fn impacts(&mut self) {
        let Params { page_count, page_batches, .. } = self.layout.params;
        let [in_pages, spanning, large] = self.timetable.impact_rounds().map(impact_iterations_for);
        if let Some(groups) = self.timetable.page_batches(self.doublings) {
            let at_once = if self.variant.shapes.is_multi_point() || self.variant.joints {
                BATCH_ITERATIONS
            } else {
                SPHERE_BATCH_ITERATIONS
            };
            for args in self.looping(0..in_pages, at_once, true) {
                for page in 0..page_count {
                    self.push_impacts(true, DispatchArgs { page, first_batch: page * page_batches, ..args }, groups);
                }
            }
        }
        if let Some(groups) = self.timetable.spanning_batches(self.doublings) {
            let first_batch = page_count * page_batches;
            let dispatch = |args| self.impact_dispatch(true, DispatchArgs { first_batch, ..args }, groups);
            self.repeat(self.phase_by_phase(true).into_iter().map(dispatch).collect(), 0..spanning, true);
        }
        if self.doublings < self.timetable.levels() {
            self.large_impacts(0..large.min(SINGLE_ROUND_ITERATIONS));
            self.large_impacts(SINGLE_ROUND_ITERATIONS..large);
        }
    }

    /// The first iterations visit every large island. The later ones visit only those that have listed themselves.
    fn large_impacts(&mut self, iterations: Range<u32>) {
        let Params { page_count, page_slots, capacity, joint_count, .. } = self.layout.params;
        let is_listed = iterations.start > 0;
        let has_joints = !is_listed || self.timetable.has(IslandMarks::HAS_LISTED_JOINTS);
        let few_contacts = match is_listed {
            true => self.timetable.has_few_listed_bodies(),
            false => page_slots <= MAX_LISTED_BODIES / 8 && capacity <= MANIFOLDS_PER_BODY * MAX_LISTED_BODIES,
        };
        let is_few = few_contacts && (!has_joints || joint_count <= MAX_LISTED_BODIES / 2);
        if is_few && page_count == 1 && self.device.kernels.are_coherent {
            let usual = impact_iterations_for(USUAL_ROUNDS).next_multiple_of(LARGE_ITERATIONS);
            let recorded = iterations.end.min(iterations.start + usual);
            for args in self.looping(iterations.start..recorded, LARGE_ITERATIONS, has_joints) {
                self.push_impacts(false, args, 1);
            }
            if recorded < iterations.end {
                let looping = self.looping(0..LARGE_ITERATIONS, LARGE_ITERATIONS, has_joints);
                let dispatches = looping.into_iter().map(|args| self.impact_dispatch(false, args, 1)).collect();
                let (iterations, end_key) = (recorded..iterations.end, self.layout.params.impacts_end_key(false));
                self.commands.push(Command::Repeat(Repeat {
                    dispatches,
                    stride: LARGE_ITERATIONS,
                    iterations,
                    end_key,
                }));
            }
            return;
        }
        let dispatch = |args: DispatchArgs| {
            let (counts, listed) = (&self.list_counts[args.page as usize], self.timetable.listed_bodies());
            let threads = match args.phases.ilog2() {
                BODY_PHASE if is_listed => self.threads_for(listed),
                BODY_PHASE => page_slots,
                FIRST_MANIFOLD_PHASE if is_listed => self.threads_for(MANIFOLDS_PER_BODY * listed),
                FIRST_MANIFOLD_PHASE => {
                    self.threads_for(counts.coloured + counts.by_colour[UNCOLOURED as usize] + counts.static_contacts)
                }
                _ => joint_count,
            };
            self.impact_dispatch(false, args, threads.div_ceil(WORKGROUP))
        };
        self.repeat(self.phase_by_phase(has_joints).into_iter().map(dispatch).collect(), iterations, false);
    }

    /// Records the iterations, or only the first few if they are many. The rest then follow as they are needed.
    fn repeat(&mut self, dispatches: Vec<Dispatch>, Range { start, end }: Range<u32>, is_spanning: bool) {
        let recorded = if end > impact_iterations_for(FEW_ROUNDS) { FIRST_ITERATIONS } else { end };
        let end_key = self.layout.params.impacts_end_key(is_spanning);
        let repeat = Repeat { dispatches, stride: 1, iterations: recorded..end, end_key };
        self.commands.extend(repeat.commands(start..recorded));
        if recorded < end {
            self.commands.push(Command::Repeat(repeat));
        }
    }

    fn impact_phases(&self, has_joints: bool) -> Vec<u32> {
        let Params { joint_colours, joint_count, .. } = self.layout.params;
        let colours = 0..joint_colours.min(COLOURS) * u32::from(has_joints && self.variant.colouring);
        let split_joints = (has_joints && joint_count > 0).then_some(SPLIT_JOINT_PHASE);
        colours.chain([FIRST_MANIFOLD_PHASE]).chain(split_joints).chain([BODY_PHASE]).collect()
    }

    /// The arguments of dispatches that each take up to `at_once` whole iterations.
    fn looping(&self, iterations: Range<u32>, at_once: u32, has_joints: bool) -> Vec<DispatchArgs> {
        let (phases, end) = (self.impact_phases(has_joints).iter().map(|phase| 1 << phase).sum(), iterations.end);
        let args = |item| DispatchArgs { item, substeps: at_once.min(end - item), phases, ..DispatchArgs::default() };
        iterations.step_by(at_once as usize).map(args).collect()
    }

    /// The arguments of one iteration's dispatches, for each phase and page. Joints have no pages.
    fn phase_by_phase(&self, has_joints: bool) -> Vec<DispatchArgs> {
        let for_pages = |phase: u32| {
            let is_paged = [FIRST_MANIFOLD_PHASE, BODY_PHASE].contains(&phase);
            let args = DispatchArgs { substeps: 1, phases: 1 << phase, ..DispatchArgs::default() };
            (0..if is_paged { self.layout.params.page_count } else { 1 }).map(move |page| DispatchArgs { page, ..args })
        };
        self.impact_phases(has_joints).into_iter().flat_map(for_pages).collect()
    }

    fn impact_dispatch(&self, on_chip: bool, args: DispatchArgs, groups: u32) -> Dispatch {
        Dispatch {
            kernel: "solve_impacts",
            variant: Variant { on_chip, ..self.variant },
            args: DispatchArgs { is_later_pass: self.is_later_pass.into(), ..args },
            groups: groups.clamp(1, MAX_GROUPS),
        }
    }

    fn push_impacts(&mut self, on_chip: bool, args: DispatchArgs, groups: u32) {
        self.commands.push(Command::Dispatch(self.impact_dispatch(on_chip, args, groups)));
    }
}
