//! Each island's choice of substeps and collision passes.

mod bounces;
mod choice;
mod needs;
mod transmission_needs;

pub(super) use bounces::{ImpactPlans, restitution_threshold_of};
pub(super) use choice::choose_substeps;
