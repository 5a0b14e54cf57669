//! Version 1 of a snapshot's contents, in postcard's encoding, which goes by the order of fields and variants.
//!
//! Users' files depend on every line here, so none of it changes. It is only read, and then migrated.

mod migration;
mod script;

use std::num::NonZeroU64;

use glam::{DVec3, Quat, Vec3};
use serde::{Deserialize, Serialize};

pub(super) use migration::read;
use script::Script;

#[derive(Deserialize)]
struct Contents {
    settings: Settings,
    step: u64,
    /// The step count and the time when `dt` last changed.
    epoch: (u64, f64),
    /// The most that the world has ever had: 0 spheres, 1 a dynamic box, 2 any other convex shape, 3 a composite.
    shape_level: u8,
    /// Whether it has ever had a lock, a conveyor, restitution, a source of events, and static or rolling friction or
    /// a named material.
    features: [bool; 5],
    shapes: Vec<Geometry>,
    /// By index, removed ones included.
    bodies: Vec<Body>,
    /// Sorted by pair, and then by parts.
    contacts: Vec<Contact>,
    /// By index, removed ones included.
    joints: Vec<Joint>,
    /// Those that had not been taken.
    events: Vec<Event>,
    gauges: Vec<Gauge>,
    script: Option<Script>,
}

