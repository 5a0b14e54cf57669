// Motion that overflows must not spread. A manifold or a joint whose solve overflows changes neither of its bodies, and
// blames one of them, which the end of the step sets aside.

// By the bits, since a compiler may take it that no number is NaN.
fn are_tame(one: vec3f, other: vec3f) -> bool {
    let limit = vec3f(WILD);
    let sign = vec3u(0x80000000u);
    return all(max(bitcast<vec3u>(one) & ~sign, bitcast<vec3u>(other) & ~sign) < bitcast<vec3u>(limit));
}

fn moves_tamely(slot: u32) -> bool {
    var mover = movers[slot];
    if ON_CHIP && mover.inverse_mass != 0.0 {
        mover = mover_of(slot);
    }
    return are_tame(mover.velocity, mover.spin) && are_tame(mover.travel, mover.turn);
}

fn sides_are_tame() -> bool {
    return are_tame(side_a.velocity, side_a.spin) && are_tame(side_b.velocity, side_b.spin);
}

fn blame(slot: u32) {
    atomicStore(&counts[blame_key(slot)], 1u);
}

// One that was wild already, or else the lighter.
fn blame_either(a: u32, b: u32) {
    let b_is_lighter = movers[b].inverse_mass > movers[a].inverse_mass;
    blame(select(a, b, moves_tamely(a) && (b_is_lighter || !moves_tamely(b))));
}

fn has_overflowed(slot: u32) -> bool {
    return atomicLoad(&counts[blame_key(slot)]) != 0u || !moves_tamely(slot);
}

fn stop_overflow(slot: u32) {
    change_flags(slot, 0u, OVERFLOWED);
    bodies[slot].rotation = select(vec4f(0, 0, 0, 1), bodies[slot].rotation, are_tame(movers[slot].turn, vec3f(0)));
    movers[slot].velocity = vec3f(0);
    movers[slot].spin = vec3f(0);
    movers[slot].travel = vec3f(0);
    movers[slot].turn = vec3f(0);
}

// The kind of notice with which it leaves the world at the end of a step, or 0 if it stays.
fn fate_of(slot: u32) -> u32 {
    let flags = bodies[slot].flags;
    if (flags & OVERFLOWED) != 0u {
        return DIVERGED;
    }
    if params.has_bounds != 0u && (flags & DYNAMIC) != 0u && is_astray(slot) {
        return LEFT_BOUNDS;
    }
    return select(0u, LEFT_RANGE, is_moving(flags) && any(abs(bodies[slot].coarse) >= vec3i(COARSE_RANGE)));
}
