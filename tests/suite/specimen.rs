//! Seeded shapes of every kind, each with its likeness in parry3d. The library's own tests include this file too.

use glam::{Quat, Vec3};
use parry3d::math::{Pose, Rotation, Vector};
use parry3d::shape::SharedShape;

use super::Shape;
use super::random::Random;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Sphere,
    Box,
    Capsule,
    Cylinder,
    Hull,
    Compound,
    Mesh,
    Plane,
}

/// The first six can be dynamic as they are.
pub const KINDS: [Kind; 8] =
    [Kind::Sphere, Kind::Box, Kind::Capsule, Kind::Cylinder, Kind::Hull, Kind::Compound, Kind::Mesh, Kind::Plane];

pub type Parts = Vec<(Pose, SharedShape)>;

pub struct Specimen {
    pub shape: Shape,
    /// All convex.
    parts: Parts,
}

pub fn vector(v: Vec3) -> Vector {
    Vector::from_array(v.to_array())
}

impl Specimen {
    pub fn new(kind: Kind, size: f32, random: &mut Random) -> Self {
        let half = (random.vector(0.5) + 1.0) * size;
        let (shape, likeness) = match kind {
            Kind::Sphere => (Shape::sphere(size), SharedShape::ball(size)),
            Kind::Box => (Shape::cuboid(half), SharedShape::cuboid(half.x, half.y, half.z)),
            Kind::Capsule => (Shape::capsule(half.y, 0.6 * half.x), SharedShape::capsule_y(half.y, 0.6 * half.x)),
            Kind::Cylinder => (Shape::cylinder(half.y, half.x), SharedShape::cylinder(half.y, half.x)),
            Kind::Plane => (Shape::plane(), SharedShape::halfspace(Vector::Y)),
            Kind::Hull => {
                let points = Vec::from_iter((0..12 + random.below(20)).map(|_| random.vector(1.0).normalize() * half));
                let likeness = SharedShape::convex_hull(&Vec::from_iter(points.iter().copied().map(vector))).unwrap();
                (Shape::hull(points), likeness)
            }
            Kind::Compound => return Self::compound(size, random),
            Kind::Mesh => return Self::crumpled_sheet(size, random),
        };
        Self { shape, parts: vec![(Pose::IDENTITY, likeness)] }
    }

    /// Of any of the first few kinds.
    pub fn any(kinds: usize, size: f32, random: &mut Random) -> Self {
        Self::new(KINDS[random.below(kinds)], size, random)
    }

    fn compound(size: f32, random: &mut Random) -> Self {
        let child = |_| (Self::any(5, 0.5 * size, random), random.vector(size), random.rotation());
        let children = Vec::from_iter((0..5).map(child));
        let parts =
            children.iter().flat_map(|(child, position, rotation)| child.placed(*position, *rotation)).collect();
        let shape =
            Shape::compound(children.into_iter().map(|(child, position, rotation)| (child.shape, position, rotation)));
        Self { shape, parts }
    }

    fn crumpled_sheet(size: f32, random: &mut Random) -> Self {
        let place = |i: u32| Vec3::new((i / 5) as f32 - 2.0, 0.0, (i % 5) as f32 - 2.0);
        let vertices = Vec::from_iter((0..25).map(|i| (place(i) + random.vector(0.3)) * size));
        let corners = (0..20).filter(|i| i % 5 < 4);
        let triangles = Vec::from_iter(corners.flat_map(|i: u32| [[i, i + 1, i + 5], [i + 1, i + 6, i + 5]]));
        let likeness = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|corner| vector(vertices[corner as usize]));
            (Pose::IDENTITY, SharedShape::triangle(a, b, c))
        };
        Self { parts: triangles.iter().map(likeness).collect(), shape: Shape::mesh(vertices, triangles) }
    }

    pub fn placed(&self, position: Vec3, rotation: Quat) -> Parts {
        let pose = Pose::from_parts(vector(position), Rotation::from_array(rotation.to_array()));
        self.parts.iter().map(|(own, shape)| (pose * *own, shape.clone())).collect()
    }
}

/// The signed distance between the nearest or deepest parts, and the normal from a to b. Only b may be a plane.
pub fn gap_between(a: &Parts, b: &Parts) -> (f32, Vec3) {
    // parry 0.31 gives the wrong distance when the half-space comes second.
    let contacts = a.iter().flat_map(|(pose, shape)| {
        b.iter().filter_map(move |(other_pose, other)| {
            parry3d::query::contact(other_pose, &**other, pose, &**shape, 1e3).unwrap()
        })
    });
    let nearest = contacts.min_by(|one, other| one.dist.total_cmp(&other.dist));
    nearest.map_or((f32::NAN, Vec3::ZERO), |contact| (contact.dist, -Vec3::from_array(contact.normal1.to_array())))
}
