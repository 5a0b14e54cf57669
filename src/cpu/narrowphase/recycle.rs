//! Contact recycling: a manifold keeps its normal and lever arms while its bodies barely move, and only its separations
//! are updated. The CPU reference of `narrowphase/recycle.wgsl`.

use glam::{Quat, Vec3};

use super::pair::Pair;
use crate::constants::RECYCLE_TRAVEL;
use crate::cpu::maths::{Motion, relative_motion, sign_of};
use crate::layout::Contact;

/// The small rotation from one orientation to another, as a vector.
fn turn_between(before: Quat, after: Quat) -> Vec3 {
    let change = after * before.conjugate();
    2.0 * sign_of(change.w) * change.xyz()
}

/// Updates the manifold's separations, or returns false if it has to be rebuilt.
pub(super) fn recycle(contact: &mut Contact, pair: &Pair) -> bool {
    let Contact { normal, offset, .. } = *contact;
    let moved_a = Motion { linear: Vec3::ZERO, angular: turn_between(contact.rotation_a, pair.a.rotation) };
    let moved_b = Motion { linear: pair.offset - offset, angular: turn_between(contact.rotation_b, pair.b.rotation) };
    let clearance = if contact.count == 0 { contact.points[0].built_separation - pair.drive_margin } else { 0.0 };
    if pair.max_point_motion(moved_a, moved_b) + pair.travel_in_step() >= RECYCLE_TRAVEL * pair.width + clearance {
        return false;
    }
    for point in &mut contact.points[..contact.count] {
        point.separation = point.built_separation + normal.dot(relative_motion(moved_a, moved_b, point.anchor, offset));
    }
    true
}
