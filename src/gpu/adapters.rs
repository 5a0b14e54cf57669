//! Finding and choosing an adapter.

use crate::model::{Error, Result};

pub(crate) fn new_instance() -> wgpu::Instance {
    wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env())
}

/// The adapters that can run compute shaders, the most promising first.
pub(crate) fn list(instance: &wgpu::Instance) -> Vec<wgpu::Adapter> {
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

/// Software OpenGL takes most of a minute to compile the kernels, and is then slower than the CPU back end.
pub(crate) fn beats_the_cpu(info: &wgpu::AdapterInfo) -> bool {
    (info.backend, info.device_type) != (wgpu::Backend::Gl, wgpu::DeviceType::Cpu)
}

pub(crate) fn describe(adapter: &wgpu::Adapter) -> String {
    describe_info(&adapter.get_info())
}

pub(super) fn describe_info(info: &wgpu::AdapterInfo) -> String {
    let software = if info.device_type == wgpu::DeviceType::Cpu { "software" } else { "" };
    let details = [info.backend.to_str(), info.driver_info.as_str(), software];
    format!(
        "{} [{}]",
        if info.name.is_empty() { "The browser's adapter" } else { &info.name },
        details.into_iter().filter(|detail| !detail.is_empty()).collect::<Vec<_>>().join(", ")
    )
}

/// Picks an adapter. `wanted` is a number in the list, or a part of a description.
pub(crate) fn choose(adapters: Vec<wgpu::Adapter>, wanted: Option<&str>) -> Result<wgpu::Adapter> {
    let names: Vec<String> = adapters.iter().map(describe).collect();
    if names.is_empty() {
        let advice = "none was found; install a Vulkan, Metal or DirectX 12 driver, or use the CPU back end";
        return Err(Error::NoAdapter { problem: advice.into() });
    }
    let wanted = wanted.unwrap_or("0");
    let by_name = || names.iter().position(|name| name.to_lowercase().contains(&wanted.to_lowercase()));
    let chosen = wanted.parse().ok().or_else(by_name).and_then(|index| adapters.into_iter().nth(index));
    chosen.ok_or_else(|| Error::invalid("adapter", format!("`{wanted}` matches none of: {}", names.join("; "))))
}
