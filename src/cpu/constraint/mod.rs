//! What contacts and joints share: the two bodies and their Jacobian rows, the current iteration, and the checks for
//! divergence.

mod body_pair;
mod context;
mod divergence;

pub(super) use body_pair::{BodyPair, ConstraintBody, ContactBodies, Row};
pub(super) use context::Context;
pub(super) use divergence::{
    are_bounded, diverged_end, has_bounded_motion, removal_reason, stop_divergence, velocities_are_bounded,
};
