//! The CPU reference of the scene queries: casts and overlaps. A BVH stands in for the device's spatial hash, as an
//! independent way to the same hits.

mod bvh;
mod shape_cast;
mod shapes;

use glam::Vec3;

use crate::cpu::shapes::{Collider, Convex};
use crate::layout::{Body, Query, QueryHit, State};
pub(super) use bvh::QueryBvh;
pub(super) use shapes::Caster;
use shapes::{overlaps, passes_filter};

/// Returns one result for each cast: its nearest hit, or a miss.
pub(crate) fn cast_queries(state: &State, queries: &[Query]) -> Vec<QueryHit> {
    let tree = QueryBvh::new(state, |_| true);
    let cast = |(index, query): (u32, &Query)| {
        let caster = Caster { query, shift: Vec3::ZERO, is_motion_clamp: false, shapes: &state.shapes };
        QueryHit { query: index, ..caster.first_hit(&tree, |body| passes_filter(query, body).then_some(1.0)) }
    };
    (0..).zip(queries).map(cast).collect()
}

/// The query's whole shape as a body, and the part of it that the query is for.
fn shape_of<'a>(query: &Query, state: &'a State) -> (Body, Convex<'a>) {
    let Query { coarse, fine, shape, half_extents, rotation, .. } = *query;
    let whole = Body { coarse, fine, shape, half_extents, rotation, ..Body::default() };
    (whole, Collider::new(&whole, &state.shapes).convex(query.part, Vec3::ZERO))
}

/// The same as [`cast_queries`], for shapes.
pub(crate) fn cast_shapes(state: &State, queries: &[Query]) -> Vec<QueryHit> {
    let tree = QueryBvh::new(state, |_| true);
    let cast = |(index, query): (u32, &Query)| QueryHit {
        query: index,
        ..shape_cast::first_hit_of(shape_of(query, state).1, query, &tree, &state.shapes)
    };
    (0..).zip(queries).map(cast).collect()
}

/// Returns a hit for each body that a query overlaps.
pub(crate) fn find_overlaps(state: &State, queries: &[Query]) -> Vec<QueryHit> {
    let (tree, mut hits) = (QueryBvh::new(state, |_| true), Vec::new());
    for (index, query) in (0..).zip(queries) {
        let (whole, convex) = shape_of(query, state);
        tree.walk(query, convex.centre, Vec3::ZERO, convex.extents(), |body| {
            if passes_filter(query, body)
                && overlaps(convex, &Collider::new(body, &state.shapes), whole.offset_to(body))
            {
                hits.push(QueryHit { query: index, body: body.id, ..QueryHit::default() });
            }
            0.0
        });
    }
    hits
}
