use glam::{Mat3, Vec3, Vec3A};
use rayon::prelude::*;

use crate::cpu::maths::aligned_extents;
use crate::cpu::parallel::each;
use crate::cpu::shapes::Collider;
use crate::layout::{Body, Mover, Params, Region, State};
use crate::{CONVEYS, DYNAMIC, EDITED, FAST_TRAVEL, MARGIN, PLANE, REMOVED, ROUNDING_PAD, SPHERE};

/// Acts on others whatever they do: a kinematic body in motion, or scenery that is new, changed or gone.
pub(crate) fn is_driving(body: &Body, mover: &Mover) -> bool {
    !body.is(DYNAMIC) && (body.is(EDITED | CONVEYS) || !is_still(mover))
}

pub(crate) fn is_still(mover: &Mover) -> bool {
    mover.velocity == Vec3::ZERO && mover.spin == Vec3::ZERO
}

pub(crate) fn is_active(body: &Body, mover: &Mover) -> bool {
    body.is_awake() || is_driving(body, mover)
}

pub(crate) fn step_motion(body: &Body, mover: &Mover, params: &Params) -> Vec3 {
    (mover.velocity + params.gravity * body.gravity_scale * params.horizon) * params.horizon
}

/// The part of a step's motion that a body's bounds follow, and are not stretched over. It rises from none to all of a
/// fast body's travel, so that rounding decides nothing. A fall is left out, since a support may prevent it.
pub(crate) fn drift_of(body: &Body, mover: &Mover, params: &Params) -> Vec3 {
    let travel = mover.velocity * params.horizon;
    travel * (travel.length() / (FAST_TRAVEL * body.width) - 1.0).clamp(0.0, 1.0)
}

/// In a force model, how far a point this far from a body's centre may go before pairs are listed again. Otherwise 0.
pub(crate) fn leash_of(body: &Body, mover: &Mover, lever: f32, params: &Params) -> f32 {
    let travel = mover.velocity.length() * params.leg_time;
    let driven = travel + mover.spin.length() * params.leg_time * (lever + travel);
    if body.is(DYNAMIC) { params.leash * body.width } else { driven }
}

/// By id; `None` for planes and removed bodies.
pub(crate) fn swept_bounds(state: &State, params: &Params) -> Vec<Option<Region>> {
    each(&state.bodies)
        .zip(&state.movers)
        .map(|(body, mover)| {
            (body.shape != PLANE && !body.is(REMOVED)).then(|| swept_region(body, mover, state, params))
        })
        .collect()
}

fn swept_region(body: &Body, mover: &Mover, state: &State, params: &Params) -> Region {
    let (mut low, mut high) = (Vec3::splat(-body.radius), Vec3::splat(body.radius));
    if body.shape != SPHERE {
        let axes = Mat3::from_quat(body.rotation);
        let middle = axes * Collider::new(body, &state.shapes).middle();
        let reach = aligned_extents(axes, body.half_extents) + mover.spin.length() * body.radius * params.horizon;
        (low, high) = (low.max(middle - reach), high.min(middle + reach));
    }
    let centre = body.position().as_vec3();
    let pad = MARGIN * body.width + ROUNDING_PAD * centre.abs() + leash_of(body, mover, body.radius, params);
    let drift = drift_of(body, mover, params);
    let stretch = step_motion(body, mover, params) - drift;
    Region {
        low: centre + (low - pad) + (stretch.min(Vec3::ZERO) + drift.min(Vec3::ZERO)),
        high: centre + (high + pad) + (stretch.max(Vec3::ZERO) + drift.max(Vec3::ZERO)),
        ..Region::default()
    }
}

pub(super) fn regions_meet(a: &Region, b: &Region) -> bool {
    (Vec3A::from(a.low).cmple(b.high.into()) & Vec3A::from(b.low).cmple(a.high.into())).all()
}

pub(super) fn reaches_plane(region: &Region, plane: &Body, mover: &Mover, params: &Params) -> bool {
    let normal = plane.rotation * Vec3::Y;
    let origin = plane.position().as_vec3();
    let centre = 0.5 * (region.low + region.high) - origin;
    let half_extents = 0.5 * (region.high - region.low);
    let lever = centre.length() + half_extents.length();
    let rise = mover.velocity.dot(normal).max(0.0) + mover.spin.length() * lever;
    let pad = ROUNDING_PAD * origin.abs().max_element() + leash_of(plane, mover, lever, params);
    normal.dot(centre) - normal.abs().dot(half_extents) <= rise * params.horizon + pad
}
