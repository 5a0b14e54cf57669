// Finds the bodies that pass through a sensor between two steps, by conservative advancement along the paths that the
// solver gave them. Each advance goes a little past the gap, so that only a true overlap counts.

import package::broadphase::pair_table::key_of;
import package::common::bindings::{
    all_is_still, bodies, check_loops_finished, is_contact_slot, params, solver_bodies, starts,
};
import package::common::body_flags::is_awake;
import package::common::manifold::{header_of, is_of_parts, report_of, set_state};
import package::common::maths::{compose, rotation_by};
import package::common::position::offset_between;
import package::common::table::clamped_share_key;
import package::common::threads::{Thread, first_item};
import package::constants::{
    KINEMATIC, MARGIN, NEAR, REWINDS, ROTATES_IN_SUBSTEPS, SENSOR, SPHERE, TOI_ITERATIONS, TOUCHED, WORKGROUP,
};
import package::intervals::clock::moves_in_interval;
import package::narrowphase::overlap::gap_between;
import package::narrowphase::pair::{Pair, max_point_motion};
import package::narrowphase::time_of_impact::advanced_by;
import package::shapes::shape_pool::{Collider, convex_of, is_composite, still_collider};
import package::substeps::division::{interval_time, mean_velocity_of};

// A body at the start of the interval. Its velocities are its whole motion in the next `time` seconds.
fn swept_collider(slot: u32, time: f32) -> Collider {
    let flags = bodies[slot].flags;
    let solved = solver_bodies[slot];
    var body = still_collider(slot);
    let kept = 1.0 - bitcast<f32>(starts[clamped_share_key(slot)]);
    body.velocity = mean_velocity_of(slot) * (time * kept);
    if is_awake(flags) {
        let turning_time = time * select(1.0, kept, is_composite(body.shape));
        body.angular_velocity = solved.delta_rotation * (turning_time / interval_time(flags));
        if (solved.solver_flags & ROTATES_IN_SUBSTEPS) != 0u {
            body.rotation = compose(rotation_by(-solved.delta_rotation), body.rotation);
        }
    } else if (flags & (KINEMATIC | REWINDS)) != 0u {
        body.angular_velocity = solved.angular_velocity * time;
    }
    body.angular_velocity *= f32(body.shape != SPHERE);
    return body;
}

fn passes_through(index: u32, time: f32) -> bool {
    let key = key_of(index);
    var pair = Pair();
    pair.a = swept_collider(key.x, time);
    pair.b = swept_collider(key.y, time);
    pair.offset = offset_between(key.x, key.y);
    let depth = MARGIN * min(bodies[key.x].width, bodies[key.y].width);
    let travel = pair.a.velocity - pair.b.velocity;
    let by_spin = max_point_motion(pair, vec3f(0), pair.a.angular_velocity, pair.b.angular_velocity);
    if length(travel) + by_spin <= depth {
        return false;
    }
    loop {
        let a = convex_of(pair.a, key.z, vec3f(0));
        let gap = gap_between(a, convex_of(pair.b, key.w, pair.offset), length(travel) + by_spin);
        if gap.w <= 0.0 && pair.toi_iterations != 0u {
            return true;
        }
        let closing = select(length(travel), dot(gap.xyz, travel), gap.w > 0.0) + by_spin;
        let distance = max(gap.w, 0.0) + depth;
        if distance >= closing * (1.0 - pair.time) || pair.toi_iterations == TOI_ITERATIONS { break; }
        pair = advanced_by(pair, distance / closing);
    }
    return false;
}

// Runs after the solve of each interval, before its motion is committed.
@compute @workgroup_size(WORKGROUP)
fn sweep_sensors(thread: Thread) {
    let index = first_item(thread);
    if all_is_still() || !is_contact_slot(index) {
        return;
    }
    let head = header_of(index);
    if (head.state & (NEAR | TOUCHED)) != NEAR || report_of(head.state) != 0u {
        return;
    }
    let flags = vec2u(bodies[head.a].flags, bodies[head.b].flags);
    let is_whole = !is_of_parts(index) && (is_composite(bodies[head.a].shape) || is_composite(bodies[head.b].shape));
    if ((flags.x | flags.y) & SENSOR) == 0u || is_whole || !(moves_in_interval(flags.x) || moves_in_interval(flags.y)) {
        return;
    }
    let time = min(
        select(params.dt, interval_time(flags.x), is_awake(flags.x)),
        select(params.dt, interval_time(flags.y), is_awake(flags.y)),
    );
    if passes_through(index, time) {
        set_state(index, head.state | TOUCHED);
    }
    check_loops_finished();
}
