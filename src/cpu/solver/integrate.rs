//! Semi-implicit Euler, and the commit of each body's motion at the end of a step. The CPU reference of
//! `shaders/solver/integrate.wgsl` and `finish.wgsl`.

use std::collections::BTreeMap;

use glam::{Mat3, Quat, Vec3};

use crate::constants::BodyFlags;
use crate::cpu::constraint::{has_bounded_motion, stop_divergence};
use crate::cpu::graph::update_sleep_timer;
use crate::cpu::intervals::moves_in_interval;
use crate::cpu::locks::world_inverse_inertia;
use crate::cpu::maths::{Motion, median, rotation_by};
use crate::layout::{Body, ExternalForce, Params, SolverBody, State};

pub(super) fn has_anisotropic_inertia(solver_body: &SolverBody) -> bool {
    solver_body.inverse_inertia < 0.0
}

/// The gyroscopic term, joints and collision passes need a body's rotation within the step. Other bodies rotate once,
/// at its end.
pub(in crate::cpu) fn rotates_in_substeps(body: &Body, solver_body: &SolverBody, is_jointed: bool) -> bool {
    body.is(BodyFlags::DYNAMIC)
        && (has_anisotropic_inertia(solver_body) || is_jointed || body.division().pass_doublings > 0)
}

/// The acceleration that a body's external force and torque give it.
pub(super) fn acceleration(
    body: &Body,
    solver_body: &SolverBody,
    inertia: &Mat3,
    external_forces: &BTreeMap<u32, ExternalForce>,
) -> Motion {
    let external_force = external_forces.get(&body.id).filter(|_| body.is(BodyFlags::HAS_FORCE));
    let to_acceleration = |external_force: &ExternalForce| Motion {
        linear: external_force.force * solver_body.inverse_mass,
        angular: *inertia * external_force.torque,
    };
    external_force.map(to_acceleration).unwrap_or_default()
}

/// Applies gravity, external forces and damping, as `v ← (v + h a) / (1 + h c)`, and returns the new velocities.
pub(super) fn integrate_velocity(
    body: &Body,
    solver_body: &mut SolverBody,
    external_acceleration: Motion,
    params: &Params,
) -> Motion {
    let h = params.substep;
    let velocity = solver_body.velocity + params.gravity * body.gravity_scale * h + external_acceleration.linear * h;
    solver_body.velocity = velocity * body.freedom(BodyFlags::LOCKED_TRANSLATION) / (1.0 + h * body.linear_damping);
    solver_body.angular_velocity =
        (solver_body.angular_velocity + external_acceleration.angular * h) / (1.0 + h * body.angular_damping);
    Motion { linear: solver_body.velocity, angular: solver_body.angular_velocity }
}

/// Normals and lever arms are fixed for the collision pass, so a warm start would repeat the change of velocity that
/// the constraints made in the last substep. That is the difference from `free`, the velocities before they acted.
pub(super) fn begin_substep(
    body: &Body,
    solver_body: &mut SolverBody,
    free: &mut Motion,
    external_acceleration: Motion,
    params: &Params,
) {
    let (warm_velocity, warm_angular_velocity) =
        (solver_body.velocity - free.linear, solver_body.angular_velocity - free.angular);
    *free = integrate_velocity(body, solver_body, external_acceleration, params);
    solver_body.velocity += warm_velocity;
    solver_body.angular_velocity += warm_angular_velocity;
}

/// The rotation of a torque-free body with this angular momentum in one substep, in its own axes, by a splitting method
/// (Dullweber et al. 1997).
///
/// The energy `½ Σ Lᵢ² / Iᵢ` is split into an isotropic part with the middle moment, and the excess of each other axis.
/// Each part alone is a uniform rotation. The last two are limited to a radian, or they could gain energy.
fn torque_free_rotation(momentum: Vec3, inverse_inertia: Vec3, substep: f32) -> Quat {
    let middle = median(inverse_inertia);
    let excess = inverse_inertia - middle;
    let time = substep / ((excess * momentum).length() * substep).max(1.0);
    let [above, below] = [excess.max(Vec3::ZERO) * (0.5 * time), excess.min(Vec3::ZERO) * time];
    let then_rotate = |change: Quat, rates: Vec3| change * rotation_by(rates * (change.conjugate() * momentum));
    [above, below, above].into_iter().fold(rotation_by(momentum * (middle * substep)), then_rotate)
}

