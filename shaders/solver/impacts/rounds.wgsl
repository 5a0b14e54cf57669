// The impact solver, which runs before the substeps of a collision pass. It passes an impact through touching bodies in
// rounds of reflection (Smith et al. 2012). A round has these phases, each of one or more iterations:
//
//   find       each point works out when it next hits, and each body learns its earliest hit
//   select     the points that tie with the earliest hit of both their bodies take part
//   compress   they are solved together as an inelastic impact
//   rebound    after a last such sweep, each gives its impulse again, times the restitution
//   settle     friction and joints answer the rebound
//
// Manifolds are solved by mass-splitting Jacobi. That has no order, so it keeps symmetry, and it approaches the
// inelastic impulses from below, so a round that is cut short loses energy and adds none.
//
// The substeps start from time 0 with the final velocities. So a change Δv at time t also shifts its body by −t Δv,
// which puts it on its true path from t on. The substeps take whatever is left when the rounds run out.

import package::common::access::{ON_CHIP, add_motion, select_place, solver_body_of};
import package::common::bindings::{JOINTS, args, counts, listed_entry, lists, order_entry, params, solver_scratch};
import package::common::table::{
    DIVERGED_BIT, NO_KEY, impact_count_key, impact_iteration_key, impact_progress_key, impact_restitution_key,
    impacts_end_key, member_key, priority_key,
};
import package::common::threads::{StridedRange, Thread, advance, interleaved_group, is_empty, range_of};
import package::constants::{
    BODY_PHASE, FIRST_MANIFOLD_PHASE, MAX_IMPACT_SWEEPS, NEXT_ITERATION, RELAX, SINGLE_ROUND_ITERATIONS,
    SPLIT_COUNT_UNIT, SUBSTEP_LEVELS, UNCOLOURED, WORKGROUP,
};
import package::constraint::context::begin_iteration;
import package::constraint::jacobi::{apply_jacobi_sums, splits_masses, take_word};
import package::graph::order::{colour_key, first_static_key, order_start, static_list};
import package::joints::order::{joint_at, joint_start};
import package::solver::batch::{
    Batch, colour_of_phase, is_on_page, load_batch, note_loop_cut, phase_ranges, place_of_member, store_batch,
};
import package::solver::impacts::contact::iterate_impact;
import package::solver::impacts::joint::iterate_impact_joint;
import package::solver::impacts::progress::{
    COMPRESSING, FINDING, IMPACTS_DONE, IN_BATCH, PHASE_BITS, REBOUNDING, SELECTING, SETTLING, SWEEP_UNIT, clock_of,
    deciding_body_of, impact_iteration, impact_phase_of, impact_rounds_of, is_in_jointed_island, is_unsettled,
    listed_count, progress_of, rounds_left_of, set_clock, set_rounds_left, unsettled_bit,
};

// The last of the dispatch's iterations after which a body of the workgroup had more to do, counted from 1.
var<workgroup> last_busy_iteration: atomic<u32>;
var<private> first_impact_iteration: u32;

// Runs the phases `args.phases` of `args.substeps` iterations, from number `args.item` on. All manifolds share one
// phase. A workgroup takes a batch if `ON_CHIP`, and otherwise the dispatch takes all the large islands.
@compute @workgroup_size(WORKGROUP)
fn solve_impacts(thread: Thread) {
    if thread.lane == 0u {
        atomicStore(&last_busy_iteration, 0u);
    }
    workgroupBarrier();
    first_impact_iteration = count_impact_iteration(thread);
    impact_iteration = first_impact_iteration;
    var batch = Batch();
    var phases = args.phases;
    if ON_CHIP {
        let number = args.first_batch + interleaved_group(thread, 0u);
        if !has_impacts(number, thread.lane) {
            return;
        }
        batch = load_batch(number, thread.lane);
        if batch.count == 0u {
            return;
        }
        phases &= batch.phases | (1u << FIRST_MANIFOLD_PHASE) | (1u << BODY_PHASE);
    }
    begin_iteration(RELAX, 0u, false);
    var taken = 0u;
    loop {
        for (var left = phases; left != 0u; left &= left - 1u) {
            run_impact_phase(firstTrailingBit(left), batch, thread);
            storageBarrier();
            workgroupBarrier();
        }
        impact_iteration++;
        taken++;
        if workgroupUniformLoad(&last_busy_iteration) != taken || taken == args.substeps { break; }
    }
    if ON_CHIP {
        store_batch(batch, thread.lane);
    } else if args.substeps > 1u && thread.lane == 0u {
        atomicStore(&counts[impact_iteration_key(false)], first_impact_iteration + args.substeps);
    }
    note_loop_cut();
}

