//! Version 1 of a snapshot's contents, in postcard's encoding, which goes by the order of fields and variants.
//!
//! Users' files depend on every line here. A later version gets a module of its own, and a conversion from this one.

use std::num::NonZeroU64;

use glam::{DVec3, Quat, Vec3};
use serde::{Deserialize, Serialize};

#[derive(Deserialize, Serialize)]
pub(super) struct Contents {
    pub settings: Settings,
    pub step: u64,
    /// The step count and the time when `dt` last changed.
    pub epoch: (u64, f64),
    /// Whether the world has ever had a dynamic box, a lock, restitution, and a source of events.
    pub features: [bool; 4],
    /// By index, removed ones included.
    pub bodies: Vec<Body>,
    /// Sorted by pair.
    pub contacts: Vec<Contact>,
    /// Those that had not been taken.
    pub events: Vec<Event>,
    pub script: Option<Script>,
}

#[derive(Deserialize, Serialize)]
pub(super) struct Settings {
    pub gravity: Vec3,
    pub dt: f64,
    pub jacobi: bool,
    pub substeps: Option<u32>,
    pub iterations: u32,
    pub relax_iterations: u32,
    pub baumgarte: f32,
    pub slop: Option<f32>,
    pub softness: f32,
    pub max_push_speed: f32,
    pub restitution_threshold: f32,
    pub warm_start: bool,
    pub sleep: bool,
    pub bounds: Option<[DVec3; 2]>,
    pub contact_capacity: Option<u32>,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub(crate) struct Handle {
    pub index: u32,
    pub generation: NonZeroU64,
    pub tag: u64,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub(super) enum BodyType {
    Dynamic,
    Static,
    Kinematic,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub(super) enum Shape {
    Sphere { radius: f32 },
    Box { half_extents: Vec3 },
    Plane,
}

#[derive(Deserialize, Serialize)]
pub(super) struct Body {
    pub generation: NonZeroU64,
    pub tag: u64,
    /// The step count when it went.
    pub removed: Option<u64>,
    pub body_type: BodyType,
    pub shape: Shape,
    /// In units of 2⁻⁴⁰ m.
    pub position: [i64; 3],
    pub rotation: Quat,
    pub velocity: Vec3,
    pub angular_velocity: Vec3,
    /// How far it moved and turned in the last step.
    pub last_motion: [Vec3; 2],
    /// The force and the torque for the next step.
    pub push: Option<[Vec3; 2]>,
    /// These five are what it has while it is dynamic.
    pub inverse_mass: f32,
    pub inverse_inertia: Vec3,
    pub gravity_scale: f32,
    pub linear_damping: f32,
    pub angular_damping: f32,
    pub friction: f32,
    pub restitution: f32,
    pub event_impulse: Option<f32>,
    pub world: u32,
    pub layers: u32,
    pub mask: u32,
    pub rest_steps: u32,
    /// If it is asleep, the index of a body that names its island.
    pub island: Option<u32>,
    /// From the lowest bit: six locks (along x, y and z, then about them); sensor; turns about a pivot; stops after
    /// the next step; edited since the last step; has its pairs found afresh.
    pub switches: u16,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub(super) enum Report {
    None,
    InContact,
    SensedByA,
    SensedByB,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub(super) enum Colour {
    Graph(u32),
    Uncoloured,
    Anchored,
}

#[derive(Deserialize, Serialize)]
pub(super) struct Contact {
    pub a: u32,
    pub b: u32,
    pub colour: Colour,
    pub report: Report,
    pub friction: f32,
    pub slop: f32,
    pub manifold: Option<Manifold>,
    /// Of a pair with no sphere in it.
    pub recycling: Option<Recycling>,
}

#[derive(Deserialize, Serialize)]
pub(super) struct Manifold {
    pub normal: Vec3,
    pub offset: Vec3,
    pub points: Vec<Point>,
    pub centre: Vec3,
    pub friction_impulse: Vec3,
    pub twist_impulse: f32,
    pub total_impulse: f32,
}

#[derive(Deserialize, Serialize)]
pub(super) struct Point {
    pub anchor: Vec3,
    pub separation: f32,
    pub impulse: f32,
    pub rebound: f32,
    pub built_separation: f32,
}

/// The pose in which a manifold was built, and its clearance if it has no points.
#[derive(Deserialize, Serialize)]
pub(super) struct Recycling {
    pub offset: Vec3,
    pub rotations: [Quat; 2],
    pub clearance: f32,
}

#[derive(Deserialize, Serialize)]
pub(super) enum Event {
    ContactBegan { step: u64, a: Handle, b: Handle, impulse: f32, position: DVec3, normal: Vec3 },
    ContactEnded { step: u64, a: Handle, b: Handle },
    SensorEntered { step: u64, sensor: Handle, body: Handle },
    SensorLeft { step: u64, sensor: Handle, body: Handle },
    LeftBounds { step: u64, body: Handle },
}

/// What a scene in progress has beside its world.
#[derive(Deserialize, Serialize)]
pub(crate) struct Script {
    pub bodies: Vec<Handle>,
    /// Those still to come: the step, the place in `bodies`, and the effect.
    pub actions: Vec<(u64, u32, Effect)>,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub(crate) enum Effect {
    Impulse(Vec3),
    SetVelocity(Vec3),
    Remove,
}
