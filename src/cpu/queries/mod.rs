//! Casts and overlaps. A tree of bounds stands in for the device's hash: another way to the same answers.

mod shapes;
mod tree;

use glam::Vec3;

use crate::cpu::shapes::Collider;
use crate::layout::{Answer, Body, Probe, State};
pub(super) use shapes::Caster;
use shapes::{is_wanted, overlaps};
pub(super) use tree::Tree;

/// An answer for each probe.
pub(crate) fn cast_probes(state: &State, probes: &[Probe]) -> Vec<Answer> {
    let tree = Tree::new(state, |_| true);
    let cast = |(index, probe): (u32, &Probe)| {
        let caster = Caster { probe, shift: Vec3::ZERO, is_guard: false, shapes: &state.shapes };
        Answer { probe: index, ..caster.first_hit(&tree, |body| is_wanted(probe, body)) }
    };
    (0..).zip(probes).map(cast).collect()
}

/// An answer for each body that a probe overlaps.
pub(crate) fn find_overlaps(state: &State, probes: &[Probe]) -> Vec<Answer> {
    let (tree, mut answers) = (Tree::new(state, |_| true), Vec::new());
    for (index, probe) in (0..).zip(probes) {
        let Probe { coarse, fine, shape, vector: half_extents, rotation, .. } = *probe;
        let whole = Body { coarse, fine, shape, half_extents, rotation, ..Body::default() };
        let convex = Collider::new(&whole, &state.shapes).convex(probe.part, Vec3::ZERO);
        tree.walk(probe, convex.centre, Vec3::ZERO, convex.extents(), |body| {
            if is_wanted(probe, body) && overlaps(convex, &Collider::new(body, &state.shapes), whole.offset_to(body)) {
                answers.push(Answer { probe: index, body: body.id, ..Answer::default() });
            }
            0.0
        });
    }
    answers
}
