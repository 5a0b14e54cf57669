//! The `character` of a scene file's body.

use serde::{Deserialize, Serialize};

use super::values::{Numbers, unless};
use crate::model::Character;

/// Makes a dynamic capsule a character, which walks, climbs steps and rides platforms. Its own +y is up.
#[serde_with::skip_serializing_none]
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a character: an object, which may be empty")]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "character"))]
pub(super) struct CharacterEntry {
    /// The velocity that it tries to have over the ground (m/s).
    walk: Option<Numbers<f32, 3>>,
    /// The highest step that it climbs (m). The capsule is held this far above the ground.
    #[cfg_attr(test, schemars(range(min = 1e-6, max = 1e6), extend("default" = Character::default().step_height)))]
    step_height: Option<f32>,
    /// The steepest slope that it stands on (rad).
    #[cfg_attr(test, schemars(range(min = 0, max = 1.4), extend("default" = Character::default().max_slope)))]
    max_slope: Option<f32>,
    /// How fast it starts, stops and turns on the ground (m/s²).
    #[cfg_attr(test, schemars(range(min = 0, max = 1e6), extend("default" = Character::default().acceleration)))]
    acceleration: Option<f32>,
    /// How fast it steers in the air (m/s²).
    #[cfg_attr(test, schemars(range(min = 0, max = 1e6), extend("default" = Character::default().air_acceleration)))]
    air_acceleration: Option<f32>,
    /// The force with which it keeps pushing on what is in its way (N).
    #[cfg_attr(test, schemars(range(min = 0, max = 1e18), extend("default" = Character::default().push_force)))]
    push_force: Option<f32>,
    /// The upward speed of a jump (m/s).
    #[cfg_attr(test, schemars(range(min = 0, max = 1e6), extend("default" = Character::default().jump_speed)))]
    jump_speed: Option<f32>,
}

impl From<&CharacterEntry> for Character {
    fn from(entry: &CharacterEntry) -> Self {
        let plain = Self::default();
        Self {
            walk: entry.walk.map_or(plain.walk, |walk| walk.0.into()),
            step_height: entry.step_height.unwrap_or(plain.step_height),
            max_slope: entry.max_slope.unwrap_or(plain.max_slope),
            acceleration: entry.acceleration.unwrap_or(plain.acceleration),
            air_acceleration: entry.air_acceleration.unwrap_or(plain.air_acceleration),
            push_force: entry.push_force.unwrap_or(plain.push_force),
            jump_speed: entry.jump_speed.unwrap_or(plain.jump_speed),
        }
    }
}

impl From<&Character> for CharacterEntry {
    fn from(character: &Character) -> Self {
        let plain = Character::default();
        Self {
            walk: unless(character.walk, plain.walk).map(|walk| Numbers(walk.into())),
            step_height: unless(character.step_height, plain.step_height),
            max_slope: unless(character.max_slope, plain.max_slope),
            acceleration: unless(character.acceleration, plain.acceleration),
            air_acceleration: unless(character.air_acceleration, plain.air_acceleration),
            push_force: unless(character.push_force, plain.push_force),
            jump_speed: unless(character.jump_speed, plain.jump_speed),
        }
    }
}
