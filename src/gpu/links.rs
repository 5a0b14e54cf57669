//! Lays a world's articulations out for the device.

use super::joint_slots::JointSlots;
use super::transfer::Slots;
use crate::constants::{LinkFlags, WORKGROUP};
use crate::layout::{Articulations, Link};

/// The links' records, with the fields that never change. Also returns how many of them have mass.
pub(super) fn link_records(articulations: &Articulations, bodies: &Slots, joints: &JointSlots) -> (Vec<Link>, u32) {
    let mut records = Vec::with_capacity(articulations.links.len());
    for tree in articulations.iter() {
        let (root, end) = (records.len() as u32, (records.len() + tree.len()) as u32);
        records.extend(tree.iter().map(|link| Link {
            parent: root + link.parent as u32,
            root,
            end,
            flags: link.flags,
            joint: joints.of(link.joint as u32),
            slot: bodies.of_id[link.body],
            ..Link::default()
        }));
    }
    records.iter_mut().zip(&articulations.trees).for_each(|(record, tree)| record.listed_root = tree.start as u32);
    // Copies of one model touch the ground with the same links, so those are listed side by side. That is done for a
    // workgroup's worth of trees at a time, whose records then stay in the cache.
    let mut with_mass = Vec::from_iter(
        (0..records.len() as u32).filter(|&index| records[index as usize].flags.intersects(LinkFlags::HAS_MASS)),
    );
    with_mass.sort_by_cached_key(|&index| {
        let tree = articulations.trees.partition_point(|tree| tree.end <= index as usize);
        (tree / WORKGROUP as usize, index - records[index as usize].root)
    });
    records.iter_mut().zip(&with_mass).for_each(|(record, &index)| record.listed_link = index);
    (records, with_mass.len() as u32)
}
