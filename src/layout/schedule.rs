//! What a step does and when, for both back ends.

use crate::constants::{IterationFlags, IterationKind, MAX_IMPACT_SWEEPS};
use crate::model::Settings;

/// One pass of the solver over all the joints and manifolds.
#[derive(Clone, Copy)]
pub(crate) struct Iteration {
    pub kind: IterationKind,
    /// `THEN_MOVE` and `ENDS_SUBSTEP`.
    pub flags: IterationFlags,
}

/// The iterations of a collision pass: a warm start, and then those of each substep.
pub(crate) struct Schedule {
    pub substep: Vec<Iteration>,
}

impl Schedule {
    pub const WARM_START: Iteration = Iteration { kind: IterationKind::WARM_START, flags: IterationFlags::empty() };

    pub fn new(settings: &Settings) -> Self {
        let mut substep = Vec::new();
        for (kind, count, flags) in [
            (IterationKind::SOLVE, settings.iterations, IterationFlags::THEN_MOVE),
            (IterationKind::RELAX, settings.relax_iterations, IterationFlags::ENDS_SUBSTEP),
        ] {
            substep.extend((0..count).map(|_| Iteration { kind, flags: IterationFlags::empty() }));
            substep.iter_mut().rev().take(1).for_each(|last| last.flags |= flags);
        }
        Self { substep }
    }
}

/// The most sweeps of compression in a round.
pub(crate) fn impact_sweeps_for(rounds: u32) -> u32 {
    (rounds / 2).min(MAX_IMPACT_SWEEPS)
}

/// The most iterations that this many rounds can take.
pub(crate) fn impact_iterations_for(rounds: u32) -> u32 {
    if rounds == 0 { 0 } else { 1 + rounds * (3 + impact_sweeps_for(rounds) + impact_sweeps_for(rounds) / 4) }
}
