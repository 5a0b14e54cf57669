// Combines the two materials of a pair. A value that was measured for the two takes the place of its mixing rule:
//
//   friction = √(μ_a μ_b),   rolling friction = the larger,   restitution = the smaller
//   1/R = 1/R_a + 1/R_b,   1/E* = Σ (1 − ν²) / E,   1/G* = Σ (2 − ν) / G
//
// Only worlds with `params.combines_materials` have room for the result, behind the page's lists. It is worked out
// afresh in each step or DEM batch, so only the load of rolling friction is state.

import package::broadphase::pair_table::key_of;
import package::common::bindings::{
    EXTENDED_FRICTION, PARTS, all_is_still, bodies, is_contact_slot, lists, material_pairs, materials, params,
};
import package::common::manifold::{
    friction_of, is_bonded, point_count, set_friction, set_friction_impulse, set_slop, set_stiffening_onset, state_of,
};
import package::common::threads::{Thread, first_item};
import package::constants::{
    CONSTRAINT, CYLINDER, DECAY_CURVE, DECAY_SLOPE, DYNAMIC, FIRST_MATERIAL_LIST, HERTZ, HERTZ_DECAY, IN_NEIGHBOUR_LIST,
    IN_USE, PENALTY_DECAY, ROLLING_VECTOR, SPHERE, USES_EXTRA_POINTS, WORKGROUP,
};
import package::layout::MaterialPair;
import package::shapes::shape_pool::{convex_of, inner_radius, part_count, still_collider};

struct NormalLaw {
    // The restitution, or in a force model the damping ratio that delivers it.
    restitution_or_damping: f32,
    // Hertz's 4/3 E* √R, and the ratio 4 G* / E* of Mindlin's tangential stiffness to the normal one.
    stiffness: f32,
    shear: f32,
}

struct FrictionCoefficients {
    static_friction: f32,
    sliding: f32,
    // The coefficient of rolling friction times the effective radius R.
    rolling: f32,
}

fn material_entry(index: u32, vector: u32) -> u32 {
    return (FIRST_MATERIAL_LIST + 3u * vector) * params.capacity + index;
}

fn material_vector(index: u32, vector: u32) -> vec3f {
    let entry = material_entry(index, vector);
    return bitcast<vec3f>(vec3u(lists[entry], lists[entry + params.capacity], lists[entry + 2u * params.capacity]));
}

fn set_material_vector(index: u32, vector: u32, value: vec3f) {
    let entry = material_entry(index, vector);
    lists[entry] = bitcast<u32>(value.x);
    lists[entry + params.capacity] = bitcast<u32>(value.y);
    lists[entry + 2u * params.capacity] = bitcast<u32>(value.z);
}

fn normal_law_of(index: u32) -> NormalLaw {
    let vector = material_vector(index, 0u);
    return NormalLaw(vector.x, vector.y, vector.z);
}

fn friction_coefficients_of(index: u32) -> FrictionCoefficients {
    if !EXTENDED_FRICTION {
        return FrictionCoefficients(friction_of(index), friction_of(index), 0.0);
    }
    let vector = material_vector(index, 1u);
    return FrictionCoefficients(vector.x, vector.y, vector.z);
}

fn rolling_load_of(index: u32) -> vec3f {
    return material_vector(index, ROLLING_VECTOR);
}

fn set_rolling_load(index: u32, value: vec3f) {
    if EXTENDED_FRICTION {
        set_material_vector(index, ROLLING_VECTOR, value);
    }
}

fn restitution_of(index: u32, a: u32, b: u32) -> f32 {
    if params.combines_materials != 0u {
        return normal_law_of(index).restitution_or_damping;
    }
    return min(bodies[a].restitution, bodies[b].restitution);
}

// A binary search of the measured pairs. A value that was not measured is negative.
fn measured_between(one: u32, other: u32) -> MaterialPair {
    let key = vec2u(min(one, other), max(one, other));
    var range = vec2u(0, select(0u, params.material_pair_count, key.x != 0u));
    while range.x < range.y {
        let middle = (range.x + range.y) / 2u;
        let pair = material_pairs[middle];
        if pair.low == key.x && pair.high == key.y {
            return pair;
        }
        let is_earlier = pair.low < key.x || (pair.low == key.x && pair.high < key.y);
        range = select(vec2u(range.x, middle), vec2u(middle + 1u, range.y), is_earlier);
    }
    return MaterialPair(0, 0, -1, -1, -1, -1, -1);
}

