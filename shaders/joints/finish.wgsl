// Notes what users read of each joint, and reports those that broke. The step is committed by now.

@compute @workgroup_size(WORKGROUP)
fn finish_joints(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x >= joint_start(joint_batch_key(batch_total(), 0u)) {
        return;
    }
    let index = joint_at(thread.x);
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
    enter_island(owner_of_joint(index));
    side_a = load_side(a, 1.0, ANY_MANIFOLD);
    side_b = load_side(b, 1.0, ANY_MANIFOLD);
    let stance = stance_of(index, design, bodies[a].rotation, bodies[b].rotation, joint_offset(index));
    let rig = rig_of(index, design, stance);
    let drives = vec3f((*joint).drive_impulse, (*joint).limit_impulse, (*joint).cone_impulse);
    if (design & POSITION_MOTOR) != 0u {
        feel_driven_mass(index, rig.free.moved / params.dt);
    } else {
        (*joint).lag = select(0.0, (*joint).lag - rig.free.moved, (design & VELOCITY_MOTOR) != 0u);
    }
    (*joint).position = rig.free.position;
    (*joint).torque = angular_impulse(rig, (*joint).impulse, (*joint).moment_b, drives) / params.load_time;
}

// A motor has to brake all that it has set moving, and a row knows only its two bodies. So the mass is measured: it is
// the impulse that the motor gave at full strength, over the speed that came of it.
fn feel_driven_mass(index: u32, speed: f32) {
    let joint = &joints[index];
    let before = max((*joint).lag * sign_of(speed), 0.0);
    if abs(speed) > before {
        let force = (*joint).drive_impulse * sign_of(speed) / params.load_time;
        let added = select(0.0, force * params.dt, force > SATURATED * (*joint).terms.strength);
        (*joint).driven_mass = min(((*joint).driven_mass * before + added) / max(abs(speed), 1e-12), HUGE);
    }
    (*joint).lag = speed;
}

@compute @workgroup_size(WORKGROUP)
fn gather_joints(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x < chosen.header.x {
        joint_copies[thread.x] = joints[chosen.list[thread.x]];
    }
}
