//! What the keyboard moves: the world's first character, or else its vehicle.

use glam::Vec3;
use rockfall::{BodyHandle, Result};

use super::{Session, state_of};
use crate::viewer::render::Player;

impl Session {
    fn first_character(&mut self) -> Option<BodyHandle> {
        self.playback.world().characters().first().copied()
    }

    pub fn walk(&mut self, velocity: Vec3) -> Result<()> {
        self.first_character().map_or(Ok(()), |body| self.playback.world().walk(body, velocity))
    }

    pub fn jump(&mut self) -> Result<()> {
        self.first_character().map_or(Ok(()), |body| self.playback.world().jump(body))
    }

    pub(super) async fn player(&mut self) -> Result<Option<Player>> {
        let (character, world) = (self.first_character(), self.playback.world());
        let chassis = self.vehicle.as_ref().map(|vehicle| vehicle.chassis).filter(|&body| world.contains(body));
        let Some(body) = character.or(chassis) else { return Ok(None) };
        let (state, shape) = (state_of(world, body).await?, &self.instance_table.body(body).shape);
        let length = if character.is_some() { shape.bounds()[1].y - shape.bounds()[0].y } else { shape.radius() };
        Ok(self.drawn_position(body, &state).map(|position| Player {
            position,
            length,
            is_vehicle: character.is_none(),
        }))
    }
}
