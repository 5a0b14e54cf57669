//! Characters in a snapshot. A controller is stored as it is, so users' files depend on the names of its fields and of
//! the fields within those. A new field needs a default.

use std::sync::{Arc, OnceLock};

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::stepping::Observations;
use super::{Characters, Controller, LATENCY, Observation};
use crate::model::{Character, Error, Result, SIZES, Settings, check_within};
use crate::world::handles::Handles;

#[derive(Deserialize, Serialize)]
#[serde(remote = "Character", deny_unknown_fields)]
pub(super) struct SavedSettings {
    walk: Vec3,
    step_height: f32,
    max_slope: f32,
    acceleration: f32,
    air_acceleration: f32,
    push_force: f32,
    jump_speed: f32,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SavedCharacters {
    controllers: Vec<Controller>,
    /// The observations that have not been used, the oldest first.
    batches: Vec<Observations>,
    is_steered: bool,
}

impl SavedCharacters {
    pub fn is_empty(&self) -> bool {
        self.controllers.is_empty()
    }
}

impl Characters {
    /// Every step must have finished, so that every batch has come back.
    pub fn save(&self) -> SavedCharacters {
        SavedCharacters {
            controllers: self.controllers.values().cloned().collect(),
            batches: self.batches.iter().map(|batch| batch.get().cloned().unwrap_or_default()).collect(),
            is_steered: self.is_steered,
        }
    }

    pub fn load(saved: SavedCharacters, handles: &Handles, settings: &Settings) -> Result<Self> {
        let SavedCharacters { controllers, batches, is_steered } = saved;
        let check_id = |id: u32| match handles.entries().get(id as usize) {
            Some(_) => Ok(()),
            None => Err(Error::invalid("characters", format!("there is no body {id}"))),
        };
        let check_observation = |Observation { own, hits, tracked }: &Observation| {
            let bodies = hits.iter().map(|hit| hit.body).chain(tracked.iter().map(|motion| motion.body));
            bodies.chain([own.body]).try_for_each(check_id)
        };
        check_within("characters (their batches)", batches.len(), 0..=LATENCY + 1)?;
        batches.iter().flat_map(Observations::values).flatten().try_for_each(check_observation)?;
        for controller in &controllers {
            settings.check_takes_characters()?;
            check_within("characters (a radius)", controller.radius, SIZES)?;
            check_within("characters (a half height)", controller.half_height, 0.0..=*SIZES.end())?;
            check_within("characters (their commands)", controller.commands.len(), 0..=LATENCY + 1)?;
            controller.character.validate(controller.radius)?;
            check_observation(&controller.observation)?;
            controller.support.iter().try_for_each(|support| check_id(support.body))?;
        }
        Ok(Self {
            controllers: controllers.into_iter().map(|it| (it.observation.own.body, it)).collect(),
            batches: batches.into_iter().map(|batch| Arc::new(OnceLock::from(batch))).collect(),
            is_steered,
        })
    }
}
