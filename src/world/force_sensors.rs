//! Wall force sensors: all the impulse that contacts give to a wall, over every substep.

use glam::DVec3;

use super::tickets::expect_reply;
use super::{Ticket, World};
use crate::model::{BodyHandle, BodyType, Error, Result};
use crate::simulation::{Read, Reply};

/// All that contacts have given to a wall since it got its sensor. The difference between two readings, divided by the
/// time between them, is the mean force or torque.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WallImpulse {
    /// The impulse, in N·s and in the world's axes.
    pub linear: DVec3,
    /// Its moment about the world's origin, in N·m·s.
    pub angular: DVec3,
}

/// Forces on walls.
impl World {
    /// Starts to sum the impulses on a static or kinematic body, over every substep. It does nothing if the body has a
    /// sensor already, and otherwise the world moves to the host and back. [Replacing](Self::replace) the body takes
    /// its sensor away.
    pub fn add_force_sensor(&mut self, wall: BodyHandle) -> Result<()> {
        if self.body_type(wall)? == BodyType::Dynamic {
            return Err(Error::invalid("wall", "must be static or kinematic; read a dynamic body's `contacts`"));
        }
        if self.handles.get(wall)?.force_sensor == 0 {
            let force_sensor = self.engine.add_force_sensor(wall.id)?;
            self.handles.set_force_sensor(wall, force_sensor);
        }
        Ok(())
    }

    /// Reads a wall's [sensor](Self::add_force_sensor), after waiting for every step.
    pub fn wall_impulse(&mut self, wall: BodyHandle) -> Result<WallImpulse> {
        self.read(|world| world.request_wall_impulse(wall))
    }

    /// [`wall_impulse`](Self::wall_impulse), without waiting.
    pub fn request_wall_impulse(&mut self, wall: BodyHandle) -> Result<Ticket<WallImpulse>> {
        let index = self.handles.get(wall)?.force_sensor.checked_sub(1);
        let index = index.ok_or_else(|| Error::invalid("wall", "has no force sensor"))?;
        self.request(Read::ForceSensors(index as usize..index as usize + 1), |_, reply| {
            expect_reply!(Reply::ForceSensors(sensors) = reply);
            let [linear, angular] = sensors[0].reading();
            Ok(WallImpulse { linear, angular })
        })
    }
}
