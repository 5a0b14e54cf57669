// The solver kernel for small islands. One workgroup takes a batch of them through many substeps, with their bodies in
// workgroup memory. Each manifold, joint and body stays on one lane, so lanes exchange nothing through storage but
// atomics.

import package::common::access::{copy_from_chip, copy_to_chip, select_place, solver_body_of};
import package::common::bindings::{JOINTS, args, counts, loops_were_cut, params, solver_bodies};
import package::common::table::{loop_cut_key, member_key};
import package::common::threads::{StridedRange, Thread, advance, interleaved_group, is_empty};
import package::constants::{
    BATCH_BODIES, BODY_PHASE, ENDS_SUBSTEP, FIRST_MANIFOLD_PHASE, RELAX, SOLVE, SPLIT_JOINT_PHASE, THEN_MOVE,
    UNCOLOURED, WARM_START, WARM_START_INTERVAL, WORKGROUP,
};
import package::constraint::context::begin_iteration;
import package::graph::batches::placement_of;
import package::graph::colouring::COLOURING;
import package::graph::order::{batch_key, order_start};
import package::joints::iteration::solve_joints;
import package::joints::order::{joint_batch_key, joint_start};
import package::solver::iteration::{solve_body, solve_manifolds};
import package::substeps::division::{doublings_in_interval, scale_for_doublings, substep_scale};

struct Batch {
    // The batch's bodies take the first `front` places, and the rest of `count` take the last ones.
    front: u32,
    count: u32,
    // A bit for each phase that has work.
    phases: u32,
    doublings: u32,
    first_substep: u32,
}

var<workgroup> shared_batch: Batch;
// Where each phase's constraints start and end in the solve order.
var<workgroup> phase_ranges: array<vec2u, BODY_PHASE>;

fn is_joint_phase(phase: u32) -> bool {
    return phase < FIRST_MANIFOLD_PHASE || phase == SPLIT_JOINT_PHASE;
}

fn colour_of_phase(phase: u32) -> u32 {
    return min(select(phase - FIRST_MANIFOLD_PHASE, phase, phase < FIRST_MANIFOLD_PHASE), UNCOLOURED);
}

fn range_of_phase(number: u32, phase: u32) -> vec2u {
    if !is_joint_phase(phase) {
        let key = batch_key(number, colour_of_phase(phase));
        return vec2u(order_start(key), order_start(key + 1u));
    }
    let key = joint_batch_key(number, colour_of_phase(phase));
    return select(vec2u(0), vec2u(joint_start(key), joint_start(key + 1u)), params.joint_count != 0u);
}

fn place_of_member(batch: Batch, member: u32) -> u32 {
    return select(BATCH_BODIES - batch.count + member, member, member < batch.front);
}

// Copies a batch to workgroup memory. The result is empty if its islands have no substeps left.
fn load_batch(number: u32, lane: u32) -> Batch {
    var batch = Batch();
    batch.front = atomicLoad(&counts[member_key(number, BATCH_BODIES)]);
    batch.count = batch.front + atomicLoad(&counts[member_key(number, BATCH_BODIES + 1u)]);
    if batch.count != 0u {
        let slot = atomicLoad(&counts[member_key(number, place_of_member(batch, 0u))]);
        batch.doublings = doublings_in_interval(placement_of(slot));
        batch.first_substep = u32(solver_bodies[slot].elapsed);
        batch.count = select(0u, batch.count, batch.doublings >= args.doublings);
    }
    if batch.count != 0u && lane < BODY_PHASE {
        phase_ranges[lane] = range_of_phase(number, lane);
    }
    var run = StridedRange(lane, batch.count, WORKGROUP);
    if !is_empty(run) {
        loop {
            let place = place_of_member(batch, run.item);
            copy_to_chip(atomicLoad(&counts[member_key(number, place)]), place);
            if !advance(&run) { break; }
        }
    }
    workgroupBarrier();
    if lane == 0u {
        for (var phase = 0u; phase < BODY_PHASE; phase++) {
            batch.phases |= u32(phase_ranges[phase].x != phase_ranges[phase].y) << phase;
        }
        shared_batch = batch;
    }
    return workgroupUniformLoad(&shared_batch);
}

