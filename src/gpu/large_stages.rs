//! The dispatches of one iteration over the large islands.

use super::recorder::Recorder;
use crate::constants::{COLOURS, IslandMarks, IterationFlags, SUBSTEP_LEVELS, UNCOLOURED, WORKGROUP};
use crate::layout::Iteration;

/// One workgroup solves this many manifolds sooner than a dispatch for each colour would.
const FEW_MANIFOLDS: u32 = 2048;
/// The same for the manifolds of a single colour.
const FEW_OF_A_COLOUR: u32 = 256;
/// Counts are a few steps old, so the capacity bounds what one workgroup may meet.
const MAX_CAPACITY_FOR_ONE_WORKGROUP: u32 = 1 << 20;

impl Recorder<'_> {
    pub fn iterate_large_islands(&mut self, iteration @ Iteration { kind, flags }: Iteration) {
        if self.doublings >= self.timetable.levels() {
            return;
        }
        let params = self.layout.params;
        self.variant.iteration = kind;
        let has_joints = self.layout.reservation.has_joint_rows;
        if has_joints && self.variant.colouring {
            self.joint_colours(flags);
        }
        if self.timetable.has(IslandMarks::HAS_CONTACTS) {
            self.manifold_colours(flags);
        }
        if has_joints && self.timetable.has(IslandMarks::HAS_SPLIT_JOINTS) {
            self.for_some_joints("solve_joint_colours", flags.bits() | UNCOLOURED, self.joints_with(UNCOLOURED));
        }
        let bodies = self.timetable.bodies_from(self.doublings).min(params.page_slots);
        if self.doublings == 0 {
            self.for_pages("solve_bodies", flags.bits(), params.page_slots);
        } else {
            self.for_list("solve_bodies", flags.bits(), |_| bodies);
        }
        self.iterate_articulations(iteration);
        self.variant = self.layout.variant();
    }

    fn manifold_colours(&mut self, flags: IterationFlags) {
        // About this share of the large islands' bodies has substeps left.
        let share = self.timetable.bodies_from(self.doublings) as f32 / self.timetable.bodies_from(0) as f32;
        let running = |count: u32| (count as f32 * share) as u32;
        let first = if self.variant.colouring { 0 } else { UNCOLOURED };
        let tail = self.first_of_thin_tail(running).filter(|_| self.variant.colouring);
        for colour in first..tail.unwrap_or(UNCOLOURED + 1) {
            self.for_list("solve_colours", flags.bits() | colour, |page_counts| {
                running(page_counts.by_colour[colour as usize])
            });
        }
        if let Some(colour) = tail {
            self.once("solve_colours", (flags | IterationFlags::AND_LATER_COLOURS).bits() | colour, WORKGROUP);
        }
    }

    /// The colour from which on one workgroup solves all the rest. Low colours are preferred, so the high ones are
    /// short or empty.
    fn first_of_thin_tail(&self, running: impl Fn(u32) -> u32) -> Option<u32> {
        let ([only], true) = (self.list_counts, self.device.kernels.are_coherent) else { return None };
        if self.has_few_bodies() {
            return Some(0);
        }
        if self.layout.params.capacity > MAX_CAPACITY_FOR_ONE_WORKGROUP {
            return None;
        }
        let counts = only.by_colour.map(running);
        if counts.iter().sum::<u32>() <= FEW_MANIFOLDS {
            return Some(0);
        }
        (0..=UNCOLOURED).rev().take_while(|&colour| counts[colour as usize] <= FEW_OF_A_COLOUR).last()
    }

    fn joint_colours(&mut self, flags: IterationFlags) {
        let is_few = self.layout.params.joint_count <= FEW_MANIFOLDS / 4 || self.has_few_bodies();
        if is_few && self.device.kernels.are_coherent {
            return self.once("solve_joint_colours", (flags | IterationFlags::AND_LATER_COLOURS).bits(), WORKGROUP);
        }
        for colour in 0..self.layout.params.joint_colours.min(COLOURS) {
            self.for_some_joints("solve_joint_colours", flags.bits() | colour, self.joints_with(colour));
        }
    }

    /// The last known count of the joints that have this colour and have substeps left.
    fn joints_with(&self, colour: u32) -> u32 {
        let keys = &self.joint_key_counts[(colour * SUBSTEP_LEVELS) as usize..];
        keys[..(SUBSTEP_LEVELS - self.doublings) as usize].iter().sum()
    }

    /// Whether few bodies have substeps left. The device halts a step in which they have become many.
    fn has_few_bodies(&self) -> bool {
        self.doublings >= self.timetable.few_from()
    }
}
