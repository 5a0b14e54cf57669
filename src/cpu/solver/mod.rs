//! The substepped velocity solver.

mod contact;
mod friction;
mod guard;
mod integrate;
mod overflow;
mod rebound;
mod sides;
mod sweep;

pub(super) use contact::Pass;
pub(super) use friction::conveyed_velocity;
pub(super) use guard::stop_at_scenery;
pub(super) use integrate::{finish_step, midpoint_change};
pub(super) use overflow::{are_tame, fate_of, stop_overflow};
pub(super) use sides::{Row, Side, Sides};
pub(super) use sweep::solve;
