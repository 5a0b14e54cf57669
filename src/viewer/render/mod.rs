//! The renderer. It draws a frame in eight calls at most, however many bodies there are.

mod frame;
mod instance_data;
mod joint_lines;
mod passes;
mod shader;
mod surfaces;
mod view;

use encase::ShaderType;
use wgpu::{LoadOp, StoreOp, TextureFormat, TextureUsages, TextureView};

use super::device::Device;
pub(super) use frame::{DrawInputs, Frame, JointSlider, OverlayBuffer, Player, RampRanges, Selected};
pub(super) use instance_data::{ContactMarker, ForceChainSegment, InstanceData};
pub(super) use joint_lines::JointLines;
use passes::{DEPTH, Pass, Passes, SAMPLES};
pub(crate) use shader::SHADER;
pub(super) use surfaces::{MeshletBuilder, Surfaces};
use view::{SHADOW_SIZE, View};

const THREE_SQUARES: [u16; 18] = [0, 1, 2, 2, 1, 3, 4, 5, 6, 6, 5, 7, 8, 9, 10, 10, 9, 11];
const TWELVE_LINES: u32 = 24;

pub(super) struct Renderer {
    device: Device,
    passes: Passes,
    view: wgpu::Buffer,
    indices: wgpu::Buffer,
    shadow_map: TextureView,
    /// The multisampled colour and depth attachments, at the size of the last target.
    samples: Option<[TextureView; 2]>,
    /// Where the samples are resolved if the target is sRGB only as a view. Some drivers would leave that linear.
    resolved: Option<TextureView>,
}

pub(super) fn texture(
    device: &Device,
    size: [u32; 2],
    format: TextureFormat,
    samples: u32,
    usage: TextureUsages,
) -> TextureView {
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: size[0], height: size[1], depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: samples,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    };
    device.device.create_texture(&descriptor).create_view(&Default::default())
}

fn cleared_depth(view: &TextureView, far: f32, store: StoreOp) -> Option<wgpu::RenderPassDepthStencilAttachment<'_>> {
    let depth_ops = Some(wgpu::Operations { load: LoadOp::Clear(far), store });
    Some(wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None })
}

impl Renderer {
    pub fn new(device: &Device, format: TextureFormat) -> Self {
        let view = device.buffer("view", View::min_size().get(), wgpu::BufferUsages::UNIFORM);
        let indices = device.buffer("square indices", size_of_val(&THREE_SQUARES) as u64, wgpu::BufferUsages::INDEX);
        device.write(&indices, 0, &THREE_SQUARES);
        let shadow_map = texture(device, [SHADOW_SIZE; 2], DEPTH, 1, TextureUsages::TEXTURE_BINDING);
        let passes = Passes::new(device, format, &view, &shadow_map);
        Self { device: device.clone(), passes, view, indices, shadow_map, samples: None, resolved: None }
    }

