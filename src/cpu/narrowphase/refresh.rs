//! Brings the contacts up to date with the step's pairs.

use super::pair::Pair;
use super::rebuild::rebuild;
use super::recycle::recycle;
use super::spheres::collide_sphere;
use crate::cpu::broadphase::is_active;
use crate::layout::{Contact, Params, State};
use crate::{ANCHORED, COLOURS, DEFAULT_SLOP, DYNAMIC, LARGEST_DEFAULT_SLOP, SPHERE, UNCOLOURED};

/// What the colouring and the sleepers need to know.
pub(in crate::cpu) struct Changes {
    /// The contacts that were refreshed and want a colour.
    pub pending: Vec<usize>,
    /// The active pairs that touch, or did until now.
    pub touched: Vec<[usize; 2]>,
}

pub(in crate::cpu) fn refresh_pairs(state: &mut State, pairs: &[(u32, u32)], params: &Params) -> Changes {
    let previous = std::mem::take(&mut state.contacts);
    let is_live =
        |contact: &Contact| contact.bodies().iter().any(|&id| is_active(&state.bodies[id], &state.movers[id]));

    let mut contacts: Vec<Contact> = previous.iter().filter(|contact| !is_live(contact)).copied().collect();
    contacts.extend(pairs.iter().map(|&(a, b)| {
        let pair = Pair::new(state, [a as usize, b as usize], params);
        let known = previous.binary_search_by_key(&(a, b, 0), Contact::key).ok();
        collide(known.map(|index| previous[index]), &pair)
    }));
    contacts.sort_by_key(Contact::key);

    let touches = |contact: &&Contact| contact.count > 0 && is_live(contact);
    let touched = previous.iter().chain(&contacts).filter(touches).map(Contact::bodies).collect();
    let pending = (0..contacts.len()).filter(|&i| touches(&&contacts[i]) && contacts[i].colour == UNCOLOURED).collect();
    state.contacts = contacts;
    Changes { pending, touched }
}

fn collide(known: Option<Contact>, pair: &Pair) -> Contact {
    let mut contact = known.unwrap_or_else(|| admit(pair));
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
    let default_slop = (DEFAULT_SLOP * pair.width).min(LARGEST_DEFAULT_SLOP);
    Contact {
        a: pair.a.id,
        b: pair.b.id,
        colour: if pair.b.is(DYNAMIC) { UNCOLOURED } else { ANCHORED },
        friction: (pair.a.friction * pair.b.friction).sqrt(),
        slop: if pair.params.slop < 0.0 { default_slop } else { pair.params.slop },
        ..Contact::default()
    }
}
