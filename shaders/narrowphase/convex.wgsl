// Collides any two convex shapes or parts, by a face test or else GJK and EPA. Only b may be a plane or a triangle.

import package::common::bindings::{PARTS, args, check_loops_finished, counters, lists, stale_convex_entry};
import package::common::manifold::{header_of, normal_of, parts_of, point_count};
import package::common::maths::{conjugate, largest_axis, rotate, sign_of, signs_of, unit_or};
import package::common::threads::{Thread, first_item};
import package::constants::{BOX, CORE, HUGE, MARGIN, PLANE, SPHERE, TRIANGLE, WORKGROUP};
import package::narrowphase::build_manifold::{build_manifold, may_touch};
import package::narrowphase::ccd_internal_edges::{is_ramp, overrun_time, slides_into_edge};
import package::narrowphase::clip::polygon_size;
import package::narrowphase::epa::epa;
import package::narrowphase::feature_clip::convex_candidates;
import package::narrowphase::gjk::gjk;
import package::narrowphase::pair::{ClosestPoint, load_pair, travel_in_step};
import package::narrowphase::spheres::{has_closed_form, sphere_closest_point};
import package::narrowphase::time_of_impact::{advanced_by, safe_advance_time, should_advance};
import package::shapes::nearest::{nearest_on_box, search_triangle_edges};
import package::shapes::shape_pool::{Collider, Convex, convex_of, inner_radius, triangle_normal};
import package::shapes::support::{convex_radius_of, surface_support};

// Crops a box to the piece that another shape can be nearest to, so that a vast floor costs no precision.
fn crop_box(convex: Convex, other: Convex) -> Convex {
    var piece = convex;
    if convex.kind == BOX {
        let place = rotate(conjugate(convex.rotation), other.centre - convex.centre);
        let reach = 2.0 * length(other.half_extents) + abs(nearest_on_box(place, convex.half_extents).distance);
        let low = max(-convex.half_extents - place, vec3f(-reach));
        let high = min(convex.half_extents - place, vec3f(reach));
        piece.centre = other.centre + rotate(convex.rotation, 0.5 * (low + high));
        piece.half_extents = 0.5 * (high - low);
    }
    return piece;
}

// The support point of a, measured against the flat face of b that is turned to the centre of a.
struct ReferenceFace {
    closest: ClosestPoint,
    // Whether that point projects on to the face.
    is_over_face: bool,
}

fn has_reference_face(b: Convex) -> bool {
    return b.kind == PLANE || b.kind == BOX || b.kind == TRIANGLE;
}

fn reference_face_of(a: Convex, b: Convex) -> ReferenceFace {
    let into_b = conjugate(b.rotation);
    let place = rotate(into_b, a.centre - b.centre);
    var outward = vec3f(0, 1, 0);
    var height = 0.0;
    if PARTS && b.kind == TRIANGLE {
        outward = triangle_normal(b.corners) * sign_of(dot(triangle_normal(b.corners), place));
    } else if b.kind == BOX {
        outward = largest_axis(abs(place) - b.half_extents, 0.0) * signs_of(place);
        height = dot(abs(outward), b.half_extents);
    }
    let normal = -rotate(b.rotation, outward);
    let support_point = surface_support(a, normal);
    let seen = rotate(into_b, support_point - b.centre);
    var is_under = b.kind == PLANE || all(abs(seen) * (1.0 - abs(outward)) <= b.half_extents);
    if PARTS && b.kind == TRIANGLE {
        is_under = search_triangle_edges(seen, b.corners).is_inside;
    }
    return ReferenceFace(ClosestPoint(normal, support_point, dot(seen, outward) - height), is_under);
}

fn collider_of(convex: Convex) -> Collider {
    return Collider(convex.kind, convex.half_extents, convex.half_extents.x, convex.rotation, vec3f(0), vec3f(0));
}

