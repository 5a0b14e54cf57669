//! Notes what users read of each joint, and reports those that broke.

use super::Schedule;
use super::rig::Stance;
use crate::layout::{Notice, Params, State};
use crate::{GONE, JOINT_BROKE, SNAPPED};

pub(in crate::cpu) fn finish_joints(state: &mut State, schedule: &Schedule, params: &Params) -> Vec<Notice> {
    let mut notices = Vec::new();
    for &(_, id) in &schedule.order {
        let joint = &mut state.joints[id];
        if joint.status == SNAPPED {
            joint.status = GONE;
            notices.push(Notice { a: id as u32, kind: JOINT_BROKE, ..Notice::default() });
            continue;
        }
        let ([a, b], [turn_a, turn_b]) =
            (joint.bodies().map(|id| &state.bodies[id]), joint.bodies().map(|id| state.movers[id].turn));
        let rig = Stance::new(joint, [a.rotation, b.rotation], a.offset_to(b), turn_b - turn_a).rig(joint);
        (joint.position, joint.torque) = (rig.free.position, rig.angular_impulse(joint) / params.substep);
    }
    notices
}
