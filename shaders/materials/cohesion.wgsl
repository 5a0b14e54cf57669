// Combines the cohesion of a pair's materials, for the laws of `dem/cohesion.wgsl` and `dem/bonds.wgsl`:
//
//   work of adhesion = √(w_a w_b), unless it was measured for the pair
//   a bridge's volume = the mean of the two bodies', by which their surface tensions and contact angles are weighted
//   a bond has the smaller of each value, and needs both bodies to have one
//
// The results follow the pair's other combined materials.

import package::broadphase::pair_table::key_of;
import package::common::bindings::{COHESION, args, bodies, is_contact_slot, materials};
import package::common::manifold::state_of;
import package::common::maths::rotation_by;
import package::common::threads::{Thread, first_item};
import package::constants::{
    ADHESION_REACH, DYNAMIC, FULL_TURN, HUGE, IN_NEIGHBOUR_LIST, JKR_LEAST_OVERLAP, MATERIAL_COLUMNS, MAX_BOND_STRAIN,
    SHEAR_COEFFICIENT, USES_EXTRA_POINTS, WORKGROUP,
};
import package::layout::Material;
import package::materials::combine::{
    curvature_of, material_vector, measured_between, measured_or, normal_law_of, set_material_vector,
};

const ADHESION_VECTOR: u32 = MATERIAL_COLUMNS;
const BRIDGE_VECTOR: u32 = MATERIAL_COLUMNS + 1u;
const FIRST_BOND_VECTOR: u32 = MATERIAL_COLUMNS + 2u;

// The gap at which a liquid bridge ruptures: (1 + θ / 2) V^⅓ (Lian et al. 1993).
fn rupture_distance(volume: f32, contact_angle: f32) -> f32 {
    return select(0.0, (1.0 + 0.5 * contact_angle) * pow(max(volume, 1e-30), 1.0 / 3.0), volume > 0.0);
}

// No pair coheres across a wider gap than the sum of its bodies' reaches.
fn cohesion_reach_of(slot: u32) -> f32 {
    let material = &materials[slot];
    let strain = min((*material).tensile_strength / max((*material).bond_modulus, 1.0), MAX_BOND_STRAIN);
    let solid = max(ADHESION_REACH, (*material).bond_gap + strain) * bodies[slot].width;
    let liquid = rupture_distance((*material).liquid_volume, (*material).contact_angle);
    return max(select(0.0, solid, (bodies[slot].flags & DYNAMIC) != 0u), liquid);
}

fn can_bond(a: u32, b: u32) -> bool {
    return COHESION && min(materials[a].bond_modulus, materials[b].bond_modulus) > 0.0;
}

// JKR's δ₀, its pull-off force, and the gap at which it lets go. `stiffness` is Hertz's 4/3 E* √R.
fn combined_adhesion(a: u32, work: f32, radius: f32, stiffness: f32) -> vec3f {
    let pull_off = 0.75 * FULL_TURN * work * radius;
    let overlap = select(0.0, pow(max(4.0 * pull_off / stiffness, 1e-30), 2.0 / 3.0), work > 0.0);
    return vec3f(overlap, pull_off, min(-JKR_LEAST_OVERLAP * overlap, ADHESION_REACH * bodies[a].width));
}

// A bridge's force at contact, the √(R / V) that scales its gap, and its rupture distance. Its R is twice the pair's.
fn combined_bridge(a: Material, b: Material, radius: f32) -> vec3f {
    let volumes = vec2f(a.liquid_volume, b.liquid_volume);
    let volume = 0.5 * (volumes.x + volumes.y);
    if volume == 0.0 {
        return vec3f(0);
    }
    let weights = volumes / (2.0 * volume);
    let angle = dot(weights, vec2f(a.contact_angle, b.contact_angle));
    let tension = dot(weights, vec2f(a.surface_tension, b.surface_tension));
    let force = FULL_TURN * 2.0 * radius * tension * rotation_by(vec3f(2.0 * angle, 0, 0)).w;
    return vec3f(max(force, 0.0), sqrt(2.0 * radius / volume), rupture_distance(volume, angle));
}

