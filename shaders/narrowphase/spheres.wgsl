// Closed-form collision of a sphere with a sphere, box, plane, capsule or cylinder. The contact point does not rotate
// with the sphere, so it is never recycled.

import package::common::bindings::params;
import package::common::manifold::{first_point, point_count, store_point};
import package::common::maths::{conjugate, rotate};
import package::constants::{CYLINDER, FOLLOWS, SPHERE};
import package::layout::ManifoldHeader;
import package::narrowphase::pair::{ClosestPoint, Pair, follows, is_within_reach, keeps_impulses, new_point, set_frame};
import package::narrowphase::time_of_impact::{
    advanced_by, has_missed, is_late_bounce, safe_advance_time, should_advance,
};
import package::shapes::nearest::{Nearest, nearest_on_shape, nearest_on_sphere};
import package::shapes::shape_pool::Collider;

fn has_closed_form(a: u32, b: u32) -> bool {
    return min(a, b) == SPHERE && max(a, b) <= CYLINDER;
}

// `point` is relative to the collider's centre, in world axes.
fn nearest_on(collider: Collider, point: vec3f) -> Nearest {
    if collider.shape == SPHERE {
        return nearest_on_sphere(point, collider.radius);
    }
    let nearest = nearest_on_shape(collider.shape, collider.half_extents, rotate(conjugate(collider.rotation), point));
    return Nearest(rotate(collider.rotation, nearest.normal), nearest.distance);
}

// `offset` is from a to b.
fn sphere_closest_point(a: Collider, b: Collider, offset: vec3f) -> ClosestPoint {
    if a.shape == SPHERE {
        let nearest = nearest_on(b, -offset);
        return ClosestPoint(-nearest.normal, -nearest.normal * a.radius, nearest.distance - a.radius);
    }
    let nearest = nearest_on(a, offset);
    return ClosestPoint(nearest.normal, offset - nearest.normal * nearest.distance, nearest.distance - b.radius);
}

// Returns the number of points, with FOLLOWS if that holds.
fn collide_sphere(index: u32, head: ManifoldHeader, at_start: Pair) -> u32 {
    var pair = at_start;
    var closest = sphere_closest_point(pair.a, pair.b, pair.offset);
    if point_count(head.state) == 0u && is_late_bounce(pair, closest) {
        let earlier = advanced_by(pair, -params.dt);
        let then = sphere_closest_point(earlier.a, earlier.b, earlier.offset);
        if then.separation > 0.0 {
            pair = earlier;
            closest = then;
        }
    }
    // Few pairs need a time of impact, and the others should not pay for entering a loop.
    if should_advance(pair, closest) {
        loop {
            pair = advanced_by(pair, safe_advance_time(pair, closest));
            closest = sphere_closest_point(pair.a, pair.b, pair.offset);
            if !should_advance(pair, closest) {
                break;
            }
        }
        if has_missed(pair, closest) {
            return 0u;
        }
    }
    if !is_within_reach(pair, closest) {
        return 0u;
    }
    let keep = keeps_impulses(index, head.state, closest.normal);
    set_frame(index, pair, closest.normal, keep);
    store_point(index, 0u, new_point(pair, closest, select(0.0, first_point(index, false).impulse, keep)));
    return 1u | select(0u, FOLLOWS, follows(pair, head.b, pair.b.shape, pair.b.rotation, closest.normal));
}
