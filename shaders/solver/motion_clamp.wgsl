// Motion clamping, the last defence against tunnelling. The narrowphase finds times of impact from the velocities
// before the solve, and a body that is struck or deflected in the step goes elsewhere. So each fast body casts a sphere
// from within each of its parts along its actual path. It stops where that hits static geometry, or an island that is
// ahead and cannot be rewound, and keeps its velocity for the next step. A body that has strayed from the path that the
// broadphase searched also stops at the dynamic bodies that it would overtake. The same cast finds the body's leader
// for `following.wgsl`.

import package::common::bindings::{
    all_is_still, bodies, bounds, check_loops_finished, halted, params, solver_bodies, starts,
};
import package::common::body_flags::is_awake;
import package::common::maths::{compose, rotate, rotation_by, unit_or};
import package::common::table::{leader_fraction_key, leader_key, own_share_key, static_overlap_key};
import package::common::threads::{Thread, first_item};
import package::constants::{
    CHORD_ANGLE, CORE, FAST_TRAVEL, HAS_STATIC_CONTACTS, HUGE, LEADER_LOOK_AHEAD, MAX_CHORDS, NO_BODY,
    ROTATES_IN_SUBSTEPS, SENSOR, TIE_TOLERANCE, WORKGROUP,
};
import package::constraint::divergence::has_bounded_motion;
import package::layout::{Query, QueryHit};
import package::queries::query::{
    CLAMPING_MOTION, LeaderHit, best_hit, is_seeking_leader, leader_hit, nearer_leader, overtaking_speed, query,
};
import package::queries::traversal::traverse_grid;
import package::shapes::shape_pool::{Collider, convex_of, inner_radius, part_count, still_collider};
import package::solver::following::{seeks_leader, swept_angle};
import package::substeps::division::{interval_doublings_of, mean_velocity_of, scale_for_doublings};

fn needs_clamping(slot: u32) -> bool {
    // A body that already overlaps static geometry can tunnel with less travel.
    var safe_travel = FAST_TRAVEL * bodies[slot].width * scale_for_doublings(interval_doublings_of(bodies[slot].flags));
    if (solver_bodies[slot].solver_flags & HAS_STATIC_CONTACTS) != 0u {
        safe_travel = max(safe_travel - bitcast<f32>(starts[static_overlap_key(slot)]), TIE_TOLERANCE * safe_travel);
    }
    let is_fast = length(solver_bodies[slot].delta_position) + swept_angle(slot) * bodies[slot].radius > safe_travel;
    return is_fast && is_awake(bodies[slot].flags) && (bodies[slot].flags & SENSOR) == 0u;
}

// Whether the body has left the path along which the broadphase searched.
fn has_strayed(slot: u32) -> bool {
    let travel = solver_bodies[slot].delta_position;
    let drift = bounds[slot].drift;
    let nearest = drift * saturate(dot(travel, drift) / max(dot(drift, drift), 1e-30));
    return distance(travel, nearest) > FAST_TRAVEL * bodies[slot].width;
}

// The first leader of any part. Its distance is a fraction of the body's motion.
var<private> first_leader = LeaderHit(HUGE, NO_BODY, NO_BODY);

// Bodies read each other's motion here, so `finish_interval` applies the result.
@compute @workgroup_size(WORKGROUP)
fn clamp_motion(thread: Thread) {
    let slot = first_item(thread);
    if slot >= params.body_count || all_is_still() || halted() || !needs_clamping(slot) || !has_bounded_motion(slot) {
        return;
    }
    is_seeking_leader = seeks_leader(slot);
    if has_strayed(slot) {
        overtaking_speed = length(mean_velocity_of(slot));
    }
    let has_turned = (solver_bodies[slot].solver_flags & ROTATES_IN_SUBSTEPS) != 0u;
    var body = still_collider(slot);
    body.rotation = compose(rotation_by(solver_bodies[slot].delta_rotation * -f32(has_turned)), body.rotation);
    let fraction = toi_fraction(slot, body);
    starts[own_share_key(slot)] = bitcast<u32>(1.0 - min(fraction, 1.0));
    if first_leader.slot != NO_BODY && first_leader.distance <= fraction {
        starts[leader_key(slot)] = first_leader.slot + 1u;
        starts[leader_fraction_key(slot)] = bitcast<u32>(first_leader.distance);
    }
    check_loops_finished();
}

// The fraction of its motion that the body can make before the first hit, or HUGE. Each part's arc is cast as chords.
fn toi_fraction(slot: u32, body: Collider) -> f32 {
    query = Query();
    query.coarse = bodies[slot].coarse;
    query.fine = bodies[slot].fine;
    query.world = bodies[slot].world;
    query.ignored = slot;
    let chords = clamp(ceil(swept_angle(slot) / CHORD_ANGLE), 1.0, MAX_CHORDS);
    let count = part_count(body.shape);
    var fraction = HUGE;
    for (var part = min(count, 1u); part <= count; part++) {
        var core = convex_of(body, part, vec3f(0));
        let arm = core.centre;
        query.radius = CORE * inner_radius(core);
        for (var chord = 0.0; chord < min(fraction, 1.0) * chords; chord += 1.0) {
            let end = (chord + 1.0) / chords;
            let path = solver_bodies[slot].delta_position * end
                + rotate(rotation_by(solver_bodies[slot].delta_rotation * end), arm) - core.centre;
            query.direction = unit_or(path, vec3f(0, 1, 0));
            let reach = length(path) * select(1.0, LEADER_LOOK_AHEAD, is_seeking_leader && chord + 1.0 == chords);
            best_hit = QueryHit(vec3f(0), reach, 0u, NO_BODY, vec3f(0));
            leader_hit = LeaderHit(HUGE, NO_BODY, NO_BODY);
            traverse_grid(CLAMPING_MOTION, core, 0u, 1u);
            if leader_hit.distance < reach {
                leader_hit.distance = (chord + leader_hit.distance / max(length(path), 1e-30)) / chords;
                first_leader = nearer_leader(first_leader, leader_hit);
            }
            if best_hit.body != NO_BODY {
                fraction = min(fraction, (chord + best_hit.distance / max(length(path), 1e-30)) / chords);
            }
            core.centre += path;
        }
    }
    return fraction;
}
