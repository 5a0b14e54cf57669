//! Reading contact points.

use super::tickets::expect_reply;
use super::{Ticket, World};
use crate::constants::{COLOUR_BITS, COLOURS};
use crate::layout::{ContactReadback, Position};
use crate::model::{BodyHandle, ContactPoint, Result};
use crate::simulation::{Read, Reply};

impl World {
    /// Reads the last step's contact points that involve any of these bodies: one handle, or a list. They come sorted
    /// by pair. A sleeping body has the contacts with which it fell asleep.
    pub fn contacts(&mut self, bodies: impl AsRef<[BodyHandle]>) -> Result<Vec<ContactPoint>> {
        self.read(|world| world.request_contacts(bodies))
    }

    /// [`contacts`](Self::contacts), without waiting.
    pub fn request_contacts(&mut self, bodies: impl AsRef<[BodyHandle]>) -> Result<Ticket<Vec<ContactPoint>>> {
        self.check_handles(bodies.as_ref())?;
        let mut chosen = vec![0_u32; self.handles.entries().len() / 32 + 1];
        bodies.as_ref().iter().for_each(|body| chosen[body.index() / 32] |= 1 << (body.id % 32));
        self.request(Read::Contacts(chosen), |world, reply| {
            expect_reply!(Reply::Contacts(mut points) = reply);
            points.sort_unstable_by_key(|point| (point.a, point.b, point.part_a, point.part_b, point.colour_and_point));
            let handle_of = world.handles_at_request();
            Ok(points.iter().filter_map(|point| contact_point(point, &handle_of)).collect())
        })
    }
}

/// Returns `None` if either body was removed between the step and the request.
fn contact_point(readback: &ContactReadback, handle_of: impl Fn(u32) -> Option<BodyHandle>) -> Option<ContactPoint> {
    Some(ContactPoint {
        a: handle_of(readback.a)?,
        b: handle_of(readback.b)?,
        position: Position::from_words(readback.coarse, readback.fine).metres() + readback.offset.as_dvec3(),
        normal: readback.normal,
        separation: readback.separation,
        normal_force: readback.normal_force,
        friction_force: readback.friction_force,
        is_bonded: readback.is_bonded != 0,
        graph_colour: Some(readback.colour_and_point & COLOUR_BITS).filter(|&colour| colour < COLOURS),
    })
}
