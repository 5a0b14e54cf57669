//! Tracks how far each island has got in a step. One that has already gone past an interval's start is "ahead", and is
//! marked `ASLEEP` until its turn. The CPU reference of `shaders/intervals/clock.wgsl`.

use glam::Vec3;

use crate::constants::{BATCH_BODIES, BodyFlags, IslandMarks};
use crate::layout::{Body, IntervalEnd, Params, SolverBody, State};

/// By id: the state in which each body's last interval left it. The list stays empty in a step that no island divides.
#[derive(Default)]
pub(in crate::cpu) struct Intervals(pub(super) Vec<IntervalEnd>);

/// A kinematic body takes the whole step in the first interval.
pub(in crate::cpu) fn moves_in_interval(body: &Body, params: &Params) -> bool {
    body.is_awake() || (body.is(BodyFlags::KINEMATIC) && !params.is_later_interval())
}

/// Whether the body is ahead and cannot be rewound, so that a body which runs into it stops short.
pub(in crate::cpu) fn is_obstacle(body: &Body, params: &Params) -> bool {
    params.is_later_interval() && body.is(BodyFlags::ASLEEP) && !body.is(BodyFlags::REWINDS)
}

pub(crate) fn is_step_divided(state: &State) -> bool {
    state.bodies.iter().any(|body| body.is(BodyFlags::IN_INTERVALS))
}

pub(super) fn restore(body: &mut Body, solver_body: &mut SolverBody, kept: &IntervalEnd) {
    (body.coarse, body.fine, body.rotation) = (kept.coarse, kept.fine, kept.rotation);
    (solver_body.velocity, solver_body.angular_velocity) = (kept.velocity, kept.angular_velocity);
}

/// Rewinding along chords would pull joints apart, and a large pile must not be solved again for every stray grain.
fn can_rewind(marks: IslandMarks, size: u32) -> bool {
    !marks.intersects(IslandMarks::HAS_JOINT) && (!marks.intersects(IslandMarks::HAS_SUPPORT) || size <= BATCH_BODIES)
}

impl Intervals {
    /// Saves each awake body's starting velocities, once the islands have chosen their substeps. `marks` are indexed by
    /// island label.
    pub fn note_start(&mut self, state: &State, marks: &[IslandMarks]) {
        if !is_step_divided(state) {
            return;
        }
        let awake = || state.bodies.iter().zip(&state.solver_bodies).filter(|(body, _)| body.is_awake());
        let mut sizes = vec![0; state.bodies.len()];
        awake().for_each(|(body, _)| sizes[body.island as usize] += 1);
        self.0.resize(state.bodies.len(), IntervalEnd::default());
        for (body, solver_body) in awake() {
            let (kept, island) = (&mut self.0[body.id as usize], body.island as usize);
            kept.marks = marks[island] | IslandMarks::CAN_REWIND.when(can_rewind(marks[island], sizes[island]));
            (kept.start_velocity, kept.start_angular_velocity) = (solver_body.velocity, solver_body.angular_velocity);
        }
    }
}

/// The time that a body takes in this interval. One that is not awake takes the whole step.
pub(in crate::cpu) fn interval_time(body: &Body, params: &Params) -> f32 {
    params.dt * if body.is_awake() { body.division().interval_fraction() } else { 1.0 }
}

/// A body's mean velocity in the interval that has just been solved.
pub(in crate::cpu) fn mean_velocity_of(body: &Body, solver_body: &SolverBody, params: &Params) -> Vec3 {
    match body.is_awake() {
        true => solver_body.delta_position / interval_time(body, params),
        false => solver_body.velocity * f32::from(body.is(BodyFlags::KINEMATIC | BodyFlags::REWINDS)),
    }
}
