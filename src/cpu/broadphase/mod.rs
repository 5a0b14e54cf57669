//! The same bounds as the device, and an independent way to the same pairs.

mod bounds;
mod parts;
mod sweep_and_prune;

pub(crate) use bounds::{is_active, is_driving, is_still, leash_of, step_motion, swept_bounds};
pub(crate) use parts::with_parts;
#[cfg(test)]
pub(crate) use sweep_and_prune::pair_of;
pub(crate) use sweep_and_prune::{can_meet, find_pairs};
