//! Runs a world on the program's own wgpu device, and draws it with the program's own pipeline. No pose passes through
//! the host. The last frame goes to `own_renderer.png`.

use std::error::Error;

use rockfall::interop::{PoseBuffer, SharedDevice, wgpu};
use rockfall::{Backend, Body, Settings, Shape, World};

const SIZE: u32 = 768;
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;

fn main() -> Result<(), Box<dyn Error>> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let (pipeline, target) = (pipeline(&device), target(&device));

    let shared = SharedDevice::new(&device, &queue)?;
    let mut world = World::with_backend(Settings::default(), Backend::Shared(shared.clone()))?;
    world.insert(Body::fixed(Shape::plane()).at([0.0, -0.25, 0.0]))?;
    let mut poses = PoseBuffer::new(&shared);
    poses.set_origin([0.0, 9.0, 0.0])?;

    let mut bound: Option<(u64, wgpu::BindGroup)> = None;
    for frame in 0..240 {
        let ball = Body::dynamic(Shape::sphere(0.25)).lock_translation([false, false, true]).angular_damping(20.0);
        let lane = f64::from(frame % 8) - 3.5 + 0.1 * f64::from(frame % 5);
        world.insert(ball.at([0.6 * lane, 14.0, 0.0]).velocity([0.0, -5.0, 0.0]))?;
        world.step()?;
        poses.update(&mut world)?;

        // The buffer is replaced when the world outgrows it.
        bound.take_if(|(generation, _)| *generation != poses.generation());
        let (_, bind_group) = bound.get_or_insert_with(|| (poses.generation(), bind(&device, &pipeline, &poses)));

        let view = &target.create_view(&Default::default());
        let color =
            wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: Default::default() };
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder
            .begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments: &[Some(color)], ..Default::default() });
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &*bind_group, &[]);
        // Body 0 is the ground.
        pass.draw(0..4, 1..poses.count());
        drop(pass);
        queue.submit([encoder.finish()]);
    }
    save(&device, &queue, &target)
}

fn bind(device: &wgpu::Device, pipeline: &wgpu::RenderPipeline, poses: &PoseBuffer) -> wgpu::BindGroup {
    device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[wgpu::BindGroupEntry { binding: 0, resource: poses.buffer().as_entire_binding() }],
    })
}

fn pipeline(device: &wgpu::Device) -> wgpu::RenderPipeline {
    let module = &device.create_shader_module(wgpu::include_wgsl!("discs.wgsl"));
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers: &[] },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(FORMAT.into())],
        }),
        primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

fn target(device: &wgpu::Device) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: SIZE, height: SIZE, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    })
}

fn save(device: &wgpu::Device, queue: &wgpu::Queue, target: &wgpu::Texture) -> Result<(), Box<dyn Error>> {
    let (size, usage) = (u64::from(4 * SIZE * SIZE), wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST);
    let buffer = &device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
    let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(4 * SIZE), rows_per_image: None };
    let mut encoder = device.create_command_encoder(&Default::default());
    encoder.copy_texture_to_buffer(target.as_image_copy(), wgpu::TexelCopyBufferInfo { buffer, layout }, target.size());
    queue.submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., drop);
    device.poll(wgpu::PollType::wait_indefinitely())?;

    let mut file = png::Encoder::new(std::fs::File::create("own_renderer.png")?, SIZE, SIZE);
    file.set_color(png::ColorType::Rgba);
    file.write_header()?.write_image_data(&buffer.get_mapped_range(..)?)?;
    println!("wrote own_renderer.png");
    Ok(())
}
