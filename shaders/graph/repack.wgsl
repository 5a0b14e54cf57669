// Compaction. Now and then a page's contact slots are sorted, so that kernels read memory in runs and the free slots
// are contiguous. They are gathered into a small scratch buffer and scattered back, a chunk of columns at a time, from
// column `args.item` on: any combined materials first, and the state word last.

import package::common::bindings::{
    EXTENDED_FRICTION, MULTI_POINT, args, counters, free_entry, gathered, halted, key_entry, lists, order_entry, params,
    raw_extra_points, raw_manifolds,
};
import package::common::manifold::{colour_of, header_of, point_count, set_state, state_of};
import package::common::table::NO_KEY;
import package::common::threads::{Thread, first_item};
import package::constants::{
    BLOCK, CHUNK_COLUMNS, CONSTRAINT, EXTRA_POINT_COLUMNS, FIRST_MATERIAL_COLUMN, IN_NEIGHBOUR_LIST, IN_USE,
    MANIFOLD_COLUMNS, MATERIAL_COLUMNS, NEAR, ORDER_BLOCK, ORDER_KINDS, SPHERE_CHUNK_COLUMNS, STATIC_CONTACT,
    USES_EXTRA_POINTS, WORKGROUP,
};
import package::graph::order::{first_static_key, kind_key_of, order_key, order_start, page_key};
import package::materials::combine::{material_vector, set_material_vector};

override CHUNK: u32 = select(SPHERE_CHUNK_COLUMNS, CHUNK_COLUMNS, MULTI_POINT);

// The bodies of this many slots fit in a core's cache.
const REPACK_BLOCK: u32 = 512;
// A run for each kind of manifold in each colour, in the uncoloured, in the static contacts, and in those with no
// points.
const REPACK_RUNS: u32 = (STATIC_CONTACT + 2u) * ORDER_KINDS;

// Contact slots go by the owner's block of body slots, so that a kernel which visits them all loads each body once and
// not once for each colour. Within a block they go in solve order. A force model has no colours, so it uses its own
// order.
fn repack_key(index: u32) -> u32 {
    let state = state_of(index);
    if (state & IN_USE) == 0u {
        return NO_KEY;
    }
    if (state & IN_NEIGHBOUR_LIST) != 0u {
        return order_key(index);
    }
    let place = header_of(index).a - args.page * params.page_slots;
    let idle_kind = select(u32((state & NEAR) != 0u), 2u, (state & USES_EXTRA_POINTS) != 0u);
    if params.model != CONSTRAINT {
        return first_static_key() + params.page_slots + (idle_kind * params.page_slots + place) / ORDER_BLOCK;
    }
    var run = (STATIC_CONTACT + 1u) * ORDER_KINDS + idle_kind;
    if point_count(state) > 0u {
        run = colour_of(state) * ORDER_KINDS + kind_key_of(state);
    }
    let first = (place / REPACK_BLOCK * REPACK_RUNS + run) * REPACK_BLOCK;
    return page_key() + (first + place % REPACK_BLOCK) / ORDER_BLOCK;
}

fn contacts_in_use() -> u32 {
    return select(order_start(page_key() + params.page_keys), 0u, halted());
}

fn cell_index(index: u32, column: u32, columns: u32) -> u32 {
    return (index / BLOCK * columns + column) * BLOCK + index % BLOCK;
}

// Most contact slots only cache a pair, and have nothing past their first chunk.
fn has_chunk(index: u32) -> bool {
    let state = raw_manifolds[cell_index(index, 0u, MANIFOLD_COLUMNS)].z;
    let is_for_all = args.item < MANIFOLD_COLUMNS || args.item >= FIRST_MATERIAL_COLUMN;
    return args.item == 0u || (state & USES_EXTRA_POINTS) != 0u || (is_for_all && point_count(state) > 0u);
}

fn load_cell(index: u32, column: u32) -> vec4u {
    if column < MANIFOLD_COLUMNS {
        return raw_manifolds[cell_index(index, column, MANIFOLD_COLUMNS)];
    }
    if EXTENDED_FRICTION && column >= FIRST_MATERIAL_COLUMN {
        return bitcast<vec4u>(vec4f(material_vector(index, column - FIRST_MATERIAL_COLUMN), 0.0));
    }
    return raw_extra_points[cell_index(index, column - MANIFOLD_COLUMNS, EXTRA_POINT_COLUMNS)];
}

fn store_cell(index: u32, column: u32, cell: vec4u) {
    if column < MANIFOLD_COLUMNS {
        raw_manifolds[cell_index(index, column, MANIFOLD_COLUMNS)] = cell;
    } else if EXTENDED_FRICTION && column >= FIRST_MATERIAL_COLUMN {
        set_material_vector(index, column - FIRST_MATERIAL_COLUMN, bitcast<vec3f>(cell.xyz));
    } else {
        raw_extra_points[cell_index(index, column - MANIFOLD_COLUMNS, EXTRA_POINT_COLUMNS)] = cell;
    }
}

fn chunk_width() -> u32 {
    return min(CHUNK, FIRST_MATERIAL_COLUMN + MATERIAL_COLUMNS - args.item);
}

// Notes in `key_entry` whether a slot was gathered, because `scatter_chunks` may be overwriting the state word.
@compute @workgroup_size(WORKGROUP)
fn gather_chunks(thread: Thread) {
    let place = first_item(thread);
    if place >= contacts_in_use() {
        return;
    }
    let index = lists[order_entry(place)];
    let moves = index != place && has_chunk(index);
    lists[key_entry(place)] = u32(moves);
    for (var column = 0u; moves && column < chunk_width(); column++) {
        gathered[column * params.capacity + place] = load_cell(index, args.item + column);
    }
}

@compute @workgroup_size(WORKGROUP)
fn scatter_chunks(thread: Thread) {
    let place = first_item(thread);
    if place >= contacts_in_use() || lists[key_entry(place)] == 0u {
        return;
    }
    for (var column = 0u; column < chunk_width(); column++) {
        store_cell(place, args.item + column, gathered[column * params.capacity + place]);
    }
}

@compute @workgroup_size(WORKGROUP)
fn finish_repack(@builtin(global_invocation_id) thread: vec3u) {
    let index = thread.x;
    if index >= params.capacity || halted() {
        return;
    }
    let in_use = contacts_in_use();
    if index >= in_use {
        set_state(index, 0u);
        lists[free_entry(params.capacity - 1u - index)] = index;
    }
    if index == 0u {
        atomicStore(&counters.pools[args.page].used, in_use);
    }
}
