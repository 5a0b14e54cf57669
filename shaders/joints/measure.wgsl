// Measures a joint between steps, from its bodies as they stand.

import package::common::bindings::{bodies, joint_copies, joints, selection};
import package::common::body_flags::is_awake;
import package::constants::{SHARES_BODIES, WORKGROUP};
import package::constraint::body_pair::{body_a, body_b, load_static_body, speed_along};
import package::joints::axes::{joint_frames_of, joint_offset};
import package::joints::kinds::joint_axes_of;
import package::joints::rows::joint_row;
import package::joints::transmission::{joint_speed_of, motor_impulse_of, transmits};

struct JointMotion {
    position: f32,
    speed: f32,
    // ω_b − ω_a.
    spin: vec3f,
}

fn measure_joint(index: u32) -> JointMotion {
    let joint = &joints[index];
    body_a = load_static_body((*joint).a, 0.0);
    body_b = load_static_body((*joint).b, 0.0);
    // The frames divide by the sum of the inverse masses, but the free axis does not depend on those.
    body_b.inverse_mass = 1.0;
    let rotation_a = bodies[(*joint).a].rotation;
    let frames = joint_frames_of(index, (*joint).flags, rotation_a, bodies[(*joint).b].rotation, joint_offset(index));
    let axes = joint_axes_of(index, (*joint).flags, frames);
    let speed = speed_along(joint_row(axes, axes.free.along, axes.free.about, 0.0).row);
    return JointMotion(axes.free.position, speed, body_b.angular_velocity - body_a.angular_velocity);
}

// The rate of change of the joint's position.
fn joint_velocity_of(index: u32) -> f32 {
    if transmits(joints[index].flags, SHARES_BODIES) {
        return joint_speed_of(index) * f32(is_awake(bodies[joints[index].b].flags));
    }
    return measure_joint(index).speed;
}

// Copies the selected joints for a readback.
@compute @workgroup_size(WORKGROUP)
fn gather_joints(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x < selection.header.x {
        let index = selection.list[thread.x];
        joint_copies[thread.x] = joints[index];
        joint_copies[thread.x].velocity = joint_velocity_of(index);
        joint_copies[thread.x].motor_impulse = motor_impulse_of(index);
    }
}
