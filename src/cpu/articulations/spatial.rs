//! Spatial vectors and matrices, in world axes about a link's origin. The CPU reference of
//! `shaders/articulations/spatial.wgsl`, which has the equations.

use std::ops::{Add, AddAssign, Mul, Sub};

use glam::{Mat3A, Vec3A};

use crate::cpu::maths::symmetric_inverse;

/// A velocity `(ω, v)`, or an impulse `(L, p)`.
#[derive(Clone, Copy, Default, PartialEq)]
pub(in crate::cpu) struct Spatial {
    pub angular: Vec3A,
    pub linear: Vec3A,
}

impl Spatial {
    pub fn new(angular: impl Into<Vec3A>, linear: impl Into<Vec3A>) -> Self {
        Self { angular: angular.into(), linear: linear.into() }
    }

    pub fn dot(self, other: Self) -> f32 {
        self.angular.dot(other.angular) + self.linear.dot(other.linear)
    }

    /// The same velocity at a child's origin.
    pub fn at_child(self, offset: Vec3A) -> Self {
        Self { linear: self.linear + self.angular.cross(offset), ..self }
    }

    /// The same impulse about the parent's origin.
    pub fn at_parent(self, offset: Vec3A) -> Self {
        Self { angular: self.angular + offset.cross(self.linear), ..self }
    }
}

impl Add for Spatial {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.angular + other.angular, self.linear + other.linear)
    }
}

impl AddAssign for Spatial {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Spatial {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.angular - other.angular, self.linear - other.linear)
    }
}

impl Mul<f32> for Spatial {
    type Output = Self;

    fn mul(self, scale: f32) -> Self {
        Self::new(self.angular * scale, self.linear * scale)
    }
}

/// The symmetric matrix `[A B; Bᵀ C]`: an inertia, or its inverse, which is a response.
#[derive(Clone, Copy)]
pub(in crate::cpu) struct SpatialMatrix {
    pub angular: Mat3A,
    pub coupling: Mat3A,
    pub linear: Mat3A,
}

impl Default for SpatialMatrix {
    fn default() -> Self {
        Self::uncoupled(Mat3A::ZERO, 0.0)
    }
}

fn outer(column: Vec3A, row: Vec3A) -> Mat3A {
    Mat3A::from_cols(column * row.x, column * row.y, column * row.z)
}

fn cross_matrix(v: Vec3A) -> Mat3A {
    Mat3A::from_cols(Vec3A::new(0.0, v.z, -v.y), Vec3A::new(-v.z, 0.0, v.x), Vec3A::new(v.y, -v.x, 0.0))
}

impl SpatialMatrix {
    pub fn uncoupled(angular: Mat3A, linear: f32) -> Self {
        Self { angular, coupling: Mat3A::ZERO, linear: Mat3A::IDENTITY * linear }
    }

    /// Adds `column rowᵀ`. Only the upper blocks are kept, so the terms that are added must sum to a symmetric matrix.
    pub fn plus_outer(self, column: Spatial, row: Spatial) -> Self {
        let (angular, linear) = (outer(column.angular, row.angular), outer(column.linear, row.linear));
        self + Self { angular, coupling: outer(column.angular, row.linear), linear }
    }

    pub fn inertia_at_parent(self, offset: Vec3A) -> Self {
        let lever = cross_matrix(offset);
        let coupling = self.coupling + lever * self.linear;
        Self { angular: self.angular + lever * self.coupling.transpose() - coupling * lever, coupling, ..self }
    }

    pub fn response_at_child(self, offset: Vec3A) -> Self {
        let lever = cross_matrix(offset);
        let coupling = self.coupling + self.angular * lever;
        Self { linear: self.linear + self.coupling.transpose() * lever - lever * coupling, coupling, ..self }
    }

    /// By the Schur complement of the linear block.
    pub fn inverse(self) -> Self {
        let linear = Mat3A::from(symmetric_inverse(self.linear.into()));
        let lever = self.coupling * linear;
        let angular = Mat3A::from(symmetric_inverse((self.angular - lever * self.coupling.transpose()).into()));
        Self { angular, coupling: -(angular * lever), linear: linear + lever.transpose() * angular * lever }
    }
}

impl Add for SpatialMatrix {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let (angular, linear) = (self.angular + other.angular, self.linear + other.linear);
        Self { angular, coupling: self.coupling + other.coupling, linear }
    }
}

impl Mul<f32> for SpatialMatrix {
    type Output = Self;

    fn mul(self, scale: f32) -> Self {
        Self { angular: self.angular * scale, coupling: self.coupling * scale, linear: self.linear * scale }
    }
}

impl Mul<Spatial> for SpatialMatrix {
    type Output = Spatial;

    fn mul(self, vector: Spatial) -> Spatial {
        Spatial::new(
            self.angular * vector.angular + self.coupling * vector.linear,
            self.coupling.transpose() * vector.angular + self.linear * vector.linear,
        )
    }
}
