// Accessors for a manifold, whose first point is in `manifolds` and the others in `extra_points`. Both are stored
// in columns, so that neighbouring threads read neighbouring memory and a kernel moves only the fields that it uses.

import package::common::bindings::{COHESION, MULTI_POINT, PARTS, extra_points, impact_friction_entry, lists, manifolds};
import package::common::maths::tangent_of;
import package::constants::{BLOCK, BONDED, COLOUR_BITS, COUNT_BITS, COUNT_SHIFT, REPORT_BITS, REPORT_SHIFT};
import package::layout::ManifoldHeader;

struct Point {
    anchor: vec3f,
    separation: f32,
    impulse: f32,
    built_separation: f32,
}

fn colour_of(state: u32) -> u32 {
    return state & COLOUR_BITS;
}

fn point_count(state: u32) -> u32 {
    return (state >> COUNT_SHIFT) & COUNT_BITS;
}

fn report_of(state: u32) -> u32 {
    return (state >> REPORT_SHIFT) & REPORT_BITS;
}

fn has_extra_points(state: u32) -> bool {
    return MULTI_POINT && point_count(state) > 1u;
}

fn is_bonded(state: u32) -> bool {
    return COHESION && (state & BONDED) != 0u;
}

fn header_of(index: u32) -> ManifoldHeader { return manifolds[index / BLOCK].headers[index % BLOCK]; }
fn state_of(index: u32) -> u32 { return manifolds[index / BLOCK].headers[index % BLOCK].state; }
fn friction_of(index: u32) -> f32 { return manifolds[index / BLOCK].anchor_friction[index % BLOCK].friction; }
fn normal_of(index: u32) -> vec3f { return manifolds[index / BLOCK].normals[index % BLOCK].vector; }
fn offset_of(index: u32) -> vec3f { return manifolds[index / BLOCK].offsets[index % BLOCK].offset; }
fn total_impulse_of(index: u32) -> f32 { return manifolds[index / BLOCK].offsets[index % BLOCK].total_impulse; }
fn friction_impulse_of(index: u32) -> vec3f { return manifolds[index / BLOCK].impulses[index % BLOCK].friction; }
fn twist_impulse_of(index: u32) -> f32 { return extra_points[index / BLOCK].impulses[index % BLOCK].twist; }
fn centre_of(index: u32) -> vec3f { return extra_points[index / BLOCK].centres[index % BLOCK].xyz; }
fn rotation_a_of(index: u32) -> vec4f { return extra_points[index / BLOCK].rotations_a[index % BLOCK]; }
fn rotation_b_of(index: u32) -> vec4f { return extra_points[index / BLOCK].rotations_b[index % BLOCK]; }

fn set_header(index: u32, value: ManifoldHeader) { manifolds[index / BLOCK].headers[index % BLOCK] = value; }
fn set_slop(index: u32, value: f32) { manifolds[index / BLOCK].headers[index % BLOCK].slop = value; }
fn set_state(index: u32, value: u32) { manifolds[index / BLOCK].headers[index % BLOCK].state = value; }
fn set_friction(index: u32, value: f32) { manifolds[index / BLOCK].anchor_friction[index % BLOCK].friction = value; }
fn set_normal(index: u32, value: vec3f) { manifolds[index / BLOCK].normals[index % BLOCK].vector = value; }
fn set_offset(index: u32, value: vec3f) { manifolds[index / BLOCK].offsets[index % BLOCK].offset = value; }
fn set_total_impulse(index: u32, value: f32) { manifolds[index / BLOCK].offsets[index % BLOCK].total_impulse = value; }
fn set_friction_impulse(index: u32, value: vec3f) { manifolds[index / BLOCK].impulses[index % BLOCK].friction = value; }
fn set_twist_impulse(index: u32, value: f32) { extra_points[index / BLOCK].impulses[index % BLOCK].twist = value; }
fn set_centre(index: u32, value: vec3f) { extra_points[index / BLOCK].centres[index % BLOCK] = vec4f(value, 0.0); }
fn set_rotation_a(index: u32, value: vec4f) { extra_points[index / BLOCK].rotations_a[index % BLOCK] = value; }
fn set_rotation_b(index: u32, value: vec4f) { extra_points[index / BLOCK].rotations_b[index % BLOCK] = value; }

fn parts_of(index: u32) -> vec2u {
    if !PARTS {
        return vec2u(0);
    }
    let notes = &manifolds[index / BLOCK].impact_parts[index % BLOCK];
    return vec2u((*notes).part_a, (*notes).part_b);
}

fn set_parts(index: u32, parts: vec2u) {
    manifolds[index / BLOCK].impact_parts[index % BLOCK].part_a = parts.x;
    manifolds[index / BLOCK].impact_parts[index % BLOCK].part_b = parts.y;
}

// A pair with a composite in it has one contact slot for the whole, with no points, and one for each pair of parts.
fn is_of_parts(index: u32) -> bool {
    return any(parts_of(index) != vec2u(0));
}

fn has_earlier_parts(one: u32, other: u32) -> bool {
    let earlier = parts_of(one) < parts_of(other);
    return select(earlier.x, earlier.y, parts_of(one).x == parts_of(other).x);
}

fn load_point(index: u32, k: u32) -> Point {
    if MULTI_POINT && k > 0u {
        return other_point(index, k - 1u);
    }
    return first_point(index, true);
}

