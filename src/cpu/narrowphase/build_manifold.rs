//! Builds a contact manifold from candidate points. The CPU reference of `narrowphase/build_manifold.wgsl`.

use glam::{Vec3, Vec4};

use super::clip::{Corner, reduce_to_four};
use super::pair::{ClosestPoint, Pair};
use crate::constants::{MARGIN, TIE_TOLERANCE};
use crate::layout::{Contact, Point};

/// The bodies are at least `gap` apart. An empty manifold stores its clearance in its first point, for recycling.
pub(super) fn build_manifold(contact: &mut Contact, pair: &Pair, normal: Vec3, gap: f32, mut corners: Vec<Corner>) {
    let closest = |corner: &Corner| ClosestPoint { normal, anchor: corner.point, separation: corner.separation };
    corners.retain(|corner| pair.is_within_reach(closest(corner)));
    reduce_to_four(&mut corners, normal, TIE_TOLERANCE * pair.width);

    // The step's event may still want the last point, which stays where it was on b.
    let anchor = contact.points[0].anchor + pair.offset - contact.offset;
    let keep = pair.set_frame(contact, normal);
    let impulses = inherited_impulses(if keep { contact.points() } else { &[] }, &corners);
    for (k, corner) in corners.iter().enumerate() {
        contact.points[k] = pair.new_point(closest(corner), impulses[k]);
    }
    if corners.is_empty() {
        contact.points[0] = Point { anchor, built_separation: pair.clearance(gap), ..Point::default() };
    }
    if !keep || contact.count < 2 || corners.len() < 2 {
        contact.twist_impulse = 0.0;
    }
    contact.count = corners.len();
    contact.follows = pair.follows(&pair.parts(contact.parts)[1], normal);
    contact.centre = friction_centre(&corners, MARGIN * pair.width);
    contact.rotation_a = pair.a.rotation;
    contact.rotation_b = pair.b.rotation;
}

/// Each old point hands its impulse to the nearest new one, so the manifold goes on bearing the same load.
fn inherited_impulses(old: &[Point], corners: &[Corner]) -> [f32; 4] {
    let mut impulses = [0.0; 4];
    for point in old {
        let gap = |k: &usize| corners[*k].point.distance(point.anchor);
        if let Some(nearest) = (0..corners.len()).min_by(|i, k| gap(i).total_cmp(&gap(k))) {
            impulses[nearest] += point.impulse;
        }
    }
    impulses
}

/// The point at which friction acts: a mean of the points, in which those well clear of the surface count for little.
fn friction_centre(corners: &[Corner], margin: f32) -> Vec3 {
    let weighted = |corner: &Corner| corner.point.extend(1.0) / (1.0 + (corner.separation / margin).max(0.0).powi(2));
    let sum: Vec4 = corners.iter().map(weighted).sum();
    sum.truncate() / sum.w.max(1e-30)
}
