//! The broadphase's CPU reference. It computes the same swept AABBs as the device, but finds the pairs by an
//! independent algorithm, sweep and prune.

mod bounds;
mod create_contacts;
mod filter;
mod pairs;
mod parts;
mod sweep_and_prune;

pub(crate) use bounds::{drift_of, extra_reach_of, is_active, is_driving, skin_of, step_motion, swept_bounds};
pub(super) use create_contacts::{ContactOrigin, merge_contacts};
pub(crate) use pairs::{Pairs, can_collide, find_pairs, is_live};
#[cfg(test)]
pub(crate) use pairs::{moving_aabbs_overlap, pair_of};
pub(crate) use parts::with_parts;
