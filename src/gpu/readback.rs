//! Bytes on their way back from the device, which nothing has to wait for.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bytemuck::Pod;

use super::device::{Device, set_by_callback};
use crate::model::Result;

/// A read goes through a staging buffer of at most this many bytes.
const READ_CHUNK: u64 = 16 << 20;

/// Staging buffers that are free, so that a steady step creates none.
#[derive(Default)]
pub(super) struct StagingPool(Vec<wgpu::Buffer>);

impl StagingPool {
    /// Takes the smallest buffer that is large enough. If there is none, a new one replaces the largest.
    pub fn take(&mut self, device: &Device, bytes: u64) -> Result<wgpu::Buffer> {
        self.0.sort_by_key(wgpu::Buffer::size);
        match self.0.iter().position(|buffer| buffer.size() >= bytes) {
            Some(index) => Ok(self.0.remove(index)),
            None => {
                self.0.pop();
                device.allocate("staging", (bytes + bytes / 4 + 8) & !7, wgpu::BufferUsages::MAP_READ)
            }
        }
    }
}

pub(super) struct Readback {
    staging: wgpu::Buffer,
    submission: wgpu::SubmissionIndex,
    mapped: Arc<AtomicBool>,
}

impl Readback {
    /// Submits the commands, which fill `staging`.
    pub fn send(device: &Device, commands: wgpu::CommandBuffer, staging: wgpu::Buffer) -> Self {
        Self::send_all(device, [commands], staging)
    }

    /// The same, for several command buffers in one submission.
    pub fn send_all(
        device: &Device,
        commands: impl IntoIterator<Item = wgpu::CommandBuffer>,
        staging: wgpu::Buffer,
    ) -> Self {
        Self::after(device.queue.submit(commands), staging)
    }

    /// The readback of another buffer that the same submission fills.
    pub fn beside(&self, staging: wgpu::Buffer) -> Self {
        Self::after(self.submission.clone(), staging)
    }

    fn after(submission: wgpu::SubmissionIndex, staging: wgpu::Buffer) -> Self {
        let mapped = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&mapped);
        staging.map_async(wgpu::MapMode::Read, .., move |_| set_by_callback(&flag));
        Self { staging, submission, mapped }
    }

    pub fn is_mapped(&self) -> bool {
        self.mapped.load(Ordering::Acquire)
    }

    /// Pending until the bytes have come.
    pub async fn open<T>(
        self,
        device: &Device,
        staging_pool: &mut StagingPool,
        read: impl FnOnce(&[u8]) -> T,
    ) -> Result<T> {
        device.until_set(&self.mapped, self.submission).await;
        let contents =
            read(&self.staging.get_mapped_range(..).map_err(|_| device.lost("nothing can be read from it"))?);
        self.staging.unmap();
        staging_pool.0.push(self.staging);
        Ok(contents)
    }
}

impl Device {
    /// Reads some records of a buffer, after all that was submitted so far.
    pub async fn read<T: Pod>(&self, buffer: &wgpu::Buffer, range: std::ops::Range<usize>) -> Result<Vec<T>> {
        self.read_at(buffer, range.start * size_of::<T>(), range.len()).await
    }

    pub async fn read_at<T: Pod>(&self, buffer: &wgpu::Buffer, offset: usize, count: usize) -> Result<Vec<T>> {
        let mut records = vec![T::zeroed(); count];
        let chunks = bytemuck::cast_slice_mut::<T, u8>(&mut records).chunks_mut(READ_CHUNK as usize);
        for (chunk, offset) in chunks.zip((offset as u64..).step_by(READ_CHUNK as usize)) {
            let staging = self.allocate("readback", chunk.len() as u64, wgpu::BufferUsages::MAP_READ)?;
            let mut encoder = self.encoder();
            encoder.copy_buffer_to_buffer(buffer, offset, &staging, 0, staging.size());
            Readback::send(self, encoder.finish(), staging)
                .open(self, &mut StagingPool::default(), |bytes| chunk.copy_from_slice(bytes))
                .await?;
        }
        Ok(records)
    }
}
