//! One step, as a list of dispatches.

use std::mem::offset_of;

use super::buffers::{PAIR_TABLE_HEADS, chunk_columns};
use super::recorder::Recorder;
use crate::constants::{
    BATCH_CLASSES, COLOURING_PHASES, COLOURING_WORKGROUP, EVERY_PHASE, FIRST_MATERIAL_COLUMN, ISLAND_REDUCTION_RUN,
    JOINT_KEYS, MANIFOLD_COLUMNS, MATERIAL_COLUMNS, MAX_PAGES, PLACE_AFTER_CLAMP, SCAN_BLOCK, WORKGROUP,
};
use crate::layout::{Counters, Schedule, Shapes};
use crate::stage::Stage;

/// One workgroup colours this many manifolds sooner than a dispatch for each phase would. Counts are a few steps old,
/// so the capacity bounds what it may meet.
const FEW_TO_COLOUR: u32 = 1024;
const MAX_CAPACITY_TO_COLOUR: u32 = 1 << 20;

/// The parts of the counting sorts' table.
pub(super) const CELLS: u32 = 0;
const ORDER: u32 = 1;

#[derive(Clone, Copy, Default)]
pub(super) struct EditCounts {
    pub bodies: u32,
    /// Whether any edit is for every body, or is a blast.
    pub common: bool,
    pub joints: u32,
    pub controls: u32,
}

/// What only some steps do.
#[derive(Clone, Copy)]
pub(super) struct StepOptions {
    pub edits: EditCounts,
    pub repack: bool,
}

