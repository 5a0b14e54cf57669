//! The pressure, the shear and the wear on each triangle of a mesh wall.

use glam::DVec3;

use super::tickets::expect_reply;
use super::{Ticket, World};
use crate::layout::WallForceSensor;
use crate::model::geometry::CookedShape;
use crate::model::{Body, BodyHandle, Error, Result};
use crate::simulation::{Read, Reply};

/// All that contacts have done to one triangle of a wall since it was inserted. The difference between two readings of
/// an impulse, divided by the time between them and by the area, is the mean pressure or shear stress.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TriangleLoad {
    /// The triangle's area, in m².
    pub area: f64,
    /// The impulse along the contacts' normals, in N·s.
    pub normal_impulse: f64,
    /// The impulse of friction on the wall, in N·s and in the world's axes.
    pub shear_impulse: DVec3,
    /// The volume that has worn away by Archard's law, in m³. The wall itself keeps its shape.
    pub worn_volume: f64,
}

/// The sensors that a body needs: one for each part, if it is a mesh that wears.
pub(super) fn triangle_sensor_count(body: &Body) -> usize {
    let Some(shape) = body.material.wear_coefficient.map(|_| body.cooked()) else { return 0 };
    if shape.triangles().any(|corners| corners.is_some()) { shape.triangles().count() } else { 0 }
}

/// Loads on the triangles of walls.
impl World {
    /// Reads the loads on a mesh wall that has a [wear coefficient](Body::wear_coefficient), after waiting for every
    /// step. They are in the order of the triangles of its [surface](crate::ShapeInfo::tessellate).
    pub fn triangle_loads(&mut self, wall: BodyHandle) -> Result<Vec<TriangleLoad>> {
        self.read(|world| world.request_triangle_loads(wall))
    }

    /// [`triangle_loads`](Self::triangle_loads), without waiting.
    pub fn request_triangle_loads(&mut self, wall: BodyHandle) -> Result<Ticket<Vec<TriangleLoad>>> {
        let entry = self.handles.get(wall)?;
        let sensed = entry.triangle_sensors.checked_sub(1).zip(entry.geometry.clone());
        let problem = "must be a static or kinematic mesh with a `wear_coefficient`, which may be 0";
        let (first, geometry) = sensed.ok_or_else(|| Error::invalid("wall", problem))?;
        let (shape, coefficient) = (CookedShape::from(geometry), entry.material.wear_coefficient.unwrap_or(0.0));
        let sensors = first as usize..first as usize + shape.triangles().count();
        self.request(Read::ForceSensors(sensors), move |_, reply| {
            expect_reply!(Reply::ForceSensors(sensors) = reply);
            let load = |(corners, sensor): (Option<[glam::Vec3; 3]>, &WallForceSensor)| {
                let ([a, b, c], [pressed, x, y, z, sliding, _]) =
                    (corners?.map(|corner| corner.as_dvec3()), sensor.values());
                Some(TriangleLoad {
                    area: 0.5 * (b - a).cross(c - a).length(),
                    normal_impulse: pressed,
                    shear_impulse: DVec3::new(x, y, z),
                    worn_volume: f64::from(coefficient) * sliding,
                })
            };
            Ok(shape.triangles().zip(&sensors).filter_map(load).collect())
        })
    }

    /// Whether the body is a wall that has [loads on its triangles](Self::triangle_loads).
    pub fn has_triangle_loads(&self, body: BodyHandle) -> bool {
        self.handles.get(body).is_ok_and(|entry| entry.triangle_sensors != 0)
    }

    pub(super) fn add_triangle_sensors(&mut self, handle: BodyHandle, body: &Body) -> Result<()> {
        if let count @ 1.. = triangle_sensor_count(body) {
            let first = self.engine.add_triangle_sensors(handle.id, count as u32)?;
            self.handles.set_triangle_sensors(handle, first);
        }
        Ok(())
    }
}
