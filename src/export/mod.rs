//! Files that a run writes.

mod output;
mod statistics;
mod trace;

pub(crate) use output::Output;
pub(crate) use statistics::{write_statistics, write_statistics_header};
pub(crate) use trace::write_frame;
