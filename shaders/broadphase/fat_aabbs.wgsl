// Keeps a fat AABB around each body's swept one (`bounds.wgsl`). A pair has a contact slot whenever the two fat AABBs
// overlap, so only a body that leaves its fat AABB has to search for pairs.

import package::broadphase::bounds::{activity_of, drift_of, set_swept, step_motion, swept_aabb};
import package::broadphase::grid::register_level;
import package::broadphase::planes::{fattening_of, has_plane_changed, planes_near, with_slack};
import package::common::bindings::{
    COHESION, PARTS, PERIODIC, TRANSMISSIONS, all_is_still, bodies, bounds, check_loops_finished, counters, graph_nodes,
    halted, params, solver_bodies,
};
import package::common::body_flags::is_awake;
import package::common::maths::largest;
import package::common::periodic::wrapped_aabb;
import package::common::prefetch::prefetch_bounds;
import package::constants::{
    BOUNDS_ACTIVE, BOUNDS_COMPOSITE, BOUNDS_DIRTY, BOUNDS_DRIFTS, BOUNDS_DRIVING, BOUNDS_MOVED, BOUNDS_PARTS_STALE,
    BOUNDS_PARTS_WERE_STALE, CONTACTS_DIRTY, DYNAMIC, FAST_TRAVEL, HUGE, KINEMATIC, MIRRORED_BODY_FLAGS, PLANE, REMOVED,
    REWINDS, SENSOR, WORKGROUP,
};
import package::intervals::clock::{is_empty_interval, is_later_interval, is_obstacle};
import package::layout::FatAabb;
import package::materials::cohesion::cohesion_reach_of;
import package::shapes::shape_pool::is_composite;

// A fat AABB also covers this many more steps of motion. A new one costs more where there are composites, whose BVHs
// are then walked again.
override LOOK_AHEAD: f32 = select(1.0, 2.0, PARTS);
// A fat AABB is replaced once it is this many times as large as a new one would be.
const MAX_LOOSENESS: f32 = 1.2;

const EMPTY_AABB = FatAabb(vec3f(HUGE), 0u, vec3f(-HUGE), 0.0);

fn fattened(swept: FatAabb, fattening: f32, motion: vec3f) -> FatAabb {
    let low = swept.low - fattening + LOOK_AHEAD * min(motion, vec3f(0));
    let high = swept.high + fattening + LOOK_AHEAD * max(motion, vec3f(0));
    return FatAabb(low, 0u, high, largest(high - low));
}

// Stores the body's swept AABB, and returns its fat AABB for this step. That is the old one while it still fits.
fn next_fat_aabb_of(slot: u32, flags: u32, fat_aabb: FatAabb, drift: vec3f, had_drift: bool) -> FatAabb {
    if (flags & REMOVED) != 0u {
        set_swept(slot, EMPTY_AABB, vec3f(0));
        return EMPTY_AABB;
    }
    if bodies[slot].shape == PLANE {
        let everywhere = FatAabb(vec3f(-HUGE), 0u, vec3f(HUGE), 0.0);
        set_swept(slot, everywhere, vec3f(0));
        return everywhere;
    }
    let motion = select(step_motion(slot), vec3f(0), is_obstacle(flags));
    var swept = swept_aabb(slot, motion, drift);
    if PERIODIC {
        swept = wrapped_aabb(swept);
    }
    set_swept(slot, swept, drift);

    let fattening = fattening_of(slot, flags);
    var next_fat_aabb = fattened(swept, fattening, motion);
    // A later interval is short, so it would find most fat AABBs too loose.
    let is_tight = fat_aabb.extent <= MAX_LOOSENESS * next_fat_aabb.extent || (is_later_interval() && !had_drift);
    if any(drift != vec3f(0)) {
        // A drifting body's fat AABB lasts for one step, so it needs no margin.
        next_fat_aabb = fattened(swept, 0.0, vec3f(0));
    } else if all(fat_aabb.low <= swept.low) && all(swept.high <= fat_aabb.high) && is_tight {
        next_fat_aabb = fat_aabb;
    }
    // A static body pairs with a plane only if the plane is a kinematic sensor.
    if params.plane_nodes != 0u && ((flags & (DYNAMIC | KINEMATIC | SENSOR)) != 0u || params.planes_move != 0u) {
        next_fat_aabb.planes = planes_near(with_slack(next_fat_aabb, fattening), bodies[slot].world);
    }
    return next_fat_aabb;
}