// Returns the number of the dispatch's first iteration. The manifolds' dispatch and the bodies' leave it for each
// other, and a workgroup that takes whole iterations leaves it for the next.
fn count_impact_iteration(thread: Thread) -> u32 {
    let is_for_bodies = args.phases == 1u << BODY_PHASE;
    var number = args.item;
    if number == NEXT_ITERATION {
        number = atomicLoad(&counts[impact_iteration_key(is_for_bodies)]);
    }
    if thread.group.x == 0u && thread.lane == 0u {
        atomicStore(&counts[impact_iteration_key(!is_for_bodies)], number + u32(is_for_bodies));
    }
    return number;
}

// A place that no body has taken names slot 0, which at worst has the batch loaded for nothing.
fn has_impacts(number: u32, lane: u32) -> bool {
    let slots = vec2u(
        atomicLoad(&counts[member_key(number, lane)]),
        atomicLoad(&counts[member_key(number, lane + WORKGROUP)]),
    );
    if (impact_phase_of(slots.x) | impact_phase_of(slots.y)) != IMPACTS_DONE {
        atomicStore(&last_busy_iteration, NO_KEY);
    }
    return workgroupUniformLoad(&last_busy_iteration) != 0u;
}

fn run_impact_phase(phase: u32, batch: Batch, thread: Thread) {
    if !ON_CHIP && impact_iteration > atomicLoad(&counts[impacts_end_key(ON_CHIP)]) {
        return;
    }
    if phase == BODY_PHASE {
        iterate_impact_bodies(batch, thread);
    } else if phase == FIRST_MANIFOLD_PHASE {
        iterate_impact_manifolds(batch, thread);
    } else if JOINTS {
        let first = colour_of_phase(phase) * SUBSTEP_LEVELS;
        var run = range_of(thread, joint_start(first), joint_start(first + SUBSTEP_LEVELS));
        if ON_CHIP {
            run = StridedRange(phase_ranges[phase].x + thread.lane, phase_ranges[phase].y, WORKGROUP);
        }
        for (; !is_empty(run); run.item += run.stride) {
            iterate_impact_joint(joint_at(run.item), splits_masses(colour_of_phase(phase)));
        }
    }
}

fn uses_lists() -> bool {
    return !ON_CHIP && args.item >= SINGLE_ROUND_ITERATIONS;
}

// On chip, a lane takes its share of the manifolds between dynamic bodies, and then its own bodies' static contacts.
fn iterate_impact_manifolds(batch: Batch, thread: Thread) {
    let end_of_static = order_start(first_static_key() + params.page_slots);
    var run = range_of(thread, order_start(colour_key(0u)), end_of_static);
    if uses_lists() {
        run = range_of(thread, 0u, listed_count(1u));
    } else if ON_CHIP {
        let end = phase_ranges[FIRST_MANIFOLD_PHASE + UNCOLOURED].y;
        run = StridedRange(phase_ranges[FIRST_MANIFOLD_PHASE].x + thread.lane, end, WORKGROUP);
    }
    var member = thread.lane;
    loop {
        if !is_empty(run) {
            loop {
                iterate_impact(lists[select(order_entry(run.item), listed_entry(run.item), uses_lists())]);
                if !advance(&run) { break; }
            }
        }
        if member >= batch.count { break; }
        let slot = select_place(place_of_member(batch, member));
        if is_on_page(slot) {
            run = static_list(slot);
        }
        member += WORKGROUP;
    }
}

