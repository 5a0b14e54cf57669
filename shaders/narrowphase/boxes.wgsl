// A box against a box or a plane, by the separating axis test. The work is done in the axes of b with the origin at
// the centre of a, so that a small box keeps its precision on a vast floor. An axis is named by its unit vector.

struct Cuboid {
    centre: vec3f,
    axes: mat3x3f,
    half_extents: vec3f,
}

struct EdgeAxis {
    normal: vec3f,
    separation: f32,
    along_a: vec3f,
    along_b: vec3f,
}

fn deepest_edge_axis(a: Cuboid, b: Cuboid) -> EdgeAxis {
    var best = EdgeAxis(vec3f(0), -HUGE, vec3f(0), vec3f(0));
    var along_a = vec3f(1, 0, 0);
    var along_b = vec3f(1, 0, 0);
    for (var i = 0u; i < 9u; i++) {
        let across = cross(a.axes * along_a, along_b);
        let squared_sine = dot(across, across);
        let normal = across * (sign_of(dot(across, b.centre)) * inverseSqrt(max(squared_sine, PARALLEL_EDGES)));
        let gap_to_centre = dot(normal, b.centre) - dot(abs(normal * a.axes), a.half_extents);
        let separation = gap_to_centre - dot(abs(normal), b.half_extents);
        if squared_sine > PARALLEL_EDGES && separation > best.separation {
            best = EdgeAxis(normal, separation, along_a, along_b);
        }
        along_b = along_b.zxy;
        along_a = select(along_a, along_a.zxy, along_b.x == 1.0);
    }
    return best;
}

// The point of a's edge that is nearest to b's.
fn edge_point(a: Cuboid, b: Cuboid, axis: EdgeAxis) -> vec3f {
    let middle_a = a.axes * (signs_of(axis.normal * a.axes) * a.half_extents * (1.0 - axis.along_a));
    let middle_b = b.centre - signs_of(axis.normal) * b.half_extents * (1.0 - axis.along_b);
    let direction = a.axes * axis.along_a;
    let skew = direction * (1.0 - axis.along_b);
    let reach = dot(a.half_extents, axis.along_a);
    return middle_a + direction * clamp(dot(middle_b - middle_a, skew) / dot(skew, skew), -reach, reach);
}

// Both boxes, in b's axes.
fn cuboids_of(a: Collider, b: Collider, offset: vec3f) -> array<Cuboid, 2> {
    let into_b = conjugate(b.rotation);
    return array(
        Cuboid(vec3f(0), axes_of(compose(into_b, a.rotation)), a.half_extents),
        Cuboid(rotate(into_b, offset), mat3x3f(1, 0, 0, 0, 1, 0, 0, 0, 1), b.half_extents),
    );
}

// The gaps along the face normals of a, and along those of b.
fn face_gaps(a: Cuboid, b: Cuboid) -> mat2x3f {
    return mat2x3f(
        abs(b.centre * a.axes) - a.half_extents - aligned_extents(transpose(a.axes), b.half_extents),
        abs(b.centre) - b.half_extents - aligned_extents(a.axes, a.half_extents),
    );
}

// Only b may be a plane. `offset` is from a to b.
fn shapes_overlap(a: Collider, b: Collider, offset: vec3f) -> bool {
    if a.shape == SPHERE {
        return nearest_on(b, -offset).distance <= a.radius;
    }
    if b.shape == SPHERE {
        return nearest_on(a, offset).distance <= b.radius;
    }
    let boxes = cuboids_of(a, b, offset);
    if b.shape == PLANE {
        return -boxes[1].centre.y <= aligned_extents(boxes[0].axes, a.half_extents).y;
    }
    let gaps = face_gaps(boxes[0], boxes[1]);
    return largest(max(gaps[0], gaps[1])) <= 0.0 && deepest_edge_axis(boxes[0], boxes[1]).separation <= 0.0;
}

// Leaves the candidate points in `polygon`, each with its separation in w. Returns the normal, with the clearance in w.
// All is in b's axes.
fn box_candidates(pair: Pair) -> vec4f {
    let boxes = cuboids_of(pair.a, pair.b, pair.offset);
    let a = boxes[0];
    let b = boxes[1];
    if pair.b.shape == PLANE {
        rest_on_plane(a, b.centre.y);
        return vec4f(0, -1, 0, 0);
    }

    // Faces win ties against edges, and the larger body's against the smaller's.
    let tolerance = TIE_TOLERANCE * pair.width;
    let gaps = face_gaps(a, b);
    let gaps_a = gaps[0];
    let gaps_b = gaps[1];
    var on_a = largest(gaps_a) > largest(gaps_b) + tolerance;
    var face = largest_axis(select(gaps_b, gaps_a, on_a), tolerance);
    var on_face = true;

    let edge = deepest_edge_axis(a, b);
    let face_separation = max(largest(gaps_a), largest(gaps_b));
    let clearance = clearance_of(pair, max(face_separation, edge.separation));
    if clearance > travel_in_step(pair) {
        polygon_size = 0u;
        return vec4f(0, -1, 0, clearance);
    }
    if edge.separation > face_separation + tolerance {
        let cosines_a = abs(edge.normal * a.axes);
        on_a = largest(abs(edge.normal)) < NEARLY_A_FACE;
        on_face = !on_a || largest(cosines_a) >= NEARLY_A_FACE;
        face = largest_axis(select(abs(edge.normal), cosines_a, on_a), 0.0);
    }
    if on_face {
        let normal = clip_faces(a, b, face, on_a, tolerance);
        if polygon_size > 0u || edge.separation > 0.0 {
            return vec4f(normal, clearance);
        }
    }
    polygon[0] = vec4f(edge_point(a, b, edge), edge.separation);
    polygon_size = 1u;
    return vec4f(edge.normal, clearance);
}
