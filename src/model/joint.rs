//! The description of a joint, and its builder methods.

use glam::{DVec3, Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::Motor;
use crate::constants::{BALL, DISTANCE, FILTER, FIXED, HINGE, SLIDER};

/// What a joint leaves free.
// Snapshots store a kind under its variant's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[non_exhaustive]
pub enum JointKind {
    /// Any rotation about a point.
    Ball,
    /// Rotation about an axis.
    Hinge,
    /// Travel along an axis.
    Slider,
    /// Nothing.
    Fixed,
    /// All but the distance between two points: a rod, a rope or a spring.
    Distance,
    /// Everything. The joint only keeps its two bodies from colliding.
    Filter,
}

impl JointKind {
    pub(crate) const NAMES: [(&str, Self); 6] = [
        ("ball", Self::Ball),
        ("hinge", Self::Hinge),
        ("slider", Self::Slider),
        ("fixed", Self::Fixed),
        ("distance", Self::Distance),
        ("filter", Self::Filter),
    ];

    pub(crate) fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }

    /// The kind's bits in a joint's flags.
    pub(crate) fn bits(self) -> u32 {
        match self {
            Self::Ball => BALL,
            Self::Hinge => HINGE,
            Self::Slider => SLIDER,
            Self::Fixed => FIXED,
            Self::Distance => DISTANCE,
            Self::Filter => FILTER,
        }
    }

    pub(crate) fn has_one_freedom(self) -> bool {
        matches!(self, Self::Hinge | Self::Slider)
    }

    /// The keys that every joint of this kind needs beside its anchor.
    pub(crate) fn needed_keys(self) -> &'static [&'static str] {
        match self {
            Self::Ball | Self::Fixed | Self::Filter => &[],
            Self::Hinge | Self::Slider => &["axis"],
            Self::Distance => &["anchor_b"],
        }
    }
}

/// What resists a joint's free motion by itself.
// Snapshots store these under their names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Passive {
    pub stiffness: f32,
    pub rest: f32,
    pub damping: f32,
    pub armature: f32,
    pub friction: f32,
}

impl Passive {
    pub fn terms(&self) -> [(&'static str, f32); 4] {
        let Self { stiffness, damping, armature, friction, .. } = *self;
        [("stiffness", stiffness), ("damping", damping), ("armature", armature), ("friction", friction)]
    }

    pub fn acts(&self) -> bool {
        self.terms().iter().any(|&(_, value)| value != 0.0)
    }
}

/// Holds a joint's position at `ratio` times that of another, its driver, plus `offset`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Gear {
    pub ratio: f32,
    pub offset: f32,
}

/// Describes a joint, for [`World::insert_joint`](crate::World::insert_joint).
///
/// Anchors and axes are in the world, as the bodies stand when the joint is inserted. Its angle or travel is then 0,
/// and measures `b` relative to `a`. [`frames`](Self::frames) and [`starting_at`](Self::starting_at) change that.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Joint {
    pub(crate) kind: JointKind,
    pub(crate) anchor: DVec3,
    pub(crate) anchor_b: Option<DVec3>,
    pub(crate) axis: Option<Vec3>,
    /// The frames on a and on b that the anchors and the axis are in, unless they are in the world.
    pub(crate) frames: Option<[(DVec3, Quat); 2]>,
    /// The angle or the travel when the joint is made.
    pub(crate) position: f32,
    pub(crate) limits: Option<[f32; 2]>,
    pub(crate) cone: Option<f32>,
    pub(crate) motor: Option<Motor>,
    pub(crate) passive: Passive,
    pub(crate) length: Option<f32>,
    pub(crate) rope: bool,
    /// The frequency and the damping ratio.
    pub(crate) spring: Option<[f32; 2]>,
    pub(crate) break_force: f32,
    pub(crate) break_torque: f32,
    pub(crate) collide: bool,
    pub(crate) articulated: bool,
    pub(crate) tag: u64,
}

impl Joint {
    pub(crate) fn new(kind: JointKind, anchor: DVec3) -> Self {
        Self {
            kind,
            anchor,
            anchor_b: None,
            axis: None,
            frames: None,
            position: 0.0,
            limits: None,
            cone: None,
            motor: None,
            passive: Passive::default(),
            length: None,
            rope: false,
            spring: None,
            break_force: f32::INFINITY,
            break_torque: f32::INFINITY,
            collide: false,
            articulated: false,
            tag: 0,
        }
    }

