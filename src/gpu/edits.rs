//! Puts the host's edits where the kernels find them.

use super::buffers::{Attachment, LIST_HEADER};
use super::plan::MAX_THREADS;
use super::resident::Resident;
use super::stages::EditCounts;
use crate::layout::{Arrival, Batch, Change, Edit, JointEdit};
use crate::model::Result;
use crate::{EVERY_BODY, PLACE, REPLACE, SET_POSE};

impl Resident {
    /// Applies edits now, and takes from the batch those that it has. No step may be in flight.
    pub fn apply_edits(&mut self, batch: &mut Batch) -> Result<()> {
        let moves = |change: &Change| [PLACE, REPLACE, SET_POSE].contains(&change.edit.kind);
        self.has_query_grid &= !batch.bodies.iter().any(moves);
        while let count @ 1.. = batch.bodies.len().min(self.most_edits()) {
            let edits = self.write_changes(&batch.bodies[..count], 0)?;
            self.submit(|recorder| recorder.edits(edits));
            batch.bodies.drain(..count);
        }
        while let count @ 1.. = batch.joints.len().min(self.most_edits()) {
            let edits = EditCounts { joints: self.write_joint_edits(&batch.joints[..count])?, ..EditCounts::default() };
            self.submit(|recorder| recorder.edits(edits));
            batch.joints.drain(..count);
        }
        Ok(())
    }

    /// How many fit in a binding, and so in one step.
    pub fn most_edits(&self) -> usize {
        (self.device.binding_limit as usize / size_of::<Arrival>()).min(MAX_THREADS)
    }

    pub(super) fn write_batch(&mut self, batch: &Batch) -> Result<EditCounts> {
        Ok(EditCounts { joints: self.write_joint_edits(&batch.joints)?, ..self.write_changes(&batch.bodies, 0)? })
    }

    /// The buffers get room for `least` edits at least.
    pub(super) fn write_changes(&mut self, changes: &[Change], least: usize) -> Result<EditCounts> {
        if changes.is_empty() {
            return Ok(EditCounts::default());
        }
        let (mut edits, mut arrivals) = (Vec::with_capacity(changes.len()), Vec::new());
        for (order, Change { edit, arrival }) in (0..).zip(changes) {
            let body = if edit.body == EVERY_BODY { EVERY_BODY } else { self.slots.of_id[edit.body as usize] };
            let word = if arrival.is_some() { arrivals.len() as u32 } else { edit.word };
            edits.push(Edit { body, order, word, ..*edit });
            arrivals.extend(arrival.as_deref().copied());
        }
        let params = &mut self.plan.params;
        if params.planes_move == 0 && edits.iter().any(|edit| edit.kind == SET_POSE && edit.body < params.plane_count) {
            // From now on, bodies at rest look for planes too.
            params.planes_move = 1;
            self.buffers.write_params(&self.device, params);
        }
        edits.sort_unstable_by_key(|edit| (edit.body, edit.order));
        self.write_list(Attachment::Edits, &edits, least)?;
        let arrived =
            self.buffers.own(&self.device, Attachment::Arrivals, arrivals.len().max(least) * size_of::<Arrival>())?;
        self.device.write::<Arrival>(&arrived, 0, &arrivals);
        let common = edits.last().is_some_and(|edit| edit.body == EVERY_BODY);
        Ok(EditCounts { bodies: edits.len() as u32, common, joints: 0 })
    }

    fn write_joint_edits(&mut self, edits: &[JointEdit]) -> Result<u32> {
        if edits.is_empty() {
            return Ok(0);
        }
        let room = edits.iter().fold(self.plan.room, |room, edit| room.with_joint(edit.joint, edit.design));
        if room != self.plan.room {
            let mut plan = self.plan;
            plan.hold_joints(room);
            self.buffers.fit_joints(&self.device, &plan)?;
            self.plan = plan;
        }
        let in_slots = |edit: &JointEdit| {
            let [a, b] = [edit.a, edit.b].map(|id| self.slots.of_id[id as usize]);
            JointEdit { a, b, slot: self.joint_slots.of(edit.joint), ..*edit }
        };
        let mut edits = Vec::from_iter(edits.iter().map(in_slots));
        edits.sort_by_key(|edit| edit.slot);
        self.write_list(Attachment::JointEdits, &edits, 0)?;
        Ok(edits.len() as u32)
    }

    /// With room for `least` items at least.
    pub(super) fn write_list<T: bytemuck::Pod>(
        &mut self,
        attachment: Attachment,
        items: &[T],
        least: usize,
    ) -> Result<()> {
        let list = self.buffers.own(&self.device, attachment, LIST_HEADER + items.len().max(least) * size_of::<T>())?;
        self.device.write(&list, 0, &[items.len() as u32]);
        self.device.write(&list, LIST_HEADER, items);
        Ok(())
    }
}
