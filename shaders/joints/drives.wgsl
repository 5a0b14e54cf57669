// Limits, motors and springs, which act on a joint's free axis. `axes.wgsl` has the notation. Here p is the free
// coordinate, w = J u its speed, and m = 1 / K the effective mass of its row once that is orthogonal to the equality
// rows. Each `solve_` function returns its new accumulated impulse λ.

import package::common::bindings::{joints, params};
import package::common::maths::sign_of;
import package::constants::{NO_LIMIT, SERVO_GAIN, SOFTNESS_FOR_BIAS, SOLVE, THEN_MOVE};
import package::constraint::body_pair::{Row, body_a, body_b, speed_along};
import package::constraint::context::{iteration_flags, iteration_kind};
import package::joints::axes::{FreeAxis, JointAxes};
import package::joints::rows::{RowBlock, apply_joint_impulse, effective_mass_of, joint_row, orthogonalise_to_block};
import package::joints::softness::{joint_bias_rate, recovery_factor, softness_scale};
import package::joints::transmission::transmission;
import package::layout::JointParams;
import package::substeps::division::{substep, substep_scale};

struct Drive {
    // The row that impulses are applied along. It is orthogonal to the equality rows, so it disturbs none of them.
    row: Row,
    mass: f32,
    // The row before orthogonalisation, which measures w. An impulse along `row` changes both speeds alike.
    motion: Row,
    position: f32,
    moved: f32,
    // The share of an impulse that reaches the bodies. Passive terms take the rest, and add to `mass` (`passive.wgsl`).
    share: f32,
}

fn drive_of(axes: JointAxes, motion: FreeAxis, linear: RowBlock, angular: RowBlock) -> Drive {
    let plain = joint_row(axes, motion.along, motion.about, 0.0);
    let own = orthogonalise_to_block(orthogonalise_to_block(plain, linear), angular);
    return Drive(own.row, effective_mass_of(own), plain.row, motion.position, motion.moved, 1.0);
}

// The change of speed that this impulse makes.
fn speed_change_of(drive: Drive, impulse: f32) -> f32 {
    return impulse / max(drive.mass, 1e-20);
}

// s K λ / ρ: how far the axis gives way under this impulse, with the softness and bias rate of `softness.wgsl`.
fn deflection_of(drive: Drive, load: f32) -> f32 {
    return softness_scale * params.joint_softness_per_bias * speed_change_of(drive, load) * substep();
}

// `max_push_speed`, which for an angle is taken at the radius of gyration.
fn max_correction_speed(drive: Drive) -> f32 {
    let radius = sqrt(drive.mass * (body_a.inverse_mass + body_b.inverse_mass));
    return params.max_push_speed / select(max(radius, 1e-10), 1.0, any(drive.motion.direction != vec3f(0)));
}

// The fastest that the axis may approach a limit that is `gap` ahead and bears the impulse `load`. A positive gap is
// speculative, and allows gap / h. A negative one is corrected at ρ × gap. The deflection under the load adds to both.
// A speed away from the limit is then scaled by `recovery_factor`, and capped.
fn max_approach_speed(drive: Drive, gap: f32, load: f32) -> f32 {
    let rigid = gap * select(joint_bias_rate(), 1.0 / substep(), gap > 0.0);
    let speed = rigid + joint_bias_rate() * deflection_of(drive, max(load, 0.0));
    return max(max(speed, speed * recovery_factor()), -max_correction_speed(drive));
}

// low ≤ p ≤ high, as two one-sided rows that share an accumulated impulse:
//   λ ← max(λ + m (−w_low − w), 0) + min(λ + m (w_high − w), 0)
// where w_low and w_high are from `max_approach_speed`. `load` is what the limit bears from outside the joint.
fn solve_limits(drive: Drive, low: f32, high: f32, before: f32, load: f32) -> f32 {
    let speed = speed_along(drive.motion);
    let lower_impulse = before + (-max_approach_speed(drive, drive.position - low, load) - speed) * drive.mass;
    let upper_impulse = before + (max_approach_speed(drive, high - drive.position, -load) - speed) * drive.mass;
    let impulse = select(0.0, max(lower_impulse, 0.0) + min(upper_impulse, 0.0), drive.mass > 0.0);
    apply_joint_impulse(drive.row, (impulse - before) * drive.share);
    return impulse;
}

// A position motor's target speed for the error ε: sign(ε) min(speed, √(F |ε| / m_d), SERVO_GAIN |ε| / h₀). Here h₀ is
// the undivided substep. The second term is the speed from which half of the motor's force F can stop the driven mass
// m_d within ε.
fn servo_speed(drive: Drive, joint_params: JointParams, driven_mass: f32, load: f32) -> f32 {
    let error = joint_params.target_position - drive.position - deflection_of(drive, load);
    let braking_speed =
        sqrt(joint_params.max_force) * sqrt(abs(error) / max(max(drive.mass * substep_scale, driven_mass), 1e-20));
    return sign_of(error) * min(min(joint_params.speed, braking_speed), SERVO_GAIN * abs(error) / params.load_time);
}

