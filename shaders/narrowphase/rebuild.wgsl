// Builds afresh the box manifolds that could not be recycled.

@compute @workgroup_size(WORKGROUP)
fn rebuild_boxes(thread: Thread) {
    var run = run_of(thread, 0u, atomicLoad(&control.tallies[task.page].stale));
    if !is_empty(run) {
        loop {
            let index = lists[stale_entry(run.item)];
            let head = head_of(index);
            let count = rebuild(index, head.state, load_pair(head.a, head.b));
            conclude(index, head.state, head.a, head.b, NEAR | FLAT, count);
            if !advance(&run) { break; }
        }
    }
}

// Returns the number of points.
fn rebuild(index: u32, state: u32, pair: Pair) -> u32 {
    let axis = box_candidates(pair);
    let normal = rotate(pair.b.rotation, axis.xyz);
    keep_within_reach(pair, normal);
    keep_four(normal, TIE_TOLERANCE * pair.width);

    let keep = keeps_impulses(index, state, normal);
    let impulses = inherited_impulses(index, select(0u, point_count(state), keep));
    for (var k = 0u; k < polygon_size; k++) {
        let impulse = dot(impulses, vec4f(vec4u(0, 1, 2, 3) == vec4u(k)));
        store_point(index, k, new_point(pair, Touch(normal, polygon[k].xyz, polygon[k].w), impulse));
    }
    if polygon_size == 0u {
        store_point(index, 0u, Point(vec3f(0), 0.0, 0.0, 0.0, axis.w));
    }
    set_frame(index, pair, normal, keep);
    if !keep || !has_footprint(state) || polygon_size < 2u {
        set_twist_impulse(index, 0.0);
    }
    set_centre(index, friction_centre(MARGIN * pair.width));
    set_rotation_a(index, pair.a.rotation);
    set_rotation_b(index, pair.b.rotation);
    return polygon_size;
}

// Also turns the candidates into world axes.
fn keep_within_reach(pair: Pair, normal: vec3f) {
    var kept = 0u;
    for (var i = 0u; i < polygon_size; i++) {
        let touch = Touch(normal, rotate(pair.b.rotation, polygon[i].xyz), polygon[i].w);
        if is_within_reach(pair, touch) {
            polygon[kept] = vec4f(touch.anchor, touch.separation);
            kept++;
        }
    }
    polygon_size = kept;
}

// Each old point hands its impulse to the nearest new one, so the manifold goes on bearing the same load.
fn inherited_impulses(index: u32, old_count: u32) -> vec4f {
    var impulses = vec4f(0);
    for (var old = 0u; old < old_count; old++) {
        let point = load_point(index, old);
        var nearest = 0u;
        var least = HUGE;
        for (var k = 0u; k < polygon_size; k++) {
            let gap = distance(polygon[k].xyz, point.anchor);
            if gap < least {
                nearest = k;
                least = gap;
            }
        }
        impulses += point.impulse * vec4f(vec4u(0, 1, 2, 3) == vec4u(nearest));
    }
    return impulses;
}

// The mean of the points, in which those well clear of the surface count for little.
fn friction_centre(margin: f32) -> vec3f {
    var sum = vec4f(0);
    for (var k = 0u; k < polygon_size; k++) {
        let clearance = max(polygon[k].w / margin, 0.0);
        sum += vec4f(polygon[k].xyz, 1.0) / (1.0 + clearance * clearance);
    }
    return sum.xyz / max(sum.w, 1e-30);
}
