//! Divides the plain spheres into tiles, so that a core finds all that a pair needs in its cache. Each sphere sums its
//! pairs in the order of `contacts` in whichever tile it is, so the division changes no bit.

use glam::DVec4;
use rayon::prelude::*;

use crate::cpu::parallel::{each, each_at};
use crate::layout::{Body, Contact, DemBatch, SpherePair, SphereTile, State, WrenchSum};

/// The spheres in a tile. A smaller one has too many ghosts, and a larger one outgrows the cache.
const TILE_SIZES: std::ops::RangeInclusive<usize> = 512..=2048;

/// Halves the spheres across their longest extent until they fit. Numbered worlds lie far apart on a fourth axis.
fn divide(spheres: &mut [(DVec4, u32)], size: usize) -> Vec<Vec<u32>> {
    if spheres.len() <= size {
        spheres.sort_unstable_by_key(|sphere| sphere.1);
        return vec![spheres.iter().map(|sphere| sphere.1).collect()];
    }
    let (low, high) =
        spheres.iter().fold((DVec4::MAX, DVec4::MIN), |(low, high), (at, _)| (low.min(*at), high.max(*at)));
    let (axis, middle) = ((high - low).max_position(), spheres.len() / 2);
    spheres.select_nth_unstable_by(middle, |one, other| one.0[axis].total_cmp(&other.0[axis]));
    let (before, after) = spheres.split_at_mut(middle);
    let (mut tiles, more) = rayon::join(|| divide(before, size), || divide(after, size));
    tiles.extend(more);
    tiles
}

/// The pairs of plain spheres are `neighbours[first..]`. Returns the tiles, and each body's place in them.
pub(super) fn build_tiles(
    state: &State,
    neighbours: &[usize],
    first: usize,
) -> (Vec<SphereTile>, Vec<Option<[u32; 2]>>) {
    let pairs: Vec<_> = each(&neighbours[first..]).map(|&index| state.contacts[index].bodies()).collect();
    let mut places = vec![None; state.bodies.len()];
    pairs.as_flattened().iter().for_each(|&id| places[id] = Some([0; 2]));
    let paired = state.bodies.iter().zip(&places).filter(|(_, place)| place.is_some());
    let mut spheres =
        Vec::from_iter(paired.map(|(body, _)| (body.position().extend(1e9 * f64::from(body.world)), body.id)));
    let size = (spheres.len() / (4 * rayon::current_num_threads())).clamp(*TILE_SIZES.start(), *TILE_SIZES.end());
    let members = divide(&mut spheres, size);
    for (tile, ids) in (0..).zip(&members) {
        (0..).zip(ids).for_each(|(index, &id)| places[id as usize] = Some([tile, index]));
    }

    let mut lists = vec![Vec::new(); members.len()];
    for (place, ids) in (first as u32..).zip(&pairs) {
        let [one, other] = ids.map(|id| places[id].unwrap_or_default()[0] as usize);
        lists[one].push(place);
        lists[other].extend((one != other).then_some(place));
    }
    let tiles = members.into_par_iter().zip(lists).enumerate().map(|(tile, (mut ids, list))| {
        let own_place = |id: usize| places[id].filter(|place| place[0] as usize == tile).map(|place| place[1]);
        let ends = list.iter().flat_map(|&place| pairs[place as usize - first]);
        let mut ghosts = Vec::from_iter(ends.filter(|&id| own_place(id).is_none()).map(|id| id as u32));
        ghosts.sort_unstable();
        ghosts.dedup();
        let own = ids.len();
        let end_of =
            |id| own_place(id).unwrap_or_else(|| (own + ghosts.partition_point(|&ghost| ghost < id as u32)) as u32);
        let pairs = Vec::from_iter(list.iter().map(|&place| {
            let ends = pairs[place as usize - first].map(end_of);
            SpherePair::new(&state.contacts[neighbours[place as usize]], ends, place)
        }));
        ids.extend(ghosts);
        SphereTile { ids, pairs, sums: vec![WrenchSum::default(); own + 1] }
    });
    (tiles.collect(), places)
}

pub(super) fn store_sphere_pairs(contacts: &mut [Contact], bodies: &[Body], dem_batch: &DemBatch, dt: f32) {
    let first = dem_batch.general_pairs.len();
    let mut pairs = vec![None; dem_batch.neighbours.len() - first];
    for pair in dem_batch.tiles.iter().flat_map(|tile| &tile.pairs) {
        pairs[pair.place as usize - first] = Some(pair);
    }
    each_at(contacts, &dem_batch.neighbours[first..]).zip(pairs).for_each(|(contact, pair)| {
        pair.inspect(|pair| pair.store(contact, contact.bodies().map(|id| bodies[id].radius), dt));
    });
}
