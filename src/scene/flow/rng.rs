//! Counter-based random numbers. Each is a hash of the seed, the purpose and a counter, so a snapshot needs no
//! generator state.

use glam::{DVec3, Quat};

use crate::model::hash;

#[derive(Clone, Copy)]
pub(super) enum Purpose {
    /// The size and the rotation of the body with a number.
    Body,
    /// The positions to try at a step.
    Places,
}

/// One stream of random numbers. Seeded scenes depend on its values, so they can never change.
pub(super) struct CounterRng {
    key: [u32; 2],
    counter: u32,
}

impl CounterRng {
    pub fn new(seed: u32, purpose: Purpose, number: u64) -> Self {
        let words = [seed, purpose as u32, number as u32, (number >> 32) as u32];
        Self { key: [1, 2].map(|start| words.into_iter().fold(start, |key, word| hash(hash(key) ^ word))), counter: 0 }
    }

    /// A uniform number in the open interval (0, 1).
    pub fn next_f64(&mut self) -> f64 {
        self.counter += 1;
        (f64::from(hash(hash(self.key[0] ^ hash(self.counter)) ^ self.key[1])) + 0.5) / 2_f64.powi(32)
    }

    /// A uniform point from -1 to 1 on each axis.
    pub fn in_cube(&mut self) -> DVec3 {
        DVec3::from([(); 3].map(|()| 2.0 * self.next_f64() - 1.0))
    }

    /// A uniform rotation: the direction of a random point in a ball of four dimensions.
    pub fn rotation(&mut self) -> Quat {
        loop {
            let point = self.in_cube().extend(2.0 * self.next_f64() - 1.0);
            if (0.01..1.0).contains(&point.length_squared()) {
                return Quat::from_vec4(point.normalize().as_vec4());
            }
        }
    }
}
