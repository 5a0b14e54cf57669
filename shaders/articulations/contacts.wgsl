// The static contacts of links. They are solved as any body's are, but against the link's response within its tree
// (`dynamics.wgsl`), so a light foot feels the robot that stands on it. Each link has a thread, which leaves its
// impulse pending for the tree.

import package::articulations::links::{add_constraint_impulse, has_any};
import package::articulations::spatial::{matrix_sum, scaled_matrix, uncoupled, unpack_matrix};
import package::common::bindings::{args, counts, links, lists, order_entry, params, solver_bodies, solver_scratch};
import package::common::manifold::{deepest_point, first_point, header_of, normal_of, point_count};
import package::common::table::static_overlap_key;
import package::common::threads::{advance, is_empty};
import package::constants::{
    IN_PASSES, LINK_COMPLIANCE, LINK_SOFTNESS, ON_STATIC_GEOMETRY, STATIC_SOFTNESS, WARM_START, WORKGROUP,
};
import package::constraint::body_pair::{
    LOAD_ALL, body_a, body_b, inverse_effective_mass_of, link_coupling, link_impulse, link_linear, load_constraint_body,
    load_static_body, row_at, since_pass_began,
};
import package::constraint::context::{ITERATION_KIND, begin_iteration, set_substep_scale};
import package::constraint::divergence::{are_bounded, mark_diverged};
import package::graph::batches::{COUPLED_BIT, placement_of};
import package::graph::order::static_list;
import package::solver::contact::{preload_manifold, solve_manifold};
import package::solver::iteration::{discard_impulses, is_link};
import package::substeps::division::{doublings_in_interval, substep, substep_scale, substeps_moved_by};

// Loads the link into `body_a`. Its response has a small share of a free body's added, so that it is never singular.
fn load_link(link: u32, slot: u32) {
    body_a = load_constraint_body(slot, 1.0, LOAD_ALL);
    let compliance = LINK_COMPLIANCE / links[links[link].root].total_mass * substep_scale;
    var response = uncoupled(body_a.inverse_inertia * (compliance / body_a.inverse_mass), compliance);
    if ITERATION_KIND != WARM_START {
        response = matrix_sum(response, scaled_matrix(unpack_matrix(links[link].response), substep_scale));
    }
    body_a.inverse_mass = compliance;
    body_a.inverse_inertia = response.angular;
    link_coupling = response.coupling;
    link_linear = response.linear;
}

// A soft row yields in proportion to its K, which this replaces by that of a heavy body. But where other constraints
// hold the link too, its response is far from the true one, and the bias needs the usual softness to be stable.
fn link_softness(index: u32, slot: u32) -> f32 {
    let row = row_at(normal_of(index), first_point(index, true).anchor, vec3f(0));
    let share = LINK_SOFTNESS * body_a.inverse_mass / inverse_effective_mass_of(row);
    return params.softness * STATIC_SOFTNESS * select(share, 1.0, (placement_of(slot) & COUPLED_BIT) != 0u);
}

// `args.item` has the iteration's flags. A step that has halted has no static contacts in its order.
@compute @workgroup_size(WORKGROUP)
fn solve_link_contacts(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x >= params.link_count {
        return;
    }
    let link = links[thread.x].listed_link;
    let slot = links[link].slot;
    if !has_any(links[link].flags, ON_STATIC_GEOMETRY) || slot - args.page * params.page_slots >= params.page_slots {
        return;
    }
    var run = static_list(slot);
    // The slot of a link that was removed may have gone to another body.
    let solver_flags = solver_bodies[slot].solver_flags;
    if is_empty(run) || !is_link(solver_flags) || doublings_in_interval(placement_of(slot)) < args.doublings {
        return;
    }
    begin_iteration(ITERATION_KIND, args.item, args.is_later_pass != 0u);
    set_substep_scale(slot);
    load_link(link, slot);
    var substeps_moved = substeps_moved_by(slot);
    if (solver_flags & IN_PASSES) != 0u {
        body_a = since_pass_began(slot, body_a);
        substeps_moved -= solver_scratch[slot].earlier_substeps_moved;
    }
    var overlap = 0.0;
    loop {
        let index = lists[order_entry(run.item)];
        let head = header_of(index);
        body_b = load_static_body(head.b, f32(substeps_moved) * substep());
        if point_count(head.state) > 0u {
            solve_manifold(index, head, preload_manifold(index), link_softness(index, slot));
            if !are_bounded(body_a.velocity, body_a.angular_velocity) {
                discard_impulses(index, head.state);
                mark_diverged(slot);
                link_impulse = mat2x3f();
            }
            if ITERATION_KIND == WARM_START {
                overlap = max(overlap, -deepest_point(index, head.state).separation);
            }
        }
        if !advance(&run) { break; }
    }
    add_constraint_impulse(link, link_impulse * substep_scale);
    if ITERATION_KIND == WARM_START {
        atomicStore(&counts[static_overlap_key(slot)], bitcast<u32>(overlap));
    }
}
