// Tests one scene query against one body: a cast of a ray, a sphere or a shape, or an overlap.

import package::broadphase::pairs::can_collide;
import package::common::bindings::{PARTS, bodies, hits};
import package::common::body_flags::is_still;
import package::common::maths::{aligned_extents, axes_of, conjugate, rotate, sign_of};
import package::common::position::offset_to_point;
import package::constants::{
    CAST_ITERATIONS, CAST_TOLERANCE, CORE, DYNAMIC, HUGE, MIN_CORE, REMOVED, ROUNDING_PAD, SENSOR, TIE_TOLERANCE,
    TRIANGLE,
};
import package::intervals::clock::is_obstacle;
import package::joints::collision_filter::are_joined;
import package::layout::QueryHit;
import package::narrowphase::overlap::shapes_overlap;
import package::queries::query::{
    CASTING_SHAPE, CLAMPING_MOTION, LeaderHit, OVERLAPPING, best_hit, dda, has_shape, is_overtaken, leader_hit,
    may_lead, nearer_leader, overtaking_speed, query,
};
import package::queries::shape_cast::cast_shape_against;
import package::shapes::bvh::{NO_PART, SweptAabb, bvh_cursor, next_part};
import package::shapes::nearest::{Nearest, nearest_on_convex};
import package::shapes::shape_pool::{Collider, Convex, convex_of, is_composite, still_collider, triangle_normal};
import package::shapes::support::extents_of;
import package::substeps::division::mean_velocity_of;

fn stops_motion(slot: u32) -> bool {
    let flags = bodies[slot].flags;
    return is_obstacle(flags) || is_overtaken(slot) || ((flags & DYNAMIC) == 0u && is_still(slot));
}

fn passes_filter(slot: u32) -> bool {
    let flags = bodies[slot].flags;
    if dda.purpose == CLAMPING_MOTION {
        let is_solid = (flags & (REMOVED | SENSOR)) == 0u;
        return (stops_motion(slot) || may_lead(slot)) && is_solid && can_collide(query.ignored, slot)
            && !are_joined(query.ignored, slot);
    }
    let is_seen = (bodies[slot].layers & query.mask) != 0u && bodies[slot].world == query.world;
    return (flags & (REMOVED | SENSOR)) == 0u && is_seen && bodies[slot].id != query.ignored;
}

// The query's AABB, swept over the distance that it still has to go, in the axes of a composite whose centre is at
// `centre`.
fn query_swept_aabb(body: Collider, centre: vec3f) -> SweptAabb {
    let into_body = conjugate(body.rotation);
    var extents = vec3f(query.radius);
    if has_shape(dda.purpose) {
        extents = aligned_extents(axes_of(into_body), extents_of(dda.shape));
    }
    let distance = min(1.0001 * best_hit.distance, length(centre) + body.radius + length(extents));
    extents += 4.0 * ROUNDING_PAD * (length(centre) + body.radius);
    return SweptAabb(rotate(into_body, -centre), extents, rotate(into_body, dda.direction) * distance, vec3f(0));
}

// Tests each part of the body that the query may reach. Positions are relative to the centre of the query's shape.
fn test_body(slot: u32) {
    if !passes_filter(slot) {
        return;
    }
    let body = still_collider(slot);
    let centre = -offset_to_point(slot, query.coarse, query.fine) - dda.shift;
    var cursor = bvh_cursor(body.shape);
    var swept_box = SweptAabb();
    loop {
        if is_composite(body.shape) {
            swept_box = query_swept_aabb(body, centre);
        }
        let part = next_part(&cursor, swept_box);
        let is_done = part == NO_PART || test_part(convex_of(body, part, centre), slot);
        if is_done || !is_composite(body.shape) {
            break;
        }
    }
}

