//! Coulomb friction with a true cone, `|λ_t| ≤ μ Σ λ_n`, as one 2 × 2 block at the manifold's centre, with twist and
//! rolling friction beside it. `shaders/solver/friction.wgsl` has the equations.

use glam::{Vec2, Vec3};

use crate::constants::FRICTION_REGULARISATION;
use crate::cpu::constraint::{ContactBodies, Row};
use crate::cpu::maths::{limited, tangent_of};
use crate::layout::Contact;

/// Returns the new accumulated impulse, as does [`solve_sliding`].
pub(super) fn solve_twist(normal: Vec3, bodies: &mut impl ContactBodies, before: f32, limit: f32) -> f32 {
    let row = bodies.pair().new_row(Vec3::ZERO, normal, normal);
    let impulse =
        (before - bodies.pair().speed_along(&row) / bodies.coupling(&row, &row).max(1e-30)).max(-limit).min(limit);
    bodies.apply_impulse(&row, impulse - before);
    impulse
}

pub(super) fn solve_rolling(contact: &mut Contact, bodies: &mut impl ContactBodies, limit: f32) {
    let before = contact.rolling_load;
    contact.rolling_load = limited(
        before
            - Vec3::from(bodies.pair().b.angular_velocity - bodies.pair().a.angular_velocity)
                / bodies.pair().inverse_inertia_bound(),
        limit,
    );
    let change = contact.rolling_load - before;
    bodies.apply_impulse(&bodies.pair().new_row(Vec3::ZERO, change, change), 1.0);
}

/// `surface_velocity` is the surface velocity of b less that of a.
pub(super) fn solve_sliding(
    contact: &Contact,
    offset: Vec3,
    bodies: &mut impl ContactBodies,
    surface_velocity: Vec3,
    accumulated: Vec3,
    limit: f32,
) -> Vec3 {
    let tangent = tangent_of(contact.normal);
    let u = bodies.pair().row_at(tangent, contact.centre, offset);
    let v = bodies.pair().row_at(contact.normal.cross(tangent), contact.centre, offset);
    let before = Vec2::new(accumulated.dot(u.direction.into()), accumulated.dot(v.direction.into()));

    // Scaled by its trace, the 2 x 2 system stays in range for any mass.
    let k = Vec3::new(bodies.coupling(&u, &u), bodies.coupling(&v, &v), bodies.coupling(&u, &v));
    let scale = (k.x + k.y + bodies.pair().min_inverse_effective_mass()).recip();
    let k = k * scale + FRICTION_REGULARISATION * Vec3::new(1.0, 1.0, 0.0);
    let slip_along = |row: &Row| bodies.pair().speed_along(row) + surface_velocity.dot(row.direction.into());
    let slip = Vec2::new(slip_along(&u), slip_along(&v)) * scale;
    let determinant = (k.x * k.y - k.z * k.z).max(1e-6);
    let mut impulse = before - Vec2::new(k.y * slip.x - k.z * slip.y, k.x * slip.y - k.z * slip.x) / determinant;
    if impulse.length() > limit {
        // One mass for both directions (from the larger eigenvalue) makes sliding friction oppose the slip exactly.
        impulse = before - slip / (0.5 + Vec2::new(0.5 * (k.x - k.y), k.z).length());
        impulse *= (limit / impulse.length().max(1e-30)).min(1.0);
    }
    bodies.apply_impulse(&u, impulse.x - before.x);
    bodies.apply_impulse(&v, impulse.y - before.y);
    (u.direction * impulse.x + v.direction * impulse.y).into()
}
