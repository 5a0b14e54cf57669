// Sums each body's wrenches and integrates its motion by semi-implicit Euler, with linear and angular damping c:
//
//   v ← v + h (F / m + g − c v) / (1 + h c),   x ← x + h v + the position correction
//   ω ← ω + h (I⁻¹ T − c ω) / (1 + h c) + the gyroscopic change,   q ← exp(h ω / 2) q
//
// A substep can be so short that what it adds is a small part of the last bit of a position or a velocity, which
// rounding to the nearest would lose every time. So changes are dithered: they are rounded up or down by an evenly
// spread sequence, and come out right over many substeps. That needs no state, and no sum that a compiler could
// rearrange.

import package::common::bindings::{
    IS_HERTZ, MULTI_POINT, PERIODIC, args, bodies, check_loops_finished, counters, params, solver_bodies,
    solver_scratch, starts,
};
import package::common::body_flags::change_flags;
import package::common::fixed::WORD;
import package::common::locks::freedom;
import package::common::maths::{compose, conjugate, largest, rotate, to_vector};
import package::common::periodic::wrap_into_cell;
import package::common::position::translate;
import package::common::threads::{Thread, advance, first_item, is_empty};
import package::constants::{
    ACCELERATES, APPLIES_FORCE, COARSE_PER_METRE, CUSTOM_GRAVITY_OR_DAMPING, GOLDEN_STEP, GYROSCOPIC_ITERATIONS,
    HAS_FORCE, HAS_PIVOT, HAS_TARGET, LOCKED_ROTATION, LOCKED_TRANSLATION, MOVES, NORM_TOLERANCE, ROTATION_USES_SKIN,
    SPLIT_COUNT_UNIT, WORKGROUP,
};
import package::constraint::divergence::{are_bounded, removal_reason, stop_divergence};
import package::dem::body_contacts::body_contacts_of;
import package::dem::clock::{
    ends_step, is_between_steps, is_last_substep, is_substep_due, set_skin_left, skin_left, stop_after_this_substep,
};
import package::dem::fluid::{FluidEffect, fluid_effect_on, has_fluid};
import package::dem::normal_law::{answer_substep_requests, stiffens};
import package::dem::patches::own_inverse_inertia;
import package::dem::wrenches::{WRENCH_CORRECTION, WRENCH_FORCE, WRENCH_TORQUE, wrench_vector};
import package::solver::integrate::gravity_and_damping_of;

// The fractional part of the substep's number times the golden ratio.
fn dither() -> f32 {
    let substep_index = counters.step * params.substeps + counters.substep_index + args.item;
    return f32((substep_index * GOLDEN_STEP) >> 8u) / 16777216.0;
}

// value + change, with the change rounded up or down to a whole number of the last bit.
fn add_dithered(value: vec4f, change: vec4f) -> vec4f {
    let size = max(max(abs(value), abs(change)), vec4f(1e-25));
    let last_bit = bitcast<vec4f>((bitcast<vec4u>(size) & vec4u(0x7f800000u)) - vec4u(23u << 23u));
    return value + floor(change / last_bit + dither()) * last_bit;
}

fn add_dithered_vector(value: vec3f, change: vec3f) -> vec3f {
    return add_dithered(vec4f(value, 0), vec4f(change, 0)).xyz;
}

// The quaternion of a rotation vector, less the identity, so that a small turn keeps its precision.
fn small_rotation(turn: vec3f) -> vec4f {
    let tangent = 0.25 * turn * (1.0 + dot(turn, turn) / 48.0);
    return 2.0 * vec4f(tangent, -dot(tangent, tangent)) / (1.0 + dot(tangent, tangent));
}

struct WrenchSum {
    force: vec3f,
    torque: vec3f,
    correction: vec3f,
    contact_count: u32,
}

