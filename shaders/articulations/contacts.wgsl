// The static contacts and the self-contacts of links. They are solved as any body's are, but against the link's
// response within its tree (`dynamics.wgsl`), so a light foot feels the robot that stands on it. A thread takes one
// self-contact, or all the static contacts of one link, and leaves its impulse pending for the tree.

import package::articulations::links::{add_constraint_impulse, has_any};
import package::articulations::spatial::{
    SpatialMatrix, matrix_sum, response_at_child, scaled_matrix, uncoupled, unpack_matrix,
};
import package::common::bindings::{
    MOTIONS, args, counts, links, lists, order_entry, params, solver_bodies, solver_scratch,
};
import package::common::inertia::inverse_inertia_of;
import package::common::manifold::{deepest_point, first_point, header_of, normal_of, offset_of, point_count};
import package::common::table::{self_contact_count_key, static_overlap_key};
import package::common::threads::{StridedRange, Thread, advance, is_empty, range_of};
import package::constants::{
    IN_PASSES, LINK_COMPLIANCE, LINK_SOFTNESS, ON_STATIC_GEOMETRY, STATIC_SOFTNESS, SUBSTEP_LEVELS, WARM_START,
    WORKGROUP,
};
import package::constraint::body_pair::{
    ConstraintBody, LOAD_ALL, body_a, body_b, inverse_effective_mass_of, link_angular_impulse_b, link_coupling,
    link_impulse, link_linear, load_constraint_body, load_static_body, row_at, since_pass_began,
};
import package::constraint::context::{ITERATION_KIND, begin_iteration, set_substep_scale};
import package::constraint::divergence::{are_bounded, mark_diverged};
import package::constraint::jacobi::add_to_sum;
import package::graph::batches::{COUPLED_BIT, placement_of};
import package::graph::order::{order_start, self_contact_key, static_list};
import package::layout::ManifoldHeader;
import package::prescribed_motion::with_deviation;
import package::solver::contact::{preload_manifold, solve_manifold};
import package::solver::iteration::{discard_impulses, is_link};
import package::substeps::division::{
    begins_later_pass, doublings_in_interval, substep, substep_scale, substeps_moved_by,
};

// A link's body and its response. The response has a small share of a free body's added, so that it is never singular,
// and the body has the inverse mass of that share.
struct LinkBody {
    body: ConstraintBody,
    response: SpatialMatrix,
}

fn load_link(link: u32, slot: u32) -> LinkBody {
    var body = load_constraint_body(slot, 1.0, LOAD_ALL);
    if has_any(solver_bodies[slot].solver_flags, IN_PASSES) {
        body = since_pass_began(slot, body);
    }
    let compliance = LINK_COMPLIANCE / links[links[link].root].total_mass * substep_scale;
    var response = uncoupled(body.inverse_inertia * (compliance / body.inverse_mass), compliance);
    if ITERATION_KIND != WARM_START {
        response = matrix_sum(response, scaled_matrix(unpack_matrix(links[link].response), substep_scale));
    }
    body.inverse_mass = compliance;
    return LinkBody(body, response);
}

fn set_link_as_body_a(link: LinkBody) {
    body_a = link.body;
    body_a.inverse_inertia = link.response.angular;
    link_coupling = link.response.coupling;
    link_linear = link.response.linear;
    link_impulse = mat2x3f();
    link_angular_impulse_b = vec3f(0);
}

// A soft row yields in proportion to its K, which this replaces by that of a heavy body. But where other constraints
// hold the link too, its response is far from the true one, and the bias needs the usual softness to be stable.
fn link_softness(index: u32, slot: u32) -> f32 {
    let row = row_at(normal_of(index), first_point(index, true).anchor, vec3f(0));
    let share = LINK_SOFTNESS * body_a.inverse_mass / inverse_effective_mass_of(row);
    return params.softness * STATIC_SOFTNESS * select(share, 1.0, (placement_of(slot) & COUPLED_BIT) != 0u);
}

// Returns whether the solve stayed bounded.
fn solve_on_link(index: u32, head: ManifoldHeader) -> bool {
    solve_manifold(index, head, preload_manifold(index), link_softness(index, head.a));
    let is_bounded = are_bounded(body_a.velocity, body_a.angular_velocity);
    if !is_bounded {
        discard_impulses(index, head.state);
        mark_diverged(head.a);
    }
    return is_bounded;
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
    set_link_as_body_a(load_link(link, slot));
    var substeps_moved = substeps_moved_by(slot);
    if (solver_flags & IN_PASSES) != 0u {
        substeps_moved -= solver_scratch[slot].earlier_substeps_moved;
    }
    var overlap = 0.0;
    loop {
        let index = lists[order_entry(run.item)];
        let head = header_of(index);
        body_b = load_static_body(head.b, f32(substeps_moved) * substep());
        if MOTIONS {
            body_b = with_deviation(head.b, body_b, f32(substeps_moved_by(slot)));
        }
        if point_count(head.state) > 0u {
            if !solve_on_link(index, head) {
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

fn self_contacts_of(thread: Thread) -> StridedRange {
    let start = order_start(self_contact_key(SUBSTEP_LEVELS - 1u));
    return range_of(thread, start, order_start(self_contact_key(args.doublings) + 1u));
}

// Counts the self-contacts of each link that begins a collision pass.
@compute @workgroup_size(WORKGROUP)
fn count_self_contacts(thread: Thread) {
    let run = self_contacts_of(thread);
    for (var place = run.item; place < run.end; place += run.stride) {
        let head = header_of(lists[order_entry(place)]);
        if args.is_later_pass == 0u || begins_later_pass(head.a) {
            atomicAdd(&counts[self_contact_count_key(head.a)], 1u);
            atomicAdd(&counts[self_contact_count_key(head.b)], 1u);
        }
    }
}

// Both links take opposite impulses at one point, so a takes the sum of their responses, and b stands still.
fn solve_self_contact(index: u32) {
    let head = header_of(index);
    set_substep_scale(head.a);
    let a = load_link(solver_scratch[head.a].place, head.a);
    let b = load_link(solver_scratch[head.b].place, head.b);
    set_link_as_body_a(LinkBody(a.body, matrix_sum(a.response, response_at_child(b.response, -offset_of(index)))));
    body_b = b.body;
    body_b.inverse_mass = 0.0;
    body_b.inverse_inertia = mat3x3f();
    if !solve_on_link(index, head) {
        return;
    }
    // Several threads may share a link, so each adds what its impulse would do to the free body to the Jacobi sums. It
    // is one loop because atomics are slow to compile.
    var run = StridedRange(0u, 4u + params.zero, 1u);
    loop {
        let is_b = run.item >= 2u;
        let is_angular = run.item % 2u == 1u;
        let slot = select(head.a, head.b, is_b);
        let spin = inverse_inertia_of(slot) * select(link_impulse[0], link_angular_impulse_b, is_b);
        let velocity = link_impulse[1] * select(1.0, -1.0, is_b) * solver_bodies[slot].inverse_mass;
        add_to_sum(slot, select(0u, 6u, is_angular), select(velocity, spin, is_angular) * substep_scale);
        if !advance(&run) { break; }
    }
}

// `args.item` has the iteration's flags.
@compute @workgroup_size(WORKGROUP)
fn solve_self_contacts(thread: Thread) {
    begin_iteration(ITERATION_KIND, args.item, args.is_later_pass != 0u);
    var run = self_contacts_of(thread);
    if !is_empty(run) {
        loop {
            solve_self_contact(lists[order_entry(run.item)]);
            if !advance(&run) { break; }
        }
    }
}
