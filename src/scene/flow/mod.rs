//! Flows: emitters that insert bodies, sinks that remove them, and probes that measure mass, flow and wall forces.

mod accumulators;
mod bulk;
mod crossing_scan;
mod description;
mod emitter;
mod emitter_state;
mod emitting;
mod flow_state;
mod flows;
mod placing;
mod probe;
mod region;
mod rng;
mod saving;
mod sink;
mod sizes;
mod template_set;
#[cfg(test)]
mod tests;

pub use accumulators::ProbeRow;
pub use bulk::BulkState;
pub use emitter::{Amount, Emitter};
pub use emitter_state::Shortfall;
pub(super) use flow_state::FlowState;
pub(crate) use flows::Flows;
pub(super) use flows::check_intervals;
pub(crate) use probe::Measure;
pub use probe::Probe;
pub use region::Region;
pub use sink::Sink;
pub use sizes::Sizes;
pub(crate) use sizes::{Basis, DEVIATIONS, Distribution};
pub(super) use template_set::TemplateSet;
