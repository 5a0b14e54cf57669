//! Chooses a character's acceleration for one step.

use glam::Vec3;

use super::controller::{Controller, Estimate};
use super::ground::Support;
use crate::model::Settings;
use crate::world::handles::Entry;

/// The rate at which errors in height and velocity decay, per second.
const BANDWIDTH: f32 = 26.0;
/// The least share of an error that outlasts a step. Against a wall the estimate is wrong, and with less the commands
/// would oscillate.
const MIN_POLE: f32 = 0.65;
/// The most downward acceleration with which it follows a stair or a crest, in m/s².
const MAX_SNAP: f32 = 40.0;
/// The speed at which a standing character goes back to its place, in m/s.
const MAX_RETURN_SPEED: f32 = 1.0;
/// A level disturbance above this is a contact, in m/s².
const MIN_RESISTANCE: f32 = 0.1;
const COYOTE_TIME: f32 = 0.1;
/// A character that contacts hold up, and that is slower than this, is wedged and may jump. In m/s.
const WEDGED_SPEED: f32 = 0.05;

/// The gains of `a = kᵥ (Δv + kₓ Δx)`, which put both poles of the discrete loop at `p = exp(−BANDWIDTH dt)`:
/// `kᵥ = (1 − p)(3 + p) / 2dt`, and `kᵥ kₓ = (1 − p)² / dt²`.
struct Gains {
    velocity: f32,
    position: f32,
}

impl Gains {
    fn new(dt: f32) -> Self {
        let decay = (-(-BANDWIDTH * dt).exp_m1()).min(1.0 - MIN_POLE);
        Self { velocity: decay * (4.0 - decay) / (2.0 * dt), position: 2.0 * decay / ((4.0 - decay) * dt) }
    }
}

impl Estimate {
    fn level(&self, vector: Vec3) -> Vec3 {
        vector.reject_from_normalized(self.up)
    }

    /// The height of the feet above the ground.
    fn gap(&self, support: &Support) -> f32 {
        (self.feet - support.foot).as_vec3().dot(self.up)
    }

    /// The upward velocity that keeps the gap as it is: `n · (v − u) = 0`, where `u` is the ground's velocity.
    fn climb(&self, support: &Support, velocity: Vec3) -> f32 {
        support.normal.dot(support.velocity - self.level(velocity)) / support.normal.dot(self.up)
    }
}

impl Controller {
    /// Returns the acceleration for the next step, which includes that of `gravity`.
    pub fn steer(&mut self, gravity: Vec3, settings: &Settings, entries: &[Entry]) -> Vec3 {
        let (now, dt) = (self.estimate(settings), settings.dt as f32);
        let uphill = self.find_ground(&now, dt, entries);
        let mut walk = now.level(self.character.walk);
        if let Some(uphill) = uphill {
            walk -= uphill * walk.dot(uphill).max(0.0);
        }
        let level = self.level_acceleration(&now, walk, dt, entries);
        let level = self.limit_push(&now, level, entries[self.observation.own.body as usize].dynamics.inverse_mass);

        let rise = now.velocity.dot(now.up);
        let mut acceleration = level + gravity * (1.0 + std::mem::take(&mut self.held_time) / dt);
        if let Some(support) = self.support {
            let (gains, climb) = (Gains::new(dt), now.climb(&support, now.velocity));
            let ground = self.ground_acceleration(&now, &support, entries);
            let feedforward = support.normal.dot(ground - level) / support.normal.dot(now.up);
            let mut vertical = gains.velocity * (climb - rise - gains.position * now.gap(&support)) + feedforward;
            if self.coyote_time < COYOTE_TIME {
                // A landing ends its step at the speed from which one more step stops the feet at the ground.
                let allowed = (now.gap(&support) / dt - (1.0 - now.weight) * (climb - rise)).max(0.0);
                vertical = vertical.max((climb - rise - allowed) / dt);
            }
            acceleration = level + now.up * vertical.max(-MAX_SNAP);
            (self.climb, self.carried, self.coyote_time) = (climb, now.level(support.velocity), COYOTE_TIME);
        } else {
            self.coyote_time = (self.coyote_time - dt).max(0.0);
        }

        let is_wedged = self.disturbance.dot(now.up) > -0.5 * gravity.dot(now.up)
            && (self.observation.own.velocity - self.carried).length() < WEDGED_SPEED
            && rise <= 0.0;
        if std::mem::take(&mut self.wants_jump) && (self.coyote_time > 0.0 || is_wedged) {
            let base = self.support.take().map_or(0.0, |support| self.climb.max(support.velocity.dot(now.up)));
            let start = if is_wedged { 0.0 } else { rise };
            acceleration = level + gravity + now.up * (base + self.character.jump_speed - start) / dt;
            self.coyote_time = 0.0;
        }
        acceleration
    }

