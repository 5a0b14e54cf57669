// One probe against one body.

fn probed_shape() -> Collider {
    return Collider(probe.shape, probe.vector, probe.radius, probe.rotation, vec3f(0), vec3f(0));
}

fn is_wanted(slot: u32) -> bool {
    let is_solid = (bodies[slot].flags & (REMOVED | SENSOR)) == 0u;
    let is_seen = (bodies[slot].layers & probe.mask) != 0u && bodies[slot].world == probe.world;
    return is_solid && is_seen && bodies[slot].id != probe.ignored;
}

fn try_body(slot: u32) {
    let collider = still_collider(slot);
    let start = offset_to_point(slot, probe.coarse, probe.fine);
    if walker.is_cast {
        var hit = cast_against(collider, start);
        if hit.distance <= answer.distance {
            hit.body = bodies[slot].id;
            if (hit.distance < answer.distance || hit.body < answer.body) && is_wanted(slot) {
                answer = hit;
            }
        }
    } else if shapes_overlap(probed_shape(), collider, -start) && is_wanted(slot) {
        // They are all counted, so the host can ask again with more room.
        let place = atomicAdd(&answers.count, 1u);
        if place < arrayLength(&answers.list) {
            answers.list[place] = Answer(vec3f(0), 0.0, answer.probe, bodies[slot].id, 0.0);
        }
    }
}

// Newton's method on the distance to the shape. That is convex along a line, so no step passes the surface, and a
// distance that has stopped falling never will. A miss is HUGE.
fn cast_against(collider: Collider, start: vec3f) -> Answer {
    let direction = rotate(conjugate(collider.rotation), probe.vector);
    var point = rotate(conjugate(collider.rotation), start);
    var distance = 0.0;
    var nearest: Nearest;
    var steps = 0u;
    loop {
        nearest = nearest_on_shape(collider.shape, collider.half_extents, point);
        let gap = nearest.distance - probe.radius;
        let closing = -dot(nearest.normal, direction);
        if gap <= CAST_TOLERANCE * dot(abs(point), abs(nearest.normal)) || steps == CAST_ITERATIONS { break; }
        // The slack lets a tie run to its end, whichever body is tried first.
        if gap > max(closing, 0.0) * (1.0001 * answer.distance - distance) {
            distance = HUGE;
            break;
        }
        point += direction * (gap / closing);
        distance += gap / closing;
        steps++;
    }
    return Answer(rotate(collider.rotation, nearest.normal), distance, answer.probe, NO_BODY, nearest.distance);
}
