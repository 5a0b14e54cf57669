// When each point of a manifold next hits. With the gap s and the closing speed u at the start of the collision pass,
// and the closing acceleration g that gravity gives:
//
//   s − u t − g t² / 2 = 0
//
// Semi-implicit Euler keeps velocities half a substep h behind positions, so u = −J v + g h / 2.

import package::common::bindings::{bodies, params, solver_scratch};
import package::constants::{HELD, HUGE, IMPACT_LOOK_AHEAD};
import package::constraint::body_pair::{ConstraintBody, Row, body_a, body_b, speed_along};
import package::layout::ManifoldHeader;
import package::solver::impacts::progress::clock_of;
import package::substeps::bounces::restitution_threshold_of;
import package::substeps::division::{doublings_of, pass_length, scale_for_doublings, substeps_moved_by, substeps_of};

// What all the points of the manifold between `body_a` and `body_b` share.
struct Approach {
    pull: f32,
    half_substep: f32,
    // The later of the two bodies' last hits, and the end of the collision pass.
    earliest: f32,
    horizon: f32,
    // The speed that a body may gain although it is taken to be held.
    speed_margin: f32,
    threshold: f32,
    width: f32,
}

struct Hit {
    // HUGE if the point does not hit in this collision pass.
    time: f32,
    speed: f32,
}

// Gravity's acceleration along the normal: of a body in free flight in x, and of one that is held in y.
fn gravity_along(normal: vec3f, slot: u32, side: ConstraintBody) -> vec2f {
    let pull = dot(normal, params.gravity * side.freedom) * bodies[slot].gravity_scale;
    return select(vec2f(pull, 0), vec2f(0, abs(pull)), (solver_scratch[slot].island_plan & HELD) != 0u);
}

fn approach_of(head: ManifoldHeader, normal: vec3f) -> Approach {
    let flags = bodies[head.a].flags;
    let h = params.substep * scale_for_doublings(doublings_of(flags));
    let horizon = h * f32(min(pass_length(flags), substeps_of(flags) - substeps_moved_by(head.a)));
    var gravity = gravity_along(normal, head.a, body_a);
    var earliest = clock_of(head.a);
    var width = bodies[head.a].width;
    if body_b.inverse_mass != 0.0 {
        gravity += gravity_along(normal, head.b, body_b) * vec2f(-1, 1);
        earliest = max(earliest, clock_of(head.b));
        width = min(width, bodies[head.b].width);
    }
    let threshold = restitution_threshold_of(head.a, head.b, normal, width);
    return Approach(gravity.x, 0.5 * h, earliest, horizon, 0.5 * gravity.y * (horizon + h), threshold, width);
}

// A point that is found overlapping has hit already, and its time is negative. That does not apply to one that bears a
// load, or that has overlapped for more than a step.
fn hit_of(approach: Approach, row: Row, separation: f32, is_loaded: bool) -> Hit {
    let speed = approach.pull * approach.half_substep - speed_along(row);
    let discriminant = speed * speed + 2.0 * approach.pull * separation;
    var time = select(HUGE, 0.0, separation <= 0.0);
    // The two forms of the root avoid cancellation.
    if discriminant >= 0.0 && speed > 0.0 {
        time = 2.0 * separation / (speed + sqrt(discriminant));
    } else if discriminant >= 0.0 && approach.pull > 0.0 {
        time = (sqrt(discriminant) - speed) / approach.pull;
    }
    if time < select(-params.dt, 0.0, is_loaded) {
        time = 0.0;
    }
    let within = min(max(time, approach.earliest), approach.horizon);
    let final_speed = speed + approach.pull * within;
    // The solver would stop a late point dead, so one that is nearly due hits at the end of the pass.
    let latest = approach.horizon * (IMPACT_LOOK_AHEAD + approach.speed_margin / max(final_speed, approach.threshold));
    return Hit(select(HUGE, within, final_speed > approach.threshold && time <= latest), final_speed);
}
