// An articulation's part in a substep. Contacts with dynamic bodies, ordinary joints and gears treat its links as free
// bodies, and the tree then shares their impulses out. Static contacts feel the whole tree (`contacts.wgsl`).

import package::articulations::dynamics::{
    ARMATURES_ALONE, LAWS_GUESSED, LAWS_KEPT, LAWS_RENEWED, add_bias, factor_tree, find_responses, propagate_impulses,
};
import package::articulations::joint_law::{relax_limit, update_regime};
import package::articulations::kinematics::advance_links;
import package::articulations::links::{
    body_velocity_of, link_is, link_momentum, select_running_tree, tree_body, tree_end, tree_root,
};
import package::common::bindings::{args, bodies, check_loops_finished, links, params, solver_bodies, solver_scratch};
import package::common::maths::to_vector;
import package::common::threads::{StridedRange, advance};
import package::constants::{
    APPLIES_FORCE, CUSTOM_GRAVITY_OR_DAMPING, ENDS_SUBSTEP, GIVING_ROUNDS, HAS_MASS, MAX_ACTIVE_SET_ROUNDS, RELAX,
    SOLVE, THEN_MOVE, WORKGROUP,
};
import package::constraint::context::ITERATION_KIND;
import package::constraint::jacobi::apply_jacobi_sums;
import package::joints::transmission::set_joint_speed;
import package::solver::integrate::gravity_and_damping_of;
import package::substeps::division::{
    begins_later_pass, is_between_passes, needs_warm_start, substep, substeps_moved_by,
};

// Turns what others have done to the links' velocities into pending impulses. Returns whether there were any.
fn absorb_impulses(are_repeated: bool) -> bool {
    var has_any = false;
    var run = StridedRange(tree_root, tree_end, 1u);
    loop {
        let own = &links[run.item];
        if link_is(run.item, HAS_MASS) {
            apply_jacobi_sums((*own).slot, solver_bodies[(*own).slot].solver_flags);
            let change = body_velocity_of((*own).slot) - (*own).velocity;
            if any(change[0] != vec3f(0)) || any(change[1] != vec3f(0)) {
                let impulse = link_momentum(run.item, change);
                (*own).pending += impulse;
                (*own).repeated += impulse * f32(are_repeated);
                has_any = true;
            }
        }
        if !advance(&run) { break; }
    }
    return has_any;
}

// Follows the constraints that treat links as free bodies. With an `args.item` of 1 it begins a collision pass instead,
// and shares whatever edits and impacts have done to single links.
@compute @workgroup_size(WORKGROUP)
fn share_link_impulses(@builtin(global_invocation_id) thread: vec3u) {
    let begins_pass = args.item == 1u;
    if !select_running_tree(thread.x) || (begins_pass && args.is_later_pass != 0u && !begins_later_pass(tree_body)) {
        return;
    }
    if absorb_impulses(!begins_pass) {
        if begins_pass {
            factor_tree(ARMATURES_ALONE);
        }
        propagate_impulses();
    }
    check_loops_finished();
}

// The impulse of gravity, external forces and damping, as `integrate_velocity` would give it.
fn free_impulse_on(link: u32) -> mat2x3f {
    let slot = links[link].slot;
    let solver_flags = solver_bodies[slot].solver_flags;
    let h = substep();
    var load = mat2x3f();
    if (solver_flags & APPLIES_FORCE) != 0u {
        load = mat2x3f(to_vector(solver_scratch[slot].torque), to_vector(solver_scratch[slot].force));
    }
    let weight = params.gravity * links[link].mass;
    if (solver_flags & CUSTOM_GRAVITY_OR_DAMPING) == 0u {
        return mat2x3f(load[0], load[1] + weight) * h;
    }
    let terms = gravity_and_damping_of(slot);
    let momentum = link_momentum(link, links[link].velocity);
    return mat2x3f(
        (load[0] - momentum[0] * terms.z) * (h / (1.0 + h * terms.z)),
        (load[1] + weight * terms.x - momentum[1] * terms.y) * (h / (1.0 + h * terms.y)),
    );
}

fn apply_free_impulses(is_last: bool) {
    var run = StridedRange(tree_root, tree_end, 1u);
    loop {
        let own = &links[run.item];
        if link_is(run.item, HAS_MASS) {
            (*own).pending = (*own).repeated + free_impulse_on(run.item);
        }
        (*own).start_speed = (*own).speed;
        if is_last {
            (*own).reaction = mat2x3f();
        }
        if !advance(&run) { break; }
    }
}

// Returns whether any has changed.
fn update_regimes(may_give_way: bool) -> bool {
    var has_any = false;
    var run = StridedRange(tree_root + 1u, tree_end, 1u);
    loop {
        has_any |= update_regime(run.item, may_give_way);
        if !advance(&run) { break; }
    }
    return has_any;
}

// Follows any warm start. It applies the forces, and searches for the regime of each joint.
@compute @workgroup_size(WORKGROUP)
fn begin_link_substep(@builtin(global_invocation_id) thread: vec3u) {
    if !select_running_tree(thread.x) {
        return;
    }
    if needs_warm_start(tree_body) {
        absorb_impulses(true);
    }
    let is_last = is_between_passes(substeps_moved_by(tree_body) + 1u, bodies[tree_body].flags);
    links[tree_root].is_last_substep = u32(is_last);
    links[tree_root].start_spin = links[tree_root].velocity[0];
    apply_free_impulses(is_last);
    let is_first = substeps_moved_by(tree_body) == 0u;
    add_bias(false, is_first);
    var rounds = 0u;
    loop {
        factor_tree(select(LAWS_RENEWED, LAWS_GUESSED, rounds == 0u));
        propagate_impulses();
        rounds++;
        if rounds == MAX_ACTIVE_SET_ROUNDS + params.zero || !update_regimes(rounds <= GIVING_ROUNDS) { break; }
    }
    find_responses();
    add_bias(true, is_first);
    check_loops_finished();
}

// Follows the static contacts. Within a substep a joint may only stiffen, since the contacts would overshoot
// if it gave way. `args.item` has the iteration's flags.
@compute @workgroup_size(WORKGROUP)
fn end_link_iteration(@builtin(global_invocation_id) thread: vec3u) {
    if !select_running_tree(thread.x) {
        return;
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
    if ITERATION_KIND == SOLVE && (args.item & THEN_MOVE) != 0u {
        // A landing changes the velocities so much that the bias needs a third estimate, for the relax iteration.
        if links[tree_root].users != 0u && (args.item & ENDS_SUBSTEP) == 0u {
            add_bias(true, substeps_moved_by(tree_body) == 0u);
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
    links[tree_root].is_last_substep = 0u;
    add_bias(false, true);
    factor_tree(LAWS_KEPT);
    propagate_impulses();
    for (var link = tree_root + 1u; link < tree_end; link++) {
        set_joint_speed(links[link].joint, links[link].speed);
    }
    check_loops_finished();
}
