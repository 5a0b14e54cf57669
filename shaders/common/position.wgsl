// A body's position is fixed point. Only differences and outputs are f32.

fn position_of(slot: u32) -> vec3f {
    return to_metres(bodies[slot].coarse, bodies[slot].fine);
}

fn offset_between(a: u32, b: u32) -> vec3f {
    let fine_a = bodies[a].fine;
    let fine_b = bodies[b].fine;
    return to_metres(bodies[b].coarse - bodies[a].coarse - vec3i(fine_b < fine_a), fine_b - fine_a);
}

fn translate(slot: u32, travel: vec3f) {
    let change = split(travel * COARSE_PER_METRE);
    let fine = bodies[slot].fine;
    let coarse = bodies[slot].coarse + change.whole + carry(fine, change.fraction);
    bodies[slot].coarse = clamp(coarse, vec3i(-COARSE_LIMIT), vec3i(COARSE_LIMIT));
    bodies[slot].fine = fine + bitcast<vec3u>(change.fraction);
}
