//! Swept AABBs, as in `broadphase/bounds.wgsl`. The CPU finds its pairs afresh in each step, so it keeps no fat AABBs.

use glam::{Mat3, Vec3, Vec3A};
use rayon::prelude::*;

use crate::constants::{BodyFlags, FAST_TRAVEL, MARGIN, PLANE, ROUNDING_PAD, SPHERE};
use crate::cpu::body_flags::is_still;
use crate::cpu::materials::{cohesion_reach_of, has_cohesion};
use crate::cpu::maths::aligned_extents;
use crate::cpu::parallel::each;
use crate::cpu::shapes::Collider;
use crate::layout::{Body, FatAabb, Params, SolverBody, State};

/// Whether the body acts on others whatever they do: a kinematic body in motion, or static geometry that is new,
/// changed or gone.
pub(crate) fn is_driving(body: &Body, solver_body: &SolverBody) -> bool {
    !body.is(BodyFlags::DYNAMIC)
        && (body.is(BodyFlags::EDITED | BodyFlags::HAS_SURFACE_VELOCITY) || !is_still(solver_body))
}

pub(crate) fn is_active(body: &Body, solver_body: &SolverBody) -> bool {
    body.is_awake() || is_driving(body, solver_body)
}

pub(crate) fn step_motion(body: &Body, solver_body: &SolverBody, params: &Params) -> Vec3 {
    (solver_body.velocity + params.gravity * body.gravity_scale * params.horizon) * params.horizon
}

/// The drift: the part of a step's motion that a body's AABB translates along, and is not stretched over. It rises
/// smoothly from none to all of a fast body's travel, so that rounding decides nothing. Gravity is left out, since a
/// support may prevent the fall.
pub(crate) fn drift_of(body: &Body, solver_body: &SolverBody, params: &Params) -> Vec3 {
    let travel = solver_body.velocity * params.horizon;
    travel * (travel.length() / (FAST_TRAVEL * body.width) - 1.0).clamp(0.0, 1.0)
}

/// A moving grain's skin also has its travel in this many substeps, up to a multiple of the skin that all have.
/// The GPU fits its skins to the length of its DEM batches instead (`OWN_SKIN`). A skin changes no result.
const OWN_SKIN_SUBSTEPS: f32 = 512.0;
const MAX_OWN_SKIN_RATIO: f32 = 4.0;

/// The Verlet skin of a force model: how far a point at distance `lever` from the body's centre may move before the
/// neighbour list is rebuilt. It is 0 with the constraint solver.
pub(crate) fn skin_of(body: &Body, solver_body: &SolverBody, lever: f32, params: &Params) -> f32 {
    let (speed, spin) = (solver_body.velocity.length(), solver_body.angular_velocity.length());
    if body.is(BodyFlags::DYNAMIC) {
        let (least, turning) = (params.skin * body.width, if body.shape == SPHERE { 0.0 } else { spin * body.radius });
        return least + ((speed + turning) * OWN_SKIN_SUBSTEPS * params.substep).min(MAX_OWN_SKIN_RATIO * least);
    }
    let travel = speed * params.dem_batch_time;
    travel + spin * params.dem_batch_time * (lever + travel)
}

/// How far past its surface a body needs its pairs: for a link as far as its drives may take it, and for a grain as far
/// as its cohesion acts.
pub(crate) fn extra_reach_of(body: &Body, state: &State, params: &Params) -> f32 {
    if has_cohesion(state, params) {
        cohesion_reach_of(body, state)
    } else {
        state.drive_margin(body.id as usize).reach
    }
}

/// The swept AABBs by body id, with `None` for planes and removed bodies.
pub(crate) fn swept_bounds(state: &State, params: &Params) -> Vec<Option<FatAabb>> {
    each(&state.bodies)
        .zip(&state.solver_bodies)
        .map(|(body, solver_body)| {
            (body.shape != PLANE && !body.is(BodyFlags::REMOVED)).then(|| swept_aabb(body, solver_body, state, params))
        })
        .collect()
}

fn swept_aabb(body: &Body, solver_body: &SolverBody, state: &State, params: &Params) -> FatAabb {
    let (mut low, mut high) = (Vec3::splat(-body.radius), Vec3::splat(body.radius));
    if body.shape != SPHERE {
        let axes = Mat3::from_quat(body.rotation);
        let middle = axes * Collider::new(body, &state.shapes).middle();
        let reach = aligned_extents(axes, body.half_extents)
            + solver_body.angular_velocity.length() * body.radius * params.horizon;
        (low, high) = (low.max(middle - reach), high.min(middle + reach));
    }
    let centre = body.position().as_vec3();
    let pad = MARGIN * body.width
        + ROUNDING_PAD * centre.abs()
        + skin_of(body, solver_body, body.radius, params)
        + extra_reach_of(body, state, params);
    let drift = drift_of(body, solver_body, params);
    let stretch = step_motion(body, solver_body, params) - drift;
    FatAabb {
        low: centre + (low - pad) + (stretch.min(Vec3::ZERO) + drift.min(Vec3::ZERO)),
        high: centre + (high + pad) + (stretch.max(Vec3::ZERO) + drift.max(Vec3::ZERO)),
        ..FatAabb::default()
    }
}

pub(super) fn aabbs_overlap(a: &FatAabb, b: &FatAabb) -> bool {
    (Vec3A::from(a.low).cmple(b.high.into()) & Vec3A::from(b.low).cmple(a.high.into())).all()
}

pub(super) fn reaches_plane(aabb: &FatAabb, plane: &Body, solver_body: &SolverBody, params: &Params) -> bool {
    let normal = plane.rotation * Vec3::Y;
    let origin = plane.position().as_vec3();
    let centre = 0.5 * (aabb.low + aabb.high) - origin;
    let half_extents = 0.5 * (aabb.high - aabb.low);
    let lever = centre.length() + half_extents.length();
    let rise = solver_body.velocity.dot(normal).max(0.0) + solver_body.angular_velocity.length() * lever;
    let pad = ROUNDING_PAD * origin.abs().max_element() + skin_of(plane, solver_body, lever, params);
    normal.dot(centre) - normal.abs().dot(half_extents) <= rise * params.horizon + pad
}
