//! Joints in the graph of bodies: which pairs they mute and wake, and the order in which they are solved.

use std::collections::HashSet;

use super::steadying::least_inertias_for;
use crate::cpu::broadphase::is_active;
use crate::layout::{Joint, State};
use crate::model::Solver;
use crate::{COLLIDES, DYNAMIC, GONE, HOLDING, POSITION_MOTOR, REMOVED, SERVO_GAIN, UNCOLOURED, VELOCITY_MOTOR};

#[derive(Default)]
pub(in crate::cpu) struct Links {
    /// The lower id first.
    muted: HashSet<[u32; 2]>,
    /// The bodies of each joint that has an active one, and whether its motor is running.
    pub active: Vec<([usize; 2], bool)>,
}

impl Links {
    pub fn are_joined(&self, a: u32, b: u32) -> bool {
        self.muted.contains(&[a.min(b), a.max(b)])
    }
}

pub(in crate::cpu) struct Schedule {
    /// The colour and the id of each joint that is solved in this step, sorted.
    pub order: Vec<(u32, usize)>,
    /// By body: whether it is dynamic and has one of those.
    pub jointed: Vec<bool>,
    /// By body: what they need of it as the step begins.
    pub least_inertias: Vec<f32>,
}

/// At a set speed, however slow, so its bodies must not sleep.
fn is_running(joint: &Joint, substep: f32) -> bool {
    let is_far = SERVO_GAIN * (joint.terms.goal - joint.position).abs() > joint.terms.speed * substep;
    joint.terms.speed != 0.0 && (joint.has(VELOCITY_MOTOR) || (joint.has(POSITION_MOTOR) && is_far))
}

pub(in crate::cpu) fn link_joints(state: &mut State, substep: f32) -> Links {
    let mut links = Links::default();
    for joint in state.joints.iter_mut().filter(|joint| joint.status == HOLDING) {
        let [a, b] = joint.bodies().map(|id| &state.bodies[id]);
        if a.is(REMOVED) || b.is(REMOVED) {
            joint.status = GONE;
            continue;
        }
        links.muted.extend((!joint.has(COLLIDES)).then_some([a.id.min(b.id), a.id.max(b.id)]));
        if joint.bodies().iter().any(|&id| is_active(&state.bodies[id], &state.movers[id])) {
            links.active.push((joint.bodies(), is_running(joint, substep)));
        }
    }
    links
}

pub(in crate::cpu) fn order_joints(state: &mut State, solver: Solver, substep: f32) -> Schedule {
    let (mut order, mut jointed) = (Vec::new(), vec![false; state.bodies.len()]);
    let mut least_inertias = vec![0.0_f32; state.bodies.len()];
    for (id, joint) in state.joints.iter_mut().enumerate().filter(|(_, joint)| joint.is_at_work(&state.bodies)) {
        let [a, b] = joint.bodies().map(|id| &state.bodies[id]);
        joint.offset = a.offset_to(b);
        order.push((if solver == Solver::Pgs { joint.colour() } else { UNCOLOURED }, id));
        let needs = least_inertias_for(joint, joint.torque * substep, substep);
        for (id, need) in joint.bodies().into_iter().zip(needs) {
            jointed[id] = state.bodies[id].is(DYNAMIC);
            least_inertias[id] = least_inertias[id].max(need);
        }
    }
    order.sort_unstable();
    Schedule { order, jointed, least_inertias }
}
