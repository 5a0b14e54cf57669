// Gathers an observation: the states of some articulated joints and of some frames on bodies, as one buffer of arrays.
// `Column` in `src/layout/watch.rs` has their order. What is gone reads as zeros.

import package::common::bindings::{bodies, joints, observation, params, solver_bodies, watched_frames, watched_joints};
import package::common::body_flags::is_awake;
import package::common::fixed::{Split, join};
import package::common::manifold::{friction_impulse_of, header_of, normal_of, point_count, total_impulse_of};
import package::common::maths::{compose, rotate};
import package::common::position::position_of;
import package::constants::{ACTIVE, ARTICULATED, CONTACTS_DIRTY, REMOVED, WORKGROUP};
import package::constraint::jacobi::{add_to_sum, sum_words};
import package::joints::transmission::{joint_speed_of, motor_impulse_of};

// Sums the forces of each body's contacts in its Jacobi sums, which are idle between steps and have been cleared. A
// body that was reset since the step has none.
@compute @workgroup_size(WORKGROUP)
fn sum_contact_forces(@builtin(global_invocation_id) thread: vec3u) {
    let index = thread.x;
    if index >= params.capacity {
        return;
    }
    let head = header_of(index);
    if point_count(head.state) == 0u || ((bodies[head.a].flags | bodies[head.b].flags) & CONTACTS_DIRTY) != 0u {
        return;
    }
    let normal_force = total_impulse_of(index) / params.dt;
    let force = normal_of(index) * normal_force + friction_impulse_of(index) / params.load_time;
    add_to_sum(head.a, 0u, -force);
    add_to_sum(head.b, 0u, force);
}

fn observe_joint(item: u32) {
    let index = watched_joints.list[item];
    let joint = &joints[index];
    let flags = bodies[(*joint).b].flags;
    var values = vec3f(0);
    if (*joint).status == ACTIVE && ((*joint).flags & ARTICULATED) != 0u && (flags & REMOVED) == 0u {
        let speed = joint_speed_of(index) * f32(is_awake(flags));
        values = vec3f((*joint).position, speed, motor_impulse_of(index) / params.load_time);
    }
    let count = watched_joints.header.x;
    observation[item] = values.x;
    observation[count + item] = values.y;
    observation[2u * count + item] = values.z;
}

fn write_vector(first: u32, vector: vec3f) {
    observation[first] = vector.x;
    observation[first + 1u] = vector.y;
    observation[first + 2u] = vector.z;
}

fn observe_frame(item: u32) {
    let frame = watched_frames.list[item];
    let slot = frame.body;
    let exists = f32((bodies[slot].flags & REMOVED) == 0u);
    let arm = rotate(bodies[slot].rotation, frame.origin);
    let rotation = compose(bodies[slot].rotation, frame.rotation) * exists;
    let angular_velocity = solver_bodies[slot].angular_velocity;
    let count = watched_frames.count;
    let first = 3u * watched_joints.header.x + 3u * item;
    write_vector(first, (position_of(slot) + arm) * exists);
    write_vector(first + 3u * count + item, rotation.xyz);
    observation[first + 3u * count + item + 3u] = rotation.w;
    write_vector(first + 7u * count, solver_bodies[slot].velocity + cross(angular_velocity, arm));
    write_vector(first + 10u * count, angular_velocity);
    write_vector(first + 13u * count, join(Split(sum_words(slot, 3u), sum_words(slot, 0u))) * exists);
}

@compute @workgroup_size(WORKGROUP)
fn observe(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x < watched_joints.header.x {
        observe_joint(thread.x);
    }
    if thread.x < watched_frames.count {
        observe_frame(thread.x);
    }
}