fn deepest_point(index: u32, state: u32) -> Point {
    var deepest = load_point(index, 0u);
    for (var k = 1u; k < point_count(state); k++) {
        if load_point(index, k).separation < deepest.separation {
            deepest = load_point(index, k);
        }
    }
    return deepest;
}

// The sum of the normal impulses of a manifold's points.
fn load_of(index: u32, state: u32) -> f32 {
    var load = first_point(index, false).impulse;
    if has_extra_points(state) {
        let others =
            vec3f(other_point(index, 0u).impulse, other_point(index, 1u).impulse, other_point(index, 2u).impulse);
        load += dot(select(vec3f(0), others, vec3u(1, 2, 3) < vec3u(point_count(state))), vec3f(1));
    }
    return select(0.0, load, point_count(state) > 0u);
}

// The anchor is in a column of its own, which a row with no angular terms need not load.
fn first_point(index: u32, with_anchor: bool) -> Point {
    let block = &manifolds[index / BLOCK];
    let i = index % BLOCK;
    var anchor = vec3f(0);
    if with_anchor {
        anchor = (*block).anchor_friction[i].anchor;
    }
    let notes = (*block).impact_parts[i];
    let separation = (*block).normals[i].separation;
    return Point(anchor, separation, (*block).impulses[i].impulse, notes.built_separation);
}

fn other_point(index: u32, other: u32) -> Point {
    let block = &extra_points[index / BLOCK];
    let i = index % BLOCK;
    return Point(
        (*block).anchors[other][i].vector,
        (*block).anchors[other][i].separation,
        (*block).impulses[i].values[other],
        (*block).built_separations[i].values[other],
    );
}

fn set_first_impulse(index: u32, value: f32) {
    manifolds[index / BLOCK].impulses[index % BLOCK].impulse = value;
}

fn set_other_impulse(index: u32, other: u32, value: f32) {
    extra_points[index / BLOCK].impulses[index % BLOCK].values[other] = value;
}

fn set_separation(index: u32, k: u32, separation: f32) {
    if MULTI_POINT && k > 0u {
        extra_points[index / BLOCK].anchors[k - 1u][index % BLOCK].separation = separation;
    } else {
        manifolds[index / BLOCK].normals[index % BLOCK].separation = separation;
    }
}

fn store_point(index: u32, k: u32, point: Point) {
    let i = index % BLOCK;
    set_separation(index, k, point.separation);
    if MULTI_POINT && k > 0u {
        extra_points[index / BLOCK].anchors[k - 1u][i].vector = point.anchor;
        extra_points[index / BLOCK].built_separations[i].values[k - 1u] = point.built_separation;
        set_other_impulse(index, k - 1u, point.impulse);
    } else {
        manifolds[index / BLOCK].anchor_friction[i].anchor = point.anchor;
        manifolds[index / BLOCK].impact_parts[i].built_separation = point.built_separation;
        set_first_impulse(index, point.impulse);
    }
}

// The impulses of the impacts in this collision pass, which count while the manifold is `IMPACTED`. None of them is
// kept for warm starting.
fn impact_impulse_of(index: u32, k: u32) -> f32 {
    if MULTI_POINT && k > 0u {
        return extra_points[index / BLOCK].impact_impulses[index % BLOCK].values[k - 1u];
    }
    return manifolds[index / BLOCK].impact_parts[index % BLOCK].impact_impulse;
}

fn set_impact_impulse(index: u32, k: u32, value: f32) {
    if MULTI_POINT && k > 0u {
        extra_points[index / BLOCK].impact_impulses[index % BLOCK].values[k - 1u] = value;
    } else {
        manifolds[index / BLOCK].impact_parts[index % BLOCK].impact_impulse = value;
    }
}

// A force model has no impact solver, and keeps the overlap from which a penalty contact stiffens in its place.
fn stiffening_onset_of(index: u32) -> f32 { return impact_impulse_of(index, 0u); }
fn set_stiffening_onset(index: u32, value: f32) { set_impact_impulse(index, 0u, value); }

fn impact_twist_of(index: u32) -> f32 { return extra_points[index / BLOCK].impact_impulses[index % BLOCK].twist; }

fn set_impact_twist(index: u32, value: f32) {
    extra_points[index / BLOCK].impact_impulses[index % BLOCK].twist = value;
}

fn tangents_of(index: u32) -> mat2x3f {
    let tangent = tangent_of(normal_of(index));
    return mat2x3f(tangent, cross(normal_of(index), tangent));
}

fn impact_friction_of(index: u32) -> vec3f {
    let words = vec2u(lists[impact_friction_entry(index, 0u)], lists[impact_friction_entry(index, 1u)]);
    return tangents_of(index) * bitcast<vec2f>(words);
}

fn set_impact_friction(index: u32, value: vec3f) {
    let words = bitcast<vec2u>(value * tangents_of(index));
    lists[impact_friction_entry(index, 0u)] = words.x;
    lists[impact_friction_entry(index, 1u)] = words.y;
}

// The motion of a point of b relative to the same point of a, v_b + ω_b × r_b − v_a − ω_a × r_a. `anchor` is r_a, and
// `offset` is from the centre of a to that of b. The same formula serves velocities and small displacements.
fn relative_motion(
    linear_a: vec3f, angular_a: vec3f, linear_b: vec3f, angular_b: vec3f, anchor: vec3f, offset: vec3f,
) -> vec3f {
    return linear_b + cross(angular_b, anchor - offset) - linear_a - cross(angular_a, anchor);
}
