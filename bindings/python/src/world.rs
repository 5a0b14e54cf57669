//! A world: its steps, its events and probes, and its snapshots.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use pyo3::types::PyDict;
use rockfall::{BodyHandle, BodyType, Event, JointHandle, Playback, Result, Scene, SceneSource};
use rockfall_bindings::as_given;

use crate::arrays::{HandleArray, HandleRows, Table, body_array, body_handles};
use crate::errors::Outcome;
use crate::scenes::backend_named;

/// How long `step` goes on before Python may look for Ctrl-C.
const SLICE: Duration = Duration::from_millis(50);

struct Running {
    playback: Playback,
    /// How many of the events that have yet to be taken were looked at for warnings.
    seen_events: usize,
}

#[pyclass(frozen, module = "rockfall._native")]
pub struct World(Mutex<Running>);

impl From<Playback> for World {
    fn from(playback: Playback) -> Self {
        Self(Mutex::new(Running { playback, seen_events: 0 }))
    }
}

impl World {
    /// The lock is taken without the GIL, which the thread that holds it may need.
    fn run<T: Send>(&self, py: Python, work: impl FnOnce(&mut Running) -> Result<T> + Send) -> Outcome<T> {
        Ok(py.detach(|| work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner)))?)
    }

    pub fn playing<T: Send>(&self, py: Python, work: impl FnOnce(&mut Playback) -> Result<T> + Send) -> Outcome<T> {
        self.run(py, |running| work(&mut running.playback))
    }

    pub fn with<T: Send>(&self, py: Python, work: impl FnOnce(&mut rockfall::World) -> Result<T> + Send) -> Outcome<T> {
        self.playing(py, |playback| work(playback.world()))
    }
}

enum Kept {
    World(rockfall::Checkpoint),
    /// A scene's actions and flows are only in a snapshot.
    Snapshot(Vec<u8>),
}

#[pyclass(frozen, module = "rockfall._native")]
pub struct Checkpoint(Kept);

/// The fields that any kind of event has.
#[derive(Default)]
struct EventRow {
    kind: &'static str,
    bodies: [Option<BodyHandle>; 2],
    joint: Option<JointHandle>,
    impulse: f32,
    position: [f64; 3],
    normal: [f32; 3],
}

fn row_of(event: &Event) -> EventRow {
    let of = |kind, a, b| EventRow { kind, bodies: [Some(a), b], ..EventRow::default() };
    match *event {
        Event::ContactBegan { a, b, impulse, position, normal, .. } => {
            EventRow { impulse, position: position.into(), normal: normal.into(), ..of("contact_began", a, Some(b)) }
        }
        Event::ContactEnded { a, b, .. } => of("contact_ended", a, Some(b)),
        Event::SensorEntered { sensor, body, .. } => of("sensor_entered", sensor, Some(body)),
        Event::SensorLeft { sensor, body, .. } => of("sensor_left", sensor, Some(body)),
        Event::LeftBounds { body, .. } => of("left_bounds", body, None),
        Event::LeftRange { body, .. } => of("left_range", body, None),
        Event::Diverged { body, .. } => of("diverged", body, None),
        Event::OutOfSubsteps { body, .. } => of("out_of_substeps", body, None),
        Event::JointBroke { joint, a, b, .. } => EventRow { joint: Some(joint), ..of("joint_broke", a, Some(b)) },
        _ => EventRow { kind: "other", ..EventRow::default() },
    }
}

#[pymethods]
impl World {
    #[staticmethod]
    fn load(py: Python, path: PathBuf, backend: &str) -> Outcome<Self> {
        Ok(py.detach(|| Playback::load(path, backend_named(backend)?))?.into())
    }

    #[staticmethod]
    fn from_snapshot(py: Python, bytes: &[u8], backend: &str) -> Outcome<Self> {
        Ok(py.detach(|| Playback::from_snapshot(bytes, backend_named(backend)?))?.into())
    }

    fn save(&self, py: Python, path: PathBuf) -> Outcome<()> {
        self.playing(py, |playback| playback.save(path))
    }

