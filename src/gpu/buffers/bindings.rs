//! Which buffer each binding has, and the bind groups that are made of them.

use std::collections::HashMap;

use wgpu::{Buffer, BufferUsages};

use super::{Buffers, array};
use crate::gpu::device::Device;
use crate::gpu::kernels::Kernel;
use crate::layout::DispatchArgs;
use crate::model::Result;

/// The bindings of the buffers that come and go with the host's requests.
#[derive(Clone, Copy)]
pub(in crate::gpu) enum Attachment {
    Edits = 33,
    NewBodies,
    Poses,
    PoseOrigin,
    Selection,
    ContactReadbacks,
    BodyReadbacks,
    Queries,
    QueryHits,
    JointEdits,
    JointCopies,
    Controls,
    WatchedJoints,
    WatchedFrames,
    Observation,
}

/// The bytes before an attached list, which hold its count.
pub(in crate::gpu) const LIST_HEADER: usize = 16;

/// The bind groups by kernel and arguments, each with its bindings.
pub(super) type BindGroups = HashMap<(&'static str, ArgsKey), (wgpu::BindGroup, Vec<u32>)>;

pub(super) type ArgsKey = [u32; size_of::<DispatchArgs>() / 4];

impl Buffers {
    pub fn attach(&mut self, attachment: Attachment, buffer: &Buffer) {
        let binding = attachment as u32;
        if self.attachments.insert(binding, buffer.clone()).as_ref() != Some(buffer) {
            self.bind_groups.retain(|_, (_, bindings)| !bindings.contains(&binding));
        }
    }

    /// Returns an attachment of this many bytes at least, which is kept for the next request.
    pub fn attachment(&mut self, device: &Device, attachment: Attachment, bytes: usize) -> Result<Buffer> {
        if self
            .attachments
            .get(&(attachment as u32))
            .is_none_or(|buffer| buffer.size() < device.info.binding_limit.min(bytes as u64) & !3)
        {
            let size = bytes.next_power_of_two().max(4096).min(device.info.binding_limit as usize);
            self.attach(attachment, &array::<u32>(device, "edits or answers", size as u32 / 4)?);
        }
        Ok(self.attachments[&(attachment as u32)].clone())
    }

    /// Each set of arguments has a bind group of its own, because some drivers copy a whole bind group to apply a
    /// dynamic offset.
    pub fn bind_group(&mut self, device: &Device, kernel: &Kernel, args: DispatchArgs) -> &wgpu::BindGroup {
        let key = (kernel.name, bytemuck::cast(args));
        if !self.bind_groups.contains_key(&key) {
            let uniform = self.args_uniforms.entry(key.1).or_insert_with(|| {
                let buffer =
                    device.buffer("dispatch arguments", size_of::<DispatchArgs>() as u64, BufferUsages::UNIFORM);
                device.write(&buffer, 0, &[args]);
                buffer
            });
            let uniform = uniform.clone();
            let buffers = self.by_binding(args.page, &uniform);
            let entry = |&binding: &u32| {
                let buffer = self.attachments.get(&binding).unwrap_or_else(|| buffers[binding as usize]);
                wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() }
            };
            let entries: Vec<_> = kernel.bindings.iter().map(entry).collect();
            let descriptor =
                wgpu::BindGroupDescriptor { label: Some(kernel.name), layout: &kernel.layout, entries: &entries };
            let bind_group = device.device.create_bind_group(&descriptor);
            self.bind_groups.insert(key, (bind_group, kernel.bindings.clone()));
        }
        &self.bind_groups[&key].0
    }

    /// Every buffer once, but for the small uniforms of arguments.
    pub fn all(&self) -> Vec<&Buffer> {
        let mut buffers: Vec<&Buffer> =
            (0..self.pages.len() as u32).flat_map(|page| self.by_binding(page, &self.params)).collect();
        buffers.extend(self.attachments.values());
        buffers.sort();
        buffers.dedup();
        buffers
    }

    #[cfg(test)]
    pub fn bind_groups(&self) -> BindGroups {
        self.bind_groups.clone()
    }

    /// `first_binding_of` in `kernels.rs` has to list each buffer that is here twice.
    fn by_binding<'a>(&'a self, page: u32, args: &'a Buffer) -> [&'a Buffer; 33] {
        let page = &self.pages[page as usize];
        [
            &self.params,
            args,
            &self.counters,
            &self.bodies,
            &self.solver_bodies,
            &self.solver_scratch,
            &self.bounds,
            &self.graph_nodes,
            &self.table,
            &self.table,
            &self.block_totals,
            &self.grid,
            &self.scratch,
            &page.manifolds,
            &page.extra_points,
            &page.lists,
            &self.partial_stats,
            &page.manifolds,
            &page.extra_points,
            &self.scratch,
            &page.raw_events,
            &page.pair_table,
            &self.shapes,
            &self.joints,
            &self.materials,
            &self.material_pairs,
            &self.force_sensors,
            &self.wrenches,
            &self.wrenches,
            &self.islands,
            &self.interval_ends,
            &self.links,
            &self.motion_terms,
        ]
    }
}