// The bias of a velocity motor. A chain of motors that only matched speeds would oscillate for ever. So each tracks how
// far it has fallen behind, up to its deflection at full force, and corrects that as an equality row does its error.
fn motor_position_bias(index: u32, drive: Drive, joint_params: JointParams, load: f32) -> f32 {
    if iteration_kind != SOLVE {
        return 0.0;
    }
    let limit = deflection_of(drive, min(joint_params.max_force * params.load_time, NO_LIMIT));
    let lag = clamp(joints[index].lag - drive.moved, -limit, limit);
    joints[index].lag =
        lag + drive.moved + select(0.0, joint_params.speed * substep(), (iteration_flags & THEN_MOVE) != 0u);
    return clamp(
        joint_bias_rate() * (lag - deflection_of(drive, load)),
        -max_correction_speed(drive),
        max_correction_speed(drive),
    );
}

// λ ← clamp(λ + m (w_target − w), ±F h₀), where F is the motor's largest force or torque.
fn solve_motor(drive: Drive, target_speed: f32, max_force: f32, before: f32) -> f32 {
    let limit = max_force * params.load_time;
    let impulse = clamp(before + (target_speed - speed_along(drive.motion)) * drive.mass, -limit, limit);
    apply_joint_impulse(drive.row, (impulse - before) * drive.share);
    return impulse;
}

// The impulses of a spring k and a damper c, for each unit of position and of speed, between bodies of the effective
// mass m. They have the look-ahead τ of `solve_spring`. A stiffness beyond what one iteration can carry is capped,
// which leaves the axis as rigid as an equality row. The damping falls with it, so that the time c / k is kept, and
// z has the share of both that is left.
fn implicit_gains(stiffness: f32, damping: f32, mass: f32) -> vec3f {
    let h = substep();
    let wanted = vec2f(stiffness, damping) * params.load_time;
    let most = mass / (softness_scale * SOFTNESS_FOR_BIAS * h);
    let kept = select(1.0, most / max(wanted.x, 1e-30), wanted.x > most);
    let gains = wanted * kept;
    return vec3f(gains.x, gains.y + gains.x * h * (gains.x * h / max(mass + gains.x * h, 1e-30)), kept);
}

// A PD drive with the added force F: λ = clamp(h₀ (F + k (p_target − p₀) + (k τ + c) (w_target − w)), ±F_max h₀). p₀ is
// the position at the start of the substep, and `own_mass` is m without any passive terms. F falls with a capped k,
// or the drive would come to rest elsewhere.
fn solve_pd(drive: Drive, joint_params: JointParams, own_mass: f32, before: f32) -> f32 {
    let terms = transmission.params;
    let gains = implicit_gains(terms.motor_stiffness, terms.motor_damping, own_mass);
    let state = vec2f(transmission.start_position[0], speed_along(drive.motion));
    let errors = vec2f(joint_params.target_position, joint_params.speed) - state;
    let residual = terms.motor_force * params.load_time * gains.z + dot(gains.xy, errors) - before;
    let limit = joint_params.max_force * params.load_time;
    let impulse = clamp(before + residual * (drive.mass / max(drive.mass + gains.y, 1e-30)), -limit, limit);
    apply_joint_impulse(drive.row, (impulse - before) * drive.share);
    return impulse;
}

// A spring and damper that is partly implicit:
//   λ = −h (k (p + τ w − p_rest) + c w), with τ = h k h² / (m + k h²)
// Here w is the speed after the impulse. The look-ahead τ makes the spring stable but also damps it, so τ nears h
// (implicit Euler) only for a stiff spring, and a soft one keeps oscillating. The stiffness is capped at what one
// iteration can carry. k and c are stored for each kilogram of `mass`, the two bodies' reduced mass.
fn solve_spring(drive: Drive, joint_params: JointParams, mass: f32, before: f32) -> f32 {
    let h = substep();
    let stiffness = min(joint_params.stiffness * mass * h, drive.mass / (softness_scale * SOFTNESS_FOR_BIAS * h));
    let look_ahead = h * stiffness * h / max(drive.mass + stiffness * h, 1e-30);
    let damping = stiffness * look_ahead + joint_params.damping * mass * h;
    let residual =
        -stiffness * (drive.position - joint_params.target_position) - damping * speed_along(drive.motion) - before;
    let change = residual * (drive.mass / max(drive.mass + damping, 1e-30));
    apply_joint_impulse(drive.row, change);
    return before + change;
}
