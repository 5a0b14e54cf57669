//! Mass properties: volume, centre of mass and inertia.

use std::iter::Sum;
use std::ops::Sub;

use glam::{DMat3, DQuat, DVec3, Vec3};

use super::{PrincipalFrame, ShapeProperties};

/// Products of inertia below this fraction of the moments are rounding, and leave the user's axes as they are.
const NEGLIGIBLE: f64 = 1e-7;

/// The volume integrals `∫ dV`, `∫ x dV` and `∫ x xᵀ dV` of a solid. Those of several solids add up.
#[derive(Clone, Copy)]
pub(crate) struct MassProperties {
    pub volume: f64,
    first: DVec3,
    second: DMat3,
}

fn outer(a: DVec3, b: DVec3) -> DMat3 {
    DMat3::from_cols(a * b.x, a * b.y, a * b.z)
}

/// The rotation whose axes make a symmetric tensor diagonal, and that diagonal, by Jacobi's eigenvalue method.
pub(crate) fn principal_axes(tensor: DMat3) -> (DQuat, DVec3) {
    let (mut rotation, mut turned) = (DQuat::IDENTITY, tensor);
    for axis in (0..3).cycle().take(36) {
        let (p, q) = ((axis + 1) % 3, (axis + 2) % 3);
        let (product, along_p, along_q) = (turned.col(p)[q], turned.col(p)[p], turned.col(q)[q]);
        if product.abs() > NEGLIGIBLE * (along_p + along_q).abs() {
            rotation *= DQuat::from_axis_angle(DVec3::AXES[axis], 0.5 * (2.0 * product / (along_p - along_q)).atan());
            turned = DMat3::from_quat(rotation).transpose() * tensor * DMat3::from_quat(rotation);
        }
    }
    (rotation, turned.diagonal())
}

impl MassProperties {
    /// The properties of the solid that the triangles enclose, summed over signed tetrahedra with their apex at `near`,
    /// which is any point close by. The triangles must all be wound outwards or all inwards.
    pub fn within(triangles: impl Iterator<Item = [DVec3; 3]>, near: DVec3) -> Self {
        let tetrahedron = |corners: [DVec3; 3]| {
            let [a, b, c] = corners.map(|corner| corner - near);
            let (volume, sum) = (a.dot(b.cross(c)) / 6.0, a + b + c);
            let squares = outer(a, a) + outer(b, b) + outer(c, c) + outer(sum, sum);
            Self { volume, first: sum * (volume / 4.0), second: squares * (volume / 20.0) }
        };
        let Self { volume, first, second } = triangles.map(tetrahedron).sum();
        let sign = volume.signum();
        Self { volume: volume * sign, first: first * sign, second: second * sign }.placed(near, DQuat::IDENTITY)
    }

    /// The properties of a shape that is centred and in its principal axes.
    pub fn of(properties: &ShapeProperties) -> Self {
        let (volume, inertia) = (f64::from(properties.volume), properties.unit_inertia.as_dvec3());
        let second = DMat3::from_diagonal((0.5 * inertia.element_sum() - inertia) * volume);
        Self { volume, first: DVec3::ZERO, second }
    }

    /// The properties of a thin rod with this volume, whose length and direction are those of `along`.
    pub fn of_rod(middle: DVec3, along: DVec3, volume: f64) -> Self {
        Self { volume, first: middle * volume, second: (outer(middle, middle) + outer(along, along / 12.0)) * volume }
    }

    pub fn transformed(self, matrix: DMat3) -> Self {
        let growth = matrix.determinant().abs();
        let second = matrix * self.second * matrix.transpose() * growth;
        Self { volume: self.volume * growth, first: matrix * self.first * growth, second }
    }

    pub fn placed(self, position: DVec3, rotation: DQuat) -> Self {
        let (axes, first) = (DMat3::from_quat(rotation), rotation * self.first);
        let shift = outer(first, position) + outer(position, first) + outer(position, position) * self.volume;
        let second = axes * self.second * axes.transpose() + shift;
        Self { volume: self.volume, first: first + position * self.volume, second }
    }

    pub fn centre(self) -> DVec3 {
        self.first / self.volume
    }

    /// The principal frame, and the principal moments of inertia for one kilogram.
    pub fn principal(self) -> (PrincipalFrame, Vec3) {
        let centre = self.centre();
        let spread = self.second * self.volume.recip() - outer(centre, centre);
        let (rotation, DVec3 { x, y, z }) = principal_axes(spread);
        // A symmetric shape's centre is exactly its origin, or its reported positions would carry the rounding.
        let centre = DVec3::select(centre.abs().cmplt(DVec3::splat(1e-12 * (x + y + z).sqrt())), DVec3::ZERO, centre);
        let frame = PrincipalFrame { centre: centre.as_vec3().as_dvec3(), rotation: rotation.as_quat() };
        (frame, DVec3::new(y + z, z + x, x + y).as_vec3())
    }
}

impl Sub for MassProperties {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { volume: self.volume - other.volume, first: self.first - other.first, second: self.second - other.second }
    }
}

impl Sum for MassProperties {
    fn sum<I: Iterator<Item = Self>>(mass_properties: I) -> Self {
        mass_properties.fold(Self { volume: 0.0, first: DVec3::ZERO, second: DMat3::ZERO }, |a, b| Self {
            volume: a.volume + b.volume,
            first: a.first + b.first,
            second: a.second + b.second,
        })
    }
}
