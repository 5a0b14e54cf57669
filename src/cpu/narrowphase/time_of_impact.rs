//! Time of impact by conservative advancement: a pair is advanced by Δt = gap / (a bound on the closing speed) until it
//! touches, and its manifold is built there. The CPU reference of `narrowphase/time_of_impact.wgsl`.

use super::pair::{ClosestPoint, Pair};
use crate::constants::{FAST_TOI_GAP, MARGIN, TIE_TOLERANCE, TOI_ITERATIONS};
use crate::cpu::maths::turned;

impl Pair<'_> {
    /// How fast the gap can close. Only a fast pair allows for its farthest corners, which takes more iterations.
    fn max_closing_speed(&self, closest: ClosestPoint) -> f32 {
        let by_travel = closest.normal.dot(self.motion_a.linear - self.motion_b.linear);
        if self.fast_travel.is_none_or(|fast| self.travel_in_step() <= fast) {
            return by_travel.max(self.approach_speed(closest));
        }
        let [spin_a, spin_b] =
            [self.motion_a, self.motion_b].map(|motion| motion.angular.cross(closest.normal).length());
        by_travel + spin_a * self.a.radius + spin_b * self.lever_of_b()
    }

    /// Advances the pair once, and returns whether it did. It stops a little short, so that the bodies stay apart.
    pub fn try_advance(&mut self, closest: ClosestPoint) -> bool {
        let (gap, tolerance) = (closest.separation, TIE_TOLERANCE * self.width);
        // The last relax iteration brakes for what the next substep would hit, so the search includes that substep.
        let time_left = self.params.horizon + self.params.substep - self.time;
        let is_fast = self.fast_travel.is_some_and(|fast| self.travel_in_step() > fast);
        let share = if self.toi_iterations != 0 && is_fast { FAST_TOI_GAP } else { 1.0 };
        let may_move = self.fast_travel.is_some() && gap > share * tolerance && self.toi_iterations < TOI_ITERATIONS;
        // Once begun, the advancement runs to the end of its time. Otherwise the pose at which it stopped would depend
        // on the rounding of the first gap.
        let needed = if self.toi_iterations == 0 { gap } else { 0.0 };
        // A link's velocity is a poor guide within its drive margin, so it is advanced there only if it is sure to hit.
        let may_miss = self.approach_speed(closest) * time_left < gap + MARGIN * self.width;
        let stays = self.toi_iterations == 0 && gap <= self.drive_reach_at(closest) && may_miss;
        if stays || !(may_move && time_left > 0.0 && self.max_closing_speed(closest) * time_left > needed) {
            return false;
        }
        self.advance_by(((gap - 0.5 * tolerance) / self.max_closing_speed(closest)).min(time_left));
        true
    }

    pub fn advance_by(&mut self, time: f32) {
        self.offset += (self.motion_b.linear - self.motion_a.linear) * time;
        self.a.rotation = turned(self.a.rotation, self.motion_a.angular, time);
        self.b.rotation = turned(self.b.rotation, self.motion_b.angular, time);
        (self.time, self.toi_iterations) = (self.time + time, self.toi_iterations + 1);
    }

    /// Whether the bodies have passed each other, so that this normal says nothing about the start of the step.
    pub fn has_missed(&self, closest: ClosestPoint) -> bool {
        self.toi_iterations > 0
            && closest.separation > TIE_TOLERANCE * self.width
            && self.max_closing_speed(closest) <= 0.0
    }

    /// Whether a pair that has had no point may have hit in the last step, after one of its bodies was struck. Its
    /// search then starts a step back, so that it still bounces along the normal at which it touched.
    pub fn is_late_bounce(&self, closest: ClosestPoint) -> bool {
        self.restitution > 0.0
            && self.fast_travel.is_some()
            && closest.separation < -TIE_TOLERANCE * self.width
            && self.approach_speed(closest) * self.params.dt > -closest.separation
    }

    pub fn may_touch(&self, closest: ClosestPoint) -> bool {
        self.clearance(closest.separation) <= self.travel_in_step() + self.drive_margin && !self.has_missed(closest)
    }
}
