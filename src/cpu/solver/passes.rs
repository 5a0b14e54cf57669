//! Takes each island through its collision passes and their substeps. Islands share no dynamic body, so those that
//! divide the step alike are solved together, and the order of those groups changes nothing.

use std::collections::{BTreeMap, HashSet};

use glam::{Mat3, Vec3};

use super::sweep::{Pass, Workspace};
use crate::cpu::gauges::Scales;
use crate::cpu::graph::colour_manifolds;
use crate::cpu::joints::{JointOrder, begin_steadying};
use crate::cpu::locks::world_inverse_inertia;
use crate::cpu::narrowphase::{refresh_again, smooth_seams};
use crate::layout::{Division, Key, Params, Schedule, State};
use crate::model::{Settings, Solver};
use crate::{ASLEEP, DYNAMIC, KINEMATIC};

/// Islands, as places in the state.
#[derive(Default)]
pub(super) struct Group {
    pub bodies: Vec<usize>,
    /// With or without points. A pair that spans two islands is in none: it was found not to touch in this step.
    pub contacts: Vec<usize>,
    /// With their colours.
    pub joints: Vec<(usize, u32)>,
}

fn groups(state: &State, joints: &JointOrder) -> BTreeMap<Division, Group> {
    let mut groups = BTreeMap::<_, Group>::new();
    for body in state.bodies.iter().filter(|body| body.is_awake()) {
        groups.entry(body.division()).or_default().bodies.push(body.id as usize);
    }
    for (index, contact) in state.contacts.iter().enumerate() {
        let [a, b] = contact.bodies().map(|id| &state.bodies[id]);
        if a.is_awake() && (!b.is(DYNAMIC) || (b.is_awake() && a.island == b.island)) {
            groups.entry(a.division()).or_default().contacts.push(index);
        }
    }
    for &(index, colour) in &joints.at_work {
        groups.entry(state.joints[index].division(&state.bodies)).or_default().joints.push((index, colour));
    }
    groups
}

/// `rebuilt` are the anchored contacts whose points the narrowphase has just found.
pub(in crate::cpu) fn solve(
    state: &mut State,
    joints: &JointOrder,
    rebuilt: &HashSet<Key>,
    settings: &Settings,
    params: &Params,
) {
    let own_moments = Vec::from_iter(state.bodies.iter().map(|body| body.inverse_inertia));
    begin_steadying(state, joints, params);
    let mut workspaces = Vec::new();
    for ((body, mover), &is_jointed) in state.bodies.iter().zip(&mut state.movers).zip(&joints.jointed) {
        let time = if body.is(KINEMATIC) { params.dt } else { 0.0 };
        (mover.travel, mover.turn) =
            if time > 0.0 { (mover.velocity * time, mover.spin * time) } else { (Vec3::ZERO, Vec3::ZERO) };
        let inertia = if body.is(DYNAMIC) { world_inverse_inertia(body) } else { Mat3::ZERO };
        workspaces.push(Workspace::new(inertia, is_jointed));
    }

    let schedule = Schedule::new(settings, state.features);
    for (division, group) in groups(state, joints) {
        let divided = params.divided(division);
        for substeps in division.passes(params.substeps) {
            if substeps.start == 0 {
                smooth_seams(state, &group.contacts, rebuilt, 0.0, params);
            } else {
                collide_again(state, &group, substeps.start as f32 * divided.substep, settings.solver, &divided);
            }
            Pass::new(state, &mut workspaces, &group, settings, &divided).run(&schedule, substeps);
        }
    }

    // A sleeper goes on bearing down as it did.
    let mut scales = Scales { materials: &state.materials, gauges: &mut state.gauges };
    for contact in state.contacts.iter().filter(|contact| state.bodies[contact.a as usize].is(ASLEEP)) {
        scales.weigh_substep(contact, &state.bodies, params.substeps as f32);
    }
    state.bodies.iter_mut().zip(own_moments).for_each(|(body, moments)| body.inverse_inertia = moments);
}

fn collide_again(state: &mut State, group: &Group, elapsed: f32, solver: Solver, params: &Params) {
    let (pending, rebuilt) = refresh_again(state, &group.contacts, elapsed, params);
    if solver == Solver::Pgs && !pending.is_empty() {
        colour_manifolds(state, group.contacts.iter().copied(), &pending);
    }
    smooth_seams(state, &group.contacts, &rebuilt, elapsed, params);
}