// Runs `args.substeps` whole substeps, or if that is 0, the phases `args.phases` of a single iteration.
@compute @workgroup_size(WORKGROUP)
fn solve_batches(thread: Thread) {
    // A batch takes long to solve, so batches are dealt out to workgroups one by one.
    let batch = load_batch(args.first_batch + interleaved_group(thread, 0u), thread.lane);
    if batch.count == 0u {
        return;
    }
    substep_scale = scale_for_doublings(batch.doublings);
    run_substeps(batch, thread.lane);
    store_batch(batch, thread.lane);
    note_loop_cut();
}

fn store_batch(batch: Batch, lane: u32) {
    var run = StridedRange(lane, batch.count, WORKGROUP);
    if !is_empty(run) {
        loop {
            copy_from_chip(place_of_member(batch, run.item));
            if !advance(&run) { break; }
        }
    }
}

fn note_loop_cut() {
    if loops_were_cut() {
        atomicStore(&counts[loop_cut_key()], 1u);
    }
}

// A batch that spans pages is loaded once for each page.
fn is_on_page(slot: u32) -> bool {
    return slot - args.page * params.page_slots < params.page_slots;
}

// Iteration 0 of a substep is the warm start, which only some substeps need. The solve and relax iterations follow. All
// kinds share one call, because drivers inline each call and would take three times as long to compile the kernel.
fn run_substeps(batch: Batch, lane: u32) {
    let end = min(batch.first_substep + args.substeps, params.substeps << batch.doublings);
    let last = params.iterations + params.relax_iterations;
    var number = batch.first_substep;
    // The dispatch always begins with a warm start, since a later collision pass may have come just before it.
    var iteration = 0u;
    loop {
        let kind = select(select(RELAX, SOLVE, iteration <= params.iterations), WARM_START, iteration == 0u);
        let flags = select(0u, THEN_MOVE, iteration == params.iterations) | select(0u, ENDS_SUBSTEP, iteration == last);
        let is_single = args.substeps == 0u;
        let chosen = min(select(kind, args.iteration_kind, is_single), RELAX);
        begin_iteration(chosen, select(flags, args.item, is_single), number != 0u);
        iterate_batch(batch, lane);
        iteration++;
        if iteration > last {
            number++;
            iteration = u32(number % WARM_START_INTERVAL != 0u);
        }
        if number >= end { break; }
    }
}

fn iterate_batch(batch: Batch, lane: u32) {
    var left = batch.phases & args.phases;
    if left != 0u {
        loop {
            iterate_phase(firstTrailingBit(left), lane);
            workgroupBarrier();
            left &= left - 1u;
            if left == 0u { break; }
        }
    }
    // The Jacobi sums and the joints' requests for inertia inflation reach the bodies through atomics in storage.
    let uses_atomics = JOINTS || !COLOURING || (batch.phases >> (FIRST_MANIFOLD_PHASE + UNCOLOURED)) != 0u;
    if uses_atomics {
        storageBarrier();
    }
    var run = StridedRange(lane, batch.count * ((args.phases >> BODY_PHASE) & 1u), WORKGROUP);
    if !is_empty(run) {
        loop {
            let slot = select_place(place_of_member(batch, run.item));
            if is_on_page(slot) {
                solve_body(slot, solver_body_of(slot).solver_flags);
            }
            if !advance(&run) { break; }
        }
    }
    if uses_atomics {
        storageBarrier();
    }
    workgroupBarrier();
}

fn iterate_phase(phase: u32, lane: u32) {
    let run = StridedRange(phase_ranges[phase].x + lane, phase_ranges[phase].y, WORKGROUP);
    if !JOINTS || !is_joint_phase(phase) {
        solve_manifolds(run, colour_of_phase(phase));
    } else {
        solve_joints(run, colour_of_phase(phase));
    }
}
