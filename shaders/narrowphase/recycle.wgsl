// A box manifold keeps its normal and lever arms while its bodies barely move, and only its separations follow them
// (Box3D's idea). It saves the clipping, and tall walls buckle without it.

// The small rotation from one orientation to another, as a vector.
fn turn_between(before: vec4f, after: vec4f) -> vec3f {
    let change = compose(after, conjugate(before));
    return 2.0 * sign_of(change.w) * change.xyz;
}

// Returns whether the manifold was still good.
fn recycle(index: u32, state: u32, pair: Pair) -> bool {
    let offset = offset_of(index);
    let travel = pair.offset - offset;
    let turn_a = turn_between(rotation_a_of(index), pair.a.rotation);
    let turn_b = turn_between(rotation_b_of(index), pair.b.rotation);
    let lever_b = min(pair.b.radius, length(offset) + pair.a.radius);
    let so_far = length(travel) + length(turn_a) * pair.a.radius + length(turn_b) * lever_b;
    let speed = distance(pair.a.velocity, pair.b.velocity) + length(pair.a.spin) * pair.a.radius + length(pair.b.spin) * lever_b;
    if so_far + speed * params.dt >= RECYCLE_TRAVEL * pair.width {
        return false;
    }
    let normal = normal_of(index);
    for (var k = 0u; k < point_count(state); k++) {
        let point = load_point(index, k);
        let moved = relative_motion(vec3f(0), turn_a, travel, turn_b, point.anchor, offset);
        let touch = Touch(normal, point.anchor, point.built_separation + dot(normal, moved));
        update_point(index, k, touch.separation, rebound_speed(pair, touch));
    }
    return true;
}
