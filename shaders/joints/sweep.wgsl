// The joints' part of a sweep: their colours come before the contacts', and those with none share Jacobi's sums.

// Sweeps one colour, or all of them if it is dispatched as a single workgroup.
@compute @workgroup_size(WORKGROUP)
fn sweep_joints(thread: Thread) {
    let named = task.item & COLOUR_BITS;
    var colour = select(named, 0u, named == ALL_COLOURS);
    loop {
        var run = joints_of(thread, colour);
        if !is_empty(run) {
            loop {
                solve_coloured_joint(starts[joint_order_key(run.item)]);
                if !advance(&run) { break; }
            }
        }
        colour++;
        if named != ALL_COLOURS || colour >= min(params.joint_colours, COLOURS) { break; }
        storageBarrier();
    }
}

fn joints_of(thread: Thread, colour: u32) -> Run {
    return run_of(thread, starts[joint_start_key(colour)], starts[joint_start_key(colour + 1u)]);
}

// Any number of one colour's joints may share a body that is not dynamic, so that is only read.
fn solve_coloured_joint(index: u32) {
    let a = joints[index].a;
    let b = joints[index].b;
    side_a = load_side(a, 1.0, ANY_MANIFOLD);
    side_b = load_side(b, 1.0, ANY_MANIFOLD);
    if !solve_joint(index, a, b, 1.0) {
        return;
    }
    if side_a.inverse_mass != 0.0 {
        store_side(a, side_a, ANY_MANIFOLD);
    }
    if side_b.inverse_mass != 0.0 {
        store_side(b, side_b, ANY_MANIFOLD);
    }
}

@compute @workgroup_size(WORKGROUP)
fn sweep_uncoloured_joints(thread: Thread) {
    var run = joints_of(thread, UNCOLOURED);
    if !is_empty(run) {
        loop {
            solve_uncoloured_joint(starts[joint_order_key(run.item)]);
            if !advance(&run) { break; }
        }
    }
}

fn solve_uncoloured_joint(index: u32) {
    let a = joints[index].a;
    let b = joints[index].b;
    side_a = load_side(a, shares_of(a), ANY_MANIFOLD);
    side_b = load_side(b, shares_of(b), ANY_MANIFOLD);
    if !solve_joint(index, a, b, 2.0) {
        return;
    }
    if side_a.inverse_mass != 0.0 {
        submit_share(a, side_a);
    }
    if side_b.inverse_mass != 0.0 {
        submit_share(b, side_b);
    }
}
