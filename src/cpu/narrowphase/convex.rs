//! Collides any two convex shapes or parts, by a face test or else GJK and EPA. Only b may be a plane or a triangle.
//! The CPU reference of `narrowphase/convex.wgsl`.

use glam::Vec3;

use super::build_manifold::build_manifold;
use super::ccd_internal_edges::{is_ramp, overrun_time, slides_into_edge};
use super::epa::epa;
use super::feature_clip::convex_candidates;
use super::gjk::gjk;
use super::pair::{ClosestPoint, Pair};
use super::spheres::sphere_closest_point;
use crate::constants::{BOX, CORE, HUGE, MARGIN, PLANE, SPHERE, TRIANGLE};
use crate::cpu::maths::{largest_axis, sign_of, unit_or};
use crate::cpu::shapes::{Convex, nearest_on_box, search_triangle_edges, triangle_normal};
use crate::layout::{Contact, has_closed_form};

/// Crops a box to the piece that another shape can be nearest to, so that a vast floor costs no precision.
pub(super) fn crop_box<'a>(convex: &Convex<'a>, other: &Convex) -> Convex<'a> {
    if convex.kind != BOX {
        return *convex;
    }
    let place = convex.local(other.centre - convex.centre);
    let reach = Vec3::splat(2.0 * other.half_extents.length() + nearest_on_box(place, convex.half_extents).1.abs());
    let (low, high) = ((-convex.half_extents - place).max(-reach), (convex.half_extents - place).min(reach));
    Convex { centre: other.centre + convex.rotation * low.midpoint(high), half_extents: 0.5 * (high - low), ..*convex }
}

/// The support point of a, measured against the flat face of b that is turned to the centre of a, and whether that
/// point projects on to the face. `None` unless b is a plane, a triangle or a box.
pub(super) fn reference_face_of(a: &Convex, b: &Convex) -> Option<(ClosestPoint, bool)> {
    let place = b.local(a.centre - b.centre);
    let (outward, height) = match b.kind {
        PLANE => (Vec3::Y, 0.0),
        TRIANGLE => (triangle_normal(b.corners) * sign_of(triangle_normal(b.corners).dot(place)), 0.0),
        BOX => {
            let face = largest_axis(place.abs() - b.half_extents, 0.0);
            (Vec3::AXES[face] * sign_of(place[face]), b.half_extents[face])
        }
        _ => return None,
    };
    let normal = -(b.rotation * outward);
    let anchor = a.surface_support(normal);
    let seen = b.local(anchor - b.centre);
    let is_over_face = match b.kind {
        TRIANGLE => search_triangle_edges(seen, b.corners).is_inside,
        _ => (seen.abs() * (1.0 - outward.abs())).cmple(b.half_extents).all(),
    };
    Some((ClosestPoint { normal, anchor, separation: seen.dot(outward) - height }, is_over_face))
}

/// Returns the normal, the gap along it, and the point of a that is closest or deepest. A gap above `max_distance` may
/// be less than the true one. `last` is the pair's previous normal.
fn closest_point(a: &Convex, b: &Convex, last: Option<Vec3>, width: f32, max_distance: f32) -> ClosestPoint {
    if has_closed_form([a.kind, b.kind]) {
        return sphere_closest_point(a, b);
    }
    let face_point = reference_face_of(a, b);
    if let Some((face_point, is_over_face)) = face_point
        && (b.kind == PLANE
            || face_point.separation > max_distance
            || (is_over_face && face_point.separation > -MARGIN * width))
    {
        return face_point;
    }
    let face_point = face_point.map(|(face_point, _)| face_point);
    let guess = last
        .or(face_point.map(|face_point| face_point.normal))
        .unwrap_or_else(|| unit_or(b.centre - a.centre, Vec3::NEG_Y));
    let convex_radius = a.convex_radius() + b.convex_radius();
    let apart = gjk(a, b, guess, last.is_some(), width, max_distance + convex_radius);
    let ClosestPoint { normal, anchor, separation } =
        if apart.separation == -HUGE { epa(a, b, apart.normal, width) } else { apart };
    let closest =
        ClosestPoint { normal, anchor: anchor + normal * a.convex_radius(), separation: separation - convex_radius };
    // A triangle that has cut through to a body's core pushes it out on the side that its centre is on. The direction
    // of least penetration might be sideways, into the next triangle.
    face_point.filter(|_| b.kind == TRIANGLE && closest.separation < -CORE * a.inner_radius()).unwrap_or(closest)
}

pub(super) fn build_convex_manifold(contact: &mut Contact, mut pair: Pair) {
    let max_distance = MARGIN * pair.width + pair.fall.length() + pair.travel_in_step() + pair.drive_margin;
    let (mut last, mut is_overrun) = ((contact.count > 0).then_some(contact.normal), false);
    let (a, b, closest) = loop {
        let [a, b] = pair.parts(contact.parts);
        let b = crop_box(&b, &a);
        let closest = closest_point(&a, &b, last, pair.width, max_distance);
        if is_overrun || closest.separation > max_distance {
            break (a, b, closest);
        }
        let face_point = slides_into_edge(&pair, &b, closest)
            .then(|| reference_face_of(&a, &b))
            .flatten()
            .map(|(face_point, _)| face_point);
        if let Some(face_point) = face_point.filter(|&face_point| is_ramp(&pair, face_point)) {
            break (a, b, face_point);
        } else if face_point.is_some() && a.kind != SPHERE {
            pair.advance_by(overrun_time(&pair, closest.normal));
            (last, is_overrun) = (None, true);
        } else if pair.try_advance(closest) {
            last = Some(closest.normal);
        } else {
            break (a, b, closest);
        }
    };
    let may_touch = closest.separation <= max_distance && pair.may_touch(closest);
    let (normal, corners) =
        if may_touch { convex_candidates(&a, &b, closest, pair.width) } else { (closest.normal, Vec::new()) };
    build_manifold(contact, &pair, normal, closest.separation, corners);
}