// Returns the normal, the gap along it, and the point of a that is closest or deepest. A gap above `max_distance` may
// be less than the true one. `last` is the pair's previous normal, or 0.
fn closest_point(a: Convex, b: Convex, last: vec3f, width: f32, max_distance: f32) -> ClosestPoint {
    if has_closed_form(a.kind, b.kind) {
        let closest = sphere_closest_point(collider_of(a), collider_of(b), b.centre - a.centre);
        return ClosestPoint(closest.normal, a.centre + closest.anchor, closest.separation);
    }
    var guess = unit_or(b.centre - a.centre, vec3f(0, -1, 0));
    var face_point = ClosestPoint(vec3f(0), vec3f(0), -HUGE);
    if has_reference_face(b) {
        let found = reference_face_of(a, b);
        face_point = found.closest;
        if b.kind == PLANE || face_point.separation > max_distance
            || (found.is_over_face && face_point.separation > -MARGIN * width) {
            return face_point;
        }
        guess = face_point.normal;
    }
    let has_last = any(last != vec3f(0));
    let convex_radius = convex_radius_of(a) + convex_radius_of(b);
    var closest = gjk(a, b, select(guess, last, has_last), has_last, width, max_distance + convex_radius);
    if closest.separation == -HUGE {
        closest = epa(a, b, closest.normal, width);
    }
    closest = ClosestPoint(
        closest.normal,
        closest.anchor + closest.normal * convex_radius_of(a),
        closest.separation - convex_radius,
    );
    // A triangle that has cut through to a body's core pushes it out on the side that its centre is on. The direction
    // of least penetration might be sideways, into the next triangle.
    if PARTS && b.kind == TRIANGLE && closest.separation < -CORE * inner_radius(a) {
        return face_point;
    }
    return closest;
}

// Builds the queued convex manifolds. A thread has one pair, because the loops of several could pass the limit that old
// Mesa drivers set on loop turns (`loops_were_cut`).
@compute @workgroup_size(WORKGROUP)
fn build_convex_manifolds(thread: Thread) {
    if first_item(thread) < atomicLoad(&counters.list_counts[args.page].stale_convex) {
        build_convex_manifold(lists[stale_convex_entry(first_item(thread))]);
        check_loops_finished();
    }
}

// Advances the pair to its time of impact, if it has one, and builds the manifold there.
fn build_convex_manifold(index: u32) {
    let head = header_of(index);
    let parts = parts_of(index);
    var pair = load_pair(index, head.a, head.b);
    let max_distance = MARGIN * pair.width + length(pair.fall) + travel_in_step(pair) + pair.drive_margin;
    var closest = ClosestPoint(select(vec3f(0), normal_of(index), point_count(head.state) > 0u), vec3f(0), 0.0);
    var a: Convex;
    var b: Convex;
    var is_overrun = false;
    loop {
        a = convex_of(pair.a, parts.x, vec3f(0));
        b = crop_box(convex_of(pair.b, parts.y, pair.offset), a);
        closest = closest_point(a, b, select(closest.normal, vec3f(0), is_overrun), pair.width, max_distance);
        if is_overrun || closest.separation > max_distance {
            break;
        }
        var time = safe_advance_time(pair, closest);
        if slides_into_edge(pair, b, closest) {
            let face_point = reference_face_of(a, b).closest;
            if is_ramp(pair, face_point) {
                closest = face_point;
                break;
            }
            is_overrun = a.kind != SPHERE;
            time = overrun_time(pair, closest.normal);
        }
        if !is_overrun && !should_advance(pair, closest) {
            break;
        }
        pair = advanced_by(pair, time);
    }
    var normal = closest.normal;
    polygon_size = 0u;
    if closest.separation <= max_distance && may_touch(pair, closest) {
        normal = convex_candidates(a, b, closest, pair.width);
    }
    build_manifold(index, pair, normal, closest.separation, vec4f(0, 0, 0, 1), b.kind, b.rotation);
}
