//! Casts of rays, spheres and shapes, and overlaps.

use glam::DVec3;

use super::tickets::expect_reply;
use super::{Ticket, World};
use crate::constants::NO_BODY;
use crate::layout::{Position, Query, QueryHit};
use crate::model::geometry::{CookedShape, Geometry};
use crate::model::{BodyHandle, Filter, Hit, Overlap, Ray, Result, ShapeCast};
use crate::simulation::{Read, Reply};

/// No two points of a world are further apart, in metres.
const MAX_CAST_DISTANCE: f32 = 2e7;

/// Queries. They see the bodies where they are after every step and edit so far, and wait for those. A batch costs
/// little more than one query, so ask for many at once. None of them sees a sensor.
impl World {
    /// Finds the first body along a ray.
    pub fn cast_ray(&mut self, ray: Ray) -> Result<Option<Hit>> {
        ray.validate()?;
        Ok(self.cast_rays(&[ray])?[0])
    }

    /// Finds the first body along each ray.
    pub fn cast_rays(&mut self, rays: &[Ray]) -> Result<Vec<Option<Hit>>> {
        self.read(|world| world.request_ray_casts(rays))
    }

    /// [`cast_rays`](Self::cast_rays), without waiting.
    pub fn request_ray_casts(&mut self, rays: &[Ray]) -> Result<Ticket<Vec<Option<Hit>>>> {
        let query = |(index, ray): (usize, &Ray)| {
            ray.validate().map_err(|error| error.within(format_args!("rays[{index}]")))?;
            let (direction, reach) = (ray.direction.normalize(), ray.max_distance.min(MAX_CAST_DISTANCE));
            Ok(Query { direction, radius: ray.radius, reach, ..self.query_at(ray.origin, ray.filter) })
        };
        let queries = rays.iter().enumerate().map(query).collect::<Result<Vec<_>>>()?;
        self.request_casts(Read::Casts, queries, (0..rays.len()).collect(), rays.len())
    }

    /// Finds the first body that a moving shape hits.
    pub fn cast_shape(&mut self, cast: ShapeCast) -> Result<Option<Hit>> {
        cast.cooked()?;
        Ok(self.cast_shapes(&[cast])?[0])
    }

    /// Finds the first body that each moving shape hits.
    pub fn cast_shapes(&mut self, casts: &[ShapeCast]) -> Result<Vec<Option<Hit>>> {
        self.read(|world| world.request_shape_casts(casts))
    }

    /// [`cast_shapes`](Self::cast_shapes), without waiting.
    pub fn request_shape_casts(&mut self, casts: &[ShapeCast]) -> Result<Ticket<Vec<Option<Hit>>>> {
        let stored = |(index, cast): (usize, &ShapeCast)| {
            self.engine.store(cast.cooked().map_err(|error| error.within(format_args!("casts[{index}]")))?)
        };
        let shapes = casts.iter().enumerate().map(stored).collect::<Result<Vec<_>>>()?;
        let (mut queries, mut owners) = (Vec::new(), Vec::new());
        for (index, (cast, shape)) in casts.iter().zip(&shapes).enumerate() {
            let (direction, reach) = (cast.direction.normalize(), cast.max_distance.min(MAX_CAST_DISTANCE));
            queries.extend(self.queries_for_parts(&cast.start, shape).map(|query| Query { direction, reach, ..query }));
            owners.resize(queries.len(), index);
        }
        self.request_casts(Read::ShapeCasts, queries, owners, casts.len())
    }

    /// Each of `count` casts has the nearest hit of the queries that it owns.
    fn request_casts(
        &mut self,
        read: fn(Vec<Query>) -> Read,
        queries: Vec<Query>,
        owners: Vec<usize>,
        count: usize,
    ) -> Result<Ticket<Vec<Option<Hit>>>> {
        let line_of =
            |query: &Query| (Position::from_words(query.coarse, query.fine).metres(), query.direction.as_dvec3());
        let lines = Vec::from_iter(queries.iter().map(line_of));
        self.request(read(queries), move |world, reply| {
            expect_reply!(Reply::Hits(hits) = reply);
            let (mut nearest, handle_of) = (vec![None::<Hit>; count], world.handles_at_request());
            for ((owner, (origin, direction)), QueryHit { normal, distance, body, point, .. }) in
                owners.into_iter().zip(lines).zip(hits)
            {
                let Some(body) = handle_of(body) else { continue };
                if nearest[owner].is_none_or(|other| (distance, body.id) < (other.distance, other.body.id)) {
                    let position = origin + direction * f64::from(distance) + point.as_dvec3();
                    nearest[owner] = Some(Hit { body, distance, position, normal });
                }
            }
            Ok(nearest)
        })
    }

    /// Finds the bodies that each shape overlaps or touches, in order of [index](BodyHandle::index).
    pub fn overlaps(&mut self, overlaps: &[Overlap]) -> Result<Vec<Vec<BodyHandle>>> {
        self.read(|world| world.request_overlaps(overlaps))
    }

    /// [`overlaps`](Self::overlaps), without waiting.
    pub fn request_overlaps(&mut self, overlaps: &[Overlap]) -> Result<Ticket<Vec<Vec<BodyHandle>>>> {
        let stored = |(index, overlap): (usize, &Overlap)| {
            self.engine.store(overlap.cooked().map_err(|error| error.within(format_args!("overlaps[{index}]")))?)
        };
        let shapes = overlaps.iter().enumerate().map(stored).collect::<Result<Vec<_>>>()?;
        let (mut queries, mut owners) = (Vec::new(), Vec::new());
        for (index, (overlap, shape)) in overlaps.iter().zip(&shapes).enumerate() {
            queries.extend(self.queries_for_parts(overlap, shape));
            owners.resize(queries.len(), index);
        }
        let count = overlaps.len();
        self.request(Read::Overlaps(queries), move |world, reply| {
            expect_reply!(Reply::Hits(hits) = reply);
            let mut pairs = Vec::from_iter(hits.iter().map(|found| (owners[found.query as usize], found.body)));
            pairs.sort_unstable();
            // Several parts can find one body, and the rows of a very large overlap can share a key in the hash.
            pairs.dedup();
            let (mut found, handle_of) = (vec![Vec::new(); count], world.handles_at_request());
            pairs.into_iter().for_each(|(query, id)| found[query].extend(handle_of(id)));
            Ok(found)
        })
    }

    /// A query for each convex part of a shape that has been stored.
    fn queries_for_parts(&self, placed: &Overlap, shape: &CookedShape) -> impl Iterator<Item = Query> + use<> {
        let (centre, rotation) = shape.frame().to_solver(placed.position, placed.rotation);
        let (word, half_extents) = (self.engine.shapes.word_of(shape), shape.properties.half_extents);
        let whole = Query { shape: word, half_extents, rotation, ..self.query_at(centre, placed.filter) };
        Geometry::part_numbers(shape.geometry.as_deref()).map(move |part| Query { part, ..whole })
    }

    /// A filter that ignores a stale handle leaves no body out.
    fn query_at(&self, position: DVec3, Filter { mask, world, ignored }: Filter) -> Query {
        let Position { coarse, fine, .. } = Position::new(position);
        let ignored = ignored.filter(|&body| self.contains(body)).map_or(NO_BODY, |body| body.id);
        Query { coarse, fine, mask, world, ignored, ..Query::default() }
    }
}
