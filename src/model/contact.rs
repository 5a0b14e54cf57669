//! Contact points as they are reported to the user.

use glam::{DVec3, Vec3};

use super::BodyHandle;

/// A point at which two bodies touched in the last step, or were about to.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ContactPoint {
    /// The first body, which is always dynamic.
    pub a: BodyHandle,
    /// The other body.
    pub b: BodyHandle,
    /// The point on the surface of `a`, at the start of the step.
    pub position: DVec3,
    /// The unit normal, from `a` to `b`.
    pub normal: Vec3,
    /// The gap at the start of the step, in metres; negative for an overlap.
    pub separation: f32,
    /// The force on `b` along the normal, averaged over the step, or in a force model
    /// as of the last substep, in newtons. It is negative where cohesion pulls.
    pub normal_force: f32,
    /// The force of friction on `b` at the end of the step, in newtons.
    pub friction_force: Vec3,
    /// Whether a [bond](crate::Body::bond) joins the two here.
    pub is_bonded: bool,
    /// The graph colour in which Gauss-Seidel solved the contact, if it had one.
    pub graph_colour: Option<u32>,
}
