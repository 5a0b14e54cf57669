//! Merges a body's duplicate contacts with walls. A body on an internal edge touches each triangle or box
//! that meets there, and would be pushed once by each.

use std::collections::HashSet;

use glam::Vec3;
use rayon::prelude::*;

use crate::constants::{HIDDEN, ROUNDING_PAD, SPHERE, STATIC_CONTACT, TIE_TOLERANCE};
use crate::cpu::narrowphase::find_internal_edges;
use crate::cpu::parallel::each;
use crate::cpu::shapes::Collider;
use crate::layout::{Contact, Key, Params, State};

/// All static geometry counts as one wall, and each dynamic wall with parts as another. Returns `None` for any other body.
fn wall_of(contact: &Contact, state: &State) -> Option<Option<u32>> {
    let is_dynamic_wall = || {
        let wall = Collider::new(&state.bodies[contact.b as usize], &state.shapes);
        state.features.dynamic_walls && wall.parts().is_some() && wall.convex(1, Vec3::ZERO).kind != SPHERE
    };
    if contact.colour == STATIC_CONTACT { Some(None) } else { is_dynamic_wall().then_some(Some(contact.b)) }
}

pub(super) fn merge_wall_contacts(state: &State, contacts: &mut [Contact], rebuilt: &HashSet<Key>, params: &Params) {
    let touching = each(contacts).enumerate().filter_map(|(place, contact)| {
        let contact = Some(contact).filter(|contact| contact.count > 0 && !contact.material.is_flat)?;
        Some(((contact.a, wall_of(contact, state)?), place))
    });
    let mut touching: Vec<_> = touching.collect();
    touching.par_sort_unstable();
    let (keys, places): (Vec<_>, Vec<_>) = touching.into_iter().unzip();
    let mut rest = &places[..];
    let owners = keys.chunk_by(PartialEq::eq).filter_map(|run| rest.split_off(..run.len()));
    for walls in owners.filter(|walls| walls.len() > 1) {
        for &own in walls {
            let Contact { a, parts: [part, _], .. } = contacts[own];
            let convex = Collider::new(&state.bodies[a as usize], &state.shapes).convex(part, Vec3::ZERO);
            if convex.kind == SPHERE && !contacts[own].is_bonded {
                let radius = convex.half_extents.x;
                merge_sphere_contact(contacts, walls, own, radius);
            }
        }
    }
    if !rebuilt.is_empty() {
        find_internal_edges(contacts, 0..contacts.len(), state, rebuilt, 0.0, params).remove_from(contacts);
    }
}

/// A sphere's overlap counts only as far as its point stands above the plane of each deeper contact. A hidden contact
/// passes its friction history to the one that hides it, so friction is continuous across an internal edge.
fn merge_sphere_contact(contacts: &mut [Contact], walls: &[usize], own: usize, radius: f32) {
    let separation_of = |place: usize| contacts[place].points[0].built_separation;
    // A bond cannot be hidden, so it counts as deeper than any contact.
    let depth_order = |place: usize| (if contacts[place].is_bonded { f32::MIN } else { separation_of(place) }, place);
    let separation = separation_of(own);
    let reach = contacts[own].normal * (radius + separation);
    let tolerance = TIE_TOLERANCE * radius + ROUNDING_PAD * contacts[own].offset.length();
    let (mut overlap, mut receiver) = (-separation, own);
    for &other in walls {
        if contacts[other].parts[0] == contacts[own].parts[0] && depth_order(other) < depth_order(own) {
            let height = radius + separation_of(other) - reach.dot(contacts[other].normal) - tolerance;
            overlap = overlap.min(height);
            if height <= 0.0 && depth_order(other) < depth_order(receiver) {
                receiver = other;
            }
        }
    }
    contacts[own].points[0].separation = if receiver == own { -overlap } else { HIDDEN };
    if let Ok([hidden, receiver]) = contacts.get_disjoint_mut([own, receiver])
        && !receiver.is_bonded
    {
        receiver.total_impulse += hidden.total_impulse;
        receiver.slop = receiver.slop.max(hidden.slop);
        receiver.stiffening_onset = receiver.stiffening_onset.max(hidden.stiffening_onset);
        receiver.friction_impulse += std::mem::take(&mut hidden.friction_impulse);
        receiver.rolling_load += std::mem::take(&mut hidden.rolling_load);
        receiver.is_sliding |= hidden.is_sliding;
    }
}
