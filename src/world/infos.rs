//! What each body and joint is, as far as the world itself knows: enough to draw it without its description.

use super::tickets::expect_reply;
use super::{Ticket, World};
use crate::appearance::{BodyInfo, JointInfo, ShapeInfo};
use crate::constants::BodyFlags;
use crate::model::geometry::{CookedShape, ShapeProperties};
use crate::model::{BodyHandle, JointHandle, Result};
use crate::simulation::{Read, Reply};

/// What bodies and joints are, for drawing them.
impl World {
    /// Reads what every body is, in order of [index](BodyHandle::index), after waiting for every step.
    pub fn body_infos(&mut self) -> Result<Vec<(BodyHandle, BodyInfo)>> {
        self.read(Self::request_body_infos)
    }

    /// [`body_infos`](Self::body_infos), without waiting.
    pub fn request_body_infos(&mut self) -> Result<Ticket<Vec<(BodyHandle, BodyInfo)>>> {
        let entries = self.handles.all().map(|body| Ok((body, self.handles.get(body)?.clone())));
        let entries = entries.collect::<Result<Vec<_>>>()?;
        self.request(Read::Records, move |_, reply| {
            expect_reply!(Reply::Records(records, _) = reply);
            let infos = entries.into_iter().filter_map(|(body, entry)| {
                let record = records.get(body.index()).filter(|record| !record.is(BodyFlags::REMOVED))?;
                let primitive = || CookedShape {
                    properties: ShapeProperties::of_primitive(entry.shape, record.half_extents),
                    geometry: None,
                };
                let shape = entry.geometry.map_or_else(primitive, CookedShape::from);
                let (position, rotation) = shape.frame().to_user(record.centre().metres(), record.rotation);
                let info = BodyInfo {
                    body_type: entry.body_type,
                    shape: ShapeInfo::new(shape, None),
                    position,
                    rotation,
                    mass: entry.dynamics.inverse_mass.recip(),
                    friction: record.friction,
                    restitution: record.restitution,
                    young_modulus: entry.material.young_modulus,
                    is_sensor: record.is(BodyFlags::SENSOR),
                    color: entry.color,
                    world: record.world,
                };
                Some((body, info))
            });
            Ok(infos.collect())
        })
    }

    /// What a joint is.
    pub fn joint_info(&self, joint: JointHandle) -> Result<JointInfo> {
        self.joints.get(joint).map(|entry| (&entry.description).into())
    }
}
