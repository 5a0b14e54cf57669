// An articulation's part in a substep. Contacts with dynamic bodies, ordinary joints and gears treat its links as free
// bodies, and the tree then shares their impulses out. Static contacts and self-contacts feel the whole tree
// (`contacts.wgsl`).

import package::articulations::dynamics::{
    ARMATURES_ALONE, LAWS_GUESSED, LAWS_KEPT, LAWS_RENEWED, factor_tree, find_responses, propagate_impulses,
};
import package::articulations::forces::{CLOSING_ESTIMATE, FIRST_ESTIMATE, LATER_ESTIMATE, apply_link_forces};
import package::articulations::joint_law::{relax_limit, update_regime};
import package::articulations::kinematics::advance_links;
import package::articulations::links::{
    body_velocity_of, has_any, link_inertia_of, momentum_at, select_running_tree, set_tree_flag, tree_body, tree_end,
    tree_flags, tree_root,
};
import package::common::bindings::{args, bodies, check_loops_finished, links, params, solver_bodies};
import package::common::threads::{StridedRange, advance};
import package::constants::{
    ENDS_SUBSTEP, GIVING_ROUNDS, IN_LAST_SUBSTEP, MAX_ACTIVE_SET_ROUNDS, MAY_BE_COUPLED, ON_OTHER_LINKS, RELAX, SOLVE,
    SPLIT_COUNT_UNIT, THEN_MOVE, TOUCHES_ITSELF, UPDATES_BODY, WORKGROUP,
};
import package::constraint::context::ITERATION_KIND;
import package::constraint::jacobi::take_sum;
import package::joints::transmission::set_joint_speed;
import package::substeps::division::{begins_later_pass, is_between_passes, needs_warm_start, substeps_moved_by};

// Turns what others have done to the links' velocities and Jacobi sums into pending impulses. Returns whether
// there were any.
fn absorb_impulses(begins_pass: bool) -> bool {
    var is_disturbed = false;
    var run = StridedRange(tree_root, tree_end, 1u);
    loop {
        let own = &links[run.item];
        let flags = (*own).flags;
        if has_any(flags, UPDATES_BODY) {
            let slot = (*own).slot;
            var change = body_velocity_of(slot) - (*own).velocity;
            if has_any(flags, ON_OTHER_LINKS) || solver_bodies[slot].solver_flags >= SPLIT_COUNT_UNIT {
                change += mat2x3f(take_sum(slot, 6u), take_sum(slot, 0u));
            }
            if begins_pass {
                (*own).pending = mat2x3f();
                (*own).repeated = mat2x3f();
            }
            if any(change[0] != vec3f(0)) || any(change[1] != vec3f(0)) {
                let impulse = momentum_at(link_inertia_of(run.item), change);
                (*own).pending += impulse;
                (*own).repeated += impulse * f32(!begins_pass);
                is_disturbed = true;
            }
        }
        if !advance(&run) { break; }
    }
    return is_disturbed;
}

// Follows the constraints that treat links as free bodies. With an `args.item` of 1 it begins a collision pass instead,
// and shares whatever edits and impacts have done to single links.
@compute @workgroup_size(WORKGROUP)
fn share_link_impulses(@builtin(global_invocation_id) thread: vec3u) {
    let begins_pass = args.item == 1u;
    if !select_running_tree(thread.x) || (begins_pass && args.is_later_pass != 0u && !begins_later_pass(tree_body)) {
        return;
    }
    if (begins_pass || has_any(tree_flags, MAY_BE_COUPLED)) && absorb_impulses(begins_pass) {
        if begins_pass {
            factor_tree(ARMATURES_ALONE);
        }
        propagate_impulses();
    }
    check_loops_finished();
}

// Returns whether any has changed.
fn update_regimes(may_give_way: bool) -> bool {
    var has_changed = false;
    var run = StridedRange(tree_root + 1u, tree_end, 1u);
    loop {
        has_changed |= update_regime(run.item, may_give_way);
        if !advance(&run) { break; }
    }
    return has_changed;
}

// Follows any warm start. It applies the forces, and searches for the regime of each joint.
@compute @workgroup_size(WORKGROUP)
fn begin_link_substep(@builtin(global_invocation_id) thread: vec3u) {
    if !select_running_tree(thread.x) {
        return;
    }
    if has_any(tree_flags, MAY_BE_COUPLED | TOUCHES_ITSELF) && needs_warm_start(tree_body) {
        absorb_impulses(false);
    }
    let substeps_moved = substeps_moved_by(tree_body);
    set_tree_flag(IN_LAST_SUBSTEP, is_between_passes(substeps_moved + 1u, bodies[tree_body].flags));
    apply_link_forces(FIRST_ESTIMATE, substeps_moved == 0u);
    var rounds = 0u;
    loop {
        factor_tree(select(LAWS_RENEWED, LAWS_GUESSED, rounds == 0u));
        propagate_impulses();
        rounds++;
        if rounds == MAX_ACTIVE_SET_ROUNDS + params.zero || !update_regimes(rounds <= GIVING_ROUNDS) { break; }
    }
    find_responses();
    apply_link_forces(LATER_ESTIMATE, substeps_moved == 0u);
    check_loops_finished();
}

// Follows the links' own contacts. Within a substep a joint may only stiffen, since the contacts would overshoot
// if it gave way. `args.item` has the iteration's flags.
@compute @workgroup_size(WORKGROUP)
fn end_link_iteration(@builtin(global_invocation_id) thread: vec3u) {
    if !select_running_tree(thread.x) {
        return;
    }
    if has_any(tree_flags, TOUCHES_ITSELF) {
        absorb_impulses(false);
    }
    for (var link = tree_root + 1u; link < tree_end && ITERATION_KIND == RELAX; link++) {
        relax_limit(link);
    }
    var rounds = 0u;
    loop {
        propagate_impulses();
        rounds++;
        if ITERATION_KIND != SOLVE || rounds == MAX_ACTIVE_SET_ROUNDS + params.zero || !update_regimes(false) { break; }
        factor_tree(LAWS_RENEWED);
    }
    if ITERATION_KIND == SOLVE && has_any(args.item, THEN_MOVE) {
        // A landing changes the velocities so much that the bias needs a third estimate, for the relax iteration.
        if links[tree_root].split_count != 0u && !has_any(args.item, ENDS_SUBSTEP) {
            apply_link_forces(LATER_ESTIMATE, substeps_moved_by(tree_body) == 0u);
        }
        advance_links();
    }
    check_loops_finished();
}

// Ends an interval with the half of the bias that brings the velocities up to the time of the poses.
@compute @workgroup_size(WORKGROUP)
fn synchronise_links(@builtin(global_invocation_id) thread: vec3u) {
    if !select_running_tree(thread.x) {
        return;
    }
    set_tree_flag(IN_LAST_SUBSTEP, false);
    apply_link_forces(CLOSING_ESTIMATE, true);
    factor_tree(LAWS_KEPT);
    propagate_impulses();
    for (var link = tree_root + 1u; link < tree_end; link++) {
        set_joint_speed(links[link].joint, links[link].speed);
    }
    check_loops_finished();
}
