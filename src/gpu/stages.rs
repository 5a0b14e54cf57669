//! One step, as a list of dispatches.

use std::mem::offset_of;

use super::buffers::CHAIN_HEADS;
use super::recorder::Recorder;
use super::timing::Stage;
use crate::layout::{Control, Shapes, Sweep};
use crate::{
    ALL_COLOURS, BLEND_CHUNK, COLOUR_ROUNDS, COLOURS, ENDS_SUBSTEP, MANIFOLD_CHUNKS, MAX_PAGES, REBOUND, UNCOLOURED,
    WORKGROUP,
};

/// The parts of the counting sorts' table.
pub(super) const CELLS: u32 = 0;
const ORDER: u32 = 1;

/// One workgroup sweeps this many manifolds sooner than a dispatch for each colour would.
const FEW_COLOURED: u32 = 2048;

#[derive(Clone, Copy, Default)]
pub(super) struct EditCounts {
    pub bodies: u32,
    /// Whether any is for every body.
    pub common: bool,
    pub joints: u32,
}

/// What only some steps do.
#[derive(Clone, Copy)]
pub(super) struct Extras {
    pub edits: EditCounts,
    pub try_sleep: bool,
    pub repack: bool,
}

impl Recorder<'_> {
    pub fn step(&mut self, sweeps: &[Sweep], extras: Extras) {
        self.clear_counters();
        self.edits(extras.edits);
        self.broadphase();
        self.narrowphase();
        self.colouring();
        self.sleep(extras.try_sleep);
        self.order(extras.repack);
        self.solve(sweeps);
        self.finish();
    }

    pub fn clear_counters(&mut self) {
        let Self { buffers, plan, .. } = *self;
        self.clear(&buffers.control, offset_of!(Control, occupied_levels) as u64..buffers.control.size());
        self.clear(&buffers.table, 0..4 * u64::from(plan.params.first_tie));
        if self.variant.shapes.has_parts() {
            for page in &buffers.pages {
                self.clear(&page.chains, 0..4 * u64::from(CHAIN_HEADS * plan.params.capacity));
            }
        }
    }

    pub fn edits(&mut self, counts: EditCounts) {
        self.begin(Stage::Edits);
        if counts.bodies > 0 {
            let threads = if counts.common { self.plan.params.body_count } else { counts.bodies };
            self.once("apply_edits", counts.common.into(), threads);
        }
        if counts.joints > 0 {
            self.once("apply_joint_edits", 0, counts.joints);
        }
    }

    pub fn broadphase(&mut self) {
        self.begin(Stage::Bounds);
        self.for_bodies("update_bounds");
        self.begin(Stage::Broadphase);
        self.for_bodies("count_cells");
        self.scan(CELLS);
        self.for_bodies("fill_cells");
        self.for_bodies("search");
        if self.variant.shapes.has_parts() {
            self.for_records("link_parts");
            self.for_records("walk_parts");
        }
        self.for_list("admit_pairs", 0, |tally| tally.found + tally.found_parts);
        if self.variant.shapes.has_parts() {
            self.for_records("check_parts");
        }
    }

    fn narrowphase(&mut self) {
        self.begin(Stage::Narrowphase);
        if self.plan.params.joint_count > 0 {
            self.for_joints("link_joints");
            self.for_records("mute_pairs");
        }
        if self.variant.grips {
            self.for_records("blend_materials");
        }
        self.for_records("refresh_pairs");
        self.rebuild();
        if self.variant.grips {
            self.for_records("choose_friction");
        }
    }

    pub fn rebuild(&mut self) {
        if self.variant.shapes.has_footprints() {
            self.for_list("rebuild_boxes", 0, |tally| tally.stale);
        }
        if self.variant.shapes >= Shapes::Convex {
            self.for_records("rebuild_convex");
        }
    }

    fn colouring(&mut self) {
        self.begin(Stage::Colouring);
        if self.variant.colouring {
            for round in 0..COLOUR_ROUNDS {
                self.for_list("place_bids", round, |tally| tally.pending);
                self.for_list("claim_colours", round, |tally| tally.pending);
            }
        }
    }

    fn sleep(&mut self, try_sleep: bool) {
        self.begin(Stage::Sleep);
        if self.plan.params.rest_steps == 0 {
            return;
        }
        self.for_bodies("wake_islands");
        if try_sleep {
            self.for_records("join_islands");
            self.for_joints("join_jointed");
            self.for_bodies("survey_islands");
            self.for_bodies("fall_asleep");
        }
    }

    pub fn order(&mut self, repack: bool) {
        self.begin(Stage::Order);
        self.for_joints("count_joints");
        self.for_joints("order_joints");
        let capacity = self.plan.params.capacity;
        self.for_pages("count_order", repack.into(), capacity);
        self.scan(ORDER);
        self.for_pages("fill_order", repack.into(), capacity);
        if !repack {
            return;
        }
        let chunks = if self.variant.shapes.has_footprints() { BLEND_CHUNK } else { MANIFOLD_CHUNKS };
        let chunks = (0..chunks).chain(self.variant.grips.then_some(BLEND_CHUNK));
        for page in 0..self.plan.params.page_count {
            for chunk in chunks.clone().rev() {
                self.dispatch("lift_chunks", page, chunk, capacity);
                self.dispatch("place_chunks", page, chunk, capacity);
            }
        }
        self.for_records("finish_repack");
    }

    fn solve(&mut self, sweeps: &[Sweep]) {
        self.begin(Stage::Solve);
        let plan = self.plan;
        self.for_pages("begin_solve", 0, plan.params.page_slots);
        self.smooth_seams();
        for sweep in sweeps.iter().filter(|sweep| sweep.is_needed(plan.solver, plan.features)) {
            self.variant.sweep = sweep.kind;
            let has_joints = plan.params.joint_count > 0 && sweep.kind != REBOUND;
            if has_joints && self.variant.colouring {
                self.joint_colours(sweep.flags);
            }
            self.manifold_colours(sweep.flags);
            if has_joints && (plan.params.joint_colours > COLOURS || !self.variant.colouring) {
                self.for_some_joints("sweep_joints", sweep.flags | UNCOLOURED, self.joint_tallies[COLOURS as usize]);
            }
            self.for_pages("sweep_bodies", sweep.flags, plan.params.page_slots);
            if plan.has_gauges && sweep.kind != REBOUND && sweep.flags & ENDS_SUBSTEP != 0 {
                self.for_records("weigh_manifolds");
            }
        }
        self.variant = plan.variant();
        if plan.has_gauges {
            self.for_pages("weigh_manifolds", 1, plan.params.capacity);
        }
    }

    fn smooth_seams(&mut self) {
        self.for_pages("survey_seams", 0, self.plan.params.page_slots);
        // A body on a mesh can touch hundreds of triangles.
        let on_meshes = if self.variant.shapes.has_parts() { self.plan.params.capacity } else { 0 };
        for round in 0..2 {
            self.for_list("judge_seams", round, |tally| on_meshes.max(2 * tally.anchored));
        }
    }

    fn manifold_colours(&mut self, flags: u32) {
        if self.variant.colouring && self.has_few_manifolds() {
            return self.once("sweep_colours", flags | ALL_COLOURS, WORKGROUP);
        }
        if self.variant.colouring {
            for colour in 0..COLOURS {
                self.for_list("sweep_colours", flags | colour, |tally| tally.coloured / COLOURS);
            }
        }
        self.for_list("sweep_colours", flags | UNCOLOURED, |tally| tally.uncoloured);
    }

    fn joint_colours(&mut self, flags: u32) {
        if self.plan.params.joint_count <= FEW_COLOURED / 4 && self.device.kernels.are_coherent {
            return self.once("sweep_joints", flags | ALL_COLOURS, WORKGROUP);
        }
        for colour in 0..self.plan.params.joint_colours.min(COLOURS) {
            self.for_some_joints("sweep_joints", flags | colour, self.joint_tallies[colour as usize]);
        }
    }

    fn finish(&mut self) {
        self.begin(Stage::Finish);
        self.for_bodies("stop_at_scenery");
        self.for_bodies("finish_step");
        self.for_joints("finish_joints");
        self.give_notices();
    }

    pub fn give_notices(&mut self) {
        if self.plan.features.events {
            if self.variant.shapes.has_parts() {
                self.for_records("link_touches");
            }
            self.for_records("report_events");
        }
        self.for_pages("remove_strays", 0, self.plan.params.page_slots);
        self.once("hold_for_notices", 0, MAX_PAGES);
    }

    /// The count is a few steps old, so the capacity bounds what one workgroup may meet when a world wakes up.
    fn has_few_manifolds(&self) -> bool {
        let is_bounded = self.plan.params.capacity <= 32 * FEW_COLOURED;
        matches!(self.tallies, [only] if only.coloured + only.uncoloured <= FEW_COLOURED && is_bounded)
            && self.device.kernels.are_coherent
    }

    pub fn scan(&mut self, part: u32) {
        let threads = self.plan.table_blocks()[part as usize] * WORKGROUP;
        self.once("total_blocks", part, threads);
        self.once("scan_blocks", part, threads);
    }
}
