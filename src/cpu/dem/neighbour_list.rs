//! Builds the Verlet neighbour list of a DEM batch, which has every pair with `gap < s_a + s_b` for the two bodies'
//! skins. Also gives each body its contacts in the order in which it sums them. See `shaders/dem/neighbour_list.wgsl`
//! and `shaders/dem/body_contacts.wgsl`.

use glam::Vec3;
use rayon::prelude::*;

use super::collide::closest_to_sphere;
use super::tiles::build_tiles;
use super::{BATCH_SUBSTEPS, SKIN};
use crate::constants::{BodyFlags, ROUNDING_PAD, SPHERE, TIE_TOLERANCE};
use crate::cpu::broadphase::{extra_reach_of, find_pairs, merge_contacts, skin_of, swept_bounds, with_parts};
use crate::cpu::materials::{MaterialCombiner, can_bond, has_cohesion};
use crate::cpu::narrowphase::can_touch;
use crate::cpu::parallel::each;
use crate::cpu::periodic::may_change_image;
use crate::cpu::prescribed_motion::set_velocity_bounds;
use crate::layout::{Body, Contact, ContactWrench, DemBatch, Params, State, has_closed_form};
use crate::model::Settings;

/// `gap < s_a + s_b`, with the reach of cohesion and a margin for rounding. Most of the pairs that AABBs give a sphere
/// overlap only at a corner, and fail this test.
fn is_within_skins(contact: &Contact, state: &State, params: &Params) -> bool {
    let [a, b] = contact.bodies().map(|id| &state.bodies[id]);
    let offset = params.offset_between(a, b);
    let lever = b.radius.min(offset.length() + a.radius);
    let skin = |body: &Body| skin_of(body, &state.solver_bodies[body.id as usize], lever, params);
    let skins = skin(a) + skin(b);
    let rounding = TIE_TOLERANCE * a.width.min(b.width) + 2.0 * ROUNDING_PAD * offset.length();
    let reach = 1.01 * (skins + extra_reach_of(a, state, params) + extra_reach_of(b, state, params)) + rounding;
    !has_closed_form([a.shape, b.shape])
        || may_change_image(offset, Vec3::splat(skins), params).any()
        || closest_to_sphere(contact, state, params).separation < reach
}

/// Whether the pair is two dynamic spheres with no locks, surface velocity or bond.
fn is_sphere_pair(contact: &Contact, state: &State) -> bool {
    let is_plain = |body: &Body| {
        body.shape == SPHERE
            && body.is(BodyFlags::DYNAMIC)
            && !body.is(BodyFlags::HAS_SURFACE_VELOCITY | BodyFlags::LOCK_BITS)
            && body.inverse_inertia == Vec3::splat(body.inverse_inertia.x)
    };
    contact.bodies().iter().all(|&id| is_plain(&state.bodies[id])) && !can_bond(contact, state)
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
pub(super) fn begin_dem_batch(
    state: &mut State,
    settings: &Settings,
    params: &Params,
    ended: &mut Vec<Contact>,
) -> DemBatch {
    set_velocity_bounds(state, params.dt);
    let substep_count = substeps_for(state, params.substep);
    let params = Params { skin: SKIN, dem_batch_time: substep_count as f32 * params.substep, ..*params };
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
        is_listed.then(|| is_sphere_pair(contact, state))
    });
    ended.extend(renewal.ended);
    state.bodies.iter_mut().for_each(|body| body.flags &= !(BodyFlags::EDITED | BodyFlags::CONTACTS_DIRTY));

    let listed = |is_plain: bool| (0..).zip(&renewal.results).filter(move |(_, kind)| **kind == Some(is_plain));
    let [general, plain] = [false, true].map(|is_plain| Vec::from_iter(listed(is_plain).map(|(place, _)| place)));
    let (contacts, neighbours): (_, Vec<usize>) = (&state.contacts, [&general[..], &plain].concat());
    let cohesive = if has_cohesion(state, &params) { &neighbours[..] } else { &[] };
    let (body_contacts, adjacency_starts) = list_body_contacts(state, &general);
    let (tiles, tile_places) = build_tiles(state, &neighbours, general.len());
    DemBatch {
        substeps_left: substep_count,
        skins: each(&state.bodies)
            .zip(&state.solver_bodies)
            .map(|(body, own)| Vec3::ZERO.extend(skin_of(body, own, 0.0, &params)))
            .collect(),
        general_pairs: each(&general).map(|&place| contacts[place]).collect(),
        tiles,
        tile_places,
        is_ahead: false,
        cohesion: each(cohesive).map(|&place| combiner.combine_cohesion(&contacts[place], state)).collect(),
        wrenches: vec![ContactWrench::default(); general.len()],
        neighbours,
        body_contacts,
        adjacency_starts,
    }
}

/// Each dynamic body's general pairs: the static ones first, then by the other body's id and by the parts.
fn list_body_contacts(state: &State, neighbours: &[usize]) -> (Vec<u32>, Vec<u32>) {
    let entries_of = |(place, &index): (usize, &usize)| {
        let (contact, bodies) = (&state.contacts[index], state.contacts[index].bodies().map(|id| &state.bodies[id]));
        (0..2).filter(move |&side| bodies[side].is(BodyFlags::DYNAMIC)).map(move |side| {
            let (other, parts) = (bodies[1 - side], [contact.parts[side], contact.parts[1 - side]]);
            (bodies[side].id, other.is(BodyFlags::DYNAMIC), other.id, parts, (2 * place + side) as u32)
        })
    };
    let mut entries: Vec<_> = each(neighbours).enumerate().flat_map_iter(entries_of).collect();
    entries.par_sort_unstable();
    let starts = (0..=state.bodies.len() as u32).scan(0, |start, id| {
        *start += entries[*start..].iter().take_while(|entry| entry.0 < id).count();
        Some(*start as u32)
    });
    (entries.iter().map(|entry| entry.4).collect(), starts.collect())
}
