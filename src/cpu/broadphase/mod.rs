//! The same bounds as the device, and an independent way to the same pairs.

mod bounds;
mod sweep_and_prune;

pub(crate) use bounds::{is_active, is_driving, step_motion, swept_bounds};
pub(crate) use sweep_and_prune::find_pairs;
#[cfg(test)]
pub(crate) use sweep_and_prune::pair_of;
