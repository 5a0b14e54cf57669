//! A step's solve, as a list of dispatches.
//!
//! Every island takes the first few substeps together. Each doubling of the count then adds as many again, for the
//! islands that have chosen it.

use super::recorder::Recorder;
use super::stages::{CELLS, ORDER};
use super::timing::Stage;
use crate::layout::{Schedule, Sweep};
use crate::{
    ALL_COLOURS, COLOURS, MAX_PAGES, REBOUND, SCAN_BLOCK, SUBSTEP_LEVELS, UNCOLOURED, WARM_START_INTERVAL, WORKGROUP,
};

/// One workgroup sweeps this many manifolds sooner than a dispatch for each colour would.
const FEW_COLOURED: u32 = 2048;
/// In a dense pile.
const MANIFOLDS_FOR_A_BODY: f32 = 4.0;

impl Recorder<'_> {
    pub fn solve(&mut self, schedule: &Schedule) {
        self.begin(Stage::Solve);
        let least = self.plan.params.substeps;
        let later_passes = self.timetable.later_passes(least);
        self.begin_pass();
        for substep in 0..least << self.timetable.most_doublings() {
            self.doublings = (substep / least).checked_ilog2().map_or(0, |log| log + 1);
            self.is_later_pass = substep > 0;
            if later_passes.contains(&substep) {
                self.collide_again();
            }
            if later_passes.contains(&substep) || substep % WARM_START_INTERVAL == 0 {
                self.sweep(Schedule::WARM_START);
            }
            self.is_later_pass = false;
            schedule.substep.iter().for_each(|&sweep| self.sweep(sweep));
            self.weigh(false);
            let ends_pass = later_passes.contains(&(substep + 1)) || substep + 1 == least << self.doublings;
            if ends_pass && !schedule.restitution.is_empty() {
                schedule.restitution.iter().for_each(|&sweep| self.sweep(sweep));
                self.weigh(true);
            }
        }
        self.doublings = 0;
    }

    fn collide_again(&mut self) {
        self.once("begin_later_pass", 0, MAX_PAGES);
        self.for_records("refresh_pairs");
        self.rebuild();
        self.colouring();
        let [cells, order] =
            [CELLS, ORDER].map(|part| 4 * u64::from(self.plan.table_blocks()[part as usize] * SCAN_BLOCK));
        self.clear(&self.buffers.table, cells..cells + order);
        self.order(false);
        self.begin_pass();
    }

    fn begin_pass(&mut self) {
        let params = self.plan.params;
        self.for_pages("begin_solve", 0, params.page_slots);
        self.for_pages("survey_seams", 0, params.page_slots);
        // A body on a mesh can touch hundreds of triangles.
        let on_meshes = if self.variant.shapes.has_parts() { params.capacity } else { 0 };
        for round in 0..2 {
            self.for_list("judge_seams", round, |tally| on_meshes.max(2 * tally.anchored));
        }
    }

    fn sweep(&mut self, Sweep { kind, flags }: Sweep) {
        let params = self.plan.params;
        self.variant.sweep = kind;
        let has_joints = params.joint_count > 0 && kind != REBOUND;
        if has_joints && self.variant.colouring {
            self.joint_colours(flags);
        }
        self.manifold_colours(flags);
        // Only a body with four joints can send one to Jacobi, and those have four colours.
        if has_joints && (params.joint_colours >= 4 || !self.variant.colouring) {
            self.for_some_joints("sweep_joints", flags | UNCOLOURED, self.joints_with(UNCOLOURED));
        }
        if self.doublings == 0 {
            self.for_pages("sweep_bodies", flags, params.page_slots);
        } else {
            self.for_running("sweep_bodies", flags, 1.0, |_| params.page_slots);
        }
        self.variant = self.plan.variant();
    }

    fn weigh(&mut self, is_rebound: bool) {
        if self.plan.has_gauges {
            self.for_pages("weigh_manifolds", is_rebound.into(), self.plan.params.capacity);
        }
    }

    fn manifold_colours(&mut self, flags: u32) {
        if self.variant.colouring && self.has_few_manifolds() {
            return self.once("sweep_colours", flags | ALL_COLOURS, WORKGROUP);
        }
        if self.variant.colouring {
            let each = MANIFOLDS_FOR_A_BODY / COLOURS as f32;
            for colour in 0..COLOURS {
                self.for_running("sweep_colours", flags | colour, each, |tally| tally.coloured / COLOURS);
            }
        }
        self.for_running("sweep_colours", flags | UNCOLOURED, MANIFOLDS_FOR_A_BODY, |tally| tally.uncoloured);
    }

    fn joint_colours(&mut self, flags: u32) {
        let is_few = self.plan.params.joint_count <= FEW_COLOURED / 4 || self.has_few_bodies();
        if is_few && self.device.kernels.are_coherent {
            return self.once("sweep_joints", flags | ALL_COLOURS, WORKGROUP);
        }
        for colour in 0..self.plan.params.joint_colours.min(COLOURS) {
            self.for_some_joints("sweep_joints", flags | colour, self.joints_with(colour));
        }
    }

    /// As last known, of those that have substeps left.
    fn joints_with(&self, colour: u32) -> u32 {
        let keys = &self.joint_tallies[(colour * SUBSTEP_LEVELS) as usize..];
        keys[..(SUBSTEP_LEVELS - self.doublings) as usize].iter().sum()
    }

    /// The device halts a step in which they have become many.
    fn has_few_bodies(&self) -> bool {
        self.doublings >= self.timetable.few_from()
    }

    /// The count is a few steps old, so the capacity bounds what one workgroup may meet when a world wakes up.
    fn has_few_manifolds(&self) -> bool {
        let is_bounded = self.plan.params.capacity <= 32 * FEW_COLOURED;
        let [only] = self.tallies else { return false };
        ((only.coloured + only.uncoloured <= FEW_COLOURED && is_bounded) || self.has_few_bodies())
            && self.device.kernels.are_coherent
    }
}
