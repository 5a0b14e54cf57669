//! Measures a joint between steps, from its bodies as they stand. The CPU reference of `shaders/joints/measure.wgsl`.

use glam::{Mat3, Vec3};

use super::axes::{JointFrames, levers_of, offset_of};
use crate::constants::JointFlags;
use crate::cpu::constraint::{BodyPair, ConstraintBody};
use crate::layout::{Joint, SolverBody, State};

pub(super) struct JointMotion {
    pub position: f32,
    pub speed: f32,
    /// `ω_b − ω_a`.
    pub spin: Vec3,
}

pub(super) fn measure_joint(joint: &Joint, state: &State) -> JointMotion {
    // The frames take masses and a substep, but the free axis depends on neither.
    let [a, b] = joint.bodies().map(|id| {
        let SolverBody { velocity, angular_velocity, .. } = state.solver_bodies[id];
        let moving = SolverBody { velocity, angular_velocity, inverse_mass: 1.0, ..SolverBody::default() };
        ConstraintBody::new(&state.bodies[id], &moving, Mat3::ZERO, 1.0)
    });
    let (body_pair, bodies) = (BodyPair { a, b }, joint.bodies().map(|id| &state.bodies[id]));
    let (levers, rotations) = (levers_of(joint, bodies), bodies.map(|body| body.rotation));
    let axes = JointFrames::new(joint, levers, rotations, offset_of(joint, bodies), &body_pair, 1e-6).axes(joint);
    let speed = body_pair.speed_along(&axes.row(&body_pair, axes.free.along, axes.free.about));
    JointMotion { position: axes.free.position, speed, spin: (b.angular_velocity - a.angular_velocity).into() }
}

/// A joint's record for a readback.
pub(in crate::cpu) fn gather_joint(id: usize, state: &State) -> Joint {
    let joint = &state.joints[id];
    let transmission = state.transmission(id);
    let velocity = match joint.has(JointFlags::SHARES_BODIES) {
        true => transmission.rotor_speed.x * f32::from(state.bodies[joint.b as usize].is_awake()),
        false => measure_joint(joint, state).speed,
    };
    Joint { velocity, motor_impulse: transmission.motor_impulse(joint), ..*joint }
}
