//! One probe against one body.

use glam::Quat;

use crate::cpu::narrowphase::nearest_on_shape;
use crate::layout::{Answer, Body, Position, Probe};
use crate::{CAST_ITERATIONS, CAST_TOLERANCE, SPHERE};

pub(super) fn probed_shape(probe: &Probe) -> Body {
    let Probe { coarse, fine, shape, vector: half_extents, radius, rotation, .. } = *probe;
    Body { coarse, fine, shape, half_extents, radius, rotation, ..Body::default() }
}

pub(super) fn is_wanted(probe: &Probe, body: &Body) -> bool {
    body.layers & probe.mask != 0 && body.id != probe.ignored
}

/// Newton's method on the distance to the shape. That is convex along a line, so no step passes the surface, and a
/// distance that has stopped falling never will.
pub(super) fn cast_against(probe: &Probe, body: &Body) -> Option<Answer> {
    let rotation = if body.shape == SPHERE { Quat::IDENTITY } else { body.rotation };
    let direction = rotation.conjugate() * probe.vector;
    let mut point = rotation.conjugate() * body.offset_to_point(Position::from_words(probe.coarse, probe.fine));
    let (mut distance, mut steps) = (0.0, 0);
    loop {
        let (normal, to_surface) = nearest_on_shape(body, point);
        let (gap, closing) = (to_surface - probe.radius, -normal.dot(direction));
        if gap <= CAST_TOLERANCE * point.abs().dot(normal.abs()) || steps == CAST_ITERATIONS {
            let normal = rotation * normal;
            return Some(Answer { normal, distance, body: body.id, gap: to_surface, ..Answer::default() });
        }
        if gap > closing.max(0.0) * (1.0001 * probe.reach - distance) {
            return None;
        }
        point += direction * (gap / closing);
        (distance, steps) = (distance + gap / closing, steps + 1);
    }
}
