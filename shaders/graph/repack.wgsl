// Now and then, moves a page's records into the solve order, so that sweeps read memory in sequence and the free
// records are one run. The order is then a permutation of all records, the idle ones last. They move through a small
// scratch buffer, three columns at a time (`task.item`): any blends first and the state word last.

fn records_in_use() -> u32 {
    return select(order_start(page_key() + params.page_keys), 0u, halted());
}

fn cell_index(index: u32, column: u32, columns: u32) -> u32 {
    return (index / BLOCK * columns + column) * BLOCK + index % BLOCK;
}

// Most records only cache a pair, and have nothing past their first chunk.
fn has_chunk(index: u32) -> bool {
    let state = raw_manifolds[cell_index(index, 0u, MANIFOLD_CHUNKS * CHUNK)].z;
    let is_for_all = task.item < MANIFOLD_CHUNKS || task.item == BLEND_CHUNK;
    return task.item == 0u || (state & FLAT) != 0u || (is_for_all && point_count(state) > 0u);
}

fn chunk_cell(index: u32, column: u32) -> u32 {
    if task.item < MANIFOLD_CHUNKS {
        return cell_index(index, task.item * CHUNK + column, MANIFOLD_CHUNKS * CHUNK);
    }
    return cell_index(index, (task.item - MANIFOLD_CHUNKS) * CHUNK + column, FOOTPRINT_CHUNKS * CHUNK);
}

// It notes in `key_entry` whether it lifted anything, because `place_chunks` may be overwriting the state word.
@compute @workgroup_size(WORKGROUP)
fn lift_chunks(thread: Thread) {
    let place = first_item(thread);
    if place >= records_in_use() {
        return;
    }
    let index = lists[order_entry(place)];
    let moves = index != place && has_chunk(index);
    lists[key_entry(place)] = u32(moves);
    for (var column = 0u; moves && column < CHUNK; column++) {
        if task.item < MANIFOLD_CHUNKS {
            lifted[column * params.capacity + place] = raw_manifolds[chunk_cell(index, column)];
        } else if GRIPS && task.item == BLEND_CHUNK {
            lifted[column * params.capacity + place] = bitcast<vec4u>(vec4f(blend_vector(index, column), 0.0));
        } else {
            lifted[column * params.capacity + place] = raw_footprints[chunk_cell(index, column)];
        }
    }
}

@compute @workgroup_size(WORKGROUP)
fn place_chunks(thread: Thread) {
    let place = first_item(thread);
    if place >= records_in_use() || lists[key_entry(place)] == 0u {
        return;
    }
    for (var column = 0u; column < CHUNK; column++) {
        if task.item < MANIFOLD_CHUNKS {
            raw_manifolds[chunk_cell(place, column)] = lifted[column * params.capacity + place];
        } else if GRIPS && task.item == BLEND_CHUNK {
            set_blend_vector(place, column, bitcast<vec3f>(lifted[column * params.capacity + place].xyz));
        } else {
            raw_footprints[chunk_cell(place, column)] = lifted[column * params.capacity + place];
        }
    }
}

@compute @workgroup_size(WORKGROUP)
fn finish_repack(@builtin(global_invocation_id) thread: vec3u) {
    let index = thread.x;
    if index >= params.capacity || halted() {
        return;
    }
    let in_use = records_in_use();
    if index < in_use {
        lists[order_entry(index)] = index;
    } else {
        set_state(index, 0u);
        lists[free_entry(params.capacity - 1u - index)] = index;
    }
    if index == 0u {
        atomicStore(&control.pools[task.page].used, in_use);
    }
}
