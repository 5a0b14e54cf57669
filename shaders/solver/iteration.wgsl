// One iteration of the solver: each colour in turn by Gauss-Seidel, then the uncoloured manifolds by Jacobi, then each
// body's static contacts. `batch.wgsl` runs it for small islands, and `large.wgsl` for the others.

import package::common::access::{ON_CHIP, select_bodies};
import package::common::bindings::{
    JOINTS, MOTIONS, MULTI_POINT, TRANSMISSIONS, bodies, counts, lists, order_entry, params, solver_scratch,
};
import package::common::manifold::{deepest_point, has_extra_points, header_of, point_count, set_total_impulse};
import package::common::prefetch::{prefetch_extra_points, prefetch_geometry};
import package::common::table::static_overlap_key;
import package::common::threads::{StridedRange, advance, is_empty};
import package::constants::{
    ACCELERATES, DOUBLINGS_BITS, ENDS_SUBSTEP, HAS_STATIC_CONTACTS, IN_LATER_PASSES, IN_PASSES, JOINTED, RELAX, SOLVE,
    STATE_DOUBLINGS_SHIFT, STATIC_SOFTNESS, THEN_MOVE, WARM_START, WARM_START_INTERVAL,
};
import package::constraint::body_pair::{
    LOAD_ALL, body_a, body_b, load_constraint_body, load_static_body, since_pass_began, store_velocities,
};
import package::constraint::context::{
    RELAXED, has_common_substep_scale, iteration_flags, iteration_kind, set_substep_scale, solves_friction,
};
import package::constraint::divergence::{are_bounded, mark_diverged, mark_either_diverged, velocities_are_bounded};
import package::constraint::jacobi::{
    add_to_jacobi_sums, apply_jacobi_sums, load_body_pair, split_counts_of, splits_masses,
};
import package::graph::order::static_list;
import package::joints::inertia_inflation::raise_inertia;
import package::layout::ManifoldHeader;
import package::prescribed_motion::with_deviation;
import package::solver::contact::{clear_impulses, preload_manifold, solve_manifold};
import package::solver::integrate::{begin_substep, integrate_pose};
import package::substeps::division::{is_between_passes, scale_for_doublings, substep, substep_scale, substeps_moved_by};

fn solve_manifolds(places: StridedRange, colour: u32) {
    var run = places;
    if !is_empty(run) {
        loop {
            iterate_manifold(lists[order_entry(run.item)], splits_masses(colour));
            if !advance(&run) { break; }
        }
    }
}

fn iterate_manifold(listed: u32, is_split: bool) {
    var index = listed;
    // A batch's manifolds stay in the cache after their first iteration.
    let is_cold = !ON_CHIP || iteration_kind == WARM_START;
    let head = header_of(index);
    let preloaded = preload_manifold(index);
    if is_cold && !solves_friction() {
        index = prefetch_geometry(index, MULTI_POINT);
    }
    if is_cold && has_extra_points(head.state) {
        index = prefetch_extra_points(index);
    }
    let state = select(head.state, LOAD_ALL, is_split);
    if !has_common_substep_scale() {
        substep_scale = scale_for_doublings((head.state >> STATE_DOUBLINGS_SHIFT) & DOUBLINGS_BITS);
    }
    select_bodies(head.a, head.b);
    let split_counts = split_counts_of(head.a, head.b, is_split);
    load_body_pair(head.a, head.b, split_counts, state);
    if (head.state & IN_LATER_PASSES) != 0u {
        body_a = since_pass_began(head.a, body_a);
        body_b = since_pass_began(head.b, body_b);
    }
    solve_manifold(index, head, preloaded, params.softness);
    if !check_divergence(index, head) {
        return;
    }
    if is_split {
        add_to_jacobi_sums(head.a, head.b, split_counts);
    } else {
        store_velocities(head.a, body_a, state);
        store_velocities(head.b, body_b, state);
    }
}

// Returns whether the solve stayed bounded. If not, it discards the manifold's impulses and marks a body.
fn check_divergence(index: u32, head: ManifoldHeader) -> bool {
    let is_bounded = velocities_are_bounded();
    if !is_bounded {
        discard_impulses(index, head.state);
        mark_either_diverged(head.a, head.b);
    }
    return is_bounded;
}

fn discard_impulses(index: u32, state: u32) {
    clear_impulses(index, state);
    set_total_impulse(index, 0.0);
}

// A link's static contacts and its integration are left to its articulation.
fn is_link(solver_flags: u32) -> bool {
    return TRANSMISSIONS && (solver_flags & (JOINTED | ACCELERATES)) == JOINTED;
}

// Ends the iteration for a body: applies its Jacobi sums, solves its static contacts, and integrates if that is due.
fn solve_body(slot: u32, solver_flags: u32) {
    set_substep_scale(slot);
    apply_jacobi_sums(slot, solver_flags);
    if (solver_flags & HAS_STATIC_CONTACTS) != 0u {
        solve_static_contacts(slot, solver_flags);
    }
    integrate_after_iteration(slot, solver_flags);
}

// Integrates the pose after the last solve iteration, and begins the next substep after the last iteration of all. The
// tests of `iteration_kind` are constant, which keeps the kernels small and quick to compile.
fn integrate_after_iteration(slot: u32, solver_flags: u32) {
    if iteration_kind == SOLVE && (iteration_flags & THEN_MOVE) != 0u {
        integrate_pose(slot, solver_flags);
    }
    if iteration_kind != select(SOLVE, RELAX, RELAXED) || (iteration_flags & ENDS_SUBSTEP) == 0u {
        return;
    }
    if JOINTS && (solver_flags & JOINTED) != 0u {
        raise_inertia(slot, solver_flags);
    }
    let substeps_moved = substeps_moved_by(slot);
    var ends_pass = f32(substeps_moved) * substep_scale == f32(params.substeps);
    if (solver_flags & IN_PASSES) != 0u {
        ends_pass = is_between_passes(substeps_moved, bodies[slot].flags);
    }
    if !ends_pass {
        begin_substep(slot, solver_flags, substeps_moved % WARM_START_INTERVAL != 0u);
    }
}

fn solve_static_contacts(slot: u32, solver_flags: u32) {
    body_a = load_constraint_body(slot, 1.0, LOAD_ALL);
    var substeps_moved = substeps_moved_by(slot);
    if (solver_flags & IN_PASSES) != 0u {
        body_a = since_pass_began(slot, body_a);
        substeps_moved -= solver_scratch[slot].earlier_substeps_moved;
    }
    var run = static_list(slot);
    var overlap = 0.0;
    loop {
        let index = lists[order_entry(run.item)];
        let head = header_of(index);
        let preloaded = preload_manifold(index);
        body_b = load_static_body(head.b, f32(substeps_moved) * substep());
        if MOTIONS {
            body_b = with_deviation(head.b, body_b, f32(substeps_moved_by(slot)));
        }
        // A contact at an internal edge has lost its points since it was listed.
        if point_count(head.state) > 0u {
            solve_manifold(index, head, preloaded, params.softness * STATIC_SOFTNESS);
            if !are_bounded(body_a.velocity, body_a.angular_velocity) {
                discard_impulses(index, head.state);
                mark_diverged(slot);
            }
            if iteration_kind == WARM_START {
                overlap = max(overlap, -deepest_point(index, head.state).separation);
            }
        }
        if !advance(&run) { break; }
    }
    store_velocities(slot, body_a, LOAD_ALL);
    if iteration_kind == WARM_START {
        atomicStore(&counts[static_overlap_key(slot)], bitcast<u32>(overlap));
    }
}
