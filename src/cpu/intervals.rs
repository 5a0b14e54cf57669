//! Block time steps. An island whose pairs may lapse takes the step in intervals, each of which finds them afresh. An
//! island that has already gone past an interval's start is ahead, and is marked `ASLEEP` until its turn.

use glam::Vec3;

use super::locks::world_inverse_inertia;
use super::maths::{Motion, rotation_by, turned, unit_or};
use super::solver::acceleration;
use crate::layout::{Body, IntervalEnd, Mover, Params, Position, State};
use crate::{
    ASLEEP, DYNAMIC, FREE_FLIGHT, IN_INTERVALS, KINEMATIC, LOCKED_ROTATION, LOCKED_TRANSLATION, ORBITS, SENSOR,
    WHOLE_STEP,
};

/// By id: where each body's last interval took it. It stays empty in a step that no island divides.
#[derive(Default)]
pub(super) struct Intervals(Vec<IntervalEnd>);

/// A kinematic body takes the whole step in the first interval.
pub(super) fn moves_in_interval(body: &Body, params: &Params) -> bool {
    body.is_awake() || (body.is(KINEMATIC) && !params.is_later_interval())
}

/// It is ahead and cannot be rewound, so a body that runs into it stops short.
pub(super) fn is_obstacle(body: &Body, params: &Params) -> bool {
    params.is_later_interval() && body.is(ASLEEP) && !body.is(FREE_FLIGHT)
}

pub(crate) fn is_step_divided(state: &State) -> bool {
    state.bodies.iter().any(|body| body.is(IN_INTERVALS))
}

fn seconds_in(clock: u32, params: &Params) -> f32 {
    clock as f32 * (params.dt / WHOLE_STEP as f32)
}

fn restore(body: &mut Body, mover: &mut Mover, kept: &IntervalEnd) {
    (body.coarse, body.fine, body.rotation) = (kept.coarse, kept.fine, kept.rotation);
    (mover.velocity, mover.spin) = (kept.velocity, kept.spin);
}

/// The part of its spin that is about its angular momentum. Turning about that keeps both the momentum and the energy.
fn steady_spin(body: &Body, spin: Vec3) -> Vec3 {
    if !body.is(DYNAMIC) || body.is(7 * LOCKED_ROTATION) {
        return spin;
    }
    let moments = body.inverse_inertia / body.inverse_inertia.max_element();
    let axis = unit_or(body.rotation * (body.rotation.conjugate() * spin / moments), Vec3::ZERO);
    axis * axis.dot(spin)
}

/// What it has with no contact. `pushed` is what a force and a torque add.
fn free_acceleration(body: &Body, mover: &Mover, pushed: Motion, params: &Params) -> Motion {
    let linear = match body.is(ORBITS) {
        true => mover.spin.cross(mover.velocity),
        false => params.gravity * body.gravity_scale - body.linear_damping * mover.velocity + pushed.linear,
    };
    Motion {
        linear: linear * body.freedom(LOCKED_TRANSLATION),
        angular: pushed.angular - body.angular_damping * mover.spin,
    }
}

impl Intervals {
    /// Keeps where the interval has taken each body. `held` says, by island, which have an anchored manifold or a joint.
    pub fn end_interval(&mut self, state: &mut State, held: &[bool], params: &Params) {
        self.0.resize(state.bodies.len(), IntervalEnd::default());
        for ((body, mover), kept) in state.bodies.iter_mut().zip(&state.movers).zip(&mut self.0) {
            if moves_in_interval(body, params) {
                let (Body { coarse, fine, rotation, .. }, Mover { velocity, spin, .. }) = (*body, *mover);
                let start = params.interval_start;
                let end = start + (WHOLE_STEP as f32 * body.division().interval_share()) as u32;
                let (travel, turn) = (kept.travel + mover.travel, kept.turn + mover.turn);
                *kept = IntervalEnd { coarse, start, fine, end, rotation, velocity, spin, travel, turn, ..*kept };
            }
            if body.is_awake() {
                body.flags |= ASLEEP | if held[body.island as usize] { 0 } else { FREE_FLIGHT };
            }
        }
    }

    /// The earliest time at which an island has some of the step left.
    pub fn next_start(&self) -> Option<u32> {
        self.0.iter().map(|kept| kept.end).filter(|end| (1..WHOLE_STEP).contains(end)).min()
    }

    /// Wakes the bodies whose turn it is. The kinematic ones, and those that are ahead in free flight, go back to the
    /// interval's start, and keep what their own contacts gave them. At a time `t` into a flight of `T`, the path is
    /// the chord less `a t (T − t) / 2`.
    pub fn begin_interval(&self, state: &mut State, params: &Params) {
        for ((body, mover), kept) in state.bodies.iter_mut().zip(&mut state.movers).zip(&self.0) {
            if kept.end == params.interval_start {
                restore(body, mover, kept);
                body.flags &= !(ASLEEP | FREE_FLIGHT);
            } else if body.is(FREE_FLIGHT | KINEMATIC) {
                restore(body, mover, kept);
                let past = seconds_in(params.interval_start - kept.start, params);
                let lead = seconds_in(kept.end - params.interval_start, params);
                let pushed = acceleration(body, mover, &world_inverse_inertia(body), &state.pushes);
                let (rate, steady) = (free_acceleration(body, mover, pushed, params), steady_spin(body, mover.spin));
                body.translate(-lead * (mover.travel / (past + lead) + 0.5 * past * rate.linear));
                body.rotation = turned(body.rotation, steady, -lead);
                mover.velocity -= lead * rate.linear;
                mover.spin = rotation_by(-lead * steady) * (mover.spin - lead * rate.angular);
            }
        }
    }

    /// An island in free flight joins the interval if a body that takes it comes near.
    pub fn wake_rewound(&mut self, state: &mut State, pairs: &[(u32, u32)], params: &Params) {
        let mut woken = vec![false; state.bodies.len()];
        for [body, other] in pairs.iter().flat_map(|&(a, b)| [[a, b], [b, a]]) {
            let [body, other] = [body, other].map(|id| &state.bodies[id as usize]);
            if body.is_awake() && other.is(FREE_FLIGHT) && !body.is(SENSOR) && !other.is(SENSOR) {
                woken[other.island as usize] = true;
            }
        }
        for ((body, mover), kept) in state.bodies.iter_mut().zip(&state.movers).zip(&mut self.0) {
            if body.is(FREE_FLIGHT) && woken[body.island as usize] {
                kept.travel -= body.offset_to_point(Position::from_words(kept.coarse, kept.fine));
                kept.turn -= mover.spin * seconds_in(kept.end - params.interval_start, params);
                body.flags &= !(ASLEEP | FREE_FLIGHT);
            }
        }
    }

    /// Leaves each body where its last interval took it, with its motion in the whole step.
    pub fn end_step(self, state: &mut State) {
        let all = state.bodies.iter_mut().zip(&mut state.movers).zip(&self.0);
        for ((body, mover), kept) in all.filter(|(_, kept)| kept.end != 0) {
            restore(body, mover, kept);
            (mover.travel, mover.turn) = (kept.travel, kept.turn);
            body.flags &= !(ASLEEP | FREE_FLIGHT | IN_INTERVALS);
        }
    }
}
