//! Seeded input. The library's own tests include this file too.

use glam::{Quat, Vec3};
use rand_mt::Mt;

pub fn is_long_run() -> bool {
    std::env::var_os("ROCKFALL_SEEDS").is_some()
}

pub struct Random(Mt);

impl Random {
    pub fn new(seed: u32) -> Self {
        Self(Mt::new(seed))
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * (self.0.next_u32() >> 8) as f32 / (1 << 24) as f32
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.0.next_u32() as usize % limit
    }

    pub fn vector(&mut self, limit: f32) -> Vec3 {
        Vec3::from_array([(); 3].map(|()| self.between(-limit, limit)))
    }

    pub fn rotation(&mut self) -> Quat {
        Quat::from_scaled_axis(self.vector(3.0))
    }
}
