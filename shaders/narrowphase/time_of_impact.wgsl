// Time of impact by conservative advancement (Mirtich 1996). A pair that may collide within the step is advanced again
// and again by
//   Δt = gap / (an upper bound on the closing speed),
// and its manifold is built where that ends. A hit then has its true normal, and a miss gives no ghost contact.

import package::common::bindings::{TRANSMISSIONS, params};
import package::common::maths::turned;
import package::constants::{FAST_TOI_GAP, HUGE, MARGIN, TIE_TOLERANCE, TOI_ITERATIONS};
import package::narrowphase::pair::{ClosestPoint, Pair, approach_speed, drive_reach_at, lever_of_b, travel_in_step};

// How fast the gap can close. For a fast pair the bound is
//   n · (v_a − v_b) + |ω_a × n| r_a + |ω_b × n| r_b,
// which allows for the farthest corners but takes more iterations. A slow pair allows only for its closest point.
fn max_closing_speed(pair: Pair, closest: ClosestPoint) -> f32 {
    let by_travel = dot(closest.normal, pair.a.velocity - pair.b.velocity);
    if travel_in_step(pair) <= pair.fast_travel {
        return max(by_travel, approach_speed(pair, closest));
    }
    let by_spin_of_b = length(cross(pair.b.angular_velocity, closest.normal)) * lever_of_b(pair);
    return by_travel + length(cross(pair.a.angular_velocity, closest.normal)) * pair.a.radius + by_spin_of_b;
}

// The search runs one substep past the horizon, because the last relax iteration brakes for what the next substep would
// hit.
fn time_left(pair: Pair) -> f32 {
    return pair.horizon + pair.substep - pair.time;
}

// Whether to advance the pair again. Once begun, the advancement runs to the end of its time. Otherwise the pose at
// which it stopped would depend on the rounding of the first gap.
fn should_advance(pair: Pair, closest: ClosestPoint) -> bool {
    let share = select(1.0, FAST_TOI_GAP, pair.toi_iterations != 0u && travel_in_step(pair) > pair.fast_travel);
    if pair.fast_travel == HUGE || closest.separation <= share * TIE_TOLERANCE * pair.width
        || pair.toi_iterations == TOI_ITERATIONS {
        return false;
    }
    // A link's velocity is a poor guide within its drive margin, so it is advanced there only if it is sure to hit.
    if TRANSMISSIONS && pair.toi_iterations == 0u && closest.separation <= drive_reach_at(pair, closest)
        && approach_speed(pair, closest) * time_left(pair) < closest.separation + MARGIN * pair.width {
        return false;
    }
    let needed = select(0.0, closest.separation, pair.toi_iterations == 0u);
    return time_left(pair) > 0.0 && max_closing_speed(pair, closest) * time_left(pair) > needed;
}

// The next Δt. It stops a little short of touching, so that the bodies stay apart.
fn safe_advance_time(pair: Pair, closest: ClosestPoint) -> f32 {
    let gap = closest.separation - 0.5 * TIE_TOLERANCE * pair.width;
    return min(gap / max(max_closing_speed(pair, closest), 1e-30), time_left(pair));
}

fn advanced_by(pair: Pair, time: f32) -> Pair {
    var moved = pair;
    moved.offset += (pair.b.velocity - pair.a.velocity) * time;
    moved.a.rotation = turned(pair.a.rotation, pair.a.angular_velocity, time);
    moved.b.rotation = turned(pair.b.rotation, pair.b.angular_velocity, time);
    moved.time += time;
    moved.toi_iterations++;
    return moved;
}

// Whether the bodies have passed each other, so that this normal says nothing about the start of the step.
fn has_missed(pair: Pair, closest: ClosestPoint) -> bool {
    return pair.toi_iterations > 0u && closest.separation > TIE_TOLERANCE * pair.width
        && max_closing_speed(pair, closest) <= 0.0;
}

// Whether a pair that has had no point may have hit in the last step, after one of its bodies was struck. Its search
// then starts a step back, so that it still bounces along the normal at which it touched.
fn is_late_bounce(pair: Pair, closest: ClosestPoint) -> bool {
    return pair.restitution > 0.0 && pair.fast_travel != HUGE && closest.separation < -TIE_TOLERANCE * pair.width
        && approach_speed(pair, closest) * params.dt > -closest.separation;
}
