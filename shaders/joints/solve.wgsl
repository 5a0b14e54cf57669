// One solver iteration on one joint. `axes.wgsl` has the notation. The equality rows are a soft constraint with
// Baumgarte stabilisation:
//
//   b = −ρ C − (h / 2) (dJ/dt) u
//   λ ← (1 − s) (λ + K⁻¹ (b − J u))
//
// ρ is the bias rate and s the softness. The fixed point is J u + γ λ = b, with γ = K s / (1 − s). The second term of
// b, which only the linear rows have, keeps the anchors together on their curved paths. A relax iteration has b = 0 and
// s = 0. An island that has doubled its substeps may use less than ρ in b (`correction_rate`). The passive terms
// (`passive.wgsl`), the motor or spring, the limits and the cone (`drives.wgsl`) are solved afterwards, in that order.

import package::common::access::rotation_of;
import package::common::bindings::{LOCKS, bodies, joints, params, solver_bodies};
import package::common::maths::{compose, limited, magnitude, rotation_by, to_array, unit_or};
import package::constants::{
    BALL, BREAKABLE, BREAKING_LOAD, BROKEN, DRIVEN, ENDS_SUBSTEP, HAS_CONE, HAS_SPRING, JOINT_KIND_BITS, LIMITED,
    LOCK_BITS, NO_LIMIT, PASSIVE, PD_MOTOR, POSITION_MOTOR, RANK_TOLERANCE, RANK_TOLERANCE_WITH_LOCKS, RELAX, SOLVE,
    THEN_MOVE, VELOCITY_MOTOR, WARM_START, WHOLE_STEP,
};
import package::constraint::body_pair::{
    ConstraintBody, body_a, body_b, inverse_effective_mass_of, new_row, speed_along, velocity_per_impulse,
};
import package::constraint::context::{iteration_flags, iteration_kind};
import package::constraint::divergence::{mark_either_diverged, velocities_are_bounded};
import package::joints::axes::{JointAxes, joint_frames_of};
import package::joints::drives::{
    drive_of, motor_position_bias, servo_speed, solve_limits, solve_motor, solve_pd, solve_spring,
};
import package::joints::inertia_inflation::{inertia_for_load, request_more_inertia};
import package::joints::kinds::joint_axes_of;
import package::joints::passive::{answer_impulse, solve_ball_passive, solve_passive};
import package::joints::rows::{
    JointImpulse, RowBlock, accumulated, apply_joint_impulse, joint_row, rank_tolerance, replace_joint_impulse,
    solve_angular_rows, solve_linear_rows,
};
import package::joints::softness::{joint_bias_rate, joint_softness, recovery_factor};
import package::joints::transmission::{resistance_of, store_transmission, transmission, transmission_of, transmits};
import package::substeps::division::{substep, substep_scale};

// The accumulated impulses of the joint's motor, spring and passive terms (x), its limits (y) and its cone (z).
var<private> drive_impulses: vec3f;
// A ball joint's passive terms have no one axis, so their impulse is here instead.
var<private> ball_resistance: vec3f;

fn has_drives(joint_flags: u32) -> bool {
    return (joint_flags & (DRIVEN | LIMITED | HAS_CONE)) != 0u;
}

// The stored rotation of a jointed dynamic body is up to date. Any other body's is that of the step's start.
fn rotation_now(slot: u32, side: ConstraintBody) -> vec4f {
    if side.inverse_mass == 0.0 {
        return compose(rotation_by(side.delta_rotation), bodies[slot].rotation);
    }
    return rotation_of(slot);
}

fn current_axes_of(index: u32, a: u32, b: u32) -> JointAxes {
    let joint_flags = joints[index].flags;
    let offset = joints[index].offset + body_b.delta_position - body_a.delta_position;
    let frames = joint_frames_of(index, joint_flags, rotation_now(a, body_a), rotation_now(b, body_b), offset);
    return joint_axes_of(index, joint_flags, frames);
}

