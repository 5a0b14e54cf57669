//! Saving a whole world, and loading it.

mod container;
pub(crate) mod format;
mod reader;
mod version_1;

use std::io::Write;
use std::path::Path;

use super::characters::Characters;
use super::checkpoint::Saved;
use super::engine::Engine;
use super::handles::Handles;
use super::joint_graph::JointGraph;
use super::{Backend, Ticket, World};
use crate::gpu::{Device, block_on};
use crate::layout::{Features, MotionTerm, Params, Position, Shapes, SharedGeometry, State, WallForceSensor, cells_of};
use crate::minimal::{IS_MINIMAL, lacks};
use crate::model::{Error, Event, MAX_BODIES, Result, Settings, check_within};
use format::values::MAX_COUNT;
pub(crate) use format::values::convert;
use format::{Contents, PlaybackState, bodies, contacts, joints, shapes};

const VERSION: u32 = 2;
/// Stands for the path in an error about bytes.
pub(crate) const IN_MEMORY: &str = "the bytes";
const TRAILING_BYTES: &str = "there is more after its contents";

/// Snapshots.
impl World {
    /// Writes the whole world to a file, with the events that have not been taken. An old file is replaced only once
    /// the new one is complete. Saving changes no result.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<()> {
        self.save_with(path.as_ref(), None)
    }

    /// Opens a snapshot, on any back end. On the device and driver that wrote it, the world carries on bit for bit as
    /// the saved one would have. Handles from the saved world name the same bodies and joints in this one; in another
    /// program, find them by their tags among the [`bodies`](Self::bodies).
    pub fn load(path: impl AsRef<Path>, backend: Backend) -> Result<Self> {
        Self::load_with(path.as_ref(), || backend.open()).map(|(world, _)| world)
    }

    /// The bytes that [`save`](Self::save) would write.
    pub fn snapshot(&mut self) -> Result<Vec<u8>> {
        block_on(self.snapshot_with(None))
    }

    /// [`snapshot`](Self::snapshot), without waiting. Steps and edits that come after the request do not show in it.
    pub fn request_snapshot(&mut self) -> Result<Ticket<Vec<u8>>> {
        self.request_copy(|Saved { state, settings, handles, joints, events, epoch, characters, .. }| {
            encode(
                &HostState { handles: &handles, joints: &joints, settings: &settings, epoch, characters: &characters }
                    .contents(&state, &events, None),
            )
        })
    }

    /// Opens the bytes of a snapshot, as [`load`](Self::load) opens a file.
    pub fn from_snapshot(bytes: &[u8], backend: Backend) -> Result<Self> {
        Self::from_snapshot_with(bytes, || backend.open()).map(|(world, _)| world)
    }

    pub(crate) async fn snapshot_with(&mut self, script: Option<PlaybackState>) -> Result<Vec<u8>> {
        let state = self.read_async(Self::request_state).await?;
        let host = HostState {
            handles: &self.handles,
            joints: &self.joints,
            settings: self.settings(),
            epoch: self.epoch,
            characters: &self.characters,
        };
        let contents = host.contents(&state, &self.events, script);
        drop(state);
        encode(&contents)
    }

    pub(crate) fn save_with(&mut self, path: &Path, script: Option<PlaybackState>) -> Result<()> {
        let bytes = block_on(self.snapshot_with(script))?;
        crate::files::replace(path, |file| file.write_all(&bytes)).map_err(Error::writing(path))
    }

    pub(crate) fn load_with(
        path: &Path,
        device: impl FnOnce() -> Result<Option<Device>>,
    ) -> Result<(Self, Option<PlaybackState>)> {
        Self::open(container::read_file(path), path, device)
    }

    pub(crate) fn from_snapshot_with(
        bytes: &[u8],
        device: impl FnOnce() -> Result<Option<Device>>,
    ) -> Result<(Self, Option<PlaybackState>)> {
        Self::open(container::read(bytes, Some(bytes.len() as u64)), Path::new(IN_MEMORY), device)
    }

    /// The device is opened only once the file has been found good.
    fn open(
        file: Result<(u32, Vec<u8>), String>,
        path: &Path,
        device: impl FnOnce() -> Result<Option<Device>>,
    ) -> Result<(Self, Option<PlaybackState>)> {
        let mut contents = file.and_then(decode).map_err(|problem| Error::Snapshot { path: path.into(), problem })?;
        let (settings, mut state, handles) = restore(&mut contents).map_err(|error| corrupt(path, error))?;
        let joints = joints::load(&contents.joints, &handles, &Params::new(&settings), &mut state)
            .map_err(|error| corrupt(path, error))?;
        let characters =
            Characters::load(contents.characters, &handles, &settings).map_err(|error| corrupt(path, error))?;
        let world = Self {
            characters,
            handles,
            joints,
            events: contents.events.into_iter().map(Into::into).collect(),
            epoch: contents.epoch,
            ..Self::around(Engine::new(settings, state, device()?))
        };
        Ok((world, contents.script))
    }
}

/// What a snapshot holds besides the back end's state and the events.
struct HostState<'a> {
    handles: &'a Handles,
    joints: &'a JointGraph,
    settings: &'a Settings,
    epoch: (u64, f64),
    characters: &'a Characters,
}

