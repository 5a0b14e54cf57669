//! Graph colouring of new manifolds, with the same proposals and priorities as `shaders/graph/colouring.wgsl`, so that
//! both back ends solve in the same order.

use std::collections::HashMap;

use crate::constants::{COLOUR_ROUNDS, COLOURS, PRIORITY_BITS, UNCOLOURED};
use crate::layout::{Contact, State};
use crate::model::hash;

fn parts_hash(contact: &Contact) -> u32 {
    hash(hash(contact.parts[0]).wrapping_add(contact.parts[1]))
}

/// The mixing is a bijection, so the manifolds of one body can tie only through their parts, or if ordinals are 2²⁷
/// apart.
fn priority_of(contact: &Contact, ordinals: [u32; 2], salt: u32) -> u32 {
    let mask = (1 << PRIORITY_BITS) - 1;
    let x = (ordinals[0] ^ ordinals[1] ^ parts_hash(contact) ^ salt).wrapping_mul(0x7feb_352d) & mask;
    let x = (x ^ x >> 14).wrapping_mul(0x846c_a68b) & mask;
    2 * (x ^ x >> 14)
}

/// The lowest free colour keeps the colours few, but neighbours would all propose it. So a manifold picks among the
/// lowest n, where n is the larger uncoloured degree of its two bodies.
fn choose_colour(contact: &Contact, ordinals: [u32; 2], taken: &[u32], waiting: &[u32], salt: u32) -> Option<u32> {
    let [a, b] = contact.bodies();
    let mut free = (0..COLOURS).filter(|colour| (taken[a] | taken[b]) & 1 << colour == 0);
    let choice = hash(hash(salt.wrapping_add(ordinals[0])).wrapping_add(ordinals[1]).wrapping_add(parts_hash(contact)));
    let place = choice.checked_rem((free.clone().count() as u32).min(waiting[a].max(waiting[b])))?;
    free.nth(place as usize)
}

fn take_colour(taken: &mut [u32], contact: &Contact) {
    for body in contact.bodies() {
        taken[body] |= 1 << contact.colour;
    }
}

/// `neighbours` include every contact that shares a body with one that is `pending`.
pub(in crate::cpu) fn colour_manifolds(state: &mut State, neighbours: impl Iterator<Item = usize>, pending: &[usize]) {
    let mut taken = vec![0; state.bodies.len()];
    for contact in neighbours.map(|index| &state.contacts[index]).filter(|contact| contact.colour < COLOURS) {
        take_colour(&mut taken, contact);
    }
    let mut waiting = vec![0; state.bodies.len()];
    pending.iter().flat_map(|&index| state.contacts[index].bodies()).for_each(|body| waiting[body] += 1);
    for round in 0..COLOUR_ROUNDS {
        let salt = hash(round);
        let mut proposals = Vec::new();
        let mut best_priorities: HashMap<(usize, u32), u32> = HashMap::new();
        for &index in pending.iter().filter(|&&index| state.contacts[index].colour == UNCOLOURED) {
            let contact = &state.contacts[index];
            let ordinals = contact.bodies().map(|id| state.ordinals[id]);
            let Some(colour) = choose_colour(contact, ordinals, &taken, &waiting, salt) else { continue };
            let priority = priority_of(contact, ordinals, salt);
            for body in contact.bodies() {
                // Priorities are even. A tie leaves an odd value, so neither manifold wins.
                let outbid = |best: &mut u32| *best = priority.max(*best) + u32::from(priority == *best);
                best_priorities.entry((body, colour)).and_modify(outbid).or_insert(priority);
            }
            proposals.push((index, colour, priority));
        }
        for (index, colour, priority) in proposals {
            let contact = &mut state.contacts[index];
            if contact.bodies().iter().all(|&body| best_priorities[&(body, colour)] == priority) {
                contact.colour = colour;
                take_colour(&mut taken, contact);
                contact.bodies().into_iter().for_each(|body| waiting[body] -= 1);
            }
        }
    }
}
