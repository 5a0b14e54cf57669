//! Applies the host's edits to joints.

use glam::Vec3;

use super::measure::measure_joint;
use crate::constants::{BALL, JointEditKind, JointFlags, JointStatus};
use crate::layout::{Control, Joint, JointEdit, State, Transmission};

pub(crate) fn apply_joint_edit(state: &mut State, edit: &JointEdit) {
    let id = edit.joint as usize;
    state.joints.resize(state.joints.len().max(id + 1), Joint::default());
    state.articulations.take_if(|_| edit.changes_topology());
    let (mut joint, mut transmission) = match edit.kind {
        JointEditKind::CREATE | JointEditKind::RECREATE => (create_joint(edit, state), Transmission::default()),
        JointEditKind::DESTROY => return state.joints[id].status = JointStatus::FREE,
        _ => (state.joints[id], state.transmission(id)),
    };
    let keeps_rotor = edit.kind == JointEditKind::UPDATE && joint.has(JointFlags::PASSIVE);
    if edit.kind != JointEditKind::MATCH_ROTOR {
        update_joint(&mut joint, &mut transmission, edit);
    }
    if edit.creates() && joint.has(JointFlags::ARTICULATED) {
        transmission.advance(&joint, joint.position);
        transmission.rotor_speed = Vec3::X * edit.speed;
    } else if edit.flags.intersects(JointFlags::IN_LOCAL_FRAMES) {
        joint.position = measure_joint(&joint, state).position;
    }
    if joint.has(JointFlags::PASSIVE) && !keeps_rotor && !joint.has(JointFlags::SHARES_BODIES) {
        let motion = measure_joint(&joint, state);
        transmission.rotor_speed = if joint.kind() == BALL { motion.spin } else { Vec3::X * motion.speed };
    }
    state.joints[id] = joint;
    state.set_transmission(id, transmission);
}

pub(in crate::cpu) fn apply_control(state: &mut State, control: &Control) {
    let (joint, id) = (&mut state.joints[control.joint as usize], control.joint as usize);
    (joint.params.target_position, joint.params.speed) = (control.target_position, control.speed);
    state.transmissions[id].params.motor_force = control.force;
    for body in joint.bodies() {
        state.bodies[body].wake();
    }
}

/// The joint keeps its anchors and its frames in each body's own axes.
fn create_joint(edit: &JointEdit, state: &State) -> Joint {
    let JointEdit { joint: id, a, b, position, frame_a, frame_b, .. } = *edit;
    let plain = Joint { id, a, b, status: JointStatus::ACTIVE, position, frame_a, frame_b, ..Joint::default() };
    if edit.flags.intersects(JointFlags::IN_LOCAL_FRAMES) {
        let [anchor_a, anchor_b] = [edit.anchor_a, edit.anchor_b].map(|anchor| anchor.metres().as_vec3());
        return Joint { anchor_a, anchor_b, ..plain };
    }
    let [a, b] = [edit.a, edit.b].map(|id| &state.bodies[id as usize]);
    let (into_a, into_b) = (a.rotation.conjugate(), b.rotation.conjugate());
    let (anchor_a, anchor_b) = (into_a * a.offset_to_point(edit.anchor_a), into_b * b.offset_to_point(edit.anchor_b));
    let (far, anchor, point) = if anchor_a.length_squared() >= anchor_b.length_squared() {
        (a, anchor_a, edit.anchor_a)
    } else {
        (b, anchor_b, edit.anchor_b)
    };
    Joint {
        anchor_a,
        anchor_b,
        anchor_remainder: far.centre().moved((far.rotation * anchor).as_dvec3()).offset_to(point),
        frame_a: into_a * frame_a,
        frame_b: into_b * frame_b,
        ..plain
    }
}

/// A drive that is switched off must not be warm started.
fn update_joint(joint: &mut Joint, transmission: &mut Transmission, edit: &JointEdit) {
    let drives = JointFlags::MOTORS | JointFlags::HAS_SPRING;
    if (joint.flags ^ edit.flags).intersects(drives) {
        (joint.lag, joint.driven_mass) = (0.0, 0.0);
    }
    let motor_impulse = joint.drive_impulse - transmission.resistance(joint).1;
    let keeps_gear = (joint.flags & edit.flags).intersects(JointFlags::GEARED)
        && transmission.params.driver == edit.transmission.driver;
    (joint.flags, joint.params, transmission.params) =
        (edit.flags & !JointFlags::IN_LOCAL_FRAMES, edit.params, edit.transmission);
    transmission.gear_impulse *= f32::from(keeps_gear);
    transmission.scale_passive_impulses(f32::from(joint.has(JointFlags::PASSIVE)));
    joint.drive_impulse = motor_impulse * f32::from(joint.has(drives)) + transmission.resistance(joint).1;
    joint.limit_impulse *= f32::from(joint.has(JointFlags::LIMITED));
    joint.cone_impulse *= f32::from(joint.has(JointFlags::HAS_CONE));
    if joint.kind() == BALL && !joint.has(JointFlags::LIMITED | JointFlags::HAS_CONE | JointFlags::PASSIVE) {
        (joint.position, joint.torque) = Default::default();
    }
}
