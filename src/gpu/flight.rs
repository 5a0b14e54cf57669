//! A submitted step, and the counters that come back from it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::device::{Device, mapped};
use super::timing::{TIMESTAMP_BYTES, Timer};
use crate::layout::{Control, Edit};
use crate::model::Result;

const CONTROL_BYTES: usize = size_of::<Control>();

pub(super) struct Flight {
    /// Kept in case the step has to be replayed.
    pub edits: Vec<Edit>,
    pub staging: wgpu::Buffer,
    submission: wgpu::SubmissionIndex,
    landed: Arc<AtomicBool>,
}

pub(super) fn staging_buffer(device: &Device) -> wgpu::Buffer {
    device.buffer("counters", TIMESTAMP_BYTES + CONTROL_BYTES as u64, wgpu::BufferUsages::MAP_READ)
}

impl Flight {
    pub fn submit(
        device: &Device,
        mut encoder: wgpu::CommandEncoder,
        control: &wgpu::Buffer,
        timer: Option<&Timer>,
        staging: wgpu::Buffer,
        edits: Vec<Edit>,
    ) -> Self {
        encoder.copy_buffer_to_buffer(control, 0, &staging, TIMESTAMP_BYTES, control.size());
        if let Some(timer) = timer {
            timer.copy_to(&mut encoder, &staging, 0);
        }
        let submission = device.queue.submit([encoder.finish()]);
        let landed = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&landed);
        staging.map_async(wgpu::MapMode::Read, .., move |_| flag.store(true, Ordering::Release));
        Self { edits, staging, submission, landed }
    }

    pub fn has_landed(&self) -> bool {
        self.landed.load(Ordering::Acquire)
    }

    /// Waits for the step if it has not finished.
    pub fn read(&self, device: &Device, timer: Option<&mut Timer>) -> Result<Control> {
        // Another thread that polls the same device may be the one to run the callback.
        while !self.has_landed() {
            device.poll(wgpu::PollType::Wait { submission_index: Some(self.submission.clone()), timeout: None })?;
        }
        let view = mapped(&self.staging)?;
        let (timestamps, control) = view.split_at(TIMESTAMP_BYTES as usize);
        if let Some(timer) = timer {
            timer.add(timestamps);
        }
        let control = bytemuck::pod_read_unaligned(control);
        drop(view);
        self.staging.unmap();
        Ok(control)
    }
}
