//! One character's state, and its estimate of where the character is now.

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::ground::Support;
use super::observation::{Motion, Observation};
use super::saving::SavedSettings;
use crate::model::{Body, Character, Settings};

/// An upward change of velocity from outside throws the character off the ground if it is above this, in m/s.
const THROW_SPEED: f32 = 1.0;

#[derive(Clone, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Controller {
    #[serde(with = "SavedSettings")]
    pub character: Character,
    pub half_height: f32,
    pub radius: f32,
    pub mask: u32,
    pub wants_jump: bool,
    pub observation: Observation,
    /// The accelerations, with gravity's, that were asked for in each step since the observation.
    pub commands: Vec<Vec3>,
    /// The acceleration that contacts and the user's edits added in the observation's step.
    pub disturbance: Vec3,
    /// The ground in the last step, and the rate at which it rose under the character.
    pub support: Option<Support>,
    pub climb: f32,
    /// While it stands: the ground's id, and the place in that body's frame that it keeps to.
    pub anchor: Option<(u32, DVec3)>,
    /// The level velocity of the last ground, which it steers relative to in the air.
    pub carried: Vec3,
    /// The seconds for which it can still jump, though it has left the ground.
    pub coyote_time: f32,
    /// The seconds for which it was held up after a throw, before that was seen. The next step makes up their gravity.
    pub held_time: f32,
}

/// The character at the start of the next step, if nothing has touched it since the observation.
pub(super) struct Estimate {
    pub position: DVec3,
    pub feet: DVec3,
    pub velocity: Vec3,
    pub up: Vec3,
    /// The seconds since the observation.
    pub age: f32,
    /// The share of a step's change of velocity that shows in its travel.
    pub weight: f32,
}

impl Controller {
    /// Returns `None` unless the body is a character.
    pub fn new(id: u32, body: &Body) -> Option<Self> {
        let (character, [half_height, radius]) = (**body.character.as_ref()?, body.character_capsule().ok()?);
        let (centre, rotation) = body.solver_pose();
        let own = Motion { body: id, centre, rotation, velocity: body.velocity, ..Motion::default() };
        Some(Self {
            character,
            half_height,
            radius,
            mask: body.mask,
            wants_jump: false,
            observation: Observation { own, hits: Vec::new(), tracked: Vec::new() },
            commands: Vec::new(),
            disturbance: Vec3::ZERO,
            support: None,
            climb: 0.0,
            anchor: None,
            carried: Vec3::ZERO,
            coyote_time: 0.0,
            held_time: 0.0,
        })
    }

    /// Takes in the observation of the oldest command's step.
    pub fn observe(&mut self, mut new: Observation, dt: f32) {
        for motion in &mut new.tracked {
            // A body that went further than a step's height was put there, and did not travel.
            let has_travelled = |before: &&Motion| {
                before.body == motion.body && before.centre.distance(motion.centre) < self.character.step_height.into()
            };
            if let Some(before) = self.observation.tracked.iter().find(has_travelled) {
                motion.measure_from(before, dt);
            }
        }
        let expected = self.observation.own.velocity + self.commands.remove(0) * dt;
        let (actual, up) = (new.own.velocity, new.own.rotation * Vec3::Y);
        // A bump against a stair's edge also turns the velocity upward, but it adds no energy.
        let energy = |velocity: Vec3| (velocity - self.carried).length_squared();
        if (actual - expected).dot(up) > THROW_SPEED && energy(actual) > energy(expected) + THROW_SPEED.powi(2) {
            let held_steps = self.support.take().map_or(0, |_| self.commands.len() + 1);
            (self.held_time, self.coyote_time) = (held_steps as f32 * dt, 0.0);
        }
        (self.disturbance, self.observation) = ((actual - expected) / dt, new);
    }

    /// Integrates the commands from the observation on, as a Smith predictor does.
    pub fn estimate(&self, settings: &Settings) -> Estimate {
        // Over n substeps of semi-implicit Euler, Δx = (v + w a dt) dt with w = (n + 1) / 2n.
        let (dt, weight) = (settings.dt as f32, 0.5 + 0.5 / settings.substep_count() as f32);
        let Motion { centre: mut position, mut velocity, rotation, .. } = self.observation.own;
        for &acceleration in &self.commands {
            position += ((velocity + weight * acceleration * dt) * dt).as_dvec3();
            velocity += acceleration * dt;
        }
        let up = (rotation * Vec3::Y).normalize_or(Vec3::Y);
        let feet = position - (up * self.standing_height()).as_dvec3();
        Estimate { position, feet, velocity, up, age: self.commands.len() as f32 * dt, weight }
    }
}
