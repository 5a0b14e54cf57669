//! The parts of the engine that only some worlds pay for.

use super::Body;
use crate::{BOX, DYNAMIC, LOCK_BITS, SENSOR, WATCHED};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Features {
    /// Contacts with several points.
    pub footprints: bool,
    pub locks: bool,
    pub bounces: bool,
    /// Sensors, and bodies that ask for events.
    pub events: bool,
}

impl Features {
    pub fn of(body: &Body) -> Self {
        Self {
            footprints: body.is(DYNAMIC) && body.shape == BOX,
            locks: body.is(LOCK_BITS),
            bounces: body.restitution > 0.0,
            events: body.is(SENSOR | WATCHED),
        }
    }

    pub fn with(self, other: Self) -> Self {
        Self {
            footprints: self.footprints || other.footprints,
            locks: self.locks || other.locks,
            bounces: self.bounces || other.bounces,
            events: self.events || other.events,
        }
    }
}
