//! Work that is done on request, between steps. None of it changes the state.

use super::buffers::{Attachment, LIST_HEADER, measuring_threads};
use super::recorder::Recorder;
use super::resident::Resident;
use crate::layout::{Glimpse, Joint, Partial, PoseMeasure, Sighting};
use crate::model::{Error, Result};

impl Resident {
    pub(super) fn submit(&mut self, record: impl FnOnce(&mut Recorder)) {
        let commands = self.record(record);
        self.submit_commands(&commands);
    }

    pub fn measure(&mut self) -> Result<Vec<Partial>> {
        let threads = measuring_threads(&self.plan.params);
        self.submit(|recorder| recorder.for_pages("measure", 0, threads));
        self.device.read(&self.buffers.partials, 0..(threads * self.plan.params.page_count) as usize)
    }

    pub fn export_poses(&mut self, poses: &wgpu::Buffer, origin: &wgpu::Buffer, measure: PoseMeasure) {
        self.buffers.attach(Attachment::Poses, poses);
        self.buffers.attach(Attachment::PoseOrigin, origin);
        self.submit(|recorder| {
            recorder.once("export_poses", (measure == PoseMeasure::Doublings).into(), recorder.plan.params.body_count);
            if measure == PoseMeasure::Force {
                recorder.for_records("export_forces");
            }
        });
    }

    /// Leaves the bodies' states in the buffer that it returns, until the next call. No id may be given twice.
    pub(super) fn gather_states(&mut self, ids: &[u32]) -> Result<wgpu::Buffer> {
        let slots: Vec<u32> = ids.iter().map(|&id| self.slots.of_id[id as usize]).collect();
        self.write_list(Attachment::Chosen, &slots, 0)?;
        let glimpses = self.buffers.own(&self.device, Attachment::Glimpses, ids.len() * size_of::<Glimpse>())?;
        self.submit(|recorder| recorder.once("gather_states", 0, ids.len() as u32));
        Ok(glimpses)
    }

    pub fn glimpses(&mut self, ids: &[u32]) -> Result<Vec<Glimpse>> {
        let buffer = self.gather_states(ids)?;
        self.device.read(&buffer, 0..ids.len())
    }

    /// They name their bodies by slot.
    pub fn joints(&mut self, ids: &[u32]) -> Result<Vec<Joint>> {
        let mut joints = Vec::with_capacity(ids.len());
        for ids in ids.chunks(self.plan.params.joint_count.max(1) as usize) {
            self.write_list(Attachment::Chosen, &Vec::from_iter(ids.iter().map(|&id| self.joint_slots.of(id))), 0)?;
            let copies = self.buffers.own(&self.device, Attachment::JointCopies, ids.len() * size_of::<Joint>())?;
            self.submit(|recorder| recorder.once("gather_joints", 0, ids.len() as u32));
            joints.extend(self.device.read::<Joint>(&copies, 0..ids.len())?);
        }
        Ok(joints)
    }

    /// `chosen` has a bit for each id. Each page is listed by itself, so that the list stays within a binding.
    pub fn list_contacts(&mut self, chosen: &[u32]) -> Result<Vec<Sighting>> {
        let bits = self.buffers.own(&self.device, Attachment::Chosen, LIST_HEADER + size_of_val(chosen))?;
        self.device.write(&bits, LIST_HEADER, chosen);
        let (mut sightings, mut room, mut page) = (Vec::new(), 1, 0);
        while page < self.plan.params.page_count {
            let bytes = LIST_HEADER + room * size_of::<Sighting>();
            if bytes as u64 > self.device.binding_limit {
                return Err(Error::Limit {
                    problem: format!("{room} contact points overflow a binding; ask for fewer bodies'"),
                });
            }
            let list = self.buffers.own(&self.device, Attachment::Sightings, bytes)?;
            self.device.write(&list, 0, &[0_u32]);
            self.submit(|recorder| recorder.dispatch("list_contacts", page, 0, recorder.plan.params.capacity));
            let count = self.device.read::<u32>(&list, 0..1)?[0] as usize;
            if (LIST_HEADER + count * size_of::<Sighting>()) as u64 <= list.size() {
                sightings.extend(self.device.read_at::<Sighting>(&list, LIST_HEADER, count)?);
                page += 1;
            }
            room = room.max(count);
        }
        Ok(sightings)
    }
}
