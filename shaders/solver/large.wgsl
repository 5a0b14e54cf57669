// The kernels that sweep large islands, whose bodies stay in storage: a dispatch for each colour, and one for bodies.

// Sweeps one colour, or as a single workgroup all the later ones too: for short lists a barrier costs far less than a
// dispatch. Being one kernel, it gives the same bits either way. UNCOLOURED counts as the last colour.
@compute @workgroup_size(WORKGROUP)
fn sweep_colours(thread: Thread) {
    begin_sweep(SWEEP, task.item, task.is_later_pass != 0u);
    var colour = task.item & COLOUR_BITS;
    loop {
        solve_manifolds(run_of(thread, order_start(colour_key(colour)), order_start(end_key(colour))), colour);
        colour++;
        if (task.item & AND_LATER_COLOURS) == 0u || colour > UNCOLOURED { break; }
        storageBarrier();
    }
}

// Bodies with anchored manifolds come from a list, so that they fill whole workgroups. In the added substeps all come
// from the list of those that have any.
@compute @workgroup_size(WORKGROUP)
fn sweep_bodies(thread: Thread) {
    if all_is_still() || halted() {
        return;
    }
    begin_sweep(SWEEP, task.item, task.is_later_pass != 0u);
    var count = atomicLoad(&control.tallies[task.page].anchored);
    if task.doublings != 0u {
        count = divided_from(task.doublings);
    }
    var run = run_of(thread, 0u, count);
    if !is_empty(run) {
        loop {
            let key = select(divided_body_key(run.item), anchored_body_key(run.item), task.doublings == 0u);
            let listed = atomicLoad(&counts[key]);
            if (movers[listed].duties & BATCHED) == 0u {
                sweep_body(listed, movers[listed].duties);
            }
            if !advance(&run) { break; }
        }
        check_loops_finished();
    }
    let slot = task.page * params.page_slots + first_item(thread);
    if task.doublings == 0u && slot < params.body_count {
        let duties = movers[slot].duties;
        if (duties & (ACCELERATES | HAS_ANCHORS | BATCHED)) == ACCELERATES {
            enter_island(slot);
            take_shares(slot, duties);
            carry_on(slot, duties);
        }
    }
}
