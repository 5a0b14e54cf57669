//! Records dispatches into one command buffer.

use super::buffers::Buffers;
use super::device::Device;
use super::kernels::Variant;
use super::plan::{MAX_GROUPS, Plan};
use super::timing::{Stage, Timer};
use crate::WORKGROUP;
use crate::layout::{Tally, Task};

/// No thread of a striding kernel gets more items than this, however wrong the estimate.
const LONGEST_STRIDE: u32 = 128;

pub(super) struct Recorder<'a> {
    pub device: &'a Device,
    pub buffers: &'a mut Buffers,
    pub plan: &'a Plan,
    /// The last known lengths of each page's lists.
    pub tallies: &'a [Tally],
    pub joint_tallies: &'a [u32],
    pub timer: Option<&'a Timer>,
    pub variant: Variant,
    pub pass: Option<wgpu::ComputePass<'static>>,
    pub encoder: wgpu::CommandEncoder,
    pub dispatches: u32,
}

impl Recorder<'_> {
    /// Stages share a pass unless they are being timed.
    pub fn begin(&mut self, stage: Stage) {
        if self.timer.is_some() || self.pass.is_none() {
            self.pass = None;
            let timestamp_writes = self.timer.map(|timer| timer.writes(stage));
            let descriptor = wgpu::ComputePassDescriptor { label: None, timestamp_writes };
            self.pass = Some(self.encoder.begin_compute_pass(&descriptor).forget_lifetime());
        }
    }

    pub fn end(mut self) -> (wgpu::CommandEncoder, u32) {
        self.pass = None;
        (self.encoder, self.dispatches)
    }

    pub fn submit(self) {
        self.device.queue.submit([self.end().0.finish()]);
    }

    pub fn once(&mut self, kernel: &'static str, item: u32, threads: u32) {
        self.dispatch(kernel, 0, item, threads);
    }

    pub fn for_bodies(&mut self, kernel: &'static str) {
        self.once(kernel, 0, self.plan.params.body_count);
    }

    pub fn for_pages(&mut self, kernel: &'static str, item: u32, threads: u32) {
        for page in 0..self.plan.params.page_count {
            self.dispatch(kernel, page, item, threads);
        }
    }

    pub fn for_records(&mut self, kernel: &'static str) {
        self.for_pages(kernel, 0, self.plan.params.capacity);
    }

    /// For a kernel that strides over a list whose length only the device knows.
    pub fn for_list(&mut self, kernel: &'static str, item: u32, last_length: impl Fn(&Tally) -> u32) {
        let least = (self.plan.params.page_slots / 16).max(self.plan.params.capacity / LONGEST_STRIDE);
        for page in 0..self.plan.params.page_count {
            let length = last_length(&self.tallies[page as usize]).min(self.plan.params.capacity);
            self.dispatch(kernel, page, item, least.max(length + length / 8));
        }
    }

    /// Does nothing in a world that has never had one.
    pub fn for_joints(&mut self, kernel: &'static str) {
        if self.plan.params.joint_count > 0 {
            self.once(kernel, 0, self.plan.params.joint_count);
        }
    }

    /// For a kernel that strides over the joints that had this last known count.
    pub fn for_some_joints(&mut self, kernel: &'static str, item: u32, count: u32) {
        self.once(kernel, item, (count + count / 8).max(self.plan.params.joint_count / 16));
    }

    pub fn dispatch(&mut self, name: &'static str, page: u32, item: u32, threads: u32) {
        let kernel = self.device.kernels.get(name);
        let pass = self.pass.as_mut().expect("a stage has begun");
        pass.set_pipeline(&kernel.pipeline(&self.device.device, self.variant));
        pass.set_bind_group(0, self.buffers.bind_group(self.device, &kernel, Task { page, item }), &[]);
        pass.dispatch_workgroups(threads.div_ceil(WORKGROUP).clamp(1, MAX_GROUPS), 1, 1);
        self.dispatches += 1;
    }
}
