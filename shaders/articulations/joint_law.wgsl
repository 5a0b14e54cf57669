// What acts along an articulated joint. Over a substep h that takes its speed from w₀ to w, the impulse is the sum of
//
//   passive   −a (w − w₀) − h c w − h k (q + h w − q_rest)       for the armature a, damping c and stiffness k
//   motor     h (F + k_p (q* − q − h w) + k_d (w* − w))           within ± h F_max; other motors prescribe w
//   friction  −h μ sign(w), or whatever within that keeps w = 0
//   limits    whatever keeps q + h w between them
//
// That is piecewise linear in w. On each piece, or regime, its slope goes on the diagonal of the mass matrix, so any
// gain is stable and a limit is exact. The regimes are found as in a primal-dual active-set method: each joint is
// solved alone against its articulated inertia, the tree is solved with those regimes, and this repeats until none
// changes.

import package::articulations::spatial::at_parent;
import package::common::bindings::{joints, links, params};
import package::common::maths::{rotate, sign_of};
import package::constants::{
    AT_LIMIT, AT_LOWER_LIMIT, AT_MAX_FORCE, AT_MIN_FORCE, AT_UPPER_LIMIT, HAS_MASS, LIMITED, MOTORS, NO_LIMIT, PD_MOTOR,
    POSITION_MOTOR, RIGID_GAIN, SERVO_GAIN, SLIPS_BACK, STUCK,
};
import package::joints::transmission::{coordinate_of, set_joint_speed, set_passive_impulse, transmission_params_of};
import package::layout::{JointLaw, TransmissionParams};
import package::substeps::division::{substep, substep_scale};

// A motor's impulse at the speed w is `impulse − gain (w − speed)`, within ±`most`.
struct MotorLaw {
    impulse: f32,
    gain: f32,
    speed: f32,
    most: f32,
}

fn unclamped_impulse(motor: MotorLaw, speed: f32) -> f32 {
    return motor.impulse - motor.gain * (speed - motor.speed);
}

fn clamped_impulse(motor: MotorLaw, speed: f32) -> f32 {
    return clamp(unclamped_impulse(motor, speed), -motor.most, motor.most);
}

fn motor_law_of(index: u32, terms: TransmissionParams, position: f32, inertia: f32) -> MotorLaw {
    let joint = &joints[index];
    let flags = (*joint).flags;
    if (flags & MOTORS) == 0u {
        return MotorLaw();
    }
    let h = substep();
    let error = (*joint).params.target_position - position;
    let max_force = (*joint).params.max_force;
    var speed = (*joint).params.speed;
    if (flags & PD_MOTOR) != 0u {
        let force = terms.motor_force + terms.motor_stiffness * error + terms.motor_damping * speed;
        return MotorLaw(h * force, h * (terms.motor_damping + h * terms.motor_stiffness), 0.0, h * max_force);
    }
    if (flags & POSITION_MOTOR) != 0u {
        let braking_speed = sqrt(max_force) * sqrt(abs(error) / max(inertia, (*joint).driven_mass));
        speed = sign_of(error) * min(min(speed, braking_speed), SERVO_GAIN * abs(error) / params.load_time);
    }
    return MotorLaw(0.0, RIGID_GAIN * inertia, speed, h * max_force);
}

// The fastest that a joint may approach a limit. One that is past it has to move back.
fn max_speed_towards_limit(gap: f32) -> f32 {
    return select(max(gap * params.bias_rate, -params.max_push_speed), gap / substep(), gap >= 0.0);
}

fn passive_impulse_under(law: JointLaw, link: u32) -> f32 {
    return law.passive_impulse - law.passive_gain * (links[link].speed - links[link].start_speed);
}

fn held_at(speed: f32, law: JointLaw, link: u32) -> JointLaw {
    var held = law;
    held.gain = RIGID_GAIN * (links[link].axis_inertia + law.passive_gain);
    held.residual = held.gain * (speed - links[link].speed);
    return held;
}

fn limit_regime(speed: f32, law: JointLaw) -> u32 {
    return select(AT_UPPER_LIMIT, AT_LOWER_LIMIT, speed < law.min_speed);
}

