// The two bodies of the constraint being solved, held in registers, and the Jacobian rows between them. For an impulse
// along d at the lever arms r_a and r_b:
//
//   J = [−d, −(r_a × d), d, r_b × d]      K = J M⁻¹ Jᵀ      v ← v + M⁻¹ Jᵀ λ
//
// K is the row's inverse effective mass.

import package::common::access::{set_angular_velocity, set_velocity, solver_body_of};
import package::common::bindings::{LOCKS, solver_bodies, solver_scratch};
import package::common::inertia::inverse_inertia_of;
import package::common::locks::freedom;
import package::constants::{FOLLOWS, LOCKED_TRANSLATION, MIN_INVERSE_MASS_FRACTION, SPHERE_SPHERE};
import package::constraint::context::{measures_separations, needs_angular_terms};
import package::substeps::division::substep_scale;

struct ConstraintBody {
    velocity: vec3f,
    angular_velocity: vec3f,
    delta_position: vec3f,
    delta_rotation: vec3f,
    inverse_mass: f32,
    inverse_inertia: mat3x3f,
    // 1 along a free axis, and 0 along a locked one.
    freedom: vec3f,
}

// A manifold state for which every field of a `ConstraintBody` is loaded and stored.
const LOAD_ALL: u32 = FOLLOWS;

var<private> body_a: ConstraintBody;
var<private> body_b: ConstraintBody;

// Whether a is a link, which takes the whole change of velocity relative to b. Its M⁻¹ is the full matrix [A B; Bᵀ C],
// with A as its inverse inertia. The impulse on a and the angular impulse on b are summed for the articulation.
override ON_LINK: bool = false;
var<private> link_coupling: mat3x3f;
var<private> link_linear: mat3x3f;
var<private> link_impulse: mat2x3f;
var<private> link_angular_impulse_b: vec3f;

// Mass splitting divides the body's mass among `split_count` constraints. The inverse masses also carry
// `substep_scale`, so that stored impulses stay those of an undivided substep.
fn load_constraint_body(slot: u32, split_count: f32, state: u32) -> ConstraintBody {
    var side = ConstraintBody();
    side.velocity = solver_body_of(slot).velocity;
    if measures_separations() || (state & FOLLOWS) != 0u {
        side.delta_position = solver_body_of(slot).delta_position;
        // Rotation does not change the gap between two spheres.
        if (state & SPHERE_SPHERE) == 0u {
            side.delta_rotation = solver_body_of(slot).delta_rotation;
        }
    }
    side.inverse_mass = solver_body_of(slot).inverse_mass * (split_count * substep_scale);
    side.freedom = vec3f(1);
    if LOCKS {
        side.freedom = freedom(solver_body_of(slot).solver_flags, LOCKED_TRANSLATION);
    }
    if needs_angular_terms(state) {
        side.angular_velocity = solver_body_of(slot).angular_velocity;
        side.inverse_inertia = inverse_inertia_of(slot) * (split_count * substep_scale);
    }
    return side;
}

// A manifold sees only the motion since it was built, at the start of the collision pass.
fn since_pass_began(slot: u32, side: ConstraintBody) -> ConstraintBody {
    var since = side;
    since.delta_position -= solver_scratch[slot].earlier_delta_position;
    since.delta_rotation -= solver_scratch[slot].earlier_delta_rotation;
    return since;
}

// Loads a static or kinematic body. Its motion is taken at the `elapsed` time of whichever island it touches.
fn load_static_body(slot: u32, elapsed: f32) -> ConstraintBody {
    let velocity = solver_bodies[slot].velocity;
    let angular_velocity = solver_bodies[slot].angular_velocity;
    return ConstraintBody(
        velocity,
        angular_velocity,
        velocity * elapsed,
        angular_velocity * elapsed,
        0.0,
        mat3x3f(),
        vec3f(1),
    );
}

fn store_velocities(slot: u32, side: ConstraintBody, state: u32) {
    set_velocity(slot, side.velocity);
    if needs_angular_terms(state) {
        set_angular_velocity(slot, side.angular_velocity);
    }
}

