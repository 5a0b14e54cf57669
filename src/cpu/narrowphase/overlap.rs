//! Whether two convex shapes overlap or touch, for sensors and queries. Only b may be a plane. The CPU reference of
//! `narrowphase/overlap.wgsl`.

use glam::Vec3;

use super::boxes::test_boxes;
use super::convex::{crop_box, reference_face_of};
use super::gjk::gjk;
use super::spheres::sphere_closest_point;
use crate::constants::{HUGE, PLANE};
use crate::cpu::maths::unit_or;
use crate::cpu::shapes::Convex;
use crate::layout::has_closed_form;

/// The normal from a to b, and the gap along it. One above `max_distance` may be less than the true gap. For an
/// overlap, only the sign has a meaning.
pub(super) fn gap_between(a: &Convex, b: &Convex, max_distance: f32) -> (Vec3, f32) {
    let closest = if has_closed_form([a.kind, b.kind]) {
        sphere_closest_point(a, b)
    } else if a.kind.max(b.kind) <= PLANE {
        let test = test_boxes(a, b);
        return (b.rotation * test.normal, test.gap);
    } else if b.kind == PLANE
        && let Some((face_point, _)) = reference_face_of(a, b)
    {
        face_point
    } else {
        let convex_radius = a.convex_radius() + b.convex_radius();
        let size = a.half_extents.max_element().min(b.half_extents.max_element());
        let guess = unit_or(b.centre - a.centre, Vec3::NEG_Y);
        let of_cores = gjk(a, &crop_box(b, a), guess, false, size, max_distance + convex_radius);
        return (of_cores.normal, of_cores.separation - convex_radius);
    };
    (closest.normal, closest.separation)
}

pub(in crate::cpu) fn shapes_overlap(a: &Convex, b: &Convex) -> bool {
    gap_between(a, b, 0.0).1 <= 0.0
}

/// The normal from a to b, the point of a that is nearest to b, and the gap, which is not positive if they overlap. The
/// centre of a must be at the origin. `size` is the smaller shape's, and `direction` serves as a first guess.
pub(in crate::cpu) fn closest_point_between(a: &Convex, b: &Convex, size: f32, direction: Vec3) -> (Vec3, Vec3, f32) {
    let closest = if has_closed_form([a.kind, b.kind]) {
        sphere_closest_point(a, b)
    } else if b.kind == PLANE
        && let Some((face_point, _)) = reference_face_of(a, b)
    {
        face_point
    } else {
        let piece = crop_box(b, a);
        let of_cores = gjk(a, &piece, unit_or(piece.centre, direction), false, size, HUGE);
        let anchor = of_cores.anchor + of_cores.normal * a.convex_radius();
        return (of_cores.normal, anchor, of_cores.separation - a.convex_radius() - b.convex_radius());
    };
    (closest.normal, closest.anchor, closest.separation)
}
