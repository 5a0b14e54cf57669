// Mass-splitting Jacobi (Tonge et al. 2012), for the constraints that have no colour. A body with n of them gives each
// the mass m / n and the inertia I / n. Each is solved alone, and the body takes the mean: v ← v + Σ Δvᵢ / n.

import package::common::access::{set_angular_velocity, set_velocity, solver_body_of};
import package::common::bindings::{counts, params};
import package::common::fixed::{Split, carry, join, split};
import package::common::table::sum_key;
import package::common::threads::{StridedRange, advance};
import package::constants::{SPLIT_COUNT_UNIT, UNCOLOURED};
import package::constraint::body_pair::{body_a, body_b, load_constraint_body};
import package::graph::colouring::COLOURING;

fn splits_masses(colour: u32) -> bool {
    return !COLOURING || colour == UNCOLOURED;
}

fn split_count_of(slot: u32) -> f32 {
    return f32(solver_body_of(slot).solver_flags / SPLIT_COUNT_UNIT);
}

fn split_counts_of(a: u32, b: u32, is_split: bool) -> vec2f {
    if is_split {
        return vec2f(split_count_of(a), split_count_of(b));
    }
    return vec2f(1);
}

fn load_body_pair(a: u32, b: u32, split_counts: vec2f, state: u32) {
    body_a = load_constraint_body(a, split_counts.x, state);
    body_b = load_constraint_body(b, split_counts.y, state);
}

// Adds this constraint's Δv / n to the sums of whichever of `body_a` and `body_b` are dynamic. It is one loop because
// atomics are slow to compile, and its count comes from a uniform so that it is not unrolled.
fn add_to_jacobi_sums(a: u32, b: u32, split_counts: vec2f) {
    var run = StridedRange(0u, 4u + params.zero, 1u);
    loop {
        let is_b = run.item >= 2u;
        let is_angular = run.item % 2u == 1u;
        if select(body_a.inverse_mass, body_b.inverse_mass, is_b) != 0.0 {
            let slot = select(a, b, is_b);
            let solved = select(
                select(body_a.velocity, body_b.velocity, is_b), select(
                    body_a.angular_velocity,
                    body_b.angular_velocity,
                    is_b,
                ), is_angular,
            );
            let change =
                solved - select(solver_body_of(slot).velocity, solver_body_of(slot).angular_velocity, is_angular);
            add_to_sum(slot, select(0u, 6u, is_angular), change / select(split_counts.x, split_counts.y, is_b));
        }
        if !advance(&run) { break; }
    }
}

// The sums are in fixed point. Integers add up the same in any order, so a body with thousands of manifolds needs no
// list of them. A sum is three signed fractions, then three whole parts, which small changes leave alone.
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

// Reads three words of a sum, and leaves them there.
fn sum_words(slot: u32, first: u32) -> vec3i {
    let key = sum_key(slot, first);
    let words = vec3u(atomicLoad(&counts[key]), atomicLoad(&counts[key + 1u]), atomicLoad(&counts[key + 2u]));
    return bitcast<vec3i>(words);
}

// Reads and clears a word. No other thread uses it at this stage, so no atomic exchange is needed.
fn take_word(key: u32) -> u32 {
    let word = atomicLoad(&counts[key]);
    atomicStore(&counts[key], 0u);
    return word;
}

fn take_words(slot: u32, first: u32) -> vec3i {
    let key = sum_key(slot, first);
    return bitcast<vec3i>(vec3u(take_word(key), take_word(key + 1u), take_word(key + 2u)));
}

fn take_sum(slot: u32, first: u32) -> vec3f {
    return join(Split(take_words(slot, first + 3u), take_words(slot, first)));
}

fn apply_jacobi_sums(slot: u32, solver_flags: u32) {
    if solver_flags >= SPLIT_COUNT_UNIT {
        set_velocity(slot, solver_body_of(slot).velocity + take_sum(slot, 0u));
        set_angular_velocity(slot, solver_body_of(slot).angular_velocity + take_sum(slot, 6u));
    }
}
