//! What users describe, validated once, and what they are told.

mod body;
mod check;
mod error;
mod settings;
mod shape;
mod statistics;

pub use body::{Body, BodyHandle, BodyState, BodyType};
pub(crate) use check::{MAX_BODIES, MAX_SPEED, check_vector, check_within, suggest};
pub use error::Error;
pub use settings::{Settings, Solver};
pub use shape::Shape;
pub use statistics::Statistics;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;
