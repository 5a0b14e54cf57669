//! The impact solver, which runs before the substeps of a collision pass. `shaders/solver/impacts/rounds.wgsl`
//! describes the method.

mod contact;
mod rounds;
mod time;

pub(super) use contact::Impact;
pub(super) use rounds::ImpactSolver;