fn part_flags(slot: u32, activity: u32) -> u32 {
    let composite = is_composite(bodies[slot].shape);
    let is_fast = length(solver_bodies[slot].velocity) * params.horizon > FAST_TRAVEL * bodies[slot].width;
    let parts_are_stale = (activity & (BOUNDS_ACTIVE | REWINDS)) != 0u
        && (composite || is_fast || bodies[slot].shape == PLANE);
    let history = bounds[slot].flags & BOUNDS_PARTS_WERE_STALE;
    return select(0u, BOUNDS_COMPOSITE, composite) | select(0u, BOUNDS_PARTS_STALE, parts_are_stale) | history;
}

@compute @workgroup_size(WORKGROUP)
fn update_bounds(@builtin(global_invocation_id) thread: vec3u) {
    var slot = thread.x;
    if slot >= params.body_count || halted() || is_empty_interval() {
        return;
    }
    let flags = bodies[slot].flags;
    if is_awake(flags) {
        slot = prefetch_bounds(slot);
    }
    if TRANSMISSIONS {
        bounds[slot].extra_reach = graph_nodes[slot].drive_margin;
    }
    if COHESION {
        bounds[slot].extra_reach = cohesion_reach_of(slot);
    }
    var activity = activity_of(slot, flags) | (flags & MIRRORED_BODY_FLAGS);
    if (flags & CONTACTS_DIRTY) != 0u {
        bounds[slot].fat_aabb = EMPTY_AABB;
        activity |= BOUNDS_MOVED;
    }
    let may_change = ((activity | bounds[slot].flags) & (BOUNDS_ACTIVE | BOUNDS_DIRTY)) != 0u;
    if may_change || params.planes_move != 0u || is_later_interval() {
        if PARTS {
            activity |= part_flags(slot, activity);
        }
        if is_later_interval() && (flags & DYNAMIC) == 0u {
            activity &= ~(BOUNDS_ACTIVE | BOUNDS_DRIVING);
        }
        let fat_aabb = bounds[slot].fat_aabb;
        let drift = select(drift_of(slot), vec3f(0), is_obstacle(flags));
        let had_drift = (bounds[slot].flags & BOUNDS_DRIFTS) != 0u && any(bounds[slot].fat_drift != vec3f(0));
        let next_fat_aabb = next_fat_aabb_of(slot, flags, fat_aabb, drift, had_drift);
        let has_other_planes = next_fat_aabb.planes != fat_aabb.planes || has_plane_changed;
        if any(next_fat_aabb.low != fat_aabb.low) || any(next_fat_aabb.high != fat_aabb.high) || has_other_planes {
            activity |= BOUNDS_MOVED;
        }
        if had_drift || any(drift != vec3f(0)) {
            activity |= BOUNDS_MOVED | BOUNDS_DRIFTS;
        }
        // A step that halted may have left its own `next_fat_aabb` here.
        if ((activity | bounds[slot].flags) & BOUNDS_MOVED) != 0u {
            bounds[slot].next_fat_aabb = next_fat_aabb;
        }
        bounds[slot].flags = activity;
        if (activity & (BOUNDS_ACTIVE | BOUNDS_DIRTY)) != 0u && all_is_still() {
            atomicStore(&counters.any_active, 1u);
        }
        check_loops_finished();
    }
    register_level(bounds[slot].next_fat_aabb.extent, (activity & BOUNDS_MOVED) != 0u);
}

// Makes the next fat AABB the current one, once the step has all its contact slots. Returns the flags that the bounds
// had.
fn commit_fat_aabb(slot: u32) -> u32 {
    let activity = bounds[slot].flags;
    if (activity & BOUNDS_MOVED) != 0u {
        bounds[slot].fat_aabb = bounds[slot].next_fat_aabb;
        bounds[slot].fat_drift = bounds[slot].drift;
    }
    if (activity & BOUNDS_DIRTY) != 0u {
        let parts_were_stale = select(0u, BOUNDS_PARTS_WERE_STALE, (activity & BOUNDS_PARTS_STALE) != 0u);
        bounds[slot].flags = (activity & ~BOUNDS_DIRTY) | parts_were_stale;
    }
    return activity;
}