    fn snapshot(&self, py: Python) -> Outcome<Vec<u8>> {
        self.playing(py, Playback::snapshot)
    }

    fn checkpoint(&self, py: Python) -> Outcome<Checkpoint> {
        let keep = |playback: &mut Playback| match playback.is_scripted() {
            true => playback.snapshot().map(Kept::Snapshot),
            false => playback.world().checkpoint().map(Kept::World),
        };
        self.playing(py, keep).map(Checkpoint)
    }

    fn restore(&self, py: Python, checkpoint: &Checkpoint, backend: &str) -> Outcome<()> {
        self.run(py, |running| {
            match &checkpoint.0 {
                Kept::World(world) => running.playback.world().restore(world),
                Kept::Snapshot(bytes) => running.playback = Playback::from_snapshot(bytes, backend_named(backend)?)?,
            }
            running.playback.world().peek_events().map(|events| running.seen_events = events.len())
        })
    }

    /// Takes up to this many steps, for about one slice of time. Returns how many it took.
    fn step(&self, py: Python, most: u64) -> Outcome<u64> {
        self.playing(py, |playback| {
            let (start, mut taken) = (Instant::now(), 0);
            while taken < most && (taken == 0 || start.elapsed() < SLICE) {
                playback.step()?;
                taken += 1;
            }
            Ok(taken)
        })
    }

    /// What to tell the user of the events that have come since the last call. They stay to be taken.
    fn warnings(&self, py: Python) -> Outcome<Vec<String>> {
        self.run(py, |Running { playback, seen_events }| {
            let events = playback.world().peek_events()?;
            let new = events.get(std::mem::replace(seen_events, events.len())..).unwrap_or_default().to_vec();
            Ok(new.iter().filter_map(|event| playback.warning(event)).collect())
        })
    }

    fn finish(&self, py: Python) -> Outcome<()> {
        self.with(py, |world| world.prepare().and_then(|()| world.finish()))
    }

    fn steps_lasting(&self, py: Python, seconds: f64) -> Outcome<u64> {
        self.with(py, |world| world.settings().steps_lasting(seconds))
    }

    fn clock(&self, py: Python) -> Outcome<(u64, f64)> {
        self.with(py, |world| Ok((world.step_count(), world.time())))
    }

    fn adapter(&self, py: Python) -> Outcome<Option<String>> {
        self.with(py, |world| Ok(world.adapter()))
    }

    fn state_hash(&self, py: Python) -> Outcome<u64> {
        self.with(py, rockfall::World::state_hash)
    }

    /// The text of a scene file that has the settings alone.
    fn settings(&self, py: Python) -> Outcome<Vec<u8>> {
        let (scene, mut text) = (self.with(py, |world| Ok(Scene::new(world.settings().clone())))?, Vec::new());
        scene.write(&mut text).map_err(PyErr::from)?;
        Ok(text)
    }

    /// Each change is `KEY=VALUE`.
    fn change_settings(&self, py: Python, changes: Vec<String>) -> Outcome<()> {
        let mut source = SceneSource::default();
        source.settings = changes;
        self.with(py, |world| {
            let changed = source.applied_to(world.settings());
            world.set_settings(changed.map_err(as_given("--set settings")).map_err(as_given("--set"))?)
        })
    }

