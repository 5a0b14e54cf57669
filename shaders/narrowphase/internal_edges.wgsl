// Removes ghost contacts on internal edges: those between a mesh's triangles, or between flush boxes. One static
// contact hides another if the static geometry that the other touches lies wholly at or below its contact plane. The
// solver holds the body above that plane, so nothing there can be in its way. This needs no adjacency, and so works
// between separate bodies and across T-junctions too.

import package::broadphase::pair_table::key_of;
import package::common::bindings::{
    args, bodies, check_loops_finished, counters, counts, key_entry, lists, order_entry, params, rank_entry,
    solver_bodies,
};
import package::common::manifold::{
    Point, deepest_point, first_point, header_of, normal_of, parts_of, set_state, state_of, store_point,
};
import package::common::position::offset_between;
import package::common::table::static_body_key;
import package::common::threads::{StridedRange, Thread, advance, first_item, range_of};
import package::constants::{
    COUNT_BITS, COUNT_SHIFT, FEATURE_ANGLE, INTERNAL_EDGE_NEIGHBOURS, INTERNAL_EDGE_TIE, MARGIN, PLANE, REBUILT,
    SNAP_ANGLE, SPHERE, TIE_TOLERANCE, WORKGROUP,
};
import package::graph::order::{first_static_key, order_start, static_list};
import package::narrowphase::pair::{collider_in_pass, travel_so_far};
import package::shapes::shape_pool::{Convex, convex_of, kind_of_part, still_collider};
import package::shapes::support::surface_support;
import package::substeps::division::{begins_later_pass, pass_time};

// These reuse two lists that the sort into solve order has finished with.
fn height_entry(index: u32) -> u32 { return rank_entry(index); }
fn candidate_entry(index: u32) -> u32 { return key_entry(index); }

fn offset_now(a: u32, b: u32) -> vec3f {
    return offset_between(a, b) + travel_so_far(a, b);
}

fn static_shape_of(index: u32) -> Convex {
    let key = key_of(index);
    return convex_of(collider_in_pass(key.x, key.y, still_collider(key.y)), key.w, offset_now(key.x, key.y));
}

// Stores the height of the contact plane: how far along the normal the static shape begins.
fn store_height(index: u32) {
    let static_shape = static_shape_of(index);
    let support_point =
        select(surface_support(static_shape, -normal_of(index)), static_shape.centre, static_shape.kind == PLANE);
    lists[height_entry(index)] = bitcast<u32>(dot(support_point, normal_of(index)));
}

// The velocity of the static geometry at `point`, which is relative to the centre of the dynamic body.
fn static_velocity_at(index: u32, point: vec3f) -> vec3f {
    let key = key_of(index);
    return solver_bodies[key.y].velocity
        + cross(solver_bodies[key.y].angular_velocity, point - offset_now(key.x, key.y));
}

// A static contact that may be on an internal edge.
struct EdgeCandidate {
    index: u32,
    static_shape: Convex,
    normal: vec3f,
}

fn candidate_of(index: u32) -> EdgeCandidate {
    return EdgeCandidate(index, static_shape_of(index), normal_of(index));
}

// Whether the candidate's static shape stays at or below the contact plane of `other` for the whole pass. Leaning its
// normal toward the other's finds the highest point of the face or edge that is touched.
fn lies_below(candidate: EdgeCandidate, other: u32, width: f32) -> bool {
    let down = normal_of(other);
    let support_point = surface_support(candidate.static_shape, -normalize(candidate.normal + FEATURE_ANGLE * down));
    let depth = dot(support_point, down) - bitcast<f32>(lists[height_entry(other)]) + TIE_TOLERANCE * width;
    if candidate.static_shape.kind == PLANE || depth < 0.0 {
        return false;
    }
    var horizon = params.horizon;
    if args.is_later_pass != 0u {
        horizon = pass_time(bodies[header_of(other).a].flags);
    }
    return depth >= dot(
        static_velocity_at(other, support_point) - static_velocity_at(candidate.index, support_point),
        down,
    ) * horizon;
}

