// The pair search. It lists the new pairs: those whose next fat AABBs overlap and whose current ones do not. A body
// whose fat AABB moved searches its own grid level and the coarser ones. Any other body searches only the coarser
// levels in which a fat AABB moved.

import package::broadphase::crowds::skip_crowd;
import package::broadphase::grid::{
    bucket_of, cell_at, cell_width, entries_in, is_in_grid, level_of, levels_to_search, quantised, quantised_at,
    quantised_overlap, row_key, wrapped,
};
import package::broadphase::pairs::{aabbs_overlap, can_collide, moving_aabbs_overlap};
import package::broadphase::planes::{
    fattening_of, next_plane, plane_bit, reaches_plane, walk_planes, walk_planes_in, with_slack,
};
import package::common::bindings::{
    PERIODIC, bodies, bounds, check_loops_finished, counters, found, graph_nodes, grid, params, starts,
};
import package::common::periodic::{cell_corner, nearest_image};
import package::common::threads::{Thread, advance, first_item, is_empty};
import package::constants::{
    BOUNDS_DRIFTS, BOUNDS_MOVED, DYNAMIC, IN_STREAM, MAX_CAST_DISTANCE, NO_BODY, ROUNDING_PAD, SENSOR, WORKGROUP,
};
import package::intervals::clock::is_later_interval;
import package::layout::FatAabb;

struct PairQuery {
    slot: u32,
    level: u32,
    world: u32,
    flags: u32,
    next_fat_aabb: FatAabb,
    fat_aabb: FatAabb,
}

@compute @workgroup_size(WORKGROUP)
fn find_new_pairs(thread: Thread) {
    let item = first_item(thread);
    if item >= atomicLoad(&counters.pair_queries) {
        return;
    }
    let slot = bounds[item].pair_query;
    let next_fat_aabb = bounds[slot].next_fat_aabb;
    let level = level_of(next_fat_aabb.extent);
    let pair_query =
        PairQuery(slot, level, bodies[slot].world, bounds[slot].flags, next_fat_aabb, bounds[slot].fat_aabb);
    search_new_planes(pair_query);
    var levels = levels_to_search(slot);
    loop {
        if PERIODIC {
            search_images(pair_query, firstTrailingBit(levels));
        } else {
            search_level(pair_query, pair_query.next_fat_aabb, firstTrailingBit(levels));
        }
        levels &= levels - 1u;
        if levels == 0u { break; }
    }
    check_loops_finished();
}

fn search_new_planes(pair_query: PairQuery) {
    let new_planes = pair_query.next_fat_aabb.planes & ~pair_query.fat_aabb.planes;
    if new_planes != 0u && params.planes_share_bits == 0u {
        var walk = walk_planes(pair_query.world, vec3f(0), MAX_CAST_DISTANCE);
        for (var plane = next_plane(&walk); plane != NO_BODY; plane = next_plane(&walk)) {
            if (new_planes & plane_bit(plane)) != 0u {
                report_pair(pair_query.slot, plane);
            }
        }
    }
}

// Takes the place of `search_new_planes` if planes share bits.
@compute @workgroup_size(WORKGROUP)
fn search_all_planes(@builtin(global_invocation_id) thread: vec3u) {
    let slot = thread.x;
    if is_in_grid(slot) && (bounds[slot].flags & BOUNDS_MOVED) != 0u && bounds[slot].next_fat_aabb.planes != 0u {
        let aabb = with_slack(bounds[slot].next_fat_aabb, fattening_of(slot, bodies[slot].flags));
        var walk = walk_planes_in(aabb, bodies[slot].world);
        for (var plane = next_plane(&walk); plane != NO_BODY; plane = next_plane(&walk)) {
            if (bounds[slot].next_fat_aabb.planes & plane_bit(plane)) != 0u && reaches_plane(aabb, plane) {
                report_pair(slot, plane);
            }
        }
        check_loops_finished();
    }
}

// The periods by which the bodies that are being searched have been moved.
var<private> searched_image: vec3f;

// Searches with each image of the fat AABB that comes near the cell.
fn search_images(pair_query: PairQuery, level: u32) {
    let own = pair_query.next_fat_aabb;
    let pad = ROUNDING_PAD * (abs(own.low) + abs(own.high) + params.period);
    let reach = cell_width(level) + pad;
    let is_periodic = params.period > vec3f(0);
    let first = select(vec3f(0), vec3f(-1), is_periodic & (own.low - reach <= cell_corner()));
    let last = select(vec3f(0), vec3f(1), is_periodic & (own.high + reach >= cell_corner() + params.period));
    let counts = vec3u(last - first) + 1u;
    for (var i = 0u; i < counts.x * counts.y * counts.z; i++) {
        searched_image = first + vec3f(vec3u(i, i / counts.x, i / (counts.x * counts.y)) % counts);
        let shift = searched_image * params.period;
        let margin = pad * abs(searched_image);
        search_level(pair_query, FatAabb(own.low - shift - margin, 0u, own.high - shift + margin, 0.0), level);
    }
}

