//! Joints.

use std::num::NonZeroU64;

use glam::{DVec3, Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::Handle;
use super::table::{nested, table};

table! {
    pub(crate) struct Joint {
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
        motor: Option<Motor>,
        length: Option<f32>,
        rope: bool,
        /// The frequency and the damping ratio.
        spring: Option<[f32; 2]>,
        break_force: f32,
        break_torque: f32,
        collide: bool,
        tag: u64,
        /// The step count when it went. Until then it has a state.
        removed: Option<u64> = None,
        state: Option<JointState> => "nested",
    }
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum JointKind {
    Ball,
    Hinge,
    Slider,
    Fixed,
    Distance,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Motor {
    /// A position, if it has one to go to.
    pub target: Option<f32>,
    pub speed: f32,
    pub max_force: f32,
}

table! {
    pub(crate) struct JointState {
        /// In each body's principal axes, as are the frames, which turn x to the joint's axis.
        anchors: [Vec3; 2],
        frames: [Quat; 2],
        position: f32,
        /// How far a velocity motor has fallen behind, or the speed of a position motor.
        lag: f32,
        torque: Vec3,
        /// On b over a substep, and its moments about the two centres.
        impulses: [Vec3; 3],
        /// The parts of that from the motor or the spring, the limits, and the cone.
        drive_impulses: [f32; 3],
        /// What rounding took from the longer anchor, in world axes.
        anchor_remainder: Vec3 = Vec3::ZERO,
        /// The mass or the inertia that a position motor has felt behind it.
        driven_mass: f32 = 0.0,
        /// What it has raised its bodies' inertias to. Without them, they are what its load calls for.
        least_inertias: Option<[f32; 2]> = None,
    }
}
