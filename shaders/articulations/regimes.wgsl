// The regimes of an articulated joint, and how it passes from one to the next, by an active-set method. The tree is
// solved with a guess for each joint. A joint whose speed has then left its regime takes the stiffer one at that end,
// and one that has had more impulse than it can give gives way. This repeats until none changes.
//
// No regime is skipped, since a light link would otherwise swing between the two ends of its motor's range. The last
// rounds only stiffen, which has to end, and leaves no force that pushes the wrong way.

import package::constants::{
    AT_LOWER_LIMIT, AT_MAX_FORCE, AT_MIN_FORCE, AT_UPPER_LIMIT, HELD_JOINT, NO_LIMIT, SATURATED, SLIPS_BACK, STUCK,
};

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

fn saturation_by(motor: MotorLaw, impulse: f32) -> u32 {
    return select(0u, AT_MAX_FORCE, impulse > motor.most) | select(0u, AT_MIN_FORCE, impulse < -motor.most);
}

// The speed at which the motor, unclamped, gives this impulse.
fn speed_for_impulse(motor: MotorLaw, impulse: f32) -> f32 {
    let excess = motor.impulse - impulse;
    if abs(excess) / NO_LIMIT >= motor.gain {
        return select(NO_LIMIT, -NO_LIMIT, excess < 0.0);
    }
    return motor.speed + excess / motor.gain;
}

// All that acts along a joint in one substep, as impulses.
struct JointTerms {
    motor: MotorLaw,
    friction: f32,
    // The passive terms' impulse at the speed that the substep began with, and what each unit gained takes from it.
    passive_impulse: f32,
    passive_gain: f32,
    // The speeds that take the joint to its limits.
    min_speed: f32,
    max_speed: f32,
}

fn friction_if(terms: JointTerms, slips_back: bool) -> f32 {
    return select(-terms.friction, terms.friction, slips_back);
}

fn held_speed(terms: JointTerms, regime: u32) -> f32 {
    return select(select(0.0, terms.max_speed, regime == AT_UPPER_LIMIT), terms.min_speed, regime == AT_LOWER_LIMIT);
}

// The speeds between which a joint that moves stays in its regime, or needs none that is stiffer.
fn speeds_within(terms: JointTerms, regime: u32) -> vec2f {
    var ends = vec2f(terms.min_speed, terms.max_speed);
    if terms.friction > 0.0 {
        ends = select(vec2f(max(ends.x, 0.0), ends.y), vec2f(ends.x, min(ends.y, 0.0)), (regime & SLIPS_BACK) != 0u);
    }
    if (regime & AT_MAX_FORCE) != 0u {
        ends.y = min(ends.y, speed_for_impulse(terms.motor, terms.motor.most));
    } else if (regime & AT_MIN_FORCE) != 0u {
        ends.x = max(ends.x, speed_for_impulse(terms.motor, -terms.motor.most));
    }
    return ends;
}

// The regime at the lower or the upper end of those speeds.
fn regime_beyond(terms: JointTerms, regime: u32, is_lower: bool) -> u32 {
    let ends = speeds_within(terms, regime);
    let end = select(ends.y, ends.x, is_lower);
    if end == select(terms.max_speed, terms.min_speed, is_lower) {
        return select(AT_UPPER_LIMIT, AT_LOWER_LIMIT, is_lower);
    }
    let sticks = end == 0.0 && terms.friction > 0.0 && is_lower != ((regime & SLIPS_BACK) != 0u);
    return select(regime & ~SATURATED, STUCK, sticks);
}

// The regime to which a joint gives way if this impulse, beside that of its passive terms, is more than it can give.
fn regime_under(terms: JointTerms, regime: u32, impulse: f32) -> u32 {
    if (regime & HELD_JOINT) == 0u {
        let saturation = saturation_by(terms.motor, impulse - friction_if(terms, (regime & SLIPS_BACK) != 0u));
        return regime | select(saturation, 0u, (regime & SATURATED) != 0u || terms.motor.gain == 0.0);
    }
    let speed = held_speed(terms, regime);
    let excess = impulse - clamped_impulse(terms.motor, speed);
    let slows = regime != AT_LOWER_LIMIT && excess > friction_if(terms, speed <= 0.0);
    let speeds_up = regime != AT_UPPER_LIMIT && excess < friction_if(terms, speed < 0.0);
    if (!slows && !speeds_up) || terms.min_speed >= terms.max_speed {
        return regime;
    }
    let slips_back = select((speed < 0.0), (speed <= 0.0), slows) && terms.friction > 0.0;
    return select(0u, SLIPS_BACK, slips_back) | saturation_by(terms.motor, unclamped_impulse(terms.motor, speed));
}
