//! The regimes of an articulated joint, and how it passes from one to the next. The CPU reference of
//! `shaders/articulations/regimes.wgsl`.

use crate::constants::{NO_LIMIT, Regime};

/// A motor's impulse at the speed w is `impulse − gain (w − speed)`, within ±`most`.
#[derive(Default)]
pub(super) struct MotorLaw {
    pub impulse: f32,
    pub gain: f32,
    pub speed: f32,
    pub most: f32,
}

impl MotorLaw {
    pub fn unclamped_at(&self, speed: f32) -> f32 {
        self.impulse - self.gain * (speed - self.speed)
    }

    pub fn at(&self, speed: f32) -> f32 {
        self.unclamped_at(speed).clamp(-self.most, self.most)
    }

    pub fn saturation_by(&self, impulse: f32) -> Regime {
        Regime::AT_MAX_FORCE.when(impulse > self.most) | Regime::AT_MIN_FORCE.when(impulse < -self.most)
    }

    /// The speed at which the motor, unclamped, gives this impulse.
    fn speed_for(&self, impulse: f32) -> f32 {
        (self.speed + (self.impulse - impulse) / self.gain.max(1e-30)).clamp(-NO_LIMIT, NO_LIMIT)
    }
}

/// All that acts along a joint in one substep, as impulses.
pub(super) struct JointTerms {
    pub motor: MotorLaw,
    pub friction: f32,
    /// The passive terms' impulse at the speed that the substep began with, and what each unit gained takes from it.
    pub passive_impulse: f32,
    pub passive_gain: f32,
    /// The speeds that take the joint to its limits.
    pub min_speed: f32,
    pub max_speed: f32,
}

impl JointTerms {
    pub fn friction_if(&self, slips_back: bool) -> f32 {
        if slips_back { self.friction } else { -self.friction }
    }

    pub fn held_speed(&self, regime: Regime) -> f32 {
        match regime {
            Regime::AT_LOWER_LIMIT => self.min_speed,
            Regime::AT_UPPER_LIMIT => self.max_speed,
            _ => 0.0,
        }
    }

    /// The speeds between which a joint that moves stays in its regime, or needs none that is stiffer.
    pub fn speeds_within(&self, regime: Regime) -> [f32; 2] {
        let [mut low, mut high] = [self.min_speed, self.max_speed];
        if self.friction > 0.0 {
            if regime.intersects(Regime::SLIPS_BACK) { high = high.min(0.0) } else { low = low.max(0.0) }
        }
        match regime & Regime::SATURATED {
            Regime::AT_MAX_FORCE => [low, high.min(self.motor.speed_for(self.motor.most))],
            Regime::AT_MIN_FORCE => [low.max(self.motor.speed_for(-self.motor.most)), high],
            _ => [low, high],
        }
    }

    /// The regime at the lower or the upper end of those speeds.
    pub fn regime_beyond(&self, regime: Regime, is_lower: bool) -> Regime {
        match self.speeds_within(regime)[usize::from(!is_lower)] {
            end if is_lower && end == self.min_speed => Regime::AT_LOWER_LIMIT,
            end if !is_lower && end == self.max_speed => Regime::AT_UPPER_LIMIT,
            0.0 if self.friction > 0.0 && is_lower != regime.intersects(Regime::SLIPS_BACK) => Regime::STUCK,
            _ => regime & !Regime::SATURATED,
        }
    }

    /// The regime to which a joint gives way if this impulse, beside that of its passive terms, is more than it can give.
    pub fn regime_under(&self, regime: Regime, impulse: f32) -> Regime {
        if !regime.intersects(Regime::HELD_JOINT) {
            let friction = self.friction_if(regime.intersects(Regime::SLIPS_BACK));
            let is_saturated = regime.intersects(Regime::SATURATED) || self.motor.gain == 0.0;
            return if is_saturated { regime } else { regime | self.motor.saturation_by(impulse - friction) };
        }
        let speed = self.held_speed(regime);
        let excess = impulse - self.motor.at(speed);
        // Whether the joint would slip back if it slowed, and if it sped up.
        let [slowed, sped] = [speed <= 0.0, speed < 0.0];
        let slips_back = match regime {
            _ if self.min_speed >= self.max_speed => return regime,
            _ if regime != Regime::AT_LOWER_LIMIT && excess > self.friction_if(slowed) => slowed,
            _ if regime != Regime::AT_UPPER_LIMIT && excess < self.friction_if(sped) => sped,
            _ => return regime,
        };
        Regime::SLIPS_BACK.when(slips_back && self.friction > 0.0)
            | self.motor.saturation_by(self.motor.unclamped_at(speed))
    }
}
