//! What acts on a motion that a joint leaves free: limits, motors and springs. Each returns the change of its
//! accumulated impulse.

use super::rig::Freedom;
use super::rows::{JointRow, Rows};
use crate::cpu::maths::sign_of;
use crate::layout::{Joint, Params, Terms};
use crate::{HUGE, POSITION_MOTOR, SERVO_GAIN};

/// The motion as it is at the moment.
pub(super) struct Drive {
    mass: f32,
    speed: f32,
    position: f32,
    largest_push: f32,
    substep: f32,
}

impl Rows<'_> {
    /// Gives the motion the impulse that `solve` asks for, and returns it.
    pub fn drive(&mut self, motion: Freedom, params: &Params, solve: impl Fn(&Drive, &Joint) -> f32) -> f32 {
        let JointRow { row, wanted, mass } = self.independent(motion.along, motion.about, 0.0);
        let largest_push = if motion.along == glam::Vec3::ZERO { HUGE } else { params.max_push_speed };
        let speed = self.sides.speed_along(&row) - wanted;
        let drive = Drive { mass, speed, position: motion.position, largest_push, substep: params.substep };
        let change = solve(&drive, self.joint);
        self.give(&row, change);
        change
    }
}

impl Drive {
    pub fn limits(&self, [low, high]: [f32; 2], bias_rate: f32, before: f32) -> f32 {
        // A gap may close, but no more.
        let closing_speed =
            |gap: f32| if gap > 0.0 { gap / self.substep } else { (gap * bias_rate).max(-self.largest_push) };
        let unchecked = self.speed - before / self.mass.max(1e-30);
        let allowed = unchecked.max(-closing_speed(self.position - low)).min(closing_speed(high - self.position));
        (allowed - unchecked) * self.mass - before
    }

    /// It nears its goal no faster than half of its strength can stop it.
    fn servo_speed(&self, terms: &Terms) -> f32 {
        let way = terms.goal - self.position;
        let stoppable = terms.strength.sqrt() * (way.abs() / self.mass.max(1e-20)).sqrt();
        sign_of(way) * terms.speed.min(stoppable).min(SERVO_GAIN * way.abs() / self.substep)
    }

    pub fn motor(&self, joint: &Joint) -> f32 {
        let wanted = if joint.has(POSITION_MOTOR) { self.servo_speed(&joint.terms) } else { joint.terms.speed };
        let (most, before) = (joint.terms.strength * self.substep, joint.drive_impulse);
        (before + (wanted - self.speed) * self.mass).max(-most).min(most) - before
    }

    /// Looking ahead makes a spring stable, and damps it. So it looks only as far ahead as its stiffness calls for, and
    /// a soft one swings on. `mass` is the one that its frequency is for.
    pub fn spring(&self, joint: &Joint, mass: f32) -> f32 {
        let (h, terms) = (self.substep, &joint.terms);
        let stiffness = terms.stiffness * mass * h;
        let ahead = h * stiffness * h / (self.mass + stiffness * h).max(1e-30);
        let damping = stiffness * ahead + terms.damping * mass * h;
        let lack = -stiffness * (self.position - terms.goal) - damping * self.speed - joint.drive_impulse;
        lack * (self.mass / (self.mass + damping).max(1e-30))
    }
}
