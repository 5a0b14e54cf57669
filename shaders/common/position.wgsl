// A body's position is fixed point. Only differences and outputs are f32.

fn position_of(slot: u32) -> vec3f {
    return to_metres(bodies[slot].coarse, bodies[slot].fine);
}

fn offset_to_point(slot: u32, coarse: vec3i, fine: vec3u) -> vec3f {
    let own_fine = bodies[slot].fine;
    return to_metres(coarse - bodies[slot].coarse - vec3i(fine < own_fine), fine - own_fine);
}

fn offset_between(a: u32, b: u32) -> vec3f {
    return offset_to_point(a, bodies[b].coarse, bodies[b].fine);
}

// Returns where it ends.
fn translate(slot: u32, travel: vec3f) -> Position {
    let change = split(travel * COARSE_PER_METRE);
    let fine = bodies[slot].fine;
    let coarse = bodies[slot].coarse + change.whole + carry(fine, change.fraction);
    let end = Position(clamp(coarse, vec3i(-COARSE_LIMIT), vec3i(COARSE_LIMIT)), fine + bitcast<vec3u>(change.fraction));
    bodies[slot].coarse = end.coarse;
    bodies[slot].fine = end.fine;
    return end;
}

fn is_below(one: Position, other: Position) -> bool {
    return any((one.coarse < other.coarse) | ((one.coarse == other.coarse) & (one.fine < other.fine)));
}

fn is_astray(centre: Position) -> bool {
    return is_below(centre, params.bounds_low) || is_below(params.bounds_high, centre);
}
