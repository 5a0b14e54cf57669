// Joints in the graph of bodies: waking, islands, and the order in which they are solved.

// Their part of the table: where each colour starts in the order, the order, and the chains of `muting.wgsl`.
fn joint_start_key(colour: u32) -> u32 { return params.first_joint_key + colour; }
fn joint_order_key(place: u32) -> u32 { return joint_start_key(COLOURS + 2u) + place; }

fn is_holding(index: u32) -> bool {
    return index < params.joint_count && !all_is_still() && !halted() && joints[index].status == HOLDING;
}

// Its bodies are awake together, if they are dynamic.
fn is_at_work(index: u32) -> bool {
    return is_holding(index) && (is_awake(bodies[joints[index].a].flags) || is_awake(bodies[joints[index].b].flags));
}

fn joint_colour(index: u32) -> u32 {
    return select(UNCOLOURED, joints[index].design & COLOUR_BITS, COLOURING);
}

// At a set speed, however slow, so its bodies must not sleep.
fn is_running(index: u32) -> bool {
    let design = joints[index].design;
    if (design & (VELOCITY_MOTOR | POSITION_MOTOR)) == 0u {
        return false;
    }
    let terms = joints[index].terms;
    let is_far = SERVO_GAIN * abs(terms.goal - joints[index].position) > terms.speed * params.substep;
    return terms.speed != 0.0 && ((design & VELOCITY_MOTOR) != 0u || is_far);
}

@compute @workgroup_size(WORKGROUP)
fn link_joints(@builtin(global_invocation_id) thread: vec3u) {
    let index = thread.x;
    if !is_holding(index) {
        return;
    }
    let a = joints[index].a;
    let b = joints[index].b;
    // It left the world's bounds, or was set aside.
    if ((bodies[a].flags | bodies[b].flags) & REMOVED) != 0u {
        joints[index].status = GONE;
        return;
    }
    if (joints[index].design & COLLIDES) == 0u {
        chain_joint(index, a, b);
    }
    if params.rest_steps != 0u {
        let activity = bounds[a].flags | bounds[b].flags;
        if (activity & BOUNDS_ACTIVE) != 0u {
            disturb_on_contact(a, b, activity | select(0u, BOUNDS_DRIVING, is_running(index)));
        }
    }
}

@compute @workgroup_size(WORKGROUP)
fn join_jointed(@builtin(global_invocation_id) thread: vec3u) {
    if !is_at_work(thread.x) {
        return;
    }
    let a = joints[thread.x].a;
    let b = joints[thread.x].b;
    if (bodies[a].flags & bodies[b].flags & DYNAMIC) != 0u {
        unite(a, b);
        check_loops_finished();
    } else {
        atomicOr(&nodes[select(b, a, (bodies[a].flags & DYNAMIC) != 0u)].marks, SUPPORTED);
    }
}

@compute @workgroup_size(WORKGROUP)
fn count_joints(@builtin(global_invocation_id) thread: vec3u) {
    let index = thread.x;
    if !is_at_work(index) {
        return;
    }
    let colour = joint_colour(index);
    joints[index].rank = atomicAdd(&control.joint_tallies[colour], 1u);
    joints[index].offset = offset_between(joints[index].a, joints[index].b);
    let axial = joints[index].drive_impulse + joints[index].limit_impulse;
    let least = least_inertias_for(index, joints[index].impulse, joints[index].torque * params.substep, axial);
    mark_jointed(joints[index].a, colour, least.x);
    mark_jointed(joints[index].b, colour, least.y);
}

fn mark_jointed(slot: u32, colour: u32, least_inertia: f32) {
    if (bodies[slot].flags & DYNAMIC) == 0u {
        return;
    }
    ask_for_inertia(slot, least_inertia);
    if colour == UNCOLOURED {
        atomicAdd(&nodes[slot].shares, 1u);
    }
}

fn joints_before(colour: u32) -> u32 {
    var count = 0u;
    for (var earlier = 0u; earlier < colour; earlier++) {
        count += atomicLoad(&control.joint_tallies[earlier]);
    }
    return count;
}

// Within a colour the order comes from an atomic, and no result depends on it.
@compute @workgroup_size(WORKGROUP)
fn order_joints(@builtin(global_invocation_id) thread: vec3u) {
    let index = thread.x;
    if index < COLOURS + 2u {
        starts[joint_start_key(index)] = joints_before(index);
    }
    if is_at_work(index) {
        starts[joint_order_key(joints_before(joint_colour(index)) + joints[index].rank)] = index;
    }
}
