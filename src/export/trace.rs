//! The trace: one line of JSON for each traced step.

use std::io::{self, Write};
use std::path::Path;

use glam::{Quat, Vec3};
use serde::Serialize;

use super::log::{KeptRecords, Log};
use super::output::Output;
use crate::model::{BodyState, JointState, Result};
use crate::scene::Playback;
use crate::world::World;

/// A file of JSON Lines with the states of all bodies and joints, as `rockfall run --trace` writes.
pub struct Trace {
    output: Output,
    is_new: bool,
}

impl Trace {
    /// Starts a trace, in place of any file that is there.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        Self::open(path.as_ref(), KeptRecords::Nothing)
    }

    /// Carries on a trace, with its lines from before the world's present step. It starts one if there is none.
    pub fn resume(path: impl AsRef<Path>, world: &World) -> Result<Self> {
        Self::open(path.as_ref(), KeptRecords::BeforeStep(world.step_count()))
    }

    /// Refuses a file that [`resume`](Self::resume) would refuse.
    pub fn check_resume(path: impl AsRef<Path>) -> Result<()> {
        Log::check(path.as_ref(), None, KeptRecords::BeforeStep(0)).map(drop)
    }

    fn open(path: &Path, kept: KeptRecords) -> Result<Self> {
        let log = Log::check(path, None, kept)?;
        Ok(Self { is_new: log.is_new(), output: log.open()? })
    }

    /// Whether the trace has no lines from an earlier run.
    pub fn is_new(&self) -> bool {
        self.is_new
    }

    /// Adds a line for a scene, with its bodies in the order of [`Playback::states`].
    pub fn write(&mut self, playback: &mut Playback) -> Result<()> {
        let (states, joints) = (playback.states()?, playback.joints().to_vec());
        let world = playback.world();
        let joints = world.joint_states(joints)?;
        self.output.write(|file| write_frame(file, world.step_count(), world.time(), &states, &joints))
    }

    /// Adds a line for a world, with each body and each joint at its index.
    pub fn write_world(&mut self, world: &mut World) -> Result<()> {
        let states = by_index(world.states()?.into_iter().map(|(body, state)| (body.index(), Some(state))));
        let joints = world.joints();
        let joints = by_index(joints.iter().map(|joint| joint.index()).zip(world.joint_states(&joints)?));
        self.output.write(|file| write_frame(file, world.step_count(), world.time(), &states, &joints))
    }
}

/// The items must be in order of index.
fn by_index<T>(items: impl Iterator<Item = (usize, Option<T>)>) -> Vec<Option<T>> {
    let mut list = Vec::new();
    for (index, item) in items {
        list.resize_with(index, || None);
        list.push(item);
    }
    list
}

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
    velocity: f32,
    effort: f32,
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

fn write_frame(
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
    let traced = |JointState { position, velocity, effort, force, torque, .. }| TracedJoint {
        position,
        velocity,
        effort,
        force,
        torque,
    };
    let joints = joints.iter().map(|joint| joint.map(traced)).collect();
    serde_json::to_writer(&mut *output, &Frame { step, time, bodies, joints })?;
    writeln!(output)
}
