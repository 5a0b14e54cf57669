//! Block time steps. An island whose pairs may go out of date takes the step in intervals, each of which finds its
//! pairs afresh.

mod advance;
mod clock;
mod rewind;

pub(crate) use clock::is_step_divided;
pub(super) use clock::{Intervals, interval_time, is_obstacle, mean_velocity_of, moves_in_interval};
