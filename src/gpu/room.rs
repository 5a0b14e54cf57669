//! What a world is ready for, beyond what it holds. None of it changes a result.

use crate::layout::Features;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Room {
    /// Slots in all. The spare ones hold removed bodies.
    pub bodies: usize,
    /// Their kernels are compiled, and they have their memory.
    pub features: Features,
    /// How many bodies may arrive in one step before the buffers for edits have to grow.
    pub arrivals: usize,
}

impl Room {
    pub fn with(self, bodies: usize, features: Features) -> Self {
        Self { bodies: self.bodies.max(bodies), features: self.features.with(features), ..self }
    }
}
