// Small vector, quaternion and hash functions.

import package::constants::{FULL_TURN, TURN_DOUBLINGS};

fn rotate(q: vec4f, v: vec3f) -> vec3f {
    let t = 2.0 * cross(q.xyz, v);
    return v + q.w * t + cross(q.xyz, t);
}

fn conjugate(q: vec4f) -> vec4f {
    return vec4f(-q.xyz, q.w);
}

fn compose(p: vec4f, q: vec4f) -> vec4f {
    return vec4f(p.w * q.xyz + q.w * p.xyz + cross(p.xyz, q.xyz), p.w * q.w - dot(p.xyz, q.xyz));
}

// The rotation about a vector by its length. It uses the series of tan(angle / 2), because sine and cosine are too
// coarse on some devices.
fn rotation_by(turn: vec3f) -> vec4f {
    let part = turn / f32(1u << TURN_DOUBLINGS);
    let squared = min(dot(part, part), 100.0);
    var change = normalize(vec4f(part * (0.5 + squared * (1.0 / 24.0 + squared / 240.0)), 1.0));
    for (var i = 0u; i < TURN_DOUBLINGS; i++) {
        change = compose(change, change);
    }
    return change;
}

// The rotation after `time` at a constant angular velocity.
fn turned(rotation: vec4f, angular_velocity: vec3f, time: f32) -> vec4f {
    if all(angular_velocity == vec3f(0)) {
        return rotation;
    }
    return normalize(compose(rotation_by(angular_velocity * time), rotation));
}

fn axes_of(q: vec4f) -> mat3x3f {
    return mat3x3f(rotate(q, vec3f(1, 0, 0)), rotate(q, vec3f(0, 1, 0)), rotate(q, vec3f(0, 0, 1)));
}

// The half extents of the axis-aligned box around an oriented one.
fn aligned_extents(axes: mat3x3f, half_extents: vec3f) -> vec3f {
    return mat3x3f(abs(axes[0]), abs(axes[1]), abs(axes[2])) * half_extents;
}

fn largest(v: vec3f) -> f32 {
    return max(v.x, max(v.y, v.z));
}

fn median(v: vec3f) -> f32 {
    return largest(min(v, v.yzx));
}

// The unit axis of the largest component. Within `tolerance` the earlier axis wins, so rounding decides nothing.
fn largest_axis(v: vec3f, tolerance: f32) -> vec3f {
    let enough = largest(v) - tolerance;
    return select(select(vec3f(0, 0, 1), vec3f(0, 1, 0), v.y >= enough), vec3f(1, 0, 0), v.x >= enough);
}

fn sign_of(x: f32) -> f32 {
    return select(1.0, -1.0, x < 0.0);
}

fn signs_of(v: vec3f) -> vec3f {
    return select(vec3f(1), vec3f(-1), v < vec3f(0));
}

// Integer division, for a number below 100,000. It is done in f32 because few devices divide integers in hardware.
fn small_quotient(number: u32, divisor: u32) -> u32 {
    return u32((f32(number) + 0.5) / f32(divisor));
}

// Chris Wellons's lowbias32.
fn hash(value: u32) -> u32 {
    var x = (value ^ (value >> 16u)) * 0x7feb352du;
    x = (x ^ (x >> 15u)) * 0x846ca68bu;
    return x ^ (x >> 16u);
}

fn outer_square(v: vec3f) -> mat3x3f {
    return mat3x3f(v * v.x, v * v.y, v * v.z);
}

// The unit vector along `v`, or `otherwise` if `v` is all but zero. `v` is scaled first, so that the square of a very
// short or a very long vector stays in range.
fn unit_or(v: vec3f, otherwise: vec3f) -> vec3f {
    let size = largest(abs(v));
    return select(otherwise, normalize(select(vec3f(1), v / size, size > 1e-30)), size > 1e-30);
}

// The vector, shortened if need be to the length `limit`.
fn limited(v: vec3f, limit: f32) -> vec3f {
    return v * min(1.0, limit / max(length(v), 1e-30));
}

fn tangent_of(normal: vec3f) -> vec3f {
    return normalize(select(vec3f(0.0, normal.z, -normal.y), vec3f(normal.y, -normal.x, 0.0), abs(normal.x) > 0.6));
}

// The length of a vector whose square may overflow.
fn magnitude(v: vec3f) -> f32 {
    return dot(v, unit_or(v, vec3f(0)));
}

// atan2(y, x). The built-in one is too coarse on some devices, so this halves the angle three times and uses a series.
fn angle_of(y: f32, x: f32) -> f32 {
    var t = y / max(abs(x) + length(vec2f(x, y)), 1e-20);
    t /= 1.0 + sqrt(1.0 + t * t);
    t /= 1.0 + sqrt(1.0 + t * t);
    let s = t * t;
    let acute = 8.0 * t * (1.0 - s * (1.0 / 3.0 - s * (1.0 / 5.0 - s * (1.0 / 7.0 - s / 9.0))));
    return select(acute, 0.5 * FULL_TURN * sign_of(y) - acute, x < 0.0);
}

// A record holds a vector as an array where it has no room for the vector's alignment.
fn to_vector(values: array<f32, 3>) -> vec3f {
    return vec3f(values[0], values[1], values[2]);
}

fn to_array(vector: vec3f) -> array<f32, 3> {
    return array(vector.x, vector.y, vector.z);
}

// The inverse of a symmetric matrix that is positive definite.
fn symmetric_inverse(matrix: mat3x3f) -> mat3x3f {
    let scale = 1.0 / max(largest(vec3f(matrix[0].x, matrix[1].y, matrix[2].z)), 1e-30);
    let m = matrix * scale;
    let cofactors = mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    return cofactors * (scale / max(dot(m[0], cofactors[0]), 1e-30));
}