    /// Updates the support, and returns the way up a slope that is too steep.
    fn find_ground(&mut self, now: &Estimate, dt: f32, entries: &[Entry]) -> Option<Vec3> {
        let step = self.character.step_height;
        // Steps are measured from the last ground, since on a stair the feet lag behind it.
        let last_level = self.support.map(|last| self.climb * dt - now.gap(&last)).filter(|it| it.abs() < 2.0 * step);
        // In the air, the estimate may have fallen through a ledge that the capsule rests on.
        let own = &self.observation.own;
        let fallen = ((own.centre - now.position).as_vec3() + own.velocity * now.age).dot(now.up).max(0.0);
        let surroundings = self.survey(now, last_level.unwrap_or(fallen), entries);
        self.support = surroundings.support.filter(|support| {
            let (gap, closing) = (now.gap(support), now.climb(support, now.velocity) - now.velocity.dot(now.up));
            last_level.is_some_and(|level| gap + level <= step) || (closing >= 0.0 && gap <= closing * dt)
        });
        surroundings.uphill
    }

    fn level_acceleration(&mut self, now: &Estimate, walk: Vec3, dt: f32, entries: &[Entry]) -> Vec3 {
        let gains = Gains::new(dt);
        let Some(support) = self.support else {
            self.anchor = None;
            // With no input, a jump or a throw keeps its parabola.
            let error = if walk == Vec3::ZERO { walk } else { self.carried + walk - now.level(now.velocity) };
            return (gains.velocity * error).clamp_length_max(self.character.air_acceleration);
        };
        let slip = now.level(now.velocity - support.velocity);
        let is_standing = walk == Vec3::ZERO && entries[support.body as usize].surface_velocity == Vec3::ZERO;
        self.anchor = self.anchor.filter(|&(body, _)| is_standing && body == support.body);
        let mut back = Vec3::ZERO;
        if let Some(motion) = self.motion_of(support.body, entries).filter(|_| is_standing) {
            if let Some((_, place)) = self.anchor {
                back = now.level((motion.advance(motion.world_point(place), 0.0, now.age) - support.foot).as_vec3());
            } else if slip.length() <= 0.5 * self.character.acceleration * dt {
                self.anchor = Some((support.body, motion.local_point(motion.advance(support.foot, now.age, 0.0))));
            }
            if back.length() > self.radius {
                (self.anchor, back) = (None, Vec3::ZERO);
            }
        }
        let ground = now.level(self.ground_acceleration(now, &support, entries));
        let wanted = walk + (gains.position * back).clamp_length_max(MAX_RETURN_SPEED);
        (gains.velocity * (wanted - slip) + ground).clamp_length_max(self.character.acceleration)
    }

    /// The rate at which the velocity under the character changes: `a + ω × v`.
    fn ground_acceleration(&self, now: &Estimate, support: &Support, entries: &[Entry]) -> Vec3 {
        let motion = self.assumed_motion_of(support.body, entries);
        motion.acceleration + motion.angular_velocity.cross(now.velocity)
    }

    /// Limits the part of a level acceleration that works against a contact.
    fn limit_push(&self, now: &Estimate, acceleration: Vec3, inverse_mass: f32) -> Vec3 {
        let (toward, resistance) = now.level(-self.disturbance).normalize_and_length();
        let excess = acceleration.dot(toward) - self.character.push_force * inverse_mass;
        if resistance > MIN_RESISTANCE && excess > 0.0 { acceleration - toward * excess } else { acceleration }
    }
}
