//! When each point of a manifold next hits: the root of `s − u t − g t² / 2`. The CPU reference of
//! `shaders/solver/impacts/time.wgsl`.

use crate::constants::IMPACT_LOOK_AHEAD;

/// What all the points of a manifold share.
pub(super) struct Approach {
    /// Gravity's closing acceleration.
    pub pull: f32,
    pub half_substep: f32,
    /// The later of the two bodies' last hits, the end of the collision pass, and the length of a step.
    pub earliest: f32,
    pub horizon: f32,
    pub dt: f32,
    /// The speed that a body may gain although it is taken to be held.
    pub speed_margin: f32,
    pub threshold: f32,
    pub width: f32,
}

#[derive(Clone, Copy)]
pub(super) struct Hit {
    /// `2 dt` less the time of the hit. The shaders need a positive number whose largest is the earliest.
    pub priority: f32,
    pub speed: f32,
}

impl Approach {
    /// A point that is found overlapping has hit already, and its time is negative. That does not apply to one that
    /// bears a load, or that has overlapped for more than a step.
    pub fn hit_of(&self, closing_speed: f32, separation: f32, is_loaded: bool) -> Option<Hit> {
        let speed = self.pull * self.half_substep + closing_speed;
        let discriminant = speed * speed + 2.0 * self.pull * separation;
        // The two forms of the root avoid cancellation.
        let root = match discriminant >= 0.0 {
            true if speed > 0.0 => 2.0 * separation / (speed + discriminant.sqrt()),
            true if self.pull > 0.0 => (discriminant.sqrt() - speed) / self.pull,
            _ if separation <= 0.0 => 0.0,
            _ => return None,
        };
        let time = if root < if is_loaded { 0.0 } else { -self.dt } { 0.0 } else { root };
        let within = time.max(self.earliest).min(self.horizon);
        let speed = speed + self.pull * within;
        // The solver would stop a late point dead, so one that is nearly due hits at the end of the pass.
        let is_due = time <= self.horizon * (IMPACT_LOOK_AHEAD + self.speed_margin / speed);
        (speed > self.threshold && is_due).then_some(Hit { priority: 2.0 * self.dt - within, speed })
    }
}
