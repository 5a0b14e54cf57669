// The elastic force F_e along a contact's normal, from its overlap δ:
//
//   Hertz:     F_e = 4/3 E* √R δ^1.5,   k = dF_e/dδ = 2 E* √(R δ)
//   penalty:   F_e = k₀ δ,              k₀ = m ω₀², unless the settings give it
//
// `cohesion.wgsl` has the laws that attract. Two walls have no curvature, so under Hertz they meet by the penalty law.
//
// Stiffening. With automatic substeps, a penalty contact stiffens past an onset δ₁, so that it bears any load:
//
//   g = exp(δ / δ₁ − 1),   F_e = k₀ δ₁ g²,   k = k₀ g²
//
// This k is F_e² / 2U for the stored energy U, with which a dashpot of 2 ζ √(k m) gives a linear spring's restitution.
// The growth g has a cap, past which the force is linear again. The world's substeps follow the stiffest contact.
//
// Relaxation. A contact that began deep has a rest overlap (`new_contacts.wgsl`), which bears no force and is kept in
// its slop. That shrinks slowly, so the bodies are parted with next to no speed.

import package::common::bindings::{COHESION, DYNAMIC_WALLS, IS_HERTZ, bodies, counters, params};
import package::common::manifold::{colour_of, set_slop, set_stiffening_onset, stiffening_onset_of};
import package::constants::{
    DEFAULT_PENETRATION, DOUBLE_SUBSTEPS, HALVE_SUBSTEPS, HALVING_PHASE, HUGE, KEEP_SUBSTEPS, LN_2,
    MAX_RELAXATION_WEIGHTS, MIN_DEPTH, ONSET_REST_SPEED, RELAXATION_SPEED, STATIC_CONTACT, STIFFENING_ONSET,
    USES_EXTRA_POINTS,
};
import package::dem::clock::{ends_step, stop_after_this_substep};
import package::dem::cohesion::{bridge_force, jkr_root};
import package::layout::ManifoldHeader;
import package::materials::cohesion::ADHESION_VECTOR;
import package::materials::combine::{material_vector, normal_law_of};

struct ContactLaw {
    damping_ratio: f32,
    // As in `NormalLaw`.
    stiffness: f32,
    shear: f32,
    is_hertz: bool,
    rest_overlap: f32,
    // δ₁, or 0 if the contact does not stiffen.
    onset: f32,
    // JKR's δ₀ and pull-off force, which are 0 beyond its range.
    adhesion_overlap: f32,
    pull_off: f32,
    bridge_force: f32,
}

struct Deflection {
    stiffness: f32,
    // F_e / k.
    length: f32,
    // a² / R for a contact of radius a, which for Hertz is the overlap.
    depth: f32,
}

fn stiffens() -> bool {
    return !IS_HERTZ && params.max_dem_doublings != 0u;
}

// The width of a pair's thinner dynamic body.
fn grain_width(head: ManifoldHeader) -> f32 {
    return min(bodies[head.a].width, select(bodies[head.b].width, HUGE, colour_of(head.state) == STATIC_CONTACT));
}

// An impact at the speed v goes no deeper than v / ω₀, so δ₁ rises to that and only a load stiffens the contact. While
// δ ≤ δ₁ the onset can move without changing the force. Past it, a fall does work on the bodies, which would feed
// a bounce, so it falls only at rest and slowly.
fn next_onset(index: u32, head: ManifoldHeader, overlap: f32, approach: f32) -> f32 {
    let width = grain_width(head);
    let least = STIFFENING_ONSET * width;
    let stored = stiffening_onset_of(index);
    let onset = select(stored, max(overlap, least), stored == 0.0);
    if overlap > onset {
        let slow = ONSET_REST_SPEED * relaxation_step(width);
        let fall = select(0.0, 0.25 * slow * onset / overlap, abs(approach) * params.substep < slow);
        return max(onset - fall, least);
    }
    let impact = min(approach / params.penalty_frequency, DEFAULT_PENETRATION * width);
    return select(max(overlap, least), max(onset, impact), approach > 0.0);
}

