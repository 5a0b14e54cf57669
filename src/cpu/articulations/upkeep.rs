//! Keeps articulations whole between steps. The CPU reference of `shaders/articulations/upkeep.wgsl`.

use std::sync::Arc;

use super::exists;
use super::kinematics::{Placement, lever_to, place};
use crate::constants::{BodyFlags, LinkFlags};
use crate::cpu::constraint::removal_reason;
use crate::cpu::events::remove_for;
use crate::layout::{Articulations, LinkPlace, Params, RawEvent, State};

pub(in crate::cpu) fn articulations_of(state: &mut State) -> Arc<Articulations> {
    let State { articulations, joints, ordinals, .. } = state;
    articulations.get_or_insert_with(|| Arc::new(Articulations::new(joints, &[], ordinals))).clone()
}

/// The ids of the links that have mass.
pub(in crate::cpu) fn bodies_of(tree: &[LinkPlace]) -> impl Iterator<Item = usize> {
    tree.iter().filter(|link| link.flags.intersects(LinkFlags::HAS_MASS)).map(|link| link.body)
}

/// By id: the body at the root of each link's tree, and the tree's mass. It is empty in a world with no articulation.
pub(in crate::cpu) struct LinkRoots(Vec<Option<(u32, f32)>>);

impl LinkRoots {
    pub fn new(state: &mut State) -> Self {
        let mut roots = Vec::new();
        for tree in articulations_of(state).iter().filter(|tree| exists(tree, state)) {
            roots.resize(state.bodies.len(), None);
            let mass = bodies_of(tree).map(|id| state.solver_bodies[id].inverse_mass.recip()).sum();
            bodies_of(tree).for_each(|id| roots[id] = Some((tree[0].body as u32, mass)));
        }
        Self(roots)
    }

    pub fn is_link(&self, id: usize) -> bool {
        self.tree_mass(id).is_some()
    }

    pub fn tree_mass(&self, id: usize) -> Option<f32> {
        self.0.get(id)?.map(|(_, mass)| mass)
    }

    /// Whether both bodies are links of one robot. Trees on the same fixed base count as one.
    pub fn is_self_contact(&self, [a, b]: [usize; 2]) -> bool {
        self.is_link(a) && self.0[a].map(|(root, _)| root) == self.0[b].map(|(root, _)| root)
    }
}

/// Puts the links where their joints say, in each articulation with an edited body. So links follow a root or a base
/// that is moved, before any contact is sought.
pub(in crate::cpu) fn pose_edited_links(state: &mut State) {
    for tree in articulations_of(state).iter() {
        if !exists(tree, state) || !tree.iter().any(|link| state.bodies[link.body].is(BodyFlags::EDITED)) {
            continue;
        }
        let (mut origin, mut rotation) = Default::default();
        for (previous, link) in tree.iter().zip(&tree[1..]) {
            let (joint, is_chained) = (&state.joints[link.joint], link.flags.intersects(LinkFlags::CHAINED));
            let lever = lever_to(joint, is_chained.then(|| &state.joints[previous.joint]), state);
            if !is_chained {
                let parent = &state.bodies[joint.a as usize];
                (origin, rotation) =
                    (parent.centre().moved((parent.rotation * (joint.anchor_a - lever)).as_dvec3()), parent.rotation);
                let is_static = !parent.is(BodyFlags::DYNAMIC | BodyFlags::KINEMATIC);
                if is_static && joint.anchor_a.length_squared() >= joint.anchor_b.length_squared() {
                    origin = origin.moved(joint.anchor_remainder.as_dvec3());
                }
            }
            let Placement { rotation: own, offset, .. } =
                place(joint, &state.transmission(link.joint), link.flags, rotation, lever);
            (origin, rotation) = (origin.moved(offset.as_dvec3()), own);
            if link.flags.intersects(LinkFlags::HAS_MASS) {
                let body = &mut state.bodies[link.body];
                body.move_to(origin);
                body.wake();
                (body.rotation, body.flags) = (rotation, body.flags | BodyFlags::EDITED);
            }
        }
    }
}

/// A link that is to be removed takes the others with it, for the same reason.
pub(in crate::cpu) fn remove_lost_articulations(state: &mut State, params: &Params) -> Vec<RawEvent> {
    let mut raw_events = Vec::new();
    for tree in articulations_of(state).iter() {
        let reason = tree.iter().filter_map(|link| removal_reason(&state.bodies[link.body], params)).max();
        let Some(kind) = reason.filter(|_| exists(tree, state)) else { continue };
        for id in bodies_of(tree) {
            raw_events.push(remove_for(kind, &mut state.bodies[id], &mut state.solver_bodies[id]));
        }
    }
    raw_events
}
