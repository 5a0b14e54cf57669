use std::f32::consts::PI;

use glam::Vec3;

use super::Result;
use super::check::{SIZES, check_within};

/// Stands in for a plane's size: larger than any other body, so the other one sets the tolerances.
const PLANE_SIZE: f32 = 1e9;

/// What a body collides as, in the body's own frame.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// See [`Shape::sphere`].
    #[non_exhaustive]
    Sphere {
        /// In metres.
        radius: f32,
    },
    /// See [`Shape::cuboid`].
    #[non_exhaustive]
    Box {
        /// From the centre to the faces, in metres.
        half_extents: Vec3,
    },
    /// See [`Shape::plane`].
    #[non_exhaustive]
    Plane,
}

impl Shape {
    /// A solid ball.
    pub fn sphere(radius: f32) -> Self {
        Self::Sphere { radius }
    }

    /// A solid box that reaches `half_extents` from its centre along each axis.
    pub fn cuboid(half_extents: impl Into<Vec3>) -> Self {
        Self::Box { half_extents: half_extents.into() }
    }

    /// Everything below the body's own y = 0. A plane cannot be dynamic.
    pub fn plane() -> Self {
        Self::Plane
    }

    pub(crate) fn validate(&self) -> Result<()> {
        match *self {
            Self::Sphere { radius } => check_within("radius", radius, SIZES),
            Self::Box { half_extents } => {
                half_extents.to_array().into_iter().try_for_each(|half| check_within("half_extents", half, SIZES))
            }
            Self::Plane => Ok(()),
        }
    }

    /// Of the smallest box around it, in its own frame.
    pub(crate) fn half_extents(&self) -> Vec3 {
        match *self {
            Self::Sphere { radius } => Vec3::splat(radius),
            Self::Box { half_extents } => half_extents,
            Self::Plane => Vec3::splat(PLANE_SIZE),
        }
    }

    /// Of the smallest sphere around it.
    pub(crate) fn radius(&self) -> f32 {
        if let Self::Box { half_extents } = self { half_extents.length() } else { self.half_extents().x }
    }

    pub(crate) fn volume(&self) -> f32 {
        match *self {
            Self::Sphere { radius } => 4.0 / 3.0 * PI * radius * radius * radius,
            Self::Box { half_extents } => 8.0 * half_extents.element_product(),
            Self::Plane => f32::INFINITY,
        }
    }

    /// The principal moments of inertia of one kilogram in this shape.
    pub(crate) fn unit_inertia(&self) -> Vec3 {
        match *self {
            Self::Sphere { radius } => Vec3::splat(0.4 * radius * radius),
            Self::Box { half_extents } => {
                let Vec3 { x, y, z } = half_extents * half_extents;
                Vec3::new(y + z, z + x, x + y) / 3.0
            }
            Self::Plane => Vec3::INFINITY,
        }
    }
}
