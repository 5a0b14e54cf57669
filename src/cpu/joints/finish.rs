//! Notes what users read of each joint, and reports those that broke.

use glam::Mat3;

use super::JointOrder;
use super::rig::{Rig, Stance, levers_of, offset_of};
use crate::cpu::solver::{Side, Sides};
use crate::layout::{Body, Joint, Notice, Params, State};
use crate::{GONE, HUGE, JOINT_BROKE, POSITION_MOTOR, SATURATED, SNAPPED, VELOCITY_MOTOR};

pub(in crate::cpu) fn finish_joints(state: &mut State, joints: &JointOrder, params: &Params) -> Vec<Notice> {
    let mut notices = Vec::new();
    for &(id, _) in &joints.at_work {
        let joint = &mut state.joints[id];
        if joint.status == SNAPPED {
            joint.status = GONE;
            notices.push(Notice { a: id as u32, kind: JOINT_BROKE, ..Notice::default() });
            continue;
        }
        let bodies @ [a, b] = joint.bodies().map(|id| &state.bodies[id]);
        let side = |body: &Body| Side::new(body, &state.movers[body.id as usize], Mat3::ZERO, 1.0);
        let sides = Sides { a: side(a), b: side(b) };
        let substep = params.divided(joint.division(&state.bodies)).substep;
        let (levers, offset) = (levers_of(joint, bodies), offset_of(joint, bodies));
        let rig = Stance::new(joint, levers, [a.rotation, b.rotation], offset, &sides, substep).rig(joint);
        if joint.has(POSITION_MOTOR) {
            feel_driven_mass(joint, &rig, params);
        } else {
            joint.lag = if joint.has(VELOCITY_MOTOR) { joint.lag - rig.free.moved } else { 0.0 };
        }
        (joint.position, joint.torque) = (rig.free.position, rig.angular_impulse(joint) / params.load_time);
    }
    notices
}

/// A motor has to brake all that it has set moving, and a row knows only its two bodies. So the mass is measured: it is
/// the impulse that the motor gave at full strength, over the speed that came of it.
fn feel_driven_mass(joint: &mut Joint, rig: &Rig, params: &Params) {
    let speed = rig.free.moved / params.dt;
    let before = (joint.lag * speed.signum()).max(0.0);
    if speed.abs() > before {
        let force = joint.drive_impulse * speed.signum() / params.load_time;
        let added = if force > SATURATED * joint.terms.strength { force * params.dt } else { 0.0 };
        joint.driven_mass = ((joint.driven_mass * before + added) / speed.abs().max(1e-12)).min(HUGE);
    }
    joint.lag = speed;
}
