// Islands: the sets of awake bodies that contacts and joints connect. A union-find pass labels them in every step.

import package::common::bindings::{
    TRANSMISSIONS, all_is_still, bodies, check_loops_finished, graph_nodes, halted, is_contact_slot, params,
};
import package::common::body_flags::is_awake;
import package::common::manifold::{colour_of, header_of, load_of, point_count, state_of};
import package::common::threads::{StridedRange, Thread, advance, first_item};
import package::constants::{
    BEARS_LOAD, COLOURS, HAS_CONTACTS, HAS_NEEDS, HAS_SUPPORT, ISLAND_REDUCTION_RUN, STATIC_CONTACT, SUPPORTED,
    WORKGROUP,
};
import package::graph::batches::batching_marks;
import package::graph::colouring::clear_proposals;
import package::graph::order::is_solved;
import package::graph::sleep::sleep_marks;
import package::graph::union_find::{add_marks, find_root, root_of, unite};
import package::substeps::choice::history_marks;
import package::substeps::gather::{add_needs, add_sums, clear_island, gather_needs, sums_of};
import package::substeps::needs::needs_of_manifold;

@compute @workgroup_size(WORKGROUP)
fn join_islands(thread: Thread) {
    let index = first_item(thread);
    if all_is_still() || !is_contact_slot(index) || point_count(state_of(index)) == 0u {
        return;
    }
    let head = header_of(index);
    if !is_solved(head.state, head.a) {
        return;
    }
    let is_static_contact = colour_of(head.state) == STATIC_CONTACT;
    add_needs(head.a, needs_of_manifold(index, head), select(HAS_CONTACTS, SUPPORTED | HAS_SUPPORT, is_static_contact));
    if params.bounces != 0u && load_of(index, head.state) > 0.0 {
        add_marks(head.a, BEARS_LOAD);
        add_marks(select(head.b, head.a, is_static_contact), BEARS_LOAD);
    }
    if colour_of(head.state) >= COLOURS {
        atomicAdd(&graph_nodes[head.a].serial_count, 1u);
    }
    if !is_static_contact {
        unite(head.a, head.b);
        check_loops_finished();
    }
}

// Reduces each body's needs and marks to its island's root. Neighbouring slots mostly share an island, so a thread sums
// a run of them before it writes to their root.
@compute @workgroup_size(WORKGROUP)
fn reduce_islands(thread: Thread) {
    let first = first_item(thread) * ISLAND_REDUCTION_RUN;
    if first >= params.body_count || all_is_still() || halted() {
        return;
    }
    var run = StridedRange(first, min(first + ISLAND_REDUCTION_RUN, params.body_count), 1u);
    var last_root = 0u;
    var sums = vec3u(0);
    loop {
        let slot = run.item;
        let flags = bodies[slot].flags;
        if is_awake(flags) {
            let root = find_root(slot);
            atomicStore(&graph_nodes[slot].parent, root);
            if root != last_root {
                add_sums(last_root, sums);
                last_root = root;
                sums = vec3u(0);
            }
            sums += sums_of(gather_needs(slot, root), flags);
            add_marks(root, history_marks(flags) | batching_marks(slot, root) | sleep_marks(slot));
        }
        if !advance(&run) { break; }
    }
    add_sums(last_root, sums);
    check_loops_finished();
}

// Clears a body's graph node for the next step.
fn clear_node(slot: u32) {
    if root_of(slot) == slot || (atomicLoad(&graph_nodes[slot].marks) & HAS_NEEDS) != 0u {
        clear_island(slot);
    }
    atomicStore(&graph_nodes[slot].marks, 0u);
    atomicStore(&graph_nodes[slot].parent, slot);
    atomicStore(&graph_nodes[slot].own_need, 0u);
    atomicStore(&graph_nodes[slot].serial_count, 0u);
    if atomicLoad(&graph_nodes[slot].joint_count) != 0u {
        atomicStore(&graph_nodes[slot].joint_count, 0u);
        atomicStore(&graph_nodes[slot].joint_split_count, 0u);
        atomicStore(&graph_nodes[slot].joint_coupling, 0u);
        atomicStore(&graph_nodes[slot].last_inertia, 0u);
    }
    if TRANSMISSIONS {
        graph_nodes[slot].drive_margin = 0.0;
    }
    clear_proposals(slot);
}
