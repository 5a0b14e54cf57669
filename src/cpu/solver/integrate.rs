//! Semi-implicit Euler, and the last thing that a step does to each body.

use glam::{Mat3, Quat, Vec3, Vec3Swizzles};

use crate::cpu::graph::count_rest;
use crate::cpu::maths::Motion;
use crate::layout::{Body, Mover, Params, State};
use crate::{GYROSCOPIC_ITERATIONS, KINEMATIC, TURN_DOUBLINGS};

pub(super) fn is_moving(body: &Body) -> bool {
    body.is_awake() || body.is(KINEMATIC)
}

fn has_uneven_inertia(mover: &Mover) -> bool {
    mover.inverse_inertia < 0.0
}

pub(super) fn world_inverse_inertia(body: &Body) -> Mat3 {
    let (axes, own) = (Mat3::from_quat(body.rotation), Mat3::from_diagonal(body.inverse_inertia));
    if body.inverse_inertia == body.inverse_inertia.yzx() { own } else { axes * own * axes.transpose() }
}

/// Applies gravity, damping and the gyroscopic term, and returns the new velocities.
pub(super) fn accelerate(body: &Body, mover: &mut Mover, params: &Params) -> Motion {
    let h = params.substep;
    mover.velocity = (mover.velocity + params.gravity * body.gravity_scale * h) / (1.0 + h * body.linear_damping);
    mover.spin /= 1.0 + h * body.angular_damping;
    if has_uneven_inertia(mover) {
        mover.spin += body.rotation * precession(body.rotation.conjugate() * mover.spin, body.inverse_inertia, h);
    }
    Motion { linear: mover.velocity, angular: mover.spin }
}

/// Normals and lever arms hold for the whole step, so warm starting a substep would repeat just what the contacts
/// did to the body in the one before: the difference from `free`, its velocities before they acted.
pub(super) fn begin_substep(body: &Body, mover: &mut Mover, free: &mut Motion, params: &Params) {
    let (warm_velocity, warm_spin) = (mover.velocity - free.linear, mover.spin - free.angular);
    *free = accelerate(body, mover, params);
    mover.velocity += warm_velocity;
    mover.spin += warm_spin;
}

/// The change of spin in a substep, in the body's axes: Euler's equations by the midpoint rule. Past a radian a
/// substep the rule would not converge, so time is cut short, and the result never has more energy than the start.
fn precession(spin: Vec3, inverse_inertia: Vec3, substep: f32) -> Vec3 {
    let inertia = inverse_inertia.max_element() / inverse_inertia;
    let rates = (inertia.yzx() - inertia.zxy()) / inertia * (substep / (spin.length() * substep).max(1.0));
    let mut change = Vec3::ZERO;
    for _ in 0..GYROSCOPIC_ITERATIONS {
        let middle = spin + 0.5 * change;
        change = rates * middle.yzx() * middle.zxy();
    }
    let after = spin + change;
    let kept = ((inertia * spin).dot(spin) / (inertia * after).dot(after).max(1e-30)).sqrt();
    change - after * (1.0 - kept).max(0.0)
}

/// Only the gyroscopic term needs the orientation within a step. Other bodies turn once, at its end.
pub(super) fn integrate_pose(body: &mut Body, mover: &mut Mover, params: &Params) {
    let turn = mover.spin * params.substep;
    mover.travel += mover.velocity * params.substep;
    mover.turn += turn;
    if has_uneven_inertia(mover) {
        turn_body(body, turn);
    }
}

/// By the series of tan(angle / 2), as on the device.
fn turn_body(body: &mut Body, turn: Vec3) {
    let part = turn / (1 << TURN_DOUBLINGS) as f32;
    let squared = part.length_squared().min(100.0);
    let small = Quat::from_vec4((part * (0.5 + squared * (1.0 / 24.0 + squared / 240.0))).extend(1.0)).normalize();
    let change = (0..TURN_DOUBLINGS).fold(small, |change, _| change * change);
    body.rotation = (change * body.rotation).normalize();
}

pub(in crate::cpu) fn finish_step(state: &mut State, disturbed: &[bool], params: &Params) {
    for ((body, mover), &disturbed) in state.bodies.iter_mut().zip(&state.movers).zip(disturbed) {
        if is_moving(body) {
            body.translate(mover.travel);
            if !has_uneven_inertia(mover) {
                turn_body(body, mover.turn);
            }
        }
        if body.is_awake() && params.rest_steps != 0 {
            count_rest(body, mover, disturbed, params);
        }
    }
    state.step += 1;
}
