//! The character that the keyboard walks, which is the world's first.

use glam::Vec3;
use rockfall::{BodyHandle, Result};

use super::Session;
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

    pub(super) fn player(&mut self) -> Result<Option<Player>> {
        let Some(body) = self.first_character() else { return Ok(None) };
        let (world, [low, high]) = (self.playback.world(), self.instance_table.body(body).shape.bounds());
        // The picture is between the last two steps.
        let (state, behind) = (world.state(body)?, f64::from(1.0 - self.clock.interpolation()) * world.settings().dt);
        Ok(Some(Player {
            position: state.precise_position - behind * state.velocity.as_dvec3(),
            length: high.y - low.y,
        }))
    }
}
