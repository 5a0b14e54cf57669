//! A joint's load swings a light link into line, and would swing it further each time if that took under a substep. So
//! while it bears the load, the link has enough inertia to prevent that.

use glam::{Mat3, Vec3};

use crate::cpu::locks::world_inverse_inertia;
use crate::cpu::maths::{Motion, magnitude};
use crate::layout::{Body, Joint, Mover};
use crate::{BALL, HINGE, HUGE, LOCKED_ROTATION, SLIDER, STEADYING};

/// For a and for b. `angular` is its impulse about the anchor.
pub(super) fn least_inertias_for(joint: &Joint, angular: Vec3, substep: f32) -> [f32; 2] {
    let travel = if joint.kind() == SLIDER { joint.position.abs() } else { 0.0 };
    // Only a torque that turns with a body counts, and not a hinge's about its own axis.
    let (whole, axial) = (magnitude(angular), (joint.drive_impulse + joint.limit_impulse).abs());
    let bending = match joint.kind() {
        HINGE => (whole - axial).max(0.0).sqrt() * (whole + axial).sqrt(),
        BALL => whole,
        _ => 0.0,
    };
    let levers = [joint.anchor_a.length() + travel, joint.anchor_b.length()];
    levers.map(|lever| (STEADYING * substep * (magnitude(joint.impulse) * lever + bending)).min(HUGE))
}

/// Its angular momentum stays the same, and so does what warm starting will add to that.
pub(in crate::cpu) fn raise_inertia(
    body: &mut Body,
    mover: &mut Mover,
    inertia: &mut Mat3,
    free: &mut Motion,
    least: f32,
) {
    if least * body.inverse_inertia.max_element() > 1.0 {
        let raised = body.inverse_inertia.min(Vec3::splat(least.recip()));
        let kept = raised / body.inverse_inertia;
        for spin in [&mut mover.spin, &mut free.angular] {
            *spin = body.rotation * (kept * (body.rotation.conjugate() * *spin)) * body.freedom(LOCKED_ROTATION);
        }
        body.inverse_inertia = raised;
        *inertia = world_inverse_inertia(body);
    }
}
