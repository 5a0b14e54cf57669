//! Notes what users read of each joint, and reports those that broke.

use glam::Mat3;

use super::Schedule;
use super::rig::Stance;
use crate::cpu::solver::{Side, Sides};
use crate::layout::{Body, Notice, Params, State};
use crate::{GONE, JOINT_BROKE, SNAPPED, VELOCITY_MOTOR};

pub(in crate::cpu) fn finish_joints(state: &mut State, schedule: &Schedule, params: &Params) -> Vec<Notice> {
    let mut notices = Vec::new();
    for &(_, id) in &schedule.order {
        let joint = &mut state.joints[id];
        if joint.status == SNAPPED {
            joint.status = GONE;
            notices.push(Notice { a: id as u32, kind: JOINT_BROKE, ..Notice::default() });
            continue;
        }
        let [a, b] = joint.bodies().map(|id| &state.bodies[id]);
        let side = |body: &Body| Side::new(body, &state.movers[body.id as usize], Mat3::ZERO, 1.0);
        let sides = Sides { a: side(a), b: side(b) };
        let rig = Stance::new(joint, [a.rotation, b.rotation], a.offset_to(b), &sides, params.substep).rig(joint);
        joint.lag = if joint.has(VELOCITY_MOTOR) { joint.lag - rig.free.moved } else { 0.0 };
        (joint.position, joint.torque) = (rig.free.position, rig.angular_impulse(joint) / params.substep);
    }
    notices
}
