// Whether two bodies' bounds meet at the same moment. A fast body's bounds move by its drift within its region, so
// bodies that fly together pair as they would at rest.

fn regions_meet(a: Region, b: Region) -> bool {
    return all(a.low <= b.high) && all(b.low <= a.high);
}

fn paths_meet(a: Region, drift_a: vec3f, b: Region, drift_b: vec3f) -> bool {
    let longest = largest(max(abs(drift_a), abs(drift_b)));
    return regions_meet(a, b) && (longest == 0.0 || segment_meets_box(a, drift_a, b, drift_b, longest));
}

// The path of a relative to b is a segment, and the places where they overlap are a box. This is the separating axis
// test of the two (Ericson 2005, section 5.3.3). It uses integers, so that every kernel gives the same answer.
fn segment_meets_box(a: Region, drift_a: vec3f, b: Region, drift_b: vec3f, longest: f32) -> bool {
    let exponent = max(bitcast<u32>(longest) >> 23u, DRIFT_BITS);
    let scale = bitcast<f32>((253u + DRIFT_BITS - exponent) << 23u);
    // Four times as far as a drift can reach.
    let limit = vec3f(bitcast<f32>((exponent + 3u) << 23u));
    let of_a = vec3i(drift_a * scale);
    let of_b = vec3i(drift_b * scale);
    let zero = vec3i(0);
    let low = vec3i(max(b.low - a.high, -limit) * scale) + max(of_a, zero) - min(of_b, zero) - DRIFT_PAD;
    let high = vec3i(min(b.high - a.low, limit) * scale) + min(of_a, zero) - max(of_b, zero) + DRIFT_PAD;
    let path = of_a - of_b;
    // Twice the offset from the segment's middle to the box's.
    let offset = low + high - path;
    let sides = high - low;
    let across = abs(offset.yzx * path.zxy - offset.zxy * path.yzx);
    let reach = sides.yzx * abs(path.zxy) + sides.zxy * abs(path.yzx);
    return all(abs(offset) <= sides + abs(path)) && all(across <= reach);
}

fn are_near(a: u32, b: u32) -> bool {
    let swept = swept_of(a);
    return paths_meet(swept, bounds[a].drift, swept_of(b), bounds[b].drift)
        && (b >= params.plane_count || reaches_plane(swept, b));
}

fn is_in_reach_if_plane(region: Region, b: u32) -> bool {
    return b >= params.plane_count || (region.planes & plane_bit(b)) != 0u;
}

fn stay_paired(a: u32, b: u32) -> bool {
    let region = bounds[a].wanted;
    return paths_meet(region, bounds[a].drift, bounds[b].wanted, bounds[b].drift) && is_in_reach_if_plane(region, b);
}

fn were_paired(a: u32, b: u32) -> bool {
    let region = bounds[a].held;
    return paths_meet(region, bounds[a].held_drift, bounds[b].held, bounds[b].held_drift)
        && is_in_reach_if_plane(region, b);
}
