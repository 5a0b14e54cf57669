//! What a step does and when, for both back ends.

use crate::model::{Settings, Solver};
use crate::{BIASED, ENDS_SUBSTEP, REBOUND, THEN_ACCELERATE, THEN_MOVE, UNBIASED, WARM_START};

/// Islands are only found in order to put them to sleep, which can wait this many steps.
const SLEEP_INTERVAL: u64 = 16;
/// A split mass delivers only its share of a rebound in one sweep.
const JACOBI_REBOUND_SWEEPS: usize = 4;

/// One pass over all the manifolds.
#[derive(Clone, Copy)]
pub(crate) struct Sweep {
    pub kind: u32,
    /// `THEN_MOVE`, `THEN_ACCELERATE` and `ENDS_SUBSTEP`.
    pub flags: u32,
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
    sweeps.extend(repeated(REBOUND, if settings.solver == Solver::Jacobi { JACOBI_REBOUND_SWEEPS } else { 1 }));
    sweeps
}

pub(crate) fn is_sleep_step(step: u64) -> bool {
    step % SLEEP_INTERVAL == SLEEP_INTERVAL - 1
}
