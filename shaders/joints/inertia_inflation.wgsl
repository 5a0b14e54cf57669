// Inertia inflation, which keeps light links stable under heavy loads. A joint's force F at the lever r, with its
// bending torque T, pulls a link into line with the geometric stiffness k = |F| |r| + |T| (see Andrews, Teichmann and
// Kry 2017). The solver treats that explicitly, so the link overshoots further each time if its frequency √(k / I) is
// too high for the substep h. While it bears the load, its principal moments are therefore raised to
//
//   I ≥ INERTIA_INFLATION × k h²
//
// Every change of inertia conserves the link's angular momentum.

import package::common::access::{
    limit_inverse_inertia, max_inverse_inertia_of, rotation_of, set_angular_velocity, solver_body_of,
};
import package::common::bindings::{bodies, counts, graph_nodes, joints, params, solver_bodies, solver_scratch};
import package::common::inertia::{inverse_moments_of, update_world_inertia};
import package::common::locks::freedom;
import package::common::maths::{axes_of, largest, magnitude};
import package::common::table::min_inertia_key;
import package::constants::{
    ANISOTROPIC_INERTIA, ARTICULATED, BALL, HINGE, HUGE, INERTIA_INFLATION, JOINTED, JOINT_KIND_BITS, LOCKED_ROTATION,
    SLIDER,
};
import package::constraint::body_pair::{body_a, body_b};
import package::joints::transmission::transmits;
import package::substeps::division::{substep, substep_scale};

// The minimum inertia for a and for b. `angular` is the impulse about the anchor, and `axial` that of the drive and the
// limits.
fn inertia_for_load(index: u32, impulse: vec3f, angular: vec3f, axial: f32) -> vec2f {
    let joint = &joints[index];
    if transmits((*joint).flags, ARTICULATED) {
        return vec2f(0);
    }
    let kind = (*joint).flags & JOINT_KIND_BITS;
    let travel = select(0.0, abs((*joint).position), kind == SLIDER);
    // Only a torque that turns with a body counts, and not a hinge's about its own axis.
    let whole = magnitude(angular);
    var bending = select(0.0, whole, kind == BALL);
    if kind == HINGE {
        bending = sqrt(max(whole - abs(axial), 0.0)) * sqrt(whole + abs(axial));
    }
    let levers = vec2f(length((*joint).anchor_a) + travel, length((*joint).anchor_b));
    return min(INERTIA_INFLATION * substep() * substep_scale * (magnitude(impulse) * levers + bending), vec2f(HUGE));
}

fn min_inertias_of(index: u32) -> vec2f {
    return vec2f(joints[index].min_inertia_a, joints[index].min_inertia_b);
}

fn set_min_inertias(index: u32, minimum: vec2f) {
    joints[index].min_inertia_a = minimum.x;
    joints[index].min_inertia_b = minimum.y;
}

fn request_inertia(slot: u32, minimum: f32) {
    atomicMax(&counts[min_inertia_key(slot)], bitcast<u32>(max(minimum, 1.0 / HUGE)));
}

// Raises the joint's minimum inertias within a step, which is seldom needed.
fn request_more_inertia(index: u32, needed: vec2f) {
    let before = min_inertias_of(index);
    if all(needed <= before) {
        return;
    }
    set_min_inertias(index, max(before, needed));
    if body_a.inverse_mass != 0.0 && needed.x * max_inverse_inertia_of(joints[index].a) > 1.0 {
        request_inertia(joints[index].a, needed.x);
    }
    if body_b.inverse_mass != 0.0 && needed.y * max_inverse_inertia_of(joints[index].b) > 1.0 {
        request_inertia(joints[index].b, needed.y);
    }
}

// Applies and clears the largest request for this body. Returns whether there was one.
fn apply_inertia_request(slot: u32) -> bool {
    let bits = atomicLoad(&counts[min_inertia_key(slot)]);
    if bits != 0u {
        atomicStore(&counts[min_inertia_key(slot)], 0u);
        limit_inverse_inertia(slot, min(largest(bodies[slot].inverse_inertia), 1.0 / bitcast<f32>(bits)));
    }
    return bits != 0u;
}

// The angular velocity that has the same angular momentum once the inverse moments are multiplied by `change`.
fn with_same_momentum(slot: u32, solver_flags: u32, angular_velocity: vec3f, change: vec3f) -> vec3f {
    let basis = axes_of(rotation_of(slot));
    return basis * (change * (angular_velocity * basis)) * freedom(solver_flags, LOCKED_ROTATION);
}

// Replaces the inertia that the last step left a body by what the loads now need, and rescales its angular velocity to
// match. Returns the solver flags that the body's joints add.
fn begin_inertia_inflation(slot: u32, solver_flags: u32) -> u32 {
    if params.joint_count == 0u || !apply_inertia_request(slot) {
        return 0u;
    }
    let last = max(bitcast<f32>(atomicLoad(&graph_nodes[slot].last_inertia)), 1.0 / HUGE);
    let before = min(bodies[slot].inverse_inertia, vec3f(1.0 / last));
    let after = inverse_moments_of(slot, JOINTED);
    if any(before != after) {
        solver_bodies[slot].angular_velocity =
            with_same_momentum(slot, solver_flags, solver_bodies[slot].angular_velocity, after / before);
    }
    return JOINTED;
}

// Applies a request made within the step. The angular momentum is conserved, and so is what warm starting will add to
// it.
fn raise_inertia(slot: u32, solver_flags: u32) {
    if atomicLoad(&counts[min_inertia_key(slot)]) == 0u {
        return;
    }
    let before = inverse_moments_of(slot, solver_flags);
    apply_inertia_request(slot);
    let change = inverse_moments_of(slot, solver_flags) / before;
    set_angular_velocity(slot, with_same_momentum(slot, solver_flags, solver_body_of(slot).angular_velocity, change));
    solver_scratch[slot].free_angular_velocity =
        with_same_momentum(slot, solver_flags, solver_scratch[slot].free_angular_velocity, change);
    if (solver_flags & ANISOTROPIC_INERTIA) != 0u {
        update_world_inertia(slot, solver_flags);
    }
}
