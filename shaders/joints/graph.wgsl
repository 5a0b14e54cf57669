// Joints in the graph of bodies: waking, islands, and the order in which they are solved.

// Their part of the table: where each colour starts in the order, the order, and the chains of `muting.wgsl`.
fn joint_start_key(colour: u32) -> u32 { return params.first_joint_key + colour; }
fn joint_order_key(place: u32) -> u32 { return joint_start_key(COLOURS + 2u) + place; }

fn is_holding(id: u32) -> bool {
    return id < params.joint_count && !all_is_still() && !halted() && joints[id].status == HOLDING;
}

// Its bodies are awake together, if they are dynamic.
fn is_at_work(id: u32) -> bool {
    return is_holding(id) && (is_awake(bodies[joints[id].a].flags) || is_awake(bodies[joints[id].b].flags));
}

fn joint_colour(id: u32) -> u32 {
    return select(UNCOLOURED, joints[id].design & COLOUR_BITS, COLOURING);
}

// However slowly, so its bodies must not sleep.
fn is_running(id: u32) -> bool {
    let design = joints[id].design;
    if (design & POSITION_MOTOR) != 0u {
        let width = min(bodies[joints[id].a].width, bodies[joints[id].b].width);
        let unit = select(1.0, min(width, 1.0), (design & JOINT_KIND_BITS) == SLIDER);
        return abs(joints[id].terms.goal - joints[id].position) > SERVO_TOLERANCE * unit;
    }
    return (design & VELOCITY_MOTOR) != 0u && joints[id].terms.speed != 0.0;
}

@compute @workgroup_size(WORKGROUP)
fn link_joints(@builtin(global_invocation_id) thread: vec3u) {
    let id = thread.x;
    if !is_holding(id) {
        return;
    }
    let a = joints[id].a;
    let b = joints[id].b;
    // The host may not know yet that a body left the world's bounds.
    if ((bodies[a].flags | bodies[b].flags) & REMOVED) != 0u {
        joints[id].status = GONE;
        return;
    }
    if (joints[id].design & COLLIDES) == 0u {
        chain_joint(id, a, b);
    }
    if params.rest_steps != 0u {
        let activity = bounds[a].flags | bounds[b].flags;
        if (activity & BOUNDS_ACTIVE) != 0u {
            disturb_on_contact(a, b, activity | select(0u, BOUNDS_DRIVING, is_running(id)));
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
    let id = thread.x;
    if !is_at_work(id) {
        return;
    }
    let colour = joint_colour(id);
    joints[id].rank = atomicAdd(&control.joint_tallies[colour], 1u);
    joints[id].offset = offset_between(joints[id].a, joints[id].b);
    let pull = STEADYING * length(joints[id].impulse) * params.substep;
    mark_jointed(joints[id].a, colour, pull * length(joints[id].anchor_a));
    mark_jointed(joints[id].b, colour, pull * length(joints[id].anchor_b));
}

fn mark_jointed(slot: u32, colour: u32, least_inertia: f32) {
    if (bodies[slot].flags & DYNAMIC) == 0u {
        return;
    }
    atomicMax(&nodes[slot].least_inertia, bitcast<u32>(max(least_inertia, 1.0 / HUGE)));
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
    let id = thread.x;
    if id < COLOURS + 2u {
        starts[joint_start_key(id)] = joints_before(id);
    }
    if is_at_work(id) {
        starts[joint_order_key(joints_before(joint_colour(id)) + joints[id].rank)] = id;
    }
}
