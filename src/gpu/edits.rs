//! Puts the host's edits where the kernels find them.

use glam::IVec3;

use super::buffer_layout::MAX_THREADS;
use super::buffers::{Attachment, LIST_HEADER};
use super::device_state::DeviceState;
use super::stages::EditCounts;
use crate::constants::{BLAST_CELL, COARSE_PER_METRE, EVERY_BODY, EditKind};
use crate::layout::{BodyEdit, BodyInsert, Control, Edit, EditList, JointEdit};
use crate::model::Result;
use crate::model::hash;

/// The most grid cells that one blast lies in.
const MAX_BLAST_CELLS: usize = 8;

/// The level of the finest grid whose cells are as wide as the blast, and the keys of those that it lies in. A cell of
/// level n is 2ⁿ of a position's coarse units across. `blast_key` in `shaders/edits.wgsl` makes the same keys.
fn cells_under(blast: &Edit) -> (u32, impl Iterator<Item = u32>) {
    let reach = (1.001 * blast.value.x * COARSE_PER_METRE) as i32 + 1;
    let (level, world) = ((2 * reach as u32).next_power_of_two().ilog2(), blast.word);
    let [low, high] = [blast.coarse - reach, blast.coarse + reach].map(|corner| corner >> level);
    let cells =
        (0..MAX_BLAST_CELLS as i32).map(move |corner| low + IVec3::new(corner & 1, corner >> 1 & 1, corner >> 2));
    let key = move |cell: IVec3| {
        cell.as_uvec3().to_array().into_iter().fold(hash(world) ^ level, |key, part| hash(key.wrapping_add(part)))
    };
    (level, cells.filter(move |cell| cell.cmple(high).all()).map(move |cell| BLAST_CELL | key(cell) >> 2))
}

impl DeviceState {
    /// Applies edits now, and removes each from the list once it is submitted. No step may be in flight.
    pub async fn apply_edits(&mut self, list: &mut EditList) -> Result<()> {
        let moves = |body_edit: &BodyEdit| {
            body_edit.edit.sets_pose() || [EditKind::PLACE, EditKind::REPLACE].contains(&body_edit.edit.kind)
        };
        self.has_query_grid &= !list.bodies.iter().any(moves);
        let max_edits = self.max_edits(&list.bodies);
        while let count @ 1.. = list.bodies.len().min(max_edits) {
            let edits = self.write_body_edits(&list.bodies[..count], 0)?;
            self.submit(|recorder| recorder.edits(edits)).await;
            list.bodies.drain(..count);
        }
        while let count @ 1.. = list.joints.len().min(max_edits) {
            let edits = EditCounts { joints: self.write_joint_edits(&list.joints[..count])?, ..EditCounts::default() };
            self.submit(|recorder| recorder.edits(edits)).await;
            list.joints.drain(..count);
        }
        if !list.controls.is_empty() {
            let edits = EditCounts { controls: self.write_controls(&list.controls)?, ..EditCounts::default() };
            self.submit(|recorder| recorder.edits(edits)).await;
            list.controls.clear();
        }
        self.write_planes()
    }

    /// How many edits fit in a binding, and so in one step.
    pub fn max_edits(&self, body_edits: &[BodyEdit]) -> usize {
        let copies =
            if body_edits.iter().any(|body_edit| body_edit.edit.kind == EditKind::BLAST) { MAX_BLAST_CELLS } else { 1 };
        (self.device.info.binding_limit as usize
            / size_of::<BodyInsert>().max(copies * size_of::<Edit>() + LIST_HEADER))
        .min(MAX_THREADS)
    }

    pub(super) fn write_edit_list(&mut self, list: &EditList) -> Result<EditCounts> {
        let (joints, controls) = (self.write_joint_edits(&list.joints)?, self.write_controls(&list.controls)?);
        Ok(EditCounts { joints, controls, ..self.write_body_edits(&list.bodies, 0)? })
    }

