// Contains divergence (non-finite or huge motion). A constraint whose solve diverges passes nothing on to the other
// body. It marks one of its two bodies, which the end of the step removes.

import package::common::access::{ON_CHIP, solver_body_of};
import package::common::bindings::{bodies, counts, params, solver_bodies};
import package::common::body_flags::{change_flags, is_moving};
import package::common::position::is_out_of_bounds;
import package::common::table::{DIVERGED_BIT, diverged_key};
import package::constants::{COARSE_RANGE, DIVERGED, DIVERGENCE_LIMIT, DYNAMIC, HAS_DIVERGED, LEFT_BOUNDS, LEFT_RANGE};
import package::constraint::body_pair::{body_a, body_b};

// Compares the bits, since a compiler may assume that no number is NaN.
fn are_bounded(one: vec3f, other: vec3f) -> bool {
    let limit = vec3f(DIVERGENCE_LIMIT);
    let sign = vec3u(0x80000000u);
    return all(max(bitcast<vec3u>(one) & ~sign, bitcast<vec3u>(other) & ~sign) < bitcast<vec3u>(limit));
}

fn has_bounded_motion(slot: u32) -> bool {
    var solver_body = solver_bodies[slot];
    if ON_CHIP && solver_body.inverse_mass != 0.0 {
        solver_body = solver_body_of(slot);
    }
    return are_bounded(solver_body.velocity, solver_body.angular_velocity)
        && are_bounded(solver_body.delta_position, solver_body.delta_rotation);
}

fn velocities_are_bounded() -> bool {
    return are_bounded(body_a.velocity, body_a.angular_velocity)
        && are_bounded(body_b.velocity, body_b.angular_velocity);
}

fn mark_diverged(slot: u32) {
    atomicOr(&counts[diverged_key(slot)], DIVERGED_BIT);
}

// Marks the body whose motion had already diverged, or else the lighter one.
fn mark_either_diverged(a: u32, b: u32) {
    let b_is_lighter = solver_bodies[b].inverse_mass > solver_bodies[a].inverse_mass;
    mark_diverged(select(a, b, has_bounded_motion(a) && (b_is_lighter || !has_bounded_motion(b))));
}

fn has_diverged(slot: u32) -> bool {
    return (atomicLoad(&counts[diverged_key(slot)]) & DIVERGED_BIT) != 0u || !has_bounded_motion(slot);
}

fn stop_divergence(slot: u32) {
    change_flags(slot, 0u, HAS_DIVERGED);
    bodies[slot].rotation =
        select(vec4f(0, 0, 0, 1), bodies[slot].rotation, are_bounded(solver_bodies[slot].delta_rotation, vec3f(0)));
    solver_bodies[slot].velocity = vec3f(0);
    solver_bodies[slot].angular_velocity = vec3f(0);
    solver_bodies[slot].delta_position = vec3f(0);
    solver_bodies[slot].delta_rotation = vec3f(0);
}

// The kind of raw event with which the body is removed at the end of a step, or 0 if it stays.
fn removal_reason(slot: u32) -> u32 {
    let flags = bodies[slot].flags;
    if (flags & HAS_DIVERGED) != 0u {
        return DIVERGED;
    }
    if params.has_bounds != 0u && (flags & DYNAMIC) != 0u && is_out_of_bounds(slot) {
        return LEFT_BOUNDS;
    }
    return select(0u, LEFT_RANGE, is_moving(flags) && any(abs(bodies[slot].coarse) >= vec3i(COARSE_RANGE)));
}
