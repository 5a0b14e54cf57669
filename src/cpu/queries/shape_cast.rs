//! Casts a convex shape, by conservative advancement: `t ← t + d / (n · u)`. The CPU reference of
//! `shaders/queries/shape_cast.wgsl`.

use glam::{Mat3, Vec3};

use super::QueryBvh;
use super::shapes::{parts_near, passes_filter};
use crate::constants::{CAST_ITERATIONS, CAST_TOLERANCE, NO_BODY, SHAPE_CAST_GAP};
use crate::cpu::maths::aligned_extents;
use crate::cpu::narrowphase::closest_point_between;
use crate::cpu::shapes::{Collider, Convex};
use crate::layout::{Position, Query, QueryHit, ShapePool};

/// The centre of `shape` is relative to the query's position.
pub(super) fn first_hit_of(shape: Convex, query: &Query, tree: &QueryBvh, pool: &ShapePool) -> QueryHit {
    let mut best = QueryHit { distance: query.reach, body: NO_BODY, ..QueryHit::default() };
    tree.walk(query, shape.centre, query.direction, shape.extents(), |body| {
        if !passes_filter(query, body) {
            return best.distance;
        }
        let centre = -body.offset_to_point(Position::from_words(query.coarse, query.fine)) - shape.centre;
        let extents = aligned_extents(Mat3::from_quat(body.rotation.conjugate()), shape.extents());
        let motion = query.direction * (1.0001 * best.distance).min(centre.length() + body.radius + extents.length());
        for part in parts_near(&Collider::new(body, pool), centre, extents, motion) {
            let hit = cast_against(&Convex { centre: Vec3::ZERO, ..shape }, part, query);
            let hit = hit.map(|hit| QueryHit { body: body.id, point: shape.centre + hit.point, ..hit });
            best = hit.filter(|hit| (hit.distance, hit.body) < (best.distance, best.body)).unwrap_or(best);
        }
        best.distance
    });
    best
}

/// A shape that starts in the part hits it at its own centre, against its direction.
fn cast_against(shape: &Convex, part: Convex, &Query { direction, reach, .. }: &Query) -> Option<QueryHit> {
    let size = shape.half_extents.max_element().min(part.half_extents.max_element());
    let tolerance = SHAPE_CAST_GAP * size + CAST_TOLERANCE * part.centre.length();
    let (mut hit, mut distance) = (QueryHit { normal: -direction, ..QueryHit::default() }, 0.0);
    for _ in 0..CAST_ITERATIONS {
        let moved = Convex { centre: part.centre - direction * distance, ..part };
        let (normal, anchor, gap) = closest_point_between(shape, &moved, size, direction);
        let closing = normal.dot(direction);
        if gap <= 0.0 {
            break;
        }
        if closing <= 0.0 || gap > closing * (1.0001 * reach - distance) + tolerance {
            return None;
        }
        let left = gap / closing;
        (hit.normal, hit.distance, hit.point) = (-normal, distance + left, anchor + normal * gap - direction * left);
        if gap <= tolerance {
            break;
        }
        distance += (gap - 0.5 * tolerance) / closing;
    }
    Some(hit)
}
