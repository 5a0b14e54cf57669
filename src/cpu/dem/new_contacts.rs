//! Prepares the contacts of bodies that have just been placed: relaxes deep overlaps, and forms bonds.

use super::normal_law::grain_width;
use crate::constants::{BodyFlags, HIDDEN};
use crate::layout::{Contact, DemBatch, Params, State};

/// By id, whether the body has been edited. The list is empty if none has.
pub(super) fn edited_bodies(state: &State) -> Vec<bool> {
    let edited = Vec::from_iter(state.bodies.iter().map(|body| body.is(BodyFlags::EDITED)));
    if edited.contains(&true) { edited } else { Vec::new() }
}

/// Whether the contact bore no load in the last substep.
fn is_fresh(contact: &Contact) -> bool {
    contact.total_impulse == 0.0 && !contact.is_bonded
}

/// It runs in the first substep of a DEM batch, before any forces.
pub(super) fn begin_new_contacts(state: &mut State, dem_batch: &mut DemBatch, edited: &[bool], params: &Params) {
    let (first_sphere_pair, mut starts_deep) = (dem_batch.general_pairs.len(), vec![false; edited.len()]);
    let mut overlaps = Vec::new();
    for (place, &index) in dem_batch.neighbours.iter().enumerate() {
        let contact = dem_batch.general_pairs.get(place).unwrap_or(&state.contacts[index]);
        if !contact.bodies().iter().any(|&id| edited[id]) || contact.is_bonded {
            continue;
        }
        let [a, b] = contact.bodies().map(|id| &state.bodies[id]);
        let overlap = match contact.count {
            _ if place >= first_sphere_pair => a.radius + b.radius - params.offset_between(a, b).length(),
            0 => -HIDDEN,
            _ => -contact.deepest_point().separation,
        };
        if is_fresh(contact) && overlap > params.max_initial_overlap * 0.5 * grain_width(a, b) {
            [a, b].iter().for_each(|body| starts_deep[body.id as usize] = body.is(BodyFlags::DYNAMIC));
        }
        overlaps.push((place, overlap));
    }
    for (place, overlap) in overlaps {
        let contact =
            dem_batch.general_pairs.get_mut(place).unwrap_or(&mut state.contacts[dem_batch.neighbours[place]]);
        let bond = dem_batch.cohesion.get(place).map(|cohesion| cohesion.bond);
        if let Some(bond) = bond.filter(|bond| bond.forming_gap.is_some_and(|gap| -overlap < gap)) {
            // A new bond takes over the load that its contact bore.
            contact.slop = overlap - contact.total_impulse / params.dt / bond.axial;
            (contact.is_bonded, contact.is_sliding) = (true, false);
        } else if overlap > 0.0 && is_fresh(contact) && contact.bodies().iter().any(|&id| starts_deep[id]) {
            contact.slop = overlap;
        }
    }
    if starts_deep.contains(&true) {
        for pair in dem_batch.tiles.iter_mut().flat_map(|tile| &mut tile.pairs) {
            pair.history.rest_overlap = state.contacts[dem_batch.neighbours[pair.place as usize]].slop;
        }
    }
    dem_batch.cohesion.iter_mut().for_each(|cohesion| cohesion.bond.forming_gap = None);
    state.materials.iter_mut().for_each(|material| material.is_bonding = 0);
}
