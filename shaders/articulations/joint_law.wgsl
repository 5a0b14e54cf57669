// What acts along an articulated joint. Over a substep h that takes its speed from w₀ to w, the impulse is the sum of
//
//   passive   −a (w − w₀) − h k (q − q_rest) − h max(c, h k) w    for the armature a, damping c and stiffness k
//   motor     h (F + k_p (q* − q) + k_d w* − max(k_d, h k_p) w)   within ± h F_max; other motors prescribe w
//   friction  −h μ sign(w), or whatever within that keeps w = 0
//   limits    whatever keeps q + h w between them
//
// A spring that is taken at the end of the substep is stable at any stiffness, and acts as a damper of h k besides.
// Where the joint has that much damping already, none is added, and the spring does not lag.
//
// The sum is piecewise linear in w. On each piece, or regime, its slope goes on the diagonal of the mass matrix, so
// any gain is stable and a limit is exact. `regimes.wgsl` searches for the regimes.

import package::articulations::regimes::{
    JointTerms, MotorLaw, clamped_impulse, friction_if, held_speed, regime_beyond, regime_under, saturation_by,
    speeds_within, unclamped_impulse,
};
import package::common::bindings::{joints, links, params};
import package::common::maths::sign_of;
import package::constants::{
    AT_LIMIT, AT_LOWER_LIMIT, AT_MIN_FORCE, AT_UPPER_LIMIT, HELD_JOINT, LIMITED, MOTORS, NO_LIMIT, PASSIVE, PD_MOTOR,
    POSITION_MOTOR, RIGID_GAIN, SATURATED, SERVO_GAIN, SLIPS_BACK, STUCK,
};
import package::joints::transmission::{coordinate_of, set_joint_speed, set_passive_impulse, transmission_params_of};
import package::layout::{JointLaw, TransmissionParams};
import package::substeps::division::{substep, substep_scale};

// How far a joint has got in the substep: its speed now and at the start, and its impulse along its axis.
struct JointProgress {
    speed: f32,
    start_speed: f32,
    impulse: f32,
}

fn joint_progress_of(link: u32) -> JointProgress {
    return JointProgress(links[link].speed, links[link].start_speed, links[link].impulse);
}