fn iterate_impact_bodies(batch: Batch, thread: Thread) {
    let first = args.page * params.page_slots;
    var is_busy = false;
    var run = range_of(thread, first, min(first + params.page_slots, params.body_count));
    if uses_lists() {
        run = range_of(thread, 0u, listed_count(0u));
    } else if ON_CHIP {
        run = StridedRange(thread.lane, batch.count, WORKGROUP);
    }
    if !is_empty(run) {
        loop {
            var slot = run.item;
            if uses_lists() {
                slot = solver_scratch[first + run.item].listed_body;
            } else if ON_CHIP {
                slot = select_place(place_of_member(batch, run.item));
            }
            if impact_phase_of(slot) != IMPACTS_DONE && is_on_page(slot) {
                is_busy |= end_impact_iteration(slot);
            }
            if !advance(&run) { break; }
        }
    }
    if is_busy {
        atomicStore(&last_busy_iteration, impact_iteration - first_impact_iteration + 1u);
        let is_in_page = ON_CHIP && args.first_batch < params.page_count * params.page_batches;
        if !is_in_page && atomicLoad(&counts[impacts_end_key(ON_CHIP)]) <= impact_iteration {
            atomicStore(&counts[impacts_end_key(ON_CHIP)], impact_iteration + 1u);
        }
    }
}

// Rounding can change how many sweeps a phase takes, so those must not decide how many rounds there are.
fn next_impact_phase(slot: u32, phase: u32, sweeps: u32) -> u32 {
    let most_sweeps = select(0u, min(impact_rounds_of(slot) / 2u, MAX_IMPACT_SWEEPS), is_unsettled(slot));
    switch phase {
        case FINDING {
            return select(IMPACTS_DONE, SELECTING, is_unsettled(slot) && rounds_left_of(slot) != 0u);
        }
        case SELECTING, COMPRESSING { return select(REBOUNDING, COMPRESSING, sweeps < most_sweeps); }
        default { return select(FINDING, SETTLING, sweeps < most_sweeps / 4u); }
    }
}

// Applies what the iteration's constraints have left for the body, and takes it to its island's next phase. Returns
// whether there is one.
fn end_impact_iteration(slot: u32) -> bool {
    let progress = progress_of(slot);
    let phase = progress & PHASE_BITS;
    let sweeps = progress % DIVERGED_BIT / SWEEP_UNIT + u32(phase == COMPRESSING || phase == SETTLING);
    let next = next_impact_phase(slot, phase, sweeps);
    var split_count = progress / SPLIT_COUNT_UNIT;
    if phase == FINDING {
        end_search(slot, next == SELECTING);
    } else if phase == SELECTING {
        set_rounds_left(slot, rounds_left_of(slot) - 1u);
        split_count = begin_round(slot);
    } else if split_count != 0u {
        apply_jacobi_sums(slot, progress);
        if next == FINDING {
            end_round(slot);
        }
    }
    // Other bodies are still reading the root's bit for this iteration.
    let kept = progress & (IN_BATCH | DIVERGED_BIT | unsettled_bit());
    let counters = select(0u, sweeps * SWEEP_UNIT, next == phase) + split_count * SPLIT_COUNT_UNIT;
    atomicStore(&counts[impact_progress_key(slot)], kept | next | counters);
    return next != IMPACTS_DONE;
}

fn end_search(slot: u32, has_round: bool) {
    let priority = atomicLoad(&counts[priority_key(deciding_body_of(slot))]);
    atomicStore(&counts[priority_key(slot)], select(0u, priority, has_round));
    atomicStore(&counts[impact_restitution_key(slot)], 0u);
    if impact_iteration == 0u {
        set_clock(slot, -params.dt);
    }
}

// Returns the body's split count, which is 0 if it has no part in the round.
fn begin_round(slot: u32) -> u32 {
    let priority = bitcast<f32>(take_word(priority_key(slot)));
    let split_count = max(take_word(impact_count_key(slot)), u32(is_in_jointed_island(slot)));
    if split_count != 0u {
        set_clock(slot, 2.0 * params.dt - priority);
        solver_scratch[slot].free_velocity = solver_body_of(slot).velocity;
        solver_scratch[slot].free_angular_velocity = solver_body_of(slot).angular_velocity;
    }
    return split_count;
}

fn end_round(slot: u32) {
    let change = solver_body_of(slot).velocity - solver_scratch[slot].free_velocity;
    let angular_change = solver_body_of(slot).angular_velocity - solver_scratch[slot].free_angular_velocity;
    add_motion(slot, change * -clock_of(slot), angular_change * -clock_of(slot), 0.0);
}
