// Reading and writing a manifold, whose first point is in `manifolds` and the others in `footprints`.

fn colour_of(state: u32) -> u32 {
    return state & COLOUR_BITS;
}

fn point_count(state: u32) -> u32 {
    return (state >> COUNT_SHIFT) & COUNT_BITS;
}

fn has_footprint(state: u32) -> bool {
    return FOOTPRINTS && point_count(state) > 1u;
}

fn load_point(index: u32, k: u32) -> Point {
    if FOOTPRINTS && k > 0u {
        return footprints[index].others[k - 1u];
    }
    return manifolds[index].first;
}

fn store_point(index: u32, k: u32, point: Point) {
    if FOOTPRINTS && k > 0u {
        footprints[index].others[k - 1u] = point;
    } else {
        manifolds[index].first = point;
    }
}

// How a point of b moves relative to the same point of a. It serves velocities and small displacements alike.
fn relative_motion(
    linear_a: vec3f, angular_a: vec3f, linear_b: vec3f, angular_b: vec3f, anchor: vec3f, offset: vec3f,
) -> vec3f {
    return linear_b + cross(angular_b, anchor - offset) - linear_a - cross(angular_a, anchor);
}

fn is_awake(flags: u32) -> bool {
    return (flags & (DYNAMIC | ASLEEP)) == DYNAMIC;
}
