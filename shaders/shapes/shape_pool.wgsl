// Reads a body's shape. Hulls and composites are in the shape pool: the buffer `shapes` of 16-byte cells, which the
// host's `ShapePool` lays out.

import package::common::bindings::{CONVEX, PARTS, bodies, shapes, solver_bodies};
import package::common::maths::{compose, conjugate, largest, rotate, unit_or};
import package::constants::{
    BOX, COMPOSITE, CYLINDER, FULL_TURN, HEADER_CELLS, HULL, KIND_BITS, PLACE_SHIFT, SPHERE, TRIANGLE,
};

fn kind_of(shape: u32) -> u32 { return shape & KIND_BITS; }
fn first_cell(shape: u32) -> u32 { return shape >> PLACE_SHIFT; }
fn floats_at(cell: u32) -> vec4f { return bitcast<vec4f>(shapes[cell]); }
fn vector_at(cell: u32) -> vec3f { return bitcast<vec3f>(shapes[cell].xyz); }
fn is_composite(shape: u32) -> bool { return PARTS && kind_of(shape) == COMPOSITE; }

// The centre of a shape's local AABB, in the body's axes.
fn middle_of(shape: u32) -> vec3f {
    if !is_composite(shape) {
        return vec3f(0);
    }
    return vector_at(first_cell(shape) + 2u);
}

// The number of parts, or 0 if the shape is not a composite.
fn part_count(shape: u32) -> u32 {
    if !is_composite(shape) {
        return 0u;
    }
    return shapes[first_cell(shape) + 3u].x;
}

fn kind_of_part(shape: u32, part: u32) -> u32 {
    if !PARTS || part == 0u {
        return kind_of(shape);
    }
    return shapes[first_cell(shape) + HEADER_CELLS + part - 1u].w;
}

fn volume_of(slot: u32) -> f32 {
    let shape = bodies[slot].shape;
    let half = bodies[slot].half_extents;
    if CONVEX && (kind_of(shape) == HULL || kind_of(shape) == COMPOSITE) {
        return floats_at(first_cell(shape)).w;
    }
    // A sphere is a capsule with no length between its ends.
    let length = 2.0 * half.y - select(2.0 / 3.0 * half.x, 0.0, shape == CYLINDER);
    return select(0.5 * FULL_TURN * half.x * half.x * length, 8.0 * half.x * half.y * half.z, shape == BOX);
}

// A body's shape, orientation and velocities.
struct Collider {
    shape: u32,
    half_extents: vec3f,
    radius: f32,
    rotation: vec4f,
    velocity: vec3f,
    angular_velocity: vec3f,
}

// A body's shape and orientation, with no velocities.
fn still_collider(slot: u32) -> Collider {
    let radius = bodies[slot].radius;
    var collider = Collider(bodies[slot].shape, vec3f(radius), radius, vec4f(0, 0, 0, 1), vec3f(0), vec3f(0));
    // A sphere's orientation does not affect its contacts.
    if collider.shape != SPHERE {
        collider.half_extents = bodies[slot].half_extents;
        collider.rotation = bodies[slot].rotation;
    }
    return collider;
}

fn load_collider(slot: u32) -> Collider {
    var collider = still_collider(slot);
    collider.velocity = solver_bodies[slot].velocity;
    if collider.shape != SPHERE {
        collider.angular_velocity = solver_bodies[slot].angular_velocity;
    }
    return collider;
}

// A convex body, or one part of a composite.
struct Convex {
    kind: u32,
    centre: vec3f,
    rotation: vec4f,
    half_extents: vec3f,
    // A hull's first cell.
    hull: u32,
    // A triangle's vertices, relative to `centre` and in local axes.
    corners: mat3x3f,
}

// Places one part of a body whose centre is at `centre`. Part 0 is the whole body.
fn convex_of(body: Collider, part: u32, centre: vec3f) -> Convex {
    let first = first_cell(body.shape);
    var convex = Convex(kind_of(body.shape), centre, body.rotation, body.half_extents, first + HEADER_CELLS, mat3x3f());
    if PARTS && part != 0u {
        let entry = shapes[first + HEADER_CELLS + part - 1u];
        var place = vector_at(first + entry.x);
        convex.kind = entry.w;
        if entry.w == TRIANGLE {
            let corners = mat3x3f(place, vector_at(first + entry.y), vector_at(first + entry.z));
            place += ((corners[1] - place) + (corners[2] - place)) / 3.0;
            convex.corners = corners - mat3x3f(place, place, place);
            convex.half_extents = max(abs(convex.corners[0]), max(abs(convex.corners[1]), abs(convex.corners[2])));
        } else {
            convex.rotation = compose(body.rotation, floats_at(first + entry.x + 1u));
            convex.half_extents = vector_at(first + entry.x + 2u);
            convex.hull = first + entry.y;
        }
        // Summed in the body's axes, so that the rounding of a far centre is the same for all its parts.
        convex.centre = rotate(body.rotation, place + rotate(conjugate(body.rotation), centre));
    }
    return convex;
}

fn triangle_normal(corners: mat3x3f) -> vec3f {
    return unit_or(cross(corners[1] - corners[0], corners[2] - corners[0]), vec3f(0, 1, 0));
}

// The radius of the largest sphere about the shape's centre that fits within it.
fn inner_radius(convex: Convex) -> f32 {
    if CONVEX && convex.kind == HULL {
        return floats_at(convex.hull).z;
    }
    return -largest(-convex.half_extents);
}

struct Hull {
    vertices: u32,
    vertex_count: u32,
    // The first cell of the faces. Each face has two cells: its plane, and where its corners are.
    faces: u32,
    face_count: u32,
}

fn hull_at(cell: u32) -> Hull {
    let counts = shapes[cell].xy;
    return Hull(cell + 1u, counts.x, cell + 1u + counts.x, counts.y);
}

fn face_plane(hull: Hull, face: u32) -> vec4f { return floats_at(hull.faces + 2u * face); }

// The index of the face's first corner, and its number of corners.
fn face_corners(hull: Hull, face: u32) -> vec2u { return shapes[hull.faces + 2u * face + 1u].xy; }

// A face's corners are stored as vertex indices, one byte each.
fn hull_corner(hull: Hull, corner: u32) -> vec3f {
    let cell = shapes[hull.faces + 2u * hull.face_count + corner / 16u];
    let word = dot(cell, vec4u(vec4u(0, 1, 2, 3) == vec4u(corner / 4u % 4u)));
    return vector_at(hull.vertices + ((word >> (8u * (corner % 4u))) & 255u));
}