// Returns whether the body's other parts no longer matter.
fn test_part(convex: Convex, slot: u32) -> bool {
    let id = bodies[slot].id;
    if dda.purpose != OVERLAPPING {
        var hit: QueryHit;
        if dda.purpose == CASTING_SHAPE {
            hit = cast_shape_against(convex, id);
        } else {
            hit = cast_against(convex, id, (bodies[slot].flags & DYNAMIC) != 0u);
        }
        if dda.purpose == CLAMPING_MOTION && may_lead(slot) {
            leader_hit = nearer_leader(leader_hit, LeaderHit(hit.distance, id, slot));
            hit.distance = select(HUGE, hit.distance, is_overtaken(slot));
        }
        if dda.purpose == CLAMPING_MOTION && is_overtaken(slot) && hit.distance < HUGE {
            // A body that moves away at u is caught up with after d / (1 − u / v).
            hit.distance /= max(1.0 - max(dot(mean_velocity_of(slot), query.direction), 0.0) / overtaking_speed, 1e-6);
        }
        if hit.distance < best_hit.distance || (hit.distance == best_hit.distance && id < best_hit.body) {
            best_hit = hit;
        }
        return false;
    }
    if !shapes_overlap(dda.shape, convex) {
        return false;
    }
    // Every hit is counted, even if it does not fit, so that the host can repeat the query with a larger buffer.
    let place = atomicAdd(&hits.count, 1u);
    if place < arrayLength(&hits.list) {
        hits.list[place] = QueryHit(vec3f(0), 0.0, best_hit.query, id, vec3f(0));
    }
    return true;
}

// Casts a ray or a sphere of radius r along the unit vector u, by Newton's method on the distance d to the shape:
//   t ← t + (d − r) / (−n · u), where n is the normal at the nearest point.
// The distance is convex along a line, so no step passes the surface, and a distance that has stopped falling never
// falls again. A miss has the distance HUGE.
fn cast_against(convex: Convex, id: u32, is_dynamic: bool) -> QueryHit {
    let direction = rotate(conjugate(convex.rotation), query.direction);
    var point = rotate(conjugate(convex.rotation), -convex.centre);
    // A triangle has no inside to show that rounding has passed it, so the steps stop short and the tolerance is wider.
    let is_thin = PARTS && convex.kind == TRIANGLE;
    let thickness = select(0.0, CAST_TOLERANCE * (length(convex.half_extents) + length(point)), is_thin);
    var radius = query.radius;
    var distance = 0.0;
    var nearest: Nearest;
    var steps = 0u;
    loop {
        nearest = nearest_on_convex(convex, point, query.radius > 0.0);
        // Motion clamping casts a core sphere from within a body. One that starts close to static geometry shrinks,
        // down to MIN_CORE, so that its body can still slide along. It gets no nearer to a dynamic body, which no
        // contact keeps off.
        let is_starting = dda.purpose == CLAMPING_MOTION && steps == 0u;
        if is_starting {
            radius = clamp(select(CORE, 1.0, is_dynamic) * nearest.distance, MIN_CORE * radius, radius);
        }
        let gap = nearest.distance - radius;
        let closing = -dot(nearest.normal, direction);
        if gap <= thickness + CAST_TOLERANCE * dot(abs(point), abs(nearest.normal)) || steps == CAST_ITERATIONS {
            // Only rounding takes a step past the surface.
            let overshoot = select(0.0, max(-gap, 0.0), steps > 0u);
            nearest.distance += overshoot;
            distance -= overshoot;
            distance = select(distance, HUGE, is_starting && (closing < TIE_TOLERANCE || nearest.distance < 0.0));
            break;
        }
        // The slack lets a tie run to its end, whichever body is tested first.
        if gap > max(closing, 0.0) * (1.0001 * best_hit.distance - distance) + thickness {
            distance = HUGE;
            break;
        }
        let stride = (gap - 0.5 * thickness) / closing;
        point += direction * stride;
        distance += stride;
        steps++;
    }
    if is_thin && query.radius == 0.0 {
        nearest.normal = triangle_normal(convex.corners) * -sign_of(dot(triangle_normal(convex.corners), direction));
    }
    let normal = rotate(convex.rotation, nearest.normal);
    return QueryHit(normal, distance, best_hit.query, id, -normal * nearest.distance);
}
