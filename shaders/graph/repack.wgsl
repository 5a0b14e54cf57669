// Now and then, moves a page's records into the solve order, so that sweeps read memory in sequence and the free
// records are one run. The order is then a permutation of all records, the idle ones last. They move through a small
// scratch buffer, three vectors of each at a time (`task.item`): the footprints first and the state word last.

fn records_in_use() -> u32 {
    return select(order_start(page_key() + params.page_keys), 0u, halted());
}

// Most records only cache a pair, and have nothing past their first chunk.
fn has_chunk(index: u32) -> bool {
    if task.item == 0u {
        return true;
    }
    let state = raw_manifolds[index * MANIFOLD_CHUNKS * CHUNK].z;
    return select((state & FLAT) != 0u, point_count(state) > 0u, task.item < MANIFOLD_CHUNKS);
}

fn chunk_start(index: u32) -> u32 {
    if task.item < MANIFOLD_CHUNKS {
        return (index * MANIFOLD_CHUNKS + task.item) * CHUNK;
    }
    return (index * FOOTPRINT_CHUNKS + task.item - MANIFOLD_CHUNKS) * CHUNK;
}

@compute @workgroup_size(WORKGROUP)
fn lift_chunks(@builtin(global_invocation_id) thread: vec3u) {
    let place = thread.x;
    if place >= records_in_use() || !has_chunk(lists[order_entry(place)]) {
        return;
    }
    let start = chunk_start(lists[order_entry(place)]);
    for (var i = 0u; i < CHUNK; i++) {
        if task.item < MANIFOLD_CHUNKS {
            lifted[place * CHUNK + i] = raw_manifolds[start + i];
        } else {
            lifted[place * CHUNK + i] = raw_footprints[start + i];
        }
    }
}

@compute @workgroup_size(WORKGROUP)
fn place_chunks(@builtin(global_invocation_id) thread: vec3u) {
    let place = thread.x;
    if place >= records_in_use() || !has_chunk(lists[order_entry(place)]) {
        return;
    }
    let start = chunk_start(place);
    for (var i = 0u; i < CHUNK; i++) {
        if task.item < MANIFOLD_CHUNKS {
            raw_manifolds[start + i] = lifted[place * CHUNK + i];
        } else {
            raw_footprints[start + i] = lifted[place * CHUNK + i];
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
        manifolds[index].state = 0u;
        lists[free_entry(params.capacity - 1u - index)] = index;
    }
    if index == 0u {
        atomicStore(&control.pools[task.page].used, in_use);
    }
}
