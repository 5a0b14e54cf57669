//! The dispatches for articulations, which have a thread each.

use super::recorder::Recorder;
use crate::constants::{IslandMarks, IterationKind, PLACE_BEFORE_PASS};
use crate::layout::Iteration;

impl Recorder<'_> {
    pub fn for_articulations(&mut self, kernel: &'static str, item: u32) {
        if self.layout.params.articulation_count > 0 {
            self.once(kernel, item, self.layout.params.articulation_count);
        }
    }

    /// The same for a part of a substep, which only large islands take.
    pub fn for_running_articulations(&mut self, kernel: &'static str, item: u32) {
        if self.doublings < self.timetable.levels() {
            self.for_articulations(kernel, item);
        }
    }

    pub fn begin_link_pass(&mut self) {
        if self.may_have_self_contacts() && self.doublings < self.timetable.levels() {
            self.for_pages("count_self_contacts", 0, self.self_contact_threads());
        }
        self.for_running_articulations("place_articulations", PLACE_BEFORE_PASS);
        self.for_running_articulations("share_link_impulses", 1);
    }

    fn may_have_self_contacts(&self) -> bool {
        self.layout.params.articulation_count > 0 && self.timetable.has(IslandMarks::HAS_CONTACTS)
    }

    /// The threads stride over the contacts, of which there are seldom more.
    fn self_contact_threads(&self) -> u32 {
        self.layout.params.link_count.div_ceil(4)
    }

    /// Ends an iteration over the large islands. Its kind is in the variant.
    pub fn iterate_articulations(&mut self, Iteration { kind, flags }: Iteration) {
        if self.layout.params.articulation_count == 0 {
            return;
        }
        let has_free_constraints =
            self.timetable.has(IslandMarks::HAS_CONTACTS) || self.layout.reservation.has_joint_rows;
        if kind != IterationKind::WARM_START && has_free_constraints {
            self.for_articulations("share_link_impulses", 0);
        }
        self.variant.on_link = true;
        self.for_pages("solve_link_contacts", flags.bits(), self.layout.params.link_count);
        if self.may_have_self_contacts() {
            self.for_pages("solve_self_contacts", flags.bits(), self.self_contact_threads());
        }
        self.variant.on_link = false;
        if kind != IterationKind::WARM_START {
            self.for_articulations("end_link_iteration", flags.bits());
        }
    }
}
