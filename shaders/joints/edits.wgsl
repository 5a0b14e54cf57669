// Applies the host's edits to joints, after those to bodies. They come sorted by joint, and the thread at a joint's
// first edit applies all of them, in order.

import package::common::bindings::{TRANSMISSIONS, bodies, check_loops_finished, controls, halted, joint_edits, joints};
import package::common::fixed::to_metres;
import package::common::maths::{compose, conjugate, rotate, to_array};
import package::common::position::{offset_from, offset_to_point};
import package::constants::{
    ACTIVE, ARTICULATED, ASLEEP, BALL, CREATE, DESTROY, FREE, GEARED, HAS_CONE, HAS_SPRING, IN_LOCAL_FRAMES,
    JOINT_KIND_BITS, LIMITED, MOTORS, PASSIVE, RECREATE, SHARES_BODIES, UPDATE, WORKGROUP,
};
import package::joints::axes::{anchor_position, is_plain_ball};
import package::joints::measure::measure_joint;
import package::joints::transmission::{
    advance_coordinate, driver_of, set_gear_impulse, set_joint_speed, set_motor_force, set_transmission_params,
    store_transmission, stored_resistance_of, transmission, transmission_of, transmits,
};
import package::layout::{Joint, JointEdit};

@compute @workgroup_size(WORKGROUP)
fn apply_joint_edits(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x >= joint_edits.count || halted() {
        return;
    }
    let index = joint_edits.list[thread.x].slot;
    if thread.x > 0u && joint_edits.list[thread.x - 1u].slot == index {
        return;
    }
    for (var i = thread.x; i < joint_edits.count && joint_edits.list[i].slot == index; i++) {
        apply_joint_edit(joint_edits.list[i]);
    }
    check_loops_finished();
}

fn apply_joint_edit(edit: JointEdit) {
    let index = edit.slot;
    if edit.kind == DESTROY {
        joints[index].status = FREE;
        return;
    }
    let creates = edit.kind == CREATE || edit.kind == RECREATE;
    let was_passive = !creates && (joints[index].flags & PASSIVE) != 0u;
    if creates {
        joints[index] = create_joint(edit);
        if TRANSMISSIONS {
            joints[index + 1u] = Joint();
        }
    }
    if creates || edit.kind == UPDATE {
        update_joint(edit);
    }
    if creates && transmits(edit.flags, ARTICULATED) {
        advance_coordinate(index, edit.position);
        set_joint_speed(index, edit.speed);
    }
    let starts_rotor = TRANSMISSIONS && (edit.flags & (PASSIVE | SHARES_BODIES)) == PASSIVE
        && !(edit.kind == UPDATE && was_passive);
    let measures_position = (edit.flags & (IN_LOCAL_FRAMES | ARTICULATED)) == IN_LOCAL_FRAMES;
    if !starts_rotor && !measures_position {
        return;
    }
    let motion = measure_joint(index);
    if measures_position {
        joints[index].position = motion.position;
    }
    if starts_rotor {
        transmission = transmission_of(index);
        let is_ball = (edit.flags & JOINT_KIND_BITS) == BALL;
        transmission.rotor_speed = to_array(select(vec3f(motion.speed, 0, 0), motion.spin, is_ball));
        store_transmission(index);
    }
}

// Follows the other edits. Threads that share a body all write the same to it.
@compute @workgroup_size(WORKGROUP)
fn apply_controls(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x >= controls.header.x || halted() {
        return;
    }
    let control = controls.list[thread.x];
    let joint = &joints[control.joint];
    (*joint).params.target_position = control.target_position;
    (*joint).params.speed = control.speed;
    set_motor_force(control.joint, control.force);
    wake_driven_body((*joint).a);
    wake_driven_body((*joint).b);
}

fn wake_driven_body(slot: u32) {
    if bodies[slot].rest_steps != 0u || (bodies[slot].flags & ASLEEP) != 0u {
        bodies[slot].flags &= ~ASLEEP;
        bodies[slot].rest_steps = 0u;
    }
}

// The joint keeps its anchors and its frames in each body's own axes.
fn create_joint(edit: JointEdit) -> Joint {
    var joint = Joint();
    joint.id = edit.joint;
    joint.a = edit.a;
    joint.b = edit.b;
    joint.status = ACTIVE;
    joint.position = edit.position;
    if (edit.flags & IN_LOCAL_FRAMES) != 0u {
        joint.anchor_a = to_metres(edit.anchor_a.coarse, edit.anchor_a.fine);
        joint.anchor_b = to_metres(edit.anchor_b.coarse, edit.anchor_b.fine);
        joint.frame_a = edit.frame_a;
        joint.frame_b = edit.frame_b;
        return joint;
    }
    let into_a = conjugate(bodies[edit.a].rotation);
    let into_b = conjugate(bodies[edit.b].rotation);
    joint.anchor_a = rotate(into_a, offset_to_point(edit.a, edit.anchor_a.coarse, edit.anchor_a.fine));
    joint.anchor_b = rotate(into_b, offset_to_point(edit.b, edit.anchor_b.coarse, edit.anchor_b.fine));
    if dot(joint.anchor_a, joint.anchor_a) >= dot(joint.anchor_b, joint.anchor_b) {
        joint.anchor_remainder = offset_from(anchor_position(edit.a, joint.anchor_a), edit.anchor_a);
    } else {
        joint.anchor_remainder = offset_from(anchor_position(edit.b, joint.anchor_b), edit.anchor_b);
    }
    joint.frame_a = compose(into_a, edit.frame_a);
    joint.frame_b = compose(into_b, edit.frame_b);
    return joint;
}

// A drive that is switched off must not be warm started.
fn update_joint(edit: JointEdit) {
    let joint = &joints[edit.slot];
    if (((*joint).flags ^ edit.flags) & (MOTORS | HAS_SPRING)) != 0u {
        (*joint).lag = 0.0;
        (*joint).driven_mass = 0.0;
    }
    let motor_impulse = (*joint).drive_impulse - stored_resistance_of(edit.slot).w;
    if TRANSMISSIONS {
        update_transmission(edit);
    }
    (*joint).flags = edit.flags & ~IN_LOCAL_FRAMES;
    (*joint).params = edit.params;
    (*joint).drive_impulse =
        motor_impulse * f32((edit.flags & (MOTORS | HAS_SPRING)) != 0u) + stored_resistance_of(edit.slot).w;
    (*joint).limit_impulse *= f32((edit.flags & LIMITED) != 0u);
    (*joint).cone_impulse *= f32((edit.flags & HAS_CONE) != 0u);
    if is_plain_ball(edit.flags) {
        (*joint).position = 0.0;
        (*joint).torque = vec3f(0);
    }
}

fn update_transmission(edit: JointEdit) {
    transmission = transmission_of(edit.slot);
    let keeps_gear = (joints[edit.slot].flags & edit.flags & GEARED) != 0u
        && driver_of(edit.slot) == edit.transmission.driver;
    set_gear_impulse(edit.slot, transmission.gear_impulse * f32(keeps_gear));
    transmission.passive_impulse *= f32((edit.flags & PASSIVE) != 0u);
    transmission.friction_impulse *= f32((edit.flags & PASSIVE) != 0u);
    store_transmission(edit.slot);
    set_transmission_params(edit.slot, edit.transmission);
}
