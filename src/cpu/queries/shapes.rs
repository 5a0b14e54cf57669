//! Tests one scene query against one body, as `queries/shapes.wgsl` does. Positions are relative to the centre of the
//! query's shape.

use glam::{Mat3, Vec3};

use super::QueryBvh;
use crate::constants::{
    BodyFlags, CAST_ITERATIONS, CAST_TOLERANCE, CORE, MIN_CORE, NO_BODY, ROUNDING_PAD, TIE_TOLERANCE, TRIANGLE,
};
use crate::cpu::maths::{aligned_extents, sign_of};
use crate::cpu::narrowphase::shapes_overlap;
use crate::cpu::shapes::{Collider, Convex, SweptAabb, triangle_normal};
use crate::layout::{Body, Position, Query, QueryHit, ShapePool};

pub(super) fn passes_filter(query: &Query, body: &Body) -> bool {
    body.layers & query.mask != 0 && body.id != query.ignored
}

/// The parts of a body at `centre` that a swept box may overlap. The box's extents are in the body's axes.
pub(super) fn parts_near<'a>(
    body: &Collider<'a>,
    centre: Vec3,
    extents: Vec3,
    motion: Vec3,
) -> impl Iterator<Item = Convex<'a>> {
    let (into_body, extents) =
        (body.rotation.conjugate(), extents + 4.0 * ROUNDING_PAD * (centre.length() + body.radius));
    let swept_box = SweptAabb { centre: into_body * -centre, extents, motion: into_body * motion, normal: Vec3::ZERO };
    swept_box.parts_in(body).into_iter().map(move |part| body.convex(part, centre))
}

pub(super) fn overlaps(shape: Convex, body: &Collider, centre: Vec3) -> bool {
    let extents = aligned_extents(Mat3::from_quat(body.rotation.conjugate()), shape.extents());
    let centred = Convex { centre: Vec3::ZERO, ..shape };
    parts_near(body, centre - shape.centre, extents, Vec3::ZERO).any(|part| shapes_overlap(&centred, &part))
}

pub(in crate::cpu) struct Caster<'a> {
    pub query: &'a Query,
    /// The offset from the query's position to where the cast starts.
    pub shift: Vec3,
    /// Whether the cast is of a fast body's core sphere, for motion clamping. Such a sphere may leave or slide along
    /// what it starts in.
    pub is_motion_clamp: bool,
    pub shapes: &'a ShapePool,
}

impl Caster<'_> {
    /// `closing_share` gives `None` for a body that the cast passes through. Otherwise it is the share of the cast's
    /// speed at which the two close, which is 1 unless the body moves away.
    pub fn first_hit(&self, tree: &QueryBvh, closing_share: impl Fn(&Body) -> Option<f32>) -> QueryHit {
        let Query { coarse, fine, direction, radius, reach, .. } = *self.query;
        let mut best = QueryHit { distance: reach, body: NO_BODY, ..QueryHit::default() };
        tree.walk(self.query, self.shift, direction, Vec3::splat(radius), |body| {
            if let Some(share) = closing_share(body) {
                let centre = -body.offset_to_point(Position::from_words(coarse, fine)) - self.shift;
                let motion = direction * (1.0001 * best.distance).min(centre.length() + body.radius + radius);
                for part in parts_near(&Collider::new(body, self.shapes), centre, Vec3::splat(radius), motion) {
                    let hit = self.cast_against(&part, body.is(BodyFlags::DYNAMIC)).map(|hit| QueryHit {
                        body: body.id,
                        distance: hit.distance / share,
                        ..hit
                    });
                    best = hit.filter(|hit| (hit.distance, hit.body) < (best.distance, best.body)).unwrap_or(best);
                }
            }
            best.distance
        });
        best
    }

    /// Newton's method on the distance d to the shape: t ← t + (d − r) / (−n · u). The distance is convex along a line,
    /// so no step passes the surface, and a distance that has stopped falling never falls again.
    fn cast_against(&self, convex: &Convex, is_dynamic: bool) -> Option<QueryHit> {
        let (direction, mut point) = (convex.local(self.query.direction), convex.local(-convex.centre));
        // A triangle has no inside to show that rounding has passed it, so the steps stop short and the tolerance is
        // wider.
        let is_thin = convex.kind == TRIANGLE;
        let thickness = if is_thin { CAST_TOLERANCE * (convex.half_extents.length() + point.length()) } else { 0.0 };
        let (mut radius, mut distance, mut steps) = (self.query.radius, 0.0, 0);
        loop {
            let (mut normal, to_surface) = convex.nearest(point, self.query.radius > 0.0);
            // A core sphere that starts close to static geometry shrinks, down to `MIN_CORE`, so that its body can
            // still slide along. It gets no nearer to a dynamic body, which no contact keeps off.
            let is_starting = self.is_motion_clamp && steps == 0;
            let shrunk = if is_dynamic { to_surface } else { CORE * to_surface };
            radius = if is_starting { shrunk.clamp(MIN_CORE * radius, radius) } else { radius };
            let (gap, closing) = (to_surface - radius, -normal.dot(direction));
            if gap <= thickness + CAST_TOLERANCE * point.abs().dot(normal.abs()) || steps == CAST_ITERATIONS {
                if is_thin && self.query.radius == 0.0 {
                    normal = triangle_normal(convex.corners) * -sign_of(triangle_normal(convex.corners).dot(direction));
                }
                // Only rounding takes a step past the surface.
                let overshoot = if steps > 0 { (-gap).max(0.0) } else { 0.0 };
                let (distance, gap) = (distance - overshoot, to_surface + overshoot);
                let outward = convex.rotation * normal;
                let hit = QueryHit { normal: outward, distance, point: -outward * gap, ..QueryHit::default() };
                return (!is_starting || (closing >= TIE_TOLERANCE && to_surface >= 0.0)).then_some(hit);
            }
            if gap > closing.max(0.0) * (1.0001 * self.query.reach - distance) + thickness {
                return None;
            }
            let stride = (gap - 0.5 * thickness) / closing;
            point += direction * stride;
            (distance, steps) = (distance + stride, steps + 1);
        }
    }
}
