//! The contact constraint `C = (x_b + r_b − x_a − r_a) · n ≥ 0`: one iteration on one manifold. Each point takes
//! `λ ← max((1 − σ) (λ + (v* − J v) / K), 0)`, as `shaders/solver/contact.wgsl` sets out.

use glam::Vec3;

use super::friction::{solve_rolling, solve_sliding, solve_twist};
use crate::constants::{EXPONENT_BITS, IterationFlags, IterationKind, SOFTNESS_ONSET, STATIC_CONTACT, STATIC_SOFTNESS};
use crate::cpu::constraint::{BodyPair, ContactBodies, Context};
use crate::cpu::materials::surface_velocity_of;
use crate::layout::Contact;

pub(super) fn solve_manifold(contact: &mut Contact, bodies: &mut impl ContactBodies, context: &Context) {
    match context.iteration.kind {
        IterationKind::WARM_START => warm_start(contact, bodies, context),
        _ => solve_contact(contact, bodies, context),
    }
}

fn warm_start(contact: &mut Contact, bodies: &mut impl ContactBodies, context: &Context) {
    if context.substep == 0 {
        let so_far = if context.params.is_later_interval() { contact.total_impulse } else { 0.0 };
        if context.params.warm_start == 0 {
            clear_impulses(contact);
        }
        contact.total_impulse = so_far;
    }
    let mut force = contact.friction_impulse;
    let mut torque = contact.centre.cross(force) + contact.normal * contact.twist_impulse + contact.rolling_load;
    for point in contact.points() {
        force += contact.normal * point.impulse;
        torque += point.anchor.cross(contact.normal * point.impulse);
    }
    let offset = advance_frame(contact, bodies, context).offset;
    bodies.apply_impulse(&bodies.pair().new_row(force, torque, torque - offset.cross(force)), 1.0);
}

pub(super) fn clear_impulses(contact: &mut Contact) {
    contact.points.iter_mut().for_each(|point| point.impulse = 0.0);
    (contact.friction_impulse, contact.twist_impulse, contact.rolling_load, contact.total_impulse) = Default::default();
}

/// The offset from the centre of a to that of b, for a manifold's rows.
#[derive(Clone, Copy)]
struct ContactFrame {
    offset: Vec3,
    /// The correction that the separations need when they are linearised about `offset`.
    separation: f32,
    max_push_speed: f32,
}

/// Points that travel over b have their lever arms taken at the middle of the substep, so a body that rides on b moves
/// along the chord of its arc. Separations are linearised about the middle of the collision pass so far.
fn advance_frame(contact: &Contact, bodies: &mut impl ContactBodies, context: &Context) -> ContactFrame {
    if !contact.follows {
        return ContactFrame { offset: contact.offset, separation: 0.0, max_push_speed: 0.0 };
    }
    let travel = Vec3::from(bodies.pair().b.delta_position - bodies.pair().a.delta_position);
    let stride = Vec3::from(bodies.pair().b.velocity - bodies.pair().a.velocity) * context.params.substep;
    let has_moved = travel != Vec3::ZERO;
    let shift = travel
        + stride * if context.iteration.kind == IterationKind::SOLVE { 0.5 } else { -0.5 * f32::from(has_moved) };
    // Warm starting has repeated the last substep's impulse at its old lever arm, so correct the torque on b.
    if context.iteration.flags.intersects(IterationFlags::THEN_MOVE) && has_moved {
        let impulse = contact.friction_impulse + contact.normal * contact.load();
        bodies.apply_impulse(&bodies.pair().new_row(Vec3::ZERO, Vec3::ZERO, impulse.cross(stride)), 1.0);
    }
    ContactFrame {
        offset: contact.offset + shift,
        separation: (shift - 0.5 * travel).cross(contact.normal).dot(bodies.pair().b.delta_rotation.into()),
        max_push_speed: 0.0,
    }
}

