//! Contact materials: the mixing rules, cohesion, the choice between static and kinetic friction, and conveyors.

mod cohesion;
mod combine;
mod static_friction;
mod surface_velocity;

pub(super) use cohesion::{can_bond, cohesion_reach_of, has_cohesion};
pub(super) use combine::MaterialCombiner;
pub(super) use static_friction::choose_friction;
pub(super) use surface_velocity::surface_velocity_of;
