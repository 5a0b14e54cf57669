//! One DEM batch of a force model, as a list of dispatches. `shaders/dem/batch.wgsl` describes a batch, and
//! `shaders/dem/neighbour_list.wgsl` the Verlet skins.

use super::recorder::Recorder;
use super::stages::{CELLS, StepOptions};
use crate::constants::{BEFORE_BATCH, MAX_PAGES, SCAN_BLOCK};
use crate::stage::Stage;

impl Recorder<'_> {
    pub fn dem_batch(&mut self, substep_count: u32, options: StepOptions) {
        self.clear_counters();
        self.edits(options.edits);
        self.follow_motions(BEFORE_BATCH);
        self.broadphase();
        self.neighbour_list();
        self.begin(Stage::Order);
        self.order(options.repack);
        self.list_body_contacts();
        self.begin(Stage::Solve);
        (0..substep_count).for_each(|substep| self.substep(substep));
        self.begin(Stage::Finish);
        self.for_bodies("finish_dem_batch");
        self.once("count_substeps", 0, MAX_PAGES);
        self.report_events();
    }

    /// Only marks the pairs within their skins. The sort in `order` then gathers them into the list.
    fn neighbour_list(&mut self) {
        self.begin(Stage::Narrowphase);
        self.for_contact_slots("build_neighbour_list");
        // A timer reads every stage.
        self.begin(Stage::Colouring);
        self.begin(Stage::Islands);
        // Each body's contacts are counted where the grid's cells were.
        let words = self.layout.params.cell_blocks() * SCAN_BLOCK;
        self.clear(&self.buffers.table, 0..4 * u64::from(words));
    }

    /// Turns the list of pairs into a sorted list for each body, so that a body can sum its forces without atomics.
    fn list_body_contacts(&mut self) {
        self.for_contact_slots("combine_materials");
        if self.variant.cohesion {
            self.for_contact_slots("combine_cohesion");
        }
        self.for_contact_slots("count_body_contacts");
        self.scan(CELLS, self.layout.params.cell_blocks());
        self.for_contact_slots("fill_body_contacts");
        self.for_contact_slots("sort_body_contacts");
        self.for_pages("begin_dem_batch", 0, self.layout.params.page_slots);
    }

    /// A force model has no colours: `coloured` counts the listed pairs other than those of two plain spheres.
    fn substep(&mut self, substep: u32) {
        self.follow_motions(substep);
        self.for_list("collide_neighbours", substep, |page_counts| page_counts.coloured);
        // A pair with a sphere needs no clipped manifold.
        if !self.variant.hertz || self.variant.dynamic_walls {
            self.build_manifolds();
        }
        self.for_list("merge_static_contacts", substep, |page_counts| page_counts.static_contacts);
        if substep == 0 {
            self.for_contact_slots("find_deep_bodies");
            self.for_contact_slots("begin_new_contacts");
        }
        if self.variant.shapes.is_multi_point() {
            self.for_list("share_damping", substep, |page_counts| page_counts.coloured);
        }
        self.for_list("compute_contact_forces", substep, |page_counts| page_counts.coloured);
        self.for_list("compute_sphere_forces", substep, |page_counts| page_counts.sphere_pairs);
        if self.layout.has_force_sensors {
            self.for_list("accumulate_wall_wrenches", substep, |page_counts| page_counts.coloured);
        }
        self.once("move_bodies", substep, self.layout.params.body_count);
    }
}