fn measured_or(measured: f32, mixed: f32) -> f32 {
    return select(mixed, measured, measured >= 0.0);
}

// 1 / R for one body. A wall counts as flat unless it is a sphere. Static geometry is a wall, and so is whatever a
// sphere meets in Hertz contact.
fn curvature_of(slot: u32, part: u32, is_hertz: bool) -> f32 {
    // An outdated contact slot may name a part that its body no longer has. Its material is never used.
    if PARTS && part > part_count(bodies[slot].shape) {
        return 0.0;
    }
    let convex = convex_of(still_collider(slot), part, vec3f(0));
    if convex.kind != SPHERE && (is_hertz || (bodies[slot].flags & DYNAMIC) == 0u) {
        return 0.0;
    }
    return 1.0 / select(inner_radius(convex), convex.half_extents.x, convex.kind == CYLINDER);
}

// ζ = d exp(a + b d + c d²), with d = −ln(restitution): a fit to the impacts of a contact that never pulls. A
// restitution of 0 stands for critical damping.
fn damping_ratio(restitution: f32, is_hertz: bool) -> f32 {
    let decay = max(-log(max(restitution, 1e-3)), 0.0);
    let terms = select(PENALTY_DECAY, HERTZ_DECAY, is_hertz) + decay * (DECAY_SLOPE + decay * DECAY_CURVE);
    return select(decay * exp(terms), 1.0, restitution == 0.0);
}

fn combine_pair_materials(index: u32) {
    let key = key_of(index);
    let a = materials[key.x];
    let b = materials[key.y];
    let measured = measured_between(a.number, b.number);
    let is_hertz = params.model == HERTZ && (state_of(index) & USES_EXTRA_POINTS) == 0u;
    let radius = 1.0 / max(curvature_of(key.x, key.z, is_hertz) + curvature_of(key.y, key.w, is_hertz), 1e-9);

    let own = vec2f(bodies[key.x].friction, bodies[key.y].friction);
    let static_friction = max(own, vec2f(a.static_friction, b.static_friction));
    let sliding = measured_or(measured.friction, sqrt(own.x * own.y));
    let pair_static = measured_or(
        measured.static_friction,
        measured_or(measured.friction, sqrt(static_friction.x * static_friction.y)),
    );
    let rolling = measured_or(measured.rolling_friction, max(a.rolling_friction, b.rolling_friction));
    set_friction(index, sliding);
    if EXTENDED_FRICTION {
        set_material_vector(index, 1u, vec3f(max(pair_static, sliding), sliding, rolling * radius));
    }
    if (rolling == 0.0 && !is_bonded(state_of(index))) || point_count(state_of(index)) == 0u {
        set_rolling_load(index, vec3f(0));
    }

    let restitution = measured_or(measured.restitution, min(bodies[key.x].restitution, bodies[key.y].restitution));
    let restitution_or_damping = select(damping_ratio(restitution, is_hertz), restitution, params.model == CONSTRAINT);
    let compliance = max(vec2f(a.compliance + b.compliance, a.shear_compliance + b.shear_compliance), vec2f(1e-20));
    let stiffness = 4.0 / 3.0 * sqrt(radius) / compliance.x;
    set_material_vector(index, 0u, vec3f(restitution_or_damping, stiffness, 4.0 * compliance.x / compliance.y));
}

// Runs before the constraint solver's narrowphase, or once a force model has built its neighbour list.
@compute @workgroup_size(WORKGROUP)
fn combine_materials(thread: Thread) {
    let index = first_item(thread);
    if all_is_still() || !is_contact_slot(index) {
        return;
    }
    let state = state_of(index);
    if (state & select(IN_NEIGHBOUR_LIST, IN_USE, params.model == CONSTRAINT)) != 0u {
        combine_pair_materials(index);
        if point_count(state) == 0u {
            set_friction_impulse(index, vec3f(0));
        }
        if point_count(state) == 0u && params.model != CONSTRAINT {
            set_slop(index, 0.0);
            set_stiffening_onset(index, 0.0);
        }
    }
}