// `overlap` and `approach` are those of the deepest point.
fn contact_law_of(index: u32, head: ManifoldHeader, overlap: f32, approach: f32) -> ContactLaw {
    let normal = normal_law_of(index);
    let is_hertz = IS_HERTZ && (!DYNAMIC_WALLS || (head.state & USES_EXTRA_POINTS) == 0u);
    let rest_overlap = clamp(overlap, 0.0, max(head.slop, 0.0));
    var law =
        ContactLaw(normal.restitution_or_damping, normal.stiffness, normal.shear, is_hertz, rest_overlap, 0, 0, 0, 0);
    if stiffens() {
        law.onset = next_onset(index, head, overlap - rest_overlap, approach);
    }
    if COHESION && is_hertz {
        let adhesion = material_vector(index, ADHESION_VECTOR);
        law.adhesion_overlap = select(0.0, adhesion.x, -overlap < adhesion.z);
        law.pull_off = select(0.0, adhesion.y, -overlap < adhesion.z);
        law.bridge_force = bridge_force(index, -overlap);
    }
    return law;
}

// δ / δ₁ − 1, from 0 up to where the growth has its cap.
fn growth_exponent(law: ContactLaw, overlap: f32) -> f32 {
    return clamp(overlap / law.onset - 1.0, 0.0, LN_2 * (f32(params.max_dem_doublings) + 0.5));
}

// `overlap` includes the rest overlap.
fn deflection_at(law: ContactLaw, overlap: f32, inverse_effective_mass: f32) -> Deflection {
    let elastic = overlap - law.rest_overlap;
    if COHESION && law.pull_off > 0.0 {
        let x = jkr_root(elastic / law.adhesion_overlap);
        let depth = law.adhesion_overlap * (x * x) * (x * x);
        return Deflection(1.5 * law.stiffness * sqrt(depth), 2.0 / 3.0 * (depth - law.adhesion_overlap * x), depth);
    }
    let depth = max(elastic, MIN_DEPTH);
    if IS_HERTZ && law.is_hertz {
        return Deflection(1.5 * law.stiffness * sqrt(depth), 2.0 / 3.0 * depth, depth);
    }
    let by_mass = params.penalty_frequency * params.penalty_frequency / inverse_effective_mass;
    let stiffness = select(by_mass, params.stiffness, params.stiffness > 0.0);
    if stiffens() {
        let exponent = growth_exponent(law, depth);
        return Deflection(stiffness * exp(2.0 * exponent), depth - exponent * law.onset, depth);
    }
    return Deflection(stiffness, depth, depth);
}

// How far a rest overlap or an onset falls in a substep: a share of the speed √(g R).
fn relaxation_step(width: f32) -> f32 {
    return RELAXATION_SPEED * sqrt(0.5 * width * params.relaxation_gravity) * params.substep;
}

// Keeps the rest overlap and the onset for the next substep. `acceleration` is the normal force over the effective
// mass. A rest overlap waits while that is large, so a packing with no room stores no energy.
fn store_law(index: u32, head: ManifoldHeader, law: ContactLaw, acceleration: f32) {
    if head.slop != 0.0 {
        let is_free = acceleration < MAX_RELAXATION_WEIGHTS * params.relaxation_gravity;
        set_slop(index, max(law.rest_overlap - select(0.0, relaxation_step(grain_width(head)), is_free), 0.0));
    }
    if stiffens() {
        set_stiffening_onset(index, law.onset);
    }
}

// Asks for the substeps that a stiffened contact will need two substeps from now. Its body's z contacts together turn
// through √z ω h in a substep, with ω = √2 g ω₀, and that has to stay under a radian.
fn request_substeps(law: ContactLaw, overlap: f32, approach: f32, coordination: f32) {
    if !stiffens() {
        return;
    }
    let exponent = growth_exponent(law, overlap - law.rest_overlap + 2.0 * max(approach, 0.0) * params.substep);
    let phase = exp(exponent) * params.penalty_frequency * params.substep * sqrt(2.0 * max(coordination, 4.0));
    if exponent > 0.0 && phase > HALVING_PHASE {
        let request = select(select(0u, KEEP_SUBSTEPS, ends_step()), DOUBLE_SUBSTEPS, phase > 1.0);
        if atomicLoad(&counters.substep_request) < request {
            atomicMax(&counters.substep_request, request);
        }
    }
}

// Ends the DEM batch if the host has to double the substeps, or to halve them at the end of a step.
fn answer_substep_requests() {
    let request = atomicExchange(&counters.substep_request, 0u);
    let doubles = request == DOUBLE_SUBSTEPS && params.dem_doublings < params.max_dem_doublings;
    if doubles || (request == 0u && params.dem_doublings > 0u && ends_step()) {
        counters.substep_change = select(HALVE_SUBSTEPS, DOUBLE_SUBSTEPS, doubles);
        stop_after_this_substep();
    }
}
