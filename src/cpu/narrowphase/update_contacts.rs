//! Updates the contacts for the step's pairs. The CPU reference of `narrowphase/update_contacts.wgsl`.

use std::collections::HashSet;

use rayon::prelude::*;

use super::boxes::build_box_manifold;
use super::convex::build_convex_manifold;
use super::pair::Pair;
use super::recycle::recycle;
use super::spheres::collide_sphere;
use crate::constants::{BodyFlags, COLOURS, COMPOSITE, PLANE, STATIC_CONTACT, UNCOLOURED};
use crate::cpu::broadphase::{ContactOrigin, merge_contacts};
use crate::cpu::materials::MaterialCombiner;
use crate::cpu::parallel::each_at;
use crate::layout::{Contact, Key, Params, State, has_closed_form};

/// What the later stages need to know of the update: colouring, waking, events and internal-edge removal.
pub(in crate::cpu) struct ContactChanges {
    /// The contacts that were updated and need a colour.
    pub pending: Vec<usize>,
    /// The active pairs that touch, or did until now.
    pub touched: Vec<[usize; 2]>,
    /// The dropped contacts that have had a begin event and no end event yet.
    pub ended: Vec<Contact>,
    /// The static contacts whose points were built in this step.
    pub rebuilt: HashSet<Key>,
}

/// What has become of a contact with points.
#[derive(Clone, Copy)]
struct Outcome {
    key: Key,
    wants_colour: bool,
    /// The contact is static, and its points were built afresh.
    may_hit_internal_edge: bool,
}

impl Outcome {
    fn of(contact: &Contact, is_rebuilt: bool) -> Option<Self> {
        let (wants_colour, may_hit_internal_edge) =
            (contact.colour == UNCOLOURED, is_rebuilt && contact.colour == STATIC_CONTACT);
        (contact.count > 0).then_some(Self { key: contact.key(), wants_colour, may_hit_internal_edge })
    }
}

/// The indices of the contacts that need a colour, and the keys of those to test for internal edges.
fn to_do(places: impl Iterator<Item = usize>, outcomes: &[Option<Outcome>]) -> (Vec<usize>, HashSet<Key>) {
    let pending = places.zip(outcomes).filter(|(_, outcome)| outcome.is_some_and(|outcome| outcome.wants_colour));
    let rebuilt = outcomes.iter().flatten().filter(|outcome| outcome.may_hit_internal_edge);
    (pending.map(|(place, _)| place).collect(), rebuilt.map(|outcome| outcome.key).collect())
}

pub(in crate::cpu) fn update_contacts(
    state: &mut State,
    keys: Vec<Key>,
    combiner: &MaterialCombiner,
    params: &Params,
) -> ContactChanges {
    let toi_params = Params { substep: params.substep / (1 << params.min_interval_doublings()) as f32, ..*params };
    let mut merged = merge_contacts(state, keys, params, |contact, origin, state| {
        (contact.follows, contact.has_touched) = (false, contact.has_touched && params.is_later_interval());
        combiner.combine(contact, state);
        let update = |contact: &mut Contact| collide(contact, origin == ContactOrigin::Known, state, 0.0, &toi_params);
        let is_rebuilt = match origin {
            ContactOrigin::Dormant => return None,
            _ if params.is_later_interval() => keeping_total(contact, update),
            _ => update(contact),
        };
        Outcome::of(contact, is_rebuilt)
    });
    let (pending, rebuilt) = to_do(0.., &merged.results);
    merged.touched.extend(merged.results.iter().flatten().map(|Outcome { key, .. }| [key.0 as usize, key.1 as usize]));
    ContactChanges { pending, touched: merged.touched, ended: merged.ended, rebuilt }
}

/// Begins a later collision pass for these contacts. Returns those that need a colour, and those to test for internal
/// edges.
pub(in crate::cpu) fn update_for_later_pass(
    state: &mut State,
    indices: &[usize],
    elapsed: f32,
    params: &Params,
) -> (Vec<usize>, HashSet<Key>) {
    let mut contacts = std::mem::take(&mut state.contacts);
    let update = |contact: &mut Contact| {
        contact.follows = false;
        let is_rebuilt = keeping_total(contact, |contact| collide(contact, true, state, elapsed, params));
        Outcome::of(contact, is_rebuilt)
    };
    let outcomes: Vec<_> = each_at(&mut contacts, indices).map(update).collect();
    state.contacts = contacts;
    to_do(indices.iter().copied(), &outcomes)
}

/// Carries the step's total impulse on through its passes, even if the points go.
fn keeping_total(contact: &mut Contact, update: impl FnOnce(&mut Contact) -> bool) -> bool {
    let so_far = if contact.count > 0 || contact.has_touched { contact.total_impulse } else { 0.0 };
    let is_rebuilt = update(contact);
    (contact.total_impulse, contact.has_touched) = (so_far, contact.has_touched || so_far > 0.0);
    is_rebuilt
}

/// A sensor has no contact points, and nor has the contact of a whole composite.
pub(in crate::cpu) fn can_touch(contact: &Contact, state: &State) -> bool {
    let [a, b] = contact.bodies().map(|id| &state.bodies[id]);
    !a.is(BodyFlags::SENSOR)
        && !b.is(BodyFlags::SENSOR)
        && (contact.is_of_parts() || ![a.kind(), b.kind()].contains(&COMPOSITE))
}

/// Updates a contact's manifold. Returns whether its points were built afresh.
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
        build_convex_manifold(contact, pair);
    } else {
        build_box_manifold(contact, pair);
    }
    if contact.count == 0 && contact.colour < COLOURS {
        contact.colour = UNCOLOURED;
    }
    true
}
