//! Files that a run writes.

mod cast;
mod events;
mod gltf;
mod output;
mod probes;
mod statistics;
mod surface;
mod trace;
mod vtk;

pub(crate) use self::gltf::GltfAnimation;
pub(crate) use cast::Cast;
pub(crate) use events::{write_event, write_events_header};
pub(crate) use output::Output;
pub(crate) use probes::{write_probe_row, write_probes_header};
pub(crate) use statistics::{write_statistics, write_statistics_header};
pub(crate) use trace::write_frame;
pub(crate) use vtk::VtkSeries;
