// The kernels of the counting sort that puts a page's contact slots in solve order (`order.wgsl`), or in the order for
// compaction (`repack.wgsl`).

import package::common::bindings::{
    all_is_still, args, counters, counts, graph_nodes, is_contact_slot, key_entry, lists, order_entry, params,
    rank_entry,
};
import package::common::manifold::{colour_of, header_of};
import package::common::table::NO_KEY;
import package::constants::{CONSTRAINT, UNCOLOURED, WORKGROUP};
import package::graph::order::{colour_key, first_batch_key, first_static_key, order_key, order_start, page_key};
import package::graph::repack::repack_key;
import package::joints::graph::is_self_contact;

// If `args.item` is not 0, the same kernels sort the contact slots for a repack.
fn needs_ordering(index: u32) -> bool {
    return is_contact_slot(index) && (args.item != 0u || !all_is_still());
}

@compute @workgroup_size(WORKGROUP)
fn count_order(@builtin(global_invocation_id) thread: vec3u) {
    let index = thread.x;
    if !needs_ordering(index) {
        return;
    }
    var key: u32;
    if args.item != 0u {
        key = repack_key(index);
    } else {
        key = order_key(index);
    }
    lists[key_entry(index)] = key;
    if key == NO_KEY {
        return;
    }
    lists[rank_entry(index)] = atomicAdd(&counts[key], 1u);
    let head = header_of(index);
    if colour_of(head.state) == UNCOLOURED && params.model == CONSTRAINT && args.item == 0u && !is_self_contact(head) {
        atomicAdd(&graph_nodes[head.a].split_count, 1u);
        atomicAdd(&graph_nodes[head.b].split_count, 1u);
    }
}

@compute @workgroup_size(WORKGROUP)
fn fill_order(@builtin(global_invocation_id) thread: vec3u) {
    let index = thread.x;
    if index <= UNCOLOURED && args.is_later_pass == 0u {
        report_lengths(index);
    }
    if !needs_ordering(index) {
        return;
    }
    let key = lists[key_entry(index)];
    if key != NO_KEY {
        lists[order_entry(order_start(key) + lists[rank_entry(index)])] = index;
    }
}

// The host sizes the dispatches of later steps by these counts.
fn report_lengths(colour: u32) {
    let page_counts = &counters.list_counts[args.page];
    (*page_counts).by_colour[colour] = order_start(colour_key(colour + 1u)) - order_start(colour_key(colour));
    if colour == 0u {
        (*page_counts).coloured = order_start(colour_key(UNCOLOURED));
        (*page_counts).sphere_pairs =
            order_start(first_static_key() + params.page_slots) - order_start(first_static_key());
        (*page_counts).batched = order_start(page_key() + params.page_keys) - order_start(first_batch_key());
    }
}
