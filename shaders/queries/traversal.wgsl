// Takes a scene query through the spatial hash, by a 3D digital differential analyser (DDA) on each level. The query's
// AABB moves along its direction, and each time that its leading side enters a new layer of cells, that layer is
// searched. An overlap query is a cast of length 0.

import package::broadphase::grid::{bucket_of, cell_at, cell_width, entries_in, row_key, wrapped};
import package::broadphase::planes::{next_plane, walk_planes};
import package::common::bindings::{args, bodies, counters, grid, hits, loops_were_cut, params, queries, starts};
import package::common::fixed::to_metres;
import package::common::maths::{largest, largest_axis, signs_of};
import package::common::table::NO_KEY;
import package::common::threads::{StridedRange, Thread, advance, first_item, is_empty};
import package::constants::{HUGE, MAX_CAST_DISTANCE, NO_BODY, ROUNDING_PAD, WORKGROUP};
import package::intervals::clock::blocks_motion;
import package::layout::QueryHit;
import package::queries::grid::{CellRange, span_of};
import package::queries::query::{
    CASTING, CASTING_SHAPE, CLAMPING_MOTION, GridDda, OVERLAPPING, best_hit, dda, has_shape, is_seeking_leader,
    overtaking_speed, query,
};
import package::queries::shapes::test_body;
import package::shapes::bvh::inverse_direction_of;
import package::shapes::shape_pool::{Collider, Convex, convex_of};
import package::shapes::support::extents_of;

@compute @workgroup_size(WORKGROUP)
fn cast_queries(thread: Thread) {
    let index = first_item(thread);
    if index < queries.count {
        run_query(index, CASTING, 0u, 1u);
        hits.list[index] = best_hit;
    }
}

@compute @workgroup_size(WORKGROUP)
fn cast_shapes(thread: Thread) {
    let index = first_item(thread);
    if index < queries.count {
        run_query(index, CASTING_SHAPE, 0u, 1u);
        hits.list[index] = best_hit;
    }
}

// A team has 2 to the power `args.item` threads.
@compute @workgroup_size(WORKGROUP)
fn find_overlaps(thread: Thread) {
    let item = first_item(thread);
    if item >> args.item < queries.count {
        run_query(item >> args.item, OVERLAPPING, item % (1u << args.item), 1u << args.item);
    }
}

fn run_query(index: u32, purpose: u32, member: u32, team: u32) {
    query = queries.list[index];
    best_hit = QueryHit(vec3f(0), query.reach, index, NO_BODY, vec3f(0));
    var shape = Convex();
    if has_shape(purpose) {
        let collider = Collider(query.shape, query.half_extents, 0.0, query.rotation, vec3f(0), vec3f(0));
        shape = convex_of(collider, query.part, vec3f(0));
    }
    traverse_grid(purpose, shape, member, team);
    if loops_were_cut() {
        atomicStore(&hits.loop_cut, 1u);
    }
}

// Tests the planes and then each grid level. The shape's centre is relative to the query's position.
fn traverse_grid(purpose: u32, shape: Convex, member: u32, team: u32) {
    let centre = to_metres(query.coarse, query.fine) + shape.centre;
    let direction = query.direction;
    let pad = 2.0 * ROUNDING_PAD * abs(centre);
    let reach = select(vec3f(query.radius), extents_of(shape), has_shape(purpose)) + pad;
    let entry_count = starts[params.cell_count];
    let inverse_direction = inverse_direction_of(direction);
    dda = GridDda(purpose, shape, shape.centre, centre, reach, direction, inverse_direction, member, team, entry_count);
    dda.shape.centre = vec3f(0);

    let half_way = 0.5 * min(best_hit.distance, MAX_CAST_DISTANCE) * direction;
    var planes = walk_planes(query.world, centre + half_way, length(half_way) + 1.0001 * length(reach));
    planes.node = select(params.plane_nodes, 0u, member == 0u);
    loop {
        let plane = next_plane(&planes);
        if plane == NO_BODY { break; }
        test_body(plane);
    }
    // Large bodies go first: they are few, and a hit on one shortens the traversal among the small ones.
    var levels = select(atomicLoad(&counters.occupied_levels), atomicLoad(&counters.static_levels), is_static_only());
    if levels != 0u {
        loop {
            let level = firstLeadingBit(levels);
            levels = select(0u, levels ^ (1u << level), traverse_level(level));
            if levels == 0u { break; }
        }
    }
}

fn is_static_only() -> bool {
    return dda.purpose == CLAMPING_MOTION && overtaking_speed == 0.0 && !is_seeking_leader;
}

