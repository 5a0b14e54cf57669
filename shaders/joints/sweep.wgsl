// The joints' part of a sweep: their colours come before the contacts', and those with none share Jacobi's sums.

// Sweeps one colour, or the uncoloured joints, or all the colours if it is dispatched as a single workgroup.
@compute @workgroup_size(WORKGROUP)
fn sweep_joints(thread: Thread) {
    let named = task.item & COLOUR_BITS;
    var colour = select(named, 0u, named == ALL_COLOURS);
    loop {
        var run = joints_of(thread, colour);
        if !is_empty(run) {
            loop {
                sweep_joint(starts[joint_order_key(run.item)], splits_masses(colour));
                if !advance(&run) { break; }
            }
        }
        colour++;
        if named != ALL_COLOURS || colour >= min(params.joint_colours, COLOURS) { break; }
        storageBarrier();
    }
}

fn joints_of(thread: Thread, colour: u32) -> Run {
    let first = joint_start_key(colour * SUBSTEP_LEVELS);
    return run_of(thread, starts[first], starts[first + SUBSTEP_LEVELS - task.doublings]);
}

// Any number of one colour's joints may share a body that is not dynamic, so that is only read.
fn sweep_joint(index: u32, is_split: bool) {
    let a = joints[index].a;
    let b = joints[index].b;
    let owner = owner_of_joint(index);
    if SWEEP == WARM_START && !needs_warm_start(owner) {
        return;
    }
    enter_island(owner);
    load_sides(a, b, is_split, ANY_MANIFOLD);
    if side_a.inverse_mass == 0.0 {
        side_a = load_anchor(a, movers[owner].elapsed * substep());
    }
    if side_b.inverse_mass == 0.0 {
        side_b = load_anchor(b, movers[owner].elapsed * substep());
    }
    if !solve_joint(index, a, b, select(1.0, 2.0, is_split), moves_of(owner)) {
        return;
    }
    if side_a.inverse_mass != 0.0 {
        hand_back(a, side_a, is_split, ANY_MANIFOLD);
    }
    if side_b.inverse_mass != 0.0 {
        hand_back(b, side_b, is_split, ANY_MANIFOLD);
    }
}