    /// Returns the number of draw calls.
    pub fn draw(&mut self, encoder: &mut wgpu::CommandEncoder, target: &TextureView, inputs: &DrawInputs) -> u32 {
        self.device.write(&self.view, 0, &View::new(inputs).bytes());
        let [color, depth] = self.samples_for(target.texture());
        let resolved = self.resolved_for(target.texture());
        let mut draws = 0;
        let mut draw_squares = |pass: &mut wgpu::RenderPass, squares: u32, instances: u32| {
            pass.draw_indexed(0..6 * squares, 0, 0..instances);
            draws += 1;
        };
        let Frame { poses, instance_data, count, markers, joint_lines, .. } = inputs.frame;

        let mut pass = self.begin(encoder, inputs, None, cleared_depth(&self.shadow_map, 1.0, StoreOp::Store));
        self.passes.shadows.begin(&mut pass);
        draw_squares(&mut pass, 3, *count);
        let mut surface_draws = self.draw_surfaces(&mut pass, &self.passes.surface_shadows, inputs.frame);
        drop(pass);

        let ops = wgpu::Operations { load: LoadOp::Clear(wgpu::Color::BLACK), store: StoreOp::Discard };
        let color = wgpu::RenderPassColorAttachment {
            view: &color,
            depth_slice: None,
            resolve_target: resolved.as_ref().or(Some(target)),
            ops,
        };
        let mut pass = self.begin(encoder, inputs, Some(color), cleared_depth(&depth, 0.0, StoreOp::Discard));
        self.passes.bodies.begin(&mut pass);
        draw_squares(&mut pass, 3, *count);
        surface_draws += self.draw_surfaces(&mut pass, &self.passes.surfaces, inputs.frame);
        self.passes.backdrop.begin(&mut pass);
        draw_squares(&mut pass, 1, 1);
        if let Some(OverlayBuffer { buffer, count, chains }) = markers {
            let how = if chains.is_some() { &self.passes.chain_segments } else { &self.passes.markers };
            how.begin(&mut pass);
            pass.set_vertex_buffer(0, buffer.slice(..));
            draw_squares(&mut pass, 3, *count);
        }
        if let Some((joint_lines, count)) = joint_lines {
            let layout = self.passes.joint_lines.pipeline.get_bind_group_layout(1);
            self.passes.joint_lines.begin(&mut pass);
            pass.set_bind_group(1, &self.device.bind_group(&layout, [poses.as_entire_binding()]), &[]);
            pass.set_vertex_buffer(0, joint_lines.slice(..));
            draw_squares(&mut pass, 1, *count);
        }
        if inputs.options.bounds {
            self.passes.bounds.begin(&mut pass);
            pass.set_vertex_buffer(0, poses.slice(..));
            pass.set_vertex_buffer(1, instance_data.slice(..));
            pass.draw(0..TWELVE_LINES, 0..*count);
            draws += 1;
        }
        drop(pass);
        if let Some(from) = resolved.as_ref().map(TextureView::texture) {
            encoder.copy_texture_to_texture(from.as_image_copy(), target.texture().as_image_copy(), from.size());
        }
        draws + surface_draws
    }

    /// Returns the number of draw calls.
    fn draw_surfaces(&self, pass: &mut wgpu::RenderPass, how: &Pass, Frame { poses, surfaces, .. }: &Frame) -> u32 {
        if surfaces.count == 0 {
            return 0;
        }
        how.begin(pass);
        let buffers = [poses, &surfaces.vertices].map(wgpu::Buffer::as_entire_binding);
        pass.set_bind_group(1, &self.device.bind_group(&how.pipeline.get_bind_group_layout(1), buffers), &[]);
        pass.set_vertex_buffer(0, surfaces.meshlets.slice(..));
        pass.draw(0..surfaces::MESHLET_VERTICES, 0..surfaces.count);
        1
    }

    fn begin<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        inputs: &DrawInputs,
        color: Option<wgpu::RenderPassColorAttachment>,
        depth: Option<wgpu::RenderPassDepthStencilAttachment>,
    ) -> wgpu::RenderPass<'a> {
        let color = color.map(Some);
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: color.as_slice(),
            depth_stencil_attachment: depth,
            ..Default::default()
        });
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint16);
        pass.set_vertex_buffer(0, inputs.frame.poses.slice(..));
        pass.set_vertex_buffer(1, inputs.frame.instance_data.slice(..));
        pass
    }

    fn resolved_for(&mut self, target: &wgpu::Texture) -> Option<TextureView> {
        self.resolved.take_if(|own| own.texture().size() != target.size());
        let (size, format) = ([target.width(), target.height()], target.format().add_srgb_suffix());
        let create = || texture(&self.device, size, format, 1, TextureUsages::COPY_SRC);
        target.usage().contains(TextureUsages::COPY_DST).then(|| self.resolved.get_or_insert_with(create).clone())
    }

    fn samples_for(&mut self, target: &wgpu::Texture) -> [TextureView; 2] {
        self.samples.take_if(|[color, _]| color.texture().size() != target.size());
        let size = [target.width(), target.height()];
        let create = |format| texture(&self.device, size, format, SAMPLES, TextureUsages::empty());
        self.samples.get_or_insert_with(|| [target.format().add_srgb_suffix(), DEPTH].map(create)).clone()
    }
}
