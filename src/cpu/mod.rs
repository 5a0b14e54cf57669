//! The reference back end: the twin of each shader, under the same name.

pub(crate) mod broadphase;
mod contacts;
mod edits;
mod events;
mod forces;
mod gauges;
mod graph;
mod joints;
mod locks;
mod materials;
mod maths;
mod meetings;
pub(crate) mod narrowphase;
mod parallel;
mod poses;
mod queries;
mod shapes;
mod solver;
mod statistics;
mod substeps;

pub(crate) use contacts::list_contacts;
pub(crate) use edits::apply_change;
pub(crate) use joints::{apply_joint_edit, inertia_for_load};
pub(crate) use maths::hash;
pub(crate) use poses::{export_forces, export_poses};
pub(crate) use queries::{cast_probes, find_overlaps};
pub(crate) use statistics::measure;

use crate::layout::{Notice, Params, State};
use crate::model::{Settings, Solver};

pub(crate) fn step(state: &mut State, settings: &Settings) -> Vec<Notice> {
    step_with(state, settings, |_| ())
}

/// `overrule` may change the islands' substeps once they are chosen.
pub(crate) fn step_with(
    state: &mut State,
    settings: &Settings,
    overrule: impl FnOnce(&mut State) + Send,
) -> Vec<Notice> {
    parallel::in_pool(state.bodies.len(), || match settings.is_force_model() {
        true => forces::step(state, settings),
        false => constraint_step(state, settings, overrule),
    })
}

fn constraint_step(state: &mut State, settings: &Settings, overrule: impl FnOnce(&mut State)) -> Vec<Notice> {
    let params = Params::new(settings);
    let bounds = broadphase::swept_bounds(state, &params);
    let links = joints::link_joints(state, params.substep);
    let mut pairs = broadphase::find_pairs(state, &bounds, &params);
    pairs.retain(|&(a, b)| !links.are_joined(a, b));
    let keys = broadphase::with_parts(state, &pairs, &bounds, &params);
    let changes = narrowphase::refresh_pairs(state, keys, &materials::Blender::new(settings), &params);
    materials::choose_friction(state, &params);
    if settings.solver == Solver::Pgs {
        graph::colour_manifolds(state, 0..state.contacts.len(), &changes.pending);
    }
    let disturbed = graph::wake_islands(state, &changes.touched, &links);
    graph::label_islands(state);
    if settings.sleep {
        graph::fall_asleep(state, &disturbed, &params);
    }
    let joints = joints::order_joints(state, settings.solver);
    let unresolved = substeps::choose_substeps(state, &joints, &params);
    overrule(state);
    solver::solve(state, &joints, &changes.rebuilt, settings, &params);
    solver::stop_at_scenery(state, &links, &joints.jointed);
    solver::finish_step(state, &disturbed, &joints.jointed, &params);
    let broken = joints::finish_joints(state, &joints, &params);
    [unresolved, broken, events::report_events(state, &changes.parted), events::remove_strays(state, &params)].concat()
}