#[derive(Deserialize, Serialize)]
struct Settings {
    gravity: Vec3,
    dt: f64,
    jacobi: bool,
    substeps: Option<u32>,
    iterations: u32,
    relax_iterations: u32,
    baumgarte: f32,
    slop: Option<f32>,
    softness: f32,
    max_push_speed: f32,
    restitution_threshold: f32,
    warm_start: bool,
    sleep: bool,
    bounds: Option<[DVec3; 2]>,
    contact_capacity: Option<u32>,
    contact_model: ContactModel,
    stiffness: Option<f32>,
    damping: Option<f32>,
    max_penetration: Option<f32>,
    position_correction: f32,
    material_pairs: Vec<MaterialPair>,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
enum ContactModel {
    Constraint,
    Penalty,
    Hertz,
}

#[derive(Deserialize, Serialize)]
struct MaterialPair {
    between: [u32; 2],
    friction: Option<f32>,
    static_friction: Option<f32>,
    rolling_friction: Option<f32>,
    restitution: Option<f32>,
}

#[derive(Deserialize, Serialize)]
struct Material {
    number: u32,
    static_friction: Option<f32>,
    rolling_friction: f32,
    young_modulus: Option<f32>,
    poisson_ratio: Option<f32>,
}

/// The impulse on a wall, and its moment about a point.
#[derive(Deserialize, Serialize)]
struct Gauge {
    /// In units of 2⁻⁴⁰ m.
    origin: [i64; 3],
    /// Signed, in units of 2⁻⁶⁴, the lowest word first.
    sums: [[u32; 4]; 6],
}

#[derive(Clone, Copy, Deserialize, Serialize)]
struct Handle {
    index: u32,
    generation: NonZeroU64,
    tag: u64,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
enum BodyType {
    Dynamic,
    Static,
    Kinematic,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
enum Shape {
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
struct Geometry {
    /// The centre of mass and the principal axes, in the user's frame. All else is in the frame that they make.
    centre: Vec3,
    rotation: Quat,
    content: Content,
}

#[derive(Deserialize, Serialize)]
enum Content {
    Hull(Hull),
    Composite { parts: Vec<Part>, vertices: Vec<Vec3>, hulls: Vec<Hull>, volume: f32, unit_inertia: Vec3 },
}

#[derive(Deserialize, Serialize)]
struct Hull {
    vertices: Vec<Vec3>,
    faces: Vec<Vec<u8>>,
}

#[derive(Deserialize, Serialize)]
enum Part {
    Triangle([u32; 3]),
    Solid(Box<(Shape, Vec3, Quat)>),
}

#[derive(Deserialize, Serialize)]
struct Body {
    generation: NonZeroU64,
    tag: u64,
    /// The step count when it went.
    removed: Option<u64>,
    body_type: BodyType,
    shape: Shape,
    /// Of the centre of mass, in units of 2⁻⁴⁰ m.
    position: [i64; 3],
    /// Of the principal axes.
    rotation: Quat,
    velocity: Vec3,
    angular_velocity: Vec3,
    /// In those axes, if it is a conveyor.
    surface_velocity: Option<Vec3>,
    /// How far it moved and turned in the last step.
    last_motion: [Vec3; 2],
    /// The force and the torque for the next step.
    push: Option<[Vec3; 2]>,
    /// These five are what it has while it is dynamic.
    inverse_mass: f32,
    inverse_inertia: Vec3,
    gravity_scale: f32,
    linear_damping: f32,
    angular_damping: f32,
    friction: f32,
    restitution: f32,
    event_impulse: Option<f32>,
    world: u32,
    layers: u32,
    mask: u32,
    rest_steps: u32,
    /// If it is asleep, the index of a body that names its island.
    island: Option<u32>,
    /// From the lowest bit: six locks (along x, y and z, then about them); sensor; turns about a pivot; stops after
    /// the next step; edited since the last step; has its pairs found afresh; `ccd`; overflowed.
    switches: u16,
    material: Option<Material>,
    /// Its place in `gauges`, from 1, or 0.
    gauge: u32,
    /// In a force model, how many contacts pressed on it in the last substep.
    crowd: u32,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
enum Report {
    None,
    InContact,
    SensedByA,
    SensedByB,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
enum Colour {
    Graph(u32),
    Uncoloured,
    Anchored,
}

#[derive(Deserialize, Serialize)]
struct Contact {
    a: u32,
    b: u32,
    /// Counted from 1 in a composite; 0 is the whole body.
    parts: [u32; 2],
    colour: Colour,
    report: Report,
    friction: f32,
    slop: f32,
    manifold: Option<Manifold>,
    /// Unless it has a closed form.
    recycling: Option<Recycling>,
}

#[derive(Deserialize, Serialize)]
struct Manifold {
    normal: Vec3,
    offset: Vec3,
    points: Vec<Point>,
    centre: Vec3,
    friction_impulse: Vec3,
    twist_impulse: f32,
    total_impulse: f32,
    rolling_load: Vec3,
    is_sliding: bool,
}

#[derive(Deserialize, Serialize)]
struct Point {
    anchor: Vec3,
    separation: f32,
    impulse: f32,
    rebound: f32,
    built_separation: f32,
}

/// The pose in which a manifold was built, and its clearance if it has no points.
#[derive(Deserialize, Serialize)]
struct Recycling {
    offset: Vec3,
    rotations: [Quat; 2],
    clearance: f32,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
enum JointKind {
    Ball,
    Hinge,
    Slider,
    Fixed,
    Distance,
}

#[derive(Deserialize, Serialize)]
struct Joint {
    generation: NonZeroU64,
    bodies: [Handle; 2],
    /// `None` if it is solved by Jacobi.
    colour: Option<u32>,
    /// From here to `tag`, as the user last described it.
    kind: JointKind,
    anchor: DVec3,
    anchor_b: Option<DVec3>,
    axis: Option<Vec3>,
    limits: Option<[f32; 2]>,
    cone: Option<f32>,
    /// The target position if it has one, the speed, and the largest force.
    motor: Option<(Option<f32>, f32, f32)>,
    length: Option<f32>,
    rope: bool,
    /// The frequency and the damping ratio.
    spring: Option<[f32; 2]>,
    break_force: f32,
    break_torque: f32,
    collide: bool,
    tag: u64,
    #[serde(skip_serializing)]
    life: JointLife,
}

#[derive(Deserialize)]
enum JointLife {
    Holding(Grip),
    /// The step count when it went.
    Removed(u64),
}

#[derive(Deserialize, Serialize)]
struct Grip {
    /// In each body's principal axes, as are the frames, which turn x to the joint's axis.
    anchors: [Vec3; 2],
    frames: [Quat; 2],
    position: f32,
    /// How far a velocity motor has fallen behind.
    lag: f32,
    torque: Vec3,
    /// On b over a substep, and its moments about the two centres.
    impulses: [Vec3; 3],
    /// The parts of that from the motor or the spring, the limits, and the cone.
    drive_impulses: [f32; 3],
}

#[derive(Deserialize, Serialize)]
enum Event {
    ContactBegan { step: u64, a: Handle, b: Handle, impulse: f32, position: DVec3, normal: Vec3 },
    ContactEnded { step: u64, a: Handle, b: Handle },
    SensorEntered { step: u64, sensor: Handle, body: Handle },
    SensorLeft { step: u64, sensor: Handle, body: Handle },
    LeftBounds { step: u64, body: Handle },
    JointBroke { step: u64, joint: Handle, a: Handle, b: Handle },
    LeftRange { step: u64, body: Handle },
    Diverged { step: u64, body: Handle },
}
