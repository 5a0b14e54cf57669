//! Cooked shapes: shapes as the solver takes them, about their centres of mass and in their principal axes.

mod builder;
mod clip;
mod cut;
mod decompose;
mod enclosed;
mod hull;
mod mass;
mod mesh;
mod parts;
mod quickhull;
mod repair;
mod samples;
pub(crate) mod span;
mod transform;
mod union;

use std::f32::consts::PI;
use std::sync::Arc;

use glam::{DVec3, Quat, Vec3};

use crate::constants::{BOX, CAPSULE, CYLINDER, SPHERE};
pub(crate) use builder::CompositeBuilder;
pub(crate) use hull::Hull;
pub(crate) use mass::principal_axes;
pub(crate) use mesh::Mesh;
pub(crate) use parts::{Part, Parts, Solid};
pub(crate) use union::Union;

/// A shape is far from its own origin at this many metres, or this many times its size. Beyond that, `f32`
/// coordinates would round it by more than 0.06 mm, or 0.006% of that size.
const FAR: f64 = 1000.0;

pub(crate) fn is_far(centre: DVec3, size: f64) -> bool {
    centre.length() > size.max(FAR * size.min(1.0))
}

fn box_around(boxes: impl Iterator<Item = [Vec3; 2]>) -> [Vec3; 2] {
    boxes.fold([Vec3::MAX, Vec3::MIN], |[low, high], other| [low.min(other[0]), high.max(other[1])])
}

/// The size and the mass properties that every kind of shape has.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct ShapeProperties {
    pub kind: u32,
    /// The half extents of the bounding box. Only a composite's box is off centre.
    pub half_extents: Vec3,
    /// The radius of the bounding sphere.
    pub radius: f32,
    /// The diameter of the largest inscribed sphere about the centre, or for a composite about that of its thinnest
    /// part.
    pub width: f32,
    /// Infinite for a plane or a surface, which have no mass.
    pub volume: f32,
    /// The principal moments of inertia of one kilogram.
    pub unit_inertia: Vec3,
}

/// Where the centre of mass and the principal axes lie in the frame that the user described the shape in.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct PrincipalFrame {
    pub centre: DVec3,
    pub rotation: Quat,
}

/// The cooked data of a hull, a mesh or a compound.
#[derive(Debug, PartialEq)]
pub(crate) struct Geometry {
    pub frame: PrincipalFrame,
    pub properties: ShapeProperties,
    pub content: Content,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Content {
    Hull(Arc<Hull>),
    /// A composite: a mesh, a compound, or a compound with meshes in it.
    Parts(Parts),
}

/// A shape that has been validated and cooked. A primitive has no `geometry`.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct CookedShape {
    pub properties: ShapeProperties,
    pub geometry: Option<Arc<Geometry>>,
}

impl ShapeProperties {
    pub fn of_primitive(kind: u32, half_extents: Vec3) -> Self {
        let Vec3 { x: r, y: h, .. } = half_extents;
        let round = |axial: f32, transverse: f32| Vec3::new(transverse, axial, transverse);
        let (radius, volume, unit_inertia) = match kind {
            SPHERE => (r, 4.0 / 3.0 * PI * r * r * r, Vec3::splat(0.4 * r * r)),
            BOX => {
                let Vec3 { x, y, z } = half_extents * half_extents;
                (half_extents.length(), 8.0 * half_extents.element_product(), Vec3::new(y + z, z + x, x + y) / 3.0)
            }
            CYLINDER => (r.hypot(h), 2.0 * PI * r * r * h, round(0.5 * r * r, 0.25 * r * r + h * h / 3.0)),
            CAPSULE => {
                let core = h - r;
                let (shaft, ends) = (2.0 * core, 4.0 / 3.0 * r);
                let of_shaft = round(0.5 * r * r, 0.25 * r * r + core * core / 3.0);
                let of_ends = round(0.4 * r * r, 0.4 * r * r + core * core + 0.75 * core * r);
                (h, PI * r * r * (shaft + ends), (shaft * of_shaft + ends * of_ends) / (shaft + ends))
            }
            _ => (r, f32::INFINITY, Vec3::INFINITY),
        };
        Self { kind, half_extents, radius, width: 2.0 * half_extents.min_element(), volume, unit_inertia }
    }
}

