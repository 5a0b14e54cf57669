// The broadphase's pair tests: whether two bodies' AABBs overlap at the same moment. A fast body's AABB is not
// stretched over its path but translates along it, by its drift, so bodies that fly together pair as they would at
// rest.

import package::broadphase::bounds::swept_aabb_of;
import package::broadphase::planes::{is_plane_aabb, plane_bit, reaches_plane};
import package::common::bindings::{PERIODIC, bodies, bounds, params};
import package::common::maths::largest;
import package::common::periodic::images_overlap;
import package::constants::{
    BOUNDS_DRIFTS, BOUNDS_MOVED, CONTACTS_DIRTY, DRIFT_BITS, DRIFT_PAD, DYNAMIC, JUST_CREATED, KINEMATIC, SENSOR,
};
import package::layout::FatAabb;

fn aabbs_overlap(a: FatAabb, b: FatAabb) -> bool {
    return all(a.low <= b.high) && all(b.low <= a.high);
}

// `a` and `b` each enclose a whole path. `flags` is the union of both bodies' `Bounds::flags`. `is_previous` chooses
// the last step's drifts over this one's.
fn moving_aabbs_overlap(slots: vec2u, a: FatAabb, b: FatAabb, flags: u32, is_previous: bool) -> bool {
    if PERIODIC {
        return images_overlap(a, b);
    }
    if !aabbs_overlap(a, b) {
        return false;
    }
    if (flags & BOUNDS_DRIFTS) == 0u {
        return true;
    }
    let drift_a = select(bounds[slots.x].drift, bounds[slots.x].fat_drift, is_previous);
    return segment_intersects_box(a, drift_a, b, select(bounds[slots.y].drift, bounds[slots.y].fat_drift, is_previous));
}

// The path of a relative to b is a segment, and the relative positions at which they overlap are a box. This is the
// separating axis test of the two (Ericson 2005, section 5.3.3). It uses integers, so that every kernel gives the same
// answer.
fn segment_intersects_box(a: FatAabb, drift_a: vec3f, b: FatAabb, drift_b: vec3f) -> bool {
    let longest = largest(max(abs(drift_a), abs(drift_b)));
    let exponent = max(bitcast<u32>(longest) >> 23u, DRIFT_BITS);
    let scale = bitcast<f32>((253u + DRIFT_BITS - exponent) << 23u);
    // Four times as far as a drift can reach.
    let limit = vec3f(bitcast<f32>((exponent + 3u) << 23u));
    let of_a = vec3i(drift_a * scale);
    let of_b = vec3i(drift_b * scale);
    let zero = vec3i(0);
    let low = vec3i(max(b.low - a.high, -limit) * scale) + max(of_a, zero) - min(of_b, zero) - DRIFT_PAD;
    let high = vec3i(min(b.high - a.low, limit) * scale) + min(of_a, zero) - max(of_b, zero) + DRIFT_PAD;
    let path = of_a - of_b;
    // Twice the offset from the segment's middle to the box's.
    let offset = low + high - path;
    let sides = high - low;
    let across = abs(offset.yzx * path.zxy - offset.zxy * path.yzx);
    let reach = sides.yzx * abs(path.zxy) + sides.zxy * abs(path.yzx);
    return all(abs(offset) <= sides + abs(path)) && all(across <= reach);
}

// Whether the swept AABBs overlap, so that the narrowphase has to look at the pair.
fn are_near(a: u32, b: u32, flags: u32) -> bool {
    let swept = swept_aabb_of(a);
    let other = swept_aabb_of(b);
    return moving_aabbs_overlap(vec2u(a, b), swept, other, flags, false)
        && (!is_plane_aabb(other) || reaches_plane(swept, b));
}

// Whether the two fat AABBs call for a contact slot.
fn are_paired(slots: vec2u, a: FatAabb, b: FatAabb, flags: u32, is_previous: bool) -> bool {
    return moving_aabbs_overlap(slots, a, b, flags, is_previous)
        && (!is_plane_aabb(b) || (a.planes & plane_bit(slots.y)) != 0u);
}

fn stay_paired(a: u32, b: u32, flags: u32) -> bool {
    return are_paired(vec2u(a, b), bounds[a].next_fat_aabb, bounds[b].next_fat_aabb, flags, false);
}

// Whether the pair search assumes that the bodies have a contact slot already, and so does not report them.
fn were_paired(a: u32, b: u32, flags: u32) -> bool {
    let is_reported = params.planes_share_bits != 0u && (bounds[a].flags & BOUNDS_MOVED) != 0u
        && is_plane_aabb(bounds[b].next_fat_aabb);
    return !is_reported && are_paired(vec2u(a, b), bounds[a].fat_aabb, bounds[b].fat_aabb, flags, true);
}

// The collision filter. Solid bodies collide if one of them is dynamic. A sensor also detects a solid body if either is
// kinematic.
fn can_collide(a: u32, b: u32) -> bool {
    let flags = vec2u(bodies[a].flags, bodies[b].flags);
    let moving = select(DYNAMIC, DYNAMIC | KINEMATIC, ((flags.x | flags.y) & SENSOR) != 0u);
    let accept = (bodies[a].layers & bodies[b].mask) != 0u && (bodies[b].layers & bodies[a].mask) != 0u;
    let alike = (flags.x & flags.y & SENSOR) != 0u;
    return ((flags.x | flags.y) & moving) != 0u && accept && !alike && bodies[a].world == bodies[b].world;
}

// Whether the contact dates from before a change to one of its bodies' shape, type or layers.
fn is_outdated(state: u32, activity: u32) -> bool {
    return (activity & CONTACTS_DIRTY) != 0u && (state & JUST_CREATED) == 0u;
}
