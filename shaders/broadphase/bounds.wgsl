// Computes each body's swept AABB for the step, with its skin and its drift, and tells whether the body is active.

import package::common::bindings::{COHESION, TRANSMISSIONS, bodies, bounds, params, solver_bodies};
import package::common::body_flags::is_still;
import package::common::maths::{aligned_extents, axes_of};
import package::common::position::position_of;
import package::constants::{
    ASLEEP, BOUNDS_ACTIVE, BOUNDS_ASLEEP, BOUNDS_DRIVING, CONSTRAINT, DYNAMIC, EDITED, FAST_TRAVEL,
    HAS_SURFACE_VELOCITY, MARGIN, OWN_SKIN, ROUNDING_PAD, SPHERE,
};
import package::intervals::clock::is_later_interval;
import package::layout::FatAabb;
import package::shapes::shape_pool::middle_of;

// A fat AABB extends the swept one by this share of the body's width on each side.
const FAT_MARGIN: f32 = 0.04;
// The most Verlet skin that a body's own speed adds, as a share of its width.
const MAX_OWN_SKIN: f32 = 0.5;

fn swept_aabb_of(slot: u32) -> FatAabb {
    return FatAabb(bounds[slot].swept_low, 0u, bounds[slot].swept_high, 0.0);
}

fn set_swept(slot: u32, swept: FatAabb, drift: vec3f) {
    bounds[slot].swept_low = swept.low;
    bounds[slot].swept_high = swept.high;
    bounds[slot].drift = drift;
}

// The Verlet skin of a force model: how far a point at distance `lever` from the body's centre may move before the
// neighbour list is rebuilt. It is 0 with the constraint solver.
fn skin_of(slot: u32, lever: f32) -> f32 {
    if params.model == CONSTRAINT {
        return 0.0;
    }
    if (bodies[slot].flags & DYNAMIC) != 0u {
        let own_skin = OWN_SKIN * speed_in_widths(slot) * f32(params.dem_batch_substeps);
        return (params.skin + min(own_skin, MAX_OWN_SKIN)) * bodies[slot].width;
    }
    let travel = length(solver_bodies[slot].velocity) * params.dem_batch_time;
    return travel + length(solver_bodies[slot].angular_velocity) * params.dem_batch_time * (lever + travel);
}

// How far past its surface a body needs its pairs: for a link as far as its drives may take it
// (`articulations/margins.wgsl`), and for a grain as far as its cohesion acts.
fn extra_reach_of(slot: u32) -> f32 {
    if TRANSMISSIONS || COHESION {
        return bounds[slot].extra_reach;
    }
    return 0.0;
}

// The speed of the body's surface, in widths a substep.
fn speed_in_widths(slot: u32) -> f32 {
    let lever = select(bodies[slot].radius, 0.0, bodies[slot].shape == SPHERE);
    return (length(solver_bodies[slot].velocity) + length(solver_bodies[slot].angular_velocity) * lever)
        * params.substep / bodies[slot].width;
}

// `params.horizon` as the first interval has it. What outlasts an interval allows for a whole step's fall.
fn step_horizon() -> f32 {
    return select(params.horizon, params.dt, is_later_interval());
}

fn step_motion(slot: u32) -> vec3f {
    return (solver_bodies[slot].velocity + params.gravity * bodies[slot].gravity_scale * params.horizon)
        * params.horizon;
}

// The drift: the part of a step's motion that a body's AABB translates along, and is not stretched over. It rises
// smoothly from none to all of a fast body's travel, so that rounding decides nothing. Gravity is left out, since a
// support may prevent the fall.
fn drift_of(slot: u32) -> vec3f {
    let travel = solver_bodies[slot].velocity * params.horizon;
    return travel * saturate(length(travel) / max(FAST_TRAVEL * bodies[slot].width, 1e-30) - 1.0);
}

fn swept_aabb(slot: u32, motion: vec3f, drift: vec3f) -> FatAabb {
    let radius = bodies[slot].radius;
    var low = vec3f(-radius);
    var high = vec3f(radius);
    if bodies[slot].shape != SPHERE {
        let axes = axes_of(bodies[slot].rotation);
        let middle = axes * middle_of(bodies[slot].shape);
        let swing = length(solver_bodies[slot].angular_velocity) * radius * params.horizon;
        let reach = aligned_extents(axes, bodies[slot].half_extents) + swing;
        low = max(low, middle - reach);
        high = min(high, middle + reach);
    }
    let centre = position_of(slot);
    let pad = MARGIN * bodies[slot].width + ROUNDING_PAD * abs(centre) + skin_of(slot, radius) + extra_reach_of(slot);
    let behind = min(motion - drift, vec3f(0)) + min(drift, vec3f(0));
    let ahead = max(motion - drift, vec3f(0)) + max(drift, vec3f(0));
    return FatAabb(centre + (low - pad) + behind, 0u, centre + (high + pad) + ahead, 0.0);
}

fn activity_of(slot: u32, flags: u32) -> u32 {
    if (flags & DYNAMIC) != 0u {
        return select(BOUNDS_ACTIVE, BOUNDS_ASLEEP, (flags & ASLEEP) != 0u);
    }
    return select(
        0u,
        BOUNDS_ACTIVE | BOUNDS_DRIVING,
        !is_still(slot) || (flags & (EDITED | HAS_SURFACE_VELOCITY)) != 0u,
    );
}
