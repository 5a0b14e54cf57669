//! One leg of a force model, as a list of dispatches.

use super::recorder::Recorder;
use super::stages::{CELLS, Extras};
use super::timing::Stage;
use crate::{MAX_PAGES, SCAN_BLOCK};

impl Recorder<'_> {
    pub fn leg(&mut self, ticks: u32, extras: Extras) {
        self.clear_counters();
        self.edits(extras.edits);
        self.broadphase();
        self.list();
        self.begin(Stage::Order);
        self.order(extras.repack);
        self.tie();
        self.begin(Stage::Solve);
        (0..ticks).for_each(|tick| self.tick(tick));
        self.begin(Stage::Finish);
        self.for_bodies("finish_leg");
        self.once("count_ticks", 0, MAX_PAGES);
        self.give_notices();
    }

    fn list(&mut self) {
        self.begin(Stage::Narrowphase);
        self.for_records("list_pairs");
        // A timer reads every stage.
        self.begin(Stage::Colouring);
        self.begin(Stage::Islands);
        // The ties are counted where the grid's cells were.
        let words = self.plan.params.cell_blocks() * SCAN_BLOCK;
        self.clear(&self.buffers.table, 0..4 * u64::from(words));
    }

    fn tie(&mut self) {
        self.for_records("blend_materials");
        self.for_records("count_ties");
        self.scan(CELLS, self.plan.params.cell_blocks());
        self.for_records("fill_ties");
        self.for_records("sort_ties");
        self.for_pages("begin_leg", 0, self.plan.params.page_slots);
    }

    fn tick(&mut self, tick: u32) {
        self.for_list("touch_others", tick, |tally| tally.coloured);
        if !self.variant.hertz {
            self.rebuild();
        }
        self.for_list("merge_walls", tick, |tally| tally.anchored);
        self.for_list("press_others", tick, |tally| tally.coloured);
        self.for_list("press_central", tick, |tally| tally.central);
        if self.plan.has_gauges {
            self.for_list("weigh_efforts", tick, |tally| tally.coloured);
        }
        self.once("move_bodies", tick, self.plan.params.body_count);
    }
}
