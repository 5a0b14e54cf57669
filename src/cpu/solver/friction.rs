//! Coulomb friction as a true cone: one two-dimensional row at the manifold's centre, and one row against twisting.

use glam::{Vec2, Vec3};

use super::contact::Pass;
use super::sides::Sides;
use crate::cpu::maths::tangent_of;
use crate::layout::Contact;
use crate::{CONVEYS, FRICTION_SLACK};

pub(super) fn solve_twist(contact: &mut Contact, sides: &mut Sides, limit: f32) {
    let row = sides.new_row(Vec3::ZERO, contact.normal, contact.normal);
    let before = contact.twist_impulse;
    contact.twist_impulse =
        (before - sides.speed_along(&row) / sides.coupling(&row, &row).max(1e-30)).max(-limit).min(limit);
    sides.push(&row, contact.twist_impulse - before);
}

/// How a body's surface moves over it, in world axes.
fn conveyed_velocity(id: u32, pass: &Pass) -> Vec3 {
    let body = &pass.bodies[id as usize];
    pass.surface_velocities
        .get(&id)
        .filter(|_| body.is(CONVEYS))
        .map_or(Vec3::ZERO, |&velocity| body.rotation * velocity)
}

pub(super) fn solve_sliding(contact: &mut Contact, sides: &mut Sides, limit: f32, pass: &Pass) {
    let conveyed = conveyed_velocity(contact.b, pass) - conveyed_velocity(contact.a, pass);
    let tangent = tangent_of(contact.normal);
    let [u, v] =
        [tangent, contact.normal.cross(tangent)].map(|along| sides.row_at(along, contact.centre, contact.offset));
    let before = Vec2::new(contact.friction_impulse.dot(u.direction), contact.friction_impulse.dot(v.direction));

    // Scaled by its trace, the 2 x 2 system stays in range for any mass.
    let k = Vec3::new(sides.coupling(&u, &u), sides.coupling(&v, &v), sides.coupling(&u, &v));
    let scale = (k.x + k.y + sides.least_response()).recip();
    let k = k * scale + FRICTION_SLACK * Vec3::new(1.0, 1.0, 0.0);
    let slip = Vec2::from([&u, &v].map(|row| sides.speed_along(row) + conveyed.dot(row.direction))) * scale;
    let determinant = (k.x * k.y - k.z * k.z).max(1e-6);
    let mut impulse = before - Vec2::new(k.y * slip.x - k.z * slip.y, k.x * slip.y - k.z * slip.x) / determinant;
    if impulse.length() > limit {
        // One mass for both directions (from the larger eigenvalue) makes sliding friction oppose the slip exactly.
        impulse = before - slip / (0.5 + Vec2::new(0.5 * (k.x - k.y), k.z).length());
        impulse *= (limit / impulse.length().max(1e-30)).min(1.0);
    }
    sides.push(&u, impulse.x - before.x);
    sides.push(&v, impulse.y - before.y);
    contact.friction_impulse = u.direction * impulse.x + v.direction * impulse.y;
}
