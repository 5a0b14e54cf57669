//! Islands: the sets of awake bodies that contacts and joints connect.

use crate::constants::BodyFlags;
use crate::cpu::joints::gear_edge_of;
use crate::layout::State;
use crate::model::find_root;

/// The two bodies of each manifold and each joint that is solved, and two for each gear.
pub(super) fn edges(state: &State) -> impl Iterator<Item = [usize; 2]> {
    let touching = state.contacts.iter().filter(|contact| contact.count > 0).map(|contact| contact.bodies());
    let joints = state.joints.iter().filter(|joint| joint.is_joint_awake(&state.bodies));
    let jointed = joints.flat_map(|joint| std::iter::once(joint.bodies()).chain(gear_edge_of(joint, state)));
    touching.filter(|&[a, _]| state.bodies[a].is_awake()).chain(jointed)
}

/// Labels each awake body with the lowest id in its island.
pub(in crate::cpu) fn label_islands(state: &mut State) {
    let mut parents: Vec<usize> = (0..state.bodies.len()).collect();
    for pair in edges(state).filter(|pair| pair.iter().all(|&id| state.bodies[id].is(BodyFlags::DYNAMIC))) {
        let [a, b] = pair.map(|id| find_root(&mut parents, id));
        parents[a.max(b)] = a.min(b);
    }
    for body in state.bodies.iter_mut().filter(|body| body.is_awake()) {
        body.island = find_root(&mut parents, body.id as usize) as u32;
    }
}