fn sum_wrenches(slot: u32) -> WrenchSum {
    var sum = WrenchSum();
    var run = body_contacts_of(slot);
    if is_empty(run) {
        return sum;
    }
    loop {
        let entry = starts[run.item];
        let sign = select(-1.0, 1.0, entry % 2u == 1u);
        let force = wrench_vector(entry / 2u, WRENCH_FORCE);
        sum.force += sign * force;
        sum.torque += wrench_vector(entry / 2u, WRENCH_TORQUE + entry % 2u);
        sum.contact_count += u32(any(force != vec3f(0)));
        if !IS_HERTZ {
            sum.correction += sign * wrench_vector(entry / 2u, WRENCH_CORRECTION);
        }
        if !advance(&run) { break; }
    }
    check_loops_finished();
    return sum;
}

struct Motion {
    velocity: vec3f,
    angular_velocity: vec3f,
    delta_position: vec3f,
}

fn integrate_dynamic(slot: u32, solver_flags: u32) -> Motion {
    var sum = sum_wrenches(slot);
    var gravity_and_damping = vec3f(1, 0, 0);
    var fluid = FluidEffect(1, 0, 0);
    if (solver_flags & CUSTOM_GRAVITY_OR_DAMPING) != 0u {
        gravity_and_damping = gravity_and_damping_of(slot);
        if has_fluid() {
            fluid = fluid_effect_on(slot);
        }
    }
    let driving = params.gravity * (gravity_and_damping.x * fluid.weight_share) + params.fluid_velocity * fluid.drag;
    let linear_damping = gravity_and_damping.y + fluid.drag;
    let angular_damping = gravity_and_damping.z + fluid.spin_drag;
    var next_solver_flags = solver_flags % SPLIT_COUNT_UNIT + sum.contact_count * SPLIT_COUNT_UNIT;
    if (solver_flags & APPLIES_FORCE) != 0u {
        sum.force += to_vector(solver_scratch[slot].force);
        sum.torque += to_vector(solver_scratch[slot].torque);
        if ends_step() {
            next_solver_flags &= ~APPLIES_FORCE;
            change_flags(slot, HAS_FORCE, 0u);
        }
    }
    if next_solver_flags != solver_flags {
        solver_bodies[slot].solver_flags = next_solver_flags;
    }
    let h = params.substep;
    let solver_body = &solver_bodies[slot];
    let velocity = (*solver_body).velocity;
    let angular_velocity = (*solver_body).angular_velocity;
    let mobility = (*solver_body).inverse_mass * freedom(solver_flags, LOCKED_TRANSLATION);
    let acceleration = driving * freedom(solver_flags, LOCKED_TRANSLATION) - velocity * linear_damping;
    var angular_change =
        (own_inverse_inertia(slot) * sum.torque - angular_velocity * angular_damping)
            * (h / (1.0 + h * angular_damping));
    if MULTI_POINT && (*solver_body).inverse_inertia < 0.0 && (solver_flags & (7u * LOCKED_ROTATION)) == 0u {
        let rotation = bodies[slot].rotation;
        let inertia = largest(bodies[slot].inverse_inertia) / bodies[slot].inverse_inertia;
        angular_change += rotate(rotation, gyroscopic_midpoint(rotate(conjugate(rotation), angular_velocity), inertia));
    }
    let new_velocity =
        add_dithered_vector(velocity, (sum.force * mobility + acceleration) * (h / (1.0 + h * linear_damping)));
    let motion = Motion(
        new_velocity,
        add_dithered_vector(angular_velocity, angular_change),
        new_velocity * h + sum.correction * mobility,
    );
    (*solver_body).velocity = motion.velocity;
    (*solver_body).angular_velocity = motion.angular_velocity;
    return motion;
}

fn integrate_kinematic(slot: u32) -> Motion {
    let flags = bodies[slot].flags;
    var motion = Motion(
        solver_bodies[slot].velocity,
        solver_bodies[slot].angular_velocity,
        solver_bodies[slot].velocity * params.substep,
    );
    if (flags & HAS_PIVOT) != 0u {
        let turn = small_rotation(motion.angular_velocity * params.substep);
        let across = 2.0 * cross(turn.xyz, motion.velocity);
        let change = (1.0 + turn.w) * across + cross(turn.xyz, across);
        solver_bodies[slot].velocity = add_dithered_vector(motion.velocity, change);
        motion.delta_position += 0.5 * params.substep * change;
    }
    if (flags & HAS_TARGET) != 0u && ends_step() {
        solver_bodies[slot].velocity = vec3f(0);
        solver_bodies[slot].angular_velocity = vec3f(0);
        change_flags(slot, HAS_TARGET, 0u);
    }
    return motion;
}

