//! What acts along an articulated joint: its motor, passive terms, friction and limits. The CPU reference of
//! `shaders/articulations/joint_law.wgsl`, which has the equations.

use glam::Vec3;

use super::Link;
use crate::constants::{JointFlags, NO_LIMIT, RIGID_GAIN, Regime, SERVO_GAIN};
use crate::cpu::maths::sign_of;
use crate::layout::{JointLaw, Params};

/// A motor's impulse at the speed w is `impulse − gain (w − speed)`, within ±`most`.
#[derive(Default)]
struct MotorLaw {
    impulse: f32,
    gain: f32,
    speed: f32,
    most: f32,
}

impl MotorLaw {
    fn unclamped_at(&self, speed: f32) -> f32 {
        self.impulse - self.gain * (speed - self.speed)
    }

    fn at(&self, speed: f32) -> f32 {
        self.unclamped_at(speed).clamp(-self.most, self.most)
    }
}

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
                gain: h * (terms.motor_damping + h * terms.motor_stiffness),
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

    /// Solves the joint alone, against its articulated inertia, and returns the law of the regime that it ends in.
    pub(super) fn choose_law(&self, params: &Params) -> JointLaw {
        let (terms, h, position) =
            (&self.transmission.params, params.substep, self.transmission.coordinate(&self.joint));
        let (motor, damping) = (self.motor_law(position, params), terms.damping + h * terms.stiffness);
        let mut law = JointLaw {
            min_speed: -NO_LIMIT,
            max_speed: NO_LIMIT,
            passive_impulse: -h * (damping * self.start_speed + terms.stiffness * (position - terms.rest)),
            passive_gain: terms.armature + h * damping,
            ..JointLaw::default()
        };
        if self.joint.has(JointFlags::LIMITED) {
            law.min_speed = -max_approach_speed(position - self.joint.params.low, params);
            law.max_speed = max_approach_speed(self.joint.params.high - position, params);
        }
        let inertia = self.axis_inertia + law.passive_gain;
        let free_speed = self.speed + (self.passive_impulse_under(&law) - self.impulse) / inertia;
        let (holding, most) = (-inertia * free_speed - motor.at(0.0), h * terms.friction);
        let (friction, is_stuck) = (holding.clamp(-most, most), holding.abs() < most);
        let wanted = motor.unclamped_at(free_speed + friction / inertia) / (1.0 + motor.gain / inertia);
        let driven = wanted.clamp(-motor.most, motor.most);
        let speed = if is_stuck { 0.0 } else { free_speed + (friction + driven) / inertia };
        let allowed = speed.max(law.min_speed).min(law.max_speed);
        if allowed != speed || is_stuck {
            law.regime = if allowed == speed { Regime::STUCK } else { limit_regime(speed, &law) };
            law.held_impulse = motor.at(allowed);
            return self.held_at(allowed, law);
        }
        law.regime = Regime::SLIPS_BACK.when(friction > 0.0)
            | Regime::AT_MAX_FORCE.when(wanted > motor.most)
            | Regime::AT_MIN_FORCE.when(wanted < -motor.most);
        law.passive_impulse += friction;
        let (impulse, gain) =
            if driven == wanted { (motor.unclamped_at(self.speed), motor.gain) } else { (driven, 0.0) };
        JointLaw {
            gain: law.passive_gain + gain,
            residual: self.passive_impulse_under(&law) + impulse - self.impulse,
            ..law
        }
    }

    fn passive_impulse_under(&self, law: &JointLaw) -> f32 {
        law.passive_impulse - law.passive_gain * (self.speed - self.start_speed)
    }

    fn held_at(&self, speed: f32, law: JointLaw) -> JointLaw {
        let gain = RIGID_GAIN * (self.axis_inertia + law.passive_gain);
        JointLaw { gain, residual: gain * (speed - self.speed), ..law }
    }

    /// Holds a joint that contacts have driven towards a limit. Returns whether it had to.
    pub(super) fn stop_at_limit(&mut self) -> bool {
        let (law, speed) = (self.law, self.speed);
        let allowed = speed.max(law.min_speed).min(law.max_speed);
        let stops = allowed != speed && !law.regime.intersects(Regime::AT_LIMIT | Regime::STUCK);
        if stops {
            let held_impulse = self.impulse - self.passive_impulse_under(&law);
            self.law = self.held_at(allowed, JointLaw { regime: limit_regime(speed, &law), held_impulse, ..law });
        }
        stops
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
        let is_held = law.regime.intersects(Regime::AT_LIMIT | Regime::STUCK);
        let motor = if is_held { law.held_impulse } else { self.impulse - passive };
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

fn limit_regime(speed: f32, law: &JointLaw) -> Regime {
    if speed < law.min_speed { Regime::AT_LOWER_LIMIT } else { Regime::AT_UPPER_LIMIT }
}
