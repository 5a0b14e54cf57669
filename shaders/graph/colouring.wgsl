// Colours new manifolds so that no body has two of one colour. In each round (`task.item`) a manifold picks a colour
// that is free on both bodies and bids for it on each; it takes the colour if it wins both.

override COLOURING: bool = true;

fn round_salt() -> u32 {
    return hash(control.step * COLOUR_ROUNDS + task.item);
}

fn parts_hash(index: u32) -> u32 {
    return hash(hash(parts_of(index).x) + parts_of(index).y);
}

// The mixing is a bijection, so the manifolds of one body can tie only through their parts. A later round outbids an
// earlier one, so the bids need no clearing in between.
fn priority_of(index: u32, a: u32, b: u32) -> u32 {
    let mask = (1u << PRIORITY_BITS) - 1u;
    var x = ((bodies[a].id ^ bodies[b].id ^ parts_hash(index) ^ round_salt()) * 0x7feb352du) & mask;
    x = ((x ^ (x >> 14u)) * 0x846ca68bu) & mask;
    return 2u * (((task.item + 1u) << PRIORITY_BITS) | (x ^ (x >> 14u)));
}

// Priorities are even. A tie leaves an odd bid, which neither wins.
fn bid(slot: u32, colour: u32, priority: u32) {
    if atomicMax(&nodes[slot].bids[colour], priority) == priority && PARTS {
        atomicMax(&nodes[slot].bids[colour], priority + 1u);
    }
}

fn choose_colour(index: u32, a: u32, b: u32) -> u32 {
    var free = ~(atomicLoad(&nodes[a].colours) | atomicLoad(&nodes[b].colours)) & ((1u << COLOURS) - 1u);
    if free == 0u {
        return UNCOLOURED;
    }
    let choice = hash(hash(round_salt() + bodies[a].id) + bodies[b].id + parts_hash(index));
    for (var skip = choice % countOneBits(free); skip > 0u; skip--) {
        free &= free - 1u;
    }
    return firstTrailingBit(free);
}

@compute @workgroup_size(WORKGROUP)
fn place_bids(thread: Thread) {
    let count = atomicLoad(&control.tallies[task.page].pending);
    for (var i = first_item(thread); i < count; i += stride_of(thread)) {
        let index = lists[pending_entry(i)];
        var colour = UNCOLOURED;
        if colour_of(state_of(index)) == UNCOLOURED {
            let a = head_of(index).a;
            let b = head_of(index).b;
            colour = choose_colour(index, a, b);
            if colour != UNCOLOURED {
                let priority = priority_of(index, a, b);
                bid(a, colour, priority);
                bid(b, colour, priority);
            }
        }
        lists[choice_entry(i)] = colour;
    }
}

@compute @workgroup_size(WORKGROUP)
fn claim_colours(thread: Thread) {
    let count = atomicLoad(&control.tallies[task.page].pending);
    for (var i = first_item(thread); i < count; i += stride_of(thread)) {
        let colour = lists[choice_entry(i)];
        if colour == UNCOLOURED {
            continue;
        }
        let index = lists[pending_entry(i)];
        let a = head_of(index).a;
        let b = head_of(index).b;
        let priority = priority_of(index, a, b);
        if atomicLoad(&nodes[a].bids[colour]) == priority && atomicLoad(&nodes[b].bids[colour]) == priority {
            set_state(index, (state_of(index) & ~COLOUR_BITS) | colour);
            atomicOr(&nodes[a].colours, 1u << colour);
            atomicOr(&nodes[b].colours, 1u << colour);
        }
    }
}

fn release_colour(state: u32, a: u32, b: u32) {
    if colour_of(state) < COLOURS {
        atomicAnd(&nodes[a].colours, ~(1u << colour_of(state)));
        atomicAnd(&nodes[b].colours, ~(1u << colour_of(state)));
    }
}
