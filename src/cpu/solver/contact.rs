//! One sweep's work on one manifold.

use std::collections::BTreeMap;

use glam::Vec3;

use super::friction::{solve_rolling, solve_sliding, solve_twist};
use super::rebound::rebound;
use super::sides::Sides;
use crate::layout::{Body, Contact, Params, Sweep};
use crate::{ANCHORED, ANCHORED_SOFTNESS, BIASED, ENDS_SUBSTEP, REBOUND, SOFTNESS_ONSET, UNBIASED, WARM_START};

/// What all the manifolds of one sweep have in common.
pub(in crate::cpu) struct Pass<'a> {
    pub sweep: Sweep,
    /// With no unbiased sweep, the biased one takes on friction and restitution, as in the textbook method.
    pub relaxed: bool,
    pub params: &'a Params,
    pub bodies: &'a [Body],
    pub surface_velocities: &'a BTreeMap<u32, Vec3>,
}

/// A contact that is being solved, with its rebound impulses so far.
pub(super) type Manifold<'a> = (&'a mut Contact, [f32; 4]);

pub(super) fn solve_manifold((contact, rebounds): &mut Manifold, sides: &mut Sides, pass: &Pass) {
    match pass.sweep.kind {
        WARM_START => warm_start(contact, sides, pass.params),
        REBOUND => rebound(contact, rebounds, sides, pass),
        _ => solve_contact(contact, sides, pass),
    }
}

fn warm_start(contact: &mut Contact, sides: &mut Sides, params: &Params) {
    contact.total_impulse = 0.0;
    if params.warm_start == 0 {
        return forget_impulses(contact);
    }
    let mut force = contact.friction_impulse;
    let mut torque = contact.centre.cross(force) + contact.normal * contact.twist_impulse + contact.rolling_load;
    for point in contact.points() {
        force += contact.normal * point.impulse;
        torque += point.anchor.cross(contact.normal * point.impulse);
    }
    sides.push(&sides.new_row(force, torque, torque - contact.offset.cross(force)), 1.0);
}

pub(super) fn forget_impulses(contact: &mut Contact) {
    contact.points.iter_mut().for_each(|point| point.impulse = 0.0);
    (contact.friction_impulse, contact.twist_impulse, contact.rolling_load, contact.total_impulse) = Default::default();
}

fn solve_point(contact: &mut Contact, k: usize, sides: &mut Sides, pass: &Pass) {
    let (point, params) = (&mut contact.points[k], pass.params);
    let row = sides.row_at(contact.normal, point.anchor, contact.offset);
    let separation = point.separation + sides.travel_along(&row);
    // A gap may close, but no more, and rigidly.
    let mut wanted = -separation.max(0.0) / params.substep;
    let mut softness = 0.0;
    if pass.sweep.kind == BIASED && separation <= SOFTNESS_ONSET * contact.slop {
        softness = params.softness * if contact.colour == ANCHORED { ANCHORED_SOFTNESS } else { 1.0 };
    }
    if pass.sweep.kind == BIASED && separation <= 0.0 {
        wanted = (params.bias_rate * (-separation - contact.slop).max(0.0)).min(params.max_push_speed);
        if !pass.relaxed && point.separation <= 0.0 {
            wanted = wanted.max(point.rebound);
        }
    }
    let impulse = (sides.impulse_for(&row, wanted, point.impulse) * (1.0 - softness)).max(0.0);
    sides.push(&row, impulse - point.impulse);
    point.impulse = impulse;
}

/// The unbiased sweep visits the points in reverse, which cancels the lean that a fixed order gives a stack.
fn solve_contact(contact: &mut Contact, sides: &mut Sides, pass: &Pass) {
    for i in 0..contact.count {
        solve_point(contact, if pass.sweep.kind == UNBIASED { contact.count - 1 - i } else { i }, sides, pass);
    }
    if pass.sweep.kind == BIASED && pass.relaxed {
        return;
    }
    let load: f32 = contact.points().iter().map(|point| point.impulse).sum();
    if contact.count > 1 {
        let moment: f32 =
            contact.points().iter().map(|point| point.impulse * point.anchor.distance(contact.centre)).sum();
        solve_twist(contact, sides, contact.friction * moment);
    }
    if contact.blend.rolling > 0.0 {
        solve_rolling(contact, sides, contact.blend.rolling * load);
    }
    solve_sliding(contact, sides, contact.friction * load, pass);
    if pass.sweep.flags & ENDS_SUBSTEP != 0 {
        contact.total_impulse += load;
    }
}
