//! The contact graph: colours and islands.

mod colouring;
mod islands;
mod sleep;

pub(super) use colouring::colour_manifolds;
pub(super) use islands::label_islands;
pub(super) use sleep::{count_rest, fall_asleep, wake_islands};