// Returns false on divergence. `moves` is the number of substeps by which the joint's island has moved.
fn solve_joint(index: u32, a: u32, b: u32, moves: u32) -> bool {
    let joint_flags = joints[index].flags;
    let axes = current_axes_of(index, a, b);
    accumulated = JointImpulse(joints[index].impulse, joints[index].moment_a, joints[index].moment_b);
    drive_impulses = vec3f(0);
    if has_drives(joint_flags) {
        drive_impulses = vec3f(joints[index].drive_impulse, joints[index].limit_impulse, joints[index].cone_impulse);
    }
    if transmits(joint_flags, PASSIVE | PD_MOTOR) {
        transmission = transmission_of(index);
    }
    ball_resistance = resistance_of(joint_flags, transmission).xyz;

    if iteration_kind == WARM_START {
        let last = reproject_impulse(axes);
        accumulated = JointImpulse();
        replace_joint_impulse(last);
        scale_impulses(f32(params.warm_start != 0u || moves > 0u));
    } else if (joint_flags & BREAKABLE) != 0u && joints[index].status == BROKEN {
        // A broken joint takes its impulse back in the solve iteration, since warm starting has repeated it.
        scale_impulses(f32(iteration_kind != SOLVE));
    } else {
        solve_rows(index, joint_flags, axes, a, b);
        if (joint_flags & BREAKABLE) != 0u {
            clamp_to_break_limit(index, joint_flags, axes, moves - u32(iteration_kind == RELAX));
        }
    }

    let is_bounded = velocities_are_bounded();
    if !is_bounded {
        accumulated = JointImpulse();
        drive_impulses = vec3f(0);
        transmission.passive_impulse = vec3f(0);
        transmission.friction_impulse = vec3f(0);
        transmission.rotor_speed = to_array(vec3f(0));
        mark_either_diverged(a, b);
    } else if (iteration_flags & ENDS_SUBSTEP) != 0u {
        let angular = angular_impulse(axes, accumulated.impulse, accumulated.moment_b, drive_impulses);
        let axial = drive_impulses.x + drive_impulses.y;
        request_more_inertia(index, inertia_for_load(index, accumulated.impulse, angular, axial));
    }

    joints[index].impulse = accumulated.impulse;
    joints[index].moment_a = accumulated.moment_a;
    joints[index].moment_b = accumulated.moment_b;
    if has_drives(joint_flags) {
        joints[index].drive_impulse = drive_impulses.x;
        joints[index].limit_impulse = drive_impulses.y;
        joints[index].cone_impulse = drive_impulses.z;
    }
    if transmits(joint_flags, PASSIVE | PD_MOTOR) {
        store_transmission(index);
    }
    return is_bounded;
}

// The angular impulse about the anchor, projected onto the axes about which the joint can now exert one.
fn angular_impulse(axes: JointAxes, impulse: vec3f, moment_b: vec3f, drives: vec3f) -> vec3f {
    let constrained = axes.constrained_about * ((moment_b - cross(axes.lever_b, impulse)) * axes.constrained_about);
    return constrained + axes.free.about * (drives.x + drives.y) + axes.swing.about * drives.z + ball_resistance;
}

// Projects the accumulated impulse onto the current rows. The bodies have moved since it was found, and the stale
// impulse would brake or drive a motion that is free.
fn reproject_impulse(axes: JointAxes) -> JointImpulse {
    let constrained = axes.constrained_along * (accumulated.impulse * axes.constrained_along);
    let impulse = constrained + axes.free.along * (drive_impulses.x + drive_impulses.y);
    let angular = angular_impulse(axes, accumulated.impulse, accumulated.moment_b, drive_impulses);
    return JointImpulse(impulse, cross(axes.lever_a, impulse) + angular, cross(axes.lever_b, impulse) + angular);
}

// λ ← (1 − s) λ, for the equality rows alone. If they yielded to a drive's load too, and the drive not to theirs, a
// loop of loads could gain energy.
fn apply_softness(axes: JointAxes) {
    let free = drive_impulses.x + drive_impulses.y;
    let along = axes.free.along * free;
    let about = axes.free.about * free + axes.swing.about * drive_impulses.z + ball_resistance;
    let moment_a = accumulated.moment_a - cross(axes.lever_a, along) - about;
    let moment_b = accumulated.moment_b - cross(axes.lever_b, along) - about;
    apply_joint_impulse(new_row(accumulated.impulse - along, moment_a, moment_b), -joint_softness());
}

fn scale_impulses(share: f32) {
    replace_joint_impulse(
        JointImpulse(accumulated.impulse * share, accumulated.moment_a * share, accumulated.moment_b * share)
    );
    drive_impulses *= share;
    ball_resistance *= share;
    transmission.passive_impulse *= share;
    transmission.friction_impulse *= share;
}

