// Conservative advancement (Mirtich 1996). A pair that may meet within the step is moved on, each time by no more than
// would close its gap, and its manifold is built where that ends. A hit then has its true normal, and a miss is a miss.

// How fast a gap along this normal can close. Only a fast pair pays for the smaller moves that spin calls for.
fn closing_bound(pair: Pair, normal: vec3f) -> f32 {
    let by_spin = length(cross(pair.a.spin, normal)) * pair.a.radius + length(cross(pair.b.spin, normal)) * lever_of_b(pair);
    return dot(normal, pair.a.velocity - pair.b.velocity) + select(0.0, by_spin, travel_in_step(pair) > pair.fast_travel);
}

fn is_swept_on(pair: Pair, normal: vec3f, gap: f32) -> bool {
    if pair.fast_travel == HUGE || gap <= TIE_TOLERANCE * pair.width || pair.moves == SWEEP_ITERATIONS {
        return false;
    }
    return closing_bound(pair, normal) * (params.dt - pair.time) > gap;
}

// It stops a little short, so that the bodies stay apart.
fn swept_on(pair: Pair, normal: vec3f, gap: f32) -> Pair {
    let time = (gap - 0.5 * TIE_TOLERANCE * pair.width) / closing_bound(pair, normal);
    var moved = pair;
    moved.offset += (pair.b.velocity - pair.a.velocity) * time;
    moved.a.rotation = turned(pair.a, time);
    moved.b.rotation = turned(pair.b, time);
    moved.time += time;
    moved.moves++;
    return moved;
}

fn turned(collider: Collider, time: f32) -> vec4f {
    if all(collider.spin == vec3f(0)) {
        return collider.rotation;
    }
    return normalize(compose(rotation_by(collider.spin * time), collider.rotation));
}

// The bodies have passed each other, so this normal says nothing about the start of the step.
fn has_missed(pair: Pair, normal: vec3f, gap: f32) -> bool {
    return pair.moves > 0u && gap > TIE_TOLERANCE * pair.width && closing_bound(pair, normal) <= 0.0;
}
