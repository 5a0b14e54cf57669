//! Takes each island through its collision passes and their substeps. Islands share no dynamic body, so those that
//! divide the step alike are solved together, and the order of those groups changes nothing.

use std::collections::{BTreeMap, HashSet};
use std::sync::Mutex;

use glam::Vec3;
use rayon::prelude::*;

use super::batch::{Group, batches};
use super::iteration::Pass;
use crate::constants::BodyFlags;
use crate::cpu::articulations::{articulations_of, is_awake};
use crate::cpu::force_sensors::WallImpulseAccumulator;
use crate::cpu::graph::colour_manifolds;
use crate::cpu::joints::{JointOrder, begin_inertia_inflation};
use crate::cpu::narrowphase::{remove_internal_edges, update_for_later_pass};
use crate::cpu::parallel::each;
use crate::cpu::substeps::ImpactPlans;
use crate::layout::{Articulations, Contact, Division, Key, Params, Schedule, State};
use crate::model::{Settings, Solver};

fn groups<'a>(state: &State, joints: &JointOrder, articulations: &'a Articulations) -> BTreeMap<Division, Group<'a>> {
    let mut groups = BTreeMap::<_, Group>::new();
    for body in state.bodies.iter().filter(|body| body.is_awake()) {
        groups.entry(body.division()).or_default().bodies.push(body.id as usize);
    }
    let division_of = |contact: &Contact| {
        let [a, b] = contact.bodies().map(|id| &state.bodies[id]);
        (a.is_awake() && (!b.is(BodyFlags::DYNAMIC) || (b.is_awake() && a.island == b.island))).then(|| a.division())
    };
    let divisions: Vec<_> = each(&state.contacts).map(division_of).collect();
    for (division, group) in &mut groups {
        group.contacts.extend((0..divisions.len()).filter(|&index| divisions[index] == Some(*division)));
    }
    for &(index, colour) in &joints.awake_joints {
        groups.entry(state.joints[index].division(&state.bodies)).or_default().joints.push((index, colour));
    }
    for tree in articulations.iter().filter(|tree| is_awake(tree, state)) {
        groups.entry(state.bodies[tree[1].body].division()).or_default().trees.push(tree);
    }
    groups
}

/// `rebuilt` are the static contacts whose points the narrowphase has just found.
pub(in crate::cpu) fn solve(
    state: &mut State,
    joints: &JointOrder,
    rebuilt: &HashSet<Key>,
    plans: &ImpactPlans,
    settings: &Settings,
    params: &Params,
) {
    let own_moments = Vec::from_iter(state.bodies.iter().map(|body| body.inverse_inertia));
    begin_inertia_inflation(state, joints, params);
    let all = state.bodies.iter().zip(&mut state.solver_bodies);
    for (body, solver_body) in all.filter(|(body, _)| body.is_awake() || !params.is_later_interval()) {
        let motion = |rate: Vec3| if body.is(BodyFlags::KINEMATIC) { rate * params.dt } else { Vec3::ZERO };
        (solver_body.delta_position, solver_body.delta_rotation) =
            (motion(solver_body.velocity), motion(solver_body.angular_velocity));
    }

    let (schedule, articulations) = (Schedule::new(settings), articulations_of(state));
    for (division, group) in groups(state, joints, &articulations) {
        let divided = params.divided(division);
        for substeps in division.passes(params.substeps) {
            if substeps.start == 0 {
                remove_internal_edges(state, &group.contacts, rebuilt, 0.0, params);
            } else {
                collide_again(state, &group, substeps.start as f32 * divided.substep, settings.solver, &divided);
            }
            let (mut batches, mut force_sensors) =
                (batches(state, &group, joints), std::mem::take(&mut state.force_sensors));
            let wall_impulses = (!force_sensors.is_empty()).then(|| {
                Mutex::new(WallImpulseAccumulator { materials: &state.materials, force_sensors: &mut force_sensors })
            });
            let pass = Pass { state, plans, params: &divided, schedule: &schedule, substeps, wall_impulses };
            batches.par_iter_mut().for_each(|batch| pass.run(batch, &group.trees));
            state.force_sensors = force_sensors;
            batches.iter().for_each(|batch| batch.store(state));
        }
    }
    if !state.force_sensors.is_empty() && !params.is_later_interval() {
        accumulate_sleeping_wall_impulses(state, params);
    }
    state.bodies.iter_mut().zip(own_moments).for_each(|(body, moments)| body.inverse_inertia = moments);
}

/// A sleeping body goes on loading the wall force sensors with its stored impulses.
fn accumulate_sleeping_wall_impulses(state: &mut State, params: &Params) {
    let mut wall_impulses =
        WallImpulseAccumulator { materials: &state.materials, force_sensors: &mut state.force_sensors };
    for contact in state.contacts.iter().filter(|contact| state.bodies[contact.a as usize].is(BodyFlags::ASLEEP)) {
        wall_impulses.accumulate_substep(contact, &state.bodies, params.substeps as f32);
    }
}

fn collide_again(state: &mut State, group: &Group, elapsed: f32, solver: Solver, params: &Params) {
    let (pending, rebuilt) = update_for_later_pass(state, &group.contacts, elapsed, params);
    if solver == Solver::Pgs && !pending.is_empty() {
        colour_manifolds(state, group.contacts.iter().copied(), &pending);
    }
    remove_internal_edges(state, &group.contacts, &rebuilt, elapsed, params);
}