impl Recorder<'_> {
    /// Records one interval, which is nearly always the whole step.
    pub fn interval(&mut self, schedule: &Schedule, options: StepOptions) {
        self.clear_counters();
        self.edits(options.edits);
        if self.layout.params.is_later_interval() {
            self.for_bodies("begin_interval");
            self.for_bodies("rewind_bodies");
        } else {
            self.follow_motions(0);
            self.for_articulations("pose_edited_links", 0);
        }
        self.for_articulations("find_drive_margins", 0);
        self.broadphase();
        self.narrowphase();
        self.begin(Stage::Colouring);
        self.colouring();
        self.islands();
        self.solve_islands(schedule, options.repack);
    }

    /// Takes up an interval that halted for lack of substeps. The steps behind it have cleared the table, so this fills
    /// in the grid and the table of jointed pairs again, which the end of a step needs.
    pub fn rest_of_interval(&mut self, schedule: &Schedule) {
        self.clear(&self.buffers.table, 0..4 * u64::from(self.layout.params.first_adjacency));
        self.skip([Stage::Edits, Stage::Bounds, Stage::Narrowphase, Stage::Colouring, Stage::Islands]);
        self.grid();
        if self.layout.params.joint_count > 0 {
            self.once("link_joints", 1, self.layout.params.joint_count);
        }
        self.solve_islands(schedule, false);
    }

    /// Ends a divided step.
    pub fn close_step(&mut self) {
        self.clear_counters();
        self.skip([Stage::Edits, Stage::Bounds, Stage::Broadphase, Stage::Narrowphase]);
        self.skip([Stage::Colouring, Stage::Islands, Stage::Order, Stage::Solve]);
        self.begin(Stage::Finish);
        self.for_bodies("close_step");
        self.report_events();
    }

    /// Begins stages that have no work, since a timer reads every stage.
    fn skip(&mut self, stages: impl IntoIterator<Item = Stage>) {
        stages.into_iter().for_each(|stage| self.begin(stage));
    }

    pub fn clear_counters(&mut self) {
        let Self { buffers, layout, .. } = *self;
        self.clear(&buffers.counters, offset_of!(Counters, occupied_levels) as u64..buffers.counters.size());
        self.clear(&buffers.table, 0..4 * u64::from(layout.params.first_adjacency));
        if self.variant.shapes.has_parts() {
            for page in &buffers.pages {
                self.clear(&page.pair_table, 0..4 * u64::from(PAIR_TABLE_HEADS * layout.params.capacity));
            }
        }
    }

    pub fn edits(&mut self, counts: EditCounts) {
        self.begin(Stage::Edits);
        if counts.bodies > 0 {
            let threads = if counts.common { self.layout.params.body_count } else { counts.bodies };
            self.once("apply_edits", counts.common.into(), threads);
        }
        if counts.joints > 0 {
            self.once("apply_joint_edits", 0, counts.joints);
        }
        if counts.controls > 0 {
            self.once("apply_controls", 0, counts.controls);
        }
    }

    pub fn follow_motions(&mut self, item: u32) {
        if self.variant.motions {
            self.once("follow_motions", item, self.layout.params.motion_term_count);
        }
    }

    pub fn broadphase(&mut self) {
        self.begin(Stage::Bounds);
        self.for_bodies("update_bounds");
        self.grid();
        self.for_bodies("find_new_pairs");
        if self.layout.params.planes_share_bits != 0 {
            self.for_bodies("search_all_planes");
        }
        if self.variant.shapes.has_parts() {
            self.for_contact_slots("link_parts");
            self.for_contact_slots("walk_parts");
        }
        if self.layout.params.has_kept_pairs | self.layout.params.planes_share_bits != 0 {
            self.for_contact_slots("link_kept_pairs");
        }
        self.for_list("create_contacts", 0, |page_counts| page_counts.found + page_counts.found_parts);
        if self.layout.params.is_later_interval() {
            self.join_rewound();
        }
        if self.variant.shapes.has_parts() {
            self.for_contact_slots("check_parts");
        }
    }

    fn join_rewound(&mut self) {
        self.for_contact_slots("find_rewound");
        self.for_bodies("wake_rewound");
        self.for_contact_slots("rewind_impulses");
        if self.layout.has_force_sensors {
            self.for_contact_slots("rewind_force_sensors");
        }
    }

    /// Records each kernel that only a divided step runs, so that it is compiled.
    pub fn kernels_for_intervals(&mut self) {
        self.join_rewound();
        for kernel in ["begin_interval", "rewind_bodies", "link_kept_pairs", "end_interval", "close_step"] {
            self.once(kernel, 0, 1);
        }
    }

    fn grid(&mut self) {
        self.begin(Stage::Broadphase);
        self.for_bodies("count_cells");
        self.scan(CELLS, self.layout.params.cell_blocks());
        self.for_bodies("fill_cells");
    }

    fn narrowphase(&mut self) {
        self.begin(Stage::Narrowphase);
        let params = self.layout.params;
        if params.joint_count > 0 {
            self.once("link_joints", params.is_later_interval().into(), params.joint_count);
            self.for_contact_slots("filter_jointed_pairs");
        }
        if self.variant.extended_friction {
            self.for_contact_slots("combine_materials");
        }
        self.for_contact_slots("update_contacts");
        self.build_manifolds();
        if self.variant.extended_friction {
            self.for_contact_slots("choose_friction");
        }
    }

    pub fn build_manifolds(&mut self) {
        if self.variant.shapes.is_multi_point() {
            self.for_list("build_box_manifolds", 0, |page_counts| page_counts.stale);
        }
        if self.variant.shapes >= Shapes::Convex {
            self.for_contact_slots("build_convex_manifolds");
        }
    }

    pub fn colouring(&mut self) {
        if !self.variant.colouring {
            return;
        }
        let capacity = self.layout.params.capacity;
        if matches!(self.list_counts, [only] if only.pending <= FEW_TO_COLOUR && capacity <= MAX_CAPACITY_TO_COLOUR) {
            return self.once("colour_manifolds", EVERY_PHASE, 1);
        }
        for phase in 0..COLOURING_PHASES {
            self.for_list("colour_manifolds", phase, |page_counts| {
                page_counts.pending / (COLOURING_WORKGROUP / WORKGROUP)
            });
        }
    }

    /// Wakes and labels the islands, and gathers what each needs.
    fn islands(&mut self) {
        self.begin(Stage::Islands);
        if self.layout.params.rest_steps != 0 && !self.layout.params.is_later_interval() {
            self.for_bodies("wake_islands");
        }
        self.for_joints("unite_jointed_bodies");
        self.for_joints("gather_joint_needs");
        self.for_contact_slots("join_islands");
        self.once("reduce_islands", 0, self.layout.params.body_count.div_ceil(ISLAND_REDUCTION_RUN));
    }

    fn solve_islands(&mut self, schedule: &Schedule, repack: bool) {
        let params = self.layout.params;
        self.for_bodies("choose_substeps");
        self.once("number_batches", 0, (params.page_count + u32::from(params.page_count > 1)) * BATCH_CLASSES);
        self.begin(Stage::Order);
        self.for_bodies("adopt_choices");
        self.order(repack);
        self.solve(schedule);
        self.finish();
    }

    pub fn order(&mut self, repack: bool) {
        if repack {
            self.repack();
        }
        let params = self.layout.params;
        let has_joints = params.joint_count > 0 && !params.is_force_model();
        if has_joints {
            self.for_joints("count_joints");
        }
        self.sort_contact_slots(false, u32::from(has_joints) * params.joint_blocks());
        if has_joints {
            self.once("order_joints", 0, params.joint_count.max(JOINT_KEYS));
        }
    }

    /// Sorts the contact slots into the solve order. The joints' keys follow theirs, and can share their scan.
    pub fn sort_contact_slots(&mut self, for_repack: bool, joint_blocks: u32) {
        let params = self.layout.params;
        self.for_pages("count_order", for_repack.into(), params.capacity);
        self.scan(ORDER, params.order_blocks() + joint_blocks);
        self.for_pages("fill_order", for_repack.into(), params.capacity);
    }

    pub fn clear_order(&mut self) {
        let words = [self.layout.params.cell_blocks() * SCAN_BLOCK, self.layout.params.first_joint_key].map(u64::from);
        self.clear(&self.buffers.table, 4 * words[0]..4 * words[1]);
    }

    fn repack(&mut self) {
        self.sort_contact_slots(true, 0);
        let shapes = self.variant.shapes;
        let columns = 0..if shapes.is_multi_point() { FIRST_MATERIAL_COLUMN } else { MANIFOLD_COLUMNS };
        let material_columns =
            FIRST_MATERIAL_COLUMN..FIRST_MATERIAL_COLUMN + u32::from(self.variant.extended_friction) * MATERIAL_COLUMNS;
        let chunks =
            [columns, material_columns].into_iter().flat_map(|range| range.step_by(chunk_columns(shapes) as usize));
        for page in 0..self.layout.params.page_count {
            for chunk in chunks.clone().rev() {
                self.dispatch("gather_chunks", page, chunk, self.layout.params.capacity);
                self.dispatch("scatter_chunks", page, chunk, self.layout.params.capacity);
            }
        }
        self.for_contact_slots("finish_repack");
        self.clear_order();
    }

    fn finish(&mut self) {
        self.begin(Stage::Finish);
        self.for_bodies("clamp_motion");
        self.for_bodies("follow_leaders");
        self.for_articulations("place_articulations", PLACE_AFTER_CLAMP);
        if self.layout.features.events {
            self.for_contact_slots("sweep_sensors");
        }
        self.for_bodies("finish_interval");
        self.for_joints("finish_joints");
        if self.layout.params.recorded_interval_doublings == 0 {
            return self.report_events();
        }
        self.for_bodies("end_interval");
        // Only the first interval drops pairs that have had an event.
        if self.layout.features.events && !self.layout.params.is_later_interval() {
            self.for_contact_slots("report_events");
        }
        self.once("halt_on_event_overflow", 0, MAX_PAGES);
    }

    pub fn report_events(&mut self) {
        if self.layout.features.events {
            if self.variant.shapes.has_parts() {
                self.for_contact_slots("link_part_contacts");
            }
            self.for_contact_slots("report_events");
        }
        self.for_articulations("remove_lost_articulations", 0);
        self.for_pages("remove_out_of_bounds", 0, self.layout.params.page_slots);
        self.once("halt_on_event_overflow", 0, MAX_PAGES);
    }

    pub fn scan(&mut self, part: u32, blocks: u32) {
        let threads = blocks * WORKGROUP;
        self.once("total_blocks", part, threads);
        self.once("scan_blocks", part, threads);
    }
}
