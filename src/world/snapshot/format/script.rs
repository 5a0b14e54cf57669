//! What a scene in progress has beside its world.

use std::collections::BTreeMap;

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::flows::Description;
use super::handle::Handle;
use super::table::{rows, table};

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PlaybackState {
    pub bodies: Vec<Handle>,
    pub joints: Vec<Handle>,
    /// Each name, with the places of its bodies in `bodies`.
    #[serde(default)]
    pub names: BTreeMap<String, Vec<usize>>,
    /// The actions still to come: the step, the place in `bodies`, and the effect.
    pub actions: Vec<(u64, u32, Effect)>,
    /// The same with a time in place of the step.
    pub timed_actions: Vec<(f64, u32, Effect)>,
    pub flows: Option<Flows>,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum Effect {
    Impulse(Vec3),
    SetVelocity(Vec3),
    Remove,
    Bond,
}

/// Emitters, sinks and probes.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Flows {
    pub description: Description,
    /// What a version 1 snapshot has in place of that: a scene file with no bodies, which only the scene can read.
    #[serde(skip)]
    pub scene_file: Option<String>,
    /// The step count and the time of the last update.
    pub last_round: (u64, f64),
    /// For each emitter: the number and the mass of its bodies so far, and how many last fitted if not all did.
    pub feeds: Vec<(u64, f64, Option<u32>)>,
    /// The dynamic bodies, by index.
    #[serde(with = "rows")]
    pub tracks: Vec<TrackedBody>,
    /// By place after the scene's bodies, each with its emitter and its diameter.
    pub emitted: Vec<Option<(Handle, u32, f64)>>,
    /// The time of the probes' last row.
    pub last_row: f64,
    /// For each probe: the mass that had passed by the last update and by the last row, and the impulse by that row.
    pub probes: Vec<([f64; 2], [DVec3; 2])>,
    /// The impulse and its moment when each wall was last read, in the order of the scene's bodies.
    pub walls: Vec<[DVec3; 2]>,
    /// The probes' rows that had not been taken: the step, the time and the values.
    #[serde(default)]
    pub rows: Vec<(u64, f64, Vec<f64>)>,
}

table! {
    /// A dynamic body at the last update.
    pub(crate) struct TrackedBody {
        body: Handle,
        centre: DVec3,
        velocity: Vec3,
        mass: f32,
        /// The radius of a sphere around it, if it was emitted.
        reach: Option<f32>,
    }
}