impl HostState<'_> {
    fn contents(&self, state: &State, events_so_far: &[Event], script: Option<PlaybackState>) -> Contents {
        let is_force_model = self.settings.is_force_model();
        let Features { shapes: shape_level, locks, conveyors, bounces, events, extended_friction, .. } = state.features;
        let mut stored = shapes::Numbering::new();
        let bodies = self
            .handles
            .entries()
            .iter()
            .enumerate()
            .map(|(id, entry)| bodies::save(state, id, entry, is_force_model, &mut stored));
        let bodies = bodies.collect();
        Contents {
            settings: self.settings.clone(),
            step: state.step,
            epoch: self.epoch,
            shape_level: shape_level as u8,
            features: format::Features {
                locks,
                conveyors,
                bounces,
                events,
                grips: extended_friction,
                transmissions: state.features.transmissions,
                cohesion: state.features.cohesion,
                dynamic_walls: state.features.dynamic_walls,
            },
            shapes: stored.list.iter().map(|geometry| shapes::save(geometry)).collect(),
            bodies,
            next_ordinals: self.handles.next_ordinals().clone(),
            contacts: state
                .lasting_contacts(is_force_model)
                .map(|contact| contacts::save(contact, state, is_force_model))
                .collect(),
            joints: (0..self.joints.entries().len())
                .zip(&state.joints)
                .map(|(id, record)| joints::save(&self.joints.entry(id as u32), record, &state.transmission(id)))
                .collect(),
            events: events_so_far.iter().map(|&event| event.into()).collect(),
            gauges: state
                .force_sensors
                .iter()
                .map(|force_sensor| format::Gauge {
                    origin: force_sensor.origin.to_fixed().into(),
                    sums: force_sensor.sums,
                })
                .collect(),
            dem_doublings: state.dem_doublings,
            script,
            characters: self.characters.save(),
        }
    }
}

fn encode(contents: &Contents) -> Result<Vec<u8>> {
    let mut bytes =
        rmp_serde::to_vec_named(contents).map_err(std::io::Error::other).map_err(Error::writing(IN_MEMORY))?;
    bytes.splice(..0, container::header(VERSION, &bytes));
    Ok(bytes)
}

/// The error for a file that is whole, and still cannot be right.
pub(crate) fn corrupt(path: &Path, error: Error) -> Error {
    Error::Snapshot { path: path.into(), problem: format!("the snapshot makes no sense: {error}") }
}

fn decode((version, bytes): (u32, Vec<u8>)) -> Result<Contents, String> {
    let decoded = match version {
        1 if IS_MINIMAL => return Err(lacks("a version 1 snapshot")),
        1 => version_1::read(&bytes),
        VERSION => reader::read(&bytes),
        _ => {
            return Err(format!(
                "this is a version {version} snapshot, and this Rockfall reads versions 1 to {VERSION}"
            ));
        }
    };
    decoded.map_err(|problem| {
        let is_newer = problem.starts_with("unknown ") && version == VERSION;
        format!("the snapshot {}: {problem}", if is_newer { "needs a newer Rockfall" } else { "makes no sense" })
    })
}

fn restore(contents: &mut Contents) -> Result<(Settings, State, Handles)> {
    let settings = contents.settings.clone();
    settings.validate().map_err(|error| error.within("settings"))?;
    check_within("step", contents.step, contents.epoch.0..=MAX_COUNT)?;
    check_within("time", contents.epoch.1, 0.0..=f64::MAX)?;
    if contents.joints.iter().any(|joint| joint.state.is_some()) {
        settings.check_takes_joints()?;
    }
    check_within("bodies", contents.bodies.len(), 0..=MAX_BODIES)?;

    check_within("shape_level", contents.shape_level.into(), 0..=Shapes::ALL.len() - 1)?;
    let format::Features {
        locks,
        conveyors,
        bounces,
        events,
        grips: extended_friction,
        transmissions,
        cohesion,
        dynamic_walls,
    } = contents.features;
    let (shapes, joints) = (Shapes::ALL[usize::from(contents.shape_level)], !contents.joints.is_empty());
    let features = Features {
        shapes,
        locks,
        conveyors,
        bounces,
        events,
        extended_friction,
        joints,
        transmissions,
        cohesion,
        dynamic_walls,
    };
    check_within("dem_doublings", contents.dem_doublings, 0..=settings.max_dem_doublings())?;
    let mut state = State { step: contents.step, features, dem_doublings: contents.dem_doublings, ..State::default() };
    let force_sensor =
        |saved: &format::Gauge| WallForceSensor { origin: Position::from_fixed(saved.origin.into()), sums: saved.sums };
    state.force_sensors = contents.gauges.iter().map(force_sensor).collect();
    let mut stored = Vec::new();
    for (index, saved) in std::mem::take(&mut contents.shapes).into_iter().enumerate() {
        let shape = shapes::load(saved).map_err(|error| error.within(format_args!("shapes[{index}]")))?;
        shape
            .geometry
            .iter()
            .for_each(|geometry| state.shapes.add(SharedGeometry::new(geometry), cells_of(geometry).len()));
        stored.push(shape);
    }
    let saved = std::mem::take(&mut contents.bodies);
    let mut entries = Vec::with_capacity(saved.len());
    for (id, body) in saved.iter().enumerate() {
        let entry = bodies::load(body, saved.len(), &stored, &mut state);
        entries.push(entry.map_err(|error| error.within(format_args!("bodies[{id}]")))?);
    }
    drop(saved);
    for (id, entry) in (0..).zip(&entries).filter(|(_, entry)| !entry.motions.is_empty() && entry.removed.is_none()) {
        state.motions.insert(id, MotionTerm::list(id, &entry.motions, state.step, contents.epoch, settings.dt));
    }
    contacts::load(std::mem::take(&mut contents.contacts), &settings, &mut state)?;
    Ok((settings, state, Handles::restore(entries, std::mem::take(&mut contents.next_ordinals))))
}