    fn named<'py>(&self, py: Python<'py>, name: &str) -> Outcome<HandleArray<'py>> {
        Ok(body_array(py, &self.playing(py, |playback| Ok(playback.named(name)))?)?)
    }

    fn statistics<'py>(&self, py: Python<'py>) -> Outcome<Bound<'py, PyDict>> {
        let (own, all) = (self.with(py, rockfall::World::statistics)?, PyDict::new(py));
        let counts = [("pairs", own.pairs), ("contacts", own.contacts), ("asleep", own.asleep)];
        counts.into_iter().try_for_each(|(name, count)| all.set_item(name, count))?;
        all.set_item("most_substeps", own.most_substeps)?;
        let measures = [
            ("mean_substeps", own.mean_substeps.into()),
            ("peak_force", own.peak_force.into()),
            ("max_penetration", own.max_penetration.into()),
            ("kinetic_energy", own.kinetic_energy),
            ("rms_speed", own.rms_speed),
            ("residual", own.residual.into()),
        ];
        measures.into_iter().try_for_each(|(name, value): (_, f64)| all.set_item(name, value))?;
        Ok(all)
    }

    /// Returns each event's kind, and the other columns.
    fn take_events<'py>(&self, py: Python<'py>) -> Outcome<(Vec<&'static str>, Bound<'py, PyDict>)> {
        let events =
            self.run(py, |running| running.playback.world().take_events().inspect(|_| running.seen_events = 0))?;
        let rows = Vec::from_iter(events.iter().map(|event| (event.step(), row_of(event))));
        let end = |row: &EventRow, end: usize| row.bodies[end].map_or([0; 3], BodyHandle::to_bits);
        let table = Table::new(py, &rows)
            .scalars("steps", |&(step, _)| step as i64)?
            .vectors("a", |(_, row)| end(row, 0))?
            .vectors("b", |(_, row)| end(row, 1))?
            .vectors("joints", |(_, row)| row.joint.map_or([0; 3], JointHandle::to_bits))?
            .scalars("impulses", |(_, row)| row.impulse)?
            .vectors("positions", |(_, row)| row.position)?
            .vectors("normals", |(_, row)| row.normal)?;
        Ok((rows.iter().map(|(_, row)| row.kind).collect(), table.finish()?))
    }

    /// Returns the headings, and the rows with their step and their time first.
    fn take_probe_rows(&self, py: Python) -> Outcome<(Vec<String>, Vec<Vec<f64>>)> {
        self.playing(py, |playback| {
            let rows = playback.take_probe_rows().into_iter().map(|row| [vec![row.step as f64, row.time], row.values]);
            Ok((playback.probe_columns(), rows.map(|parts| parts.concat()).collect()))
        })
    }

    fn add_force_sensors(&self, py: Python, walls: HandleRows) -> Outcome<()> {
        let walls = body_handles(&walls)?;
        self.with(py, |world| {
            // One that is refused goes first, so that the others are not changed.
            let is_refused = |&wall: &BodyHandle| !world.body_type(wall).is_ok_and(|own| own != BodyType::Dynamic);
            let refused = walls.iter().copied().find(is_refused);
            refused.into_iter().chain(walls).try_for_each(|wall| world.add_force_sensor(wall))
        })
    }

    fn wall_impulses<'py>(&self, py: Python<'py>, walls: HandleRows) -> Outcome<Bound<'py, PyDict>> {
        let walls = body_handles(&walls)?;
        let impulses: Vec<_> = self.with(py, |world| walls.iter().map(|&wall| world.wall_impulse(wall)).collect())?;
        let table = Table::new(py, &impulses).vectors("linear", |own| own.linear.to_array())?;
        table.vectors("angular", |own| own.angular.to_array())?.finish()
    }

    /// The rows of one wall follow those of the one before.
    fn triangle_loads<'py>(&self, py: Python<'py>, walls: HandleRows) -> Outcome<Bound<'py, PyDict>> {
        let walls = body_handles(&walls)?;
        let loads: Vec<_> = self.with(py, |world| walls.iter().map(|&wall| world.triangle_loads(wall)).collect())?;
        Table::new(py, &loads.concat())
            .scalars("areas", |load| load.area)?
            .scalars("normal_impulses", |load| load.normal_impulse)?
            .vectors("shear_impulses", |load| load.shear_impulse.to_array())?
            .scalars("worn_volumes", |load| load.worn_volume)?
            .finish()
    }

    fn bulk_state(&self, py: Python, low: [f64; 3], high: [f64; 3]) -> Outcome<(usize, [[f64; 3]; 3], f64, f64)> {
        let state = self.with(py, |world| rockfall::Region::between(low, high).bulk_state(world))?;
        Ok((state.bodies, state.stress.to_cols_array_2d(), state.solid_fraction, state.coordination))
    }
}
