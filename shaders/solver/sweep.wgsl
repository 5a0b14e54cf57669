// A sweep: each colour in turn by Gauss-Seidel, then the uncoloured manifolds by mass-splitting Jacobi (Tonge et al.
// 2012), then each body's anchored manifolds.

@compute @workgroup_size(WORKGROUP)
fn sweep_colour(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
    solve_colour(task.item & COLOUR_BITS, thread.x, groups.x * WORKGROUP);
}

// For a small world, in one workgroup: a barrier between colours costs far less than a dispatch.
@compute @workgroup_size(WORKGROUP)
fn sweep_all_colours(@builtin(local_invocation_index) lane: u32) {
    for (var colour = 0u; colour < COLOURS; colour++) {
        solve_colour(colour, lane, WORKGROUP);
        storageBarrier();
    }
}

fn solve_colour(colour: u32, first: u32, stride: u32) {
    let end = order_start(colour_key(colour + 1u));
    for (var i = order_start(colour_key(colour)) + first; i < end; i += stride) {
        let index = lists[order_entry(i)];
        let head = head_of(index);
        side_a = load_side(head.a, 1.0, turns_bodies(head.state));
        side_b = load_side(head.b, 1.0, turns_bodies(head.state));
        solve_manifold(index, head.state, params.softness);
        store_side(head.a, side_a, turns_bodies(head.state));
        store_side(head.b, side_b, turns_bodies(head.state));
    }
}

@compute @workgroup_size(WORKGROUP)
fn sweep_uncoloured(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let end = order_start(colour_key(ANCHORED));
    for (var i = order_start(colour_key(UNCOLOURED)) + thread.x; i < end; i += groups.x * WORKGROUP) {
        let index = lists[order_entry(i)];
        let head = head_of(index);
        side_a = load_side(head.a, shares_of(head.a), true);
        side_b = load_side(head.b, shares_of(head.b), true);
        solve_manifold(index, head.state, params.softness);
        submit_share(head.a, side_a);
        submit_share(head.b, side_b);
    }
}

fn shares_of(slot: u32) -> f32 {
    return f32(movers[slot].duties / SHARE);
}

fn submit_share(slot: u32, side: Side) {
    add_to_sum(slot, 0u, (side.velocity - movers[slot].velocity) / shares_of(slot));
    add_to_sum(slot, 6u, (side.spin - movers[slot].spin) / shares_of(slot));
}

// Integers add up the same in any order, so a hub's thousands of manifolds need no list. A sum is three signed
// fractions, then three whole parts, which small changes leave alone.
fn add_to_sum(slot: u32, first: u32, change: vec3f) {
    let parts = split(change);
    let fraction = bitcast<vec3u>(parts.fraction);
    let before = vec3u(
        atomicAdd(&nodes[slot].sums[first], fraction.x),
        atomicAdd(&nodes[slot].sums[first + 1u], fraction.y),
        atomicAdd(&nodes[slot].sums[first + 2u], fraction.z),
    );
    let whole = bitcast<vec3u>(parts.whole + carry(before ^ vec3u(0x80000000u), parts.fraction));
    if any(whole != vec3u(0)) {
        atomicAdd(&nodes[slot].sums[first + 3u], whole.x);
        atomicAdd(&nodes[slot].sums[first + 4u], whole.y);
        atomicAdd(&nodes[slot].sums[first + 5u], whole.z);
    }
}

fn take_words(slot: u32, first: u32) -> vec3i {
    return bitcast<vec3i>(vec3u(
        atomicExchange(&nodes[slot].sums[first], 0u),
        atomicExchange(&nodes[slot].sums[first + 1u], 0u),
        atomicExchange(&nodes[slot].sums[first + 2u], 0u),
    ));
}

fn take_sum(slot: u32, first: u32) -> vec3f {
    return join(Split(take_words(slot, first + 3u), take_words(slot, first)));
}

// Ends the sweep for one body, and carries it on to whatever follows.
@compute @workgroup_size(WORKGROUP)
fn sweep_bodies(@builtin(global_invocation_id) thread: vec3u) {
    let slot = task.page * params.page_slots + thread.x;
    if slot >= params.body_count || halted() {
        return;
    }
    let duties = movers[slot].duties;
    if duties >= SHARE {
        movers[slot].velocity += take_sum(slot, 0u);
        movers[slot].spin += take_sum(slot, 6u);
    }
    if (duties & HAS_ANCHORS) != 0u {
        solve_anchored(slot);
    }
    if (task.item & THEN_MOVE) != 0u && (duties & MOVES) != 0u {
        integrate_pose(slot, duties);
    }
    if (task.item & THEN_ACCELERATE) != 0u && (duties & ACCELERATES) != 0u {
        begin_substep(slot, duties);
    }
}

fn solve_anchored(slot: u32) {
    side_a = load_side(slot, 1.0, true);
    let end = workspaces[slot].anchored_end;
    for (var i = workspaces[slot].anchored_start; i < end; i++) {
        let index = lists[order_entry(i)];
        let head = head_of(index);
        side_b = load_anchor(head.b, movers[slot].elapsed);
        solve_manifold(index, head.state, params.softness * ANCHORED_SOFTNESS);
    }
    store_side(slot, side_a, true);
    check_loops_finished();
}
