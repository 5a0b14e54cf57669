// Tells a DEM kernel where its substep lies in the DEM batch (`batch.wgsl`) and in the step, and whether it is still
// due.

import package::common::bindings::{args, counters, halted, params, solver_bodies};
import package::common::maths::small_quotient;

// `counters.stop` is 0, or one more than the substeps that the DEM batch has been cut to.
fn substeps_in_batch() -> u32 {
    return select(min(atomicLoad(&counters.stop) - 1u, params.dem_batch_substeps), 0u, halted());
}

fn is_substep_due() -> bool {
    return args.item < substeps_in_batch();
}

fn stop_after_this_substep() {
    atomicStore(&counters.stop, args.item + 2u);
}

// The host reads only after a DEM batch that ran to its end, so values that are only there to be read can wait until
// then.
fn is_last_substep() -> bool {
    return args.item + 1u == params.dem_batch_substeps;
}

// Whether a step begins after this many of the DEM batch's substeps.
fn is_between_steps(substep_count: u32) -> bool {
    return small_quotient(counters.substep_index + substep_count, params.substeps) * params.substeps
        == counters.substep_index + substep_count;
}

fn ends_step() -> bool {
    return is_between_steps(args.item + 1u);
}

fn is_mid_step() -> bool {
    return counters.substep_index != 0u;
}

// What is left of a body's Verlet skin. It is kept in `elapsed`, for which a force model has no other use.
fn skin_left(slot: u32) -> f32 {
    return solver_bodies[slot].elapsed;
}

fn set_skin_left(slot: u32, skin: f32) {
    solver_bodies[slot].elapsed = skin;
}
