//! The data that a session hands to the window for one frame.

use glam::DVec3;
use rockfall::{BodyInfo, BodyState, JointHandle, Settings, Statistics};

use super::surfaces::Surfaces;
use crate::viewer::camera::{Camera, Viewport};
use crate::viewer::device::Device;
use crate::viewer::options::{Colouring, Options};

pub(in crate::viewer) struct DrawInputs<'a> {
    pub frame: &'a Frame,
    pub camera: &'a Camera,
    pub viewport: Viewport,
    pub options: &'a Options,
}

pub(in crate::viewer) struct Frame {
    pub poses: wgpu::Buffer,
    pub instance_data: wgpu::Buffer,
    pub surfaces: Surfaces,
    pub count: u32,
    pub markers: Option<OverlayBuffer>,
    pub joint_lines: Option<(wgpu::Buffer, u32)>,
    /// The world position that the poses are relative to.
    pub origin: DVec3,
    pub backdrop_height: Option<f32>,
    /// The interpolation factor from the previous poses (0) to the current ones (1).
    pub interpolation: f32,
    pub dt: f64,
    /// The substep count of an island with no doublings.
    pub min_substeps: u32,
    pub step: u64,
    pub time: f64,
    pub bodies: usize,
    /// The fraction of the requested speed that the device delivers.
    pub achieved_speed: f64,
    pub step_ms: Option<f64>,
    pub stage_ms: Vec<(&'static str, f64)>,
    pub statistics: Statistics,
    pub ranges: RampRanges,
    pub selected: Option<Selected>,
    pub player: Option<Player>,
    pub sliders: Vec<JointSlider>,
    /// Each name, and where it is drawn.
    pub labels: Vec<(String, DVec3)>,
    /// The numbers of the worlds, in rising order.
    pub worlds: Vec<u32>,
    pub adapter: Option<String>,
    /// A warning about the last body that was set aside since the previous frame.
    pub warning: Option<String>,
}

/// The instances of the contact overlay. It records its own kind, since the options may have changed since it was made.
pub(in crate::viewer) struct OverlayBuffer {
    pub buffer: wgpu::Buffer,
    pub count: u32,
    /// If the buffer holds force chain segments, the forces at the ends of their ramp.
    pub chains: Option<[f32; 2]>,
}

impl OverlayBuffer {
    pub fn new<T: bytemuck::Pod>(device: &Device, instances: &[T], chains: Option<[f32; 2]>) -> Self {
        let buffer = device.buffer("contact overlay", size_of_val(instances).max(4) as u64, wgpu::BufferUsages::VERTEX);
        device.write(&buffer, 0, instances);
        Self { buffer, count: instances.len() as u32, chains }
    }
}

/// The character that the keyboard can walk, or the vehicle that it can drive.
#[derive(Clone, Copy)]
pub(in crate::viewer) struct Player {
    /// Its centre, as it is drawn.
    pub position: DVec3,
    /// The length of a character's capsule, or the radius of a chassis.
    pub length: f32,
    pub is_vehicle: bool,
}

pub(in crate::viewer) struct JointSlider {
    pub joint: JointHandle,
    pub name: String,
    pub range: [f32; 2],
    /// Its motor's target, or else where it is.
    pub position: f32,
}

pub(in crate::viewer) struct Selected {
    pub index: usize,
    pub name: Option<String>,
    pub description: BodyInfo,
    /// `None` if its world is hidden.
    pub drawn_position: Option<DVec3>,
    pub state: BodyState,
    pub contacts: usize,
    /// The sum of the contacts' normal forces.
    pub load: f32,
}

/// The values at the top of the colour ramp. They are round numbers, and change seldom.
#[derive(Clone, Copy, Default)]
pub(in crate::viewer) struct RampRanges {
    speed: f32,
    force: f32,
}

fn round_up(value: f32) -> f32 {
    let decade = 10_f32.powf(value.log10().floor());
    [1.0, 2.0, 5.0].into_iter().map(|step| step * decade).find(|&round| round >= value).unwrap_or(10.0 * decade)
}

impl RampRanges {
    /// Updates the ranges, with hysteresis. `min_speed` keeps jitter from filling the ramp.
    pub fn follow(&mut self, statistics: &Statistics, min_speed: f32) {
        let speed = (2.5 * statistics.rms_speed as f32).max(min_speed);
        for (range, wanted) in [(&mut self.speed, speed), (&mut self.force, statistics.peak_force.max(1e-12))] {
            if !(0.15 * *range..=*range).contains(&wanted) {
                *range = round_up(wanted);
            }
        }
    }

    pub fn of(&self, colouring: Colouring) -> f32 {
        match colouring {
            Colouring::Force => self.force,
            Colouring::Substeps => Settings::MAX_DOUBLINGS as f32,
            _ => self.speed,
        }
    }
}
