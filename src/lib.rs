#![doc = include_str!("../docs/guide.md")]
#![doc = include_str!("../docs/live-worlds.md")]
#![doc = include_str!("../docs/joints.md")]
#![doc = include_str!("../docs/models.md")]

// The viewer names the library as any other program does. See `tests/viewer_as_client`.
#[cfg(feature = "viewer")]
extern crate self as rockfall;

mod appearance;
mod constants;
mod cpu;
mod event_loop;
#[cfg(feature = "export")]
pub mod export;
mod files;
mod gpu;
mod import;
mod layout;
mod minimal;
mod model;
mod robot;
mod scene;
mod simulation;
mod stage;
#[cfg(feature = "viewer")]
pub mod viewer;
mod world;

pub use appearance::{BodyInfo, JointInfo, ShapeInfo, ShapePart, ShapeType, Surface, Tessellation, Triangles};
pub use glam;
pub use model::{
    Blast, Body, BodyHandle, BodyState, BodyType, Bond, Character, ContactModel, ContactPoint, DeviceUsage, Error,
    Event, Fluid, Ground, Hit, Inertia, Joint, JointHandle, JointKind, JointState, Liquid, MaterialPair, Motion, Motor,
    Overlap, Periodic, Ray, Reading, Result, Settings, Shape, ShapeCast, Solver, Statistics, check_within,
};
pub use robot::{Actuator, Base, Model, ModelLink};
pub use scene::{
    Amount, BuiltInScene, BulkState, Emitter, Playback, Probe, ProbeRow, Region, Scene, SceneReport, SceneSource,
    Shortfall, Sink, Sizes,
};
pub use world::compare::{Comparison, Difference, Subject};
pub use world::{
    Backend, Checkpoint, LinkState, Observation, Robot, RobotBatch, Start, Ticket, TriangleLoad, WallImpulse, World,
    interop,
};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../docs/characters.md")]
struct Characters;

#[cfg(doctest)]
#[doc = include_str!("../docs/particles.md")]
struct Particles;

#[cfg(doctest)]
#[doc = include_str!("../docs/robots.md")]
struct Robots;

#[cfg(doctest)]
#[doc = include_str!("../docs/flows.md")]
struct Flows;
