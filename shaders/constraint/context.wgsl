// What every contact and joint sees of the current solver iteration: its kind, its flags and its island's substep.

import package::common::access::ON_CHIP;
import package::common::bindings::MOTIONS;
import package::constants::{SOLVE, SPHERE_SPHERE, WARM_START};
import package::graph::batches::placement_of;
import package::intervals::clock::is_step_divided;
import package::substeps::division::{doublings_of, scale_for_doublings, substep_scale};

// Whether substeps have relax iterations. Without them the solve iteration takes on friction, as in the textbook
// Baumgarte method.
override RELAXED: bool = true;

// The kind of iteration that a kernel is compiled for.
override ITERATION_KIND: u32 = SOLVE;

// The current iteration. Its kind is a constant wherever it is set, so compilers drop what the other kinds do.
var<private> iteration_kind: u32;
var<private> iteration_flags: u32;
var<private> is_first_substep: bool;

fn begin_iteration(kind: u32, flags: u32, is_later_substep: bool) {
    iteration_kind = kind;
    iteration_flags = flags;
    is_first_substep = !is_later_substep;
}

fn solves_friction() -> bool {
    return iteration_kind != SOLVE || !RELAXED;
}

// A normal impulse between two spheres rotates neither, so it needs no angular velocities and no lever arms.
fn needs_angular_terms(state: u32) -> bool {
    return solves_friction() || (state & SPHERE_SPHERE) == 0u;
}

// A later collision pass finds its gaps to a prescribed motion's chord, so those cannot be cached as they are.
fn reads_cached_separations() -> bool {
    return !MOTIONS && !solves_friction();
}

fn measures_separations() -> bool {
    return iteration_kind != WARM_START && !reads_cached_separations();
}

// A batch's islands have the same `substep_scale`, unless their intervals differ.
fn has_common_substep_scale() -> bool {
    return ON_CHIP && !is_step_divided();
}

// Sets `substep_scale` to that of the body's island.
fn set_substep_scale(slot: u32) {
    if !has_common_substep_scale() {
        substep_scale = scale_for_doublings(doublings_of(placement_of(slot)));
    }
}