// The cap on the linear bias: `max_push_speed` + 2 γ |λ|. Softness lets the joint open at γ |λ|, so a cap below that
// would let a loaded joint creep apart for ever.
fn max_bias_speed(axes: JointAxes) -> f32 {
    let softness = joint_softness();
    let inverse_effective_mass =
        inverse_effective_mass_of(joint_row(axes, unit_or(accumulated.impulse, vec3f(0)), vec3f(0), 0.0).row);
    return params.max_push_speed
        + 2.0 * softness / (1.0 - softness) * inverse_effective_mass * magnitude(accumulated.impulse);
}

struct BiasVelocity {
    velocity: vec3f,
    angular_velocity: vec3f,
}

// The rate at which an error is corrected: min(ρ, ρ × recovery factor + γ |λ| / |C|). `load_velocity` is K λ.
fn correction_rate(error: vec3f, load_velocity: vec3f) -> f32 {
    let explained = joint_softness() / (1.0 - joint_softness()) * magnitude(load_velocity) / max(length(error), 1e-20);
    return min(joint_bias_rate(), joint_bias_rate() * recovery_factor() + explained);
}

// The target b of the linear and the angular rows, as two vectors in world axes.
fn bias_velocity_of(axes: JointAxes) -> BiasVelocity {
    let load = new_row(accumulated.impulse, accumulated.moment_a, accumulated.moment_b);
    var velocity = -axes.gap * correction_rate(axes.gap, velocity_per_impulse(load, axes.lever_a, axes.lever_b));
    if length(velocity) > params.max_push_speed {
        velocity = limited(velocity, max_bias_speed(axes));
    }
    let angular_velocity =
        -axes.angular_error * correction_rate(axes.angular_error, load.spin_per_impulse_a + load.spin_per_impulse_b);
    return BiasVelocity(velocity - axes.gap_acceleration * (0.5 * substep()), angular_velocity);
}

// One dynamic body with no locked axis makes all of a joint's rows independent, however much heavier it is than the
// other.
fn is_unlocked_dynamic(slot: u32, side: ConstraintBody) -> bool {
    return side.inverse_mass != 0.0 && (solver_bodies[slot].solver_flags & LOCK_BITS) == 0u;
}

fn choose_rank_tolerance(a: u32, b: u32) {
    let has_unlocked_body = !LOCKS || is_unlocked_dynamic(a, body_a) || is_unlocked_dynamic(b, body_b);
    rank_tolerance = select(RANK_TOLERANCE_WITH_LOCKS, RANK_TOLERANCE, has_unlocked_body);
}

fn solve_rows(index: u32, joint_flags: u32, axes: JointAxes, a: u32, b: u32) {
    choose_rank_tolerance(a, b);
    if iteration_kind == SOLVE {
        replace_joint_impulse(reproject_impulse(axes));
    }
    var bias_velocity = BiasVelocity();
    if iteration_kind == SOLVE {
        bias_velocity = bias_velocity_of(axes);
    }
    let linear = solve_linear_rows(axes, bias_velocity.velocity);
    var angular = RowBlock();
    // Every kind of joint that constrains a rotation uses the last column.
    if any(axes.constrained_about[2] != vec3f(0)) {
        angular = solve_angular_rows(axes, bias_velocity.angular_velocity, linear);
    }
    if iteration_kind == SOLVE {
        apply_softness(axes);
    }
    if has_drives(joint_flags) {
        solve_drives(index, joint_flags, axes, linear, angular);
    }
}

