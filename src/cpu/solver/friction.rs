//! Coulomb friction with a true cone, `|λ_t| ≤ μ Σ λ_n`, as one 2 × 2 block at the manifold's centre, with twist and
//! rolling friction beside it. `shaders/solver/friction.wgsl` has the equations.

use glam::{Vec2, Vec3};

use crate::constants::FRICTION_REGULARISATION;
use crate::cpu::constraint::{BodyPair, Row};
use crate::cpu::maths::{limited, tangent_of};
use crate::layout::Contact;

/// Returns the new accumulated impulse, as does [`solve_sliding`].
pub(super) fn solve_twist(normal: Vec3, body_pair: &mut BodyPair, before: f32, limit: f32) -> f32 {
    let row = body_pair.new_row(Vec3::ZERO, normal, normal);
    let impulse =
        (before - body_pair.speed_along(&row) / body_pair.coupling(&row, &row).max(1e-30)).max(-limit).min(limit);
    body_pair.apply_impulse(&row, impulse - before);
    impulse
}

pub(super) fn solve_rolling(contact: &mut Contact, body_pair: &mut BodyPair, limit: f32) {
    let before = contact.rolling_load;
    contact.rolling_load = limited(
        before
            - Vec3::from(body_pair.b.angular_velocity - body_pair.a.angular_velocity)
                / body_pair.inverse_inertia_bound(),
        limit,
    );
    let change = contact.rolling_load - before;
    body_pair.apply_impulse(&body_pair.new_row(Vec3::ZERO, change, change), 1.0);
}

/// `surface_velocity` is the surface velocity of b less that of a.
pub(super) fn solve_sliding(
    contact: &Contact,
    offset: Vec3,
    body_pair: &mut BodyPair,
    surface_velocity: Vec3,
    accumulated: Vec3,
    limit: f32,
) -> Vec3 {
    let tangent = tangent_of(contact.normal);
    let u = body_pair.row_at(tangent, contact.centre, offset);
    let v = body_pair.row_at(contact.normal.cross(tangent), contact.centre, offset);
    let before = Vec2::new(accumulated.dot(u.direction.into()), accumulated.dot(v.direction.into()));

    // Scaled by its trace, the 2 x 2 system stays in range for any mass.
    let k = Vec3::new(body_pair.coupling(&u, &u), body_pair.coupling(&v, &v), body_pair.coupling(&u, &v));
    let scale = (k.x + k.y + body_pair.min_inverse_effective_mass()).recip();
    let k = k * scale + FRICTION_REGULARISATION * Vec3::new(1.0, 1.0, 0.0);
    let slip_along = |row: &Row| body_pair.speed_along(row) + surface_velocity.dot(row.direction.into());
    let slip = Vec2::new(slip_along(&u), slip_along(&v)) * scale;
    let determinant = (k.x * k.y - k.z * k.z).max(1e-6);
    let mut impulse = before - Vec2::new(k.y * slip.x - k.z * slip.y, k.x * slip.y - k.z * slip.x) / determinant;
    if impulse.length() > limit {
        // One mass for both directions (from the larger eigenvalue) makes sliding friction oppose the slip exactly.
        impulse = before - slip / (0.5 + Vec2::new(0.5 * (k.x - k.y), k.z).length());
        impulse *= (limit / impulse.length().max(1e-30)).min(1.0);
    }
    body_pair.apply_impulse(&u, impulse.x - before.x);
    body_pair.apply_impulse(&v, impulse.y - before.y);
    (u.direction * impulse.x + v.direction * impulse.y).into()
}
