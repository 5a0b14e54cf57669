use glam::{DVec3, Vec3};

use super::{BodyHandle, JointHandle};

/// Something that happened in a step, from [`World::take_events`](crate::World::take_events).
///
/// `step` is the step count once that step was taken. Every beginning is followed by one end, also when a body is
/// removed; its handle is then stale, but still compares equal and has its tag.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// Two bodies touched, harder than one of them [asked](crate::Body::events) to hear of.
    #[non_exhaustive]
    ContactBegan {
        /// When.
        step: u64,
        /// The first body, which is dynamic.
        a: BodyHandle,
        /// The other body.
        b: BodyHandle,
        /// Along the normal, over the step, in N·s.
        impulse: f32,
        /// The deepest point on the surface of `a`, where the step left it.
        position: DVec3,
        /// The unit normal, from `a` to `b`.
        normal: Vec3,
    },
    /// They are apart again.
    #[non_exhaustive]
    ContactEnded {
        /// When.
        step: u64,
        /// As in the event that began it.
        a: BodyHandle,
        /// As in the event that began it.
        b: BodyHandle,
    },
    /// A body ended a step overlapping a [sensor](crate::Body::sensor).
    #[non_exhaustive]
    SensorEntered {
        /// When.
        step: u64,
        /// The sensor.
        sensor: BodyHandle,
        /// The solid body.
        body: BodyHandle,
    },
    /// It no longer does.
    #[non_exhaustive]
    SensorLeft {
        /// When.
        step: u64,
        /// The sensor.
        sensor: BodyHandle,
        /// The solid body.
        body: BodyHandle,
    },
    /// A body that asks for events left the world's [bounds](crate::Settings::bounds), and was removed.
    #[non_exhaustive]
    LeftBounds {
        /// When.
        step: u64,
        /// Its handle, which is stale, or [soon will be](crate::World::contains).
        body: BodyHandle,
    },
    /// A moving body got 4,000 km from the origin along an axis, where positions end, and was set aside: it is
    /// removed, and reported whether or not it asks for events.
    #[non_exhaustive]
    LeftRange {
        /// When.
        step: u64,
        /// Its handle, which is stale, or [soon will be](crate::World::contains).
        body: BodyHandle,
    },
    /// A body's speed or spin was no longer finite, or passed 10⁹, and it was set aside in the same way. None of that
    /// motion reached another body. If it arose between two bodies, the lighter one goes.
    #[non_exhaustive]
    Diverged {
        /// When.
        step: u64,
        /// Its handle, which is stale, or [soon will be](crate::World::contains).
        body: BodyHandle,
    },
    /// A joint had more to bear than its [strength](crate::Joint::break_force), and was removed.
    #[non_exhaustive]
    JointBroke {
        /// When.
        step: u64,
        /// Its handle, which is stale, or [soon will be](crate::World::contains_joint).
        joint: JointHandle,
        /// The joint's first body.
        a: BodyHandle,
        /// Its second.
        b: BodyHandle,
    },
}

impl Event {
    /// What to tell the user, if a body was set aside.
    pub(crate) fn warning(&self) -> Option<String> {
        let (step, body, cause) = match *self {
            Self::LeftRange { step, body } => (step, body, "it is 4,000 km from the origin, where positions end"),
            Self::Diverged { step, body } => {
                (step, body, "its motion overflowed; a shorter `dt`, or less extreme masses and speeds, may help")
            }
            _ => return None,
        };
        Some(format!("body {} was set aside at step {step}: {cause}", body.index()))
    }
}
