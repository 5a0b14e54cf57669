//! Spatial queries: casts of rays, spheres and shapes, and overlap tests. None of them finds a sensor.

use glam::{DVec3, Quat, Vec3};

use super::check::{MAX_DISTANCE, SIZES, check_rotation, check_vector, check_within};
use super::geometry::CookedShape;
use super::{BodyHandle, Error, Result, Shape};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Filter {
    pub mask: u32,
    pub world: u32,
    pub ignored: Option<BodyHandle>,
}

const EVERYTHING: Filter = Filter { mask: u32::MAX, world: 0, ignored: None };

/// A ray, or a sphere that moves along one, for [`World::cast_rays`](crate::World::cast_rays).
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Ray {
    pub(crate) origin: DVec3,
    pub(crate) direction: Vec3,
    pub(crate) max_distance: f32,
    pub(crate) radius: f32,
    pub(crate) filter: Filter,
}

impl Ray {
    /// The direction need not have unit length. `max_distance` is in metres, and may be infinite.
    pub fn new(origin: impl Into<DVec3>, direction: impl Into<Vec3>, max_distance: f32) -> Self {
        Self { origin: origin.into(), direction: direction.into(), max_distance, radius: 0.0, filter: EVERYTHING }
    }

    /// Casts a sphere of this radius, with its centre on the ray.
    pub fn radius(self, radius: f32) -> Self {
        Self { radius, ..self }
    }

    /// Hits only bodies that are on one of these [layers](crate::Body::layers); by default all.
    pub fn mask(self, mask: u32) -> Self {
        Self { filter: Filter { mask, ..self.filter }, ..self }
    }

    /// Looks in this [numbered world](crate::Body::world), in place of 0.
    pub fn world(self, world: u32) -> Self {
        Self { filter: Filter { world, ..self.filter }, ..self }
    }

    /// Leaves out one body, such as the one that is asking.
    pub fn ignoring(self, body: BodyHandle) -> Self {
        Self { filter: Filter { ignored: Some(body), ..self.filter }, ..self }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        check_vector("origin", self.origin, MAX_DISTANCE)?;
        if !(1e-30..=1e30).contains(&self.direction.length_squared()) {
            return Err(Error::invalid("direction", format!("must be finite and not zero, not {}", self.direction)));
        }
        check_within("max_distance", self.max_distance, 0.0..=f32::INFINITY)?;
        check_within("radius", self.radius, 0.0..=*SIZES.end())
    }
}

/// The first body that a [`Ray`] or a [`ShapeCast`] hits.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The body that was hit. Of two at the same distance, it is the one with the lower index.
    pub body: BodyHandle,
    /// The distance along the ray, in metres. It is 0 for a ray that starts inside the body.
    pub distance: f32,
    /// The point on the body's surface that was hit, or else the one nearest to a start inside the body.
    pub position: DVec3,
    /// The body's outward unit normal there.
    pub normal: Vec3,
}

/// A shape and its pose, for [`World::overlaps`](crate::World::overlaps).
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Overlap {
    pub(crate) shape: Shape,
    pub(crate) position: DVec3,
    pub(crate) rotation: Quat,
    pub(crate) filter: Filter,
}

impl Overlap {
    /// Takes any shape but a plane. A mesh stands for the solid that it encloses.
    pub fn new(shape: Shape, position: impl Into<DVec3>) -> Self {
        Self { shape, position: position.into(), rotation: Quat::IDENTITY, filter: EVERYTHING }
    }

    /// Sets the shape's orientation.
    pub fn rotation(self, rotation: Quat) -> Self {
        Self { rotation, ..self }
    }

    /// Finds only bodies that are on one of these [layers](crate::Body::layers); by default all.
    pub fn mask(self, mask: u32) -> Self {
        Self { filter: Filter { mask, ..self.filter }, ..self }
    }

    /// Looks in this [numbered world](crate::Body::world), in place of 0.
    pub fn world(self, world: u32) -> Self {
        Self { filter: Filter { world, ..self.filter }, ..self }
    }

    /// Leaves out one body, such as the one that is asking.
    pub fn ignoring(self, body: BodyHandle) -> Self {
        Self { filter: Filter { ignored: Some(body), ..self.filter }, ..self }
    }

    /// Validates the query, and cooks its shape.
    pub(crate) fn cooked(&self) -> Result<CookedShape> {
        if self.shape.is_plane() {
            return Err(Error::invalid("shape", "a query cannot be a plane; use a large box"));
        }
        check_vector("position", self.position, MAX_DISTANCE)?;
        check_rotation(self.rotation)?;
        self.shape.cooked(true).map_err(|error| error.within("shape"))
    }
}

/// A shape that moves along a line without turning, for [`World::cast_shapes`](crate::World::cast_shapes).
///
/// One that starts in a body hits it at the distance 0, with a normal against its direction. The point is the centre of
/// the convex part of the shape that overlaps.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
#[doc(alias = "sweep")]
pub struct ShapeCast {
    pub(crate) start: Overlap,
    pub(crate) direction: Vec3,
    pub(crate) max_distance: f32,
}

impl ShapeCast {
    /// Takes the shapes that an [`Overlap`] takes, and the direction and the distance that a [`Ray`] takes.
    pub fn new(shape: Shape, position: impl Into<DVec3>, direction: impl Into<Vec3>, max_distance: f32) -> Self {
        Self { start: Overlap::new(shape, position), direction: direction.into(), max_distance }
    }

    /// Sets the shape's orientation.
    pub fn rotation(self, rotation: Quat) -> Self {
        Self { start: self.start.rotation(rotation), ..self }
    }

    /// Hits only bodies that are on one of these [layers](crate::Body::layers); by default all.
    pub fn mask(self, mask: u32) -> Self {
        Self { start: self.start.mask(mask), ..self }
    }

    /// Looks in this [numbered world](crate::Body::world), in place of 0.
    pub fn world(self, world: u32) -> Self {
        Self { start: self.start.world(world), ..self }
    }

    /// Leaves out one body, such as the one that is asking.
    pub fn ignoring(self, body: BodyHandle) -> Self {
        Self { start: self.start.ignoring(body), ..self }
    }

    /// Validates the query, and cooks its shape.
    pub(crate) fn cooked(&self) -> Result<CookedShape> {
        Ray::new(DVec3::ZERO, self.direction, self.max_distance).validate().and_then(|()| self.start.cooked())
    }
}
