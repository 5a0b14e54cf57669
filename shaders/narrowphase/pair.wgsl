// A pair of bodies as the narrowphase sees it, and the rules for speculative contact points. Points are relative to the
// centre of a, and normals point from a to b.

import package::broadphase::bounds::step_horizon;
import package::common::bindings::{TRANSMISSIONS, args, bodies, graph_nodes, params, solver_bodies};
import package::common::manifold::{
    Point, friction_impulse_of, normal_of, point_count, relative_motion, set_friction_impulse, set_normal, set_offset,
    set_total_impulse,
};
import package::common::maths::{conjugate, hash, largest, rotate, turned};
import package::common::position::offset_between;
import package::constants::{
    BOX, CAPSULE, CCD, CONSTRAINT, CYLINDER, DYNAMIC, END_FACING, FAST_TRAVEL, HUGE, MARGIN, RECYCLE_TRAVEL,
    SAME_NORMAL, SCATTER, SPHERE, TIE_TOLERANCE,
};
import package::intervals::clock::min_interval_doublings;
import package::materials::combine::restitution_of;
import package::shapes::shape_pool::{Collider, is_composite, load_collider};
import package::substeps::division::{doublings_of, is_first_pass, pass_time, scale_for_doublings};

struct Pair {
    a: Collider,
    b: Collider,
    // From the centre of a to that of b.
    offset: vec3f,
    // The smaller of the two bodies' widths, which scales every tolerance.
    width: f32,
    restitution: f32,
    // The duration of the pair's collision pass, and of one substep of it.
    horizon: f32,
    substep: f32,
    // How far gravity can move either body in the step.
    fall: vec3f,
    // How far their drives may move links, in any direction (`articulations/margins.wgsl`). If b is dynamic, only
    // the rotation and the travel that they give it relative to a count, about the centre of a.
    drive_margin: f32,
    is_directed: bool,
    driven: mat2x3f,
    // The travel in a step above which the pair is fast. HUGE turns its time of impact off.
    fast_travel: f32,
    // How far conservative advancement has taken the poses into the step, in seconds and in iterations.
    time: f32,
    toi_iterations: u32,
}

// The point on the surface of a that is closest to b or deepest in it, and the signed gap from there along the normal.
struct ClosestPoint {
    normal: vec3f,
    anchor: vec3f,
    separation: f32,
}

fn scatter_of(slot: u32) -> vec3f {
    return vec3f((vec3u(hash(graph_nodes[slot].ordinal)) >> vec3u(0, 10, 20)) & vec3u(1023)) / 512.0;
}

// The offset from a to b, perturbed by a hash if their centres coincide. Otherwise bodies at one point would all
// separate along one axis, where their speeds add up.
fn scattered_offset(a: u32, b: u32, width: f32) -> vec3f {
    let offset = offset_between(a, b);
    if largest(abs(offset)) < TIE_TOLERANCE * width && params.model == CONSTRAINT {
        if (bodies[b].flags & DYNAMIC) != 0u && !is_composite(bodies[a].shape) && !is_composite(bodies[b].shape) {
            return offset + SCATTER * width * (scatter_of(b) - scatter_of(a));
        }
    }
    return offset;
}

// In a later collision pass, the time that the island of a has covered in this step.
fn time_so_far(a: u32) -> f32 {
    return solver_bodies[a].elapsed * params.substep * scale_for_doublings(doublings_of(bodies[a].flags));
}

// Rotates a kinematic b to the start of a later pass. By then a dynamic body has been rotated already, but no position
// has changed yet.
fn collider_in_pass(a: u32, b: u32, collider_of_b: Collider) -> Collider {
    var posed = collider_of_b;
    if args.is_later_pass != 0u && (bodies[b].flags & DYNAMIC) == 0u && posed.shape != SPHERE {
        posed.rotation = turned(posed.rotation, solver_bodies[b].angular_velocity, time_so_far(a));
    }
    return posed;
}

// How far b has travelled relative to a in the earlier passes.
fn travel_so_far(a: u32, b: u32) -> vec3f {
    if args.is_later_pass == 0u {
        return vec3f(0);
    }
    let of_b = select(
        solver_bodies[b].velocity * time_so_far(a),
        solver_bodies[b].delta_position,
        (bodies[b].flags & DYNAMIC) != 0u,
    );
    return of_b - solver_bodies[a].delta_position;
}

fn driven_motion_of(slot: u32) -> mat2x3f {
    if graph_nodes[slot].drive_margin == 0.0 {
        return mat2x3f();
    }
    return mat2x3f(solver_bodies[slot].delta_rotation, solver_bodies[slot].delta_position);
}

