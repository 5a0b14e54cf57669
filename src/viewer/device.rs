//! The device that draws, with shorthands for wgpu's descriptors.

use bytemuck::Pod;
use rockfall::interop::{self, SharedDevice};
use rockfall::{Error, Result};

#[derive(Clone)]
pub(super) struct Device {
    pub shared: SharedDevice,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

impl Device {
    pub fn open(adapter: wgpu::Adapter) -> Result<Self> {
        SharedDevice::open(adapter).map(Self::of)
    }

    pub fn of(shared: SharedDevice) -> Self {
        Self { device: shared.device().clone(), queue: shared.queue().clone(), shared }
    }

    /// A device for drawing with no display.
    pub fn find(wanted: Option<&str>) -> Result<Self> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        Self::open(interop::choose_adapter(interop::adapters(&instance), wanted)?)
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    pub fn buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let (label, usage) = (Some(label), usage | wgpu::BufferUsages::COPY_DST);
        self.device.create_buffer(&wgpu::BufferDescriptor { label, size, usage, mapped_at_creation: false })
    }

    /// The resources take bindings 0, 1, 2 and so on.
    pub fn bind_group<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        let entries = Vec::from_iter((0..).zip(resources).map(entry));
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    pub fn write<T: Pod>(&self, buffer: &wgpu::Buffer, offset: usize, values: &[T]) {
        self.queue.write_buffer(buffer, offset as u64, bytemuck::cast_slice(values));
    }
}

/// Replaces the library's advice for a missing adapter, since drawing cannot fall back on the CPU.
pub(super) fn with_advice(mut error: Error) -> Error {
    if let Error::NoAdapter { problem, .. } = &mut error {
        *problem = "drawing needs a Vulkan, Metal or DirectX 12 driver, and a software one such as lavapipe will do; \
            `rockfall run SCENE` simulates without one"
            .into();
    }
    error
}
