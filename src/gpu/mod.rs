//! The GPU back end. `stages.rs` reads as the list of a step's stages, and `step_queue.rs` keeps steps in
//! flight.

pub(crate) mod adapters;
mod answers;
mod bandwidth;
mod batch_stages;
mod body_readbacks;
mod buffer_layout;
mod buffers;
mod commands;
mod compiling;
mod dem_batches;
mod dem_stages;
mod device;
mod device_state;
mod edits;
mod encoding;
mod forecast;
mod impact_stages;
mod interval;
mod joint_slots;
mod kernels;
mod large_stages;
mod link_stages;
mod links;
mod observation;
mod planes;
mod queries;
mod readback;
mod recorder;
mod requests;
mod reservation;
mod residency;
pub(crate) mod shaders;
mod simulation;
mod skin_tuner;
mod solve_stages;
mod specialise;
mod stages;
mod step_queue;
mod submission;
mod table;
#[cfg(test)]
mod tests;
mod timetable;
mod timing;
mod transfer;
mod waiting;
mod warm_up;

pub(crate) use bandwidth::copy_bandwidth;
pub(crate) use buffer_layout::{check_body_count, check_cell_count, check_joint_count, check_sensor_count};
pub(crate) use device::Device;
pub(crate) use simulation::GpuSimulation;
#[cfg(test)]
pub(crate) use step_queue::StepQueue;
pub(crate) use waiting::block_on;