impl PrincipalFrame {
    /// Converts the user's pose of a body to the solver's.
    pub fn to_solver(self, position: DVec3, rotation: Quat) -> (DVec3, Quat) {
        (position + rotation.as_dquat().normalize() * self.centre, rotation.normalize() * self.rotation)
    }

    pub fn to_user(self, centre: DVec3, rotation: Quat) -> (DVec3, Quat) {
        let rotation = rotation * self.rotation.conjugate();
        (centre - rotation.as_dquat().normalize() * self.centre, rotation)
    }
}

impl Geometry {
    pub fn of_hull((frame, hull): (PrincipalFrame, Hull)) -> Self {
        Self { frame, properties: hull.properties, content: Content::Hull(Arc::new(hull)) }
    }

    /// The centre of the bounding box.
    pub fn middle(&self) -> Vec3 {
        self.parts().map_or(Vec3::ZERO, |parts| parts.tree[0].low.midpoint(parts.tree[0].high))
    }

    pub fn parts(&self) -> Option<&Parts> {
        if let Content::Parts(parts) = &self.content { Some(parts) } else { None }
    }

    /// The numbers by which contacts name the parts: from 1, or only 0 for a shape that is not a composite.
    pub fn part_numbers(geometry: Option<&Self>) -> std::ops::RangeInclusive<u32> {
        geometry.and_then(Self::parts).map_or(0..=0, |parts| 1..=parts.list.len() as u32)
    }

    pub fn hull(&self) -> Option<&Arc<Hull>> {
        if let Content::Hull(hull) = &self.content { Some(hull) } else { None }
    }
}

impl From<Arc<Geometry>> for CookedShape {
    fn from(geometry: Arc<Geometry>) -> Self {
        Self { properties: geometry.properties, geometry: Some(geometry) }
    }
}

impl CookedShape {
    pub fn frame(&self) -> PrincipalFrame {
        self.geometry.as_ref().map_or_else(PrincipalFrame::default, |geometry| geometry.frame)
    }

    /// For each part of a composite, its corners in the solver's frame if it is a triangle.
    pub fn triangles(&self) -> impl Iterator<Item = Option<[Vec3; 3]>> {
        let parts = self.geometry.as_deref().and_then(Geometry::parts);
        parts.into_iter().flat_map(|parts| {
            parts.list.iter().map(|part| match *part {
                Part::Triangle(corners) => Some(corners.map(|corner| parts.vertices[corner as usize])),
                Part::Solid(_) => None,
            })
        })
    }

    /// The shape's convex parts that have a volume, in the solver's frame. A convex shape is its own one part.
    pub fn solids(&self) -> Vec<Solid> {
        let geometry = self.geometry.as_deref();
        if let Some(parts) = geometry.and_then(Geometry::parts) {
            return parts.solids.clone();
        }
        let ShapeProperties { kind, half_extents, .. } = self.properties;
        let hull = geometry.and_then(Geometry::hull).cloned();
        vec![Solid { kind, half_extents, centre: Vec3::ZERO, rotation: Quat::IDENTITY, hull }]
    }

    /// A point of the user's frame that the shape is near: that frame's origin, or the shape's centre if the two are
    /// far apart.
    pub fn local_origin(&self) -> DVec3 {
        Some(self.frame().centre).filter(|&centre| is_far(centre, self.properties.radius.into())).unwrap_or_default()
    }

    /// The corners of the bounding box, in the user's axes and relative to [`local_origin`](Self::local_origin).
    pub fn bounds(&self) -> [Vec3; 2] {
        let (centre, rotation) = (self.frame().centre - self.local_origin(), self.frame().rotation.as_dquat());
        if let Some(parts) = self.geometry.as_deref().and_then(Geometry::parts).filter(|parts| parts.has_triangles()) {
            return [parts.tree[0].low, parts.tree[0].high].map(|corner| corner + centre.as_vec3());
        }
        box_around(self.solids().iter().map(|solid| solid.placed(centre, rotation).bounds()))
    }
}
