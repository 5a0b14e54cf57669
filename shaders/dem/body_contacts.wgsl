// Builds each dynamic body's list of contacts from the neighbour list, as compressed sparse rows. A body sums its
// forces in this order, which makes the sums repeatable: static contacts first, then by the other body's id and by the
// parts. An entry holds twice a wrench's index, plus 1 for the pair's second body. The counts reuse the memory of the
// grid's cells.

import package::broadphase::pair_table::key_of;
import package::common::bindings::{
    PARTS, adjacency_keys, adjacency_rank_entry, bodies, check_loops_finished, counters, counts, halted, lists,
    neighbour_entry, order_entry, params, starts,
};
import package::common::manifold::{colour_of, header_of, state_of};
import package::common::threads::{StridedRange, advance};
import package::constants::{STATIC_CONTACT, WORKGROUP};
import package::dem::clock::is_substep_due;
import package::dem::neighbour_list::neighbour_count;
import package::dem::wrenches::wrench_of;
import package::layout::ManifoldHeader;

fn body_contacts_of(slot: u32) -> StridedRange {
    return StridedRange(params.first_adjacency + starts[slot], params.first_adjacency + starts[slot + 1u], 1u);
}

// The contact slot of an entry. It is valid only for the pair's first body, whose page has that slot.
fn contact_at_entry(entry: u32) -> u32 {
    return lists[neighbour_entry(starts[entry] / 2u - wrench_of(0u))];
}

fn is_owned_entry(entry: u32) -> bool {
    return starts[entry] % 2u == 0u;
}

fn is_static_entry(entry: u32) -> bool {
    return is_owned_entry(entry) && colour_of(state_of(contact_at_entry(entry))) == STATIC_CONTACT;
}

fn dynamic_body_count(head: ManifoldHeader) -> u32 {
    return select(2u, 1u, colour_of(head.state) == STATIC_CONTACT);
}

// A pair as one of its bodies sees it: that body, the other body, and their parts.
fn seen_from(index: u32, side: u32) -> vec4u {
    return select(key_of(index), key_of(index).yxwz, side == 1u);
}

fn adjacency_key(view: vec4u, head: ManifoldHeader) -> vec3u {
    return vec3u(bodies[view.y].id | ((dynamic_body_count(head) - 1u) << 31u), view.zw);
}

fn is_neighbour_place(place: u32) -> bool {
    return place < neighbour_count() && is_substep_due();
}

// Also copies the sorted pairs into the neighbour list, because the narrowphase reuses the order's memory. If there are
// more pairs than the wrench buffer holds, the DEM batch takes no substep.
@compute @workgroup_size(WORKGROUP)
fn count_body_contacts(@builtin(global_invocation_id) thread: vec3u) {
    let place = thread.x;
    if place >= neighbour_count() || halted() {
        return;
    }
    if place == params.wrench_capacity {
        atomicStore(&counters.stop, 1u);
    }
    let index = lists[order_entry(place)];
    let head = header_of(index);
    lists[neighbour_entry(place)] = index;
    lists[adjacency_rank_entry(place, 0u)] = atomicAdd(&counts[head.a], 1u);
    if dynamic_body_count(head) == 2u {
        lists[adjacency_rank_entry(place, 1u)] = atomicAdd(&counts[head.b], 1u);
    }
}

@compute @workgroup_size(WORKGROUP)
fn fill_body_contacts(@builtin(global_invocation_id) thread: vec3u) {
    let place = thread.x;
    if !is_neighbour_place(place) {
        return;
    }
    let index = lists[neighbour_entry(place)];
    for (var side = 0u; side < dynamic_body_count(header_of(index)); side++) {
        let view = seen_from(index, side);
        adjacency_keys[starts[view.x] + lists[adjacency_rank_entry(place, side)]]
            = vec4u(adjacency_key(view, header_of(index)), 0u);
    }
}

fn is_earlier_key(one: vec3u, other: vec3u) -> bool {
    let by_parts = PARTS && select(one.y < other.y, one.z < other.z, one.y == other.y);
    return select(one.x < other.x, by_parts, one.x == other.x);
}

// A rank sort: each entry counts the keys that come before its own, so even one body's long list is spread over many
// threads.
@compute @workgroup_size(WORKGROUP)
fn sort_body_contacts(@builtin(global_invocation_id) thread: vec3u) {
    let place = thread.x;
    if !is_neighbour_place(place) {
        return;
    }
    let index = lists[neighbour_entry(place)];
    for (var side = 0u; side < dynamic_body_count(header_of(index)); side++) {
        let view = seen_from(index, side);
        let key = adjacency_key(view, header_of(index));
        var run = body_contacts_of(view.x);
        var entry = run.item;
        loop {
            entry += u32(is_earlier_key(adjacency_keys[run.item - params.first_adjacency].xyz, key));
            if !advance(&run) { break; }
        }
        starts[entry] = 2u * wrench_of(place) + side;
    }
    check_loops_finished();
}
