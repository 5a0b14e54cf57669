//! Keeps the device's tree of planes up to date.
//!
//! A step may be replayed after later edits have been sent. So an entry only ever comes to cover more, until its slot
//! is given to a new body, and the kernels check what they find.

use std::collections::{BTreeMap, HashSet};

use super::buffer_layout::check_cell_count;
use super::buffers::Buffers;
use super::device::Device;
use super::transfer::Slots;
use crate::constants::{BodyFlags, EditKind, PLANE};
use crate::layout::{BodyEdit, Params, Plane, PlaneTree, State};
use crate::model::Result;

#[derive(Default)]
pub(super) struct Planes {
    by_slot: BTreeMap<u32, Plane>,
    /// Whether bodies at rest have to look for planes too.
    have_changed: bool,
    /// Whether a bit of a fat AABB may stand for several planes (`shaders/broadphase/planes.wgsl`).
    share_bits: bool,
    /// Whether the device has the tree of these planes.
    is_written: bool,
}

impl Planes {
    pub fn of(state: &State, slots: &Slots) -> Self {
        let (mut planes, mut bits) = (Self::default(), HashSet::new());
        for body in state.bodies.iter().filter(|body| body.shape == PLANE && !body.is(BodyFlags::REMOVED)) {
            let slot = slots.of_id[body.id as usize];
            planes.by_slot.insert(slot, Plane::new(slot, body, !body.is(BodyFlags::KINEMATIC)));
            planes.have_changed |= body.is(BodyFlags::KINEMATIC);
            planes.share_bits |= !bits.insert((body.world, slot % u32::BITS));
        }
        planes
    }

    pub fn update(&mut self, slot: u32, BodyEdit { edit, new_body }: &BodyEdit) {
        let before = self.by_slot.get(&slot).copied();
        let inserted = new_body.as_ref().map(|new_body| &new_body.body).filter(|body| body.shape == PLANE);
        let inserted = inserted.map(|body| Plane::new(slot, body, !body.is(BodyFlags::KINEMATIC)));
        let after = match (edit.kind, before, inserted) {
            (EditKind::PLACE, ..) | (EditKind::REPLACE, None, _) => inserted,
            (EditKind::REPLACE, Some(old), Some(new)) => {
                let worlds = [old.worlds[0].min(new.worlds[0]), old.worlds[1].max(new.worlds[1])];
                Some(Plane { worlds, pose: old.pose.filter(|_| old.pose == new.pose), ..old })
            }
            (EditKind::SET_POSE | EditKind::RESET | EditKind::SET_TYPE, Some(old), _) => {
                Some(Plane { pose: None, ..old })
            }
            _ => before,
        };
        let is_dirty =
            inserted.is_some() || (before.is_some() && [EditKind::SET_TYPE, EditKind::SET_LAYERS].contains(&edit.kind));
        if after != before || (is_dirty && !(self.share_bits && self.have_changed)) {
            (self.have_changed, self.is_written) = (true, false);
            self.share_bits |= is_dirty;
            self.by_slot.remove(&slot);
            self.by_slot.extend(after.map(|plane| (slot, plane)));
        }
    }

    pub fn forget_tree(&mut self) {
        self.is_written = false;
    }

    /// Writes the tree into the buffer of shapes from cell `first` on, unless the device is up to date.
    pub fn write(&mut self, device: &Device, buffers: &mut Buffers, params: &mut Params, first: u32) -> Result<()> {
        if self.is_written {
            return Ok(());
        }
        let tree = PlaneTree::new(self.by_slot.values().copied());
        check_cell_count(u64::from(first) + tree.cells().len() as u64, device.info.binding_limit)?;
        buffers.write_shape(device, first, tree.cells())?;
        (params.first_plane_cell, params.plane_nodes) = (first, tree.node_count() as u32);
        (params.planes_move, params.planes_share_bits) = (self.have_changed.into(), self.share_bits.into());
        buffers.write_params(device, params);
        self.is_written = true;
        Ok(())
    }
}
