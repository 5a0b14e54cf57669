//! The pipelines, each with its bind group.

use wgpu::{CompareFunction, PrimitiveTopology, VertexAttribute, VertexBufferLayout};

use super::looks::{Link, Look, Mark};
use super::strands::Strand;
use super::surfaces::Patch;
use super::{DEPTH, SAMPLES};
use crate::gpu::Device;
use crate::gpu::shaders::RENDER;

/// An entry of the [`PoseBuffer`](crate::interop::PoseBuffer).
const POSE: [VertexAttribute; 6] = wgpu::vertex_attr_array![
    0 => Float32x3, 1 => Uint32, 2 => Float32x4, 3 => Float32x3, 4 => Float32, 5 => Float32x4
];

pub(super) struct Pass {
    pub pipeline: wgpu::RenderPipeline,
    bind_group: wgpu::BindGroup,
}

impl Pass {
    pub fn begin(&self, pass: &mut wgpu::RenderPass) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bind_group, &[]);
    }
}

pub(super) struct Passes {
    pub shadows: Pass,
    pub backdrop: Pass,
    pub bodies: Pass,
    pub surfaces: Pass,
    pub surface_shadows: Pass,
    pub bounds: Pass,
    pub marks: Pass,
    pub links: Pass,
    pub strands: Pass,
}

#[derive(Clone, Copy)]
struct Recipe<'a> {
    entry_points: [&'a str; 2],
    instances: &'a [Option<VertexBufferLayout<'a>>],
    topology: PrimitiveTopology,
    depth_test: CompareFunction,
    /// `None` draws the shadow map.
    format: Option<wgpu::TextureFormat>,
    resources: &'a [wgpu::BindingResource<'a>],
}

fn instances(stride: usize, attributes: &[VertexAttribute]) -> Option<VertexBufferLayout<'_>> {
    Some(VertexBufferLayout { array_stride: stride as u64, step_mode: wgpu::VertexStepMode::Instance, attributes })
}

impl Passes {
    pub fn new(device: &Device, format: wgpu::TextureFormat, view: &wgpu::Buffer, shadows: &wgpu::TextureView) -> Self {
        let source = wgpu::ShaderSource::Wgsl(RENDER.into());
        let module = device.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("render"), source });
        let sampler = device.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(CompareFunction::LessEqual),
            ..Default::default()
        });
        let resources = [
            view.as_entire_binding(),
            wgpu::BindingResource::TextureView(shadows),
            wgpu::BindingResource::Sampler(&sampler),
        ];
        let bodies = Recipe {
            entry_points: ["place_body", "shade_body"],
            instances: &[instances(64, &POSE), instances(size_of::<Look>(), &Look::ATTRIBUTES)],
            topology: PrimitiveTopology::TriangleList,
            depth_test: CompareFunction::Greater,
            format: Some(format),
            resources: &resources,
        };
        let unlit = Recipe { resources: &resources[..1], ..bodies };
        let shadows = Recipe { depth_test: CompareFunction::Less, format: None, ..unlit };
        let patches = [instances(size_of::<Patch>(), &Patch::ATTRIBUTES)];
        let build = |recipe: Recipe| recipe.build(device, &module);
        Self {
            bodies: build(bodies),
            shadows: build(Recipe { entry_points: ["place_caster", "trim_caster"], ..shadows }),
            surfaces: build(Recipe { entry_points: ["place_skin", "shade_skin"], instances: &patches, ..bodies }),
            surface_shadows: build(Recipe {
                entry_points: ["place_skin_caster", "trim_skin_caster"],
                instances: &patches,
                ..shadows
            }),
            backdrop: build(Recipe {
                entry_points: ["place_backdrop", "shade_backdrop"],
                instances: &[],
                depth_test: CompareFunction::Equal,
                ..bodies
            }),
            bounds: build(Recipe {
                entry_points: ["place_bounds", "shade_stroke"],
                topology: PrimitiveTopology::LineList,
                ..unlit
            }),
            strands: build(Recipe {
                entry_points: ["place_strand", "shade_stroke"],
                instances: &[instances(size_of::<Strand>(), &Strand::ATTRIBUTES)],
                ..unlit
            }),
            links: build(Recipe {
                entry_points: ["place_link", "shade_stroke"],
                instances: &[instances(size_of::<Link>(), &Link::ATTRIBUTES)],
                depth_test: CompareFunction::Always,
                ..unlit
            }),
            marks: build(Recipe {
                entry_points: ["place_mark", "shade_stroke"],
                instances: &[instances(size_of::<Mark>(), &Mark::ATTRIBUTES)],
                ..unlit
            }),
        }
    }
}

impl Recipe<'_> {
    fn build(self, device: &Device, module: &wgpu::ShaderModule) -> Pass {
        let [vertex, fragment] = self.entry_points.map(Some);
        let target = self
            .format
            .map(|format| Some(wgpu::ColorTargetState { write_mask: wgpu::ColorWrites::COLOR, ..format.into() }));
        let smooth = wgpu::MultisampleState { count: SAMPLES, alpha_to_coverage_enabled: true, ..Default::default() };
        let pipeline = device.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: vertex,
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: vertex,
                compilation_options: Default::default(),
                buffers: self.instances,
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: fragment,
                compilation_options: Default::default(),
                targets: target.as_slice(),
            }),
            primitive: wgpu::PrimitiveState { topology: self.topology, ..Default::default() },
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(true),
                depth_compare: Some(self.depth_test),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: if target.is_some() { smooth } else { Default::default() },
            multiview_mask: None,
            cache: None,
        });
        let bind_group = device.bind_group(&pipeline.get_bind_group_layout(0), self.resources.iter().cloned());
        Pass { pipeline, bind_group }
    }
}
