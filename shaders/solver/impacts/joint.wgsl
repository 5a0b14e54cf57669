// A joint's part in a round (`rounds.wgsl`): its equality rows are made to hold, J v = 0, so that a hit feels the mass
// of the whole linkage. Motors, limits, passive terms and gears are left to the substeps. So is a joint that can break,
// since only they measure its load, and one of a chain, whose rows would hold what the others leave free.

import package::common::access::{select_bodies, solver_body_of};
import package::common::bindings::{args, bodies, counts, joints, params, solver_bodies, solver_scratch};
import package::common::table::impact_count_key;
import package::constants::{BREAKABLE, IMPACT_CONVERGENCE, SHARES_BODIES};
import package::constraint::body_pair::{
    ConstraintBody, LOAD_ALL, body_a, body_b, load_constraint_body, load_static_body,
};
import package::constraint::divergence::velocities_are_bounded;
import package::joints::bodies::store_joint_result;
import package::joints::graph::owner_of_joint;
import package::joints::rows::{solve_angular_rows, solve_linear_rows};
import package::joints::solve::{choose_rank_tolerance, current_axes_of};
import package::solver::impacts::progress::{
    SELECTING, has_sweeps_for_friction, impact_phase_of, impact_split_count_of, mark_unsettled,
};
import package::substeps::division::{doublings_of, scale_for_doublings};

fn iterate_impact_joint(index: u32, is_split: bool) {
    let a = joints[index].a;
    let b = joints[index].b;
    let owner = owner_of_joint(index);
    let phase = impact_phase_of(owner);
    if phase < SELECTING || (joints[index].flags & (BREAKABLE | SHARES_BODIES)) != 0u {
        return;
    }
    let is_dynamic = vec2(solver_bodies[a].inverse_mass != 0.0, solver_bodies[b].inverse_mass != 0.0);
    if phase == SELECTING {
        if is_split {
            atomicAdd(&counts[impact_count_key(a)], u32(is_dynamic.x));
            atomicAdd(&counts[impact_count_key(b)], u32(is_dynamic.y));
        }
        return;
    }
    select_bodies(a, b);
    let split_counts =
        select(vec2f(1), vec2f(impact_split_count_of(a), impact_split_count_of(b)), is_dynamic & vec2(is_split));
    let h = params.substep * scale_for_doublings(doublings_of(bodies[owner].flags));
    let elapsed = solver_body_of(owner).elapsed * h;
    body_a = load_jointed_body(a, split_counts.x, elapsed);
    body_b = load_jointed_body(b, split_counts.y, elapsed);
    let before_a = body_a;
    let before_b = body_b;
    project_velocities(index, a, b);
    if !velocities_are_bounded() {
        return;
    }
    let radii = select(vec2f(0), vec2f(bodies[a].radius, bodies[b].radius), is_dynamic);
    let change = surface_speed(body_a, before_a, radii.x) + surface_speed(body_b, before_b, radii.y);
    let speed = surface_speed(body_a, ConstraintBody(), radii.x) + surface_speed(body_b, ConstraintBody(), radii.y);
    if change > IMPACT_CONVERGENCE * speed && has_sweeps_for_friction(owner) {
        mark_unsettled(owner);
    }
    store_joint_result(a, b, is_split, split_counts);
}

// The joint keeps the geometry with which the collision pass began.
fn load_jointed_body(slot: u32, split_count: f32, elapsed: f32) -> ConstraintBody {
    if solver_bodies[slot].inverse_mass == 0.0 {
        return load_static_body(slot, elapsed);
    }
    var side = load_constraint_body(slot, split_count, LOAD_ALL);
    side.delta_position = select(vec3f(0), solver_scratch[slot].earlier_delta_position, args.is_later_pass != 0u);
    return side;
}

// A bound on the speed of any point of a body, relative to another motion of it.
fn surface_speed(side: ConstraintBody, other: ConstraintBody, radius: f32) -> f32 {
    return distance(side.velocity, other.velocity) + distance(side.angular_velocity, other.angular_velocity) * radius;
}

fn project_velocities(index: u32, a: u32, b: u32) {
    let axes = current_axes_of(index, a, b);
    choose_rank_tolerance(a, b);
    let linear = solve_linear_rows(axes, vec3f(0));
    if any(axes.constrained_about[2] != vec3f(0)) {
        solve_angular_rows(axes, vec3f(0), linear);
    }
}