/// The cap on the bias. Along a row of overlapping bodies the pushes would add up. So two dynamic bodies have half the
/// setting, less the speed that their centre of mass already has along the normal. However fast they go, two of an
/// island's n bodies may part at 2 / n of the setting.
fn max_push_speed_along(normal: Vec3, BodyPair { a, b }: &BodyPair, context: &Context) -> f32 {
    let most = context.params.max_push_speed;
    if b.inverse_mass == 0.0 {
        return most;
    }
    let velocity = b.velocity.lerp(a.velocity, b.inverse_mass / (a.inverse_mass + b.inverse_mass));
    let least = (2.0 / context.island_size.next_power_of_two().min(1 << EXPONENT_BITS) as f32).min(1.0);
    (0.5 * most - velocity.dot(normal.into()).abs()).max(least * most)
}

fn solve_point(
    contact: &mut Contact,
    k: usize,
    frame: ContactFrame,
    bodies: &mut impl ContactBodies,
    context: &Context,
) {
    let (point, params) = (&mut contact.points[k], context.params);
    let row = bodies.pair().row_at(contact.normal, point.anchor, frame.offset);
    let separation = point.separation + frame.separation + bodies.pair().displacement_along(&row);
    // Speculative contact: a gap may close within the substep, but no more, and the row is rigid.
    let mut target_speed = -separation.max(0.0) / params.substep;
    let mut softness = 0.0;
    let touches = separation <= SOFTNESS_ONSET * contact.slop;
    if context.iteration.kind == IterationKind::SOLVE && touches {
        softness = params.softness * if contact.colour == STATIC_CONTACT { STATIC_SOFTNESS } else { 1.0 };
    }
    if context.iteration.kind == IterationKind::SOLVE && separation <= 0.0 {
        // The bias doubles with the substeps, but only for the overlap that the load explains. The rest is corrected at
        // the undivided rate, or a rise in the count of substeps would release energy.
        let bias = params.bias_rate * (-separation - contact.slop).max(0.0);
        let yield_speed = softness / (1.0 - softness) * point.impulse * bodies.coupling(&row, &row);
        // A soft row gives way at σ / (1 − σ) × λ K, so a cap below that would let a loaded contact sink for ever.
        target_speed = bias.min(yield_speed + bias * params.substep_scale()).min(frame.max_push_speed.max(yield_speed));
    }
    // A relax iteration would brake for the next substep, and so spoil a bounce that is due in the next pass.
    if context.iteration.kind == IterationKind::RELAX && context.after_impacts && point.impulse == 0.0 && !touches {
        return;
    }
    let impulse = (bodies.impulse_for(&row, target_speed, point.impulse) * (1.0 - softness)).max(0.0);
    bodies.apply_impulse(&row, impulse - point.impulse);
    point.impulse = impulse;
}

/// Solves the normal rows and then friction. A relax iteration visits the points in reverse, which cancels the lean
/// that a fixed order gives a stack.
fn solve_contact(contact: &mut Contact, bodies: &mut impl ContactBodies, context: &Context) {
    let mut frame = advance_frame(contact, bodies, context);
    if context.iteration.kind == IterationKind::SOLVE {
        frame.max_push_speed = max_push_speed_along(contact.normal, bodies.pair(), context);
    }
    for i in 0..contact.count {
        solve_point(
            contact,
            if context.iteration.kind == IterationKind::RELAX { contact.count - 1 - i } else { i },
            frame,
            bodies,
            context,
        );
    }
    if context.iteration.kind == IterationKind::SOLVE && context.relaxed {
        return;
    }
    let load = contact.load();
    if contact.count > 1 {
        let moment: f32 =
            contact.points().iter().map(|point| point.impulse * point.anchor.distance(contact.centre)).sum();
        contact.twist_impulse = solve_twist(contact.normal, bodies, contact.twist_impulse, contact.friction * moment);
    }
    if contact.material.rolling > 0.0 {
        solve_rolling(contact, bodies, contact.material.rolling * load);
    }
    let surface_velocity = surface_velocity_of(context.bodies, context.surface_velocities);
    contact.friction_impulse = solve_sliding(
        contact,
        frame.offset,
        bodies,
        surface_velocity,
        contact.friction_impulse,
        contact.friction * load,
    );
    if context.iteration.flags.intersects(IterationFlags::ENDS_SUBSTEP) {
        contact.total_impulse += load * context.params.substep_scale();
    }
}
