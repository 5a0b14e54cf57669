//! Inertia inflation, which keeps light links stable under heavy loads: `I ≥ 4 k h²`, where `k = |F| |r| + |T|` is the
//! geometric stiffness of a joint's load. `shaders/joints/inertia_inflation.wgsl` says why.

use std::collections::BTreeMap;

use glam::{Mat3, Vec3};

use super::JointOrder;
use crate::constants::{BALL, BodyFlags, HINGE, HUGE, INERTIA_INFLATION, INFLATION_KEPT, JointFlags, SLIDER};
use crate::cpu::locks::world_inverse_inertia;
use crate::cpu::maths::{Motion, magnitude};
use crate::layout::{Body, Joint, Params, SolverBody, State};

/// The minimum inertia for a and for b. `angular` is the joint's impulse about the anchor.
pub(crate) fn inertia_for_load(joint: &Joint, angular: Vec3, params: &Params) -> [f32; 2] {
    if joint.has(JointFlags::ARTICULATED) {
        return [0.0; 2];
    }
    let travel = if joint.kind() == SLIDER { joint.position.abs() } else { 0.0 };
    // Only a torque that turns with a body counts, and not a hinge's about its own axis.
    let (whole, axial) = (magnitude(angular), (joint.drive_impulse + joint.limit_impulse).abs());
    let bending = match joint.kind() {
        HINGE => (whole - axial).max(0.0).sqrt() * (whole + axial).sqrt(),
        BALL => whole,
        _ => 0.0,
    };
    let scale = INERTIA_INFLATION * params.substep * params.substep_scale();
    [joint.anchor_a.length() + travel, joint.anchor_b.length()]
        .map(|lever| (scale * (magnitude(joint.impulse) * lever + bending)).min(HUGE))
}

pub(super) fn request_inertia(joint: &mut Joint, angular: Vec3, params: &Params) {
    let [for_a, for_b] = inertia_for_load(joint, angular, params);
    (joint.min_inertia_a, joint.min_inertia_b) = (joint.min_inertia_a.max(for_a), joint.min_inertia_b.max(for_b));
}

fn inverse_moments(body: &Body, minimum: f32) -> Vec3 {
    body.inverse_inertia.min(Vec3::splat(minimum.recip()))
}

/// The angular velocity that has the same angular momentum once the inverse moments are multiplied by `change`.
fn with_same_momentum(body: &Body, angular_velocity: Vec3, change: Vec3) -> Vec3 {
    body.rotation * (change * (body.rotation.conjugate() * angular_velocity)) * body.freedom(BodyFlags::LOCKED_ROTATION)
}

/// Replaces the inertia that the last step left each body by what the loads now need, and conserves its angular
/// momentum. The bodies keep the raised inertias until the solve ends.
pub(in crate::cpu) fn begin_inertia_inflation(state: &mut State, joints: &JointOrder, params: &Params) {
    let mut inertias = BTreeMap::<usize, [f32; 2]>::new();
    for &(index, _) in &joints.awake_joints {
        let joint = &mut state.joints[index];
        let (before, divided) = (joint.min_inertias(), params.divided(joint.division(&state.bodies)));
        [joint.min_inertia_a, joint.min_inertia_b] = before.map(|minimum| INFLATION_KEPT * minimum);
        request_inertia(joint, joint.torque * params.load_time, &divided);
        for (end, id) in joint.bodies().into_iter().enumerate() {
            let [old, new] = inertias.entry(id).or_default();
            (*old, *new) = (old.max(before[end]), new.max(joint.min_inertias()[end]));
        }
    }
    for (id, minimum) in inertias {
        let (body, solver_body) = (&mut state.bodies[id], &mut state.solver_bodies[id]);
        let [old, new] = minimum.map(|minimum| inverse_moments(body, minimum));
        if old != new {
            solver_body.angular_velocity = with_same_momentum(body, solver_body.angular_velocity, new / old);
        }
        body.inverse_inertia = new;
    }
}

/// Raises a body's inertia within the step. The angular momentum is conserved, and so is what warm starting will add to
/// it.
pub(in crate::cpu) fn raise_inertia(
    body: &mut Body,
    solver_body: &mut SolverBody,
    inertia: &mut Mat3,
    free: &mut Motion,
    minimum: f32,
) {
    let raised = inverse_moments(body, minimum);
    if raised != body.inverse_inertia {
        for angular_velocity in [&mut solver_body.angular_velocity, &mut free.angular] {
            *angular_velocity = with_same_momentum(body, *angular_velocity, raised / body.inverse_inertia);
        }
        body.inverse_inertia = raised;
        *inertia = world_inverse_inertia(body);
    }
}
