// The solve order of the awake manifolds, as keys for the counting sort of `sort.wgsl`. Those of large islands go by
// colour, by doublings, by kind, and by the owner's block of slots, so that neighbouring threads take the same branches
// and touch neighbouring bodies. The self-contacts of links follow, and then all static contacts, by body. The
// manifolds of small islands come last, by batch and colour. Within a key the order comes from an atomic, and no result
// depends on it.
//
// The pairs in a force model's neighbour list take the first colour's keys, except for sphere-sphere pairs. Those go by
// body, so that they read memory in sequence.

import package::common::bindings::{args, bodies, counts, lists, order_entry, params};
import package::common::body_flags::is_awake;
import package::common::manifold::{
    colour_of, has_earlier_parts, has_extra_points, header_of, point_count, set_state, state_of,
};
import package::common::table::{NO_KEY, first_order_key};
import package::common::threads::StridedRange;
import package::constants::{
    COLOURS, DIVIDED_BLOCK, DOUBLINGS_BITS, IN_LATER_PASSES, IN_NEIGHBOUR_LIST, LOADED, ORDER_BLOCK, ORDER_KINDS,
    SPHERE_SPHERE, STATE_DOUBLINGS_SHIFT, STATIC_CONTACT, SUBSTEP_LEVELS, UNCOLOURED, USES_EXTRA_POINTS,
};
import package::graph::batches::{batch_of, is_batched, placement_of};
import package::intervals::clock::is_later_interval;
import package::joints::graph::is_self_contact;
import package::substeps::division::{doublings_in_interval, doublings_of, pass_doublings_of};

fn page_key() -> u32 {
    return first_order_key() + args.page * params.page_keys;
}

fn divided_keys() -> u32 {
    return ORDER_KINDS * params.page_slots / DIVIDED_BLOCK + 1u;
}

fn colour_key(colour: u32) -> u32 {
    let undivided_keys = ORDER_KINDS * params.page_slots / ORDER_BLOCK;
    return page_key() + colour * ((SUBSTEP_LEVELS - 1u) * divided_keys() + undivided_keys);
}

fn doublings_key(colour: u32, doublings: u32) -> u32 {
    return colour_key(colour) + (SUBSTEP_LEVELS - 1u - doublings) * divided_keys();
}

// The key after those of a colour's manifolds that have substeps left.
fn end_key(colour: u32) -> u32 {
    return select(doublings_key(colour, args.doublings - 1u), colour_key(colour + 1u), args.doublings == 0u);
}

// The most doublings come first.
fn self_contact_key(doublings: u32) -> u32 {
    return first_static_key() - 1u - doublings;
}

fn first_static_key() -> u32 {
    return colour_key(UNCOLOURED + 1u) + SUBSTEP_LEVELS;
}

fn static_key(slot: u32) -> u32 {
    return first_static_key() + slot - args.page * params.page_slots;
}

fn first_batch_key() -> u32 {
    return page_key() + params.page_keys - (COLOURS + 1u) * (params.page_batches + params.spanning_batches);
}

// A page has keys for its own batches, and for those that span pages.
fn batch_key(batch: u32, colour: u32) -> u32 {
    let group = select(args.page, params.page_count - 1u, batch >= params.page_count * params.page_batches);
    return first_batch_key() + (COLOURS + 1u) * (batch - group * params.page_batches) + colour;
}

fn kind_key_of(state: u32) -> u32 {
    return select(u32((state & SPHERE_SPHERE) == 0u), 2u, has_extra_points(state));
}

fn order_key(index: u32) -> u32 {
    let state = state_of(index);
    let is_listed = (state & IN_NEIGHBOUR_LIST) != 0u;
    if point_count(state) == 0u && !is_listed {
        return NO_KEY;
    }
    let a = header_of(index).a;
    let place = a - args.page * params.page_slots;
    if is_listed {
        let kind = select(u32((state & LOADED) == 0u), 2u, (state & USES_EXTRA_POINTS) != 0u);
        let key = page_key() + (kind * params.page_slots + place) / ORDER_BLOCK;
        return select(key, static_key(a), (state & SPHERE_SPHERE) != 0u);
    }
    if !is_solved(state, a) {
        return NO_KEY;
    }
    let placement = placement_of(a);
    let doublings = doublings_in_interval(placement);
    note_division(index, state, placement);
    if doublings < args.doublings {
        return NO_KEY;
    }
    if colour_of(state) == STATIC_CONTACT {
        return static_key(a);
    }
    if is_batched(placement) {
        return batch_key(batch_of(placement), colour_of(state));
    }
    if is_self_contact(header_of(index)) {
        return self_contact_key(doublings);
    }
    let within = kind_key_of(state) * params.page_slots + place;
    let block = select(within / DIVIDED_BLOCK, within / ORDER_BLOCK, doublings == 0u);
    return doublings_key(colour_of(state), doublings) + block;
}

// Copies the island's division of the step into the manifold's state, which every iteration reads anyway.
fn note_division(index: u32, state: u32, placement: u32) {
    let noted = (state & ~((DOUBLINGS_BITS << STATE_DOUBLINGS_SHIFT) | IN_LATER_PASSES))
        | (doublings_of(placement) << STATE_DOUBLINGS_SHIFT)
        | select(0u, IN_LATER_PASSES, pass_doublings_of(placement) != 0u);
    if noted != state {
        set_state(index, noted);
    }
}

// Where a key's manifolds start in the page's order.
fn order_start(key: u32) -> u32 {
    return atomicLoad(&counts[key]) - atomicLoad(&counts[page_key()]);
}

// Bodies in contact are awake together, so only the owner is tested.
fn is_solved(state: u32, a: u32) -> bool {
    return point_count(state) > 0u && ((params.rest_steps == 0u && !is_later_interval()) || is_awake(bodies[a].flags));
}

// The range of a body's static contacts in the solve order.
fn static_list(slot: u32) -> StridedRange {
    return StridedRange(order_start(static_key(slot)), order_start(static_key(slot) + 1u), 1u);
}

// A body solves its static contacts one after another, so they are sorted by id to make runs repeat. Shell's sort keeps
// a long list cheap.
fn sort_static_contacts(start: u32, end: u32) {
    var gap = end - start;
    while gap > 1u {
        gap = (gap + 1u) / 3u;
        for (var i = start + gap; i < end; i++) {
            let index = lists[order_entry(i)];
            var place = i;
            for (; place >= start + gap && comes_before(index, lists[order_entry(place - gap)]); place -= gap) {
                lists[order_entry(place)] = lists[order_entry(place - gap)];
            }
            lists[order_entry(place)] = index;
        }
    }
}

fn comes_before(one: u32, other: u32) -> bool {
    let id = bodies[header_of(one).b].id;
    let other_id = bodies[header_of(other).b].id;
    return id < other_id || (id == other_id && has_earlier_parts(one, other));
}
