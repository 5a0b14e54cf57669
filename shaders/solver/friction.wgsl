// Coulomb friction with a true cone, applied once for each manifold at its centre. With Λ = Σ λ over the normal rows,
// and r_a and r_b the lever arms of the centre:
//
//   sliding  J = [−t, −(r_a × t), t, r_b × t] for each of two tangents t   |λ| ≤ μ Λ
//   twist    J = [0, −n, 0, n]                                             |λ| ≤ μ Σ λᵢ × (distance of point i)
//   rolling  J v = ω_b − ω_a                                               |λ| ≤ rolling coefficient × Λ
//
// Each updates λ ← λ − K⁻¹ J v with K = J M⁻¹ Jᵀ, and clamps it to the limit. For sliding, K is 2 × 2 and J v includes
// any surface velocities. For rolling, K is replaced by a scalar bound. The `solve_*` functions return the new
// accumulated impulse.

import package::common::bindings::LOCKS;
import package::common::manifold::header_of;
import package::common::maths::{largest, limited, tangent_of};
import package::constants::FRICTION_REGULARISATION;
import package::constraint::body_pair::{
    ON_LINK, angular_coupling, apply_impulse, body_a, body_b, inverse_effective_mass_of, linear_coupling,
    min_inverse_effective_mass, new_row, row_at, speed_along,
};
import package::materials::surface_velocity::surface_velocity_of;

// What all the points of a manifold share in one iteration.
struct ContactFrame {
    normal: vec3f,
    // From the centre of a to that of b.
    offset: vec3f,
    slop: f32,
    softness: f32,
    // The correction that the separations need when they are linearised about `offset`.
    separation: f32,
    max_push_speed: f32,
}

fn solve_twist(normal: vec3f, before: f32, limit: f32) -> f32 {
    let row = new_row(vec3f(0), normal, normal);
    let impulse = clamp(before - speed_along(row) / max(angular_coupling(row, row), 1e-30), -limit, limit);
    apply_impulse(row, impulse - before);
    return impulse;
}

// An upper bound on the eigenvalues of I_a⁻¹ + I_b⁻¹: the largest absolute row sum. It is exact for spheres.
fn inverse_inertia_bound() -> f32 {
    let sum = body_a.inverse_inertia + body_b.inverse_inertia;
    return max(largest(abs(sum[0]) + abs(sum[1]) + abs(sum[2])), 1e-6 * min_inverse_effective_mass());
}

fn solve_rolling(before: vec3f, limit: f32) -> vec3f {
    let impulse =
        limited(before - (body_b.angular_velocity - body_a.angular_velocity) / inverse_inertia_bound(), limit);
    apply_impulse(new_row(vec3f(0), impulse - before, impulse - before), 1.0);
    return impulse;
}

fn solve_sliding(index: u32, frame: ContactFrame, centre: vec3f, accumulated: vec3f, limit: f32) -> vec3f {
    let surface_velocity = surface_velocity_of(header_of(index).b) - surface_velocity_of(header_of(index).a);
    let tangent = tangent_of(frame.normal);
    let u = row_at(tangent, centre, frame.offset);
    let v = row_at(cross(frame.normal, tangent), centre, frame.offset);
    let before = vec2f(dot(accumulated, u.direction), dot(accumulated, v.direction));

    // Scaled by its trace, the 2 x 2 system stays in range for any mass.
    let scale = 1.0 / (inverse_effective_mass_of(u) + inverse_effective_mass_of(v) + min_inverse_effective_mass());
    let coupling = angular_coupling(u, v) + select(0.0, linear_coupling(u, v), LOCKS || ON_LINK);
    let k = vec3f(inverse_effective_mass_of(u), inverse_effective_mass_of(v), coupling) * scale
        + FRICTION_REGULARISATION * vec3f(1, 1, 0);
    let slip = (vec2f(speed_along(u), speed_along(v)) + surface_velocity * mat2x3f(u.direction, v.direction)) * scale;
    let determinant = max(k.x * k.y - k.z * k.z, 1e-6);
    var impulse = before - vec2f(k.y * slip.x - k.z * slip.y, k.x * slip.y - k.z * slip.x) / determinant;
    if length(impulse) > limit {
        // One mass for both directions (from the larger eigenvalue) makes sliding friction oppose the slip exactly.
        impulse = before - slip / (0.5 + length(vec2f(0.5 * (k.x - k.y), k.z)));
        impulse *= min(1.0, limit / max(length(impulse), 1e-30));
    }
    apply_impulse(u, impulse.x - before.x);
    apply_impulse(v, impulse.y - before.y);
    return u.direction * impulse.x + v.direction * impulse.y;
}
