// A joint's passive terms: a spring k, a damper c, an armature A and friction f. `drives.wgsl` has the notation, and h₀
// is the undivided substep. The first three make one implicit row:
//
//   λ = b − D w,   b = −h₀ k (p₀ − rest) + A u h₀ / h,   D = h₀ (k τ + c) + A h₀ / h
//
// p₀ is the position at the start of the substep, and u the speed of the armature's rotor then. Any other impulse on
// the axis meets the mass m + D, since this row answers it at once. Friction is then λ ← clamp(λ − (m + D) w, ±f h₀).

import package::common::bindings::params;
import package::common::maths::{limited, magnitude, symmetric_inverse, to_vector, unit_or};
import package::constraint::body_pair::{Row, body_a, body_b, speed_along};
import package::joints::axes::{ALL_AXES, FreeAxis, JointAxes};
import package::joints::drives::{Drive, drive_of, implicit_gains, solve_motor};
import package::joints::rows::{RowBlock, apply_joint_impulse, coupling};
import package::joints::transmission::transmission;
import package::substeps::division::substep_scale;

struct PassiveRow {
    bias: vec3f,
    damping: f32,
}

// b and D, for a joint whose bodies have the effective mass `mass`.
fn passive_row_for(mass: f32) -> PassiveRow {
    let terms = transmission.params;
    let gains = implicit_gains(terms.stiffness, terms.damping, mass);
    let armature = terms.armature / substep_scale;
    let stretch = to_vector(transmission.start_position) - terms.rest;
    return PassiveRow(armature * to_vector(transmission.rotor_speed) - gains.x * stretch, gains.y + armature);
}

// For a hinge or a slider. Returns the drive as other impulses meet it.
fn solve_passive(drive: Drive) -> Drive {
    let passive = passive_row_for(drive.mass);
    let share = drive.mass / max(drive.mass + passive.damping, 1e-30);
    let wanted = passive.bias.x - passive.damping * speed_along(drive.motion);
    let change = (wanted - transmission.passive_impulse.x) * share;
    apply_joint_impulse(drive.row, change);
    var loaded = drive;
    loaded.share = share;
    loaded.mass = select(0.0, drive.mass + passive.damping, drive.mass > 0.0);
    let before = transmission.friction_impulse.x;
    transmission.friction_impulse.x = solve_motor(loaded, 0.0, transmission.params.friction, before);
    transmission.passive_impulse.x += change;
    answer_impulse(loaded, transmission.friction_impulse.x - before);
    return loaded;
}

// Counts the passive row's answer to another impulse on the axis.
fn answer_impulse(drive: Drive, impulse: f32) {
    transmission.passive_impulse.x -= impulse * (1.0 - drive.share);
}

fn couplings_with(row: Row, x: Row, y: Row, z: Row) -> vec3f {
    return vec3f(coupling(x, row), coupling(y, row), coupling(z, row));
}

// The same for a ball joint, about all three axes at once. With the 3 × 3 inverse effective mass K, friction meets
// K' = (E + D K)⁻¹ K. It is −(K' + μ E)⁻¹ w₀ for the speed w₀ without it, where μ is 0 if it sticks, and otherwise
// brings it down to its limit.
fn solve_ball_passive(axes: JointAxes, linear: RowBlock) {
    let x = drive_of(axes, FreeAxis(vec3f(0), ALL_AXES[0], 0.0, 0.0), linear, RowBlock()).row;
    let y = drive_of(axes, FreeAxis(vec3f(0), ALL_AXES[1], 0.0, 0.0), linear, RowBlock()).row;
    let z = drive_of(axes, FreeAxis(vec3f(0), ALL_AXES[2], 0.0, 0.0), linear, RowBlock()).row;
    let response = mat3x3f(couplings_with(x, x, y, z), couplings_with(y, x, y, z), couplings_with(z, x, y, z));
    // The trace does not change as the bodies turn. A cap on the stiffness that did would pump energy in.
    let passive = passive_row_for(1.0 / max(response[0].x + response[1].y + response[2].z, 1e-30));
    let share = symmetric_inverse(ALL_AXES + response * passive.damping);
    let speed = body_b.angular_velocity - body_a.angular_velocity;
    var change = share * (passive.bias - passive.damping * speed - transmission.passive_impulse);
    transmission.passive_impulse += change;

    let limit = transmission.params.friction * params.load_time;
    let loaded = share * response;
    let slip = speed + response * change - loaded * transmission.friction_impulse;
    let direction = unit_or(slip, vec3f(0));
    let excess = max(magnitude(slip) / max(limit, 1e-20) - dot(direction, loaded * direction), 0.0);
    let regularised = loaded + ALL_AXES * (excess + 1e-6 * (loaded[0].x + loaded[1].y + loaded[2].z));
    let friction = limited(-(symmetric_inverse(regularised) * slip), limit);
    let added = friction - transmission.friction_impulse;
    transmission.friction_impulse = friction;
    transmission.passive_impulse += share * added - added;
    change += share * added;

    apply_joint_impulse(x, change.x);
    apply_joint_impulse(y, change.y);
    apply_joint_impulse(z, change.z);
}
