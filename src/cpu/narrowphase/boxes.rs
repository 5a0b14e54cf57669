//! Collides a box with a box or a plane, by the separating axis test (SAT). The work is done in the axes of b with the
//! origin at the centre of a, so that a small box keeps its precision on a vast floor. The CPU reference of
//! `narrowphase/boxes.wgsl`.

use glam::{Mat3, Vec3};

use super::build_manifold::build_manifold;
use super::clip::{Corner, Cuboid, clip_faces, corners_against_plane};
use super::pair::{ClosestPoint, Pair};
use crate::constants::{NEARLY_A_FACE, PARALLEL_EDGES, PLANE, TIE_TOLERANCE};
use crate::cpu::maths::{aligned_extents, largest_axis, sign_of};
use crate::cpu::shapes::Convex;
use crate::layout::Contact;

#[derive(Default)]
struct EdgeAxis {
    normal: Vec3,
    separation: f32,
    along_a: usize,
    along_b: usize,
}

/// Of the nine edge-edge axes, the one with the greatest separation.
fn best_edge_axis(a: &Cuboid, b: &Cuboid) -> EdgeAxis {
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

/// The result of the SAT: both boxes in b's axes, and the separations between them.
pub(super) struct BoxTest {
    a: Cuboid,
    b: Cuboid,
    /// The separations along the face normals of each box.
    gaps: [Vec3; 2],
    edge: EdgeAxis,
    /// The axis with the greatest separation of all, which is `gap`.
    pub normal: Vec3,
    pub gap: f32,
}

/// Only b may be a plane.
pub(super) fn test_boxes(one: &Convex, other: &Convex) -> BoxTest {
    let axes = Mat3::from_quat(other.rotation.conjugate() * one.rotation);
    let a = Cuboid { centre: Vec3::ZERO, axes, half_extents: one.half_extents };
    let b = Cuboid {
        centre: other.local(other.centre - one.centre),
        axes: Mat3::IDENTITY,
        half_extents: other.half_extents,
    };
    let reach = aligned_extents(a.axes, a.half_extents);
    if other.kind == PLANE {
        let gap = -b.centre.y - reach.y;
        return BoxTest { a, b, gaps: [Vec3::ZERO; 2], edge: EdgeAxis::default(), normal: Vec3::NEG_Y, gap };
    }
    let gaps_a = a.local(b.centre).abs() - a.half_extents - aligned_extents(a.axes.transpose(), b.half_extents);
    let gaps_b = b.centre.abs() - b.half_extents - reach;
    let (axes, gaps) = if gaps_a.max_element() > gaps_b.max_element() { (a.axes, gaps_a) } else { (b.axes, gaps_b) };
    let (face, edge) = (axes.col(largest_axis(gaps, 0.0)), best_edge_axis(&a, &b));
    let on_face = (face * sign_of(face.dot(b.centre)), gaps.max_element());
    let (normal, gap) = if edge.separation > on_face.1 { (edge.normal, edge.separation) } else { on_face };
    BoxTest { a, b, gaps: [gaps_a, gaps_b], edge, normal, gap }
}

pub(super) fn build_box_manifold(contact: &mut Contact, mut pair: Pair) {
    let (test, closest) = loop {
        let [a, b] = pair.parts([0; 2]);
        let test = test_boxes(&a, &b);
        // The SAT finds no closest point, so the centre of a stands for it.
        let closest = ClosestPoint { normal: b.rotation * test.normal, anchor: Vec3::ZERO, separation: test.gap };
        if !pair.try_advance(closest) {
            break (test, closest);
        }
    };
    let (normal, mut corners) =
        if pair.may_touch(closest) { box_candidates(&pair, test) } else { (test.normal, Vec::new()) };
    corners.iter_mut().for_each(|corner| corner.point = pair.b.rotation * corner.point);
    build_manifold(contact, &pair, pair.b.rotation * normal, closest.separation, corners);
}

/// Returns the normal and the candidate points, in b's axes.
fn box_candidates(
    pair: &Pair,
    BoxTest { a, b, gaps: [gaps_a, gaps_b], edge, normal, .. }: BoxTest,
) -> (Vec3, Vec<Corner>) {
    if pair.b.kind == PLANE {
        return (normal, corners_against_plane(&a, b.centre.y));
    }

    // Faces win ties against edges, and the larger body's against the smaller's.
    let tolerance = TIE_TOLERANCE * pair.width;
    let face_separation = gaps_a.max(gaps_b).max_element();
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
            return (normal, corners);
        }
    }
    (edge.normal, vec![Corner { point: edge_point(&a, &b, &edge), separation: edge.separation }])
}
