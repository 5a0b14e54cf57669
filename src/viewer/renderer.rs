//! One instanced draw call for all the bodies, with the simulation's own buffer as the instances.

use std::mem::offset_of;

use encase::ShaderType;
use wgpu::VertexFormat;

use super::camera::View;
use crate::gpu::shaders::RENDER;
use crate::gpu::{Device, uniform_bytes};
use crate::layout::Body;

const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
const SKY: wgpu::Color = wgpu::Color { r: 0.55, g: 0.66, b: 0.8, a: 1.0 };
const THREE_FACES: [u16; 18] = [0, 1, 2, 2, 1, 3, 4, 5, 6, 6, 5, 7, 8, 9, 10, 10, 9, 11];
const ATTRIBUTES: [(VertexFormat, usize); 6] = [
    (VertexFormat::Sint32x4, offset_of!(Body, coarse)),
    (VertexFormat::Uint32x4, offset_of!(Body, fine)),
    (VertexFormat::Float32x4, offset_of!(Body, rotation)),
    (VertexFormat::Float32x3, offset_of!(Body, half_extents)),
    (VertexFormat::Uint32, offset_of!(Body, id)),
    (VertexFormat::Unorm8x4, offset_of!(Body, color)),
];

pub(super) struct Renderer {
    device: Device,
    pipeline: wgpu::RenderPipeline,
    view: wgpu::Buffer,
    bind_group: wgpu::BindGroup,
    indices: wgpu::Buffer,
    depth: Option<wgpu::Texture>,
}

impl Renderer {
    pub fn new(device: &Device, format: wgpu::TextureFormat) -> Self {
        let pipeline = pipeline(&device.device, format);
        let view = device.buffer("view", View::min_size().get(), wgpu::BufferUsages::UNIFORM);
        let bind_group = device.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("view"),
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: view.as_entire_binding() }],
        });
        let indices = device.buffer("faces", size_of_val(&THREE_FACES) as u64, wgpu::BufferUsages::INDEX);
        device.write(&indices, 0, &THREE_FACES);
        Self { device: device.clone(), pipeline, view, bind_group, indices, depth: None }
    }

    pub fn draw(&mut self, target: &wgpu::Texture, view: &View, bodies: &wgpu::Buffer, count: u32) {
        self.device.write(&self.view, 0, &uniform_bytes(view));
        let depth = self.depth_for(target).create_view(&Default::default());
        let format = Some(target.format().add_srgb_suffix());
        let color = target.create_view(&wgpu::TextureViewDescriptor { format, ..Default::default() });
        let mut encoder = self.device.encoder();
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &color,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load: wgpu::LoadOp::Clear(SKY), store: wgpu::StoreOp::Store },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &depth,
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Discard }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bind_group, &[]);
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint16);
        pass.set_vertex_buffer(0, bodies.slice(..));
        pass.draw_indexed(0..THREE_FACES.len() as u32, 0, 0..count);
        drop(pass);
        self.device.queue.submit([encoder.finish()]);
    }

    fn depth_for(&mut self, target: &wgpu::Texture) -> &wgpu::Texture {
        self.depth.take_if(|depth| depth.size() != target.size());
        self.depth.get_or_insert_with(|| {
            self.device.device.create_texture(&wgpu::TextureDescriptor {
                label: Some("depth"),
                size: target.size(),
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format: DEPTH,
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
                view_formats: &[],
            })
        })
    }
}

fn pipeline(device: &wgpu::Device, format: wgpu::TextureFormat) -> wgpu::RenderPipeline {
    let source = wgpu::ShaderSource::Wgsl(RENDER.into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("bodies"), source });
    let attribute =
        |(shader_location, (format, offset))| wgpu::VertexAttribute { format, offset: offset as u64, shader_location };
    let attributes: Vec<_> = (0..).zip(ATTRIBUTES).map(attribute).collect();
    let instances = wgpu::VertexBufferLayout {
        array_stride: size_of::<Body>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &attributes,
    };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("bodies"),
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[Some(instances)],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(format.add_srgb_suffix().into())],
        }),
        primitive: Default::default(),
        // Depth is near / distance, which keeps its precision all the way out.
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Greater),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}
