// Gives each kinematic body that has a prescribed motion the mean velocities that take it along that path. A force
// model does so for each substep.
//
// The constraint model does so for a step. Each substep then adds the body's deviation from that chord, which is the
// cubic that leaves and joins it with the differences of velocity d₀ and d₁. At the share τ of the step:
//
//   deviation = dt (d₀ τ (1 − τ)² − d₁ τ² (1 − τ))

import package::common::bindings::{
    MOTIONS, args, bodies, counters, halted, motion_terms, params, solver_bodies, solver_scratch,
};
import package::common::fixed::WORD;
import package::common::maths::{rotate, rotation_by, small_quotient, turned};
import package::constants::{BEFORE_BATCH, CONSTRAINT, END_WINDOW, FULL_TURN, KINEMATIC, RELAX, WORKGROUP};
import package::constraint::body_pair::ConstraintBody;
import package::constraint::context::iteration_kind;
import package::dem::clock::is_substep_due;
import package::intervals::clock::seconds_in;
import package::layout::MotionTerm;
import package::substeps::division::substep;

// In `SolverBody::elapsed`, for a body whose scratch holds d₀ and d₁.
const DEVIATES: f32 = -1.0;

// sin(π x) for |x| ≤ 1. The built-in sine is too coarse on some devices.
fn half_turn_sine(x: f32) -> f32 {
    return rotation_by(vec3f(FULL_TURN * x, 0, 0)).x;
}

// How much of its vector a term moves a body by between two times, which are in steps since this step began. For an
// oscillation that is sin 2πφ₁ − sin 2πφ₀, as a product that keeps its precision over a short time.
fn travel_of(term: MotionTerm, step: u32, times: vec2f) -> f32 {
    let start = max(times.x, f32(i32(term.start_step - step)) + term.start_fraction);
    let end = min(times.y, f32(i32(term.stop_step - step)) + term.stop_fraction);
    if end <= start {
        return 0.0;
    }
    if term.cycles_per_step == 0.0 {
        return (end - start) * params.dt;
    }
    let whole = term.phase + step * term.phase_rate + u32(f32(step) * term.phase_rate_fraction);
    let middle = fract(f32(whole) / WORD + term.cycles_per_step * 0.5 * (start + end) + 0.5) - 0.5;
    let sine = half_turn_sine(middle);
    return 2.0 * (1.0 - 2.0 * sine * sine) * half_turn_sine(term.cycles_per_step * (end - start));
}

// The mean linear and angular velocity between two times, of the body with this first term and this rotation.
fn mean_velocities(first: u32, rotation: vec4f, step: u32, times: vec2f) -> mat2x3f {
    var sum = mat2x3f();
    for (var index = first; index < first + motion_terms[first].count; index++) {
        let term = motion_terms[index];
        let change = term.vector * travel_of(term, step, times);
        if term.rotates != 0u {
            let turn = rotation_by(change);
            let across = 2.0 * cross(turn.xyz, rotate(rotation, term.arm));
            sum += mat2x3f(turn.w * across + cross(turn.xyz, across), change);
        } else {
            sum[0] += change;
        }
    }
    return sum * (1.0 / ((times.y - times.x) * params.dt));
}

// Velocities that are at least as large as any that the body can have, for its Verlet skin.
fn velocity_bounds(first: u32) -> mat2x3f {
    var sum = vec2f(0);
    for (var index = first; index < first + motion_terms[first].count; index++) {
        let term = motion_terms[index];
        let rate = select(FULL_TURN * term.cycles_per_step / params.dt, 1.0, term.cycles_per_step == 0.0);
        sum += length(term.vector) * rate * select(vec2f(1, 0), vec2f(length(term.arm), 1), term.rotates != 0u);
    }
    return mat2x3f(vec3f(sum.x, 0, 0), vec3f(sum.y, 0, 0));
}

fn velocities_in_step(first: u32, slot: u32) -> mat2x3f {
    let rotation = bodies[slot].rotation;
    let mean = mean_velocities(first, rotation, counters.step, vec2f(0, 1));
    let at_start = mean_velocities(first, rotation, counters.step, vec2f(0, END_WINDOW)) - mean;
    let last_rotation = turned(rotation, mean[1], (1.0 - END_WINDOW) * params.dt);
    let at_end = mean_velocities(first, last_rotation, counters.step, vec2f(1.0 - END_WINDOW, 1)) - mean;
    solver_scratch[slot].free_velocity = at_start[0];
    solver_scratch[slot].free_angular_velocity = at_start[1];
    solver_scratch[slot].earlier_delta_position = at_end[0];
    solver_scratch[slot].earlier_delta_rotation = at_end[1];
    solver_bodies[slot].elapsed = DEVIATES;
    return mean;
}

fn velocities_in_substep(first: u32, slot: u32) -> mat2x3f {
    let substep_count = counters.substep_index + args.item;
    let steps = small_quotient(substep_count, params.substeps);
    let times = (f32(substep_count - steps * params.substeps) + vec2f(0, 1)) / f32(params.substeps);
    return mean_velocities(first, bodies[slot].rotation, counters.step + steps, times);
}

// The thread of a body's first term does the work. In a force model `args.item` is the substep, or BEFORE_BATCH.
@compute @workgroup_size(WORKGROUP)
fn follow_motions(@builtin(global_invocation_id) thread: vec3u) {
    let first = thread.x;
    if first >= params.motion_term_count || motion_terms[first].count == 0u || halted() {
        return;
    }
    let slot = motion_terms[first].body;
    let is_late = params.model != CONSTRAINT && args.item != BEFORE_BATCH && !is_substep_due();
    if is_late || (bodies[slot].flags & KINEMATIC) == 0u {
        return;
    }
    var velocities: mat2x3f;
    if params.model == CONSTRAINT {
        velocities = velocities_in_step(first, slot);
    } else if args.item == BEFORE_BATCH {
        velocities = velocity_bounds(first);
    } else {
        velocities = velocities_in_substep(first, slot);
    }
    solver_bodies[slot].velocity = velocities[0];
    solver_bodies[slot].angular_velocity = velocities[1];
}

// The weights of d₀ and d₁ in the deviation, after this many of the interval's substeps.
fn deviation_weights(substeps: f32) -> vec2f {
    let share = (seconds_in(params.interval_start) + substeps * substep()) / params.dt;
    return params.dt * share * (1.0 - share) * vec2f(1.0 - share, -share);
}

// Adds a kinematic body's deviation, for an island that has moved by this many substeps.
fn with_deviation(slot: u32, side: ConstraintBody, substeps_moved: f32) -> ConstraintBody {
    if !MOTIONS || solver_bodies[slot].elapsed != DEVIATES {
        return side;
    }
    let linear = mat2x3f(solver_scratch[slot].free_velocity, solver_scratch[slot].earlier_delta_position);
    let angular = mat2x3f(solver_scratch[slot].free_angular_velocity, solver_scratch[slot].earlier_delta_rotation);
    let start = substeps_moved - f32(iteration_kind == RELAX);
    let rates = (deviation_weights(start + 1.0) - deviation_weights(start)) / substep();
    var deviating = side;
    deviating.velocity += linear * rates;
    deviating.angular_velocity += angular * rates;
    deviating.delta_position += linear * deviation_weights(substeps_moved);
    deviating.delta_rotation += angular * deviation_weights(substeps_moved);
    return deviating;
}
