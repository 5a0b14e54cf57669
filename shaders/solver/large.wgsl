// The solver kernels for large islands, whose bodies stay in storage. An iteration is a dispatch for each colour, and
// one for the bodies.

import package::common::bindings::{
    all_is_still, args, check_loops_finished, counters, counts, halted, params, solver_bodies,
};
import package::common::table::{divided_body_key, static_body_key};
import package::common::threads::{Thread, advance, first_item, is_empty, range_of};
import package::constants::{
    ACCELERATES, AND_LATER_COLOURS, BATCHED, COLOUR_BITS, HAS_STATIC_CONTACTS, UNCOLOURED, WORKGROUP,
};
import package::constraint::context::{ITERATION_KIND, begin_iteration, set_substep_scale};
import package::constraint::jacobi::apply_jacobi_sums;
import package::graph::order::{colour_key, end_key, order_start};
import package::solver::iteration::{integrate_after_iteration, is_link, solve_body, solve_manifolds};
import package::substeps::choice::divided_from;

// Solves one colour, or as a single workgroup all the later ones too: for short lists a barrier costs far less than a
// dispatch. Being one kernel, it gives the same bits either way. `UNCOLOURED` counts as the last colour.
@compute @workgroup_size(WORKGROUP)
fn solve_colours(thread: Thread) {
    begin_iteration(ITERATION_KIND, args.item, args.is_later_pass != 0u);
    var colour = args.item & COLOUR_BITS;
    loop {
        solve_manifolds(range_of(thread, order_start(colour_key(colour)), order_start(end_key(colour))), colour);
        colour++;
        if (args.item & AND_LATER_COLOURS) == 0u || colour > UNCOLOURED { break; }
        storageBarrier();
    }
}

// Ends the iteration for each body. Bodies with static contacts come from a list, so that they fill whole workgroups.
// In the substeps that doublings add, every body comes from the list of those that take such substeps.
@compute @workgroup_size(WORKGROUP)
fn solve_bodies(thread: Thread) {
    if all_is_still() || halted() {
        return;
    }
    begin_iteration(ITERATION_KIND, args.item, args.is_later_pass != 0u);
    var count = atomicLoad(&counters.list_counts[args.page].static_contacts);
    if args.doublings != 0u {
        count = divided_from(args.doublings);
    }
    var run = range_of(thread, 0u, count);
    if !is_empty(run) {
        loop {
            let key = select(divided_body_key(run.item), static_body_key(run.item), args.doublings == 0u);
            let listed = atomicLoad(&counts[key]);
            let solver_flags = solver_bodies[listed].solver_flags;
            if (solver_flags & BATCHED) == 0u && !is_link(solver_flags) {
                solve_body(listed, solver_flags);
            }
            if !advance(&run) { break; }
        }
        check_loops_finished();
    }
    let slot = args.page * params.page_slots + first_item(thread);
    if args.doublings == 0u && slot < params.body_count {
        let solver_flags = solver_bodies[slot].solver_flags;
        if (solver_flags & (ACCELERATES | HAS_STATIC_CONTACTS | BATCHED)) == ACCELERATES {
            set_substep_scale(slot);
            apply_jacobi_sums(slot, solver_flags);
            integrate_after_iteration(slot, solver_flags);
        }
    }
}
