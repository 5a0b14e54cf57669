//! The CPU back end. A shader's CPU reference has the shader's name, and this file lists a step's stages.

mod articulations;
mod body_flags;
pub(crate) mod broadphase;
mod constraint;
mod contacts;
mod dem;
mod edits;
mod events;
mod force_sensors;
mod graph;
mod intervals;
mod joints;
mod locks;
mod materials;
mod maths;
pub(crate) mod narrowphase;
mod observation;
mod pair_contacts;
mod parallel;
mod periodic;
mod poses;
mod prescribed_motion;
mod queries;
mod shapes;
mod simulation;
mod solids;
mod solver;
mod statistics;
mod substeps;
mod timing;

pub(crate) use articulations::find_drive_margins;
pub(crate) use contacts::list_contacts;
pub(crate) use edits::apply_body_edit;
pub(crate) use intervals::is_step_divided;
pub(crate) use joints::{apply_joint_edit, inertia_for_load};
pub(crate) use poses::{export_forces, export_poses};
pub(crate) use prescribed_motion::follow_in_step;
pub(crate) use queries::{cast_queries, cast_shapes, find_overlaps};
pub(crate) use simulation::{CpuSimulation, poses};
pub(crate) use solids::solids_overlap;
pub(crate) use statistics::measure;

use self::intervals::Intervals;
use self::timing::Timer;
use crate::layout::{Contact, Params, RawEvent, State};
use crate::model::{Settings, Solver};
use crate::stage::Stage;

#[cfg(test)]
pub(crate) fn step(state: &mut State, settings: &Settings) -> Vec<RawEvent> {
    step_with(state, settings, |_| ())
}

/// `overrule` may change the islands' substeps once they are first chosen.
pub(crate) fn step_with(
    state: &mut State,
    settings: &Settings,
    overrule: impl FnOnce(&mut State) + Send,
) -> Vec<RawEvent> {
    let raw_events = step_lazily(state, settings, &mut Timer::default(), overrule);
    dem::store_contacts(state, settings);
    raw_events
}

/// Leaves a force model's contacts out of date until [`dem::store_contacts`].
fn step_lazily(
    state: &mut State,
    settings: &Settings,
    timer: &mut Timer,
    overrule: impl FnOnce(&mut State) + Send,
) -> Vec<RawEvent> {
    state.blast_targets = Default::default();
    timer.begin_step();
    let raw_events = parallel::in_pool(state.bodies.len(), || match settings.is_force_model() {
        true => dem::step(state, settings, timer),
        false => constraint_step(state, settings, timer, overrule),
    });
    timer.end(Stage::Finish);
    raw_events
}

fn constraint_step(
    state: &mut State,
    settings: &Settings,
    timer: &mut Timer,
    overrule: impl FnOnce(&mut State),
) -> Vec<RawEvent> {
    let (params, mut intervals) = (Params::new(settings), Intervals::default());
    follow_in_step(state, params.dt);
    articulations::pose_edited_links(state);
    find_drive_margins(state, &params);
    let (mut raw_events, ended) = take_interval(state, &mut intervals, settings, &params, timer, overrule);
    state.drive_margins.clear();
    while let Some(start) = intervals.next_start() {
        let params = params.for_interval(start);
        intervals.begin_interval(state, &params);
        raw_events.extend(take_interval(state, &mut intervals, settings, &params, timer, |_| ()).0);
    }
    intervals.end_step(state);
    solver::end_step(state);
    raw_events.extend(events::report_events(state, &ended, &params));
    raw_events.extend(articulations::remove_lost_articulations(state, &params));
    [raw_events, events::remove_out_of_bounds(state, &params)].concat()
}

/// Takes one interval, which is nearly always the whole step. Returns its raw events, and the contacts that it dropped
/// before their end was reported.
fn take_interval(
    state: &mut State,
    intervals: &mut Intervals,
    settings: &Settings,
    params: &Params,
    timer: &mut Timer,
    overrule: impl FnOnce(&mut State),
) -> (Vec<RawEvent>, Vec<Contact>) {
    let bounds = broadphase::swept_bounds(state, params);
    timer.end(Stage::Bounds);
    let links = joints::link_joints(state, params.substep);
    let broadphase::Pairs { mut pairs, in_stream } = broadphase::find_pairs(state, &bounds, params);
    pairs.retain(|&(a, b)| !links.are_joined(a, b));
    if params.is_later_interval() {
        intervals.join_rewound(state, &pairs, params);
        pairs.retain(|&(a, b)| broadphase::is_live(state, [a as usize, b as usize], params));
    }
    let keys = broadphase::with_parts(state, &pairs, &bounds, params);
    timer.end(Stage::Broadphase);
    let changes = narrowphase::update_contacts(state, keys, &materials::MaterialCombiner::new(settings), params);
    materials::choose_friction(state, params);
    timer.end(Stage::Narrowphase);
    if settings.solver == Solver::Pgs {
        graph::colour_manifolds(state, 0..state.contacts.len(), &changes.pending);
    }
    timer.end(Stage::Colouring);
    let kept_awake = graph::wake_islands(state, &changes.touched, &links, params);
    graph::label_islands(state);
    if settings.sleep && !params.is_later_interval() {
        graph::fall_asleep(state, &kept_awake, params);
    }
    let joints = joints::order_joints(state, settings.solver);
    let doublings = Vec::from_iter(state.bodies.iter().map(|body| body.division().doublings));
    let (unresolved, marks) = substeps::choose_substeps(state, &joints, &in_stream, params);
    overrule(state);
    timer.end(Stage::Islands);
    let plans = substeps::ImpactPlans::new(state, &marks, &joints.jointed);
    let drifts = solver::drifts_of(state, params);
    plans.keep_falling_speeds(state, &doublings, params);
    intervals.note_start(state, &marks);
    timer.end(Stage::Order);
    solver::solve(state, &joints, &changes.rebuilt, &plans, settings, params);
    timer.end(Stage::Solve);
    solver::clamp_motion(state, &links, &joints.jointed, &drifts, params);
    if state.features.events {
        let has_rotated = |state: &State, id: usize| {
            solver::rotates_in_substeps(&state.bodies[id], &state.solver_bodies[id], joints.jointed[id])
        };
        narrowphase::sweep_sensors(state, has_rotated, params);
    }
    solver::finish_interval(state, &kept_awake, &joints.jointed, params);
    let broken = joints::finish_joints(state, &joints, params);
    intervals.end_interval(state, params);
    timer.end(Stage::Finish);
    ([unresolved, broken].concat(), changes.ended)
}
