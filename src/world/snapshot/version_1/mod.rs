//! Version 1 of a snapshot's contents, in postcard's encoding, which goes by the order of fields and variants.
//!
//! Users' files depend on every line here. A later version gets a module of its own, and a conversion from this one.

mod script;

use std::num::NonZeroU64;

use glam::{DVec3, Quat, Vec3};
use serde::{Deserialize, Serialize};

pub(crate) use script::*;

#[derive(Deserialize, Serialize)]
pub(super) struct Contents {
    pub settings: Settings,
    pub step: u64,
    /// The step count and the time when `dt` last changed.
    pub epoch: (u64, f64),
    /// The most that the world has ever had: 0 spheres, 1 a dynamic box, 2 any other convex shape, 3 a composite.
    pub shape_level: u8,
    /// Whether it has ever had a lock, a conveyor, restitution, a source of events, and static or rolling friction or
    /// a named material.
    pub features: [bool; 5],
    pub shapes: Vec<Geometry>,
    /// By index, removed ones included.
    pub bodies: Vec<Body>,
    /// Sorted by pair, and then by parts.
    pub contacts: Vec<Contact>,
    /// By index, removed ones included.
    pub joints: Vec<Joint>,
    /// Those that had not been taken.
    pub events: Vec<Event>,
    pub gauges: Vec<Gauge>,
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
    pub contact_model: ContactModel,
    pub stiffness: Option<f32>,
    pub damping: Option<f32>,
    pub max_penetration: Option<f32>,
    pub position_correction: f32,
    pub material_pairs: Vec<MaterialPair>,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub(super) enum ContactModel {
    Constraint,
    Penalty,
    Hertz,
}

#[derive(Deserialize, Serialize)]
pub(super) struct MaterialPair {
    pub between: [u32; 2],
    pub friction: Option<f32>,
    pub static_friction: Option<f32>,
    pub rolling_friction: Option<f32>,
    pub restitution: Option<f32>,
}

#[derive(Deserialize, Serialize)]
pub(super) struct Material {
    pub number: u32,
    pub static_friction: Option<f32>,
    pub rolling_friction: f32,
    pub young_modulus: Option<f32>,
    pub poisson_ratio: Option<f32>,
}

/// The impulse on a wall, and its moment about a point.
#[derive(Deserialize, Serialize)]
pub(super) struct Gauge {
    /// In units of 2⁻⁴⁰ m.
    pub origin: [i64; 3],
    /// Signed, in units of 2⁻⁶⁴, the lowest word first.
    pub sums: [[u32; 4]; 6],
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
    Sphere {
        radius: f32,
    },
    Box {
        half_extents: Vec3,
    },
    Plane,
    /// From the centre to the tips, and to the side.
    Capsule {
        half_length: f32,
        radius: f32,
    },
    Cylinder {
        half_height: f32,
        radius: f32,
    },
    /// An index: into `shapes` for a body, and into the composite's `hulls` for a part.
    Stored(u32),
}

/// As it was prepared, so that no later way of preparing it can change a saved world.
#[derive(Deserialize, Serialize)]
pub(super) struct Geometry {
    /// The centre of mass and the principal axes, in the user's frame. All else is in the frame that they make.
    pub centre: Vec3,
    pub rotation: Quat,
    pub content: Content,
}

#[derive(Deserialize, Serialize)]
pub(super) enum Content {
    Hull(Hull),
    Composite { parts: Vec<Part>, vertices: Vec<Vec3>, hulls: Vec<Hull>, volume: f32, unit_inertia: Vec3 },
}

#[derive(Deserialize, Serialize)]
pub(super) struct Hull {
    pub vertices: Vec<Vec3>,
    pub faces: Vec<Vec<u8>>,
}

#[derive(Deserialize, Serialize)]
pub(super) enum Part {
    Triangle([u32; 3]),
    Solid(Box<(Shape, Vec3, Quat)>),
}

#[derive(Deserialize, Serialize)]
pub(super) struct Body {
    pub generation: NonZeroU64,
    pub tag: u64,
    /// The step count when it went.
    pub removed: Option<u64>,
    pub body_type: BodyType,
    pub shape: Shape,
    /// Of the centre of mass, in units of 2⁻⁴⁰ m.
    pub position: [i64; 3],
    /// Of the principal axes.
    pub rotation: Quat,
    pub velocity: Vec3,
    pub angular_velocity: Vec3,
    /// In those axes, if it is a conveyor.
    pub surface_velocity: Option<Vec3>,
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
    /// the next step; edited since the last step; has its pairs found afresh; `ccd`; overflowed.
    pub switches: u16,
    pub material: Option<Material>,
    /// Its place in `gauges`, from 1, or 0.
    pub gauge: u32,
    /// In a force model, how many contacts pressed on it in the last substep.
    pub crowd: u32,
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
    /// Counted from 1 in a composite; 0 is the whole body.
    pub parts: [u32; 2],
    pub colour: Colour,
    pub report: Report,
    pub friction: f32,
    pub slop: f32,
    pub manifold: Option<Manifold>,
    /// Unless it has a closed form.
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
    pub rolling_load: Vec3,
    pub is_sliding: bool,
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

#[derive(Clone, Copy, Deserialize, Serialize)]
pub(super) enum JointKind {
    Ball,
    Hinge,
    Slider,
    Fixed,
    Distance,
}

#[derive(Deserialize, Serialize)]
pub(super) struct Joint {
    pub generation: NonZeroU64,
    pub bodies: [Handle; 2],
    /// `None` if it is solved by Jacobi.
    pub colour: Option<u32>,
    /// From here to `tag`, as the user last described it.
    pub kind: JointKind,
    pub anchor: DVec3,
    pub anchor_b: Option<DVec3>,
    pub axis: Option<Vec3>,
    pub limits: Option<[f32; 2]>,
    pub cone: Option<f32>,
    /// The target position if it has one, the speed, and the largest force.
    pub motor: Option<(Option<f32>, f32, f32)>,
    pub length: Option<f32>,
    pub rope: bool,
    /// The frequency and the damping ratio.
    pub spring: Option<[f32; 2]>,
    pub break_force: f32,
    pub break_torque: f32,
    pub collide: bool,
    pub tag: u64,
    pub life: JointLife,
}

#[derive(Deserialize, Serialize)]
pub(super) enum JointLife {
    Holding(Grip),
    /// The step count when it went.
    Removed(u64),
}

#[derive(Deserialize, Serialize)]
pub(super) struct Grip {
    /// In each body's principal axes, as are the frames, which turn x to the joint's axis.
    pub anchors: [Vec3; 2],
    pub frames: [Quat; 2],
    pub position: f32,
    /// How far a velocity motor has fallen behind.
    pub lag: f32,
    pub torque: Vec3,
    /// On b over a substep, and its moments about the two centres.
    pub impulses: [Vec3; 3],
    /// The parts of that from the motor or the spring, the limits, and the cone.
    pub drive_impulses: [f32; 3],
}

#[derive(Deserialize, Serialize)]
pub(super) enum Event {
    ContactBegan { step: u64, a: Handle, b: Handle, impulse: f32, position: DVec3, normal: Vec3 },
    ContactEnded { step: u64, a: Handle, b: Handle },
    SensorEntered { step: u64, sensor: Handle, body: Handle },
    SensorLeft { step: u64, sensor: Handle, body: Handle },
    LeftBounds { step: u64, body: Handle },
    JointBroke { step: u64, joint: Handle, a: Handle, b: Handle },
    LeftRange { step: u64, body: Handle },
    Diverged { step: u64, body: Handle },
}
