//! The force models (DEM). Every pair takes the general path here, so this also checks the device's fast path for plain
//! spheres.

mod collide;
mod contact_forces;
mod motion;
mod neighbour_list;
mod springs;
mod static_contacts;

use super::events;
use crate::constants::BodyFlags;
use crate::layout::{Params, RawEvent, State};
use crate::model::Settings;

/// The Verlet skin as a fraction of a body's width, and the most substeps that share a neighbour list. Neither changes
/// a result.
const SKIN: f32 = 0.05;
const BATCH_SUBSTEPS: u32 = 512;

pub(super) fn step(state: &mut State, settings: &Settings) -> Vec<RawEvent> {
    let params = Params::new(settings);
    let mut ended = Vec::new();
    for substep_index in 0..params.substeps {
        let mut dem_batch = match state.dem_batch.take().filter(|dem_batch| dem_batch.substeps_left > 0) {
            Some(dem_batch) => dem_batch,
            None => neighbour_list::begin_dem_batch(state, settings, &mut ended),
        };
        let rebuilt = collide::collide_neighbours(state, &dem_batch.neighbours, &params);
        static_contacts::merge_static_contacts(state, &dem_batch, &rebuilt, &params);
        let wrenches = contact_forces::compute_contact_forces(state, &dem_batch.neighbours, &params);
        motion::move_bodies(state, &mut dem_batch, &wrenches, substep_index, &params);
        state.dem_batch = Some(dem_batch);
    }
    for (body, solver_body) in state.bodies.iter_mut().zip(&mut state.solver_bodies) {
        if body.is(BodyFlags::HAS_TARGET) {
            (solver_body.velocity, solver_body.angular_velocity) = Default::default();
        }
        body.flags &= !(BodyFlags::EDITED | BodyFlags::CONTACTS_DIRTY | BodyFlags::HAS_FORCE | BodyFlags::HAS_TARGET);
    }
    state.external_forces.clear();
    state.step += 1;
    let mut raw_events = events::report_events(state, &ended, &params);
    let removals = events::remove_out_of_bounds(state, &params);
    state.dem_batch.take_if(|_| !removals.is_empty());
    raw_events.extend(removals);
    raw_events
}