    /// A ball (spherical) joint: the bodies share a point, and turn freely about it.
    #[doc(alias = "spherical")]
    pub fn ball(anchor: impl Into<DVec3>) -> Self {
        Self::new(JointKind::Ball, anchor.into())
    }

    /// A hinge (revolute) joint: the bodies turn about an axis through a point.
    #[doc(alias = "revolute")]
    pub fn hinge(anchor: impl Into<DVec3>, axis: impl Into<Vec3>) -> Self {
        Self::new(JointKind::Hinge, anchor.into()).axis(axis)
    }

    /// A slider (prismatic) joint: `b` moves along a line through a point, and does not turn.
    #[doc(alias = "prismatic")]
    pub fn slider(anchor: impl Into<DVec3>, axis: impl Into<Vec3>) -> Self {
        Self::new(JointKind::Slider, anchor.into()).axis(axis)
    }

    /// A fixed (weld) joint: the bodies move as one. The torque is measured about the anchor.
    #[doc(alias = "weld")]
    pub fn fixed(anchor: impl Into<DVec3>) -> Self {
        Self::new(JointKind::Fixed, anchor.into())
    }

    /// A rigid distance joint: a point on each body keeps its distance from the other.
    #[doc(alias = "distance")]
    pub fn rod(anchor_a: impl Into<DVec3>, anchor_b: impl Into<DVec3>) -> Self {
        Self { anchor_b: Some(anchor_b.into()), ..Self::new(JointKind::Distance, anchor_a.into()) }
    }

    /// A distance joint whose points may come closer, but get no further apart.
    pub fn rope(anchor_a: impl Into<DVec3>, anchor_b: impl Into<DVec3>) -> Self {
        Self { rope: true, ..Self::rod(anchor_a, anchor_b) }
    }

    /// A spring with which the two bodies, by themselves, would oscillate at `frequency` hertz. A `damping_ratio` of 1
    /// is critical damping.
    pub fn spring(anchor_a: impl Into<DVec3>, anchor_b: impl Into<DVec3>, frequency: f32, damping_ratio: f32) -> Self {
        Self::rod(anchor_a, anchor_b).springiness(frequency, damping_ratio)
    }

    /// A joint that only keeps its two bodies from colliding with each other.
    #[doc(alias = "exclude")]
    pub fn filter() -> Self {
        Self::new(JointKind::Filter, DVec3::ZERO)
    }

    /// Makes a hinge or a slider part of an articulation: a tree of links that is solved in reduced coordinates, and
    /// whose joints cannot stretch. `a` is the parent, and `b` a dynamic body whose pose follows from its joints.
    ///
    /// Up to six such joints may join the same two bodies. They act in the order of insertion, from `a` to `b`.
    #[doc(alias = "reduced_coordinates", alias = "multibody")]
    pub fn articulated(self) -> Self {
        Self { articulated: true, ..self }
    }

    /// Gives a spring another frequency and damping ratio, or makes a rod into a spring.
    pub fn springiness(self, frequency: f32, damping_ratio: f32) -> Self {
        Self { spring: Some([frequency, damping_ratio]), ..self }
    }

    /// The axis that a ball joint's [cone](Self::cone) and [limits](Self::limits) are about. It may have any length.
    pub fn axis(self, axis: impl Into<Vec3>) -> Self {
        Self { axis: Some(axis.into()), ..self }
    }

    /// Gives the joint by a frame on each body: a position and a rotation in that body's own frame. The anchor and the
    /// axis are then in these frames and not in the world, and the joint's position is 0 where the two coincide.
    ///
    /// The bodies may stand at any angle or travel, which becomes the joint's. Any other mismatch is pulled shut.
    #[doc(alias = "local_frame")]
    pub fn frames(self, a: (impl Into<DVec3>, Quat), b: (impl Into<DVec3>, Quat)) -> Self {
        Self { frames: Some([(a.0.into(), a.1), (b.0.into(), b.1)]), ..self }
    }

    /// The angle of a hinge or the travel of a slider as the bodies stand, in place of 0. With [`frames`](Self::frames)
    /// it only chooses a hinge's whole turns, unless the joint is [articulated](Self::articulated): that starts here,
    /// and `b` is moved to match.
    pub fn starting_at(self, position: f32) -> Self {
        Self { position, ..self }
    }

