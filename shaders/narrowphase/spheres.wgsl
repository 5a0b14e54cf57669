// Closed forms for a sphere against any shape. The point does not turn with the sphere, so it is never recycled.

// The outward normal of a shape where it is nearest to a point, and the point's signed distance.
struct Nearest {
    normal: vec3f,
    distance: f32,
}

fn nearest_on_sphere(point: vec3f, radius: f32) -> Nearest {
    let distance = length(point);
    return Nearest(select(vec3f(0, 1, 0), point / distance, distance > 1e-6 * radius), distance - radius);
}

fn nearest_on_box(point: vec3f, half_extents: vec3f) -> Nearest {
    let gaps = abs(point) - half_extents;
    let outside = max(gaps, vec3f(0));
    let distance = length(outside);
    if distance > 1e-12 {
        return Nearest(signs_of(point) * outside / distance, distance);
    }
    return Nearest(signs_of(point) * largest_axis(gaps, 0.0), largest(gaps));
}

// In the shape's own axes.
fn nearest_on_shape(shape: u32, half_extents: vec3f, point: vec3f) -> Nearest {
    if shape == BOX {
        return nearest_on_box(point, half_extents);
    }
    if shape == SPHERE {
        return nearest_on_sphere(point, half_extents.x);
    }
    return Nearest(vec3f(0, 1, 0), point.y);
}

// `point` is relative to the collider's centre, in world axes.
fn nearest_on(collider: Collider, point: vec3f) -> Nearest {
    if collider.shape == SPHERE {
        return nearest_on_sphere(point, collider.radius);
    }
    let nearest = nearest_on_shape(collider.shape, collider.half_extents, rotate(conjugate(collider.rotation), point));
    return Nearest(rotate(collider.rotation, nearest.normal), nearest.distance);
}

fn sphere_touch(pair: Pair) -> Touch {
    if pair.a.shape == SPHERE {
        let nearest = nearest_on(pair.b, -pair.offset);
        return Touch(-nearest.normal, -nearest.normal * pair.a.radius, nearest.distance - pair.a.radius);
    }
    let nearest = nearest_on(pair.a, pair.offset);
    return Touch(nearest.normal, pair.offset - nearest.normal * nearest.distance, nearest.distance - pair.b.radius);
}

// Returns the number of points.
fn collide_sphere(index: u32, state: u32, pair: Pair) -> u32 {
    let touch = sphere_touch(pair);
    if !is_within_reach(pair, touch) {
        return 0u;
    }
    let keep = keeps_impulses(index, state, touch.normal);
    set_frame(index, pair, touch.normal, keep);
    store_point(index, 0u, new_point(pair, touch, select(0.0, first_point(index, false).impulse, keep)));
    return 1u;
}
