//! What the lab hands over to be shown.

use glam::DVec3;

use crate::gpu::Device;
use crate::viewer::options::Colouring;
use crate::viewer::render::Surfaces;
use crate::{Body, BodyState, Statistics};

pub(in crate::viewer) struct Frame {
    pub poses: wgpu::Buffer,
    pub looks: wgpu::Buffer,
    pub surfaces: Surfaces,
    pub count: u32,
    pub marks: Option<Marks>,
    pub strands: Option<(wgpu::Buffer, u32)>,
    /// What the poses are measured from.
    pub origin: DVec3,
    pub backdrop_height: Option<f32>,
    /// How far the picture is from the previous poses to the current ones.
    pub blend: f32,
    pub dt: f64,
    /// Those of an island that has not doubled them.
    pub least_substeps: u32,
    pub step: u64,
    pub time: f64,
    pub bodies: usize,
    /// The share of the speed asked for that the device delivers.
    pub pace: f64,
    pub step_ms: Option<f64>,
    pub stage_ms: Vec<(&'static str, f64)>,
    pub statistics: Statistics,
    pub ranges: Ranges,
    pub selected: Option<Selected>,
    pub adapter: Option<String>,
    /// Of the last body that was set aside since the frame before.
    pub warning: Option<String>,
}

/// The contact overlay. It says itself which it is, since the options may have changed since it was made.
pub(in crate::viewer) struct Marks {
    pub buffer: wgpu::Buffer,
    pub count: u32,
    /// If it holds the links of force chains, the forces at the ends of their ramp.
    pub chains: Option<[f32; 2]>,
}

impl Marks {
    pub(super) fn new<T: bytemuck::Pod>(device: &Device, instances: &[T], chains: Option<[f32; 2]>) -> Self {
        let buffer = device.buffer("marks", size_of_val(instances).max(4) as u64, wgpu::BufferUsages::VERTEX);
        device.write(&buffer, 0, instances);
        Self { buffer, count: instances.len() as u32, chains }
    }
}

pub(in crate::viewer) struct Selected {
    pub index: usize,
    pub description: Body,
    pub state: BodyState,
    pub contacts: usize,
    /// The sum of their normal forces.
    pub load: f32,
}

/// The values at the top of the colour ramp. They are round numbers, and change seldom.
#[derive(Clone, Copy, Default)]
pub(in crate::viewer) struct Ranges {
    speed: f32,
    force: f32,
}

fn round_up(value: f32) -> f32 {
    let decade = 10_f32.powf(value.log10().floor());
    [1.0, 2.0, 5.0].into_iter().map(|step| step * decade).find(|&round| round >= value).unwrap_or(10.0 * decade)
}

impl Ranges {
    /// `least_speed` keeps a tremor from filling the ramp.
    pub(super) fn follow(&mut self, statistics: &Statistics, least_speed: f32) {
        let speed = (2.5 * statistics.rms_speed as f32).max(least_speed);
        for (range, wanted) in [(&mut self.speed, speed), (&mut self.force, statistics.peak_force.max(1e-12))] {
            if !(0.15 * *range..=*range).contains(&wanted) {
                *range = round_up(wanted);
            }
        }
    }

    pub fn of(&self, colouring: Colouring) -> f32 {
        if colouring == Colouring::Force { self.force } else { self.speed }
    }
}
