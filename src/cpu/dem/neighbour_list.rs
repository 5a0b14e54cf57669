//! Builds the Verlet neighbour list of a DEM batch, which has every pair with `gap < s_a + s_b` for the two bodies'
//! skins. Also gives each body its contacts in the order in which it sums them. See `shaders/dem/neighbour_list.wgsl`
//! and `shaders/dem/body_contacts.wgsl`.

use rayon::prelude::*;

use super::collide::closest_to_sphere;
use super::{BATCH_SUBSTEPS, SKIN};
use crate::constants::{BodyFlags, ROUNDING_PAD, TIE_TOLERANCE};
use crate::cpu::broadphase::{find_pairs, merge_contacts, skin_of, swept_bounds, with_parts};
use crate::cpu::materials::MaterialCombiner;
use crate::cpu::narrowphase::can_touch;
use crate::layout::{Contact, DemBatch, Params, State, has_closed_form};
use crate::model::Settings;

/// `gap < s_a + s_b`, with a margin for rounding. Most of the pairs that AABBs give a sphere overlap only at a corner,
/// and fail this test.
fn is_within_skins(contact: &Contact, state: &State, params: &Params) -> bool {
    let [a, b] = contact.bodies().map(|id| &state.bodies[id]);
    let distance = a.offset_to(b).length();
    let skin = skin_of(b, &state.solver_bodies[b.id as usize], b.radius.min(distance + a.radius), params);
    let rounding = TIE_TOLERANCE * a.width.min(b.width) + 2.0 * ROUNDING_PAD * distance;
    let reach = 1.01 * (params.skin * a.width + skin) + rounding;
    !has_closed_form([a.shape, b.shape])
        || closest_to_sphere(contact, state).is_some_and(|touch| touch.separation < reach)
}

/// A kinematic body's skin covers all its motion in the DEM batch, so a fast one shortens the batch.
fn substeps_for(state: &State, substep: f32) -> u32 {
    let dynamic = state.bodies.iter().filter(|body| body.is(BodyFlags::DYNAMIC));
    let width = dynamic.map(|body| body.width).fold(f32::MAX, f32::min);
    let driven = state.bodies.iter().zip(&state.solver_bodies).filter(|(body, _)| body.is(BodyFlags::KINEMATIC));
    let speed = driven
        .map(|(body, solver_body)| solver_body.velocity.length() + solver_body.angular_velocity.length() * body.radius);
    ((SKIN * width / (speed.fold(0.0, f32::max) * substep)) as u32).clamp(8, BATCH_SUBSTEPS)
}

/// Adds to `ended` the contacts that are dropped while their last event was a beginning.
pub(super) fn begin_dem_batch(state: &mut State, settings: &Settings, ended: &mut Vec<Contact>) -> DemBatch {
    let substep_count = substeps_for(state, settings.substep() as f32);
    let params = Params {
        skin: SKIN,
        dem_batch_time: substep_count as f32 * settings.substep() as f32,
        ..Params::new(settings)
    };
    let (bounds, combiner) = (swept_bounds(state, &params), MaterialCombiner::new(settings));
    let keys = with_parts(state, &find_pairs(state, &bounds, &params).pairs, &bounds, &params);
    let renewal = merge_contacts(state, keys, &params, |contact, _, state| {
        let is_listed = can_touch(contact, state) && is_within_skins(contact, state, &params);
        if is_listed {
            combiner.combine(contact, state);
        } else {
            contact.count = 0;
            contact.release();
        }
        is_listed
    });
    ended.extend(renewal.ended);
    state.bodies.iter_mut().for_each(|body| body.flags &= !(BodyFlags::EDITED | BodyFlags::CONTACTS_DIRTY));

    let (contacts, neighbours) =
        (&state.contacts, Vec::from_iter((0..renewal.results.len()).filter(|&place| renewal.results[place])));
    let sides = (0..neighbours.len())
        .flat_map(|place| [0, 1].map(|side| (contacts[neighbours[place]].bodies()[side], place, side)));
    let mut body_contacts = Vec::from_iter(sides.filter(|&(body, ..)| state.bodies[body].is(BodyFlags::DYNAMIC)));
    body_contacts.par_sort_by_cached_key(|&(body, place, side)| {
        let contact = &contacts[neighbours[place]];
        let other = &state.bodies[contact.bodies()[1 - side]];
        (body, other.is(BodyFlags::DYNAMIC), other.id, contact.parts[side], contact.parts[1 - side])
    });
    let adjacency_starts =
        (0..=state.bodies.len()).map(|id| body_contacts.partition_point(|&(body, ..)| body < id)).collect();
    let skins = state.bodies.iter().map(|body| SKIN * body.width).collect();
    DemBatch { substeps_left: substep_count, skins, neighbours, body_contacts, adjacency_starts }
}
