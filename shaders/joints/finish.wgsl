// Notes what users read of each joint, and reports those that broke. The step is committed by now.

@compute @workgroup_size(WORKGROUP)
fn finish_joints(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x >= starts[joint_start_key(COLOURS + 1u)] {
        return;
    }
    let index = starts[joint_order_key(thread.x)];
    let joint = &joints[index];
    let a = (*joint).a;
    let b = (*joint).b;
    if (*joint).status == SNAPPED {
        (*joint).status = GONE;
        give_notice(Notice(vec3i(0), (*joint).id, vec3u(0), 0u, vec3f(0), JOINT_BROKE, vec3f(0), 0.0));
        return;
    }
    let design = (*joint).design;
    if is_plain_ball(design) {
        return;
    }
    side_a = load_side(a, 1.0, ANY_MANIFOLD);
    side_b = load_side(b, 1.0, ANY_MANIFOLD);
    let stance = stance_of(index, design, bodies[a].rotation, bodies[b].rotation, offset_between(a, b));
    let rig = rig_of(index, design, stance);
    let drives = vec3f((*joint).drive_impulse, (*joint).limit_impulse, (*joint).cone_impulse);
    (*joint).lag = select(0.0, (*joint).lag - rig.free.moved, (design & VELOCITY_MOTOR) != 0u);
    (*joint).position = rig.free.position;
    (*joint).torque = angular_impulse(rig, (*joint).impulse, (*joint).moment_b, drives) / params.substep;
}

@compute @workgroup_size(WORKGROUP)
fn gather_joints(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x < chosen.header.x {
        joint_copies[thread.x] = joints[chosen.list[thread.x]];
    }
}
