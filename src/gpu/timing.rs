//! Time on the device for each stage, from timestamp queries.

use std::time::Duration;

use super::device::Device;
use crate::stage::{NAMES, Stage};

const QUERIES: u32 = 2 * NAMES.len() as u32;
pub(super) const TIMESTAMP_BYTES: u64 = QUERIES as u64 * 8;

pub(super) struct Timer {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    nanoseconds_per_tick: f64,
    ticks: [u64; NAMES.len()],
}

impl Timer {
    /// Returns `None` on an adapter without timestamps.
    pub fn new(device: &Device) -> Option<Self> {
        let descriptor =
            wgpu::QuerySetDescriptor { label: Some("stages"), ty: wgpu::QueryType::Timestamp, count: QUERIES };
        let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        device.device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| Self {
            queries: device.device.create_query_set(&descriptor),
            resolved: device.buffer("timestamps", TIMESTAMP_BYTES, usage),
            nanoseconds_per_tick: device.queue.get_timestamp_period().into(),
            ticks: Default::default(),
        })
    }

    /// Each of a stage's passes overwrites its end.
    pub fn writes(&self, stage: Stage, is_first_pass: bool) -> wgpu::ComputePassTimestampWrites<'_> {
        wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: is_first_pass.then_some(2 * stage as u32),
            end_of_pass_write_index: Some(2 * stage as u32 + 1),
        }
    }

    pub fn copy_to(&self, encoder: &mut wgpu::CommandEncoder, staging: &wgpu::Buffer, offset: u64) {
        encoder.resolve_query_set(&self.queries, 0..QUERIES, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, staging, offset, TIMESTAMP_BYTES);
    }

    pub fn add(&mut self, timestamps: &[u8]) {
        let stamps: [[u64; 2]; NAMES.len()] = bytemuck::pod_read_unaligned(timestamps);
        for (ticks, [start, end]) in self.ticks.iter_mut().zip(stamps) {
            *ticks += end.saturating_sub(start);
        }
    }

    pub fn take_totals(&mut self) -> Vec<(&'static str, Duration)> {
        let ticks = std::mem::take(&mut self.ticks);
        let duration = |ticks: u64| Duration::from_nanos((ticks as f64 * self.nanoseconds_per_tick) as u64);
        NAMES.into_iter().zip(ticks.map(duration)).collect()
    }
}
