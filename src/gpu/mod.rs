//! The GPU back end. `stages.rs` reads as the list of a step's stages, and `simulation.rs` keeps steps in flight.

mod bandwidth;
mod buffers;
pub(crate) mod device;
mod flight;
mod kernels;
mod plan;
mod recorder;
mod resident;
pub(crate) mod shaders;
mod simulation;
mod stages;
#[cfg(test)]
mod tests;
mod timing;
mod transfer;

pub(crate) use bandwidth::copy_bandwidth;
pub(crate) use buffers::uniform_bytes;
pub(crate) use device::Device;
pub(crate) use kernels::Kernels;
pub(crate) use simulation::Simulation;
