// Semi-implicit Euler for one body and one substep h, with implicit damping c:
//
//   v ← (v + h (g + F / m)) / (1 + h c_linear)      ω ← (ω + h I⁻¹ τ) / (1 + h c_angular)
//
// The pose then advances by h v and h ω, as the solve iterations have left them.

import package::common::access::{
    add_motion, rotation_of, set_angular_velocity, set_rotation, set_velocity, solver_body_of,
};
import package::common::bindings::{MULTI_POINT, bodies, params, solver_scratch};
import package::common::inertia::{inverse_inertia_of, inverse_moments_of, update_world_inertia};
import package::common::locks::freedom;
import package::common::maths::{compose, conjugate, largest, median, rotate, rotation_by, to_vector};
import package::constants::{
    ANISOTROPIC_INERTIA, APPLIES_FORCE, CUSTOM_GRAVITY_OR_DAMPING, LOCKED_ROTATION, LOCKED_TRANSLATION,
    ROTATES_IN_SUBSTEPS,
};
import package::substeps::division::substep;

fn gravity_and_damping_of(slot: u32) -> vec3f {
    return vec3f(bodies[slot].gravity_scale, bodies[slot].linear_damping, bodies[slot].angular_damping);
}

// Normals and lever arms are fixed for the collision pass, so a warm start would repeat the change of velocity that the
// constraints made in the last substep. With `repeats_last` that change is added here, without visiting them. Otherwise
// a warm-start iteration follows.
fn begin_substep(slot: u32, solver_flags: u32, repeats_last: bool) {
    let warm_velocity = (solver_body_of(slot).velocity - solver_scratch[slot].free_velocity) * f32(repeats_last);
    integrate_velocity(
        slot,
        solver_flags,
        warm_velocity,
        (solver_body_of(slot).angular_velocity - solver_scratch[slot].free_angular_velocity) * f32(repeats_last),
    );
}

fn integrate_velocity(slot: u32, solver_flags: u32, warm_velocity: vec3f, warm_angular_velocity: vec3f) {
    var forces = vec3f(1, 0, 0);
    if (solver_flags & CUSTOM_GRAVITY_OR_DAMPING) != 0u {
        forces = gravity_and_damping_of(slot);
    }
    let h = substep();
    var velocity = solver_body_of(slot).velocity + params.gravity * forces.x * h;
    var angular_velocity = solver_body_of(slot).angular_velocity;
    if (solver_flags & APPLIES_FORCE) != 0u {
        velocity += to_vector(solver_scratch[slot].force) * solver_body_of(slot).inverse_mass * h;
        angular_velocity += inverse_inertia_of(slot) * to_vector(solver_scratch[slot].torque) * h;
    }
    velocity = velocity * freedom(solver_flags, LOCKED_TRANSLATION) / (1.0 + h * forces.y);
    angular_velocity /= 1.0 + h * forces.z;
    solver_scratch[slot].free_velocity = velocity;
    solver_scratch[slot].free_angular_velocity = angular_velocity;
    set_velocity(slot, velocity + warm_velocity);
    set_angular_velocity(slot, angular_velocity + warm_angular_velocity);
}

// The rotation of a torque-free body with this angular momentum L in one substep, in its own axes, by a splitting
// method (Dullweber et al. 1997).
//
// The energy ½ Σ Lᵢ² / Iᵢ is split into an isotropic part with the middle moment, and the excess of each other axis.
// Each part alone is a uniform rotation. The last two are limited to a radian, or they could gain energy.
fn torque_free_rotation(momentum: vec3f, inverse_inertia: vec3f) -> vec4f {
    let middle = median(inverse_inertia);
    let excess = inverse_inertia - middle;
    let time = substep() / max(length(excess * momentum) * substep(), 1.0);
    let above = max(excess, vec3f(0)) * (0.5 * time);
    let steady = rotation_by(momentum * (middle * substep()));
    let below = min(excess, vec3f(0)) * time;
    return then_rotate(then_rotate(then_rotate(steady, above, momentum), below, momentum), above, momentum);
}

fn then_rotate(change: vec4f, rates: vec3f, momentum: vec3f) -> vec4f {
    return compose(change, rotation_by(rates * rotate(conjugate(change), momentum)));
}

fn integrate_pose(slot: u32, solver_flags: u32) {
    let turn = solver_body_of(slot).angular_velocity * substep();
    add_motion(slot, solver_body_of(slot).velocity * substep(), turn, 1.0);
    // A lock takes up the gyroscopic torque.
    if MULTI_POINT && (solver_flags & (ANISOTROPIC_INERTIA | (7u * LOCKED_ROTATION))) == ANISOTROPIC_INERTIA {
        integrate_gyroscopic(slot, solver_flags);
    } else if (solver_flags & ROTATES_IN_SUBSTEPS) != 0u {
        rotate_body(slot, turn);
    }
}

// Rotates an anisotropic body and conserves its angular momentum. The free angular velocity is transformed in the same
// way, so that the change which warm starting repeats keeps its angular momentum too.
fn integrate_gyroscopic(slot: u32, solver_flags: u32) {
    let moments = inverse_moments_of(slot, solver_flags) / largest(inverse_moments_of(slot, solver_flags));
    let before = rotation_of(slot);
    let momentum = rotate(conjugate(before), solver_body_of(slot).angular_velocity) / moments;
    let free_momentum = rotate(conjugate(before), solver_scratch[slot].free_angular_velocity) / moments;
    let change = normalize(torque_free_rotation(momentum, moments));
    let after = normalize(compose(before, change));
    set_rotation(slot, after);
    set_angular_velocity(slot, rotate(after, moments * rotate(conjugate(change), momentum)));
    solver_scratch[slot].free_angular_velocity = rotate(after, moments * rotate(conjugate(change), free_momentum));
    update_world_inertia(slot, solver_flags);
}

fn rotate_body(slot: u32, turn: vec3f) {
    set_rotation(slot, normalize(compose(rotation_by(turn), rotation_of(slot))));
}
