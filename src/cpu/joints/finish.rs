//! Stores each joint's position and torque for users to read, and reports the joints that broke.

use glam::Mat3;

use super::JointOrder;
use super::axes::{JointFrames, levers_of, offset_of};
use crate::constants::{BodyFlags, HUGE, JOINT_BROKE, JointFlags, JointStatus, MOTOR_SATURATION};
use crate::cpu::constraint::{BodyPair, ConstraintBody};
use crate::cpu::maths::turned;
use crate::layout::{Body, Joint, Params, RawEvent, SolverBody, State};

pub(in crate::cpu) fn finish_joints(state: &mut State, joints: &JointOrder, params: &Params) -> Vec<RawEvent> {
    let mut raw_events = Vec::new();
    for &(id, _) in &joints.awake_joints {
        let (transmission, joint) = (state.transmission(id), &mut state.joints[id]);
        if joint.status == JointStatus::BROKEN {
            joint.status = JointStatus::FREE;
            raw_events.push(RawEvent { a: id as u32, kind: JOINT_BROKE, ..RawEvent::default() });
            continue;
        }
        let division = joint.division(&state.bodies);
        let (time, substep) = (params.dt * division.interval_fraction(), params.divided(division).substep);
        if joint.has(JointFlags::ARTICULATED) {
            let (position, speed) = (transmission.coordinate(joint), transmission.rotor_speed.x);
            if joint.has(JointFlags::POSITION_MOTOR) {
                estimate_driven_mass(joint, transmission.motor_impulse(joint), speed, time, params);
            }
            (joint.position, joint.lag) = (position, speed);
            continue;
        }
        let [(a, body_a), (b, body_b)] =
            joint.bodies().map(|id| at_interval_end(state.bodies[id], state.solver_bodies[id], time, params));
        let body_pair = BodyPair { a: body_a, b: body_b };
        let (levers, offset) = (levers_of(joint, [&a, &b]), offset_of(joint, [&a, &b]));
        let axes = JointFrames::new(joint, levers, [a.rotation, b.rotation], offset, &body_pair, substep).axes(joint);
        if joint.has(JointFlags::POSITION_MOTOR) {
            estimate_driven_mass(joint, transmission.motor_impulse(joint), axes.free.moved / time, time, params);
        } else if joint.has(JointFlags::PD_MOTOR) {
            joint.lag = axes.free.moved / time;
        } else {
            joint.lag = if joint.has(JointFlags::VELOCITY_MOTOR) { joint.lag - axes.free.moved } else { 0.0 };
        }
        (joint.position, joint.torque) =
            (axes.free.position, axes.angular_impulse(joint, &transmission) / params.load_time);
    }
    raw_events
}

/// A body at the end of an interval of length `time`, with its motion in that interval. A kinematic body stores its
/// motion for the whole step, and stands at the step's end or at the start of a later interval.
fn at_interval_end(mut body: Body, mut solver_body: SolverBody, time: f32, params: &Params) -> (Body, ConstraintBody) {
    if body.is(BodyFlags::KINEMATIC) {
        let lag = if params.is_later_interval() { time } else { time - params.dt } / params.dt;
        body.translate(solver_body.delta_position * lag);
        body.rotation = turned(body.rotation, solver_body.delta_rotation * lag, 1.0);
        [solver_body.delta_position, solver_body.delta_rotation] =
            [solver_body.delta_position, solver_body.delta_rotation].map(|motion| motion * (time / params.dt));
    }
    (body, ConstraintBody::new(&body, &solver_body, Mat3::ZERO, 1.0))
}

/// A position motor has to brake all that it has set moving, but its row knows only two bodies. So the driven mass is
/// measured: it is the impulse that the motor gave at full force, divided by the speed that resulted.
fn estimate_driven_mass(joint: &mut Joint, motor_impulse: f32, speed: f32, time: f32, params: &Params) {
    let before = (joint.lag * speed.signum()).max(0.0);
    if speed.abs() > before {
        let force = motor_impulse * speed.signum() / params.load_time;
        let added = if force > MOTOR_SATURATION * joint.params.max_force { force * time } else { 0.0 };
        joint.driven_mass = ((joint.driven_mass * before + added) / speed.abs().max(1e-12)).min(HUGE);
    }
    joint.lag = speed;
}
