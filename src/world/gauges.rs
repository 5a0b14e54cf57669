//! The impulse that contacts give to chosen walls.

use glam::DVec3;

use super::World;
use crate::model::{BodyHandle, Result};

impl World {
    pub(crate) fn add_gauge(&mut self, wall: BodyHandle) -> Result<()> {
        self.check_handles(&[wall])
    }

    /// With its moment about the origin. It takes the last step's load for that of all time, so it is right only
    /// under a steady one.
    pub(crate) fn gauged_impulse(&mut self, wall: BodyHandle) -> Result<[DVec3; 2]> {
        let mut sums = [DVec3::ZERO; 2];
        for point in self.contacts(wall)? {
            let impulse = (point.normal * point.normal_force + point.friction_force).as_dvec3() * self.time();
            sums = [sums[0] + impulse, sums[1] + point.position.cross(impulse)];
        }
        Ok(sums)
    }
}
