//! The substeps and the collision passes that a step's commands have room for.
//!
//! Islands choose on the device, after the step is recorded. So the host records for what they needed lately, and what
//! is spare does nothing. None of this changes a result.

use std::collections::{BTreeSet, VecDeque};

use crate::layout::{Control, Division, Params};
use crate::{MOST_FOR_ONE_WORKGROUP, SUBSTEP_LEVELS};

const LEVELS: usize = SUBSTEP_LEVELS as usize;
/// A need is remembered for this many steps. Spare substeps cost little more than their dispatches, and a replay costs
/// a wait for the device.
const MEMORY: usize = 8;

/// Each array is by doublings.
#[derive(Clone, Copy, Default)]
pub(super) struct Timetable {
    bodies: [u32; LEVELS],
    pass_doublings: [u32; LEVELS],
}

impl Timetable {
    /// It has a later pass, and so uses every kernel.
    pub fn for_warm_up() -> Self {
        Self { pass_doublings: [1; LEVELS], ..Self::default() }
    }

    /// Of the islands that have doubled their substeps at least this often, which must be once or more.
    pub fn bodies_from(&self, doublings: u32) -> u32 {
        self.bodies[doublings as usize..].iter().sum()
    }

    pub fn most_doublings(&self) -> u32 {
        self.bodies.iter().rposition(|&count| count > 0).unwrap_or(0) as u32
    }

    /// From these doublings on, the bodies are few enough for one workgroup, with room to grow.
    pub fn few_from(&self) -> u32 {
        (1..SUBSTEP_LEVELS)
            .find(|&doublings| self.bodies_from(doublings) <= MOST_FOR_ONE_WORKGROUP / 4)
            .unwrap_or(SUBSTEP_LEVELS)
    }

    /// The substeps before which some island may begin a later collision pass.
    pub fn later_passes(&self, least: u32) -> BTreeSet<u32> {
        let divisions = (0..=self.most_doublings()).flat_map(|doublings| {
            (1..=self.pass_doublings[doublings as usize])
                .map(move |pass_doublings| Division { doublings, pass_doublings })
        });
        divisions.flat_map(|division| division.passes(least).skip(1)).map(|pass| pass.start).collect()
    }

    /// Tells the device, which halts a step that needs more.
    pub fn describe_in(&self, params: &mut Params) {
        params.recorded_doublings = self.most_doublings();
        params.recorded_passes = self.pass_doublings.iter().rev().fold(0, |bits, doublings| bits << 3 | doublings);
        params.few_from = self.few_from();
    }
}

/// What the islands chose in the last few steps that came back.
#[derive(Default)]
pub(super) struct RecentNeeds(VecDeque<Timetable>);

impl RecentNeeds {
    pub fn note(&mut self, control: &Control) {
        self.0.push_front(Timetable { bodies: control.divided, pass_doublings: control.pass_doublings });
        self.0.truncate(MEMORY);
    }

    pub fn timetable(&self) -> Timetable {
        let most = |field: fn(&Timetable) -> [u32; LEVELS]| {
            std::array::from_fn(|doublings| self.0.iter().map(|need| field(need)[doublings]).max().unwrap_or(0))
        };
        Timetable { bodies: most(|need| need.bodies), pass_doublings: most(|need| need.pass_doublings) }
    }
}
