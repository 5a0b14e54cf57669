//! Brings the contacts up to date with the step's pairs.

use super::pair::Pair;
use super::rebuild::rebuild;
use super::recycle::recycle;
use super::spheres::collide_sphere;
use crate::cpu::broadphase::is_active;
use crate::layout::{Contact, Params, State};
use crate::{ANCHORED, COLOURS, DYNAMIC, RENEWED, SENSOR, SPHERE, UNCOLOURED};

/// What the colouring and the sleepers need to know.
pub(in crate::cpu) struct Changes {
    /// The contacts that were refreshed and want a colour.
    pub pending: Vec<usize>,
    /// The active pairs that touch, or did until now.
    pub touched: Vec<[usize; 2]>,
    /// The contacts that were dropped while their last event was a beginning.
    pub parted: Vec<Contact>,
}

pub(in crate::cpu) fn refresh_pairs(state: &mut State, pairs: &[(u32, u32)], params: &Params) -> Changes {
    let previous = std::mem::take(&mut state.contacts);
    let is_live =
        |contact: &Contact| contact.bodies().iter().any(|&id| is_active(&state.bodies[id], &state.movers[id]));

    let is_renewed = |contact: &Contact| contact.bodies().iter().any(|&id| state.bodies[id].is(RENEWED));

    let mut contacts: Vec<Contact> = previous.iter().filter(|contact| !is_live(contact)).copied().collect();
    contacts.extend(pairs.iter().map(|&(a, b)| {
        let pair = Pair::new(state, [a as usize, b as usize], params);
        let known = previous.binary_search_by_key(&(a, b, 0), Contact::key).ok();
        collide(known.map(|index| previous[index]).filter(|known| !is_renewed(known)), &pair)
    }));
    contacts.sort_by_key(Contact::key);

    let touches = |contact: &&Contact| contact.count > 0 && is_live(contact);
    let touched = previous.iter().chain(&contacts).filter(touches).map(Contact::bodies).collect();
    let pending = (0..contacts.len()).filter(|&i| touches(&&contacts[i]) && contacts[i].colour == UNCOLOURED).collect();
    let is_dropped =
        |old: &Contact| is_renewed(old) || contacts.binary_search_by_key(&old.key(), Contact::key).is_err();
    let parted = previous.iter().filter(|old| old.report != 0 && is_dropped(old)).copied().collect();
    state.contacts = contacts;
    Changes { pending, touched, parted }
}

fn collide(known: Option<Contact>, pair: &Pair) -> Contact {
    let mut contact = known.unwrap_or_else(|| admit(pair));
    contact.friction = (pair.a.friction * pair.b.friction).sqrt();
    if pair.a.is(SENSOR) || pair.b.is(SENSOR) {
        return contact;
    }
    if pair.a.shape == SPHERE || pair.b.shape == SPHERE {
        collide_sphere(&mut contact, pair);
    } else if known.is_none() || !recycle(&mut contact, pair) {
        rebuild(&mut contact, pair);
    }
    if contact.count == 0 && contact.colour < COLOURS {
        contact.colour = UNCOLOURED;
    }
    contact
}

fn admit(pair: &Pair) -> Contact {
    Contact {
        a: pair.a.id,
        b: pair.b.id,
        colour: if pair.b.is(DYNAMIC) { UNCOLOURED } else { ANCHORED },
        slop: pair.params.slop_for(pair.width),
        ..Contact::default()
    }
}
