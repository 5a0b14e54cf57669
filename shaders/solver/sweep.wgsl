// A sweep: each colour in turn by Gauss-Seidel, then the uncoloured manifolds by mass-splitting Jacobi (Tonge et al.
// 2012), then each body's anchored manifolds.

// Sweeps one colour, or all of them if it is dispatched as a single workgroup: for short lists a barrier costs far
// less than a dispatch. Being one kernel, it gives the same bits either way. UNCOLOURED counts as the last colour.
@compute @workgroup_size(WORKGROUP)
fn sweep_colours(thread: Thread) {
    let named = task.item & COLOUR_BITS;
    var colour = select(named, 0u, named == ALL_COLOURS);
    loop {
        solve_colour(thread, colour);
        colour++;
        if named != ALL_COLOURS || colour > UNCOLOURED { break; }
        storageBarrier();
    }
}

fn solve_colour(thread: Thread, colour: u32) {
    var run = run_of(thread, order_start(colour_key(colour)), order_start(end_key(colour)));
    if !is_empty(run) {
        loop {
            sweep_manifold(lists[order_entry(run.item)], splits_masses(colour));
            if !advance(&run) { break; }
        }
    }
}

fn splits_masses(colour: u32) -> bool {
    return !COLOURING || colour == UNCOLOURED;
}

fn sweep_manifold(index: u32, is_split: bool) {
    let head = head_of(index);
    let state = select(head.state, ANY_MANIFOLD, is_split);
    load_share = share_for((head.state >> STATE_DOUBLINGS_SHIFT) & DOUBLINGS_BITS);
    load_sides(head.a, head.b, is_split, state);
    if (head.state & IN_LATER_PASSES) != 0u {
        side_a = since_pass_began(head.a, side_a);
        side_b = since_pass_began(head.b, side_b);
    }
    solve_manifold(index, head, params.softness);
    if holds_up(index, head) {
        hand_back(head.a, side_a, is_split, state);
        hand_back(head.b, side_b, is_split, state);
    }
}

fn load_sides(a: u32, b: u32, is_split: bool, state: u32) {
    var shares = vec2f(1);
    if is_split {
        shares = vec2f(shares_of(a), shares_of(b));
    }
    side_a = load_side(a, shares.x, state);
    side_b = load_side(b, shares.y, state);
}

fn hand_back(slot: u32, side: Side, is_split: bool, state: u32) {
    if is_split {
        submit_share(slot, side);
    } else {
        store_side(slot, side, state);
    }
}

fn holds_up(index: u32, head: Head) -> bool {
    let is_tame = sides_are_tame();
    if !is_tame {
        discard_impulses(index, head.state);
        blame_either(head.a, head.b);
    }
    return is_tame;
}

fn discard_impulses(index: u32, state: u32) {
    forget_impulses(index, state);
    set_total_impulse(index, 0.0);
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

// Ends the sweep for each body, and carries it on to whatever follows. Those with anchored manifolds come from a list,
// so that they fill whole workgroups. In the added substeps all come from the list of those that have any.
@compute @workgroup_size(WORKGROUP)
fn sweep_bodies(thread: Thread) {
    if all_is_still() || halted() {
        return;
    }
    let first = task.page * params.page_slots;
    var count = atomicLoad(&control.tallies[task.page].anchored);
    if task.doublings != 0u {
        count = divided_from(task.doublings);
    }
    var run = run_of(thread, first, first + count);
    if !is_empty(run) {
        loop {
            let listed = select(workspaces[run.item].divided, workspaces[run.item].listed, task.doublings == 0u);
            let duties = movers[listed].duties;
            let flags = enter_island(listed);
            take_shares(listed, duties);
            if (duties & HAS_ANCHORS) != 0u {
                solve_anchored(listed, duties);
            }
            carry_on(listed, duties, flags);
            if !advance(&run) { break; }
        }
        check_loops_finished();
    }
    let slot = first + first_item(thread);
    if task.doublings == 0u && slot < params.body_count {
        let duties = movers[slot].duties;
        if (duties & (ACCELERATES | HAS_ANCHORS)) == ACCELERATES {
            take_shares(slot, duties);
            carry_on(slot, duties, enter_island(slot));
        }
    }
}

// Sets `load_share`, and returns the flags that say how the body's step is divided.
fn enter_island(slot: u32) -> u32 {
    var flags = 0u;
    if (params.recorded_doublings | params.recorded_passes) != 0u {
        flags = bodies[slot].flags;
    }
    load_share = share_for(doublings_of(flags));
    return flags;
}

fn take_shares(slot: u32, duties: u32) {
    if duties >= SHARE {
        movers[slot].velocity += take_sum(slot, 0u);
        movers[slot].spin += take_sum(slot, 6u);
    }
}

// The kind of sweep rules some of this out, which keeps each variant small and quick to compile.
fn carry_on(slot: u32, duties: u32, flags: u32) {
    if SWEEP == BIASED && (task.item & THEN_MOVE) != 0u {
        integrate_pose(slot, duties);
    }
    if SWEEP != select(BIASED, UNBIASED, RELAXED) || (task.item & ENDS_SUBSTEP) == 0u {
        return;
    }
    if (duties & JOINTED) != 0u {
        raise_inertia(slot, duties);
    }
    let moves = moves_of(slot);
    if !is_between_passes(moves, flags) {
        begin_substep(slot, duties, moves % WARM_START_INTERVAL != 0u);
    }
}

fn solve_anchored(slot: u32, duties: u32) {
    side_a = load_side(slot, 1.0, ANY_MANIFOLD);
    var moves = moves_of(slot);
    if (duties & IN_PASSES) != 0u {
        side_a = since_pass_began(slot, side_a);
        moves -= workspaces[slot].earlier_moves;
    }
    var run = anchored_list(slot);
    var overlap = 0.0;
    loop {
        let index = lists[order_entry(run.item)];
        let head = head_of(index);
        side_b = load_anchor(head.b, f32(moves) * substep());
        // One at a seam has lost its points since it was listed.
        if point_count(head.state) > 0u {
            solve_manifold(index, head, params.softness * ANCHORED_SOFTNESS);
            if !are_tame(side_a.velocity, side_a.spin) {
                discard_impulses(index, head.state);
                blame(slot);
            }
            if SWEEP == WARM_START {
                overlap = max(overlap, -deepest_point(index, head.state).separation);
            }
        }
        if !advance(&run) { break; }
    }
    store_side(slot, side_a, ANY_MANIFOLD);
    if SWEEP == WARM_START {
        workspaces[slot].overlap = overlap;
    }
}
