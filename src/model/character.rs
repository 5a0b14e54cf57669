//! The description of a character controller, and what it reports.

use glam::{DVec3, Vec3};

use super::check::{MAX_SPEED, SIZES, check_vector, check_within};
use super::{Body, BodyHandle, BodyType, Error, Result, Settings, ShapeKind};

/// The limit on `max_slope`, in radians: about 80°.
const STEEPEST: f32 = 1.4;

/// How a [character](Body::character) moves. The default suits a person. Start from it and change fields.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "character_controller")]
pub struct Character {
    /// The velocity that it tries to have over the ground, in m/s. The part along its own up axis does not count.
    pub walk: Vec3,
    /// The highest step that it climbs, in metres. Its capsule is held this far above the ground.
    pub step_height: f32,
    /// The steepest slope that it stands on, in radians.
    pub max_slope: f32,
    /// How fast it starts, stops and turns on the ground, in m/s².
    pub acceleration: f32,
    /// How fast it steers in the air, in m/s².
    pub air_acceleration: f32,
    /// The force with which it keeps pushing on what is in its way, in newtons.
    pub push_force: f32,
    /// The upward speed that a [jump](crate::World::jump) gives it, in m/s.
    pub jump_speed: f32,
}

impl Default for Character {
    fn default() -> Self {
        Self {
            walk: Vec3::ZERO,
            step_height: 0.35,
            max_slope: std::f32::consts::FRAC_PI_4,
            acceleration: 25.0,
            air_acceleration: 5.0,
            push_force: 500.0,
            jump_speed: 5.0,
        }
    }
}

/// What a character stands on, from [`World::ground`](crate::World::ground).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ground {
    /// The body under it.
    pub body: BodyHandle,
    /// The point of that body that bears its weight.
    pub position: DVec3,
    /// The surface's unit normal.
    pub normal: Vec3,
    /// The surface's velocity, in m/s.
    pub velocity: Vec3,
}

impl Character {
    /// `radius` is that of its capsule.
    pub(crate) fn validate(&self, radius: f32) -> Result<()> {
        let most = MAX_SPEED as f32;
        check_vector("character.walk", self.walk, MAX_SPEED)?;
        check_within("character.step_height", self.step_height, SIZES)?;
        check_within("character.max_slope (in radians)", self.max_slope, 0.0..=STEEPEST)?;
        check_within("character.acceleration", self.acceleration, 0.0..=most)?;
        check_within("character.air_acceleration", self.air_acceleration, 0.0..=most)?;
        check_within("character.push_force", self.push_force, 0.0..=1e18)?;
        check_within("character.jump_speed", self.jump_speed, 0.0..=most)?;
        // A sphere of radius r touches a slope θ when its lowest point is r (1 / cos θ − 1) above it.
        let least = radius * (self.max_slope.cos().recip() - 1.0);
        if self.step_height < least {
            let problem = format!("must be at least {least} for a capsule of this radius to clear `max_slope`");
            return Err(Error::invalid("character.step_height", problem));
        }
        Ok(())
    }
}

impl Body {
    /// Makes a dynamic capsule a [character](crate::World#characters), whose own +y is up. It also locks the body's
    /// rotation and takes away its friction, so that it slides along walls.
    pub fn character(self, character: Character) -> Self {
        Self { character: Some(Box::new(character)), ..self.lock_rotation([true; 3]).friction(0.0) }
    }

    /// The half height and the radius of a character's capsule.
    pub(crate) fn character_capsule(&self) -> Result<[f32; 2]> {
        match self.shape.0 {
            ShapeKind::Capsule { half_height, radius } => Ok([half_height, radius]),
            _ => Err(Error::invalid("shape", "a character must be a capsule")),
        }
    }

    pub(super) fn validate_character(&self) -> Result<()> {
        let Some(character) = &self.character else { return Ok(()) };
        let [_, radius] = self.character_capsule()?;
        let faults = [
            (self.body_type != BodyType::Dynamic, "type", "a character must be dynamic"),
            (self.sensor, "sensor", "a character must be solid"),
            (self.locked_rotation != [true; 3], "lock_rotation", "a character must have all three axes locked"),
            (self.inertia.is_some(), "inertia", "has no meaning for a character, which does not turn"),
            (self.centre_of_mass.is_some(), "centre_of_mass", "has no meaning for a character, which does not turn"),
        ];
        match faults.into_iter().find(|(is_so, ..)| *is_so) {
            Some((_, place, problem)) => Err(Error::invalid(place, problem)),
            None => character.validate(radius),
        }
    }

    /// Checks that a valid body, if it is a character, can walk in a world with these settings.
    pub(crate) fn check_character_suits(&self, settings: &Settings) -> Result<()> {
        if self.character.is_none() {
            return Ok(());
        }
        settings.check_takes_characters()?;
        let up = self.rotation.normalize() * Vec3::Y;
        if -settings.gravity.dot(up) < 0.5 * settings.gravity.length() {
            return Err(Error::invalid("rotation", "must turn a character's +y axis against gravity"));
        }
        Ok(())
    }
}

impl Settings {
    pub(crate) fn check_takes_characters(&self) -> Result<()> {
        if self.is_force_model() {
            return Err(Error::invalid("character", "needs the `contact_model` to be `constraint`"));
        }
        Ok(())
    }
}
