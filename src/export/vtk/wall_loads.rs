//! The pressure, the shear stress and the wear on the triangles of walls, from one frame to the next.

use std::collections::HashMap;

use glam::Vec3;

use crate::export::frame_state::FrameState;
use crate::model::{BodyHandle, Result};
use crate::world::{TriangleLoad, World};

#[derive(Clone, Copy, Default)]
pub(super) struct TriangleStress {
    /// These two are means since the last frame.
    pub pressure: f32,
    pub shear: Vec3,
    pub wear_depth: f32,
}

#[derive(Default)]
pub(super) struct WallLoads {
    /// The last reading, and its time.
    totals: HashMap<BodyHandle, Vec<TriangleLoad>>,
    time: f64,
    /// For each wall that wears.
    pub stresses: HashMap<BodyHandle, Vec<TriangleStress>>,
}

impl WallLoads {
    pub fn read(&mut self, world: &mut World, frame_state: &FrameState) -> Result<()> {
        let walls = Vec::from_iter(
            frame_state.bodies.iter().map(|body| body.handle).filter(|&body| world.has_triangle_loads(body)),
        );
        let (before, seconds) = (std::mem::take(&mut self.totals), world.time() - self.time);
        self.stresses.clear();
        for wall in walls {
            let loads = world.triangle_loads(wall)?;
            let stress = |(index, load): (usize, &TriangleLoad)| {
                let earlier = before.get(&wall).map(|loads| loads[index]).unwrap_or_default();
                let scale = if seconds > 0.0 { (seconds * load.area).recip() } else { 0.0 };
                TriangleStress {
                    pressure: ((load.normal_impulse - earlier.normal_impulse) * scale) as f32,
                    shear: ((load.shear_impulse - earlier.shear_impulse) * scale).as_vec3(),
                    wear_depth: (load.worn_volume / load.area) as f32,
                }
            };
            self.stresses.insert(wall, loads.iter().enumerate().map(stress).collect());
            self.totals.insert(wall, loads);
        }
        self.time = world.time();
        Ok(())
    }
}
