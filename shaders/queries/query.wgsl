// The state of the scene query that a thread is running, which the traversal and the shape tests share.

import package::common::bindings::bodies;
import package::constants::DYNAMIC;
import package::layout::{Query, QueryHit};
import package::shapes::shape_pool::Convex;
import package::substeps::division::mean_velocity_of;

var<private> query: Query;
// For a cast, the nearest hit so far.
var<private> best_hit: QueryHit;

// The values of `GridDda::purpose`.
const CASTING: u32 = 0;
const OVERLAPPING: u32 = 1;
const CLAMPING_MOTION: u32 = 2;

struct GridDda {
    purpose: u32,
    // The shape of an overlap query, about its own centre.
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

// In motion clamping, dynamic bodies that are slower than this are obstacles too.
var<private> overtaking_speed: f32;

fn is_overtaken(slot: u32) -> bool {
    return (bodies[slot].flags & DYNAMIC) != 0u && length(mean_velocity_of(slot)) < overtaking_speed
        && slot != query.ignored;
}