// The slab test: the distances at which the query's AABB enters and leaves a box. It misses if the first is the
// greater.
fn slab_interval(low: vec3f, high: vec3f) -> vec2f {
    let one = (low - dda.reach - dda.centre) * dda.inverse_direction;
    let other = (high + dda.reach - dda.centre) * dda.inverse_direction;
    let exit = min(-largest(-max(one, other)), best_hit.distance);
    return vec2f(max(largest(min(one, other)), 0.0), 1.0001 * exit);
}

// The cells that can hold the low corner of a body that the query overlaps at this distance.
fn cells_at(distance: f32, width: f32) -> CellRange {
    let centre = dda.centre + dda.direction * distance;
    let reach = dda.reach + 2.0 * ROUNDING_PAD * distance;
    return CellRange(cell_at(centre - reach - width, width), cell_at(centre + reach, width));
}

// Traverses one level. Where it is cheaper to test every body of every level, this does so and returns false.
fn traverse_level(level: u32) -> bool {
    let width = cell_width(level);
    let span = span_of(level);
    let ends = slab_interval(vec3f(span.low) * width, vec3f(span.high + 2) * width);
    if ends.x > ends.y {
        return true;
    }
    var cells = cells_at(ends.x, width);
    let sides = vec3f(min(cells.high - cells.low, span.high - span.low) + 1);
    let layers = abs(dda.direction) * (ends.y - ends.x) / width;
    let tries_all = sides.x * sides.y * sides.z + dot(layers, sides.yzx * sides.zxy) >= f32(params.cell_count);
    let forward = dda.direction >= vec3f(0);
    var leading = select(cells.low, cells.high, forward);
    // A traversal this long would have been ruled out above, unless its direction is not finite.
    for (var turns = 0u; turns < 2u * params.cell_count; turns++) {
        search_cells(level, CellRange(max(cells.low, span.low), min(cells.high, span.high)), tries_all);
        // Where the query's centre is when the next layer on each axis begins.
        let borders = vec3f(leading + 1) * width - signs_of(dda.direction) * dda.reach;
        let distances = select((borders - dda.centre) * dda.inverse_direction, vec3f(HUGE), dda.direction == vec3f(0));
        let axis = largest_axis(-distances, 0.0);
        let distance = dot(distances, axis);
        let goes_on = distance <= min(ends.y, 1.0001 * best_hit.distance);
        if tries_all || dda.purpose == OVERLAPPING || !goes_on { break; }

        leading += vec3i(axis * signs_of(dda.direction));
        let around = cells_at(distance, width);
        let trailing = select(select(around.high, around.low, forward), leading, axis != vec3f(0));
        cells = CellRange(min(leading, trailing), max(leading, trailing));
    }
    return !tries_all;
}

// Finding a body and testing it are separate loops, so that the lanes run their tests together.
fn search_cells(level: u32, cells: CellRange, tries_all: bool) {
    let sides = vec3u(max(cells.high - cells.low + 1, vec3i(0)));
    var rows = StridedRange(dda.member, select(sides.y * sides.z, 0u, sides.x == 0u || tries_all), dda.team);
    var entries = StridedRange(dda.member, select(0u, dda.entry_count, tries_all), dda.team);
    var row = NO_KEY;
    loop {
        var slot = NO_BODY;
        loop {
            if is_empty(entries) && !is_empty(rows) {
                let place = vec2u(rows.item % sides.y, rows.item / sides.y);
                row = row_key(cells.low.y + i32(place.x), cells.low.z + i32(place.y), level);
                entries = entries_in(bucket_of(cells.low.x, row, query.world), sides.x - 1u, dda.entry_count);
                advance(&rows);
            }
            if !is_empty(entries) {
                slot = body_in_path(wrapped(entries.item, dda.entry_count), row);
                advance(&entries);
            }
            if slot != NO_BODY || (is_empty(entries) && is_empty(rows)) { break; }
        }
        if slot != NO_BODY {
            test_body(slot);
        }
        if is_empty(entries) && is_empty(rows) { break; }
    }
}

// Returns the entry's body if the query may hit it, or NO_BODY. If `row` is NO_KEY, the entry may be of any row.
fn body_in_path(index: u32, row: u32) -> u32 {
    let entry = &grid[index];
    if row != NO_KEY && (*entry).row != row {
        return NO_BODY;
    }
    let ends = slab_interval((*entry).low, (*entry).high);
    if ends.x > ends.y || (is_static_only() && !blocks_motion(bodies[(*entry).slot].flags)) {
        return NO_BODY;
    }
    return (*entry).slot;
}
