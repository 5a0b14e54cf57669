//! Casts and overlaps. A tree of bounds stands in for the device's hash: another way to the same answers.

mod shapes;
mod tree;

use glam::Vec3;

use super::narrowphase::shapes_overlap;
use crate::NO_BODY;
use crate::layout::{Answer, Probe, State};
use shapes::{cast_against, is_wanted, probed_shape};
use tree::{Tree, reach_of};

/// An answer for each probe.
pub(crate) fn cast_probes(state: &State, probes: &[Probe]) -> Vec<Answer> {
    let tree = Tree::new(&state.bodies);
    let cast = |(index, probe): (u32, &Probe)| {
        let mut best = Answer { distance: probe.reach, probe: index, body: NO_BODY, ..Answer::default() };
        tree.walk(probe, probe.vector, Vec3::splat(probe.radius), |body| {
            let hit = is_wanted(probe, body).then(|| cast_against(probe, body)).flatten();
            if let Some(hit) = hit.filter(|hit| (hit.distance, hit.body) < (best.distance, best.body)) {
                best = Answer { probe: index, ..hit };
            }
            best.distance
        });
        best
    };
    (0..).zip(probes).map(cast).collect()
}

/// An answer for each body that a probe overlaps.
pub(crate) fn find_overlaps(state: &State, probes: &[Probe]) -> Vec<Answer> {
    let (tree, mut answers) = (Tree::new(&state.bodies), Vec::new());
    for (index, probe) in (0..).zip(probes) {
        let shape = probed_shape(probe);
        tree.walk(probe, Vec3::ZERO, reach_of(&shape), |body| {
            if is_wanted(probe, body) && shapes_overlap(&shape, body) {
                answers.push(Answer { probe: index, body: body.id, ..Answer::default() });
            }
            0.0
        });
    }
    answers
}