// One row of the Jacobian.
struct Row {
    direction: vec3f,
    // The angular terms, such as r × d.
    angular_a: vec3f,
    angular_b: vec3f,
    // I⁻¹ times those terms: the change of each angular velocity for a unit impulse.
    spin_per_impulse_a: vec3f,
    spin_per_impulse_b: vec3f,
}

fn new_row(direction: vec3f, angular_a: vec3f, angular_b: vec3f) -> Row {
    var spin_a = body_a.inverse_inertia * angular_a;
    if ON_LINK {
        spin_a += link_coupling * direction;
    }
    return Row(direction, angular_a, angular_b, spin_a, body_b.inverse_inertia * angular_b);
}

fn link_velocity_per_impulse(row: Row) -> vec3f {
    return row.angular_a * link_coupling + link_linear * row.direction;
}

fn row_at(direction: vec3f, anchor: vec3f, offset: vec3f) -> Row {
    return new_row(direction, cross(anchor, direction), cross(anchor - offset, direction));
}

// The angular part of J_row M⁻¹ J_causeᵀ: the speed along `row` that a unit impulse along `cause` adds.
fn angular_coupling(row: Row, cause: Row) -> f32 {
    return dot(row.angular_a, cause.spin_per_impulse_a) + dot(row.angular_b, cause.spin_per_impulse_b);
}

// The linear part of the same product.
fn linear_coupling(row: Row, cause: Row) -> f32 {
    if ON_LINK {
        return dot(row.direction, link_velocity_per_impulse(cause));
    }
    let by_axis = body_a.inverse_mass * body_a.freedom + body_b.inverse_mass * body_b.freedom;
    return dot(row.direction * cause.direction, by_axis);
}

// The change in the velocity of b relative to a, at these lever arms, for a unit impulse along the row.
fn velocity_per_impulse(row: Row, lever_a: vec3f, lever_b: vec3f) -> vec3f {
    let by_axis = body_a.inverse_mass * body_a.freedom + body_b.inverse_mass * body_b.freedom;
    return row.direction * by_axis + cross(row.spin_per_impulse_a, lever_a) + cross(row.spin_per_impulse_b, lever_b);
}

// Locked axes can leave a row unable to move anything. Its K is then below this.
fn min_inverse_effective_mass() -> f32 {
    return MIN_INVERSE_MASS_FRACTION * (body_a.inverse_mass + body_b.inverse_mass);
}

fn inverse_effective_mass_of(row: Row) -> f32 {
    let linear = select(body_a.inverse_mass + body_b.inverse_mass, linear_coupling(row, row), LOCKS || ON_LINK);
    return linear + angular_coupling(row, row);
}

// The accumulated impulse that gives the row its target speed: λ + (v* − J v) / K.
fn impulse_for(row: Row, target_speed: f32, so_far: f32) -> f32 {
    let inverse_effective_mass = inverse_effective_mass_of(row);
    if LOCKS && inverse_effective_mass <= min_inverse_effective_mass() {
        return 0.0;
    }
    return so_far + (target_speed - speed_along(row)) / inverse_effective_mass;
}

// J v.
fn speed_along(row: Row) -> f32 {
    return dot(row.direction, body_b.velocity - body_a.velocity)
        + dot(row.angular_b, body_b.angular_velocity) - dot(row.angular_a, body_a.angular_velocity);
}

fn displacement_along(row: Row) -> f32 {
    return dot(row.direction, body_b.delta_position - body_a.delta_position)
        + dot(row.angular_b, body_b.delta_rotation) - dot(row.angular_a, body_a.delta_rotation);
}

fn apply_impulse(row: Row, impulse: f32) {
    if ON_LINK {
        body_a.velocity -= link_velocity_per_impulse(row) * impulse;
        link_impulse -= mat2x3f(row.angular_a, row.direction) * impulse;
        link_angular_impulse_b += row.angular_b * impulse;
    } else {
        body_a.velocity -= row.direction * body_a.freedom * (impulse * body_a.inverse_mass);
    }
    body_a.angular_velocity -= row.spin_per_impulse_a * impulse;
    body_b.velocity += row.direction * body_b.freedom * (impulse * body_b.inverse_mass);
    body_b.angular_velocity += row.spin_per_impulse_b * impulse;
}