/// An anisotropic body conserves its angular momentum as it rotates. `free` is transformed in the same way, so that the
/// change which warm starting repeats keeps its angular momentum too.
pub(super) fn integrate_pose(
    body: &mut Body,
    solver_body: &mut SolverBody,
    inertia: &mut Mat3,
    free: &mut Motion,
    is_jointed: bool,
    params: &Params,
) {
    let turn = solver_body.angular_velocity * params.substep;
    solver_body.delta_position += solver_body.velocity * params.substep;
    solver_body.delta_rotation += turn;
    // A lock takes up the gyroscopic torque.
    if has_anisotropic_inertia(solver_body) && !body.is(BodyFlags::ROTATION_LOCKS) {
        let moments = body.inverse_inertia / body.inverse_inertia.max_element();
        let momenta = [solver_body.angular_velocity, free.angular]
            .map(|angular_velocity| body.rotation.conjugate() * angular_velocity / moments);
        let change = torque_free_rotation(momenta[0], moments, params.substep).normalize();
        body.rotation = (body.rotation * change).normalize();
        [solver_body.angular_velocity, free.angular] =
            momenta.map(|momentum| body.rotation * (moments * (change.conjugate() * momentum)));
        *inertia = world_inverse_inertia(body);
    } else if rotates_in_substeps(body, solver_body, is_jointed) {
        rotate_body(body, turn);
    }
}

pub(super) fn rotate_body(body: &mut Body, turn: Vec3) {
    body.rotation = (rotation_by(turn) * body.rotation).normalize();
}

/// The solver moved a pivoting kinematic body along its tangent. This integrates the true arc, by Simpson's rule.
fn follow_orbit(solver_body: &mut SolverBody, params: &Params) {
    let [middle, end] = [0.5, 1.0].map(|share| rotation_by(share * solver_body.delta_rotation) * solver_body.velocity);
    solver_body.delta_position = (solver_body.velocity + 4.0 * middle + end) * (params.dt / 6.0);
    solver_body.velocity = end;
}

pub(in crate::cpu) fn finish_interval(state: &mut State, kept_awake: &[bool], jointed: &[bool], params: &Params) {
    for ((body, solver_body), &kept_awake) in state.bodies.iter_mut().zip(&mut state.solver_bodies).zip(kept_awake) {
        body.flags &= !(BodyFlags::EDITED | BodyFlags::CONTACTS_DIRTY);
        if !moves_in_interval(body, params) {
            continue;
        }
        if body.is(BodyFlags::HAS_DIVERGED) || !has_bounded_motion(solver_body) {
            stop_divergence(body, solver_body);
        }
        if body.is(BodyFlags::HAS_PIVOT) {
            follow_orbit(solver_body, params);
        }
        body.translate(solver_body.delta_position);
        if !rotates_in_substeps(body, solver_body, jointed[body.id as usize]) {
            rotate_body(body, solver_body.delta_rotation);
        }
        if body.is_awake() && params.rest_steps != 0 {
            update_sleep_timer(body, solver_body, kept_awake, params);
        }
    }
}

/// External forces and kinematic targets last for one step.
pub(in crate::cpu) fn end_step(state: &mut State) {
    for (body, solver_body) in state.bodies.iter_mut().zip(&mut state.solver_bodies) {
        if body.is(BodyFlags::HAS_TARGET) {
            (solver_body.velocity, solver_body.angular_velocity) = (Vec3::ZERO, Vec3::ZERO);
        }
        body.flags &= !(BodyFlags::HAS_FORCE | BodyFlags::HAS_TARGET);
    }
    state.external_forces.clear();
    state.step += 1;
}
