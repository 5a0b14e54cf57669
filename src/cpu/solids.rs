//! An overlap test for solids that are not in a world, such as the links of a model.

use glam::{Mat3, Vec3};

use super::narrowphase::shapes_overlap;
use super::shapes::Convex;
use crate::model::geometry::Solid;

/// Whether two solids, which are given in one frame, overlap or touch.
pub(crate) fn solids_overlap(a: &Solid, b: &Solid) -> bool {
    shapes_overlap(&convex(a, Vec3::ZERO), &convex(b, b.centre - a.centre))
}

fn convex(solid: &Solid, centre: Vec3) -> Convex<'_> {
    let Solid { kind, rotation, half_extents, .. } = *solid;
    Convex { kind, centre, rotation, half_extents, hull: solid.hull.as_deref(), corners: Mat3::ZERO }
}
