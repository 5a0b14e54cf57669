//! Islands: the sets of awake bodies that contacts and joints connect.

use crate::DYNAMIC;
use crate::layout::State;
use crate::model::find_root;

/// The two bodies of each manifold and each joint that is solved.
pub(super) fn edges(state: &State) -> impl Iterator<Item = [usize; 2]> {
    let touching = state.contacts.iter().filter(|contact| contact.count > 0).map(|contact| contact.bodies());
    let jointed = state.joints.iter().filter(|joint| joint.is_at_work(&state.bodies)).map(|joint| joint.bodies());
    touching.filter(|&[a, _]| state.bodies[a].is_awake()).chain(jointed)
}

/// Labels each awake body with the lowest id in its island.
pub(in crate::cpu) fn label_islands(state: &mut State) {
    let mut parents: Vec<usize> = (0..state.bodies.len()).collect();
    for pair in edges(state).filter(|pair| pair.iter().all(|&id| state.bodies[id].is(DYNAMIC))) {
        let [a, b] = pair.map(|id| find_root(&mut parents, id));
        parents[a.max(b)] = a.min(b);
    }
    for body in state.bodies.iter_mut().filter(|body| body.is_awake()) {
        body.island = find_root(&mut parents, body.id as usize) as u32;
    }
}

/// By label: whether an awake island has an anchored manifold or a joint.
pub(in crate::cpu) fn held_islands(state: &State, jointed: &[bool]) -> Vec<bool> {
    let mut held = vec![false; state.bodies.len()];
    for [a, b] in edges(state) {
        let [body, other] = if state.bodies[a].is(DYNAMIC) { [a, b] } else { [b, a] };
        held[state.bodies[body].island as usize] |= jointed[body] || !state.bodies[other].is(DYNAMIC);
    }
    held
}
