//! Gives kinematic bodies the velocities of their prescribed motions. The CPU reference of
//! `shaders/prescribed_motion.wgsl`, which has the equations.

use std::f64::consts::TAU;

use glam::{Quat, Vec3, Vec3A};

use super::constraint::ConstraintBody;
use super::maths::{rotation_by, turned};
use crate::constants::{BodyFlags, END_WINDOW, WHOLE_STEP};
use crate::layout::{MotionTerm, Params, State};

const WORD: f64 = (1_u64 << 32) as f64;

/// How much of its vector a term moves a body by between two times, which are in steps since this step began.
fn travel_of(term: &MotionTerm, step: u32, times: [f32; 2], dt: f32) -> f32 {
    let since = |own: u32, fraction: f32| own.wrapping_sub(step).cast_signed() as f32 + fraction;
    let start = times[0].max(since(term.start_step, term.start_fraction));
    let end = times[1].min(since(term.stop_step, term.stop_fraction));
    if end <= start || term.cycles_per_step == 0.0 {
        return (end - start).max(0.0) * dt;
    }
    let whole = term.phase.wrapping_add(step.wrapping_mul(term.phase_rate));
    let phase = (f64::from(whole) + f64::from(step) * f64::from(term.phase_rate_fraction)) / WORD;
    let sine_at = |time: f32| (TAU * (phase + f64::from(term.cycles_per_step) * f64::from(time))).sin();
    (sine_at(end) - sine_at(start)) as f32
}

/// The mean linear and angular velocity between two times.
fn mean_velocities(terms: &[MotionTerm], rotation: Quat, step: u32, times: [f32; 2], dt: f32) -> [Vec3; 2] {
    let mut sum = [Vec3::ZERO; 2];
    for term in terms {
        let change = term.vector * travel_of(term, step, times, dt);
        if term.rotates == 0 {
            sum[0] += change;
        } else {
            let turn = rotation_by(change);
            let across = 2.0 * turn.xyz().cross(rotation * term.arm);
            sum = [sum[0] + turn.w * across + turn.xyz().cross(across), sum[1] + change];
        }
    }
    sum.map(|change| change / ((times[1] - times[0]) * dt))
}

/// `velocities_of` is given a body's id, its terms and its rotation.
fn set_velocities(state: &mut State, mut velocities_of: impl FnMut(u32, &[MotionTerm], Quat) -> [Vec3; 2]) {
    for (&id, terms) in &state.motions {
        let (body, solver_body) = (&state.bodies[id as usize], &mut state.solver_bodies[id as usize]);
        if body.is(BodyFlags::KINEMATIC) {
            [solver_body.velocity, solver_body.angular_velocity] = velocities_of(id, terms, body.rotation);
        }
    }
}

/// For a step of the constraint model.
pub(crate) fn follow_in_step(state: &mut State, dt: f32) {
    let (step, mut deviations) = (state.step as u32, std::collections::BTreeMap::new());
    set_velocities(state, |id, terms, rotation| {
        let mean = mean_velocities(terms, rotation, step, [0.0, 1.0], dt);
        let last_rotation = turned(rotation, mean[1], (1.0 - END_WINDOW) * dt);
        let ends = [(rotation, [0.0, END_WINDOW]), (last_rotation, [1.0 - END_WINDOW, 1.0])];
        let ends = ends.map(|(rotation, times)| mean_velocities(terms, rotation, step, times, dt));
        deviations.insert(id, ends.map(|[linear, angular]| [linear - mean[0], angular - mean[1]]));
        mean
    });
    state.deviations = deviations;
}

/// For a substep of a force model.
pub(super) fn follow_in_substep(state: &mut State, substep_index: u32, params: &Params) {
    let (step, times) = (state.step as u32, [0, 1].map(|end| (substep_index + end) as f32 / params.substeps as f32));
    set_velocities(state, |_, terms, rotation| mean_velocities(terms, rotation, step, times, params.dt));
}

/// Gives the bodies velocities that are at least as large as any that they can have, for their Verlet skins.
pub(super) fn set_velocity_bounds(state: &mut State, dt: f32) {
    set_velocities(state, |_, terms, _| {
        terms.iter().fold([Vec3::ZERO; 2], |[linear, angular], term| {
            let rate = if term.cycles_per_step == 0.0 { 1.0 } else { TAU as f32 * term.cycles_per_step / dt };
            let speed = Vec3::X * term.vector.length() * rate;
            if term.rotates == 0 {
                [linear + speed, angular]
            } else {
                [linear + speed * term.arm.length(), angular + speed]
            }
        })
    });
}

/// Adds a kinematic body's deviation from its chord. Its velocity is that of the substep `substep`, and its pose that
/// after `substeps_moved`.
pub(super) fn add_deviation(
    side: &mut ConstraintBody,
    [at_start, at_end]: &[[Vec3; 2]; 2],
    [substep, substeps_moved]: [u32; 2],
    params: &Params,
) {
    let after = |substeps: u32| {
        let share = params.interval_start as f32 / WHOLE_STEP as f32 + substeps as f32 * params.substep / params.dt;
        let scale = params.dt * share * (1.0 - share);
        [0, 1].map(|part| Vec3A::from(scale * (at_start[part] * (1.0 - share) - at_end[part] * share)))
    };
    let [before, next, now] = [substep, substep + 1, substeps_moved].map(after);
    side.velocity += (next[0] - before[0]) / params.substep;
    side.angular_velocity += (next[1] - before[1]) / params.substep;
    side.delta_position += now[0];
    side.delta_rotation += now[1];
}
