//! A world: its steps, its events and its snapshots. The package's TypeScript makes one call at a time.

mod bodies;
mod joints;
mod numbers;
mod queries;
mod tables;

use js_sys::{Array, Object};
use rockfall::{BodyHandle, Event, JointHandle, Playback, SceneSource};
use wasm_bindgen::prelude::*;

use crate::engine::{Gpu, Scene};
use crate::errors::Outcome;
use numbers::Numbers;
use tables::Table;

/// Where worlds run.
#[wasm_bindgen]
pub struct Backend(rockfall::Backend);

#[wasm_bindgen]
impl Backend {
    pub fn cpu() -> Self {
        Self(rockfall::Backend::Cpu)
    }

    pub fn on(gpu: &Gpu) -> Self {
        Self(rockfall::Backend::Shared(gpu.device.clone()))
    }

    pub fn start(&self, scene: Scene) -> Outcome<World> {
        Ok(scene.scene.start(self.0.clone())?.into())
    }

    pub fn resume(&self, snapshot: &[u8]) -> Outcome<World> {
        Ok(Playback::from_snapshot(snapshot, self.0.clone())?.into())
    }
}

#[wasm_bindgen]
pub struct World {
    playback: Playback,
    bodies: Numbers<BodyHandle>,
    joints: Numbers<JointHandle>,
}

impl From<Playback> for World {
    fn from(mut playback: Playback) -> Self {
        let (bodies, joints) = (playback.world().bodies(), playback.world().joints());
        let bodies = Numbers::new(playback.handles().iter().copied().chain(bodies));
        Self { bodies, joints: Numbers::new(playback.joints().iter().copied().chain(joints)), playback }
    }
}

impl World {
    /// The world with all its steps finished, on which no edit has to wait.
    async fn finished(&mut self) -> rockfall::Result<&mut rockfall::World> {
        let world = self.playback.world();
        world.finish_async().await?;
        // An event that has yet to be taken may name a body that has gone.
        if world.peek_events()?.is_empty() {
            self.bodies.prune(world.body_count(), |body| world.contains(body));
            self.joints.prune(world.body_count(), |joint| world.contains_joint(joint));
        }
        Ok(world)
    }

    fn object_of(&mut self, event: &Event) -> Object {
        let mut of = |kind: &str, bodies: &[(&str, BodyHandle)]| {
            let table = Table::new(&[()]).with("type", kind).with("step", event.step() as f64);
            bodies.iter().fold(table, |table, &(key, body)| table.with(key, self.bodies.of(body)))
        };
        let list = |values: [f64; 3]| Array::from_iter(values.map(JsValue::from));
        match *event {
            Event::ContactBegan { a, b, impulse, position, normal, .. } => of("contactBegan", &[("a", a), ("b", b)])
                .with("impulse", impulse)
                .with("position", list(position.into()))
                .with("normal", list(normal.as_dvec3().into())),
            Event::ContactEnded { a, b, .. } => of("contactEnded", &[("a", a), ("b", b)]),
            Event::SensorEntered { sensor, body, .. } => of("sensorEntered", &[("sensor", sensor), ("body", body)]),
            Event::SensorLeft { sensor, body, .. } => of("sensorLeft", &[("sensor", sensor), ("body", body)]),
            Event::LeftBounds { body, .. } => of("leftBounds", &[("body", body)]),
            Event::LeftRange { body, .. } => of("leftRange", &[("body", body)]),
            Event::Diverged { body, .. } => of("diverged", &[("body", body)]),
            Event::OutOfSubsteps { body, .. } => of("outOfSubsteps", &[("body", body)]),
            Event::JointBroke { joint, a, b, .. } => {
                of("jointBroke", &[("a", a), ("b", b)]).with("joint", self.joints.of(joint))
            }
            _ => of("other", &[]),
        }
        .finish()
    }
}

#[wasm_bindgen]
impl World {
    pub async fn prepare(&mut self) -> Outcome<()> {
        Ok(self.playback.world().read_async(rockfall::World::request_prepare).await?)
    }

    pub async fn step(&mut self, steps: u32) -> Outcome<()> {
        for _ in 0..steps {
            self.playback.step_async().await?;
        }
        Ok(())
    }

    /// The step count, the time and the length of a step.
    pub fn clock(&mut self) -> Vec<f64> {
        let world = self.playback.world();
        vec![world.step_count() as f64, world.time(), world.settings().dt]
    }

    /// Each change is `KEY=VALUE`.
    pub async fn change_settings(&mut self, changes: Vec<String>) -> Outcome<()> {
        let (mut source, world) = (SceneSource::default(), self.finished().await?);
        source.settings = changes;
        Ok(world.set_settings(source.applied_to(world.settings()).map_err(crate::engine::without_flags)?)?)
    }

    pub async fn take_events(&mut self) -> Outcome<Vec<Object>> {
        let events = self.finished().await?.poll_events()?;
        Ok(events.iter().map(|event| self.object_of(event)).collect())
    }

    pub fn probe_columns(&self) -> Vec<String> {
        self.playback.probe_columns()
    }

    /// The rows one after the other, each with its time first.
    pub fn take_probe_rows(&mut self) -> Vec<f64> {
        self.playback.take_probe_rows().into_iter().flat_map(|row| [row.time].into_iter().chain(row.values)).collect()
    }

    pub async fn statistics(&mut self) -> Outcome<Object> {
        let own = self.playback.world().read_async(rockfall::World::request_statistics).await?;
        let table = Table::new(&[()]).with("contacts", own.contacts).with("asleep", own.asleep);
        let table = table.with("mostSubsteps", own.most_substeps).with("maxPenetration", own.max_penetration);
        Ok(table.with("peakForce", own.peak_force).with("kineticEnergy", own.kinetic_energy).finish())
    }

    pub async fn state_hash(&mut self) -> Outcome<String> {
        Ok(format!("{:016x}", self.playback.world().read_async(rockfall::World::request_state_hash).await?))
    }

    pub async fn snapshot(&mut self) -> Outcome<Vec<u8>> {
        Ok(self.playback.snapshot_async().await?)
    }
}
