//! Lays numbered worlds side by side, since they would otherwise be drawn on top of each other.

use glam::{DVec3, Quat, Vec3, Vec4};
use rockfall::interop::PoseBuffer;
use rockfall::{BodyInfo, ShapeType};

use super::instance_table::InstanceTable;
use crate::viewer::device::Device;
use crate::viewer::framing::Extent;
use crate::viewer::render::SHADER;

/// The distance between two tiles, as a multiple of the width of all the worlds together.
const SPACING: f64 = 1.5;
const WORKGROUP_SIZE: u32 = 256;

pub(super) struct Tiling {
    /// The worlds' numbers, in rising order.
    pub numbers: Vec<u32>,
    /// From one column to the next, and from one row to the next.
    strides: [DVec3; 2],
    shown: Option<u32>,
    pipeline: Option<wgpu::ComputePipeline>,
    /// Each body's shift, with the generation of the table that it is for.
    shifts: Option<(u64, wgpu::Buffer)>,
}

impl Tiling {
    pub fn new(bodies: &[BodyInfo], extent: &Extent, up: Vec3) -> Self {
        let axes = [Vec3::X, Vec3::NEG_Z].map(|axis| (Quat::from_rotation_arc(Vec3::Y, up) * axis).as_dvec3());
        let reach = |&(point, radius): &(DVec3, f32)| {
            axes.map(|axis| (point - extent.centre).dot(axis).abs() + f64::from(radius))
        };
        let width = 2.0 * extent.bounding_spheres.iter().flat_map(reach).fold(0.0, f64::max);
        let strides = axes.map(|axis| axis * SPACING * width);
        let mut tiling = Self { numbers: Vec::new(), strides, shown: None, pipeline: None, shifts: None };
        tiling.add(bodies.iter());
        tiling
    }

    pub fn add<'a>(&mut self, bodies: impl Iterator<Item = &'a BodyInfo>) {
        for body in bodies {
            if let Err(place) = self.numbers.binary_search(&body.world) {
                self.numbers.insert(place, body.world);
            }
        }
    }

    /// A number that no world has, which is left over from another scene, shows them all.
    pub fn show(&mut self, shown: Option<u32>) {
        let shown = shown.filter(|number| self.numbers.contains(number));
        if std::mem::replace(&mut self.shown, shown) != shown {
            self.shifts = None;
        }
    }

    /// How far a world is drawn from where it is, unless it is hidden. The first stays in its place.
    pub fn shift(&self, number: u32) -> Option<DVec3> {
        if let Some(shown) = self.shown {
            return (number == shown).then_some(DVec3::ZERO);
        }
        let (place, columns) =
            (self.numbers.binary_search(&number).ok()?, (self.numbers.len() as f64).sqrt().ceil() as usize);
        Some(self.strides[0] * (place % columns) as f64 + self.strides[1] * (place / columns) as f64)
    }

    /// Moves the poses to their tiles. A plane has no end, so only the first world's are drawn.
    pub fn arrange(&mut self, device: &Device, poses: &PoseBuffer, table: &InstanceTable) {
        let [first, _, ..] = self.numbers[..] else { return };
        let shifts =
            self.shifts.take().filter(|(generation, _)| *generation == table.generation).unwrap_or_else(|| {
                let shift_of = |body: &BodyInfo| {
                    let is_repeated =
                        body.shape.shape_type() == ShapeType::Plane && body.world != self.shown.unwrap_or(first);
                    self.shift(body.world)
                        .filter(|_| !is_repeated)
                        .map_or(Vec4::ZERO, |shift| shift.as_vec3().extend(1.0))
                };
                let shifts = Vec::from_iter(table.infos().map(shift_of));
                let buffer = device.buffer("tile shifts", size_of_val(&shifts[..]) as u64, wgpu::BufferUsages::STORAGE);
                device.write(&buffer, 0, &shifts);
                (table.generation, buffer)
            });
        let pipeline = self.pipeline.get_or_insert_with(|| pipeline(device));
        let buffers = [poses.buffer(), &self.shifts.insert(shifts).1].map(wgpu::Buffer::as_entire_binding);
        let mut encoder = device.encoder();
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &device.bind_group(&pipeline.get_bind_group_layout(0), buffers), &[]);
        pass.dispatch_workgroups(poses.count().div_ceil(WORKGROUP_SIZE), 1, 1);
        drop(pass);
        device.queue.submit([encoder.finish()]);
    }
}

fn pipeline(Device { device, .. }: &Device) -> wgpu::ComputePipeline {
    let (label, source) = (Some("shift_to_tiles"), wgpu::ShaderSource::Wgsl(SHADER.as_str().into()));
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
        entry_point: label,
        compilation_options: Default::default(),
        cache: None,
    })
}
