//! Joints. Each kind has a file that names its constrained and free axes, and all share one row solver.

mod axes;
mod drives;
mod edits;
mod finish;
mod graph;
mod inertia_inflation;
mod kinds;
mod rows;
mod softness;
mod solve;

pub(crate) use edits::apply_joint_edit;
pub(super) use finish::finish_joints;
pub(super) use graph::{JointLinks, JointOrder, link_joints, order_joints};
pub(crate) use inertia_inflation::inertia_for_load;
pub(super) use inertia_inflation::{begin_inertia_inflation, raise_inertia};
pub(super) use solve::{project_velocities, solve_joint};
