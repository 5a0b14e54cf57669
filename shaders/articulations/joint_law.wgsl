// What acts along an articulated joint. Over a substep h that takes its speed from w₀ to w, the impulse is the sum of
//
//   passive   −a (w − w₀) − h c w − h k (q + h w − q_rest)       for the armature a, damping c and stiffness k
//   motor     h (F + k_p (q* − q − h w) + k_d (w* − w))           within ± h F_max; other motors prescribe w
//   friction  −h μ sign(w), or whatever within that keeps w = 0
//   limits    whatever keeps q + h w between them
//
// That is piecewise linear in w. On each piece, or regime, its slope goes on the diagonal of the mass matrix, so any
// gain is stable and a limit is exact. `regimes.wgsl` searches for the regimes.

import package::articulations::regimes::{
    JointTerms, MotorLaw, clamped_impulse, friction_if, held_speed, regime_beyond, regime_under, saturation_by,
    speeds_within, unclamped_impulse,
};
import package::articulations::spatial::at_parent;
import package::common::bindings::{joints, links, params};
import package::common::maths::{rotate, sign_of};
import package::constants::{
    AT_LIMIT, AT_LOWER_LIMIT, AT_MIN_FORCE, AT_UPPER_LIMIT, HAS_MASS, HELD_JOINT, LIMITED, MOTORS, NO_LIMIT, PD_MOTOR,
    POSITION_MOTOR, RIGID_GAIN, SATURATED, SERVO_GAIN, SLIPS_BACK, STUCK,
};
import package::joints::transmission::{coordinate_of, set_joint_speed, set_passive_impulse, transmission_params_of};
import package::layout::{JointLaw, TransmissionParams};
import package::substeps::division::{substep, substep_scale};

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

fn joint_terms_of(link: u32) -> JointTerms {
    let index = links[link].joint;
    let own = transmission_params_of(index);
    let h = substep();
    let position = coordinate_of(index);
    let damping = own.damping + h * own.stiffness;
    var terms = JointTerms(
        motor_law_of(index, own, position, links[link].axis_inertia + own.armature), h * own.friction,
        -h * (damping * links[link].start_speed + own.stiffness * (position - own.rest)), own.armature + h * damping,
        -NO_LIMIT, NO_LIMIT,
    );
    if (joints[index].flags & LIMITED) != 0u {
        terms.min_speed = -max_speed_towards_limit(position - joints[index].params.low);
        terms.max_speed = max_speed_towards_limit(joints[index].params.high - position);
    }
    return terms;
}

// The joint's impulse so far, less that of its passive terms.
fn active_impulse_of(link: u32, terms: JointTerms) -> f32 {
    let gained = links[link].speed - links[link].start_speed;
    return links[link].impulse - terms.passive_impulse + terms.passive_gain * gained;
}

// Solves the joint alone, against its articulated inertia and the load of the last substep.
fn guess_regime(link: u32, terms: JointTerms) -> u32 {
    let motor = terms.motor;
    let inertia = links[link].axis_inertia + terms.passive_gain;
    let free_speed = links[link].speed - active_impulse_of(link, terms) / inertia;
    let holding = -inertia * free_speed - clamped_impulse(motor, 0.0);
    let friction = clamp(holding, -terms.friction, terms.friction);
    let is_stuck = abs(holding) < terms.friction;
    let wanted = unclamped_impulse(motor, free_speed + friction / inertia) / (1.0 + motor.gain / inertia);
    let speed = select(free_speed + (friction + clamp(wanted, -motor.most, motor.most)) / inertia, 0.0, is_stuck);
    if speed < terms.min_speed || speed > terms.max_speed {
        return select(AT_UPPER_LIMIT, AT_LOWER_LIMIT, speed < terms.min_speed);
    }
    return select(select(0u, SLIPS_BACK, friction > 0.0) | saturation_by(motor, wanted), STUCK, is_stuck);
}

// Gives the joint the law of a regime: the one that it has, or with `guesses` the first of a substep.
fn renew_law(link: u32, guesses: bool) {
    let terms = joint_terms_of(link);
    var regime = links[link].law.regime;
    if guesses {
        regime = guess_regime(link, terms);
        links[link].impulse = 0.0;
    }
    var law = JointLaw(regime, 0, 0, terms.min_speed, terms.max_speed, terms.passive_impulse, terms.passive_gain, 0);
    if (regime & HELD_JOINT) != 0u {
        law.held_impulse = clamped_impulse(terms.motor, held_speed(terms, regime));
        links[link].law = held_at(held_speed(terms, regime), law, link);
        return;
    }
    let friction = friction_if(terms, (regime & SLIPS_BACK) != 0u);
    let is_saturated = (regime & SATURATED) != 0u;
    let most = select(terms.motor.most, -terms.motor.most, (regime & AT_MIN_FORCE) != 0u);
    let impulse = select(unclamped_impulse(terms.motor, links[link].speed), most, is_saturated);
    law.gain = terms.passive_gain + select(terms.motor.gain, 0.0, is_saturated);
    law.residual = friction + impulse - active_impulse_of(link, terms);
    law.min_speed = speeds_within(terms, regime).x;
    law.max_speed = speeds_within(terms, regime).y;
    law.passive_impulse += friction;
    links[link].law = law;
}

// Moves on to the next regime if the joint has left its own, and returns whether it has. Unless it `may_give_way`, that
// can only be a stiffer one.
fn update_regime(link: u32, may_give_way: bool) -> bool {
    let regime = links[link].law.regime;
    let is_lower = links[link].speed < links[link].law.min_speed;
    let has_crossed = (regime & HELD_JOINT) == 0u && (is_lower || links[link].speed > links[link].law.max_speed);
    if !has_crossed && !may_give_way {
        return false;
    }
    let terms = joint_terms_of(link);
    let loosened = regime_under(terms, regime, active_impulse_of(link, terms));
    let next = select(loosened, regime_beyond(terms, regime, is_lower), has_crossed);
    links[link].law.regime = next;
    return next != regime;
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
    let motor = select(impulse - passive, law.held_impulse, (law.regime & HELD_JOINT) != 0u);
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