// Takes the substep's path, |Δx| + |Δθ| R, from the body's Verlet skin. Returns whether any skin is left.
fn consume_skin(slot: u32, solver_flags: u32, travel: vec3f, turn: vec3f) -> bool {
    var path = length(travel);
    if (solver_flags & ROTATION_USES_SKIN) != 0u {
        path += length(turn) * bodies[slot].radius;
    }
    let left = skin_left(slot) - path;
    set_skin_left(slot, left);
    return left >= 0.0;
}

fn record_step_motion(slot: u32, travel: vec3f, turn: vec3f) {
    if params.substeps > 1u && !is_between_steps(args.item) {
        solver_bodies[slot].delta_position += travel;
        solver_bodies[slot].delta_rotation += turn;
    } else if params.substeps > 1u || is_last_substep() {
        solver_bodies[slot].delta_position = travel;
        solver_bodies[slot].delta_rotation = turn;
    }
}

fn move_body(slot: u32, solver_flags: u32) {
    var motion: Motion;
    if (solver_flags & ACCELERATES) != 0u {
        motion = integrate_dynamic(slot, solver_flags);
    } else {
        motion = integrate_kinematic(slot);
    }
    if !are_bounded(motion.velocity, motion.angular_velocity) {
        stop_divergence(slot);
        motion = Motion();
    }
    let units = COARSE_PER_METRE * WORD;
    translate(slot, floor(motion.delta_position * units + dither()) / units);
    if PERIODIC {
        wrap_into_cell(slot);
    }
    let turn = motion.angular_velocity * params.substep;
    if any(turn != vec3f(0)) {
        let rotation = bodies[slot].rotation;
        let stretch = 0.5 - 0.5 * dot(rotation, rotation);
        let to_unit_length = rotation * select(0.0, stretch, abs(stretch) > NORM_TOLERANCE);
        bodies[slot].rotation = add_dithered(rotation, compose(small_rotation(turn), rotation) + to_unit_length);
    }
    record_step_motion(slot, motion.delta_position, turn);
    let has_run_out = (solver_flags & ACCELERATES) != 0u
        && !consume_skin(slot, solver_flags, motion.delta_position, turn);
    if has_run_out || (ends_step() && removal_reason(slot) != 0u) {
        stop_after_this_substep();
    }
}

@compute @workgroup_size(WORKGROUP)
fn move_bodies(thread: Thread) {
    let slot = first_item(thread);
    if !is_substep_due() {
        return;
    }
    if slot < params.page_count {
        atomicStore(&counters.list_counts[slot].stale, 0u);
        atomicStore(&counters.list_counts[slot].stale_convex, 0u);
        if params.stops_each_step != 0u && ends_step() {
            stop_after_this_substep();
        }
    }
    if stiffens() && slot == 0u {
        answer_substep_requests();
    }
    let solver_flags = solver_bodies[min(slot, params.body_count - 1u)].solver_flags;
    if slot < params.body_count && (solver_flags & MOVES) != 0u {
        move_body(slot, solver_flags);
    }
}

// The change of ω in a substep, in the body's axes: Euler's equations, I dω/dt = (I ω) × ω, by the implicit midpoint
// rule. Past a radian a substep its fixed-point iteration would not converge, so the time is cut short.
fn gyroscopic_midpoint(angular_velocity: vec3f, inertia: vec3f) -> vec3f {
    let rates =
        (inertia.yzx - inertia.zxy) / inertia * (params.substep / max(length(angular_velocity) * params.substep, 1.0));
    var change = vec3f(0);
    for (var i = 0u; i < GYROSCOPIC_ITERATIONS; i++) {
        let middle = angular_velocity + 0.5 * change;
        change = rates * middle.yzx * middle.zxy;
    }
    return change;
}
