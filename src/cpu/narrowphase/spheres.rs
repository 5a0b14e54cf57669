//! Closed-form collision of a sphere with a sphere, box, plane, capsule or cylinder. The CPU reference of
//! `narrowphase/spheres.wgsl`.

use glam::Vec3;

use super::pair::{ClosestPoint, Pair};
use crate::constants::SPHERE;
use crate::cpu::shapes::Convex;
use crate::layout::Contact;

/// The shape's outward normal where it is nearest to a point, and the distance. All is in world axes.
fn nearest_on(convex: &Convex, point: Vec3) -> (Vec3, f32) {
    if convex.kind == SPHERE {
        return convex.nearest(point - convex.centre, true);
    }
    let (normal, distance) = convex.nearest(convex.local(point - convex.centre), true);
    (convex.rotation * normal, distance)
}

pub(super) fn sphere_closest_point(a: &Convex, b: &Convex) -> ClosestPoint {
    if a.kind == SPHERE {
        let (normal, distance) = nearest_on(b, a.centre);
        return ClosestPoint {
            normal: -normal,
            anchor: a.centre - normal * a.convex_radius(),
            separation: distance - a.convex_radius(),
        };
    }
    let (normal, distance) = nearest_on(a, b.centre);
    ClosestPoint { normal, anchor: b.centre - normal * distance, separation: distance - b.convex_radius() }
}

pub(super) fn collide_sphere(contact: &mut Contact, mut pair: Pair) {
    let closest_of = |pair: &Pair| {
        let [a, b] = pair.parts([0; 2]);
        sphere_closest_point(&a, &b)
    };
    let mut closest = closest_of(&pair);
    if contact.count == 0 && pair.is_late_bounce(closest) {
        let mut earlier = pair;
        earlier.advance_by(-pair.params.dt);
        if closest_of(&earlier).separation > 0.0 {
            (pair, closest) = (earlier, closest_of(&earlier));
        }
    }
    while pair.try_advance(closest) {
        closest = closest_of(&pair);
    }
    if pair.has_missed(closest) || !pair.is_within_reach(closest) {
        contact.count = 0;
        return;
    }
    let keep = pair.set_frame(contact, closest.normal);
    contact.points[0] = pair.new_point(closest, if keep { contact.points[0].impulse } else { 0.0 });
    contact.centre = closest.anchor;
    contact.follows = pair.follows(&pair.parts([0; 2])[1], closest.normal);
    contact.count = 1;
}
