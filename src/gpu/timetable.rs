//! The substeps, collision passes and batches that a step's commands have room for.
//!
//! Islands choose on the device, after the step is recorded. So the host records for what they needed lately, and what
//! is spare does nothing. None of this changes a result.

use std::collections::BTreeSet;

use glam::UVec2;

use super::buffer_layout::BufferLayout;
use super::commands::BATCH_WORK;
use super::device::MAX_WORK;
use crate::constants::{
    BATCH_BODIES, IslandMarks, MAX_LISTED_BODIES, MAX_SINGLE_WORKGROUP_BODIES, SUBSTEP_LEVELS, USUAL_ROUNDS,
};
use crate::layout::{Demand, Division, Params};

/// The most iterations in one dispatch for batches. Mesa 22.3 ends a thread's loops after 65,535 turns, and an
/// iteration on chip takes up to 500.
const MAX_ITERATIONS: u32 = 64;

/// A *level* is a number of doublings plus 1, so that 0 levels are no substeps at all.
#[derive(Clone, Copy, Default)]
pub(super) struct Timetable {
    demand: Demand,
    /// How many substeps batches may take in one dispatch. If none, they take a dispatch for each iteration.
    pub batch_substeps: u32,
}

impl Timetable {
    pub fn new(mut demand: Demand, BufferLayout { params, has_force_sensors, .. }: &BufferLayout) -> Self {
        let with_headroom = |count: u32, limit: u32| (count + count / 8 + 1).next_multiple_of(8).min(limit);
        demand.batches = [
            with_headroom(demand.batches[0], params.page_batches),
            with_headroom(demand.batches[1], params.spanning_batches),
        ];
        let iterations = MAX_ITERATIONS.min((MAX_WORK / (BATCH_WORK * u64::from(demand.batches[0].max(1)))) as u32);
        let fitting = iterations / (params.iterations + params.relax_iterations);
        // The forces on walls are summed after each substep.
        let batch_substeps = if *has_force_sensors { fitting.min(1) } else { fitting };
        // Substeps that fit in the first dispatch cost nothing to have ready.
        let free_doublings = (batch_substeps / params.substeps).max(1).ilog2().min(params.max_doublings);
        demand.batch_levels[0] = demand.batch_levels[0].max(free_doublings + 1);
        demand.impact_rounds[0] = demand.impact_rounds[0].max(USUAL_ROUNDS);
        // A later collision pass can bring contacts that no island has foreseen.
        if demand.pass_doublings.iter().any(|&doublings| doublings > 0) {
            demand.work |= IslandMarks::HAS_CONTACTS | IslandMarks::MAY_HAVE_INTERNAL_EDGES;
        }
        Self { demand, batch_substeps }
    }

    /// A timetable that uses every kernel that the world is likely to need. Only an articulation, or a body with very
    /// many contacts, can make an island of a few bodies large.
    pub fn for_warm_up(layout: &BufferLayout) -> Self {
        let mut demand = Demand { pass_doublings: [1; _], work: IslandMarks::OPTIONAL_WORK, ..Demand::default() };
        let Params { body_count, articulation_count, .. } = layout.params;
        demand.bodies[0] =
            u32::from(body_count > BATCH_BODIES || layout.features.shapes.has_parts() || articulation_count > 0);
        demand.impact_rounds[2] = 1;
        Self::new(demand, layout)
    }

    /// Whether there are dispatches for this part of the `OPTIONAL_WORK`.
    pub fn has(&self, work: IslandMarks) -> bool {
        self.demand.work.intersects(work)
    }

    /// The bodies of the large islands that have doubled their substeps at least this often.
    pub fn bodies_from(&self, doublings: u32) -> u32 {
        self.demand.bodies[doublings as usize..].iter().sum()
    }

    /// The highest level of any large island.
    pub fn levels(&self) -> u32 {
        self.demand.bodies.iter().rposition(|&count| count > 0).map_or(0, |doublings| doublings as u32 + 1)
    }

    /// The workgroups for a page's batches, if any has doubled its substeps this often.
    pub fn page_batches(&self, doublings: u32) -> Option<u32> {
        (doublings < self.demand.batch_levels[0]).then_some(self.demand.batches[0])
    }

    pub fn spanning_batches(&self, doublings: u32) -> Option<u32> {
        (doublings < self.demand.batch_levels[1]).then_some(self.demand.batches[1])
    }

    /// For a page's batches, for those that span pages, and for large islands.
    pub fn impact_rounds(&self) -> [u32; 3] {
        self.demand.impact_rounds
    }

    pub fn listed_bodies(&self) -> u32 {
        self.demand.listed_bodies
    }

    /// Whether one workgroup may take their impacts. The device halts a step in which they have become too many.
    pub fn has_few_listed_bodies(&self) -> bool {
        self.demand.listed_bodies <= MAX_LISTED_BODIES / 2
    }

    /// The most doublings of any island.
    pub fn max_doublings(&self) -> u32 {
        self.demand.batch_levels.into_iter().fold(self.levels(), u32::max) - 1
    }

    /// From these doublings on, the bodies of large islands are few enough for one workgroup, with room to grow.
    pub fn few_from(&self) -> u32 {
        (1..SUBSTEP_LEVELS)
            .find(|&doublings| self.bodies_from(doublings) <= MAX_SINGLE_WORKGROUP_BODIES / 4)
            .unwrap_or(SUBSTEP_LEVELS)
    }

    /// The substeps before which some island may begin a later collision pass.
    pub fn later_passes(&self, min_substeps: u32) -> BTreeSet<u32> {
        let divisions = (0..=self.max_doublings()).flat_map(|doublings| {
            (1..=self.demand.pass_doublings[doublings as usize]).map(move |pass_doublings| Division {
                doublings,
                pass_doublings,
                in_intervals: false,
            })
        });
        divisions.flat_map(|division| division.passes(min_substeps).skip(1)).map(|pass| pass.start).collect()
    }

    /// Writes the timetable into the parameters, so that the device halts a step that needs more.
    pub fn describe_in(&self, params: &mut Params) {
        params.recorded_batches = UVec2::from(self.demand.batches);
        params.recorded_batch_levels = UVec2::from(self.demand.batch_levels);
        params.recorded_impact_rounds = self.demand.impact_rounds.into();
        params.recorded_listed_bodies = if self.has_few_listed_bodies() { MAX_LISTED_BODIES } else { u32::MAX };
        params.recorded_levels = self.levels();
        // Past this, the last known lengths of the colours would say too little.
        params.recorded_bodies = (2 * self.bodies_from(0) + MAX_SINGLE_WORKGROUP_BODIES).next_power_of_two();
        let passes = self.demand.pass_doublings.iter().rev();
        params.recorded_passes = passes.fold(0, |bits, doublings| bits << 3 | doublings);
        params.few_from = self.few_from();
        params.recorded_work = self.demand.work.bits();
    }
}