// Solves the joint alone, against its articulated inertia, and returns the law of the regime that it ends in.
fn choose_law(link: u32) -> JointLaw {
    let index = links[link].joint;
    let terms = transmission_params_of(index);
    let h = substep();
    let position = coordinate_of(index);
    let axis_inertia = links[link].axis_inertia;
    let motor = motor_law_of(index, terms, position, axis_inertia + terms.armature);
    let damping = terms.damping + h * terms.stiffness;
    let start_impulse = -h * (damping * links[link].start_speed + terms.stiffness * (position - terms.rest));
    var law = JointLaw(0u, 0.0, 0.0, -NO_LIMIT, NO_LIMIT, start_impulse, terms.armature + h * damping, 0.0);
    if (joints[index].flags & LIMITED) != 0u {
        law.min_speed = -max_speed_towards_limit(position - joints[index].params.low);
        law.max_speed = max_speed_towards_limit(joints[index].params.high - position);
    }
    let inertia = axis_inertia + law.passive_gain;
    let unbalanced = passive_impulse_under(law, link) - links[link].impulse;
    let present = links[link].speed;
    let free_speed = present + unbalanced / inertia;
    let holding = -inertia * free_speed - clamped_impulse(motor, 0.0);
    let friction = clamp(holding, -h * terms.friction, h * terms.friction);
    let is_stuck = abs(holding) < h * terms.friction;
    let wanted = unclamped_impulse(motor, free_speed + friction / inertia) / (1.0 + motor.gain / inertia);
    let driven = clamp(wanted, -motor.most, motor.most);
    let speed = select(free_speed + (friction + driven) / inertia, 0.0, is_stuck);
    let allowed = min(max(speed, law.min_speed), law.max_speed);
    if allowed != speed || is_stuck {
        law.regime = select(limit_regime(speed, law), STUCK, allowed == speed);
        law.held_impulse = clamped_impulse(motor, allowed);
        return held_at(allowed, law, link);
    }
    law.regime = select(0u, SLIPS_BACK, friction > 0.0) | select(0u, AT_MAX_FORCE, wanted > motor.most)
        | select(0u, AT_MIN_FORCE, wanted < -motor.most);
    law.passive_impulse += friction;
    law.gain = law.passive_gain + select(0.0, motor.gain, driven == wanted);
    law.residual = unbalanced + friction + select(driven, unclamped_impulse(motor, present), driven == wanted);
    return law;
}

// Holds a joint that contacts have driven towards a limit. Returns whether it had to.
fn stop_at_limit(link: u32) -> bool {
    let speed = links[link].speed;
    let allowed = min(max(speed, links[link].law.min_speed), links[link].law.max_speed);
    if allowed == speed || (links[link].law.regime & (AT_LIMIT | STUCK)) != 0u {
        return false;
    }
    var law = links[link].law;
    law.regime = limit_regime(speed, law);
    law.held_impulse = links[link].impulse - passive_impulse_under(law, link);
    links[link].law = held_at(allowed, law, link);
    return true;
}

// Takes back the speed with which a joint was pushed back within its limits.
fn relax_limit(link: u32) {
    let law = &links[link].law;
    if ((*law).regime == AT_LOWER_LIMIT && (*law).min_speed > 0.0)
        || ((*law).regime == AT_UPPER_LIMIT && (*law).max_speed < 0.0) {
        (*law).residual = -(*law).gain * links[link].speed;
    }
}

// Writes the joint's speed and impulses into its records, as those of an undivided substep.
fn record_joint(link: u32) {
    let index = links[link].joint;
    let law = links[link].law;
    let impulse = links[link].impulse;
    let passive = passive_impulse_under(law, link);
    let motor = select(impulse - passive, law.held_impulse, (law.regime & (AT_LIMIT | STUCK)) != 0u);
    let limit = select(0.0, impulse - passive - motor, (law.regime & AT_LIMIT) != 0u);
    joints[index].drive_impulse = (impulse - limit) / substep_scale;
    joints[index].limit_impulse = limit / substep_scale;
    set_passive_impulse(index, select(passive, impulse - motor, law.regime == STUCK) / substep_scale);
    set_joint_speed(index, links[link].speed);
    let arm = -rotate(links[link].rotation, joints[index].anchor_b) * f32((links[link].flags & HAS_MASS) != 0u);
    let reaction = at_parent(links[link].reaction, arm);
    joints[index].impulse = reaction[1] / substep_scale;
    joints[index].torque = reaction[0] / substep();
}
