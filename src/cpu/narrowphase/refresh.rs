//! Brings the contacts up to date with the step's pairs.

use std::collections::HashSet;

use super::boxes::rebuild_box;
use super::convex::rebuild_parts;
use super::pair::Pair;
use super::recycle::recycle;
use super::spheres::collide_sphere;
use crate::cpu::broadphase::is_active;
use crate::cpu::materials::Blender;
use crate::layout::{Contact, Key, Params, State, has_closed_form};
use crate::{ANCHORED, COLOURS, COMPOSITE, DYNAMIC, PLANE, RENEWED, SENSOR, UNCOLOURED};

/// What the colouring and the sleepers need to know.
pub(in crate::cpu) struct Changes {
    /// The contacts that were refreshed and want a colour.
    pub pending: Vec<usize>,
    /// The active pairs that touch, or did until now.
    pub touched: Vec<[usize; 2]>,
    /// The contacts that were dropped while their last event was a beginning.
    pub parted: Vec<Contact>,
    /// The anchored contacts whose points were found in this step.
    pub rebuilt: HashSet<Key>,
}

pub(in crate::cpu) fn refresh_pairs(state: &mut State, keys: &[Key], blender: &Blender, params: &Params) -> Changes {
    let mut previous = std::mem::take(&mut state.contacts);
    previous.iter_mut().for_each(|contact| (contact.follows, contact.has_touched) = (false, false));
    let is_live =
        |contact: &Contact| contact.bodies().iter().any(|&id| is_active(&state.bodies[id], &state.movers[id]));

    let is_renewed = |contact: &Contact| contact.bodies().iter().any(|&id| state.bodies[id].is(RENEWED));

    let mut contacts: Vec<Contact> = previous.iter().filter(|contact| !is_live(contact)).copied().collect();
    contacts.iter_mut().for_each(|contact| blender.blend(contact, state));
    let mut rebuilt = HashSet::new();
    contacts.extend(keys.iter().map(|&key| {
        let known = previous.binary_search_by_key(&key, Contact::key).ok().map(|index| previous[index]);
        let known = known.filter(|known| !is_renewed(known));
        let mut contact = known.unwrap_or_else(|| admit(key, state, params));
        blender.blend(&mut contact, state);
        if collide(&mut contact, known.is_some(), state, 0.0, params) && contact.count > 0 && contact.colour == ANCHORED
        {
            rebuilt.insert(key);
        }
        contact
    }));
    contacts.sort_by_key(Contact::key);

    let touches = |contact: &&Contact| contact.count > 0 && is_live(contact);
    let touched = previous.iter().chain(&contacts).filter(touches).map(Contact::bodies).collect();
    let pending = (0..contacts.len()).filter(|&i| touches(&&contacts[i]) && contacts[i].colour == UNCOLOURED).collect();
    let is_dropped =
        |old: &Contact| is_renewed(old) || contacts.binary_search_by_key(&old.key(), Contact::key).is_err();
    let parted = previous.iter().filter(|old| old.report != 0 && is_dropped(old)).copied().collect();
    state.contacts = contacts;
    Changes { pending, touched, parted, rebuilt }
}

/// Begins a later collision pass for these contacts. Returns those that want a colour, and those whose seams are to be
/// judged.
pub(in crate::cpu) fn refresh_again(
    state: &mut State,
    indices: &[usize],
    elapsed: f32,
    params: &Params,
) -> (Vec<usize>, HashSet<Key>) {
    let (mut pending, mut rebuilt) = (Vec::new(), HashSet::new());
    for &index in indices {
        let mut contact = state.contacts[index];
        let so_far = if contact.count > 0 || contact.has_touched { contact.total_impulse } else { 0.0 };
        contact.follows = false;
        if collide(&mut contact, true, state, elapsed, params) && contact.count > 0 && contact.colour == ANCHORED {
            rebuilt.insert(contact.key());
        }
        pending.extend((contact.count > 0 && contact.colour == UNCOLOURED).then_some(index));
        state.contacts[index] = Contact { total_impulse: so_far, has_touched: so_far > 0.0, ..contact };
    }
    (pending, rebuilt)
}

/// A sensor has no points, and nor has the record of a whole composite.
pub(in crate::cpu) fn can_touch(contact: &Contact, state: &State) -> bool {
    let [a, b] = contact.bodies().map(|id| &state.bodies[id]);
    !a.is(SENSOR) && !b.is(SENSOR) && (contact.is_of_parts() || ![a.kind(), b.kind()].contains(&COMPOSITE))
}

/// Returns whether its points were found afresh.
pub(in crate::cpu) fn collide(
    contact: &mut Contact,
    is_known: bool,
    state: &State,
    elapsed: f32,
    params: &Params,
) -> bool {
    let [a, b] = contact.bodies().map(|id| &state.bodies[id]);
    if !can_touch(contact, state) {
        return false;
    }
    let pair = Pair::new(state, contact, elapsed, params);
    if has_closed_form([a.shape, b.shape]) {
        collide_sphere(contact, pair);
    } else if is_known && recycle(contact, &pair) {
        return false;
    } else if a.shape.max(b.shape) > PLANE {
        rebuild_parts(contact, pair);
    } else {
        rebuild_box(contact, pair);
    }
    if contact.count == 0 && contact.colour < COLOURS {
        contact.colour = UNCOLOURED;
    }
    true
}

pub(in crate::cpu) fn admit((a, b, parts): Key, state: &State, params: &Params) -> Contact {
    let [one, other] = [a, b].map(|id| &state.bodies[id as usize]);
    let colour = if other.is(DYNAMIC) { UNCOLOURED } else { ANCHORED };
    Contact { a, b, parts, colour, slop: params.slop_for(one.width.min(other.width)), ..Contact::default() }
}
