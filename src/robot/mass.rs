//! The mass of a link, which adds up over geoms and over welded links.

use std::iter::Sum;

use glam::{DMat3, DVec3};

use super::pose::Pose;
use crate::model::{Result, Shape};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Mass {
    pub mass: f64,
    pub centre: DVec3,
    /// The inertia tensor about the centre.
    pub tensor: DMat3,
}

impl Mass {
    pub const NONE: Self = Self { mass: 0.0, centre: DVec3::ZERO, tensor: DMat3::ZERO };

    /// From the tensor's entries xx, yy, zz, xy, xz and yz.
    pub fn of_entries(mass: f64, [xx, yy, zz, xy, xz, yz]: [f64; 6]) -> Self {
        Self { mass, centre: DVec3::ZERO, tensor: DMat3::from_cols_array(&[xx, xy, xz, xy, yy, yz, xz, yz, zz]) }
    }

    /// The mass of a solid shape at a density of 1.
    pub fn of_shape(shape: &Shape) -> Result<Self> {
        let cooked = shape.cooked(true)?;
        let (mass, frame) = (f64::from(cooked.properties.volume), cooked.frame());
        let tensor = DMat3::from_diagonal(cooked.properties.unit_inertia.as_dvec3() * mass);
        let pose = Pose { position: frame.centre, rotation: frame.rotation.as_dquat().normalize() };
        Ok(Self { mass, centre: DVec3::ZERO, tensor }.placed(pose))
    }

    /// The signed mass of the tetrahedron between a triangle and the origin, at a density of 1.
    pub fn of_tetrahedron([a, b, c]: [DVec3; 3]) -> Self {
        let (mass, centre) = (a.dot(b.cross(c)) / 6.0, (a + b + c) / 4.0);
        let corners = [a, b, c, DVec3::ZERO].map(|corner| point_tensor(corner - centre));
        Self { mass, centre, tensor: corners.iter().sum::<DMat3>() * (mass / 20.0) }
    }

    /// One kilogram, spread over a triangle.
    pub fn of_triangle(corners: [DVec3; 3]) -> Self {
        let centre = corners.iter().sum::<DVec3>() / 3.0;
        Self {
            mass: 1.0,
            centre,
            tensor: corners.map(|corner| point_tensor(corner - centre)).iter().sum::<DMat3>() / 12.0,
        }
    }

    pub fn placed(self, pose: Pose) -> Self {
        let axes = DMat3::from_quat(pose.rotation);
        Self { centre: pose.point(self.centre), tensor: axes * self.tensor * axes.transpose(), ..self }
    }

    pub fn scaled(self, factor: f64) -> Self {
        Self { mass: self.mass * factor, tensor: self.tensor * factor, ..self }
    }

    /// The inertia tensor about another point, by the parallel axis theorem.
    pub fn tensor_about(self, point: DVec3) -> DMat3 {
        self.tensor + point_tensor(self.centre - point) * self.mass
    }
}

/// The inertia tensor of one kilogram at this offset.
fn point_tensor(offset: DVec3) -> DMat3 {
    DMat3::IDENTITY * offset.length_squared()
        - DMat3::from_cols(offset * offset.x, offset * offset.y, offset * offset.z)
}

impl Sum for Mass {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        let add = |(mass, moment, tensor): (f64, DVec3, DMat3), part: Self| {
            (mass + part.mass, moment + part.centre * part.mass, tensor + part.tensor_about(DVec3::ZERO))
        };
        let (mass, moment, tensor) = parts.fold((0.0, DVec3::ZERO, DMat3::ZERO), add);
        let centre = if mass == 0.0 { DVec3::ZERO } else { moment / mass };
        Self { mass, centre, tensor: tensor - point_tensor(centre) * mass }
    }
}
