//! A measured inertia and centre of mass, in place of those of a body's shape.

use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::{DMat3, DVec3, Mat3, Quat, Vec3};

use super::check::{MASSES, MAX_DISTANCE, check_vector, check_within};
use super::geometry::{CompositeBuilder, CookedShape, PrincipalFrame, principal_axes};
use super::{Body, Error, Result};

/// The moments of one kilogram, in m², and of a whole body, in kg·m².
const UNIT_MOMENTS: RangeInclusive<f32> = 1e-14..=1e13;
const MOMENTS: RangeInclusive<f32> = 1e-30..=1e32;
/// A tensor is diagonal in a shape's principal axes if its products there are below this share of its least moment.
const DIAGONAL_TOLERANCE: f64 = 1e-6;

/// How a body's mass is distributed, from [`World::inertia`](crate::World::inertia).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Inertia {
    /// The centre of mass, in the shape's frame.
    pub centre_of_mass: DVec3,
    /// The rotation that turns the shape's x, y and z axes into the principal axes.
    pub axes: Quat,
    /// The moments about those axes, in kg·m².
    pub moments: Vec3,
}

impl Inertia {
    /// The tensor about the centre of mass, in the shape's frame.
    pub fn tensor(&self) -> Mat3 {
        let axes = Mat3::from_quat(self.axes);
        axes * Mat3::from_diagonal(self.moments) * axes.transpose()
    }
}

fn tensor_of(entries: [f32; 6]) -> DMat3 {
    let [xx, yy, zz, xy, xz, yz] = entries.map(f64::from);
    DMat3::from_cols_array(&[xx, xy, xz, xy, yy, yz, xz, yz, zz])
}

pub(crate) fn check_moments(moments: Vec3, mass: f32) -> Result<()> {
    moments.to_array().into_iter().try_for_each(|moment| {
        check_within("inertia (a principal moment)", moment, MOMENTS)?;
        check_within("inertia (a principal moment over the mass)", moment / mass, UNIT_MOMENTS)
    })
}

/// `shape` is the body's cooked shape, about its own centre.
pub(super) fn check_inertia(body: &Body, shape: &CookedShape) -> Result<()> {
    let given = [("inertia", body.inertia.is_some()), ("centre_of_mass", body.centre_of_mass.is_some())];
    if let Some((key, _)) = given.iter().find(|(_, is_given)| *is_given && shape.properties.volume.is_infinite()) {
        return Err(Error::invalid(*key, "has no meaning for a plane, or for a mesh that is not dynamic"));
    }
    check_vector("centre_of_mass", body.centre_of_mass.unwrap_or_default(), MAX_DISTANCE)?;
    let Some(entries) = body.inertia else { return Ok(()) };
    let mass = body.mass.ok_or_else(|| Error::invalid("inertia", "needs a `mass` beside it"))?;
    check_within("mass", mass, MASSES)?;
    entries.into_iter().try_for_each(|entry| check_within("inertia", entry, -MOMENTS.end()..=*MOMENTS.end()))?;
    check_moments(principal_axes(tensor_of(entries)).1.as_vec3(), mass)
}

/// The solver holds a body at its centre of mass and in its principal axes. If those are not the shape's, the shape's
/// solids become the parts of a composite in that frame.
pub(super) fn with_mass_distribution(mut shape: CookedShape, body: &Body) -> CookedShape {
    if body.inertia.is_none() && body.centre_of_mass.is_none() {
        return shape;
    }
    let own = shape.frame();
    let mut frame = PrincipalFrame { centre: body.centre_of_mass.unwrap_or(own.centre), ..own };
    if let Some((entries, mass)) = body.inertia.zip(body.mass) {
        let (tensor, axes) = (tensor_of(entries), DMat3::from_quat(own.rotation.as_dquat().normalize()));
        let in_own_axes = axes.transpose() * tensor * axes;
        let mut moments = in_own_axes.diagonal();
        if !in_own_axes.abs_diff_eq(DMat3::from_diagonal(moments), DIAGONAL_TOLERANCE * moments.min_element()) {
            let (rotation, principal) = principal_axes(tensor);
            (frame.rotation, moments) = (rotation.as_quat(), principal);
        }
        shape.properties.unit_inertia = (moments / f64::from(mass)).as_vec3();
    }
    if frame == own {
        return shape;
    }
    let reframe = || Arc::new(CompositeBuilder::reframed(&shape, frame));
    let geometry = body.shape.as_custom().map_or_else(reframe, |custom| custom.reframed(frame, reframe));
    let mut reframed = CookedShape::from(geometry);
    reframed.properties.unit_inertia = shape.properties.unit_inertia;
    reframed
}
