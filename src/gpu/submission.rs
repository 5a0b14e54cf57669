//! A submitted step or part of one, and what comes back from it: timestamps, counters, and each page's first raw
//! events.

use web_time::Instant;

use super::commands::{Command, Repeat};
use super::device::Device;
use super::device_state::DeviceState;
use super::interval::Interval;
use super::readback::{Readback, StagingPool};
use super::timing::{TIMESTAMP_BYTES, Timer};
use crate::constants::NEXT_ITERATION;
use crate::layout::{Counters, EditList, RawEvent};
use crate::model::Result;

const EVENTS_OFFSET: usize = TIMESTAMP_BYTES as usize + size_of::<Counters>();
/// The most iterations of a [`Repeat`] that are encoded at once.
const MAX_REPEATED: u32 = 1024;

pub(super) struct Submission {
    /// The step's edits, kept in case it has to be replayed.
    edits: EditList,
    pub interval: Interval,
    pub readback: Readback,
    /// Each page's raw events on the device, and how many bytes of them are in the readback.
    raw_events: Vec<(wgpu::Buffer, usize)>,
    /// When the encoding ended. Some drivers make a submission wait for the one before, which is not the host's work.
    pub encoded_at: Instant,
}

pub(super) struct StepResult {
    pub counters: Box<Counters>,
    pub edits: EditList,
    pub raw_events: Vec<RawEvent>,
}

impl Submission {
    /// Encodes and submits the commands. The submission takes the edits, unless this fails. It is pending only if
    /// the commands have a [`Repeat`]. Those `behind` them run once the step's result has been copied out.
    pub async fn submit(
        device_state: &mut DeviceState,
        interval: Interval,
        [commands, behind]: [&[Command]; 2],
        timer: Option<&Timer>,
        staging_pool: &mut StagingPool,
        edits: &mut EditList,
    ) -> Result<Self> {
        let bytes = device_state.layout.max_events().min(device_state.layout.params.event_capacity) as usize
            * size_of::<RawEvent>();
        let raw_events = Vec::from_iter(device_state.buffers.pages.iter().map(|page| (page.raw_events.clone(), bytes)));
        let size = (EVENTS_OFFSET + bytes * raw_events.len()) as u64;
        let (mut staging, mut stage, mut first) = (staging_pool.take(&device_state.device, size)?, None, 0);
        let mut encoders = Vec::new();
        for (index, command) in commands.iter().enumerate() {
            let Command::Repeat(repeat @ Repeat { iterations, end_key, stride, .. }) = command else { continue };
            encoders.extend(device_state.encode(&commands[first..index], timer, &mut stage));
            first = index + 1;
            let mut next = iterations.start;
            while next < iterations.end {
                let DeviceState { device, buffers, .. } = device_state;
                encoders.drain(..).for_each(|encoder| _ = device.queue.submit([encoder.finish()]));
                let mut copy = device.encoder();
                copy.copy_buffer_to_buffer(&buffers.table, 4 * u64::from(*end_key), &staging, 0, 4);
                let read = |bytes: &[u8]| bytemuck::pod_read_unaligned::<u32>(&bytes[..4]);
                let end = Readback::send(device, copy.finish(), staging).open(device, staging_pool, read).await?;
                // The pool has just had the buffer back, so this allocates nothing.
                staging = staging_pool.take(device, size)?;
                if end < next {
                    break;
                }
                let count = (next / 2).min(MAX_REPEATED).min(iterations.end - next).div_ceil(*stride);
                next += count * stride;
                encoders = device_state.encode(&repeat.commands((0..count).map(|_| NEXT_ITERATION)), timer, &mut stage);
            }
        }
        encoders.extend(device_state.encode(&commands[first..], timer, &mut stage));
        let DeviceState { device, buffers, .. } = device_state;
        let mut last = encoders.pop().unwrap_or_else(|| device.encoder());
        last.copy_buffer_to_buffer(&buffers.counters, 0, &staging, TIMESTAMP_BYTES, buffers.counters.size());
        for (page, (buffer, _)) in raw_events.iter().enumerate() {
            last.copy_buffer_to_buffer(buffer, 0, &staging, (EVENTS_OFFSET + page * bytes) as u64, bytes as u64);
        }
        if let Some(timer) = timer {
            timer.copy_to(&mut last, &staging, 0);
        }
        let (earlier, last) = (Vec::from_iter(encoders.into_iter().map(wgpu::CommandEncoder::finish)), last.finish());
        let behind = if behind.is_empty() { Vec::new() } else { device_state.encode(behind, None, &mut None) };
        let last = Vec::from_iter([last].into_iter().chain(behind.into_iter().map(wgpu::CommandEncoder::finish)));
        let (device, encoded_at) = (&device_state.device, Instant::now());
        earlier.into_iter().for_each(|commands| _ = device.queue.submit([commands]));
        Ok(Self {
            edits: std::mem::take(edits),
            interval,
            readback: Readback::send_all(device, last, staging),
            raw_events,
            encoded_at,
        })
    }

    /// Pending until the submission has finished. Raw events that did not fit in the readback are still on the device,
    /// because the steps behind this one were held.
    pub async fn receive(
        self,
        device: &Device,
        staging_pool: &mut StagingPool,
        timer: Option<&mut Timer>,
    ) -> Result<StepResult> {
        let read = |bytes: &[u8]| {
            let (timestamps, counters) = bytes[..EVENTS_OFFSET].split_at(TIMESTAMP_BYTES as usize);
            timer.into_iter().for_each(|timer| timer.add(timestamps));
            let counters: Box<Counters> = Box::new(bytemuck::pod_read_unaligned(counters));
            let sent =
                self.raw_events.iter().zip(&counters.list_counts).enumerate().map(|(page, ((_, capacity), counts))| {
                    let length = counts.raw_events as usize * size_of::<RawEvent>();
                    bytes[EVENTS_OFFSET + page * capacity..][..*capacity]
                        .get(..length)
                        .map(bytemuck::pod_collect_to_vec)
                });
            (sent.collect::<Vec<Option<Vec<RawEvent>>>>(), counters)
        };
        let (sent, counters) = self.readback.open(device, staging_pool, read).await?;
        let mut raw_events = Vec::new();
        for (page, sent) in sent.into_iter().enumerate() {
            let count = counters.list_counts[page].raw_events as usize;
            raw_events.extend(match sent {
                Some(sent) => sent,
                None => device.read(&self.raw_events[page].0, 0..count).await?,
            });
        }
        Ok(StepResult { counters, edits: self.edits, raw_events })
    }
}
