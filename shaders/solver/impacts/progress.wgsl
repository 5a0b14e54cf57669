// How far each island has come in its rounds (`rounds.wgsl`). Every body has a copy of its island's phase, in a word of
// the table. Lanes exchange all of this through atomics, so it needs no coherent storage.

import package::common::access::ON_CHIP;
import package::common::bindings::{args, counts, params, solver_scratch};
import package::common::table::{DIVERGED_BIT, impact_clock_key, impact_progress_key, listed_count_key};
import package::constants::{
    BATCHED, EXPONENT_BITS, FRICTION_SWEEP_WORK, ISLAND_HAS_JOINT, MAX_FRICTION_SWEEPS, MIN_FRICTION_SWEEPS,
    PLAN_ROUNDS_SHIFT, PLAN_SIZE_SHIFT, SPLIT_COUNT_UNIT,
};

// The phases. A body that has no impact to solve is `IMPACTS_DONE`.
const IMPACTS_DONE: u32 = 0;
const FINDING: u32 = 1;
const SELECTING: u32 = 2;
const COMPRESSING: u32 = 3;
const REBOUNDING: u32 = 4;
const SETTLING: u32 = 5;
const PHASE_BITS: u32 = 7;
// The rest of a progress word. A root has a bit for even iterations and one for odd ones, which say that a constraint
// of its island has more to do. Then come the sweeps so far in this phase, `DIVERGED_BIT`, and in units of
// `SPLIT_COUNT_UNIT` the constraints among which the body's mass is split in this round.
const UNSETTLED: u32 = 8;
const IN_BATCH: u32 = 32;
const SWEEP_UNIT: u32 = 64;

// The number of the current iteration in the collision pass.
var<private> impact_iteration: u32;

fn progress_of(slot: u32) -> u32 {
    return atomicLoad(&counts[impact_progress_key(slot)]);
}

// The phase of the body's island. The other kind of kernel has its own islands, which count as done here.
fn impact_phase_of(slot: u32) -> u32 {
    let progress = progress_of(slot);
    return select(IMPACTS_DONE, progress & PHASE_BITS, ((progress & IN_BATCH) != 0u) == ON_CHIP);
}

fn impact_split_count_of(slot: u32) -> f32 {
    return f32(progress_of(slot) / SPLIT_COUNT_UNIT);
}

fn impact_rounds_of(slot: u32) -> u32 {
    return (1u << ((solver_scratch[slot].island_plan >> PLAN_ROUNDS_SHIFT) & EXPONENT_BITS)) / 2u;
}

fn rounds_left_of(slot: u32) -> u32 {
    return solver_scratch[slot].earlier_substeps_moved;
}

fn set_rounds_left(slot: u32, rounds: u32) {
    solver_scratch[slot].earlier_substeps_moved = rounds;
}

fn planned_root_of(slot: u32) -> u32 {
    return solver_scratch[slot].island_plan % (1u << PLAN_ROUNDS_SHIFT);
}

fn is_in_jointed_island(slot: u32) -> bool {
    return (solver_scratch[slot].island_plan & ISLAND_HAS_JOINT) != 0u;
}

// The body whose words decide which of this body's hits comes next. Joints carry an impulse through a whole island at
// once, so such an island decides at its root.
fn deciding_body_of(slot: u32) -> u32 {
    return select(slot, planned_root_of(slot), is_in_jointed_island(slot));
}

fn unsettled_bit() -> u32 {
    return UNSETTLED << (impact_iteration % 2u);
}

fn is_unsettled(slot: u32) -> bool {
    return (progress_of(planned_root_of(slot)) & unsettled_bit()) != 0u;
}

fn mark_unsettled(slot: u32) {
    if !is_unsettled(slot) {
        atomicOr(&counts[impact_progress_key(planned_root_of(slot))], unsettled_bit());
    }
}

// Whether a joint, or a manifold with friction, may still ask for another sweep in this phase.
fn has_sweeps_for_friction(slot: u32) -> bool {
    let size_exponent = (solver_scratch[slot].island_plan >> PLAN_SIZE_SHIFT) & EXPONENT_BITS;
    let most = clamp(FRICTION_SWEEP_WORK >> size_exponent, MIN_FRICTION_SWEEPS, MAX_FRICTION_SWEEPS);
    let phase = progress_of(slot) & PHASE_BITS;
    let sweeps = progress_of(slot) % DIVERGED_BIT / SWEEP_UNIT + 1u;
    return phase == REBOUNDING || sweeps < select(most, most / 4u, phase == SETTLING);
}

// A time's priority is 2 dt less that time. It is positive, so its bits compare as it does, and the earliest is the
// most.
fn hit_priority_of(time: f32) -> f32 {
    return 2.0 * params.dt - time;
}

// The time of the body's last hit in this collision pass, or −dt.
fn clock_of(slot: u32) -> f32 {
    return select(bitcast<f32>(atomicLoad(&counts[impact_clock_key(slot)])), -params.dt, impact_iteration == 0u);
}

fn set_clock(slot: u32, time: f32) {
    atomicStore(&counts[impact_clock_key(slot)], bitcast<u32>(time));
}

// A large island with more than one round lists its bodies and manifolds, so that its later iterations do
// not visit a vast pile elsewhere.
fn is_listed(slot: u32) -> bool {
    return impact_rounds_of(slot) > 1u;
}

fn listed_count(list: u32) -> u32 {
    return atomicLoad(&counts[listed_count_key(args.page, list)]);
}

fn begin_impacts(slot: u32, solver_flags: u32) {
    if impact_rounds_of(slot) != 0u {
        set_rounds_left(slot, impact_rounds_of(slot));
        let progress = FINDING | select(0u, IN_BATCH, (solver_flags & BATCHED) != 0u);
        atomicStore(&counts[impact_progress_key(slot)], progress | (progress_of(slot) & DIVERGED_BIT));
    }
    if is_listed(slot) && (solver_flags & BATCHED) == 0u {
        let item = atomicAdd(&counts[listed_count_key(args.page, 0u)], 1u);
        solver_scratch[args.page * params.page_slots + item].listed_body = slot;
    }
}
