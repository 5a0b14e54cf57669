// Spatial vectors and matrices (Featherstone 2008), in world axes about a link's origin. A vector is a `mat2x3f` whose
// columns are its angular and its linear part: a velocity (ω, v), or an impulse (L, p). With the offset d from a
// parent's origin to its child's, and [d] the matrix of the cross product with d:
//
//   X (ω, v) = (ω, v + ω × d)      Xᵀ (L, p) = (L + d × p, p)
//
// An inertia I moves to the parent as Xᵀ I X, and a response Ω, which is an inverse inertia, to the child as X Ω Xᵀ.

import package::common::maths::symmetric_inverse;
import package::layout::PackedMatrix;

// The symmetric matrix [A B; Bᵀ C].
struct SpatialMatrix {
    angular: mat3x3f,
    coupling: mat3x3f,
    linear: mat3x3f,
}

fn spatial_dot(one: mat2x3f, other: mat2x3f) -> f32 {
    return dot(one[0], other[0]) + dot(one[1], other[1]);
}

fn at_child(velocity: mat2x3f, offset: vec3f) -> mat2x3f {
    return mat2x3f(velocity[0], velocity[1] + cross(velocity[0], offset));
}

fn at_parent(impulse: mat2x3f, offset: vec3f) -> mat2x3f {
    return mat2x3f(impulse[0] + cross(offset, impulse[1]), impulse[1]);
}

fn transformed(matrix: SpatialMatrix, vector: mat2x3f) -> mat2x3f {
    return mat2x3f(
        matrix.angular * vector[0] + matrix.coupling * vector[1],
        vector[0] * matrix.coupling + matrix.linear * vector[1],
    );
}

fn uncoupled(angular: mat3x3f, linear: f32) -> SpatialMatrix {
    return SpatialMatrix(angular, mat3x3f(), mat3x3f(linear, 0, 0, 0, linear, 0, 0, 0, linear));
}

fn matrix_sum(one: SpatialMatrix, other: SpatialMatrix) -> SpatialMatrix {
    return SpatialMatrix(one.angular + other.angular, one.coupling + other.coupling, one.linear + other.linear);
}

fn scaled_matrix(matrix: SpatialMatrix, scale: f32) -> SpatialMatrix {
    return SpatialMatrix(matrix.angular * scale, matrix.coupling * scale, matrix.linear * scale);
}

fn outer_product(column: vec3f, row: vec3f) -> mat3x3f {
    return mat3x3f(column * row.x, column * row.y, column * row.z);
}

// Adds column rowᵀ. Only the upper blocks are kept, so the terms that are added must sum to a symmetric matrix.
fn plus_outer(matrix: SpatialMatrix, column: mat2x3f, row: mat2x3f) -> SpatialMatrix {
    return SpatialMatrix(
        matrix.angular + outer_product(column[0], row[0]),
        matrix.coupling + outer_product(column[0], row[1]),
        matrix.linear + outer_product(column[1], row[1]),
    );
}

// [d] M, and M [d].
fn cross_before(d: vec3f, matrix: mat3x3f) -> mat3x3f {
    return mat3x3f(cross(d, matrix[0]), cross(d, matrix[1]), cross(d, matrix[2]));
}

fn cross_after(matrix: mat3x3f, d: vec3f) -> mat3x3f {
    return transpose(cross_before(-d, transpose(matrix)));
}

fn inertia_at_parent(inertia: SpatialMatrix, d: vec3f) -> SpatialMatrix {
    let coupling = inertia.coupling + cross_before(d, inertia.linear);
    let angular = inertia.angular + cross_before(d, transpose(inertia.coupling)) - cross_after(coupling, d);
    return SpatialMatrix(angular, coupling, inertia.linear);
}

fn response_at_child(response: SpatialMatrix, d: vec3f) -> SpatialMatrix {
    let coupling = response.coupling + cross_after(response.angular, d);
    let linear = response.linear + cross_after(transpose(response.coupling), d) - cross_before(d, coupling);
    return SpatialMatrix(response.angular, coupling, linear);
}

fn trace_of(matrix: mat3x3f) -> f32 {
    return matrix[0].x + matrix[1].y + matrix[2].z;
}

// By the Schur complement of the linear block.
fn spatial_inverse(matrix: SpatialMatrix) -> SpatialMatrix {
    let linear = symmetric_inverse(matrix.linear);
    let lever = matrix.coupling * linear;
    let angular = symmetric_inverse(matrix.angular - lever * transpose(matrix.coupling));
    return SpatialMatrix(angular, angular * lever * -1.0, linear + transpose(lever) * angular * lever);
}

// A symmetric matrix is stored as its diagonal, and its products yz, xz and xy.
fn terms_of(matrix: mat3x3f) -> mat2x3f {
    return mat2x3f(matrix[0].x, matrix[1].y, matrix[2].z, matrix[1].z, matrix[0].z, matrix[0].y);
}

fn symmetric_from(terms: mat2x3f) -> mat3x3f {
    let diagonal = terms[0];
    let products = terms[1];
    return mat3x3f(
        diagonal.x, products.z, products.y,
        products.z, diagonal.y, products.x,
        products.y, products.x, diagonal.z,
    );
}

fn pack_matrix(matrix: SpatialMatrix) -> PackedMatrix {
    let coupling_xy = mat2x3f(matrix.coupling[0], matrix.coupling[1]);
    return PackedMatrix(terms_of(matrix.angular), terms_of(matrix.linear), coupling_xy, matrix.coupling[2]);
}

fn unpack_matrix(stored: PackedMatrix) -> SpatialMatrix {
    let coupling = mat3x3f(stored.coupling_xy[0], stored.coupling_xy[1], stored.coupling_z);
    return SpatialMatrix(symmetric_from(stored.angular), coupling, symmetric_from(stored.linear));
}
