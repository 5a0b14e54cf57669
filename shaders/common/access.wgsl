// Accessors for the state that the solver changes in a dynamic body. That state is in storage for a large island, and
// in workgroup memory ("on chip") for a batch of small islands, so one solver serves both.

import package::common::bindings::{bodies, solver_bodies, solver_scratch};
import package::constants::{BATCH_BODIES, ROTATES_IN_SUBSTEPS};
import package::layout::SolverBody;

override ON_CHIP: bool = false;
override CHIP_BODIES: u32 = select(1u, BATCH_BODIES, ON_CHIP);

// A body's rotation and world inverse inertia, which one lane writes and others read.
struct ChipFrame {
    rotation: vec4f,
    inertia_diagonal: vec3f,
    max_inverse_inertia: f32,
    inertia_products: vec3f,
    slot: u32,
}

// Both are indexed by the body's place in the batch.
var<workgroup> chip_solver_bodies: array<SolverBody, CHIP_BODIES>;
var<workgroup> chip_frames: array<ChipFrame, CHIP_BODIES>;

// On chip, the accessors serve only the two bodies that were last selected, whose places are looked up once.
var<private> selected_places: vec2u;
var<private> selected_b: u32;

fn select_bodies(a: u32, b: u32) {
    if ON_CHIP {
        selected_places = vec2u(solver_scratch[a].place, solver_scratch[b].place);
        selected_b = b;
    }
}

// Selects one body, and returns its slot.
fn select_place(place: u32) -> u32 {
    selected_places = vec2u(place);
    return chip_frames[place].slot;
}

fn place_in_batch(slot: u32) -> u32 {
    return select(selected_places.x, selected_places.y, slot == selected_b);
}

fn solver_body_of(slot: u32) -> SolverBody {
    if ON_CHIP {
        return chip_solver_bodies[place_in_batch(slot)];
    }
    return solver_bodies[slot];
}

// The body must have `ROTATES_IN_SUBSTEPS`.
fn rotation_of(slot: u32) -> vec4f {
    if ON_CHIP {
        return chip_frames[place_in_batch(slot)].rotation;
    }
    return bodies[slot].rotation;
}

// The diagonal and the products of an anisotropic body's inverse inertia, in world axes.
fn inertia_terms_of(slot: u32) -> mat2x3f {
    if ON_CHIP {
        let frame = &chip_frames[place_in_batch(slot)];
        return mat2x3f((*frame).inertia_diagonal, (*frame).inertia_products);
    }
    return mat2x3f(solver_scratch[slot].inertia_diagonal, solver_scratch[slot].inertia_products);
}

fn max_inverse_inertia_of(slot: u32) -> f32 {
    if ON_CHIP {
        return chip_frames[place_in_batch(slot)].max_inverse_inertia;
    }
    return solver_scratch[slot].max_inverse_inertia;
}

fn set_velocity(slot: u32, velocity: vec3f) {
    if ON_CHIP {
        chip_solver_bodies[place_in_batch(slot)].velocity = velocity;
    } else {
        solver_bodies[slot].velocity = velocity;
    }
}

fn set_angular_velocity(slot: u32, angular_velocity: vec3f) {
    if ON_CHIP {
        chip_solver_bodies[place_in_batch(slot)].angular_velocity = angular_velocity;
    } else {
        solver_bodies[slot].angular_velocity = angular_velocity;
    }
}

// Adds a translation and a rotation to the body's deltas, and the substeps that they took.
fn add_motion(slot: u32, travel: vec3f, turn: vec3f, substeps: f32) {
    if ON_CHIP {
        let solver_body = &chip_solver_bodies[place_in_batch(slot)];
        (*solver_body).delta_position += travel;
        (*solver_body).delta_rotation += turn;
        (*solver_body).elapsed += substeps;
    } else {
        solver_bodies[slot].delta_position += travel;
        solver_bodies[slot].delta_rotation += turn;
        solver_bodies[slot].elapsed += substeps;
    }
}

fn set_rotation(slot: u32, rotation: vec4f) {
    if ON_CHIP {
        chip_frames[place_in_batch(slot)].rotation = rotation;
    } else {
        bodies[slot].rotation = rotation;
    }
}

fn set_inertia_terms(slot: u32, diagonal: vec3f, products: vec3f) {
    if ON_CHIP {
        chip_frames[place_in_batch(slot)].inertia_diagonal = diagonal;
        chip_frames[place_in_batch(slot)].inertia_products = products;
    } else {
        solver_scratch[slot].inertia_diagonal = diagonal;
        solver_scratch[slot].inertia_products = products;
    }
}

fn limit_inverse_inertia(slot: u32, limit: f32) {
    let isotropic = min(solver_body_of(slot).inverse_inertia, limit);
    if ON_CHIP {
        chip_frames[place_in_batch(slot)].max_inverse_inertia = limit;
        chip_solver_bodies[place_in_batch(slot)].inverse_inertia = isotropic;
    } else {
        solver_scratch[slot].max_inverse_inertia = limit;
        solver_bodies[slot].inverse_inertia = isotropic;
    }
}

fn copy_to_chip(slot: u32, place: u32) {
    chip_solver_bodies[place] = solver_bodies[slot];
    let frame = &chip_frames[place];
    (*frame).slot = slot;
    if (solver_bodies[slot].solver_flags & ROTATES_IN_SUBSTEPS) != 0u {
        (*frame).rotation = bodies[slot].rotation;
        (*frame).inertia_diagonal = solver_scratch[slot].inertia_diagonal;
        (*frame).inertia_products = solver_scratch[slot].inertia_products;
        (*frame).max_inverse_inertia = solver_scratch[slot].max_inverse_inertia;
    }
}

fn copy_from_chip(place: u32) {
    let frame = &chip_frames[place];
    let slot = (*frame).slot;
    solver_bodies[slot] = chip_solver_bodies[place];
    if (chip_solver_bodies[place].solver_flags & ROTATES_IN_SUBSTEPS) != 0u {
        bodies[slot].rotation = (*frame).rotation;
        solver_scratch[slot].inertia_diagonal = (*frame).inertia_diagonal;
        solver_scratch[slot].inertia_products = (*frame).inertia_products;
        solver_scratch[slot].max_inverse_inertia = (*frame).max_inverse_inertia;
    }
}
