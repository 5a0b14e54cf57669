//! Reading contact points.

use super::World;
use crate::layout::{Position, Sighting};
use crate::model::{BodyHandle, ContactPoint, Result};
use crate::{COLOUR_BITS, COLOURS};

impl World {
    /// Reads the last step's contact points that involve any of these bodies: one handle, or a list. They come sorted
    /// by pair. A sleeping body has the contacts with which it fell asleep.
    pub fn contacts(&mut self, bodies: impl AsRef<[BodyHandle]>) -> Result<Vec<ContactPoint>> {
        self.finish()?;
        self.check_handles(bodies.as_ref())?;
        let mut chosen = vec![0_u32; self.handles.entries().len() / 32 + 1];
        bodies.as_ref().iter().for_each(|body| chosen[body.index() / 32] |= 1 << (body.id % 32));
        let mut sightings = self.engine.list_contacts(&chosen)?;
        sightings.sort_unstable_by_key(|sighting| {
            (sighting.a, sighting.b, sighting.part_a, sighting.part_b, sighting.colour_and_point)
        });
        Ok(sightings.iter().filter_map(|sighting| self.contact_point(sighting)).collect())
    }

    /// `None` if either body has been removed since the step.
    fn contact_point(&self, sighting: &Sighting) -> Option<ContactPoint> {
        Some(ContactPoint {
            a: self.handles.of_id(sighting.a)?,
            b: self.handles.of_id(sighting.b)?,
            position: Position::from_words(sighting.coarse, sighting.fine).metres() + sighting.offset.as_dvec3(),
            normal: sighting.normal,
            separation: sighting.separation,
            normal_force: sighting.normal_force,
            friction_force: sighting.friction_force,
            graph_colour: Some(sighting.colour_and_point & COLOUR_BITS).filter(|&colour| colour < COLOURS),
        })
    }
}
