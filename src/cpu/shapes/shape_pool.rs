//! Bodies and their convex parts, read from the host's own geometry. The CPU reference of `shapes/shape_pool.wgsl`.

use std::ops::RangeInclusive;

use glam::{Mat3, Quat, Vec3};

use crate::constants::{SPHERE, TRIANGLE};
use crate::cpu::maths::unit_or;
use crate::layout::{Body, ShapePool};
use crate::model::geometry::{Geometry, Hull, Part, Parts, ShapeProperties};

/// A body's shape and orientation.
#[derive(Clone, Copy)]
pub(in crate::cpu) struct Collider<'a> {
    pub kind: u32,
    pub half_extents: Vec3,
    pub radius: f32,
    pub rotation: Quat,
    geometry: Option<&'a Geometry>,
}

/// A convex body, or one part of a composite.
#[derive(Clone, Copy)]
pub(in crate::cpu) struct Convex<'a> {
    pub kind: u32,
    pub centre: Vec3,
    pub rotation: Quat,
    pub half_extents: Vec3,
    pub hull: Option<&'a Hull>,
    /// A triangle's vertices, relative to `centre` and in local axes.
    pub corners: Mat3,
}

impl<'a> Collider<'a> {
    #[inline]
    pub fn new(body: &Body, shapes: &'a ShapePool) -> Self {
        let Body { half_extents, radius, .. } = *body;
        // A sphere's orientation does not affect its contacts.
        let rotation = if body.shape == SPHERE { Quat::IDENTITY } else { body.rotation };
        Self { kind: body.kind(), half_extents, radius, rotation, geometry: shapes.get(body.shape).map(AsRef::as_ref) }
    }

    pub fn parts(&self) -> Option<&'a Parts> {
        self.geometry?.parts()
    }

    pub fn volume(&self) -> f32 {
        let primitive = || ShapeProperties::of_primitive(self.kind, self.half_extents);
        self.geometry.map_or_else(primitive, |geometry| geometry.properties).volume
    }

    pub fn part_numbers(&self) -> RangeInclusive<u32> {
        Geometry::part_numbers(self.geometry)
    }

    /// The centre of the shape's local AABB, in the body's axes.
    pub fn middle(&self) -> Vec3 {
        self.geometry.map_or(Vec3::ZERO, Geometry::middle)
    }

    /// Places one part of a body whose centre is at `centre`. Part 0 is the whole body.
    #[inline]
    pub fn convex(&self, part: u32, centre: Vec3) -> Convex<'a> {
        let Self { kind, rotation, half_extents, .. } = *self;
        let hull = self.geometry.and_then(Geometry::hull).map(AsRef::as_ref);
        let whole = Convex { kind, centre, rotation, half_extents, hull, corners: Mat3::ZERO };
        let Some(parts) = self.parts().filter(|_| part != 0) else { return whole };
        // Summed in the body's axes, so that the rounding of a far centre is the same for all its parts.
        let placed = |place: Vec3| rotation * (place + rotation.conjugate() * centre);
        match parts.list[part as usize - 1] {
            Part::Triangle(corners) => {
                let [a, b, c] = corners.map(|corner| parts.vertices[corner as usize]);
                let place = a + ((b - a) + (c - a)) / 3.0;
                let [a, b, c] = [a, b, c].map(|corner| corner - place);
                let half_extents = a.abs().max(b.abs()).max(c.abs());
                Convex {
                    kind: TRIANGLE,
                    centre: placed(place),
                    half_extents,
                    corners: Mat3::from_cols(a, b, c),
                    ..whole
                }
            }
            Part::Solid(index) => {
                let solid = &parts.solids[index as usize];
                let (kind, half_extents, hull) = (solid.kind, solid.half_extents, solid.hull.as_deref());
                Convex {
                    kind,
                    centre: placed(solid.centre),
                    rotation: rotation * solid.rotation,
                    half_extents,
                    hull,
                    ..whole
                }
            }
        }
    }
}

impl Convex<'_> {
    /// Rotates a direction into the shape's local axes.
    pub fn local(&self, direction: Vec3) -> Vec3 {
        self.rotation.conjugate() * direction
    }

    /// The radius of the largest sphere about the shape's centre that fits within it.
    pub fn inner_radius(&self) -> f32 {
        self.hull.map_or(self.half_extents.min_element(), |hull| 0.5 * hull.properties.width)
    }
}

pub(in crate::cpu) fn triangle_normal(corners: Mat3) -> Vec3 {
    unit_or((corners.y_axis - corners.x_axis).cross(corners.z_axis - corners.x_axis), Vec3::Y)
}
