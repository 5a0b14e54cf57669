//! What a step does and when, for both back ends.

use super::Features;
use crate::model::{Settings, Solver};
use crate::{BIASED, CONTINUES, ENDS_SUBSTEP, REBOUND, THEN_ACCELERATE, THEN_MOVE, UNBIASED, WARM_START};

/// Islands are only found in order to put them to sleep, which can wait this many steps.
const SLEEP_INTERVAL: u64 = 16;
const REBOUND_SWEEPS: usize = 4;

/// One pass over all the manifolds.
#[derive(Clone, Copy)]
pub(crate) struct Sweep {
    pub kind: u32,
    /// `THEN_MOVE`, `THEN_ACCELERATE` and `ENDS_SUBSTEP`, or `CONTINUES`.
    pub flags: u32,
}

impl Sweep {
    /// One rebound sweep will do, except that a split mass delivers only its share in one, and that a composite meets
    /// a body with several manifolds.
    pub fn is_needed(self, solver: Solver, features: Features) -> bool {
        let repeats = solver == Solver::Jacobi || features.shapes.has_parts();
        self.kind != REBOUND || (features.bounces && (self.flags & CONTINUES == 0 || repeats))
    }
}

pub(crate) fn sweeps(settings: &Settings) -> Vec<Sweep> {
    let repeated = |kind: u32, count: usize| std::iter::repeat_n(Sweep { kind, flags: 0 }, count);
    let flag_last = |sweeps: &mut [Sweep], flags: u32| sweeps[sweeps.len() - 1].flags |= flags;
    let mut sweeps: Vec<Sweep> = repeated(WARM_START, 1).collect();
    for remaining in (0..settings.substep_count()).rev() {
        sweeps.extend(repeated(BIASED, settings.iterations as usize));
        flag_last(&mut sweeps, THEN_MOVE);
        sweeps.extend(repeated(UNBIASED, settings.relax_iterations as usize));
        flag_last(&mut sweeps, ENDS_SUBSTEP | if remaining > 0 { THEN_ACCELERATE } else { 0 });
    }
    sweeps
        .extend((0..REBOUND_SWEEPS).map(|index| Sweep { kind: REBOUND, flags: if index > 0 { CONTINUES } else { 0 } }));
    sweeps
}

pub(crate) fn is_sleep_step(step: u64) -> bool {
    step % SLEEP_INTERVAL == SLEEP_INTERVAL - 1
}
