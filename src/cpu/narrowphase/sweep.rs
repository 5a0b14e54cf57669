//! Conservative advancement: a pair that may meet within the step is moved on, each time by no more than would close its
//! gap, and its manifold is built where that ends.

use glam::{Quat, Vec3};

use super::pair::Pair;
use crate::cpu::maths::rotation_by;
use crate::{SWEEP_ITERATIONS, TIE_TOLERANCE};

fn turned(rotation: Quat, spin: Vec3, time: f32) -> Quat {
    if spin == Vec3::ZERO { rotation } else { (rotation_by(spin * time) * rotation).normalize() }
}

impl Pair<'_> {
    /// How fast a gap along this normal can close. Only a fast pair pays for the smaller moves that spin calls for.
    fn closing_bound(&self, normal: Vec3) -> f32 {
        let [spin_a, spin_b] = [self.motion_a, self.motion_b].map(|motion| motion.angular.cross(normal).length());
        let is_fast = self.fast_travel.is_some_and(|fast| self.travel_in_step() > fast);
        let by_spin = if is_fast { spin_a * self.a.radius + spin_b * self.lever_of_b() } else { 0.0 };
        normal.dot(self.motion_a.linear - self.motion_b.linear) + by_spin
    }

    /// Returns whether it moved. It stops a little short, so that the bodies stay apart.
    pub fn sweep_on(&mut self, normal: Vec3, gap: f32) -> bool {
        let may_move = self.fast_travel.is_some() && gap > TIE_TOLERANCE * self.width && self.moves < SWEEP_ITERATIONS;
        if !(may_move && self.closing_bound(normal) * (self.params.dt - self.time) > gap) {
            return false;
        }
        let time = (gap - 0.5 * TIE_TOLERANCE * self.width) / self.closing_bound(normal);
        self.offset += (self.motion_b.linear - self.motion_a.linear) * time;
        self.a.rotation = turned(self.a.rotation, self.motion_a.angular, time);
        self.b.rotation = turned(self.b.rotation, self.motion_b.angular, time);
        (self.time, self.moves) = (self.time + time, self.moves + 1);
        true
    }

    /// The bodies have passed each other, so this normal says nothing about the start of the step.
    pub fn has_missed(&self, normal: Vec3, gap: f32) -> bool {
        self.moves > 0 && gap > TIE_TOLERANCE * self.width && self.closing_bound(normal) <= 0.0
    }

    pub fn may_touch(&self, normal: Vec3, gap: f32) -> bool {
        self.clearance(gap) <= self.travel_in_step() && !self.has_missed(normal, gap)
    }
}
