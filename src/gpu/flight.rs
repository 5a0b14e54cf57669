//! A submitted step or part of one, and what comes back from it: timestamps, counters, and each page's first notices.

use std::time::Instant;

use super::commands::Command;
use super::device::Device;
use super::interval::Interval;
use super::parcel::{Depot, Parcel};
use super::resident::Resident;
use super::timing::{TIMESTAMP_BYTES, Timer};
use crate::layout::{Batch, Control, Notice};
use crate::model::Result;

const NOTICES_START: usize = TIMESTAMP_BYTES as usize + size_of::<Control>();

pub(super) struct Flight {
    /// Kept in case the step has to be replayed.
    edits: Batch,
    pub interval: Interval,
    pub parcel: Parcel,
    /// Each page's notices on the device, and how many bytes of them are in the parcel.
    notices: Vec<(wgpu::Buffer, usize)>,
    /// Some drivers make a submission wait for the one before, which is not the host's work.
    pub encoded_at: Instant,
}

pub(super) struct Landing {
    pub control: Control,
    pub edits: Batch,
    pub notices: Vec<Notice>,
}

impl Flight {
    /// It takes the edits, unless it fails.
    pub fn submit(
        resident: &mut Resident,
        interval: Interval,
        commands: &[Command],
        timer: Option<&Timer>,
        depot: &mut Depot,
        edits: &mut Batch,
    ) -> Result<Self> {
        let bytes = resident.plan.most_notices().min(resident.plan.params.notice_room) as usize * size_of::<Notice>();
        let notices = Vec::from_iter(resident.buffers.pages.iter().map(|page| (page.notices.clone(), bytes)));
        let staging = depot.take(&resident.device, (NOTICES_START + bytes * notices.len()) as u64)?;
        let mut encoders = resident.encode(commands, timer);
        let Resident { device, buffers, .. } = resident;
        let mut last = encoders.pop().unwrap_or_else(|| device.encoder());
        last.copy_buffer_to_buffer(&buffers.control, 0, &staging, TIMESTAMP_BYTES, buffers.control.size());
        for (page, (buffer, _)) in notices.iter().enumerate() {
            last.copy_buffer_to_buffer(buffer, 0, &staging, (NOTICES_START + page * bytes) as u64, bytes as u64);
        }
        if let Some(timer) = timer {
            timer.copy_to(&mut last, &staging, 0);
        }
        let (earlier, last) = (Vec::from_iter(encoders.into_iter().map(wgpu::CommandEncoder::finish)), last.finish());
        let encoded_at = Instant::now();
        earlier.into_iter().for_each(|commands| _ = device.queue.submit([commands]));
        Ok(Self {
            edits: std::mem::take(edits),
            interval,
            parcel: Parcel::send(device, last, staging),
            notices,
            encoded_at,
        })
    }

    /// Waits for the step if it has not finished. Notices that did not fit in the parcel are still on the device,
    /// because the steps behind this one were held.
    pub fn land(self, device: &Device, depot: &mut Depot, timer: Option<&mut Timer>) -> Result<Landing> {
        let (control, notices) = self.parcel.open(device, depot, |bytes| {
            let (timestamps, control) = bytes[..NOTICES_START].split_at(TIMESTAMP_BYTES as usize);
            timer.into_iter().for_each(|timer| timer.add(timestamps));
            let control: Control = bytemuck::pod_read_unaligned(control);
            let pages = self.notices.iter().zip(control.tallies).enumerate().map(|(page, ((buffer, room), tally))| {
                let sent =
                    bytes[NOTICES_START + page * room..][..*room].get(..tally.notices as usize * size_of::<Notice>());
                sent.map_or_else(
                    || device.read(buffer, 0..tally.notices as usize),
                    |sent| Ok(bytemuck::pod_collect_to_vec(sent)),
                )
            });
            (control, pages.collect::<Result<Vec<Vec<Notice>>>>())
        })?;
        Ok(Landing { control, edits: self.edits, notices: notices?.concat() })
    }
}