fn search_level(pair_query: PairQuery, aabb: FatAabb, level: u32) {
    let width = cell_width(level);
    let low = cell_at(aabb.low - width, width);
    // An AABB spans fewer cells than this, unless it is not finite.
    let high = min(cell_at(aabb.high, width), low + 8);
    let corners = quantised(aabb, level);
    var cell = low;
    loop {
        search_row(pair_query, corners, level, cell, u32(high.x - low.x));
        cell = select(cell + vec3i(0, 1, 0), vec3i(low.xy, cell.z + 1), cell.y >= high.y);
        if cell.z > high.z { break; }
    }
}

fn search_row(pair_query: PairQuery, corners: vec2u, level: u32, cell: vec3i, more_cells: u32) {
    let row = row_key(cell.y, cell.z, level);
    let entry_count = starts[params.cell_count];
    var run = entries_in(bucket_of(cell.x, row, pair_query.world), more_cells, entry_count);
    // Finding candidates and testing them are separate loops, so that the lanes run their tests together.
    if !is_empty(run) {
        loop {
            var max_entries = 32u;
            if run.end - run.item > 64u {
                max_entries = skip_crowd(pair_query.slot, &run, entry_count);
                if is_empty(run) { break; }
            }
            let first = run.item;
            var candidates = 0u;
            loop {
                let others = quantised_at(wrapped(run.item, entry_count));
                candidates |= u32(quantised_overlap(corners, others)) << (run.item - first);
                if !advance(&run) || run.item == first + max_entries { break; }
            }
            if candidates != 0u {
                loop {
                    test_candidate(pair_query, wrapped(first + firstTrailingBit(candidates), entry_count), row, level);
                    candidates &= candidates - 1u;
                    if candidates == 0u { break; }
                }
            }
            if is_empty(run) { break; }
        }
    }
}

// Reports a grid entry if it makes a new pair. Most candidates have a contact slot already, so that is tested first.
fn test_candidate(pair_query: PairQuery, index: u32, row: u32, level: u32) {
    let slots = vec2u(pair_query.slot, grid[index].slot);
    let others = bounds[slots.y].flags;
    let flags = pair_query.flags | others;
    if (pair_query.flags & others & BOUNDS_DRIFTS) != 0u && !is_later_interval() {
        mark_stream(pair_query, slots.y, level);
    }
    // Two bodies of one level that both moved find each other.
    let other_reports = level == pair_query.level && slots.y <= slots.x && (others & BOUNDS_MOVED) != 0u;
    if other_reports || moving_aabbs_overlap(slots, pair_query.fat_aabb, bounds[slots.y].fat_aabb, flags, true) {
        return;
    }
    let aabb = FatAabb(grid[index].low, 0u, grid[index].high, 0.0);
    if PERIODIC && any(nearest_image(pair_query.next_fat_aabb, aabb) != searched_image) {
        return;
    }
    if grid[index].row == row && moving_aabbs_overlap(slots, pair_query.next_fat_aabb, aabb, flags, false) {
        report_pair(slots.x, slots.y);
    }
}

// Whether the thread's body has been marked IN_STREAM.
var<private> is_in_stream: bool;

// Marks two fast bodies whose fat AABBs overlap, since they may collide if either is stopped. A body of the same level
// runs its own search, and so marks itself.
fn mark_stream(pair_query: PairQuery, other: u32, level: u32) {
    if (is_in_stream && level == pair_query.level) || other == pair_query.slot {
        return;
    }
    let are_fast = any(bounds[pair_query.slot].drift != vec3f(0)) && any(bounds[other].drift != vec3f(0));
    let are_solid = ((pair_query.flags | bounds[other].flags) & SENSOR) == 0u;
    if are_fast && are_solid && aabbs_overlap(pair_query.next_fat_aabb, bounds[other].next_fat_aabb)
        && can_collide(pair_query.slot, other) {
        atomicOr(&graph_nodes[pair_query.slot].marks, IN_STREAM);
        atomicOr(&graph_nodes[other].marks, IN_STREAM);
        is_in_stream = true;
    }
}

// Whether a owns the pair. The owner is the dynamic body; of two alike, the smaller, and then the lower ordinal.
fn owns(a: u32, b: u32) -> bool {
    if ((bodies[a].flags ^ bodies[b].flags) & DYNAMIC) != 0u {
        return (bodies[a].flags & DYNAMIC) != 0u;
    }
    if bodies[a].radius != bodies[b].radius {
        return bodies[a].radius < bodies[b].radius;
    }
    return graph_nodes[a].ordinal < graph_nodes[b].ordinal
        || (graph_nodes[a].ordinal == graph_nodes[b].ordinal && bodies[a].id < bodies[b].id);
}

fn report_pair(one: u32, other: u32) {
    if !can_collide(one, other) {
        return;
    }
    let pair = select(vec2u(other, one), vec2u(one, other), owns(one, other));
    let page = pair.x / params.page_slots;
    let index = atomicAdd(&counters.list_counts[page].found, 1u);
    if check_capacity(page, index) {
        found[page * params.capacity + index] = pair;
    }
}

// Whether the page has a free contact slot after `earlier` new ones. If not, this halts the step.
fn check_capacity(page: u32, earlier: u32) -> bool {
    let free = atomicLoad(&counters.pools[page].free);
    if earlier >= free {
        atomicMax(&counters.overflow_count, earlier + 1u - free);
    }
    return earlier < free;
}
