//! The trace: one line of JSON for each traced step.

use std::io::{self, Write};

use glam::{Quat, Vec3};
use serde::Serialize;

use crate::model::{BodyState, JointState};

#[derive(Serialize)]
struct Frame {
    step: u64,
    time: f64,
    bodies: Vec<Option<TracedBody>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    joints: Vec<Option<TracedJoint>>,
}

#[derive(Serialize)]
struct TracedJoint {
    position: f32,
    force: Vec3,
    torque: Vec3,
}

#[derive(Serialize)]
struct TracedBody {
    position: Vec3,
    rotation: Quat,
    velocity: Vec3,
    angular_velocity: Vec3,
}

pub(crate) fn write_frame(
    output: &mut impl Write,
    step: u64,
    time: f64,
    states: &[Option<BodyState>],
    joints: &[Option<JointState>],
) -> io::Result<()> {
    let traced = |BodyState { position, rotation, velocity, angular_velocity, .. }| TracedBody {
        position,
        rotation,
        velocity,
        angular_velocity,
    };
    let bodies = states.iter().map(|state| state.map(traced)).collect();
    let traced = |JointState { position, force, torque, .. }| TracedJoint { position, force, torque };
    let joints = joints.iter().map(|joint| joint.map(traced)).collect();
    serde_json::to_writer(&mut *output, &Frame { step, time, bodies, joints })?;
    writeln!(output)
}
