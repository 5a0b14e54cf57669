// Keeps a fast body behind the one ahead of it, wherever that has stopped. The solver cannot, if the two flew together
// and had no contact, or if motion clamping has stopped the one in front.
//
// `clamp_motion` finds each fast body's leader: the first awake body on its path, at the gap g. If the leader stays in
// the way and advances by u, the follower's travel t is limited to
//
//   t ≤ g + u                 where u is itself limited by the leader's leader, and so on
//   t ≤ g t / (t − u)         if u < −g, since two bodies that meet head-on both stop
//
// These compare the travel of two centres, but a composite's parts also move as it turns. That distance is allowed too,
// or interlocked links that swing would stop each other. It is not allowed behind a leader that has been stopped: by
// clamping, or within half of its drift.

import package::common::bindings::{
    all_is_still, bodies, bounds, check_loops_finished, halted, params, solver_bodies, starts,
};
import package::common::position::offset_between;
import package::common::table::{clamped_share_key, leader_fraction_key, leader_key, own_share_key};
import package::common::threads::{Thread, first_item};
import package::constants::{CORE, FAST_TRAVEL, LANE_WIDTH, MAX_LEADERS, SPHERE, WORKGROUP};
import package::shapes::shape_pool::is_composite;

// The angle through which a composite's parts move about its centre. Rotation does not move a convex body's centre.
fn swept_angle(slot: u32) -> f32 {
    return select(0.0, length(solver_bodies[slot].delta_rotation), is_composite(bodies[slot].shape));
}

// Whether a leader that has made `moved` of its travel still blocks a body that goes along `direction`. It does if it
// is in line with that body, or has hardly turned or moved sideways.
fn is_in_the_way(follower: u32, leader: u32, moved: vec3f, direction: vec3f) -> bool {
    let widths = vec2f(bodies[follower].width, bodies[leader].width);
    let miss = length(cross(offset_between(follower, leader) + moved, direction));
    let turns = bodies[leader].shape != SPHERE
        && length(solver_bodies[leader].delta_rotation) * bodies[leader].radius >= FAST_TRAVEL * widths.y;
    return miss < 0.5 * CORE * (widths.x + widths.y)
        || (!turns && length(cross(moved, direction)) < LANE_WIDTH * min(widths.x, widths.y));
}

fn seeks_leader(slot: u32) -> bool {
    return length(solver_bodies[slot].delta_position) > FAST_TRAVEL * bodies[slot].width;
}

fn own_fraction_of(slot: u32) -> f32 {
    return 1.0 - bitcast<f32>(starts[own_share_key(slot)]);
}

@compute @workgroup_size(WORKGROUP)
fn follow_leaders(thread: Thread) {
    let slot = first_item(thread);
    if slot >= params.body_count || all_is_still() || halted() {
        return;
    }
    var share = starts[own_share_key(slot)];
    if starts[leader_key(slot)] != 0u {
        share = bitcast<u32>(1.0 - fraction_behind_leaders(slot));
        check_loops_finished();
    }
    if share != 0u {
        starts[clamped_share_key(slot)] = share;
    }
}

fn fraction_behind_leaders(slot: u32) -> f32 {
    let travel = length(solver_bodies[slot].delta_position);
    let direction = solver_bodies[slot].delta_position / travel;
    var fraction = own_fraction_of(slot);
    var follower = slot;
    var gaps = 0.0;
    var turning = 0.0;
    for (var count = 0u; count < MAX_LEADERS && starts[leader_key(follower)] != 0u; count++) {
        let leader = starts[leader_key(follower)] - 1u;
        let own = dot(solver_bodies[follower].delta_position, direction);
        let gap = bitcast<f32>(starts[leader_fraction_key(follower)]) * own;
        let moved = solver_bodies[leader].delta_position * own_fraction_of(leader);
        let ahead = dot(moved, direction);
        if !is_in_the_way(follower, leader, moved, direction) { break; }
        let kept = own * own_fraction_of(follower);
        turning += swept_angle(follower) * bodies[follower].radius + swept_angle(leader) * bodies[leader].radius;
        let drift = bounds[leader].drift;
        let is_stopped = own_fraction_of(leader) < 1.0 || dot(moved, drift) < 0.5 * dot(drift, drift);
        let slack = select(turning, 0.0, is_stopped);
        let room = select(gap + ahead, gap * kept / (kept - ahead), ahead < -gap);
        fraction = min(fraction, (gaps + room + slack) / travel);
        follower = leader;
        gaps += gap;
        if ahead <= 0.0 || gaps >= fraction * travel { break; }
    }
    return fraction;
}
