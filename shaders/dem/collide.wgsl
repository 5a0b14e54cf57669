// The narrowphase of each DEM substep, for every pair in the neighbour list but two plain spheres. A flat pair, which
// is one with no sphere, goes through the constraint solver's narrowphase. That makes no speculative contacts here,
// because `params.horizon` is 0.

import package::common::bindings::{
    COHESION, DYNAMIC_WALLS, IS_HERTZ, MULTI_POINT, PARTS, PERIODIC, bodies, check_loops_finished, lists,
    neighbour_entry,
};
import package::common::fixed::{difference, to_metres};
import package::common::manifold::{
    Point, header_of, is_bonded, parts_of, point_count, set_normal, set_offset, set_state, store_point,
};
import package::common::periodic::{less_periods, periods_in};
import package::common::position::exact_offset_between;
import package::common::threads::{Thread, advance, is_empty};
import package::constants::{COUNT_BITS, COUNT_SHIFT, MARGIN, REBUILT, SPHERE, TRIANGLE, USES_EXTRA_POINTS, WORKGROUP};
import package::dem::cohesion::cohesion_range;
import package::dem::neighbour_list::general_pair_range;
import package::dem::walls::nearest_on_wall;
import package::layout::{ManifoldHeader, Position};
import package::materials::cohesion::{bond_law_of, forming_range};
import package::narrowphase::pair::{ClosestPoint, load_pair};
import package::narrowphase::recycle::recycle;
import package::narrowphase::update_contacts::queue_rebuild;
import package::shapes::shape_pool::{convex_of, kind_of_part, still_collider};

// The centre of a compound's child, from its body's. A mesh has no children, and repeats as a whole.
fn child_arm(slot: u32, part: u32) -> vec3f {
    let convex = convex_of(still_collider(slot), part, vec3f(0));
    return select(convex.centre, vec3f(0), convex.kind == TRIANGLE);
}

// The offset from one body to the image of the other in which their two children are nearest. A compound may span the
// periodic cell, and each of its children then has another image.
fn offset_by_parts(key: vec4u) -> Position {
    let offset = exact_offset_between(key.x, key.y);
    if !(PERIODIC && PARTS) {
        return offset;
    }
    let arms = child_arm(key.y, key.w) - child_arm(key.x, key.z);
    return less_periods(offset, periods_in(to_metres(offset.coarse, offset.fine) + arms));
}

// One of the two parts is a sphere. The point is in the middle of the overlap.
fn closest_to_sphere(head: ManifoldHeader, parts: vec2u, offset: Position) -> ClosestPoint {
    let is_first = kind_of_part(bodies[head.a].shape, parts.x) == SPHERE;
    let key = select(vec4u(head.b, head.a, parts.yx), vec4u(head.a, head.b, parts), is_first);
    let ball = convex_of(still_collider(key.x), key.z, vec3f(0));
    var from_wall = offset;
    if is_first {
        from_wall = difference(offset, Position());
    }
    let nearest = nearest_on_wall(still_collider(key.y), key.w, from_wall, ball.centre);
    let centre = ball.centre + select(to_metres(offset.coarse, offset.fine), vec3f(0), is_first);
    let point = centre - nearest.normal * (0.5 * (nearest.distance + ball.half_extents.x));
    let normal = select(nearest.normal, -nearest.normal, is_first);
    return ClosestPoint(normal, point, nearest.distance - ball.half_extents.x);
}

fn with_count(state: u32, count: u32) -> u32 {
    return (state & ~(COUNT_BITS << COUNT_SHIFT)) | (count << COUNT_SHIFT);
}

fn store_closest_point(index: u32, closest: ClosestPoint, offset: vec3f) {
    set_normal(index, closest.normal);
    set_offset(index, offset);
    store_point(index, 0u, Point(closest.anchor, closest.separation, 0.0, closest.separation));
}

fn collide_with_sphere(index: u32, head: ManifoldHeader) {
    let offset = offset_by_parts(vec4u(head.a, head.b, parts_of(index)));
    let closest = closest_to_sphere(head, parts_of(index), offset);
    var range = cohesion_range(index, head.state);
    if COHESION {
        range = select(max(range, forming_range(index)), bond_law_of(index).range, is_bonded(head.state));
    }
    if closest.separation < range {
        store_closest_point(index, closest, to_metres(offset.coarse, offset.fine));
    }
    set_state(index, with_count(head.state, u32(closest.separation < range)));
}

// A manifold with no points is never recycled, since its cached clearance would depend on when the pair was listed.
fn collide_flat_pair(index: u32, head: ManifoldHeader) {
    let pair = load_pair(index, head.a, head.b);
    if length(pair.offset) > pair.a.radius + pair.b.radius + 2.0 * MARGIN * pair.width {
        set_state(index, with_count(head.state, 0u));
    } else if point_count(head.state) > 0u && recycle(index, head.state, pair) {
        set_state(index, head.state & ~REBUILT);
    } else {
        queue_rebuild(index, pair);
    }
}

@compute @workgroup_size(WORKGROUP)
fn collide_neighbours(thread: Thread) {
    var run = general_pair_range(thread);
    if is_empty(run) {
        return;
    }
    loop {
        let index = lists[neighbour_entry(run.item)];
        let head = header_of(index);
        if has_flat_pairs() && (head.state & USES_EXTRA_POINTS) != 0u {
            collide_flat_pair(index, head);
        } else {
            collide_with_sphere(index, head);
        }
        if !advance(&run) { break; }
    }
    check_loops_finished();
}

fn has_flat_pairs() -> bool {
    return MULTI_POINT && (!IS_HERTZ || DYNAMIC_WALLS);
}
