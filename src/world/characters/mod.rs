//! Character controllers. Each is a dynamic capsule that the solver keeps out of walls, and that a force from the host
//! holds above the ground and steers.
//!
//! The force for a step comes from an [`Observation`] that is [`LATENCY`] steps old, and from the forces since. So a
//! step never waits for the one before it, and no result depends on timing.

mod controller;
mod ground;
mod observation;
mod saving;
mod steering;
mod stepping;

use std::collections::{BTreeMap, VecDeque};

use glam::Vec3;

use super::World;
use crate::model::{Body, BodyHandle, Character, Error, Ground, Result};
use crate::simulation::MAX_IN_FLIGHT;
use controller::Controller;
use observation::Observation;
pub(crate) use saving::SavedCharacters;
use stepping::Batch;

/// The steps that may be in flight when the next is submitted. The host has to wait for any earlier one anyway.
const LATENCY: usize = MAX_IN_FLIGHT - 1;

#[derive(Clone, Default)]
pub(super) struct Characters {
    /// By the id of the body.
    controllers: BTreeMap<u32, Controller>,
    /// One for each of the last steps whose observations have not been used, the oldest first.
    batches: VecDeque<Batch>,
    /// Whether the forces for the next step have been applied.
    is_steered: bool,
}

impl Characters {
    pub fn is_empty(&self) -> bool {
        self.controllers.is_empty()
    }

    /// Follows the insertion or the replacement of a valid body.
    pub fn place(&mut self, id: u32, body: &Body) {
        match Controller::new(id, body) {
            Some(controller) => _ = self.controllers.insert(id, controller),
            None => self.remove(id),
        }
    }

    pub fn remove(&mut self, id: u32) {
        self.controllers.remove(&id);
    }

    pub fn set_mask(&mut self, id: u32, mask: u32) {
        self.controllers.entry(id).and_modify(|controller| controller.mask = mask);
    }
}

/// # Characters
///
/// A body becomes one through [`Body::character`]. Each step steers them all, and none of these methods waits.
impl World {
    /// Every character, in order of [index](BodyHandle::index).
    pub fn characters(&self) -> Vec<BodyHandle> {
        self.characters.controllers.keys().filter_map(|&id| self.handles.of_id(id)).collect()
    }

    /// How a character moves.
    pub fn character(&self, body: BodyHandle) -> Result<Character> {
        self.controller(body).map(|controller| controller.character)
    }

    /// Changes how characters move.
    pub fn set_character(&mut self, bodies: impl AsRef<[BodyHandle]>, character: Character) -> Result<()> {
        self.change_controllers(bodies.as_ref(), |_| character, |controller| controller.character = character)
    }

    /// Sets the velocity at which characters [walk](Character::walk), until it is set again. Zero makes them stand.
    pub fn walk(&mut self, bodies: impl AsRef<[BodyHandle]>, velocity: impl Into<Vec3>) -> Result<()> {
        let walk = velocity.into();
        let changed = |character| Character { walk, ..character };
        self.change_controllers(bodies.as_ref(), changed, |controller| controller.character.walk = walk)
    }

    /// Makes characters jump in the next step. One that is in the air does not, unless it walked off an edge within the
    /// last 0.1 s.
    pub fn jump(&mut self, bodies: impl AsRef<[BodyHandle]>) -> Result<()> {
        self.change_controllers(bodies.as_ref(), |same| same, |controller| controller.wants_jump = true)
    }

    /// What a character stood on in the last step. It is `None` in the air and on a slope that is too steep.
    pub fn ground(&self, body: BodyHandle) -> Result<Option<Ground>> {
        Ok(self.controller(body)?.support.and_then(|support| {
            let (position, normal, velocity) = (support.point, support.normal, support.velocity);
            Some(Ground { body: self.handles.of_id(support.body)?, position, normal, velocity })
        }))
    }

    fn controller(&self, body: BodyHandle) -> Result<&Controller> {
        self.handles.get(body)?;
        let missing = || Error::invalid("body", "is not a character; make it one with `Body::character`");
        self.characters.controllers.get(&body.id).ok_or_else(missing)
    }

    /// Makes the change only if every body is a character that is valid as `changed` describes it.
    fn change_controllers(
        &mut self,
        bodies: &[BodyHandle],
        changed: impl Fn(Character) -> Character,
        change: impl Fn(&mut Controller),
    ) -> Result<()> {
        for &body in bodies {
            let controller = self.controller(body)?;
            changed(controller.character).validate(controller.radius)?;
        }
        for body in bodies {
            self.characters.controllers.entry(body.id).and_modify(&change);
        }
        Ok(())
    }
}
