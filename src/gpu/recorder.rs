//! Lists the commands of some work, and sizes its dispatches.

use std::ops::Range;

use super::buffer_layout::{BufferLayout, MAX_GROUPS};
use super::buffers::Buffers;
use super::commands::{Command, Dispatch};
use super::device::Device;
use super::kernels::Variant;
use super::timetable::Timetable;
use crate::constants::WORKGROUP;
use crate::layout::{DispatchArgs, ListCounts, Params};
use crate::stage::Stage;

/// No thread of a striding kernel gets more items than this, however wrong the estimate.
const MAX_ITEMS_PER_THREAD: u32 = 128;

pub(super) struct Recorder<'a> {
    pub device: &'a Device,
    pub buffers: &'a Buffers,
    pub layout: &'a BufferLayout,
    /// The last known lengths of each page's lists.
    pub list_counts: &'a [ListCounts],
    pub joint_key_counts: &'a [u32],
    pub timetable: &'a Timetable,
    pub variant: Variant,
    /// This and `is_later_pass` go into every [`DispatchArgs`].
    pub doublings: u32,
    pub is_later_pass: bool,
    pub commands: Vec<Command>,
}

impl Recorder<'_> {
    pub fn begin(&mut self, stage: Stage) {
        self.commands.push(Command::Begin(stage));
    }

    pub fn clear(&mut self, buffer: &wgpu::Buffer, bytes: Range<u64>) {
        self.commands.push(Command::Clear(buffer.clone(), bytes));
    }

    pub fn once(&mut self, kernel: &'static str, item: u32, threads: u32) {
        self.dispatch(kernel, 0, item, threads);
    }

    pub fn for_bodies(&mut self, kernel: &'static str) {
        self.once(kernel, 0, self.layout.params.body_count);
    }

    pub fn for_pages(&mut self, kernel: &'static str, item: u32, threads: u32) {
        for page in 0..self.layout.params.page_count {
            self.dispatch(kernel, page, item, threads);
        }
    }

    pub fn for_contact_slots(&mut self, kernel: &'static str) {
        self.for_pages(kernel, 0, self.layout.params.capacity);
    }

    /// Dispatches a kernel that strides over a list whose length only the device knows.
    pub fn for_list(&mut self, kernel: &'static str, item: u32, last_length: impl Fn(&ListCounts) -> u32) {
        for page in 0..self.layout.params.page_count {
            self.dispatch(kernel, page, item, self.threads_for(last_length(&self.list_counts[page as usize])));
        }
    }

    /// The threads for a page's list, from its last known length.
    pub fn threads_for(&self, last_length: u32) -> u32 {
        let Params { page_slots, capacity, .. } = self.layout.params;
        let length = last_length.min(capacity);
        (page_slots / 16).max(capacity / MAX_ITEMS_PER_THREAD).max(length + length / 8)
    }

    /// Dispatches a thread for each joint, unless the world has never had one.
    pub fn for_joints(&mut self, kernel: &'static str) {
        if self.layout.params.joint_count > 0 {
            self.once(kernel, 0, self.layout.params.joint_count);
        }
    }

    /// Dispatches a kernel that strides over some of the joints, whose last known count is `count`.
    pub fn for_some_joints(&mut self, kernel: &'static str, item: u32, count: u32) {
        self.once(kernel, item, (count + count / 8).max(self.layout.params.joint_count / 16));
    }

    pub fn dispatch(&mut self, kernel: &'static str, page: u32, item: u32, threads: u32) {
        let (doublings, is_later_pass) = (self.doublings, self.is_later_pass.into());
        let args = DispatchArgs { page, item, doublings, is_later_pass, ..DispatchArgs::default() };
        self.push(kernel, self.variant, args, threads.div_ceil(WORKGROUP));
    }

    pub fn push(&mut self, kernel: &'static str, variant: Variant, args: DispatchArgs, groups: u32) {
        self.commands.push(Command::Dispatch(Dispatch { kernel, variant, args, groups: groups.clamp(1, MAX_GROUPS) }));
    }
}
