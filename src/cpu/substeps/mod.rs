//! Each island's choice of substeps and collision passes.

mod choice;
mod needs;

pub(super) use choice::choose_substeps;