    /// Limits a hinge's angle, which counts whole turns, a slider's travel, a ball joint's twist, or the length of a
    /// spring. A rod with limits is free between them. Either may be infinite.
    pub fn limits(self, low: f32, high: f32) -> Self {
        Self { limits: Some([low, high]), ..self }
    }

    /// Keeps a ball joint's [axis](Self::axis) on `b` within this angle of its axis on `a`.
    #[doc(alias = "swing_limit")]
    pub fn cone(self, angle: f32) -> Self {
        Self { cone: Some(angle), ..self }
    }

    /// Drives a hinge or a slider.
    pub fn motor(self, motor: Motor) -> Self {
        Self { motor: Some(motor), ..self }
    }

    /// Gives a hinge, a slider or a ball joint a spring, in N·m/rad or N/m. It pulls towards the
    /// [rest position](Self::rest), or on a ball joint towards the orientation in which the joint was made. With
    /// [`frames`](Self::frames), a ball joint's pulls those into line.
    pub fn stiffness(self, stiffness: f32) -> Self {
        Self { passive: Passive { stiffness, ..self.passive }, ..self }
    }

    /// The position at which the [spring](Self::stiffness) of a hinge or a slider has no force; by default 0.
    pub fn rest(self, rest: f32) -> Self {
        Self { passive: Passive { rest, ..self.passive }, ..self }
    }

    /// Resists the free motion of a hinge, a slider or a ball joint in proportion to its speed, in N·m·s/rad or N·s/m.
    pub fn damping(self, damping: f32) -> Self {
        Self { passive: Passive { damping, ..self.passive }, ..self }
    }

    /// Adds an inertia to the free motion of a hinge or a ball joint, or a mass to that of a slider. A rotor behind a
    /// gearbox adds its own inertia times the square of the ratio.
    pub fn armature(self, armature: f32) -> Self {
        Self { passive: Passive { armature, ..self.passive }, ..self }
    }

    /// The torque that it takes to turn a hinge or a ball joint, or the force that it takes to move a slider.
    #[doc(alias = "frictionloss")]
    pub fn friction(self, friction: f32) -> Self {
        Self { passive: Passive { friction, ..self.passive }, ..self }
    }

    /// The length of a rod, a rope or a spring at rest, in place of the distance between its anchors.
    pub fn length(self, length: f32) -> Self {
        Self { length: Some(length), ..self }
    }

    /// Makes the joint break, with an [event](crate::Event::JointBroke), if its force would exceed this, in newtons.
    pub fn break_force(self, force: f32) -> Self {
        Self { break_force: force, ..self }
    }

    /// Makes the joint break if its torque about the anchor would exceed this, in N·m.
    pub fn break_torque(self, torque: f32) -> Self {
        Self { break_torque: torque, ..self }
    }

    /// Sets whether the joint's two bodies collide with each other. By default they do not.
    #[doc(alias = "collide_connected")]
    pub fn collide(self, collide: bool) -> Self {
        Self { collide, ..self }
    }

    /// Gives the joint a number of your own, which its [handle](crate::JointHandle::tag) carries.
    pub fn tag(self, tag: u64) -> Self {
        Self { tag, ..self }
    }

    /// Its [motor](Self::motor), if it has one.
    pub fn given_motor(&self) -> Option<Motor> {
        self.motor
    }

    /// Whether it is [articulated](Self::articulated).
    pub fn is_articulated(&self) -> bool {
        self.articulated
    }

    /// Whether the joint needs a `Transmission`, even with no gear.
    pub(crate) fn has_transmission(&self) -> bool {
        self.articulated || self.passive.acts() || self.motor.is_some_and(|motor| motor.gains.is_some())
    }

    pub(crate) fn separation(&self) -> f32 {
        self.anchor_b.map_or(0.0, |anchor_b| anchor_b.distance(self.anchor) as f32)
    }

    pub(crate) fn rest_length(&self) -> f32 {
        self.length.unwrap_or(self.separation())
    }

    /// The joint's limits. A rope's upper limit is its length.
    pub(crate) fn range(&self) -> Option<[f32; 2]> {
        if self.rope { Some([f32::NEG_INFINITY, self.rest_length()]) } else { self.limits }
    }
}