// Whether `other` hides the candidate. Of two contacts that would hide each other, the nearer stays. A body whose edge
// lies across the internal edge is as near to both, and keeps both. An overlap that is much the deeper is real.
fn hides(other: u32, candidate: EdgeCandidate, width: f32) -> bool {
    if !lies_below(candidate, other, width) {
        return false;
    }
    let own = deepest_point(candidate.index, state_of(candidate.index)).separation;
    let others = deepest_point(other, state_of(other)).separation;
    let is_sphere = kind_of_part(bodies[header_of(other).a].shape, parts_of(other).x) == SPHERE;
    return own > min(others, 0.0) - MARGIN * width
        && (own > others + select(INTERNAL_EDGE_TIE * width, 0.0, is_sphere)
            || !lies_below(candidate_of(other), candidate.index, width));
}

// A contact that is hidden itself hides nothing. So the first round marks the contacts that any other hides, and the
// second tests those again against the unmarked ones alone.
fn is_hidden(place: u32, round: u32) -> bool {
    let candidate = candidate_of(lists[order_entry(place)]);
    let slot = header_of(candidate.index).a;
    let list = static_list(slot);
    let part = parts_of(candidate.index).x;
    let width = bodies[slot].width;
    // A shape with corners may need two contacts whose normals barely differ. A sphere never does.
    let min_angle = select(SNAP_ANGLE, 1e-4, convex_of(still_collider(slot), part, vec3f(0)).kind == SPHERE);
    var hidden = false;
    let first = max(list.item + INTERNAL_EDGE_NEIGHBOURS, place) - INTERNAL_EDGE_NEIGHBOURS;
    var run = StridedRange(first, min(list.end, place + INTERNAL_EDGE_NEIGHBOURS), 1u);
    loop {
        let other = lists[order_entry(run.item)];
        let differs = distance(normal_of(other), candidate.normal) > min_angle && parts_of(other).x == part;
        if differs && (round == 0u || lists[candidate_entry(other)] == 0u) {
            hidden = hides(other, candidate, width);
        }
        if hidden || !advance(&run) {
            break;
        }
    }
    return hidden;
}

// Marks the manifolds to test, which are only those built in this pass. One that loses its points stays empty while it
// is recycled.
@compute @workgroup_size(WORKGROUP)
fn mark_edge_candidates(thread: Thread) {
    if first_item(thread) >= atomicLoad(&counters.list_counts[args.page].static_contacts) {
        return;
    }
    let slot = atomicLoad(&counts[static_body_key(first_item(thread))]);
    let list = static_list(slot);
    let may_hide = list.end - list.item > 1u && (args.is_later_pass == 0u || begins_later_pass(slot))
        && has_new_normal(list);
    for (var place = list.item; place < list.end; place++) {
        let index = lists[order_entry(place)];
        lists[candidate_entry(index)] = u32(may_hide && (state_of(index) & REBUILT) != 0u);
        if may_hide {
            store_height(index);
        }
    }
    check_loops_finished();
}

// `args.item` is the round. The second changes only marked contacts, which none of its other threads reads.
@compute @workgroup_size(WORKGROUP)
fn remove_internal_edges(thread: Thread) {
    if atomicLoad(&counters.list_counts[args.page].static_contacts) == 0u {
        return;
    }
    let first_key = first_static_key();
    let run = range_of(thread, order_start(first_key), order_start(first_key + params.page_slots));
    for (var place = run.item; place < run.end; place += run.stride) {
        let index = lists[order_entry(place)];
        if lists[candidate_entry(index)] == 0u {
            continue;
        }
        let hidden = is_hidden(place, args.item);
        if args.item == 0u {
            lists[candidate_entry(index)] = u32(hidden);
        } else if hidden {
            set_state(index, state_of(index) & ~(COUNT_BITS << COUNT_SHIFT));
            store_point(index, 0u, Point(first_point(index, true).anchor, 0.0, 0.0, 0.0));
        }
    }
    check_loops_finished();
}

// Whether any manifold is new, and the normals are not all alike.
fn has_new_normal(list: StridedRange) -> bool {
    let first = normal_of(lists[order_entry(list.item)]);
    var seen = vec2(false);
    for (var place = list.item; place < list.end; place++) {
        let index = lists[order_entry(place)];
        seen |= vec2((state_of(index) & REBUILT) != 0u, distance(normal_of(index), first) > 1e-5);
    }
    return all(seen);
}
