//! The substepped velocity solver.

mod batch;
mod contact;
mod following;
mod friction;
mod gears;
mod impacts;
mod integrate;
mod iteration;
mod links;
mod member;
mod motion_clamp;
mod passes;

pub(super) use integrate::{end_step, finish_interval, rotates_in_substeps};
pub(super) use member::Member;
pub(super) use motion_clamp::{clamp_motion, drifts_of};
pub(super) use passes::solve;
