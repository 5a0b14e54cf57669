//! What acts along an articulated joint: its motor, passive terms, friction and limits. The CPU reference of
//! `shaders/articulations/joint_law.wgsl`, which has the equations.

use glam::Vec3;

use super::Link;
use super::regimes::{JointTerms, MotorLaw};
use crate::constants::{JointFlags, NO_LIMIT, RIGID_GAIN, Regime, SERVO_GAIN};
use crate::cpu::maths::sign_of;
use crate::layout::{JointLaw, JointParams, Params};

/// The fastest that a joint may approach a limit. One that is past it has to move back.
fn max_approach_speed(gap: f32, params: &Params) -> f32 {
    if gap >= 0.0 {
        gap / params.substep
    } else {
        (gap * params.bias_rate * params.substep_scale()).max(-params.max_push_speed)
    }
}

impl Link {
    fn motor_law(&self, position: f32, params: &Params) -> MotorLaw {
        let (targets, terms, h) = (&self.joint.params, &self.transmission.params, params.substep);
        let (error, most) = (targets.target_position - position, h * targets.max_force);
        let inertia = self.axis_inertia + terms.armature;
        if self.joint.has(JointFlags::PD_MOTOR) {
            let force = terms.motor_force + terms.motor_stiffness * error + terms.motor_damping * targets.speed;
            return MotorLaw {
                impulse: h * force,
                gain: h * terms.motor_damping.max(h * terms.motor_stiffness),
                speed: 0.0,
                most,
            };
        }
        let mut speed = targets.speed;
        if self.joint.has(JointFlags::POSITION_MOTOR) {
            let braking_speed = targets.max_force.sqrt() * (error.abs() / inertia.max(self.joint.driven_mass)).sqrt();
            speed = sign_of(error) * speed.min(braking_speed).min(SERVO_GAIN * error.abs() / params.load_time);
        }
        let rigid = MotorLaw { impulse: 0.0, gain: RIGID_GAIN * inertia, speed, most };
        if self.joint.has(JointFlags::MOTORS) { rigid } else { MotorLaw::default() }
    }

    fn joint_terms(&self, params: &Params) -> JointTerms {
        let (own, h, position) = (&self.transmission.params, params.substep, self.transmission.coordinate(&self.joint));
        let (damping, JointParams { low, high, .. }) = (own.damping.max(h * own.stiffness), self.joint.params);
        let [min_speed, max_speed] = match self.joint.has(JointFlags::LIMITED) {
            true => [-max_approach_speed(position - low, params), max_approach_speed(high - position, params)],
            false => [-NO_LIMIT, NO_LIMIT],
        };
        JointTerms {
            motor: self.motor_law(position, params),
            friction: h * own.friction,
            passive_impulse: -h * (damping * self.start_speed + own.stiffness * (position - own.rest)),
            passive_gain: own.armature + h * damping,
            min_speed,
            max_speed,
        }
    }

    /// The joint's impulse so far, less that of its passive terms.
    fn active_impulse(&self, terms: &JointTerms) -> f32 {
        self.impulse - terms.passive_impulse + terms.passive_gain * (self.speed - self.start_speed)
    }

    /// Solves the joint alone, against its articulated inertia and the load of the last substep.
    fn guess_regime(&self, terms: &JointTerms) -> Regime {
        let (inertia, motor) = (self.axis_inertia + terms.passive_gain, &terms.motor);
        let free_speed = self.speed - self.active_impulse(terms) / inertia;
        let holding = -inertia * free_speed - motor.at(0.0);
        let (friction, is_stuck) = (holding.clamp(-terms.friction, terms.friction), holding.abs() < terms.friction);
        let wanted = motor.unclamped_at(free_speed + friction / inertia) / (1.0 + motor.gain / inertia);
        let speed =
            if is_stuck { 0.0 } else { free_speed + (friction + wanted.clamp(-motor.most, motor.most)) / inertia };
        match speed {
            _ if speed < terms.min_speed => Regime::AT_LOWER_LIMIT,
            _ if speed > terms.max_speed => Regime::AT_UPPER_LIMIT,
            _ if is_stuck => Regime::STUCK,
            _ => Regime::SLIPS_BACK.when(friction > 0.0) | motor.saturation_by(wanted),
        }
    }

