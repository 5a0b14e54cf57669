// The state of the scene query that a thread is running, which the traversal and the shape tests share.

import package::common::bindings::bodies;
import package::common::body_flags::is_awake;
import package::common::position::offset_between;
import package::constants::DYNAMIC;
import package::layout::{Query, QueryHit};
import package::shapes::shape_pool::{Convex, is_composite};
import package::substeps::division::{interval_doublings_of, mean_velocity_of};

var<private> query: Query;
// For a cast, the nearest hit so far.
var<private> best_hit: QueryHit;

// The values of `GridDda::purpose`.
const CASTING: u32 = 0;
const OVERLAPPING: u32 = 1;
const CLAMPING_MOTION: u32 = 2;
const CASTING_SHAPE: u32 = 3;

struct GridDda {
    purpose: u32,
    // The shape of an overlap or a shape cast, about its own centre.
    shape: Convex,
    // The offset from the query's position to that centre.
    shift: vec3f,
    centre: vec3f,
    reach: vec3f,
    direction: vec3f,
    inverse_direction: vec3f,
    // The threads of a team share the rows of one query, so that a few large overlaps still fill a device.
    member: u32,
    team: u32,
    entry_count: u32,
}

var<private> dda: GridDda;

fn has_shape(purpose: u32) -> bool {
    return purpose == OVERLAPPING || purpose == CASTING_SHAPE;
}

// In motion clamping, dynamic bodies that are slower than this are obstacles too.
var<private> overtaking_speed: f32;

fn is_overtaken(slot: u32) -> bool {
    if (bodies[slot].flags & DYNAMIC) == 0u || length(mean_velocity_of(slot)) >= overtaking_speed {
        return false;
    }
    // A composite may be interlocked with an awake neighbour, and stopping it alone would pull it through that.
    let own = query.ignored;
    let is_near = length(offset_between(own, slot)) < bodies[own].radius + bodies[slot].radius;
    return slot != own && !(is_near && is_composite(bodies[own].shape) && is_awake(bodies[slot].flags));
}

// Motion clamping may also look for the first body on its path that takes the same interval (`solver/following.wgsl`).
struct LeaderHit {
    distance: f32,
    id: u32,
    slot: u32,
}

var<private> is_seeking_leader: bool;
var<private> leader_hit: LeaderHit;

fn may_lead(slot: u32) -> bool {
    let flags = bodies[slot].flags;
    return is_seeking_leader && is_awake(flags) && slot != query.ignored
        && interval_doublings_of(flags) == interval_doublings_of(bodies[query.ignored].flags);
}

fn nearer_leader(one: LeaderHit, other: LeaderHit) -> LeaderHit {
    if other.distance < one.distance || (other.distance == one.distance && other.id < one.id) {
        return other;
    }
    return one;
}
