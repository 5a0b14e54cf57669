// A sweep: each colour in turn by Gauss-Seidel, then the uncoloured manifolds by Jacobi, then each body's anchored
// manifolds. `batch.wgsl` runs it for small islands, and `large.wgsl` for the others.

// The kind of sweep that a kernel is compiled for.
override SWEEP: u32 = BIASED;

// The sweep in hand. Its kind is a constant wherever it is set, so compilers drop what the other kinds do.
var<private> sweep_kind: u32;
var<private> sweep_flags: u32;
var<private> is_first_substep: bool;

fn begin_sweep(kind: u32, flags: u32, is_later_substep: bool) {
    sweep_kind = kind;
    sweep_flags = flags;
    is_first_substep = !is_later_substep;
}

fn solve_manifolds(places: Run, colour: u32) {
    var run = places;
    if !is_empty(run) {
        loop {
            sweep_manifold(lists[order_entry(run.item)], splits_masses(colour));
            if !advance(&run) { break; }
        }
    }
}

fn sweep_manifold(listed: u32, is_split: bool) {
    var index = listed;
    // A batch's manifolds stay in the cache after their first sweep.
    let is_cold = !ON_CHIP || sweep_kind == WARM_START;
    let head = head_of(index);
    let leading = load_leading(index);
    if is_cold && !solves_friction() {
        index = prefetch_geometry(index, FOOTPRINTS);
    }
    if is_cold && has_footprint(head.state) {
        index = prefetch_footprint(index);
    }
    let state = select(head.state, ANY_MANIFOLD, is_split);
    if !has_common_share() {
        load_share = share_for((head.state >> STATE_DOUBLINGS_SHIFT) & DOUBLINGS_BITS);
    }
    select_bodies(head.a, head.b);
    load_sides(head.a, head.b, is_split, state);
    if (head.state & IN_LATER_PASSES) != 0u {
        side_a = since_pass_began(head.a, side_a);
        side_b = since_pass_began(head.b, side_b);
    }
    solve_manifold(index, head, leading, params.softness);
    if !holds_up(index, head) {
        return;
    }
    if is_split {
        submit_shares(head.a, head.b);
    } else {
        store_side(head.a, side_a, state);
        store_side(head.b, side_b, state);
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

// Ends the sweep for a body, and carries it on to whatever follows.
fn sweep_body(slot: u32, duties: u32) {
    enter_island(slot);
    take_shares(slot, duties);
    if (duties & HAS_ANCHORS) != 0u {
        solve_anchored(slot, duties);
    }
    carry_on(slot, duties);
}

// A batch's islands have the same `load_share`, unless their intervals differ.
fn has_common_share() -> bool {
    return ON_CHIP && !is_step_divided();
}

// Sets `load_share`.
fn enter_island(slot: u32) {
    if !has_common_share() {
        load_share = share_for(doublings_of(placement_of(slot)));
    }
}

// The kind of sweep rules some of this out, which keeps the kernels small and quick to compile.
fn carry_on(slot: u32, duties: u32) {
    if sweep_kind == BIASED && (sweep_flags & THEN_MOVE) != 0u {
        integrate_pose(slot, duties);
    }
    if sweep_kind != select(BIASED, UNBIASED, RELAXED) || (sweep_flags & ENDS_SUBSTEP) == 0u {
        return;
    }
    if JOINTS && (duties & JOINTED) != 0u {
        raise_inertia(slot, duties);
    }
    let moves = moves_of(slot);
    var ends_pass = f32(moves) * load_share == f32(params.substeps);
    if (duties & IN_PASSES) != 0u {
        ends_pass = is_between_passes(moves, bodies[slot].flags);
    }
    if !ends_pass {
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
        let leading = load_leading(index);
        side_b = load_anchor(head.b, f32(moves) * substep());
        // One at a seam has lost its points since it was listed.
        if point_count(head.state) > 0u {
            solve_manifold(index, head, leading, params.softness * ANCHORED_SOFTNESS);
            if !are_tame(side_a.velocity, side_a.spin) {
                discard_impulses(index, head.state);
                blame(slot);
            }
            if sweep_kind == WARM_START {
                overlap = max(overlap, -deepest_point(index, head.state).separation);
            }
        }
        if !advance(&run) { break; }
    }
    store_side(slot, side_a, ANY_MANIFOLD);
    if sweep_kind == WARM_START {
        workspaces[slot].overlap = overlap;
    }
}