    /// Gives the joint the law of a regime: the one that it has, or with `guesses` the first of a substep.
    pub(super) fn renew_law(&mut self, guesses: bool, params: &Params) {
        let terms = self.joint_terms(params);
        let regime = if guesses { self.guess_regime(&terms) } else { self.law.regime };
        self.impulse *= f32::from(!guesses);
        let JointTerms { ref motor, passive_impulse, passive_gain, min_speed, max_speed, .. } = terms;
        let law = JointLaw { regime, min_speed, max_speed, passive_impulse, passive_gain, ..JointLaw::default() };
        if regime.intersects(Regime::HELD_JOINT) {
            let speed = terms.held_speed(regime);
            return self.law = self.held_at(speed, JointLaw { motor_impulse: motor.at(speed), ..law });
        }
        let friction = terms.friction_if(regime.intersects(Regime::SLIPS_BACK));
        let (impulse, gain) = match regime & Regime::SATURATED {
            Regime::AT_MAX_FORCE => (motor.most, 0.0),
            Regime::AT_MIN_FORCE => (-motor.most, 0.0),
            _ => (motor.unclamped_at(self.speed), motor.gain),
        };
        let (residual, [min_speed, max_speed]) =
            (friction + impulse - self.active_impulse(&terms), terms.speeds_within(regime));
        let passive_impulse = passive_impulse + friction;
        self.law = JointLaw { gain: passive_gain + gain, residual, min_speed, max_speed, passive_impulse, ..law };
    }

    /// Moves on to the next regime if the joint has left its own, and returns whether it has. Unless it `may_give_way`,
    /// that can only be a stiffer one.
    pub(super) fn update_regime(&mut self, may_give_way: bool, params: &Params) -> bool {
        let JointLaw { regime, min_speed, max_speed, .. } = self.law;
        let has_crossed = !regime.intersects(Regime::HELD_JOINT) && (self.speed < min_speed || self.speed > max_speed);
        if has_crossed {
            let terms = self.joint_terms(params);
            self.law.regime = terms.regime_beyond(regime, self.speed < min_speed);
        } else if may_give_way {
            let terms = self.joint_terms(params);
            self.law.regime = terms.regime_under(regime, self.active_impulse(&terms));
        }
        self.law.regime != regime
    }

    fn passive_impulse_under(&self, law: &JointLaw) -> f32 {
        law.passive_impulse - law.passive_gain * (self.speed - self.start_speed)
    }

    fn held_at(&self, speed: f32, law: JointLaw) -> JointLaw {
        let gain = RIGID_GAIN * (self.axis_inertia + law.passive_gain);
        JointLaw { gain, residual: gain * (speed - self.speed), ..law }
    }

    /// Takes back the speed with which a joint was pushed back within its limits.
    pub(super) fn relax_limit(&mut self) {
        let JointLaw { regime, min_speed, max_speed, .. } = self.law;
        if regime == Regime::AT_LOWER_LIMIT && min_speed > 0.0 || regime == Regime::AT_UPPER_LIMIT && max_speed < 0.0 {
            self.law = self.held_at(0.0, self.law);
        }
    }

    /// Writes the joint's speed and impulses into its records, as those of an undivided substep.
    pub(super) fn record_joint(&mut self, params: &Params) {
        let (law, scale, passive) = (self.law, params.substep_scale().recip(), self.passive_impulse_under(&self.law));
        let is_held = law.regime.intersects(Regime::HELD_JOINT);
        let motor = if is_held { law.motor_impulse } else { self.impulse - passive };
        let limit = if law.regime.intersects(Regime::AT_LIMIT) { self.impulse - passive - motor } else { 0.0 };
        (self.joint.drive_impulse, self.joint.limit_impulse) = ((self.impulse - limit) * scale, limit * scale);
        self.transmission.passive_impulse =
            Vec3::X * (if law.regime == Regime::STUCK { self.impulse - motor } else { passive } * scale);
        self.transmission.rotor_speed = Vec3::X * self.speed;
        let arm = if self.member.is_some() { -(self.rotation * self.joint.anchor_b) } else { Vec3::ZERO };
        self.joint.impulse = (self.reaction.linear * scale).into();
        self.joint.torque = (self.reaction.at_parent(arm.into()).angular / params.substep).into();
    }
}
