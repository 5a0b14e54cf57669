// Sorts the awake manifolds into the order in which they are solved: by colour, one-point manifolds before the
// others, and by the owner's block of slots, so that neighbouring threads do alike and touch neighbouring bodies.
// Anchored manifolds come last, by body. Within a key the order comes from an atomic, and no result depends on it.

fn page_key() -> u32 {
    return first_order_key() + task.page * params.page_keys;
}

fn colour_key(colour: u32) -> u32 {
    return page_key() + 2u * colour * (params.page_slots / ORDER_BLOCK);
}

fn anchored_key(slot: u32) -> u32 {
    return colour_key(ANCHORED) + slot - task.page * params.page_slots;
}

fn order_key(state: u32, a: u32) -> u32 {
    if colour_of(state) == ANCHORED {
        return anchored_key(a);
    }
    let place = a - task.page * params.page_slots + select(0u, params.page_slots, has_footprint(state));
    return colour_key(colour_of(state)) + place / ORDER_BLOCK;
}

// Where a key's manifolds start in the page's order.
fn order_start(key: u32) -> u32 {
    return starts[key] - starts[page_key()];
}

// Bodies in contact are awake together, so the owner speaks for both.
fn is_solved(index: u32, state: u32) -> bool {
    return point_count(state) > 0u && (params.rest_steps == 0u || is_awake(bodies[manifolds[index].a].flags));
}

@compute @workgroup_size(WORKGROUP)
fn count_order(@builtin(global_invocation_id) thread: vec3u) {
    let index = thread.x;
    if !is_record(index) {
        return;
    }
    let state = manifolds[index].state;
    if is_solved(index, state) {
        let a = manifolds[index].a;
        lists[rank_entry(index)] = atomicAdd(&counts[order_key(state, a)], 1u);
        if colour_of(state) == UNCOLOURED {
            atomicAdd(&nodes[a].shares, 1u);
            atomicAdd(&nodes[manifolds[index].b].shares, 1u);
        }
    }
}

@compute @workgroup_size(WORKGROUP)
fn fill_order(@builtin(global_invocation_id) thread: vec3u) {
    let index = thread.x;
    if !is_record(index) {
        return;
    }
    if index == 0u {
        let coloured = order_start(colour_key(UNCOLOURED));
        control.tallies[task.page].coloured = coloured;
        control.tallies[task.page].uncoloured = order_start(colour_key(ANCHORED)) - coloured;
    }
    let state = manifolds[index].state;
    if is_solved(index, state) {
        lists[order_entry(order_start(order_key(state, manifolds[index].a)) + lists[rank_entry(index)])] = index;
    }
}

// A body solves its anchored manifolds one after another, so they go by id. Shell's sort keeps a long list cheap.
fn sort_anchored(start: u32, end: u32) {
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
    let id = bodies[manifolds[one].b].id;
    let other_id = bodies[manifolds[other].b].id;
    return id < other_id || (id == other_id && manifolds[one].parts < manifolds[other].parts);
}
