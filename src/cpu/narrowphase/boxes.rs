//! A box against a box or a plane, by the separating axis test. The work is done in the axes of b with the origin at
//! the centre of a, so that a small box keeps its precision on a vast floor.

use glam::{Mat3, Vec3};

use super::clip::{Corner, clip_faces, rest_on_plane};
use super::pair::Pair;
use super::spheres::nearest_on;
use crate::cpu::maths::{aligned_extents, largest_axis, sign_of};
use crate::layout::Body;
use crate::{NEARLY_A_FACE, PARALLEL_EDGES, PLANE, SPHERE, TIE_TOLERANCE};

pub(super) struct Cuboid {
    pub centre: Vec3,
    pub axes: Mat3,
    pub half_extents: Vec3,
}

impl Cuboid {
    /// A direction in the box's own axes.
    pub fn local(&self, direction: Vec3) -> Vec3 {
        self.axes.transpose() * direction
    }
}

#[derive(Default)]
struct EdgeAxis {
    normal: Vec3,
    separation: f32,
    along_a: usize,
    along_b: usize,
}

fn deepest_edge_axis(a: &Cuboid, b: &Cuboid) -> EdgeAxis {
    let mut best = EdgeAxis { separation: f32::MIN, ..EdgeAxis::default() };
    for (along_a, along_b) in (0..9).map(|i| (i / 3, i % 3)) {
        let across = a.axes.col(along_a).cross(Vec3::AXES[along_b]);
        if across.length_squared() > PARALLEL_EDGES {
            let normal = across.normalize() * sign_of(across.dot(b.centre));
            let separation =
                normal.dot(b.centre) - a.local(normal).abs().dot(a.half_extents) - normal.abs().dot(b.half_extents);
            if separation > best.separation {
                best = EdgeAxis { normal, separation, along_a, along_b };
            }
        }
    }
    best
}

/// The point of a's edge that is nearest to b's.
fn edge_point(a: &Cuboid, b: &Cuboid, axis: &EdgeAxis) -> Vec3 {
    let (across_a, across_b) = (1.0 - Vec3::AXES[axis.along_a], 1.0 - Vec3::AXES[axis.along_b]);
    let middle_a = a.axes * (a.local(axis.normal).map(sign_of) * a.half_extents * across_a);
    let middle_b = b.centre - axis.normal.map(sign_of) * b.half_extents * across_b;
    let direction = a.axes.col(axis.along_a);
    let skew = direction * across_b;
    let reach = a.half_extents[axis.along_a];
    middle_a + direction * ((middle_b - middle_a).dot(skew) / skew.length_squared()).clamp(-reach, reach)
}

/// Both boxes, in b's axes.
fn cuboids_of(a: &Body, b: &Body, offset: Vec3) -> [Cuboid; 2] {
    let into_b = b.rotation.conjugate();
    [
        Cuboid { centre: Vec3::ZERO, axes: Mat3::from_quat(into_b * a.rotation), half_extents: a.half_extents },
        Cuboid { centre: into_b * offset, axes: Mat3::IDENTITY, half_extents: b.half_extents },
    ]
}

/// The gaps along the face normals of a, and along those of b.
fn face_gaps(a: &Cuboid, b: &Cuboid) -> [Vec3; 2] {
    [
        a.local(b.centre).abs() - a.half_extents - aligned_extents(a.axes.transpose(), b.half_extents),
        b.centre.abs() - b.half_extents - aligned_extents(a.axes, a.half_extents),
    ]
}

/// Only b may be a plane.
pub(in crate::cpu) fn shapes_overlap(a: &Body, b: &Body) -> bool {
    let offset = a.offset_to(b);
    if a.shape == SPHERE {
        return nearest_on(b, -offset).1 <= a.radius;
    }
    if b.shape == SPHERE {
        return nearest_on(a, offset).1 <= b.radius;
    }
    let [box_a, box_b] = cuboids_of(a, b, offset);
    if b.shape == PLANE {
        return -box_b.centre.y <= aligned_extents(box_a.axes, a.half_extents).y;
    }
    let [gaps_a, gaps_b] = face_gaps(&box_a, &box_b);
    gaps_a.max(gaps_b).max_element() <= 0.0 && deepest_edge_axis(&box_a, &box_b).separation <= 0.0
}

/// The normal and the candidate points, in b's axes, and the clearance.
pub(super) fn box_candidates(pair: &Pair) -> (Vec3, Vec<Corner>, f32) {
    let [a, b] = cuboids_of(pair.a, pair.b, pair.offset);
    if pair.b.shape == PLANE {
        return (Vec3::NEG_Y, rest_on_plane(&a, b.centre.y), 0.0);
    }

    // Faces win ties against edges, and the larger body's against the smaller's.
    let tolerance = TIE_TOLERANCE * pair.width;
    let [gaps_a, gaps_b] = face_gaps(&a, &b);
    let edge = deepest_edge_axis(&a, &b);
    let face_separation = gaps_a.max(gaps_b).max_element();
    let clearance = pair.clearance(face_separation.max(edge.separation));
    if clearance > pair.travel_in_step() {
        return (Vec3::NEG_Y, Vec::new(), clearance);
    }
    let face = if edge.separation <= face_separation + tolerance {
        let on_a = gaps_a.max_element() > gaps_b.max_element() + tolerance;
        Some((on_a, largest_axis(if on_a { gaps_a } else { gaps_b }, tolerance)))
    } else {
        let mut cosines = [(false, edge.normal.abs()), (true, a.local(edge.normal).abs())].into_iter();
        let aligned = cosines.find(|(_, cosines)| cosines.max_element() >= NEARLY_A_FACE);
        aligned.map(|(on_a, cosines)| (on_a, largest_axis(cosines, 0.0)))
    };
    if let Some((on_a, face)) = face {
        let (normal, corners) = clip_faces(&a, &b, face, on_a, tolerance);
        if !corners.is_empty() || edge.separation > 0.0 {
            return (normal, corners, clearance);
        }
    }
    (edge.normal, vec![Corner { point: edge_point(&a, &b, &edge), separation: edge.separation }], clearance)
}
