//! Compiles each kernel on its first use, so a scene pays only for the features that it has.

use std::collections::HashMap;

use wgpu::naga;

use super::device::Device;
use super::shaders::SIMULATION;
use crate::layout::Shapes;
use crate::model::{Error, Result};

/// The shaders' `override` constants. They follow a scene's content and settings, never counts that were read back.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    pub shapes: Shapes,
    pub locks: bool,
    pub conveyors: bool,
    pub colouring: bool,
    pub relaxed: bool,
    pub sweep: u32,
}

pub(super) struct Kernel {
    pub pipeline: wgpu::ComputePipeline,
    pub layout: wgpu::BindGroupLayout,
    pub bindings: Vec<u32>,
}

pub(crate) struct Kernels {
    module: wgpu::ShaderModule,
    /// The buffers that each entry point uses, as naga finds them.
    layouts: HashMap<String, Vec<wgpu::BindGroupLayoutEntry>>,
    compiled: HashMap<(&'static str, Variant), Kernel>,
}

impl Kernels {
    pub fn new(device: &Device) -> Result<Self> {
        let descriptor = wgpu::ShaderModuleDescriptor {
            label: Some("simulation"),
            source: wgpu::ShaderSource::Wgsl(SIMULATION.into()),
        };
        let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
        // SAFETY: bounds checks stay on, and every loop in the shaders ends: each counts up to a length, or follows a
        // chain or indices that only fall.
        let module = unsafe { device.device.create_shader_module_trusted(descriptor, checks) };
        Ok(Self { module, layouts: reflect()?, compiled: HashMap::new() })
    }

    pub(super) fn get(&mut self, device: &Device, name: &'static str, variant: Variant) -> &Kernel {
        let compile = || compile(&device.device, &self.module, name, &self.layouts[name], variant);
        self.compiled.entry((name, variant)).or_insert_with(compile)
    }

    #[cfg(test)]
    pub fn compiled_names(&self) -> Vec<&'static str> {
        self.compiled.keys().map(|(name, _)| *name).collect()
    }
}

fn reflect() -> Result<HashMap<String, Vec<wgpu::BindGroupLayoutEntry>>> {
    let module =
        naga::front::wgsl::parse_str(SIMULATION).map_err(|error| Error::Device(error.emit_to_string(SIMULATION)))?;
    let mut validator = naga::valid::Validator::new(naga::valid::ValidationFlags::empty(), Default::default());
    let info = validator.validate(&module).map_err(|error| Error::Device(error.emit_to_string(SIMULATION)))?;
    let layouts = module.entry_points.iter().enumerate().map(|(index, entry)| {
        let used =
            module.global_variables.iter().filter(|(handle, _)| !info.get_entry_point(index)[*handle].is_empty());
        (entry.name.clone(), used.filter_map(|(_, global)| layout_entry(global)).collect())
    });
    Ok(layouts.collect())
}

fn layout_entry(global: &naga::GlobalVariable) -> Option<wgpu::BindGroupLayoutEntry> {
    let binding = global.binding?.binding;
    let ty = match global.space {
        naga::AddressSpace::Uniform => wgpu::BufferBindingType::Uniform,
        _ => wgpu::BufferBindingType::Storage { read_only: false },
    };
    let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
    Some(wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None })
}

fn compile(
    device: &wgpu::Device,
    module: &wgpu::ShaderModule,
    name: &str,
    entries: &[wgpu::BindGroupLayoutEntry],
    variant: Variant,
) -> Kernel {
    let label = Some(name);
    let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries });
    let pipeline_layout =
        wgpu::PipelineLayoutDescriptor { label, bind_group_layouts: &[Some(&layout)], immediate_size: 0 };
    let constants = [
        ("FOOTPRINTS", variant.shapes.has_footprints().into()),
        ("CONVEX", (variant.shapes >= Shapes::Convex).into()),
        ("PARTS", variant.shapes.has_parts().into()),
        ("CONVEYORS", variant.conveyors.into()),
        ("LOCKS", variant.locks.into()),
        ("COLOURING", variant.colouring.into()),
        ("RELAXED", variant.relaxed.into()),
        ("SWEEP", variant.sweep.into()),
    ];
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label,
        layout: Some(&device.create_pipeline_layout(&pipeline_layout)),
        module,
        entry_point: label,
        compilation_options: wgpu::PipelineCompilationOptions {
            constants: &constants,
            zero_initialize_workgroup_memory: false,
        },
        cache: None,
    });
    Kernel { pipeline, layout, bindings: entries.iter().map(|entry| entry.binding).collect() }
}