fn motor_law_of(index: u32, flags: u32, position: f32, inertia: f32) -> MotorLaw {
    let joint = &joints[index];
    if (flags & MOTORS) == 0u {
        return MotorLaw();
    }
    let h = substep();
    let error = (*joint).params.target_position - position;
    let max_force = (*joint).params.max_force;
    var speed = (*joint).params.speed;
    if (flags & PD_MOTOR) != 0u {
        let terms = transmission_params_of(index);
        let force = terms.motor_force + terms.motor_stiffness * error + terms.motor_damping * speed;
        return MotorLaw(h * force, h * max(terms.motor_damping, h * terms.motor_stiffness), 0.0, h * max_force);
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

fn joint_terms_of(index: u32, axis_inertia: f32, start_speed: f32) -> JointTerms {
    let flags = joints[index].flags;
    var own = TransmissionParams();
    if (flags & PASSIVE) != 0u {
        own = transmission_params_of(index);
    }
    let h = substep();
    let position = coordinate_of(index);
    let damping = max(own.damping, h * own.stiffness);
    var terms = JointTerms(
        motor_law_of(index, flags, position, axis_inertia + own.armature), h * own.friction,
        -h * (damping * start_speed + own.stiffness * (position - own.rest)), own.armature + h * damping, -NO_LIMIT,
        NO_LIMIT,
    );
    if (flags & LIMITED) != 0u {
        terms.min_speed = -max_speed_towards_limit(position - joints[index].params.low);
        terms.max_speed = max_speed_towards_limit(joints[index].params.high - position);
    }
    return terms;
}

// The joint's impulse so far, less that of its passive terms.
fn active_impulse_of(now: JointProgress, terms: JointTerms) -> f32 {
    return now.impulse - terms.passive_impulse + terms.passive_gain * (now.speed - now.start_speed);
}

// The impulse of friction and the passive terms.
fn passive_impulse_under(law: JointLaw, now: JointProgress) -> f32 {
    return law.passive_impulse - law.passive_gain * (now.speed - now.start_speed);
}

// Solves the joint alone, against its articulated inertia and the load of the last substep.
fn guess_regime(now: JointProgress, terms: JointTerms, axis_inertia: f32) -> u32 {
    let motor = terms.motor;
    let inertia = axis_inertia + terms.passive_gain;
    let free_speed = now.speed - active_impulse_of(now, terms) / inertia;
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

// Returns the law of a regime: the one that the joint has, or with `guesses` the first of a substep.
fn renew_law(link: u32, axis_inertia: f32, guesses: bool) -> JointLaw {
    var now = joint_progress_of(link);
    let terms = joint_terms_of(links[link].joint, axis_inertia, now.start_speed);
    var regime = links[link].law.regime;
    if guesses {
        regime = guess_regime(now, terms, axis_inertia);
        now.impulse = 0.0;
        links[link].impulse = 0.0;
    }
    var law = JointLaw(regime, 0, 0, terms.min_speed, terms.max_speed, terms.passive_impulse, terms.passive_gain, 0);
    if (regime & HELD_JOINT) != 0u {
        law.motor_impulse = clamped_impulse(terms.motor, held_speed(terms, regime));
        law.gain = RIGID_GAIN * (axis_inertia + terms.passive_gain);
        law.residual = law.gain * (held_speed(terms, regime) - now.speed);
        return law;
    }
    let friction = friction_if(terms, (regime & SLIPS_BACK) != 0u);
    let is_saturated = (regime & SATURATED) != 0u;
    let most = select(terms.motor.most, -terms.motor.most, (regime & AT_MIN_FORCE) != 0u);
    let impulse = select(unclamped_impulse(terms.motor, now.speed), most, is_saturated);
    law.gain = terms.passive_gain + select(terms.motor.gain, 0.0, is_saturated);
    law.residual = friction + impulse - active_impulse_of(now, terms);
    law.min_speed = speeds_within(terms, regime).x;
    law.max_speed = speeds_within(terms, regime).y;
    law.passive_impulse += friction;
    law.motor_impulse = select(terms.motor.most, NO_LIMIT, is_saturated || terms.motor.gain == 0.0);
    return law;
}

// Moves on to the next regime if the joint has left its own, and returns whether it has. Unless it `may_give_way`, that
// can only be a stiffer one. The law alone shows that most joints have not.
fn update_regime(link: u32, may_give_way: bool) -> bool {
    let law = links[link].law;
    let now = joint_progress_of(link);
    let is_held = (law.regime & HELD_JOINT) != 0u;
    let is_lower = now.speed < law.min_speed;
    let has_crossed = !is_held & (is_lower | (now.speed > law.max_speed));
    let is_loaded = is_held | (abs(now.impulse - passive_impulse_under(law, now)) > law.motor_impulse);
    if !(has_crossed | (may_give_way & is_loaded)) {
        return false;
    }
    let terms = joint_terms_of(links[link].joint, links[link].axis_inertia, now.start_speed);
    let loosened = regime_under(terms, law.regime, active_impulse_of(now, terms));
    let next = select(loosened, regime_beyond(terms, law.regime, is_lower), has_crossed);
    links[link].law.regime = next;
    return next != law.regime;
}

// Takes back the speed with which a joint was pushed back within its limits.
fn relax_limit(link: u32) {
    let law = &links[link].law;
    let regime = (*law).regime;
    if (regime & AT_LIMIT) != 0u {
        if select(-(*law).max_speed, (*law).min_speed, regime == AT_LOWER_LIMIT) > 0.0 {
            (*law).residual = -(*law).gain * links[link].speed;
        }
    }
}

// Writes the joint's speed and impulses into its records, as those of an undivided substep. `reaction` is the impulse
// that it has given its link, about its anchor.
fn record_joint(link: u32, reaction: mat2x3f) {
    let index = links[link].joint;
    let law = links[link].law;
    let now = joint_progress_of(link);
    let passive = passive_impulse_under(law, now);
    let motor = select(now.impulse - passive, law.motor_impulse, (law.regime & HELD_JOINT) != 0u);
    let limit = select(0.0, now.impulse - passive - motor, (law.regime & AT_LIMIT) != 0u);
    joints[index].drive_impulse = (now.impulse - limit) / substep_scale;
    joints[index].limit_impulse = limit / substep_scale;
    set_passive_impulse(index, select(passive, now.impulse - motor, law.regime == STUCK) / substep_scale);
    set_joint_speed(index, now.speed);
    joints[index].impulse = reaction[1] / substep_scale;
    joints[index].torque = reaction[0] / substep();
}
