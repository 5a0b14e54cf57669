//! Casts and overlap queries, in bulk. Each row starts with the mask and the number of the world.

use js_sys::{Object, Uint32Array};
use rockfall::glam::DVec3;
use rockfall::{Hit, Overlap, Ray, Shape, ShapeCast};
use rockfall_bindings::as_given;
use wasm_bindgen::prelude::*;

use super::World;
use super::tables::{Table, rows_of};
use crate::errors::Outcome;

/// `NO_BODY` in the package.
const NO_BODY: u32 = u32::MAX;

impl World {
    fn table_of(&mut self, hits: &[Option<Hit>]) -> Object {
        Table::new(hits)
            .numbers("bodies", |hit| hit.map_or(NO_BODY, |hit| self.bodies.of(hit.body)))
            .floats("distances", |hit| [hit.map_or(f32::INFINITY, |hit| hit.distance)])
            .points("positions", |hit| hit.map_or(DVec3::NAN, |hit| hit.position))
            .floats("normals", |hit| hit.map_or([f32::NAN; 3], |hit| hit.normal.into()))
            .finish()
    }
}

#[wasm_bindgen]
impl World {
    /// A row goes on with the origin, the direction, the most distance and the radius.
    pub async fn cast_rays(&mut self, count: usize, values: Vec<f64>) -> Outcome<Object> {
        let rows = rows_of(values, count);
        let rays = Vec::from_iter((0..count).map(|index| rows.row(index)).map(|row| {
            let ray = Ray::new(row.after(2).point(), row.after(5).vector(), row.after(8).number());
            ray.radius(row.after(9).number()).mask(row.integer()).world(row.after(1).integer())
        }));
        let hits = self.playback.world().read_async(|world| world.request_ray_casts(&rays)).await?;
        Ok(self.table_of(&hits))
    }

    /// A row goes on with the position, the rotation, the direction and the most distance.
    pub async fn cast_shapes(&mut self, shape: String, count: usize, values: Vec<f64>) -> Outcome<Object> {
        let shape = Shape::parse(&shape).map_err(as_given(""))?;
        let rows = rows_of(values, count);
        let casts = Vec::from_iter((0..count).map(|index| rows.row(index)).map(|row| {
            let cast =
                ShapeCast::new(shape.clone(), row.after(2).point(), row.after(9).vector(), row.after(12).number());
            cast.rotation(row.after(5).rotation()).mask(row.integer()).world(row.after(1).integer())
        }));
        let hits = self.playback.world().read_async(|world| world.request_shape_casts(&casts)).await?;
        Ok(self.table_of(&hits))
    }

    /// A row goes on with the position and the rotation.
    pub async fn overlaps(&mut self, shape: String, count: usize, values: Vec<f64>) -> Outcome<Vec<Uint32Array>> {
        let shape = Shape::parse(&shape).map_err(as_given(""))?;
        let rows = rows_of(values, count);
        let overlaps = Vec::from_iter((0..count).map(|index| rows.row(index)).map(|row| {
            let overlap = Overlap::new(shape.clone(), row.after(2).point()).rotation(row.after(5).rotation());
            overlap.mask(row.integer()).world(row.after(1).integer())
        }));
        let found = self.playback.world().read_async(|world| world.request_overlaps(&overlaps)).await?;
        Ok(found.into_iter().map(|bodies| Uint32Array::from(&self.bodies.of_all(bodies)[..])).collect())
    }
}
