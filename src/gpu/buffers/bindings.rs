//! Which buffer each binding has, and the bind groups that are made of them.

use std::collections::HashMap;

use wgpu::{Buffer, BufferUsages};

use super::{Buffers, array};
use crate::gpu::device::Device;
use crate::gpu::kernels::Kernel;
use crate::layout::Task;
use crate::model::Result;
use crate::{ENDS_SUBSTEP, LONGEST_LEG};

const TASK_BINDING: u32 = 1;
/// Every `Task` is written once, at the largest alignment that a device may ask of a uniform.
const TASK_STRIDE: u32 = 256;
const TASK_ITEMS: u32 = 2 * ENDS_SUBSTEP;
const _: () = assert!(LONGEST_LEG <= TASK_ITEMS);

/// The bindings of the buffers that come and go with the host's requests.
#[derive(Clone, Copy)]
pub(in crate::gpu) enum Attachment {
    Edits = 32,
    Arrivals,
    Poses,
    PoseOrigin,
    Chosen,
    Sightings,
    Glimpses,
    Probes,
    Answers,
    JointEdits,
    JointCopies,
}

/// The bytes before an attached list, which hold its count.
pub(in crate::gpu) const LIST_HEADER: usize = 16;

/// By kernel and task, each with its bindings.
pub(super) type BindGroups = HashMap<(&'static str, u64), (wgpu::BindGroup, Vec<u32>)>;

fn task_offset(Task { page, item }: Task) -> u64 {
    ((page * TASK_ITEMS + item) * TASK_STRIDE).into()
}

pub(super) fn task_buffer(device: &Device, page_count: u32) -> Buffer {
    let mut bytes = vec![0_u8; task_offset(Task { page: page_count, item: 0 }) as usize];
    for (index, place) in (0..).zip(bytes.chunks_mut(TASK_STRIDE as usize)) {
        let task = Task { page: index / TASK_ITEMS, item: index % TASK_ITEMS };
        place[..size_of::<Task>()].copy_from_slice(bytemuck::bytes_of(&task));
    }
    let buffer = device.buffer("tasks", bytes.len() as u64, BufferUsages::UNIFORM);
    device.write(&buffer, 0, &bytes);
    buffer
}

impl Buffers {
    pub fn attach(&mut self, attachment: Attachment, buffer: &Buffer) {
        let binding = attachment as u32;
        if self.attachments.insert(binding, buffer.clone()).as_ref() != Some(buffer) {
            self.bind_groups.retain(|_, (_, bindings)| !bindings.contains(&binding));
        }
    }

    /// An attachment of this many bytes at least, which is kept for the next request.
    pub fn own(&mut self, device: &Device, attachment: Attachment, bytes: usize) -> Result<Buffer> {
        if self
            .attachments
            .get(&(attachment as u32))
            .is_none_or(|buffer| buffer.size() < device.binding_limit.min(bytes as u64) & !3)
        {
            let roomy = bytes.next_power_of_two().max(4096).min(device.binding_limit as usize);
            self.attach(attachment, &array::<u32>(device, "edits or answers", roomy as u32 / 4)?);
        }
        Ok(self.attachments[&(attachment as u32)].clone())
    }

    /// Each task has its own, because some drivers copy a whole bind group to apply a dynamic offset.
    pub fn bind_group(&mut self, device: &Device, kernel: &Kernel, task: Task) -> &wgpu::BindGroup {
        let key = (kernel.name, task_offset(task));
        if !self.bind_groups.contains_key(&key) {
            let buffers = self.by_binding(task.page);
            let entry = |&binding: &u32| {
                let size = wgpu::BufferSize::new(size_of::<Task>() as u64);
                let (offset, size) = if binding == TASK_BINDING { (task_offset(task), size) } else { (0, None) };
                let buffer = self.attachments.get(&binding).unwrap_or_else(|| buffers[binding as usize]);
                let range = wgpu::BufferBinding { buffer, offset, size };
                wgpu::BindGroupEntry { binding, resource: wgpu::BindingResource::Buffer(range) }
            };
            let entries: Vec<_> = kernel.bindings.iter().map(entry).collect();
            let descriptor =
                wgpu::BindGroupDescriptor { label: Some(kernel.name), layout: &kernel.layout, entries: &entries };
            let bind_group = device.device.create_bind_group(&descriptor);
            self.bind_groups.insert(key, (bind_group, kernel.bindings.clone()));
        }
        &self.bind_groups[&key].0
    }

    /// Every buffer once.
    pub fn all(&self) -> Vec<&Buffer> {
        let mut buffers: Vec<&Buffer> = (0..self.pages.len() as u32).flat_map(|page| self.by_binding(page)).collect();
        buffers.extend(self.attachments.values());
        buffers.sort();
        buffers.dedup();
        buffers
    }

    #[cfg(test)]
    pub fn bind_groups(&self) -> BindGroups {
        self.bind_groups.clone()
    }

    fn by_binding(&self, page: u32) -> [&Buffer; 29] {
        let page = &self.pages[page as usize];
        [
            &self.params,
            &self.tasks,
            &self.control,
            &self.bodies,
            &self.movers,
            &self.workspaces,
            &self.bounds,
            &self.nodes,
            &self.table,
            &self.table,
            &self.block_totals,
            &self.grid,
            &self.scratch,
            &page.manifolds,
            &page.footprints,
            &page.lists,
            &self.partials,
            &page.manifolds,
            &page.footprints,
            &self.scratch,
            &page.notices,
            &page.chains,
            &self.shapes,
            &self.joints,
            &self.materials,
            &self.material_pairs,
            &self.gauges,
            &self.efforts,
            &self.efforts,
        ]
    }
}
