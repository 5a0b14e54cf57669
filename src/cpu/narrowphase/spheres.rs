//! Closed forms for a sphere against any shape.

use glam::Vec3;

use super::pair::{Pair, Touch};
use crate::cpu::maths::{largest_axis, sign_of};
use crate::layout::{Body, Contact};
use crate::{BOX, SPHERE};

/// The outward normal of a shape where it is nearest to a point, and the point's signed distance.
type Nearest = (Vec3, f32);

fn nearest_on_sphere(point: Vec3, radius: f32) -> Nearest {
    let distance = point.length();
    (if distance > 1e-6 * radius { point / distance } else { Vec3::Y }, distance - radius)
}

fn nearest_on_box(point: Vec3, half_extents: Vec3) -> Nearest {
    let gaps = point.abs() - half_extents;
    let outside = gaps.max(Vec3::ZERO);
    let distance = outside.length();
    if distance > 1e-12 {
        return (point.map(sign_of) * outside / distance, distance);
    }
    (point.map(sign_of) * Vec3::AXES[largest_axis(gaps, 0.0)], gaps.max_element())
}

/// In the shape's own axes.
pub(in crate::cpu) fn nearest_on_shape(body: &Body, point: Vec3) -> Nearest {
    match body.shape {
        BOX => nearest_on_box(point, body.half_extents),
        SPHERE => nearest_on_sphere(point, body.radius),
        _ => (Vec3::Y, point.y),
    }
}

/// `point` is relative to the body's centre, in world axes.
pub(super) fn nearest_on(body: &Body, point: Vec3) -> Nearest {
    if body.shape == SPHERE {
        return nearest_on_sphere(point, body.radius);
    }
    let (normal, distance) = nearest_on_shape(body, body.rotation.conjugate() * point);
    (body.rotation * normal, distance)
}

fn sphere_touch(pair: &Pair) -> Touch {
    if pair.a.shape == SPHERE {
        let (normal, distance) = nearest_on(pair.b, -pair.offset);
        return Touch { normal: -normal, anchor: -normal * pair.a.radius, separation: distance - pair.a.radius };
    }
    let (normal, distance) = nearest_on(pair.a, pair.offset);
    Touch { normal, anchor: pair.offset - normal * distance, separation: distance - pair.b.radius }
}

pub(super) fn collide_sphere(contact: &mut Contact, pair: &Pair) {
    let touch = sphere_touch(pair);
    if !pair.is_within_reach(touch) {
        contact.count = 0;
        return;
    }
    let keep = pair.set_frame(contact, touch.normal);
    contact.points[0] = pair.new_point(touch, if keep { contact.points[0].impulse } else { 0.0 });
    contact.centre = touch.anchor;
    contact.count = 1;
}
