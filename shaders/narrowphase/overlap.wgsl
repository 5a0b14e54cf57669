// Whether two convex shapes overlap or touch, for sensors and queries. Only b may be a plane.

import package::broadphase::pair_table::key_of;
import package::common::bindings::CONVEX;
import package::common::maths::{largest, rotate, unit_or};
import package::common::position::offset_between;
import package::constants::PLANE;
import package::narrowphase::boxes::test_boxes;
import package::narrowphase::convex::{collider_of, crop_box, reference_face_of};
import package::narrowphase::gjk::gjk;
import package::narrowphase::pair::ClosestPoint;
import package::narrowphase::spheres::{has_closed_form, sphere_closest_point};
import package::shapes::shape_pool::{Convex, convex_of, still_collider};
import package::shapes::support::convex_radius_of;

// The normal from a to b, and in w the gap along it. One above `max_distance` may be less than the true gap. For an
// overlap, only the sign has a meaning.
fn gap_between(a: Convex, b: Convex, max_distance: f32) -> vec4f {
    var closest: ClosestPoint;
    if has_closed_form(a.kind, b.kind) {
        closest = sphere_closest_point(collider_of(a), collider_of(b), b.centre - a.centre);
    } else if !CONVEX || max(a.kind, b.kind) <= PLANE {
        let axis = test_boxes(collider_of(a), collider_of(b), b.centre - a.centre).best_axis;
        return vec4f(rotate(b.rotation, axis.xyz), axis.w);
    } else if b.kind == PLANE {
        closest = reference_face_of(a, b).closest;
    } else {
        let convex_radius = convex_radius_of(a) + convex_radius_of(b);
        let size = min(largest(a.half_extents), largest(b.half_extents));
        let guess = unit_or(b.centre - a.centre, vec3f(0, -1, 0));
        closest = gjk(a, crop_box(b, a), guess, false, size, max_distance + convex_radius);
        closest.separation -= convex_radius;
    }
    return vec4f(closest.normal, closest.separation);
}

fn shapes_overlap(a: Convex, b: Convex) -> bool {
    return gap_between(a, b, 0.0).w <= 0.0;
}

// Whether the two parts that a contact slot names overlap, at the poses in which the step left them.
fn contact_shapes_overlap(index: u32) -> bool {
    let key = key_of(index);
    let a = convex_of(still_collider(key.x), key.z, vec3f(0));
    return shapes_overlap(a, convex_of(still_collider(key.y), key.w, offset_between(key.x, key.y)));
}
