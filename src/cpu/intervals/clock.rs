//! Where each island has got to in a step. One that has already gone past an interval's start is ahead, and is marked
//! `ASLEEP` until its turn.

use super::rewind::{can_rewind, rewind_body};
use crate::layout::{Body, IntervalEnd, Mover, Params, State};
use crate::{ASLEEP, IN_INTERVALS, KINEMATIC, PUSHED, REWINDS, WHOLE_STEP};

/// By id: where each body's last interval took it. It stays empty in a step that no island divides.
#[derive(Default)]
pub(in crate::cpu) struct Intervals(pub(super) Vec<IntervalEnd>);

/// A kinematic body takes the whole step in the first interval.
pub(in crate::cpu) fn moves_in_interval(body: &Body, params: &Params) -> bool {
    body.is_awake() || (body.is(KINEMATIC) && !params.is_later_interval())
}

/// It is ahead and cannot be rewound, so a body that runs into it stops short.
pub(in crate::cpu) fn is_obstacle(body: &Body, params: &Params) -> bool {
    params.is_later_interval() && body.is(ASLEEP) && !body.is(REWINDS)
}

pub(crate) fn is_step_divided(state: &State) -> bool {
    state.bodies.iter().any(|body| body.is(IN_INTERVALS))
}

fn restore(body: &mut Body, mover: &mut Mover, kept: &IntervalEnd) {
    (body.coarse, body.fine, body.rotation) = (kept.coarse, kept.fine, kept.rotation);
    (mover.velocity, mover.spin) = (kept.velocity, kept.spin);
}

impl Intervals {
    /// Once the islands have chosen. `marks` are by their labels.
    pub fn note_start(&mut self, state: &State, marks: &[u32]) {
        if !is_step_divided(state) {
            return;
        }
        let awake = || state.bodies.iter().zip(&state.movers).filter(|(body, _)| body.is_awake());
        let mut sizes = vec![0; state.bodies.len()];
        awake().for_each(|(body, _)| sizes[body.island as usize] += 1);
        self.0.resize(state.bodies.len(), IntervalEnd::default());
        for (body, mover) in awake() {
            let (kept, island) = (&mut self.0[body.id as usize], body.island as usize);
            kept.marks = marks[island] | if can_rewind(marks[island], sizes[island]) { REWINDS } else { 0 };
            (kept.start_velocity, kept.start_spin) = (mover.velocity, mover.spin);
        }
    }

    /// Keeps where the interval has taken each body.
    pub fn end_interval(&mut self, state: &mut State, params: &Params) {
        for ((body, mover), kept) in state.bodies.iter_mut().zip(&state.movers).zip(&mut self.0) {
            if moves_in_interval(body, params) {
                let (Body { coarse, fine, rotation, .. }, Mover { velocity, spin, .. }) = (*body, *mover);
                let start = params.interval_start;
                let end = start + (WHOLE_STEP >> body.division().interval_doublings());
                let (travel, turn) = match start {
                    0 => (mover.travel, mover.turn),
                    _ => (kept.travel + mover.travel, kept.turn + mover.turn),
                };
                *kept = IntervalEnd { coarse, start, fine, end, rotation, velocity, spin, travel, turn, ..*kept };
            }
            if body.is_awake() {
                body.flags |= ASLEEP | kept.marks & REWINDS;
            }
        }
    }

    /// The earliest time at which an island has some of the step left.
    pub fn next_start(&self) -> Option<u32> {
        self.0.iter().map(|kept| kept.end).filter(|end| (1..WHOLE_STEP).contains(end)).min()
    }

    /// Wakes the bodies whose turn it is, and rewinds the others that can be.
    pub fn begin_interval(&self, state: &mut State, params: &Params) {
        for ((body, mover), kept) in state.bodies.iter_mut().zip(&mut state.movers).zip(&self.0) {
            if kept.end == params.interval_start {
                restore(body, mover, kept);
                body.flags &= !(ASLEEP | REWINDS);
            } else if body.is(REWINDS | KINEMATIC) {
                restore(body, mover, kept);
                let push = state.pushes.get(&body.id).filter(|_| body.is(PUSHED));
                rewind_body(body, mover, kept, push.copied().unwrap_or_default(), params);
            }
        }
    }

    /// Leaves each body where its last interval took it, with its motion in the whole step.
    pub fn end_step(self, state: &mut State) {
        let all = state.bodies.iter_mut().zip(&mut state.movers).zip(&self.0);
        for ((body, mover), kept) in all.filter(|(_, kept)| kept.end != 0) {
            restore(body, mover, kept);
            (mover.travel, mover.turn) = (kept.travel, kept.turn);
            body.flags &= !(ASLEEP | REWINDS | IN_INTERVALS);
        }
    }
}