struct BondLaw {
    // The stiffnesses against stretching, shearing and bending.
    axial: f32,
    shear: f32,
    bending: f32,
    twisting: f32,
    radius: f32,
    // The bond breaks at this gap, if it has not before.
    range: f32,
    tensile_strength: f32,
    shear_strength: f32,
    // In the first substep of the DEM batch a bond forms across a gap up to this. It is negative if none is to form.
    forming_gap: f32,
}

// A bond is a round Timoshenko beam of length L between the spheres' centres, with the shear coefficient κ:
//
//   axial = E A / L,   1 / shear = L³ / (12 E I) + L / (κ G A),   bending = E I / L,   twisting = 2 G I / L
//
// A flat wall stands for the sphere's mirror image.
fn combined_bond(slots: vec2u, a: Material, b: Material, curvatures: vec2f) -> BondLaw {
    if !can_bond(slots.x, slots.y) {
        return BondLaw(0, 0, 0, 0, 0, 0, 0, 0, -1);
    }
    let radii = 1.0 / select(curvatures.yx, curvatures, curvatures > vec2f(0));
    let length = radii.x + radii.y;
    let radius = min(a.bond_radius, b.bond_radius) * min(radii.x, radii.y);
    let modulus = min(a.bond_modulus, b.bond_modulus);
    let shear_share = min(a.bond_shear_modulus, b.bond_shear_modulus) / modulus;
    let axial = 0.5 * FULL_TURN * radius * radius * modulus / length;
    let bending = 0.25 * axial * radius * radius;
    let shear = axial / (length * length / (3.0 * radius * radius) + 1.0 / (SHEAR_COEFFICIENT * shear_share));
    let forming_gap = min(a.bond_gap, b.bond_gap) * min(radii.x, radii.y);
    return BondLaw(
        axial, shear, bending, 2.0 * shear_share * bending, radius,
        cohesion_reach_of(slots.x) + cohesion_reach_of(slots.y),
        min(a.tensile_strength, b.tensile_strength), min(a.shear_strength, b.shear_strength),
        select(-1.0, forming_gap, (a.is_bonding | b.is_bonding) != 0u),
    );
}

fn set_bond_law(index: u32, law: BondLaw) {
    set_material_vector(index, FIRST_BOND_VECTOR, vec3f(law.axial, law.shear, law.bending));
    set_material_vector(index, FIRST_BOND_VECTOR + 1u, vec3f(law.twisting, law.radius, law.range));
    let limits = vec3f(law.tensile_strength, law.shear_strength, law.forming_gap);
    set_material_vector(index, FIRST_BOND_VECTOR + 2u, limits);
}

fn bond_law_of(index: u32) -> BondLaw {
    let stiff = material_vector(index, FIRST_BOND_VECTOR);
    let sizes = material_vector(index, FIRST_BOND_VECTOR + 1u);
    let limits = material_vector(index, FIRST_BOND_VECTOR + 2u);
    return BondLaw(stiff.x, stiff.y, stiff.z, sizes.x, sizes.y, sizes.z, limits.x, limits.y, limits.z);
}

// The gap below which a bond forms in this substep.
fn forming_range(index: u32) -> f32 {
    let gap = bond_law_of(index).forming_gap;
    return select(-HUGE, gap, gap >= 0.0 && args.item == 0u);
}

// Runs after `combine_materials`. A pair with no sphere has no cohesion.
@compute @workgroup_size(WORKGROUP)
fn combine_cohesion(thread: Thread) {
    let index = first_item(thread);
    if !is_contact_slot(index) || (state_of(index) & (IN_NEIGHBOUR_LIST | USES_EXTRA_POINTS)) != IN_NEIGHBOUR_LIST {
        return;
    }
    let key = key_of(index);
    let a = materials[key.x];
    let b = materials[key.y];
    let curvatures = vec2f(curvature_of(key.x, key.z, true), curvature_of(key.y, key.w, true));
    let radius = 1.0 / (curvatures.x + curvatures.y);
    let mixed = sqrt(a.adhesion_energy * b.adhesion_energy);
    let work = measured_or(measured_between(a.number, b.number).adhesion_energy, mixed);
    set_material_vector(index, ADHESION_VECTOR, combined_adhesion(key.x, work, radius, normal_law_of(index).stiffness));
    set_material_vector(index, BRIDGE_VECTOR, combined_bridge(a, b, radius));
    set_bond_law(index, combined_bond(key.xy, a, b, curvatures));
}
