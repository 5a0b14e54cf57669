//! Work that is done on request, between steps. None of it changes the state.

use super::buffers::{Attachment, LIST_HEADER, measuring_threads};
use super::commands::Command;
use super::device_state::DeviceState;
use super::recorder::Recorder;
use crate::layout::{BodyReadback, ContactReadback, Joint, PartialStats, PoseMeasure};
use crate::model::{Error, Result};

impl DeviceState {
    pub(super) async fn submit(&mut self, record: impl FnOnce(&mut Recorder)) {
        self.compile_and_submit(&self.record(record)).await;
    }

    pub(super) async fn compile_and_submit(&mut self, commands: &[Command]) {
        self.device.compile(commands).await;
        self.submit_commands(commands);
    }

    pub async fn measure(&mut self) -> Result<Vec<PartialStats>> {
        let threads = measuring_threads(&self.layout.params);
        self.submit(|recorder| recorder.for_pages("measure", 0, threads)).await;
        self.device.read(&self.buffers.partial_stats, 0..(threads * self.layout.params.page_count) as usize).await
    }

    pub async fn export_poses(&mut self, poses: &wgpu::Buffer, origin: &wgpu::Buffer, measure: PoseMeasure) {
        self.buffers.attach(Attachment::Poses, poses);
        self.buffers.attach(Attachment::PoseOrigin, origin);
        self.submit(|recorder| {
            recorder.once(
                "export_poses",
                (measure == PoseMeasure::Doublings).into(),
                recorder.layout.params.body_count,
            );
            if measure == PoseMeasure::Force {
                recorder.for_contact_slots("export_forces");
            }
        })
        .await;
    }

    /// Returns commands that gather the bodies' states, and the buffer that they fill. No id may be given twice.
    pub(super) fn record_gather(&mut self, ids: &[u32]) -> Result<(Vec<Command>, wgpu::Buffer)> {
        let slots: Vec<u32> = ids.iter().map(|&id| self.slots.of_id[id as usize]).collect();
        self.write_list(Attachment::Selection, &slots, 0)?;
        let body_readbacks =
            self.buffers.attachment(&self.device, Attachment::BodyReadbacks, ids.len() * size_of::<BodyReadback>())?;
        Ok((self.record(|recorder| recorder.once("gather_states", 0, ids.len() as u32)), body_readbacks))
    }

    pub async fn body_readbacks(&mut self, ids: &[u32]) -> Result<Vec<BodyReadback>> {
        let (commands, buffer) = self.record_gather(ids)?;
        self.compile_and_submit(&commands).await;
        self.device.read(&buffer, 0..ids.len()).await
    }

    /// Reads joints, whose records name their bodies by slot.
    pub async fn joints(&mut self, ids: &[u32]) -> Result<Vec<Joint>> {
        let mut joints = Vec::with_capacity(ids.len());
        for ids in ids.chunks(self.layout.params.joint_count.max(1) as usize) {
            self.write_list(Attachment::Selection, &Vec::from_iter(ids.iter().map(|&id| self.joint_slots.of(id))), 0)?;
            let copies =
                self.buffers.attachment(&self.device, Attachment::JointCopies, ids.len() * size_of::<Joint>())?;
            self.submit(|recorder| recorder.once("gather_joints", 0, ids.len() as u32)).await;
            joints.extend(self.device.read::<Joint>(&copies, 0..ids.len()).await?);
        }
        Ok(joints)
    }

    /// Reads the contact points of the bodies whose ids have their bits set in `chosen`. Each page is listed by itself,
    /// so that the list stays within a binding.
    pub async fn list_contacts(&mut self, chosen: &[u32]) -> Result<Vec<ContactReadback>> {
        let bits = self.buffers.attachment(&self.device, Attachment::Selection, LIST_HEADER + size_of_val(chosen))?;
        self.device.write(&bits, LIST_HEADER, chosen);
        let (mut contact_readbacks, mut capacity, mut page) = (Vec::new(), 1, 0);
        while page < self.layout.params.page_count {
            let bytes = LIST_HEADER + capacity * size_of::<ContactReadback>();
            if bytes as u64 > self.device.info.binding_limit {
                return Err(Error::Limit {
                    problem: format!("{capacity} contact points overflow a binding; ask for fewer bodies'"),
                });
            }
            let list = self.buffers.attachment(&self.device, Attachment::ContactReadbacks, bytes)?;
            self.device.write(&list, 0, &[0_u32]);
            self.submit(|recorder| recorder.dispatch("list_contacts", page, 0, recorder.layout.params.capacity)).await;
            let count = self.device.read::<u32>(&list, 0..1).await?[0] as usize;
            if (LIST_HEADER + count * size_of::<ContactReadback>()) as u64 <= list.size() {
                contact_readbacks.extend(self.device.read_at::<ContactReadback>(&list, LIST_HEADER, count).await?);
                page += 1;
            }
            capacity = capacity.max(count);
        }
        Ok(contact_readbacks)
    }
}
