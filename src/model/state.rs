//! The states of bodies and joints as they are read back.

use glam::{DVec3, Quat, Vec3};

use super::BodyHandle;

/// Where a body is and how it moves.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyState {
    /// The origin of its shape, rounded to `f32`.
    pub position: Vec3,
    /// The origin of its shape, without that rounding. The solver holds positions to about a picometre.
    pub precise_position: DVec3,
    /// The centre of mass. It differs from the position only for a hull, a compound, a dynamic mesh, or a body that
    /// was [given one](crate::Body::centre_of_mass).
    pub centre_of_mass: DVec3,
    /// The orientation.
    pub rotation: Quat,
    /// The velocity of the centre of mass, in m/s.
    pub velocity: Vec3,
    /// The angular velocity, in rad/s about the world's axes.
    pub angular_velocity: Vec3,
    /// Whether the body is asleep, in which case its velocities are zero.
    pub asleep: bool,
}

/// States that were read without waiting, from [`World::poll_states`](crate::World::poll_states).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "readback")]
pub struct Reading {
    /// The step count that they belong to, which is the one at which they were asked for.
    pub step: u64,
    /// The states in the order in which they were asked for, without any body that did not exist then.
    pub states: Vec<(BodyHandle, BodyState)>,
}

/// A joint after the last step. A sleeping joint has the loads with which it fell asleep.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointState {
    /// A hinge's angle with its whole turns, a slider's travel, or a distance joint's length. For a ball joint with a
    /// cone or limits it is the twist, and for any other joint 0.
    pub position: f32,
    /// The rate of change of `position`, from the bodies' present velocities.
    pub velocity: f32,
    /// The motor's force, or on a hinge its torque, in the last substep. It is positive if it raises `position`.
    #[doc(alias = "motor_force")]
    pub effort: f32,
    /// The force on `b`, in newtons and in the world's axes, with that of the motor and the limits. `a` bears the
    /// opposite.
    pub force: Vec3,
    /// The torque on `b` about the anchor, in N·m.
    pub torque: Vec3,
    /// The anchors on `a` and on `b`, each in that body's own frame.
    pub local_anchors: [Vec3; 2],
    /// The joint's axis, in the same two frames.
    pub local_axes: [Vec3; 2],
}
