//! Semi-implicit Euler, and the last thing that a step does to each body.

use std::collections::BTreeMap;

use glam::{Mat3, Quat, Vec3};

use super::overflow::{moves_tamely, stop_overflow};
use crate::cpu::graph::count_rest;
use crate::cpu::intervals::moves_in_interval;
use crate::cpu::locks::world_inverse_inertia;
use crate::cpu::maths::{Motion, median, rotation_by};
use crate::layout::{Body, Mover, Params, Push, State};
use crate::{
    DYNAMIC, EDITED, KINEMATIC, LOCKED_ROTATION, LOCKED_TRANSLATION, ORBITS, OVERFLOWED, PUSHED, RENEWED, TARGETED,
};

pub(super) fn is_moving(body: &Body) -> bool {
    body.is_awake() || body.is(KINEMATIC)
}

fn has_uneven_inertia(mover: &Mover) -> bool {
    mover.inverse_inertia < 0.0
}

/// The gyroscopic term, joints and collision passes need its orientation within the step. Other bodies turn once, at
/// the end.
pub(super) fn turns_in_substeps(body: &Body, mover: &Mover, is_jointed: bool) -> bool {
    body.is(DYNAMIC) && (has_uneven_inertia(mover) || is_jointed || body.division().pass_doublings > 0)
}

/// What a body's force and torque add to its velocities in a second.
pub(super) fn acceleration(body: &Body, mover: &Mover, inertia: &Mat3, pushes: &BTreeMap<u32, Push>) -> Motion {
    let push = pushes.get(&body.id).filter(|_| body.is(PUSHED));
    let response = |push: &Push| Motion { linear: push.force * mover.inverse_mass, angular: *inertia * push.torque };
    push.map(response).unwrap_or_default()
}

/// Applies gravity, pushes and damping, and returns the new velocities.
pub(super) fn accelerate(body: &Body, mover: &mut Mover, pushed: Motion, params: &Params) -> Motion {
    let h = params.substep;
    let velocity = mover.velocity + params.gravity * body.gravity_scale * h + pushed.linear * h;
    mover.velocity = velocity * body.freedom(LOCKED_TRANSLATION) / (1.0 + h * body.linear_damping);
    mover.spin = (mover.spin + pushed.angular * h) / (1.0 + h * body.angular_damping);
    Motion { linear: mover.velocity, angular: mover.spin }
}

/// Normals and lever arms hold for the whole pass, so warm starting a substep would repeat just what the contacts
/// did to the body in the one before: the difference from `free`, its velocities before they acted.
pub(super) fn begin_substep(body: &Body, mover: &mut Mover, free: &mut Motion, pushed: Motion, params: &Params) {
    let (warm_velocity, warm_spin) = (mover.velocity - free.linear, mover.spin - free.angular);
    *free = accelerate(body, mover, pushed, params);
    mover.velocity += warm_velocity;
    mover.spin += warm_spin;
}

/// The turn that a free body with this angular momentum makes in a substep, in its own axes (Dullweber et al. 1997).
///
/// The energy `½ Σ Lᵢ² / Iᵢ` is split into a part with the middle moment about every axis, and what the other two axes
/// have beyond it. Each part alone is a steady turn. Past a radian the last two are cut short, or they could gain
/// energy.
fn free_turn(momentum: Vec3, inverse_inertia: Vec3, substep: f32) -> Quat {
    let middle = median(inverse_inertia);
    let excess = inverse_inertia - middle;
    let time = substep / ((excess * momentum).length() * substep).max(1.0);
    let [above, below] = [excess.max(Vec3::ZERO) * (0.5 * time), excess.min(Vec3::ZERO) * time];
    let turn_on = |change: Quat, rates: Vec3| change * rotation_by(rates * (change.conjugate() * momentum));
    [above, below, above].into_iter().fold(rotation_by(momentum * (middle * substep)), turn_on)
}

/// An uneven body keeps its angular momentum as it turns, and so does what warm starting will add to that.
pub(super) fn integrate_pose(
    body: &mut Body,
    mover: &mut Mover,
    inertia: &mut Mat3,
    free: &mut Motion,
    is_jointed: bool,
    params: &Params,
) {
    let turn = mover.spin * params.substep;
    mover.travel += mover.velocity * params.substep;
    mover.turn += turn;
    // A lock takes up the gyroscopic torque.
    if has_uneven_inertia(mover) && !body.is(7 * LOCKED_ROTATION) {
        let moments = body.inverse_inertia / body.inverse_inertia.max_element();
        let momenta = [mover.spin, free.angular].map(|spin| body.rotation.conjugate() * spin / moments);
        let change = free_turn(momenta[0], moments, params.substep).normalize();
        body.rotation = (body.rotation * change).normalize();
        [mover.spin, free.angular] =
            momenta.map(|momentum| body.rotation * (moments * (change.conjugate() * momentum)));
        *inertia = world_inverse_inertia(body);
    } else if turns_in_substeps(body, mover, is_jointed) {
        turn_body(body, turn);
    }
}

pub(super) fn turn_body(body: &mut Body, turn: Vec3) {
    body.rotation = (rotation_by(turn) * body.rotation).normalize();
}

/// The solver saw the body move along the tangent. It really follows the arc, here by Simpson's rule.
fn follow_orbit(mover: &mut Mover, params: &Params) {
    let [middle, end] = [0.5, 1.0].map(|share| rotation_by(share * mover.turn) * mover.velocity);
    mover.travel = (mover.velocity + 4.0 * middle + end) * (params.dt / 6.0);
    mover.velocity = end;
}

pub(in crate::cpu) fn finish_interval(state: &mut State, disturbed: &[bool], jointed: &[bool], params: &Params) {
    for ((body, mover), &disturbed) in state.bodies.iter_mut().zip(&mut state.movers).zip(disturbed) {
        body.flags &= !(EDITED | RENEWED);
        if !moves_in_interval(body, params) {
            continue;
        }
        if body.is(OVERFLOWED) || !moves_tamely(mover) {
            stop_overflow(body, mover);
        }
        if body.is(ORBITS) {
            follow_orbit(mover, params);
        }
        body.translate(mover.travel);
        if !turns_in_substeps(body, mover, jointed[body.id as usize]) {
            turn_body(body, mover.turn);
        }
        if body.is_awake() && params.rest_steps != 0 {
            count_rest(body, mover, disturbed, params);
        }
    }
}

/// A push and a target last for one step.
pub(in crate::cpu) fn end_step(state: &mut State) {
    for (body, mover) in state.bodies.iter_mut().zip(&mut state.movers) {
        if body.is(TARGETED) {
            (mover.velocity, mover.spin) = (Vec3::ZERO, Vec3::ZERO);
        }
        body.flags &= !(PUSHED | TARGETED);
    }
    state.pushes.clear();
    state.step += 1;
}