fn solve_drives(index: u32, joint_flags: u32, axes: JointAxes, linear: RowBlock, angular: RowBlock) {
    let joint_params = joints[index].params;
    let is_ball = (joint_flags & JOINT_KIND_BITS) == BALL;
    let plain = drive_of(axes, axes.free, linear, angular);
    let before = vec2f(drive_impulses.x - resistance_of(joint_flags, transmission).w, drive_impulses.y);
    if transmits(joint_flags, PASSIVE | PD_MOTOR) && iteration_kind == SOLVE {
        transmission.start_position = to_array(select(vec3f(plain.position, 0, 0), axes.angular_error, is_ball));
    }
    var drive = plain;
    if transmits(joint_flags, PASSIVE) && is_ball {
        solve_ball_passive(axes, linear);
    } else if transmits(joint_flags, PASSIVE) {
        drive = solve_passive(plain);
    }

    var motor = before.x;
    if (joint_flags & (VELOCITY_MOTOR | POSITION_MOTOR)) != 0u {
        var target_speed = servo_speed(drive, joint_params, joints[index].driven_mass, motor);
        if (joint_flags & VELOCITY_MOTOR) != 0u {
            target_speed = joint_params.speed + motor_position_bias(index, drive, joint_params, motor);
        }
        motor = solve_motor(drive, target_speed, joint_params.max_force, motor);
    } else if transmits(joint_flags, PD_MOTOR) {
        motor = solve_pd(drive, joint_params, plain.mass, motor);
    }
    // A spring's force depends on the position at the substep's start, so a relax iteration leaves it alone.
    if (joint_flags & HAS_SPRING) != 0u && iteration_kind == SOLVE {
        let inverse_mass = solver_bodies[joints[index].a].inverse_mass + solver_bodies[joints[index].b].inverse_mass;
        motor = solve_spring(drive, joint_params, 1.0 / inverse_mass / substep_scale, motor);
    }
    answer_impulse(drive, motor - before.x);
    if (joint_flags & LIMITED) != 0u {
        // A motor that pushes into its own limit cancels in this sum, which leaves the load from outside the joint.
        let load = motor + resistance_of(joint_flags, transmission).w + before.y;
        drive_impulses.y = solve_limits(drive, joint_params.low, joint_params.high, before.y, load);
        answer_impulse(drive, drive_impulses.y - before.y);
    }
    if (joint_flags & HAS_CONE) != 0u {
        let swing = drive_of(axes, axes.swing, linear, angular);
        drive_impulses.z = solve_limits(swing, -NO_LIMIT, joint_params.cone, drive_impulses.z, drive_impulses.z);
    }

    drive_impulses.x = motor + resistance_of(joint_flags, transmission).w;
    ball_resistance = resistance_of(joint_flags, transmission).xyz;
    if transmits(joint_flags, PASSIVE) && (iteration_flags & ENDS_SUBSTEP) != 0u {
        let spin = body_b.angular_velocity - body_a.angular_velocity;
        transmission.rotor_speed = to_array(select(vec3f(speed_along(plain.motion), 0, 0), spin, is_ball));
    }
}

// How much a substep's impulse adds to the magnitude of `sum`, as a fraction of what is left below the break limit.
// Above 1, the joint is overloaded.
fn break_load_ratio(own: vec3f, sum: vec3f, break_limit: f32) -> f32 {
    let max_impulse = break_limit * params.load_time;
    return (magnitude(sum + own) - magnitude(sum))
        / max(max_impulse - magnitude(sum), (1.0 - BREAKING_LOAD) * max_impulse);
}

// Clamps the impulse to the break force and torque, and marks the joint as broken if it reaches either. Without the
// clamp, a weak joint would stop any body before it broke. The load is averaged over an undivided substep, so that the
// substep count does not decide what breaks. `number` is the substep's index within its interval.
fn clamp_to_break_limit(index: u32, joint_flags: u32, axes: JointAxes, number: u32) {
    let joint = &joints[index];
    let earlier = f32(params.interval_start * params.substeps) / f32(WHOLE_STEP);
    if fract(earlier + f32(number) * substep_scale) == 0.0 {
        (*joint).impulse_sum = vec3f(0);
        (*joint).angular_sum = vec3f(0);
    }
    let impulse = accumulated.impulse * substep_scale;
    let angular = angular_impulse(axes, accumulated.impulse, accumulated.moment_b, drive_impulses) * substep_scale;
    let load = max(
        break_load_ratio(impulse, (*joint).impulse_sum, (*joint).params.break_force),
        break_load_ratio(angular, (*joint).angular_sum, (*joint).params.break_torque),
    );
    if (iteration_flags & ENDS_SUBSTEP) != 0u {
        (*joint).impulse_sum += impulse / max(load, 1.0);
        (*joint).angular_sum += angular / max(load, 1.0);
    }
    if load > BREAKING_LOAD {
        scale_impulses(min(1.0 / load, 1.0));
        // The load is final at the substep's end, or for a spring as soon as the bodies move.
        if (iteration_flags & (ENDS_SUBSTEP | select(0u, THEN_MOVE, (joint_flags & HAS_SPRING) != 0u))) != 0u {
            (*joint).status = BROKEN;
        }
    }
}
