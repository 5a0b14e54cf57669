//! The public descriptions of bodies, shapes, joints and settings, each validated once, and the types in which results
//! are reported.

mod aabb_tree;
mod articulation;
mod blast;
mod body;
mod character;
mod check;
mod compound;
mod contact;
mod custom;
mod error;
mod event;
pub(crate) mod geometry;
mod handle;
mod hash;
mod height_field;
mod inertia;
mod initial_overlap;
mod joint;
mod joint_checks;
mod material;
mod motor;
mod query;
mod settings;
mod shape;
mod state;
mod statistics;
mod timestep_limits;
mod union_find;

pub(crate) use aabb_tree::AabbTree;
pub(crate) use articulation::{Forest, LinkBody, MAX_CHAIN, Mount};
pub use blast::Blast;
pub use body::{Body, BodyType};
pub use character::{Character, Ground};
pub use check::check_within;
pub(crate) use check::*;
pub use contact::ContactPoint;
pub(crate) use custom::{Custom, ShapeDesc, SourceFile};
pub use error::Error;
pub use event::Event;
pub use handle::{BodyHandle, JointHandle};
pub(crate) use hash::hash;
pub use inertia::Inertia;
pub(crate) use inertia::check_moments;
pub(crate) use initial_overlap::{SpawnCell, check_initial_overlap};
pub(crate) use joint::{Gear, Passive};
pub use joint::{Joint, JointKind};
pub(crate) use material::Material;
pub use material::MaterialPair;
pub(crate) use motor::MAX_GAIN;
pub use motor::Motor;
pub(crate) use query::Filter;
pub use query::{Hit, Overlap, Ray, ShapeCast};
pub use settings::{ContactModel, Settings, Solver};
pub use shape::Shape;
pub(crate) use shape::ShapeKind;
pub use state::{BodyState, JointState, Reading};
pub use statistics::{DeviceUsage, Statistics};
pub(crate) use timestep_limits::TimestepLimits;
pub(crate) use union_find::find_root;

/// The outcome of anything that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;
