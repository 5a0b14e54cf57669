//! The force models (DEM). `shaders/dem` has the equations, in files of the same names.

mod bonds;
mod cohesion;
mod collide;
mod contact_forces;
mod fluid;
mod hertz_lanes;
mod lanes;
mod motion;
mod neighbour_list;
mod new_contacts;
mod normal_law;
mod patches;
mod sphere_forces;
mod springs;
mod static_contacts;
mod tiles;
mod walls;

use std::sync::atomic::AtomicU32;

use rayon::prelude::*;

use super::parallel::each_at;
use super::timing::Timer;
use super::{events, prescribed_motion};
use crate::constants::DOUBLE_SUBSTEPS;
use crate::layout::{Contact, DemBatch, Params, RawEvent, State};
use crate::model::Settings;
use crate::stage::Stage;

/// The least Verlet skin as a fraction of a body's width, and the most substeps that share a neighbour list. Neither changes
/// a result.
const SKIN: f32 = 0.05;
const BATCH_SUBSTEPS: u32 = 16_384;

/// What the stages of one substep share.
struct Substep {
    params: Params,
    /// Its index in the step.
    index: u32,
    /// The most that any penalty contact has asked for.
    request: AtomicU32,
}

impl Substep {
    fn ends_step(&self) -> bool {
        self.index + 1 == self.params.substeps
    }
}

pub(super) fn step(state: &mut State, settings: &Settings, timer: &mut Timer) -> Vec<RawEvent> {
    let (mut params, mut index) = (Params::doubled(settings, state.dem_doublings), 0);
    let (mut ended, mut has_removals) = (Vec::new(), false);
    while index < params.substeps {
        let substep = Substep { params, index, request: AtomicU32::new(0) };
        has_removals = take_substep(state, settings, &substep, &mut ended, timer);
        let (ends_step, request) = (substep.ends_step(), substep.request.into_inner());
        index += 1;
        if request == DOUBLE_SUBSTEPS && params.dem_doublings < params.max_dem_doublings {
            state.dem_doublings += 1;
            (params, index) = (Params::doubled(settings, state.dem_doublings), 2 * index);
        } else if request == 0 && params.dem_doublings > 0 && ends_step {
            state.dem_doublings -= 1;
            // A kinematic body's skin is for the shorter substeps.
            state.dem_batch.iter_mut().for_each(|dem_batch| dem_batch.substeps_left /= 2);
        }
    }
    state.external_forces.clear();
    state.step += 1;
    if state.features.events || has_removals {
        store_contacts(state, settings);
    }
    let mut raw_events = events::report_events(state, &ended, &params);
    if has_removals {
        raw_events.extend(events::remove_out_of_bounds(state, &params));
        state.dem_batch = None;
    }
    raw_events
}

/// Returns whether it has ended the step with a body that has to be removed.
fn take_substep(
    state: &mut State,
    settings: &Settings,
    substep: &Substep,
    ended: &mut Vec<Contact>,
    timer: &mut Timer,
) -> bool {
    let (params, mut edited) = (&substep.params, Vec::new());
    if state.dem_batch.as_ref().is_some_and(|dem_batch| dem_batch.substeps_left == 0) {
        store_contacts(state, settings);
        state.dem_batch = None;
    }
    let mut dem_batch = state.dem_batch.take().unwrap_or_else(|| {
        edited = new_contacts::edited_bodies(state);
        neighbour_list::begin_dem_batch(state, settings, params, ended)
    });
    timer.end(Stage::Broadphase);
    prescribed_motion::follow_in_substep(state, substep.index, params);
    let rebuilt = collide::collide_neighbours(state, &mut dem_batch, params);
    static_contacts::merge_wall_contacts(state, &mut dem_batch.general_pairs, &rebuilt, params);
    if !edited.is_empty() {
        new_contacts::begin_new_contacts(state, &mut dem_batch, &edited, params);
    }
    timer.end(Stage::Narrowphase);
    contact_forces::compute_contact_forces(state, &mut dem_batch, substep);
    sphere_forces::compute_sphere_forces(state, &mut dem_batch, substep);
    let has_removals = motion::move_bodies(state, &mut dem_batch, substep);
    timer.end(Stage::Solve);
    state.dem_batch = Some(DemBatch { is_ahead: true, ..dem_batch });
    has_removals
}

/// Brings the contacts up to date. It has to come before they are read, or the DEM batch is ended.
pub(super) fn store_contacts(state: &mut State, settings: &Settings) {
    if let Some(dem_batch) = state.dem_batch.as_mut().filter(|dem_batch| dem_batch.is_ahead) {
        each_at(&mut state.contacts, &dem_batch.neighbours[..dem_batch.general_pairs.len()])
            .zip(&dem_batch.general_pairs)
            .for_each(|(contact, pair)| *contact = Contact { report: contact.report, ..*pair });
        tiles::store_sphere_pairs(&mut state.contacts, &state.bodies, dem_batch, settings.dt as f32);
        dem_batch.is_ahead = false;
    }
}
