// Mass-splitting Jacobi (Tonge et al. 2012), for the constraints that have no colour. Each is solved against a share of
// its bodies' masses, and a body then takes the mean of the changes that they ask for.

fn splits_masses(colour: u32) -> bool {
    return !COLOURING || colour == UNCOLOURED;
}

fn shares_of(slot: u32) -> f32 {
    return f32(mover_of(slot).duties / SHARE);
}

fn submit_share(slot: u32, side: Side) {
    add_to_sum(slot, 0u, (side.velocity - mover_of(slot).velocity) / shares_of(slot));
    add_to_sum(slot, 6u, (side.spin - mover_of(slot).spin) / shares_of(slot));
}

// Integers add up the same in any order, so a hub's thousands of manifolds need no list. A sum is three signed
// fractions, then three whole parts, which small changes leave alone.
fn add_to_sum(slot: u32, first: u32, change: vec3f) {
    let parts = split(change);
    let fraction = bitcast<vec3u>(parts.fraction);
    let before = vec3u(
        atomicAdd(&counts[sum_key(slot, first)], fraction.x),
        atomicAdd(&counts[sum_key(slot, first + 1u)], fraction.y),
        atomicAdd(&counts[sum_key(slot, first + 2u)], fraction.z),
    );
    let whole = bitcast<vec3u>(parts.whole + carry(before ^ vec3u(0x80000000u), parts.fraction));
    if any(whole != vec3u(0)) {
        atomicAdd(&counts[sum_key(slot, first + 3u)], whole.x);
        atomicAdd(&counts[sum_key(slot, first + 4u)], whole.y);
        atomicAdd(&counts[sum_key(slot, first + 5u)], whole.z);
    }
}

fn take_words(slot: u32, first: u32) -> vec3i {
    return bitcast<vec3i>(vec3u(
        atomicExchange(&counts[sum_key(slot, first)], 0u),
        atomicExchange(&counts[sum_key(slot, first + 1u)], 0u),
        atomicExchange(&counts[sum_key(slot, first + 2u)], 0u),
    ));
}

fn take_sum(slot: u32, first: u32) -> vec3f {
    return join(Split(take_words(slot, first + 3u), take_words(slot, first)));
}

fn take_shares(slot: u32, duties: u32) {
    if duties >= SHARE {
        set_velocity(slot, mover_of(slot).velocity + take_sum(slot, 0u));
        set_spin(slot, mover_of(slot).spin + take_sum(slot, 6u));
    }
}