    /// Uploads edits to bodies, sorted by slot. The buffers get room for `min_count` edits at least.
    pub(super) fn write_body_edits(&mut self, body_edits: &[BodyEdit], min_count: usize) -> Result<EditCounts> {
        if body_edits.is_empty() {
            return Ok(EditCounts::default());
        }
        let (mut edits, mut new_bodies, mut blast_levels) = (Vec::with_capacity(body_edits.len()), Vec::new(), 0);
        for (order, body_edit @ BodyEdit { edit, new_body }) in (0..).zip(body_edits) {
            let edit =
                Edit { order, word: if new_body.is_some() { new_bodies.len() as u32 } else { edit.word }, ..*edit };
            new_bodies.extend(new_body.as_deref().copied());
            if edit.kind == EditKind::BLAST {
                let (level, cells) = cells_under(&edit);
                edits.extend(cells.map(|body| Edit { body, ..edit }));
                blast_levels |= 1_u32 << level;
            } else if edit.body == EVERY_BODY {
                edits.push(edit);
            } else {
                let slot = edits.push_mut(Edit { body: self.slots.of_id[edit.body as usize], ..edit }).body;
                self.planes.update(slot, body_edit);
            }
        }
        edits.sort_unstable_by_key(|edit| (edit.body, edit.order));
        let list = self.write_list(Attachment::Edits, &edits, min_count)?;
        self.device.write(&list, size_of::<u32>(), &[blast_levels]);
        let inserts = self.buffers.attachment(
            &self.device,
            Attachment::NewBodies,
            new_bodies.len().max(min_count) * size_of::<BodyInsert>(),
        )?;
        self.device.write::<BodyInsert>(&inserts, 0, &new_bodies);
        let common = edits.last().is_some_and(|edit| edit.body >= BLAST_CELL);
        Ok(EditCounts { bodies: edits.len() as u32, common, ..EditCounts::default() })
    }

    fn write_joint_edits(&mut self, edits: &[JointEdit]) -> Result<u32> {
        if edits.is_empty() {
            return Ok(0);
        }
        let reservation = edits
            .iter()
            .fold(self.layout.reservation, |reservation, edit| reservation.with_joint(edit.joint, edit.flags));
        if reservation != self.layout.reservation {
            let mut layout = self.layout;
            layout.reserve_joints(reservation);
            self.buffers.fit_joints(&self.device, &layout)?;
            self.layout = layout;
        }
        let in_slots = |edit: &JointEdit| {
            let [a, b] = [edit.a, edit.b].map(|id| self.slots.of_id[id as usize]);
            let mut edit = JointEdit { a, b, slot: self.joint_slots.of(edit.joint), ..*edit };
            edit.transmission.driver = self.joint_slots.of(edit.transmission.driver);
            edit
        };
        let mut edits = Vec::from_iter(edits.iter().map(in_slots));
        edits.sort_by_key(|edit| edit.slot);
        self.write_list(Attachment::JointEdits, &edits, 0)?;
        Ok(edits.len() as u32)
    }

    fn write_controls(&mut self, controls: &[Control]) -> Result<u32> {
        if !controls.is_empty() {
            let in_slots = |control: &Control| Control { joint: self.joint_slots.of(control.joint), ..*control };
            self.write_list(Attachment::Controls, &Vec::from_iter(controls.iter().map(in_slots)), 0)?;
        }
        Ok(controls.len() as u32)
    }

    /// Uploads a list and its length, in a buffer with room for `min_count` items at least.
    pub(super) fn write_list<T: bytemuck::Pod>(
        &mut self,
        attachment: Attachment,
        items: &[T],
        min_count: usize,
    ) -> Result<wgpu::Buffer> {
        let list = self.buffers.attachment(
            &self.device,
            attachment,
            LIST_HEADER + items.len().max(min_count) * size_of::<T>(),
        )?;
        self.device.write(&list, 0, &[items.len() as u32]);
        self.device.write(&list, LIST_HEADER, items);
        Ok(list)
    }
}
