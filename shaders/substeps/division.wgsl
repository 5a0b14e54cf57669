// How an island divides a step into substeps and collision passes. `flags` are those of one of its bodies.

import package::common::access::solver_body_of;
import package::common::bindings::{args, bodies, counters, counts, params, solver_bodies};
import package::common::body_flags::is_awake;
import package::common::maths::small_quotient;
import package::common::table::listed_count_key;
import package::constants::{
    CONSTRAINT, DOUBLINGS_BITS, DOUBLINGS_SHIFT, IN_INTERVALS, KINEMATIC, PASS_DOUBLINGS_SHIFT, REWINDS,
    WARM_START_INTERVAL, WORKGROUP,
};
import package::intervals::clock::is_later_interval;

// 2^-doublings for the current island: its substep over an undivided one. Stored impulses are for an undivided substep,
// and each of the island's substeps applies this fraction of them.
var<private> substep_scale: f32 = 1.0;

fn scale_for_doublings(doublings: u32) -> f32 {
    return bitcast<f32>((127u - doublings) << 23u);
}

fn substep() -> f32 {
    return params.substep * substep_scale;
}

fn doublings_of(flags: u32) -> u32 {
    return (flags >> DOUBLINGS_SHIFT) & DOUBLINGS_BITS;
}

fn pass_doublings_of(flags: u32) -> u32 {
    return (flags >> PASS_DOUBLINGS_SHIFT) & DOUBLINGS_BITS;
}

// The island takes the step in 2 to this power intervals.
fn interval_doublings_of(flags: u32) -> u32 {
    return select(0u, pass_doublings_of(flags), (flags & IN_INTERVALS) != 0u);
}

// The doublings of the substeps within one interval, by which the solve is ordered.
fn doublings_in_interval(flags: u32) -> u32 {
    return doublings_of(flags) - interval_doublings_of(flags);
}

// The count of substeps in the interval, which is nearly always the whole step.
fn substeps_of(flags: u32) -> u32 {
    return params.substeps << doublings_in_interval(flags);
}

fn interval_time(flags: u32) -> f32 {
    return params.dt * scale_for_doublings(interval_doublings_of(flags));
}

// The length of a collision pass, in substeps. The last pass may be shorter.
fn pass_length(flags: u32) -> u32 {
    return (((params.substeps << doublings_of(flags)) - 1u) >> pass_doublings_of(flags)) + 1u;
}

// Whether this is the first collision pass of the whole step.
fn is_first_pass() -> bool {
    return args.is_later_pass == 0u && !is_later_interval();
}

fn pass_time(flags: u32) -> f32 {
    return params.substep * scale_for_doublings(doublings_of(flags)) * f32(pass_length(flags));
}

// About the fraction of the step's motion that came after the manifolds were last built.
fn last_pass_fraction(flags: u32) -> f32 {
    return select(1.0, min(pass_time(flags) / params.dt, 1.0), params.model == CONSTRAINT);
}

// The count of substeps for which an awake body's pose has been integrated in this interval.
fn substeps_moved_by(slot: u32) -> u32 {
    return u32(solver_body_of(slot).elapsed);
}

fn passes_before(substeps_moved: u32, flags: u32) -> u32 {
    return small_quotient(substeps_moved, pass_length(flags));
}

// Whether one of the island's collision passes begins or ends after this many substeps.
fn is_between_passes(substeps_moved: u32, flags: u32) -> bool {
    return passes_before(substeps_moved, flags) * pass_length(flags) == substeps_moved
        || substeps_moved == substeps_of(flags);
}

// The host records a later pass wherever any island may need one, so each island has to test whether it is its own.
fn begins_later_pass(slot: u32) -> bool {
    let flags = bodies[slot].flags;
    return is_awake(flags) && substeps_moved_by(slot) < substeps_of(flags)
        && is_between_passes(substeps_moved_by(slot), flags);
}

fn needs_warm_start(slot: u32) -> bool {
    return substeps_moved_by(slot) % WARM_START_INTERVAL == 0u
        || is_between_passes(substeps_moved_by(slot), bodies[slot].flags);
}

// Empties the lists that a later collision pass fills again.
@compute @workgroup_size(WORKGROUP)
fn begin_later_pass(@builtin(local_invocation_index) page: u32) {
    if page < params.page_count {
        let page_counts = &counters.list_counts[page];
        (*page_counts).earlier_stale = max((*page_counts).earlier_stale, atomicExchange(&(*page_counts).stale, 0u));
        (*page_counts).earlier_pending
            = max((*page_counts).earlier_pending, atomicExchange(&(*page_counts).pending, 0u));
        (*page_counts).earlier_static_contacts
            = max((*page_counts).earlier_static_contacts, atomicExchange(&(*page_counts).static_contacts, 0u));
        atomicStore(&(*page_counts).stale_convex, 0u);
        atomicStore(&counts[listed_count_key(page, 0u)], 0u);
        atomicStore(&counts[listed_count_key(page, 1u)], 0u);
    }
}

// A body's mean velocity in the interval that has just been solved.
fn mean_velocity_of(slot: u32) -> vec3f {
    let flags = bodies[slot].flags;
    if is_awake(flags) {
        return solver_bodies[slot].delta_position / interval_time(flags);
    }
    return select(vec3f(0), solver_bodies[slot].velocity, (flags & (KINEMATIC | REWINDS)) != 0u);
}
