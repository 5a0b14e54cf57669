//! Joints. Each kind has a file that names its constrained and free axes, and all share one row solver.

mod axes;
mod drives;
mod edits;
mod finish;
mod gear;
mod graph;
mod inertia_inflation;
mod kinds;
mod measure;
mod passive;
mod rows;
mod softness;
mod solve;
mod transmission;

pub(super) use axes::offset_of;
pub(super) use edits::apply_control;
pub(crate) use edits::apply_joint_edit;
pub(super) use finish::finish_joints;
pub(super) use gear::{GearEnd, solve_gear};
pub(super) use graph::{JointLinks, JointOrder, gear_edge_of, link_joints, order_joints};
pub(crate) use inertia_inflation::inertia_for_load;
pub(super) use inertia_inflation::{begin_inertia_inflation, raise_inertia};
pub(super) use measure::gather_joint;
pub(super) use solve::{project_velocities, solve_joint};
pub(super) use transmission::{driver_of, free_inverse_masses_of, gear_inverse_masses_of};