// `a` and `b` are the bodies of contact slot `index`.
fn load_pair(index: u32, a: u32, b: u32) -> Pair {
    let gravity_scale = max(abs(bodies[a].gravity_scale), abs(bodies[b].gravity_scale));
    let width = min(bodies[a].width, bodies[b].width);
    let fast_travel = FAST_TRAVEL * select(bodies[a].width, width, (bodies[b].flags & DYNAMIC) != 0u);
    var times = vec2f(params.horizon, params.substep * scale_for_doublings(min_interval_doublings()));
    if args.is_later_pass != 0u {
        times = vec2f(pass_time(bodies[a].flags), params.substep * scale_for_doublings(doublings_of(bodies[a].flags)));
    }
    var pair = Pair(
        load_collider(a),
        collider_in_pass(a, b, load_collider(b)),
        scattered_offset(a, b, width) + travel_so_far(a, b),
        width,
        restitution_of(index, a, b),
        times.x,
        times.y,
        params.gravity * gravity_scale * step_horizon() * step_horizon(),
        0.0,
        (bodies[b].flags & DYNAMIC) != 0u,
        mat2x3f(),
        select(HUGE, fast_travel, params.model == CONSTRAINT),
        0.0,
        0u,
    );
    if TRANSMISSIONS && !pair.is_directed {
        pair.drive_margin = graph_nodes[a].drive_margin * (pair.horizon / params.dt);
    } else if TRANSMISSIONS && args.is_later_pass == 0u {
        let of_b = driven_motion_of(b);
        pair.drive_margin = graph_nodes[a].drive_margin + graph_nodes[b].drive_margin;
        pair.driven = mat2x3f(of_b[0], of_b[1] - cross(of_b[0], pair.offset)) - driven_motion_of(a);
    }
    // Two slow dynamic bodies need their time of impact only for the normal that they bounce along. That of two boxes
    // hardly changes on the way.
    let bounces = pair.restitution > 0.0 && (pair.a.shape != BOX || pair.b.shape != BOX);
    let has_ccd = ((bodies[a].flags | bodies[b].flags) & CCD) != 0u;
    if (bodies[b].flags & DYNAMIC) != 0u && !bounces && !has_ccd && travel_in_step(pair) <= fast_travel {
        pair.fast_travel = HUGE;
    }
    return pair;
}

// The closing speed at the point r: −n · (v_b + ω_b × (r − offset) − v_a − ω_a × r).
fn approach_speed(pair: Pair, closest: ClosestPoint) -> f32 {
    let slip = relative_motion(
        pair.a.velocity,
        pair.a.angular_velocity,
        pair.b.velocity,
        pair.b.angular_velocity,
        closest.anchor,
        pair.offset,
    );
    return -dot(closest.normal, slip);
}

// How far the drives of links may close the gap at this point.
fn drive_reach_at(pair: Pair, closest: ClosestPoint) -> f32 {
    if !TRANSMISSIONS {
        return 0.0;
    }
    let closing = -dot(closest.normal, pair.driven[1] + cross(pair.driven[0], closest.anchor));
    return select(pair.drive_margin, clamp(closing, 0.0, pair.drive_margin), pair.is_directed);
}

// Whether to keep a speculative point. One with a gap counts only if the step's motion nearly closes it, or corners
// would deflect bodies that pass by.
fn is_within_reach(pair: Pair, closest: ClosestPoint) -> bool {
    let closing = max(approach_speed(pair, closest), 0.0) * (pair.horizon - pair.time) + drive_reach_at(pair, closest);
    return closest.separation < MARGIN * pair.width + closing + abs(dot(closest.normal, pair.fall));
}

// An upper bound on the lever arm of any contact point on b.
fn lever_of_b(pair: Pair) -> f32 {
    return min(pair.b.radius, length(pair.offset) + pair.a.radius);
}

// An upper bound on how far any point of one body moves relative to the other: |linear| + |θ_a| r_a + |θ_b| r_b.
fn max_point_motion(pair: Pair, linear: vec3f, angular_a: vec3f, angular_b: vec3f) -> f32 {
    return length(linear) + length(angular_a) * pair.a.radius + length(angular_b) * lever_of_b(pair);
}

fn travel_in_step(pair: Pair) -> f32 {
    return max_point_motion(pair, pair.b.velocity - pair.a.velocity, pair.a.angular_velocity, pair.b.angular_velocity)
        * pair.horizon;
}

// How far two bodies that are `separation` apart can travel before any point is within reach.
fn clearance_of(pair: Pair, separation: f32) -> f32 {
    return max(separation - MARGIN * pair.width - length(pair.fall), 0.0);
}

// The gap s at the time of impact t is carried back to the start of the step, s₀ = s + t × closing speed, so that the
// solver closes it at that time.
fn new_point(pair: Pair, closest: ClosestPoint, impulse: f32) -> Point {
    let separation = closest.separation + max(approach_speed(pair, closest), 0.0) * pair.time;
    return Point(closest.anchor, separation, impulse, closest.separation);
}

// Whether the contact points travel over b with a (see FOLLOWS). On a round surface they stay where the normal passes
// through its axis. A pair that was advanced has its lever arms for the time of impact.
fn follows(pair: Pair, b: u32, kind: u32, rotation: vec4f, normal: vec3f) -> bool {
    let is_end = kind == CYLINDER && abs(rotate(conjugate(rotation), normal).y) > END_FACING;
    let is_round = kind == SPHERE || kind == CAPSULE || kind == CYLINDER;
    let travel = distance(pair.a.velocity, pair.b.velocity) * pair.horizon;
    let may_turn = (bodies[b].flags & DYNAMIC) != 0u || any(pair.b.angular_velocity != vec3f(0));
    return pair.toi_iterations == 0u && may_turn && travel > RECYCLE_TRAVEL * pair.width && (is_end || !is_round);
}

// Whether the old impulses can warm start a manifold with this normal.
fn keeps_impulses(index: u32, state: u32, normal: vec3f) -> bool {
    return point_count(state) > 0u && dot(normal_of(index), normal) > SAME_NORMAL;
}

// Stores the new normal and offset, and projects the friction impulse on to the new tangent plane.
fn set_frame(index: u32, pair: Pair, normal: vec3f, keep_impulses: bool) {
    let friction = select(vec3f(0), friction_impulse_of(index), keep_impulses);
    set_friction_impulse(index, friction - normal * dot(normal, friction));
    if !keep_impulses && is_first_pass() {
        set_total_impulse(index, 0.0);
    }
    set_normal(index, normal);
    set_offset(index, pair.offset);
}
