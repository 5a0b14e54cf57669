//! Finding and opening an adapter, and turning its faults into errors.

use std::sync::{Arc, OnceLock};

use bytemuck::Pod;

use super::kernels::Kernels;
use super::parcel::{Depot, Parcel};
use crate::model::{Error, Result};

/// A readback goes through a staging buffer of at most this many bytes.
const READ_CHUNK: u64 = 16 << 20;

#[derive(Clone)]
pub(crate) struct Device {
    pub description: String,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// The largest storage binding, in bytes.
    pub binding_limit: u64,
    pub(super) kernels: Arc<Kernels>,
    /// The first error that wgpu reported. Its default would be to panic.
    fault: Arc<OnceLock<String>>,
}

pub(crate) fn new_instance() -> wgpu::Instance {
    wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env())
}

/// The adapters that can run compute shaders, the most promising first.
pub(crate) fn adapters(instance: &wgpu::Instance) -> Vec<wgpu::Adapter> {
    let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    adapters.retain(|adapter| {
        adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS)
            && adapter.limits().max_storage_buffers_per_shader_stage >= 8
    });
    adapters.sort_by_key(|adapter| {
        let info = adapter.get_info();
        let kind = match info.device_type {
            wgpu::DeviceType::DiscreteGpu => 0,
            wgpu::DeviceType::IntegratedGpu => 1,
            wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => 2,
            wgpu::DeviceType::Cpu => 3,
        };
        (kind, info.backend == wgpu::Backend::Gl)
    });
    adapters
}

pub(crate) fn describe(adapter: &wgpu::Adapter) -> String {
    describe_info(&adapter.get_info())
}

fn describe_info(info: &wgpu::AdapterInfo) -> String {
    let software = if info.device_type == wgpu::DeviceType::Cpu { "software" } else { "" };
    let details = [info.backend.to_str(), info.driver_info.as_str(), software];
    format!(
        "{} [{}]",
        info.name,
        details.into_iter().filter(|detail| !detail.is_empty()).collect::<Vec<_>>().join(", ")
    )
}

/// `wanted` is a number in the list, or a part of a description.
pub(crate) fn choose(adapters: Vec<wgpu::Adapter>, wanted: Option<&str>) -> Result<wgpu::Adapter> {
    let names: Vec<String> = adapters.iter().map(describe).collect();
    if names.is_empty() {
        let advice = "none was found; install a Vulkan, Metal or DirectX 12 driver, or use the CPU back end";
        return Err(Error::NoAdapter(advice.into()));
    }
    let wanted = wanted.unwrap_or("0");
    let by_name = || names.iter().position(|name| name.to_lowercase().contains(&wanted.to_lowercase()));
    let chosen = wanted.parse().ok().or_else(by_name).and_then(|index| adapters.into_iter().nth(index));
    chosen.ok_or_else(|| Error::invalid("adapter", format!("`{wanted}` matches none of: {}", names.join("; "))))
}

impl Device {
    pub fn find(wanted: Option<&str>) -> Result<Self> {
        Self::open(choose(adapters(&new_instance()), wanted)?)
    }

    pub fn open(adapter: wgpu::Adapter) -> Result<Self> {
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("rockfall"),
            required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|error| Error::NoAdapter(format!("{} cannot be opened: {error}", describe(&adapter))))?;
        let opened = Self::shared(&device, &queue)?;
        let (on_error, on_loss) = (Arc::clone(&opened.fault), Arc::clone(&opened.fault));
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| _ = on_error.set(error.to_string())));
        device.set_device_lost_callback(move |_, message| _ = on_loss.set(format!("the device was lost: {message}")));
        Ok(opened)
    }

    /// Somebody else's device, whose error handlers are left alone.
    pub fn shared(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self> {
        let limits = device.limits();
        if limits.max_storage_buffers_per_shader_stage < 8 || limits.max_compute_workgroups_per_dimension < 65_535 {
            let need = "8 storage buffers in a compute shader, as wgpu::Limits::default() has";
            return Err(Error::NoAdapter(format!("the device's limits are too low: the solver needs {need}")));
        }
        Ok(Self {
            description: describe_info(&device.adapter_info()),
            device: device.clone(),
            queue: queue.clone(),
            binding_limit: limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(1 << 30),
            kernels: Arc::new(Kernels::new(device)?),
            fault: Arc::default(),
        })
    }

    /// wgpu's own equality can take the devices of two instances for one.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.fault, &other.fault)
    }

    pub fn check(&self) -> Result<()> {
        self.fault.get().map_or(Ok(()), |fault| Err(Error::Device(fault.clone())))
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    pub fn buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let usage = usage | wgpu::BufferUsages::COPY_DST;
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// The resources take bindings 0, 1, 2 and so on.
    pub fn bind_group<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        let entries: Vec<_> = (0..).zip(resources).map(entry).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    pub fn write<T: Pod>(&self, buffer: &wgpu::Buffer, offset: usize, values: &[T]) {
        self.queue.write_buffer(buffer, offset as u64, bytemuck::cast_slice(values));
    }

    pub fn poll(&self, how: wgpu::PollType) -> Result<()> {
        let polled = self.device.poll(how);
        self.check()?;
        polled.map(drop).map_err(|error| Error::Device(error.to_string()))
    }

    /// Waits for the queue, and reads some records of a buffer.
    pub fn read<T: Pod>(&self, buffer: &wgpu::Buffer, range: std::ops::Range<usize>) -> Result<Vec<T>> {
        self.read_at(buffer, range.start * size_of::<T>(), range.len())
    }

    pub fn read_at<T: Pod>(&self, buffer: &wgpu::Buffer, offset: usize, count: usize) -> Result<Vec<T>> {
        let mut records = vec![T::zeroed(); count];
        let chunks = bytemuck::cast_slice_mut::<T, u8>(&mut records).chunks_mut(READ_CHUNK as usize);
        for (chunk, offset) in chunks.zip((offset as u64..).step_by(READ_CHUNK as usize)) {
            let staging = self.buffer("readback", chunk.len() as u64, wgpu::BufferUsages::MAP_READ);
            let mut encoder = self.encoder();
            encoder.copy_buffer_to_buffer(buffer, offset, &staging, 0, staging.size());
            Parcel::send(self, encoder, staging)
                .open(self, &mut Depot::default(), |bytes| chunk.copy_from_slice(bytes))?;
        }
        Ok(records)
    }
}
