//! The sizes of the parts of the table that `shaders/common/table.wgsl` lays out.

use crate::constants::{
    BATCH_BODIES, BATCH_CLASSES, BODY_WORDS, COLOURS, CROWD_BITS, DIVIDED_BLOCK, JOINT_KEYS, ORDER_BLOCK, ORDER_KINDS,
    SCAN_BLOCK, SUBSTEP_LEVELS,
};
use crate::layout::Params;

/// The most batches that this many bodies can fill: all but the last of each class are more than half full.
fn max_batches(bodies: u32) -> u32 {
    (2 * bodies / BATCH_BODIES + BATCH_CLASSES).min(bodies)
}

impl Params {
    /// The counts of bodies, pages and joints must have been set.
    pub(super) fn lay_out_table(&mut self) {
        let Self { body_count, page_count, page_slots, joint_count, .. } = *self;
        let has_islands = u32::from(!self.is_force_model());
        self.page_batches = has_islands * max_batches(page_slots);
        self.spanning_batches = has_islands * u32::from(page_count > 1) * max_batches(body_count);

        // Blocks for each colour, for the uncoloured and for the idle; a key for the self-contacts at each count of
        // substeps; one for each body's static contacts; and one for each colour of each batch.
        let divided = (SUBSTEP_LEVELS - 1) * (ORDER_KINDS * page_slots / DIVIDED_BLOCK + 1);
        let blocks = (COLOURS + 1) * divided + (COLOURS + 2) * ORDER_KINDS * (page_slots / ORDER_BLOCK);
        self.page_keys =
            blocks + SUBSTEP_LEVELS + page_slots + (COLOURS + 1) * (self.page_batches + self.spanning_batches);

        self.first_joint_key = (self.cell_blocks() + self.order_blocks()) * SCAN_BLOCK;
        self.first_class_key = self.first_joint_key + self.joint_blocks() * SCAN_BLOCK;
        let classes = 2 * (page_count + 1) * BATCH_CLASSES;
        self.first_body_key =
            self.first_class_key + classes + self.batch_total() * (BATCH_BODIES + 2) + 5 + 2 * page_count;
        self.first_joint_place =
            self.first_body_key + (BODY_WORDS - (1 - has_islands) * COLOURS) * page_count * page_slots;
        self.joint_heads = joint_count.next_power_of_two();
        self.first_summary = self.first_joint_place + 4 * joint_count + self.joint_heads;
        self.first_adjacency =
            self.first_summary + 3 * ((body_count >> CROWD_BITS) + (body_count >> (2 * CROWD_BITS)) + 2);
    }

    /// The bytes of the bodies' Jacobi sums.
    pub(super) fn bytes_of_sums(&self) -> std::ops::Range<u64> {
        let end = 4 * u64::from(self.first_joint_place);
        end - 4 * u64::from(COLOURS * self.page_count * self.page_slots)..end
    }

    /// The word that tells how far the impacts of the large islands go, or those of the batches that span pages.
    pub(super) fn impacts_end_key(&self, is_spanning: bool) -> u32 {
        self.first_body_key - 2 * self.page_count - 4 + u32::from(is_spanning)
    }

    fn batch_total(&self) -> u32 {
        self.page_count * self.page_batches + self.spanning_batches
    }

    /// Each counting sort has whole blocks, with an entry for its total.
    pub(super) fn cell_blocks(&self) -> u32 {
        self.cell_count / SCAN_BLOCK + 1
    }

    pub(super) fn order_blocks(&self) -> u32 {
        self.page_keys * self.page_count / SCAN_BLOCK + 1
    }

    pub(super) fn joint_blocks(&self) -> u32 {
        (JOINT_KEYS + (COLOURS + 1) * self.batch_total()) / SCAN_BLOCK + 1
    }
}
