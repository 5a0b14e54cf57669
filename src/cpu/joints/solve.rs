//! One sweep's work on one joint.

use glam::Vec3;

use super::rig::{Rig, Stance};
use super::rows::Rows;
use crate::cpu::maths::{rotation_by, unit_or};
use crate::cpu::solver::{Pass, Side, Sides};
use crate::layout::{Body, Joint, Params};
use crate::{
    BIASED, BREAKABLE, CONED, DYNAMIC, ENDS_SUBSTEP, FARTHEST_LIMIT, INDEPENDENT, INDEPENDENT_OF_LOCKS, LIMITED,
    LOCK_BITS, POSITION_MOTOR, SNAPPED, SPRUNG, VELOCITY_MOTOR, WARM_START,
};

/// `inverse_mass` is the sum of its bodies', before any splitting.
pub(in crate::cpu) fn solve_joint(joint: &mut Joint, sides: &mut Sides, inverse_mass: f32, softness: f32, pass: &Pass) {
    let ([a, b], kind) = (joint.bodies().map(|id| &pass.bodies[id]), pass.sweep.kind);
    // A dynamic body with a joint has turned already.
    let rotation = |body: &Body, side: &Side| {
        if body.is(DYNAMIC) { body.rotation } else { rotation_by(side.turn) * body.rotation }
    };
    let (offset, turn) = (joint.offset + sides.b.travel - sides.a.travel, sides.b.turn - sides.a.turn);
    let rig = Stance::new(joint, [rotation(a, &sides.a), rotation(b, &sides.b)], offset, turn).rig(joint);
    let is_locked = [a, b].iter().any(|body| body.is(DYNAMIC) && body.is(LOCK_BITS));
    let least_share = if is_locked { INDEPENDENT_OF_LOCKS } else { INDEPENDENT };
    let mut rows = Rows { joint, sides, rig, least_share, held: Vec::new() };

    if kind == WARM_START {
        rows.joint.scale_impulses(pass.params.warm_start as f32);
        let last = rows.realigned();
        (rows.joint.impulse, rows.joint.moment_a, rows.joint.moment_b) = Default::default();
        rows.give_instead(last);
    } else if rows.joint.status == SNAPPED {
        // The next substep would repeat what it gave in the last.
        rows.scale_impulses(f32::from(kind != BIASED));
    } else {
        rows.solve(kind == BIASED, inverse_mass, softness, pass.params);
        if rows.joint.has(BREAKABLE) && rows.strain(pass.params) && pass.sweep.flags & ENDS_SUBSTEP != 0 {
            rows.joint.status = SNAPPED;
        }
    }
}

impl Rig {
    /// About the anchor, and only such as the joint can give as it now stands.
    pub fn angular_impulse(&self, joint: &Joint) -> Vec3 {
        let held =
            self.held_about * (self.held_about.transpose() * (joint.moment_b - self.lever_b.cross(joint.impulse)));
        held + self.free.about * (joint.drive_impulse + joint.limit_impulse) + self.swing.about * joint.cone_impulse
    }
}

impl Rows<'_> {
    /// Warm starting repeats the last substep's impulses, but the bodies have moved since. These are the same impulses
    /// for the rows as they now stand; the stale ones would brake or drive a motion that is free.
    fn realigned(&self) -> [Vec3; 3] {
        let (rig, joint) = (&self.rig, &*self.joint);
        let held = rig.held_along * (rig.held_along.transpose() * joint.impulse);
        let impulse = held + rig.free.along * (joint.drive_impulse + joint.limit_impulse);
        let angular = rig.angular_impulse(joint);
        [impulse, rig.lever_a.cross(impulse) + angular, rig.lever_b.cross(impulse) + angular]
    }

    fn scale_impulses(&mut self, share: f32) {
        let Joint { impulse, moment_a, moment_b, .. } = *self.joint;
        self.sides.push(&self.sides.new_row(impulse, moment_a, moment_b), share - 1.0);
        self.joint.scale_impulses(share);
    }

    /// Softness gives way at the second speed, so a cap below it would let a loaded joint creep apart for ever.
    fn largest_closing_speed(&self, softness: f32, params: &Params) -> f32 {
        let (along, rig) = (unit_or(self.joint.impulse, Vec3::ZERO), &self.rig);
        let row = self.sides.new_row(along, rig.lever_a.cross(along), rig.lever_b.cross(along));
        let response = self.sides.coupling(&row, &row);
        params.max_push_speed + 2.0 * softness / (1.0 - softness) * response * self.joint.impulse.length()
    }

    fn solve(&mut self, is_biased: bool, inverse_mass: f32, softness: f32, params: &Params) {
        let rate = f32::from(is_biased) * params.joint_bias_rate;
        if is_biased {
            self.give_instead(self.realigned());
        }
        let Rig { gap, tilt, free, swing, .. } = self.rig;
        self.hold(
            -gap * rate.min(self.largest_closing_speed(softness, params) / gap.length().max(1e-20)),
            -tilt * rate,
        );
        if is_biased {
            self.scale_impulses(1.0 - softness);
        }
        if self.joint.has(VELOCITY_MOTOR | POSITION_MOTOR) {
            self.joint.drive_impulse += self.drive(free, params, |drive, joint| drive.motor(joint));
        }
        // A spring's force follows from where its substep began.
        if self.joint.has(SPRUNG) && is_biased {
            let mass = inverse_mass.recip();
            self.joint.drive_impulse += self.drive(free, params, |drive, joint| drive.spring(joint, mass));
        }
        let Joint { terms, limit_impulse, cone_impulse, .. } = *self.joint;
        if self.joint.has(LIMITED) {
            let range = [terms.low, terms.high];
            self.joint.limit_impulse += self.drive(free, params, |drive, _| drive.limits(range, rate, limit_impulse));
        }
        if self.joint.has(CONED) {
            let range = [-FARTHEST_LIMIT, terms.cone];
            self.joint.cone_impulse += self.drive(swing, params, |drive, _| drive.limits(range, rate, cone_impulse));
        }
    }

    /// A joint passes on no more than it can bear, or a thread would stop a cannonball before it broke. Returns
    /// whether more was asked of it.
    fn strain(&mut self, params: &Params) -> bool {
        let Joint { impulse, terms, .. } = *self.joint;
        let by_torque = self.rig.angular_impulse(self.joint).length() / (terms.break_torque * params.substep);
        let load = by_torque.max(impulse.length() / (terms.break_force * params.substep));
        if load > 1.0 {
            self.scale_impulses(load.recip());
        }
        load > 1.0
    }
}
