// The joints' part of a solver iteration. Their colours come before the contacts', and uncoloured joints share the
// contacts' Jacobi sums. Small islands call `solve_joints` from `solver/batch.wgsl`, and large ones from the kernel
// here.

import package::common::access::select_bodies;
import package::common::bindings::{args, joints, params};
import package::common::threads::{StridedRange, Thread, advance, is_empty, range_of};
import package::constants::{
    AND_LATER_COLOURS, ARTICULATED, COLOURS, COLOUR_BITS, SUBSTEP_LEVELS, WARM_START, WORKGROUP,
};
import package::constraint::context::{ITERATION_KIND, begin_iteration, iteration_kind, set_substep_scale};
import package::constraint::jacobi::splits_masses;
import package::joints::bodies::{load_joint_bodies, store_joint_result};
import package::joints::gear::solve_gear;
import package::joints::graph::owner_of_joint;
import package::joints::order::{joint_at, joint_start};
import package::joints::softness::softness_scale;
import package::joints::solve::solve_joint;
import package::joints::transmission::{is_gear_engaged, transmits};
import package::substeps::division::{needs_warm_start, substeps_moved_by};

// For large islands: solves one colour or the uncoloured joints, or as a single workgroup all the later colours too.
// `args.item` has the colour and the iteration's flags. A colour's joints are listed from the most doublings to the
// fewest, so those that take this substep come first.
@compute @workgroup_size(WORKGROUP)
fn solve_joint_colours(thread: Thread) {
    begin_iteration(ITERATION_KIND, args.item, args.is_later_pass != 0u);
    var colour = args.item & COLOUR_BITS;
    loop {
        let first = colour * SUBSTEP_LEVELS;
        solve_joints(
            range_of(thread, joint_start(first), joint_start(first + SUBSTEP_LEVELS - args.doublings)), colour,
        );
        colour++;
        if (args.item & AND_LATER_COLOURS) == 0u || colour >= min(params.joint_colours, COLOURS) { break; }
        storageBarrier();
    }
}

fn solve_joints(places: StridedRange, colour: u32) {
    var run = places;
    if !is_empty(run) {
        loop {
            iterate_joint(joint_at(run.item), splits_masses(colour));
            if !advance(&run) { break; }
        }
    }
}

fn iterate_joint(index: u32, is_split: bool) {
    let a = joints[index].a;
    let b = joints[index].b;
    let owner = owner_of_joint(index);
    select_bodies(a, b);
    if iteration_kind == WARM_START && !needs_warm_start(owner) {
        return;
    }
    set_substep_scale(owner);
    let moves = substeps_moved_by(owner);
    softness_scale = select(1.0, 2.0, is_split);
    if !transmits(joints[index].flags, ARTICULATED) {
        let split_counts = load_joint_bodies(index, is_split);
        if solve_joint(index, a, b, moves) {
            store_joint_result(a, b, is_split, split_counts);
        }
    }
    if is_gear_engaged(index) {
        solve_gear(index, is_split, moves);
    }
}
