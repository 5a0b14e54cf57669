// The narrowphase of each DEM substep, for every pair in the neighbour list but two plain spheres. A flat pair, which
// is one with no sphere, goes through the constraint solver's narrowphase. That makes no speculative contacts here,
// because `params.horizon` is 0.

import package::common::bindings::{IS_HERTZ, MULTI_POINT, check_loops_finished, lists, neighbour_entry};
import package::common::manifold::{
    Point, header_of, parts_of, point_count, set_normal, set_offset, set_state, store_point,
};
import package::common::maths::{conjugate, rotate};
import package::common::position::offset_between;
import package::common::threads::{Thread, advance, is_empty};
import package::constants::{COUNT_BITS, COUNT_SHIFT, MARGIN, REBUILT, SPHERE, USES_EXTRA_POINTS, WORKGROUP};
import package::dem::neighbour_list::general_pair_range;
import package::layout::ManifoldHeader;
import package::narrowphase::pair::{ClosestPoint, load_pair};
import package::narrowphase::recycle::recycle;
import package::narrowphase::update_contacts::queue_rebuild;
import package::shapes::nearest::nearest_on_convex;
import package::shapes::shape_pool::{Convex, convex_of, still_collider};

// One of the two is a sphere. The point is in the middle of the overlap.
fn closest_to_sphere(a: Convex, b: Convex) -> ClosestPoint {
    var ball = b;
    var other = a;
    if a.kind == SPHERE {
        ball = a;
        other = b;
    }
    let nearest = nearest_on_convex(other, rotate(conjugate(other.rotation), ball.centre - other.centre), true);
    let outward = rotate(other.rotation, nearest.normal);
    let point = ball.centre - outward * (0.5 * (nearest.distance + ball.half_extents.x));
    return ClosestPoint(select(outward, -outward, a.kind == SPHERE), point, nearest.distance - ball.half_extents.x);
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
    let parts = parts_of(index);
    let offset = offset_between(head.a, head.b);
    let a = convex_of(still_collider(head.a), parts.x, vec3f(0));
    let closest = closest_to_sphere(a, convex_of(still_collider(head.b), parts.y, offset));
    if closest.separation < 0.0 {
        store_closest_point(index, closest, offset);
    }
    set_state(index, with_count(head.state, u32(closest.separation < 0.0)));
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
    return MULTI_POINT && !IS_HERTZ;
}
