//! Lists the pairs that could touch within a leg, and gives each body its own in the order in which it sums them.

use super::touch::round_touch;
use super::{LEASH, LEG_TICKS};
use crate::cpu::broadphase::{find_pairs, is_active, leash_of, swept_bounds, with_parts};
use crate::cpu::materials::Blender;
use crate::cpu::narrowphase::{admit, can_touch};
use crate::layout::{Contact, Leg, Params, State, has_closed_form};
use crate::model::Settings;
use crate::{DYNAMIC, EDITED, KINEMATIC, RENEWED, ROUNDING_PAD, TIE_TOLERANCE};

/// Bounds are boxes, so most of the pairs that they give a sphere are across a corner.
fn is_in_reach(contact: &Contact, state: &State, params: &Params) -> bool {
    let [a, b] = contact.bodies().map(|id| &state.bodies[id]);
    let distance = a.offset_to(b).length();
    let leash = leash_of(b, &state.movers[b.id as usize], b.radius.min(distance + a.radius), params);
    let rounding = TIE_TOLERANCE * a.width.min(b.width) + 2.0 * ROUNDING_PAD * distance;
    let reach = 1.01 * (params.leash * a.width + leash) + rounding;
    !has_closed_form([a.shape, b.shape]) || round_touch(contact, state).is_some_and(|touch| touch.separation < reach)
}

/// Kinematic bodies have bounds for all their motion in a leg, so a fast one shortens it.
fn ticks_for(state: &State, substep: f32) -> u32 {
    let dynamic = state.bodies.iter().filter(|body| body.is(DYNAMIC));
    let width = dynamic.map(|body| body.width).fold(f32::MAX, f32::min);
    let driven = state.bodies.iter().zip(&state.movers).filter(|(body, _)| body.is(KINEMATIC));
    let speed = driven.map(|(body, mover)| mover.velocity.length() + mover.spin.length() * body.radius);
    ((LEASH * width / (speed.fold(0.0, f32::max) * substep)) as u32).clamp(8, LEG_TICKS)
}

/// Adds to `parted` the contacts that are dropped while their last event was a beginning.
pub(super) fn begin_leg(state: &mut State, settings: &Settings, parted: &mut Vec<Contact>) -> Leg {
    let ticks = ticks_for(state, settings.substep() as f32);
    let params = Params { leash: LEASH, leg_time: ticks as f32 * settings.substep() as f32, ..Params::new(settings) };
    renew_contacts(state, &params, parted);
    state.bodies.iter_mut().for_each(|body| body.flags &= !(EDITED | RENEWED));

    let (blender, mut listed) = (Blender::new(settings), Vec::new());
    let mut contacts = std::mem::take(&mut state.contacts);
    for (place, contact) in contacts.iter_mut().enumerate() {
        if can_touch(contact, state) && is_in_reach(contact, state, &params) {
            blender.blend(contact, state);
            listed.push(place);
        } else {
            contact.count = 0;
            contact.release();
        }
    }
    let sides =
        (0..listed.len()).flat_map(|place| [0, 1].map(|side| (contacts[listed[place]].bodies()[side], place, side)));
    let mut ties = Vec::from_iter(sides.filter(|&(body, ..)| state.bodies[body].is(DYNAMIC)));
    ties.sort_by_cached_key(|&(body, place, side)| {
        let contact = &contacts[listed[place]];
        let other = &state.bodies[contact.bodies()[1 - side]];
        (body, other.is(DYNAMIC), other.id, contact.parts[side], contact.parts[1 - side])
    });
    state.contacts = contacts;
    Leg { ticks_left: ticks, leashes: state.bodies.iter().map(|body| LEASH * body.width).collect(), listed, ties }
}

fn renew_contacts(state: &mut State, params: &Params, parted: &mut Vec<Contact>) {
    let bounds = swept_bounds(state, params);
    let keys = with_parts(state, &find_pairs(state, &bounds, params), &bounds, params);
    let previous = std::mem::take(&mut state.contacts);
    let is_live =
        |contact: &Contact| contact.bodies().iter().any(|&id| is_active(&state.bodies[id], &state.movers[id]));
    let is_renewed = |contact: &Contact| contact.bodies().iter().any(|&id| state.bodies[id].is(RENEWED));
    let renewed = keys.into_iter().map(|key| {
        let known = previous.binary_search_by_key(&key, Contact::key).ok().map(|index| previous[index]);
        known.filter(|known| !is_renewed(known)).unwrap_or_else(|| admit(key, state, params))
    });
    let mut contacts = Vec::from_iter(previous.iter().copied().filter(|contact| !is_live(contact)).chain(renewed));
    contacts.sort_by_key(Contact::key);
    let is_dropped =
        |old: &Contact| is_renewed(old) || contacts.binary_search_by_key(&old.key(), Contact::key).is_err();
    parted.extend(previous.iter().filter(|old| old.report != 0 && is_dropped(old)));
    state.contacts = contacts;
}
