//! The events that a step reports to the user.

use glam::{DVec3, Vec3};

use super::{BodyHandle, JointHandle};

/// Something that happened in a step, from [`World::take_events`](crate::World::take_events).
///
/// Every beginning is followed by one end, also when a body is removed; its handle is then stale, but still compares
/// equal and has its tag.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// Two bodies touched, with more impulse than the [threshold](crate::Body::events) of one of them.
    #[non_exhaustive]
    ContactBegan {
        /// The step count after the step in which it happened.
        step: u64,
        /// The first body, which is dynamic.
        a: BodyHandle,
        /// The other body.
        b: BodyHandle,
        /// The normal impulse over the step, in N·s.
        impulse: f32,
        /// The deepest point on the surface of `a`, where the step left it.
        position: DVec3,
        /// The unit normal, from `a` to `b`.
        normal: Vec3,
    },
    /// Two bodies whose contact was reported are apart again.
    #[non_exhaustive]
    ContactEnded {
        /// The step count after the step in which it happened.
        step: u64,
        /// The first body of the event that began the contact.
        a: BodyHandle,
        /// The other body of that event.
        b: BodyHandle,
    },
    /// A body began to overlap a [sensor](crate::Body::sensor).
    #[non_exhaustive]
    SensorEntered {
        /// The step count after the step in which it happened.
        step: u64,
        /// The sensor.
        sensor: BodyHandle,
        /// The solid body.
        body: BodyHandle,
    },
    /// A body no longer overlaps a sensor.
    #[non_exhaustive]
    SensorLeft {
        /// The step count after the step in which it happened.
        step: u64,
        /// The sensor.
        sensor: BodyHandle,
        /// The solid body.
        body: BodyHandle,
    },
    /// A body that asks for events left the world's [bounds](crate::Settings::bounds), and was removed.
    #[non_exhaustive]
    LeftBounds {
        /// The step count after the step in which it happened.
        step: u64,
        /// Its handle, which is stale, or [soon will be](crate::World::contains).
        body: BodyHandle,
    },
    /// A moving body got 4,000 km from the origin along an axis, where positions end, and was set aside: it is
    /// removed, and reported whether or not it asks for events.
    #[non_exhaustive]
    LeftRange {
        /// The step count after the step in which it happened.
        step: u64,
        /// Its handle, which is stale, or [soon will be](crate::World::contains).
        body: BodyHandle,
    },
    /// A body's linear or angular speed was no longer finite, or passed 10⁹, and it was set aside as in
    /// [`LeftRange`](Self::LeftRange). None of that motion reached another body. If it arose between two bodies, the
    /// lighter one goes.
    #[non_exhaustive]
    Diverged {
        /// The step count after the step in which it happened.
        step: u64,
        /// Its handle, which is stale, or [soon will be](crate::World::contains).
        body: BodyHandle,
    },
    /// A joint's load passed its [break force](crate::Joint::break_force) or torque, and it was removed.
    #[non_exhaustive]
    JointBroke {
        /// The step count after the step in which it happened.
        step: u64,
        /// Its handle, which is stale, or [soon will be](crate::World::contains_joint).
        joint: JointHandle,
        /// The joint's first body.
        a: BodyHandle,
        /// The joint's second body.
        b: BodyHandle,
    },
    /// An island has all the substeps that [`max_substeps`](crate::Settings::max_substeps) allows, and still yields
    /// more than it should. It is reported once, whether or not it asks for events, and goes on being simulated.
    #[non_exhaustive]
    OutOfSubsteps {
        /// The step count after the step in which it happened.
        step: u64,
        /// The body with the contact or the joint that yields most.
        body: BodyHandle,
    },
}

impl Event {
    /// The step count after the step in which it happened.
    pub fn step(&self) -> u64 {
        match *self {
            Self::ContactBegan { step, .. }
            | Self::ContactEnded { step, .. }
            | Self::SensorEntered { step, .. }
            | Self::SensorLeft { step, .. }
            | Self::LeftBounds { step, .. }
            | Self::LeftRange { step, .. }
            | Self::Diverged { step, .. }
            | Self::JointBroke { step, .. }
            | Self::OutOfSubsteps { step, .. } => step,
        }
    }

    /// Whether the solver removed a body that it could not go on with.
    pub fn sets_aside(&self) -> bool {
        matches!(self, Self::LeftRange { .. } | Self::Diverged { .. })
    }

    /// What to tell the user, if a body was set aside or its island is out of substeps.
    pub(crate) fn warning<'a>(&self, name_of: impl Fn(BodyHandle) -> Option<&'a str>) -> Option<String> {
        let (body, fault) = match *self {
            Self::LeftRange { step, body } => {
                (body, format!("was set aside at step {step}: it is 4,000 km from the origin, where positions end"))
            }
            Self::Diverged { step, body } => {
                let advice = "a shorter `dt`, or less extreme masses and speeds, may help";
                (body, format!("was set aside at step {step}: its motion overflowed; {advice}"))
            }
            Self::OutOfSubsteps { step, body } => {
                let advice = "a shorter `dt` or a higher `max_substeps` makes it stiffer";
                (body, format!("yields under its load at step {step}, though it has all of `max_substeps`; {advice}"))
            }
            _ => return None,
        };
        let name = name_of(body).map_or(String::new(), |name| format!(" (`{name}`)"));
        Some(format!("body {}{name} {fault}", body.index()))
    }
}
