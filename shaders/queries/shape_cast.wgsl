// Casts a convex shape along the unit vector u, by conservative advancement (van den Bergen 2004). With the gap d along
// the normal n of a separating plane, the shape cannot touch before
//
//   t ← t + d / (n · u)
//
// Each advance stops just short of that, since shapes that touch have no separating plane to give the normal.

import package::common::maths::{largest, unit_or};
import package::constants::{CAST_ITERATIONS, CAST_TOLERANCE, HUGE, PLANE, SHAPE_CAST_GAP};
import package::layout::QueryHit;
import package::narrowphase::convex::{collider_of, crop_box, reference_face_of};
import package::narrowphase::gjk::gjk;
import package::narrowphase::pair::ClosestPoint;
import package::narrowphase::spheres::{has_closed_form, sphere_closest_point};
import package::queries::query::{best_hit, dda, query};
import package::shapes::shape_pool::Convex;
import package::shapes::support::convex_radius_of;

// The centre of a must be at the origin.
fn closest_point_between(a: Convex, b: Convex, size: f32) -> ClosestPoint {
    if has_closed_form(a.kind, b.kind) {
        return sphere_closest_point(collider_of(a), collider_of(b), b.centre);
    } else if b.kind == PLANE {
        return reference_face_of(a, b).closest;
    }
    let piece = crop_box(b, a);
    let of_cores = gjk(a, piece, unit_or(piece.centre, query.direction), false, size, HUGE);
    let anchor = of_cores.anchor + of_cores.normal * convex_radius_of(a);
    return ClosestPoint(of_cores.normal, anchor, of_cores.separation - convex_radius_of(a) - convex_radius_of(b));
}

// A miss has the distance HUGE. A shape that starts in the body hits it at its own centre, against its direction.
fn cast_shape_against(convex: Convex, id: u32) -> QueryHit {
    let size = min(largest(dda.shape.half_extents), largest(convex.half_extents));
    let tolerance = SHAPE_CAST_GAP * size + CAST_TOLERANCE * length(convex.centre);
    var hit = QueryHit(-query.direction, 0.0, best_hit.query, id, dda.shift);
    var moved = convex;
    var distance = 0.0;
    for (var steps = 0u; steps < CAST_ITERATIONS; steps++) {
        moved.centre = convex.centre - query.direction * distance;
        let closest = closest_point_between(dda.shape, moved, size);
        let closing = dot(closest.normal, query.direction);
        if closest.separation <= 0.0 { break; }
        // The slack lets a tie run to its end, whichever body is tested first.
        if closing <= 0.0 || closest.separation > closing * (1.0001 * best_hit.distance - distance) + tolerance {
            hit.distance = HUGE;
            break;
        }
        let left = closest.separation / closing;
        let point = dda.shift + closest.anchor + closest.normal * closest.separation - query.direction * left;
        hit = QueryHit(-closest.normal, distance + left, best_hit.query, id, point);
        if closest.separation <= tolerance { break; }
        distance += (closest.separation - 0.5 * tolerance) / closing;
    }
    return hit;
}
