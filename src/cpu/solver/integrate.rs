//! Semi-implicit Euler, and the last thing that a step does to each body.

use std::collections::BTreeMap;

use glam::{Mat3, Vec3, Vec3Swizzles};

use super::overflow::{moves_tamely, stop_overflow};
use crate::cpu::graph::count_rest;
use crate::cpu::locks::world_inverse_inertia;
use crate::cpu::maths::{Motion, rotation_by};
use crate::layout::{Body, Mover, Params, Push, State};
use crate::{
    FOR_ONE_STEP, GYROSCOPIC_ITERATIONS, INVERTIBLE_INERTIA, KINEMATIC, LOCKED_ROTATION, LOCKED_TRANSLATION, ORBITS,
    OVERFLOWED, PUSHED, STALE_INERTIA, TARGETED,
};

pub(super) fn is_moving(body: &Body) -> bool {
    body.is_awake() || body.is(KINEMATIC)
}

fn has_uneven_inertia(mover: &Mover) -> bool {
    mover.inverse_inertia < 0.0
}

/// The gyroscopic term and joints need its orientation within the step. Other bodies turn once, at the end.
pub(super) fn turns_in_substeps(mover: &Mover, is_jointed: bool) -> bool {
    has_uneven_inertia(mover) || is_jointed
}

/// What a body's force and torque add to its velocities in a second.
pub(super) fn acceleration(body: &Body, mover: &Mover, inertia: &Mat3, pushes: &BTreeMap<u32, Push>) -> Motion {
    let push = pushes.get(&body.id).filter(|_| body.is(PUSHED));
    let response = |push: &Push| Motion { linear: push.force * mover.inverse_mass, angular: *inertia * push.torque };
    push.map(response).unwrap_or_default()
}

/// Applies gravity, pushes, damping and the gyroscopic term, and returns the new velocities.
pub(super) fn accelerate(body: &Body, mover: &mut Mover, pushed: Motion, params: &Params) -> Motion {
    let h = params.substep;
    let velocity = mover.velocity + params.gravity * body.gravity_scale * h + pushed.linear * h;
    mover.velocity = velocity * body.freedom(LOCKED_TRANSLATION) / (1.0 + h * body.linear_damping);
    mover.spin = (mover.spin + pushed.angular * h) / (1.0 + h * body.angular_damping);
    // A lock takes up the gyroscopic torque.
    if has_uneven_inertia(mover) && !body.is(7 * LOCKED_ROTATION) {
        mover.spin += body.rotation * precession(body.rotation.conjugate() * mover.spin, body.inverse_inertia, h);
    }
    Motion { linear: mover.velocity, angular: mover.spin }
}

/// Normals and lever arms hold for the whole step, so warm starting a substep would repeat just what the contacts
/// did to the body in the one before: the difference from `free`, its velocities before they acted.
pub(super) fn begin_substep(body: &Body, mover: &mut Mover, free: &mut Motion, pushed: Motion, params: &Params) {
    let (warm_velocity, warm_spin) = (mover.velocity - free.linear, mover.spin - free.angular);
    *free = accelerate(body, mover, pushed, params);
    mover.velocity += warm_velocity;
    mover.spin += warm_spin;
}

/// The change of spin in a substep, in the body's axes: Euler's equations by the midpoint rule. Past a radian a
/// substep the rule would not converge, so time is cut short, and the result never has more energy than the start.
fn precession(spin: Vec3, inverse_inertia: Vec3, substep: f32) -> Vec3 {
    let inertia = inverse_inertia.max_element() / inverse_inertia;
    let change = midpoint_change(spin, inertia, substep);
    let after = spin + change;
    let kept = ((inertia * spin).dot(spin) / (inertia * after).dot(after).max(1e-30)).sqrt();
    change - after * (1.0 - kept).max(0.0)
}

pub(in crate::cpu) fn midpoint_change(spin: Vec3, inertia: Vec3, substep: f32) -> Vec3 {
    let rates = (inertia.yzx() - inertia.zxy()) / inertia * (substep / (spin.length() * substep).max(1.0));
    (0..GYROSCOPIC_ITERATIONS).fold(Vec3::ZERO, |change, _| {
        let middle = spin + 0.5 * change;
        rates * middle.yzx() * middle.zxy()
    })
}

pub(super) fn integrate_pose(body: &mut Body, mover: &mut Mover, is_jointed: bool, params: &Params) {
    let turn = mover.spin * params.substep;
    mover.travel += mover.velocity * params.substep;
    mover.turn += turn;
    if turns_in_substeps(mover, is_jointed) {
        turn_body(body, turn);
    }
}

/// With a stale tensor, an impulse would give a rod the spin that belongs about its length across it instead. What the
/// contacts have added to the spin in this substep is carried over as the same angular momentum.
pub(super) fn follow_inertia(body: &Body, mover: &Mover, inertia: &mut Mat3, free: &mut Motion) {
    let (least, most) = (body.inverse_inertia.min_element(), body.inverse_inertia.max_element());
    let is_stale =
        mover.turn.length_squared() * (most / least - 1.0) > STALE_INERTIA && most / least < INVERTIBLE_INERTIA;
    if has_uneven_inertia(mover) && is_stale && !body.is(7 * LOCKED_ROTATION) {
        let momentum = (*inertia * most.recip()).inverse() * (mover.spin - free.angular);
        *inertia = world_inverse_inertia(body);
        free.angular = mover.spin - *inertia * momentum / most;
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

pub(in crate::cpu) fn finish_step(state: &mut State, disturbed: &[bool], jointed: &[bool], params: &Params) {
    for ((body, mover), &disturbed) in state.bodies.iter_mut().zip(&mut state.movers).zip(disturbed) {
        if is_moving(body) && (body.is(OVERFLOWED) || !moves_tamely(mover)) {
            stop_overflow(body, mover);
        }
        if body.is(TARGETED) {
            (mover.velocity, mover.spin) = (Vec3::ZERO, Vec3::ZERO);
        }
        body.flags &= !FOR_ONE_STEP;
        if body.is(ORBITS) {
            follow_orbit(mover, params);
        }
        if is_moving(body) {
            body.translate(mover.travel);
            if !turns_in_substeps(mover, jointed[body.id as usize]) {
                turn_body(body, mover.turn);
            }
        }
        if body.is_awake() && params.rest_steps != 0 {
            count_rest(body, mover, disturbed, params);
        }
    }
    state.pushes.clear();
    state.step += 1;
}
