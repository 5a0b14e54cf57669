//! The reference back end: the twin of each shader, under the same name, on one thread.

pub(crate) mod broadphase;
mod contacts;
mod edits;
mod events;
mod graph;
mod locks;
mod maths;
mod meetings;
pub(crate) mod narrowphase;
mod poses;
mod queries;
mod shapes;
mod solver;
mod statistics;

pub(crate) use contacts::list_contacts;
pub(crate) use edits::apply_change;
pub(crate) use maths::hash;
pub(crate) use poses::{export_forces, export_poses};
pub(crate) use queries::{cast_probes, find_overlaps};
pub(crate) use statistics::measure;

use crate::layout::{Notice, Params, State, is_sleep_step};
use crate::model::{Settings, Solver};

pub(crate) fn step(state: &mut State, settings: &Settings) -> Vec<Notice> {
    let params = Params::new(settings);
    let bounds = broadphase::swept_bounds(state, &params);
    let pairs = broadphase::find_pairs(state, &bounds, &params);
    let keys = broadphase::with_parts(state, &pairs, &bounds, &params);
    let changes = narrowphase::refresh_pairs(state, &keys, &params);
    if settings.solver == Solver::Pgs {
        graph::colour_manifolds(state, &changes.pending);
    }
    let disturbed = graph::wake_islands(state, &changes.touched);
    if settings.sleep && is_sleep_step(state.step) {
        graph::fall_asleep(state, &disturbed, &params);
    }
    narrowphase::smooth_seams(state, &changes.rebuilt, &params);
    solver::solve(state, settings, &params);
    solver::stop_at_scenery(state);
    solver::finish_step(state, &disturbed, &params);
    [events::report_events(state, &changes.parted), events::remove_strays(state, &params)].concat()
}
