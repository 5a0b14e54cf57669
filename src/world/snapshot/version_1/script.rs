//! What a scene in progress has beside its world.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::Handle;

#[derive(Deserialize, Serialize)]
pub(crate) struct Script {
    pub bodies: Vec<Handle>,
    pub joints: Vec<Handle>,
    /// Those still to come: the step, the place in `bodies`, and the effect.
    pub actions: Vec<(u64, u32, Effect)>,
    /// The same with a time in place of the step.
    pub timed_actions: Vec<(f64, u32, Effect)>,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub(crate) enum Effect {
    Impulse(Vec3),
    SetVelocity(Vec3),
    Remove,
}
