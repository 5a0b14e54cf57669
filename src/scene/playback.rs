//! Runs a scene: steps its world, applies its actions, and updates its emitters, sinks and probes.

use std::collections::{HashMap, VecDeque};
use std::path::Path;

use super::Scene;
use super::action::{Action, Effect, TimedAction};
use super::clock::{MAX_TIME, has_reached};
use super::file::read_flows;
use super::flow::{FlowState, ProbeRow, Shortfall};
use crate::gpu::{Device, block_on};
use crate::minimal::{FLOWS, IS_MINIMAL, lacks};
use crate::model::{Body, BodyHandle, BodyState, Error, Event, JointHandle, Result, check_within};
use crate::world::snapshot::{IN_MEMORY, corrupt, format as saved};
use crate::world::{Backend, World};

/// A scene in progress: its world, the actions still to come, and its emitters and sinks.
#[derive(Debug)]
pub struct Playback {
    world: World,
    handles: Vec<BodyHandle>,
    /// For each name, the indices of its bodies in `handles`.
    names: HashMap<String, Vec<usize>>,
    joints: Vec<JointHandle>,
    actions: VecDeque<Action>,
    timed_actions: VecDeque<TimedAction>,
    flows: Option<FlowState>,
}

/// A world with no actions and no flows. All its bodies and joints are the scene's.
impl From<World> for Playback {
    fn from(world: World) -> Self {
        let (names, actions, timed_actions, flows) = Default::default();
        Self { handles: world.bodies(), joints: world.joints(), world, names, actions, timed_actions, flows }
    }
}

impl Playback {
    pub(super) fn new(scene: Scene, device: Option<Device>) -> Result<Self> {
        let mut world = World::on_device(scene.settings, device)?;
        let described = (!scene.flows.is_empty()).then(|| scene.bodies.clone());
        let handles = world.insert_all(scene.bodies)?;
        let joints = scene.joints.into_iter().map(|([a, b], joint)| world.insert_joint(handles[a], handles[b], joint));
        let joints = joints.collect::<Result<Vec<_>>>()?;
        for (joint, (driver, gear)) in scene.gears {
            world.follow(joints[joint], joints[driver], gear.ratio, gear.offset)?;
        }
        let flows = match described {
            Some(bodies) if !IS_MINIMAL => Some(FlowState::start(*scene.flows, &mut world, &bodies, &handles)?),
            _ => None,
        };
        let (actions, timed_actions) = (scene.actions.into(), scene.timed_actions.into());
        Ok(Self { world, handles, names: scene.labels.names, joints, actions, timed_actions, flows })
    }

    /// Writes a [snapshot](World::save) that also has the names, the actions still to come, the emitters, the sinks
    /// and the probes.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let playback_state = block_on(self.playback_state())?;
        self.world.save_with(path.as_ref(), Some(playback_state))
    }

    /// The bytes that [`save`](Self::save) would write.
    pub fn snapshot(&mut self) -> Result<Vec<u8>> {
        block_on(self.snapshot_async())
    }

    /// [`snapshot`](Self::snapshot), [for a browser](World#in-a-browser).
    pub async fn snapshot_async(&mut self) -> Result<Vec<u8>> {
        let playback_state = self.playback_state().await?;
        self.world.snapshot_with(Some(playback_state)).await
    }

    async fn playback_state(&mut self) -> Result<saved::PlaybackState> {
        self.world.finish_async().await?;
        let by_step = self.actions.iter().map(|action| (action.step, action.body as u32, action.effect.into()));
        let by_time = self.timed_actions.iter().map(|action| (action.time, action.body as u32, action.effect.into()));
        Ok(saved::PlaybackState {
            bodies: self.handles.iter().map(|&handle| handle.into()).collect(),
            joints: self.joints.iter().map(|&handle| handle.into()).collect(),
            names: self.names.clone().into_iter().collect(),
            actions: by_step.collect(),
            timed_actions: by_time.collect(),
            flows: if IS_MINIMAL { None } else { self.flows.as_ref().map(|flows| flows.save(&self.world)) },
        })
    }

    /// Opens a [snapshot](World::load). One of a bare world has no actions, and all its bodies and joints are the
    /// scene's.
    pub fn load(path: impl AsRef<Path>, backend: Backend) -> Result<Self> {
        Self::resume(World::load_with(path.as_ref(), || backend.open())?, path.as_ref())
    }

    /// Opens the bytes of a snapshot, as [`load`](Self::load) opens a file.
    pub fn from_snapshot(bytes: &[u8], backend: Backend) -> Result<Self> {
        Self::resume(World::from_snapshot_with(bytes, || backend.open())?, Path::new(IN_MEMORY))
    }

    fn resume((world, playback_state): (World, Option<saved::PlaybackState>), path: &Path) -> Result<Self> {
        if IS_MINIMAL && playback_state.as_ref().is_some_and(|own| own.flows.is_some()) {
            return Err(Error::Snapshot { path: path.into(), problem: lacks(FLOWS) });
        }
        let mut playback = Self::from(world);
        playback_state
            .map_or(Ok(()), |playback_state| playback.restore(playback_state))
            .map_err(|error| corrupt(path, error))?;
        if !IS_MINIMAL && let Some(flows) = &playback.flows {
            flows.reserve(&mut playback.world)?;
        }
        Ok(playback)
    }

    fn restore(&mut self, playback_state: saved::PlaybackState) -> Result<()> {
        self.handles = playback_state.bodies.into_iter().map(Into::into).collect();
        self.joints = playback_state.joints.into_iter().map(Into::into).collect();
        if playback_state.names.values().flatten().any(|&place| place >= self.handles.len()) {
            return Err(Error::invalid("names", "one belongs to no body"));
        }
        self.names = playback_state.names.into_iter().collect();
        let index = |body: u32| {
            let missing = || Error::invalid("actions", format!("there is no body {body}"));
            Some(body as usize).filter(|&index| index < self.handles.len()).ok_or_else(missing)
        };
        for (step, body, effect) in playback_state.actions {
            self.actions.push_back(Action { step, body: index(body)?, effect: effect.into() });
        }
        for (time, body, effect) in playback_state.timed_actions {
            check_within("actions (a time)", time, 0.0..=MAX_TIME)?;
            self.timed_actions.push_back(TimedAction { time, body: index(body)?, effect: effect.into() });
        }
        if !IS_MINIMAL && let Some(saved) = playback_state.flows {
            // A version 1 snapshot has its flows as the text of a scene file.
            let flows = saved.scene_file.as_deref().map_or_else(|| Ok((&saved.description).into()), read_flows)?;
            self.flows = Some(FlowState::load(flows, saved, &self.world, &self.handles)?);
        }
        Ok(())
    }

    /// The world, to read or to edit.
    pub fn world(&mut self) -> &mut World {
        &mut self.world
    }

    /// The scene's bodies, in the file's order, with each `repeat` expanded.
    pub fn handles(&self) -> &[BodyHandle] {
        &self.handles
    }

    /// The bodies that the scene gave this name, in the same order.
    pub fn named(&self, name: &str) -> Vec<BodyHandle> {
        self.names.get(name).into_iter().flatten().map(|&place| self.handles[place]).collect()
    }

    /// The names that the scene gave its bodies, in no order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.keys().map(String::as_str)
    }

    /// The scene's joints, in the file's order.
    pub fn joints(&self) -> &[JointHandle] {
        &self.joints
    }

    /// Applies the actions that are due, advances the world by one step, and updates the emitters and sinks if that is
    /// due. An action on a body that is gone, as one that left the bounds is, does nothing.
    pub fn step(&mut self) -> Result<()> {
        self.step_with(World::step)
    }

    /// [`step`](Self::step), with a function of your own that takes the world's one step, such as
    /// [`Comparison::step`](crate::Comparison::step).
    pub fn step_with(&mut self, step: impl FnOnce(&mut World) -> Result<()>) -> Result<()> {
        block_on(self.apply_actions())?;
        step(&mut self.world)?;
        block_on(self.update_flows())
    }

    /// [`step`](Self::step), [for a browser](World#in-a-browser).
    pub async fn step_async(&mut self) -> Result<()> {
        self.apply_actions().await?;
        self.world.step_async().await?;
        self.update_flows().await
    }

    async fn update_flows(&mut self) -> Result<()> {
        match &mut self.flows {
            Some(flows) if !IS_MINIMAL => flows.update_if_due(&mut self.world).await,
            _ => Ok(()),
        }
    }

    /// Reads the scene's bodies, in the order of [`handles`](Self::handles). A removed one is `None`.
    ///
    /// Emitted bodies follow them. Each keeps its place for as long as it exists, and a new one takes the first of
    /// those places that is free.
    pub fn states(&mut self) -> Result<Vec<Option<BodyState>>> {
        self.world.finish()?;
        let places =
            self.handles.iter().copied().map(Some).chain(self.flows.iter().flat_map(FlowState::emitted_handles));
        let live = Vec::from_iter(places.map(|body| body.filter(|&body| self.world.contains(body))));
        let mut states = self.world.states_of(Vec::from_iter(live.iter().flatten().copied()))?.into_iter();
        Ok(live.into_iter().map(|body| body.and_then(|_| states.next())).collect())
    }

    /// What to tell the user of an event, if anything, with the body's name if the scene gave it one.
    pub fn warning(&self, event: &Event) -> Option<String> {
        event.warning(|body| {
            let is_among = |places: &[usize]| places.iter().any(|&place| self.handles[place] == body);
            self.names.iter().find(|(_, places)| is_among(places)).map(|(name, _)| name.as_str())
        })
    }

    /// Whether it has actions to come, emitters, sinks or probes. A [checkpoint](World::checkpoint) of its world leaves
    /// those out, so only a [snapshot](Self::snapshot) can then take it back.
    pub fn is_scripted(&self) -> bool {
        !self.actions.is_empty() || !self.timed_actions.is_empty() || self.flows.is_some()
    }

    /// Whether the next step begins with an action.
    pub fn has_actions_due(&self) -> bool {
        self.actions.front().is_some_and(|action| action.step <= self.world.step_count())
            || self.timed_actions.front().is_some_and(|action| has_reached(&self.world, action.time))
    }

    async fn apply_actions(&mut self) -> Result<()> {
        while let Some(action) = self.actions.pop_front_if(|action| action.step <= self.world.step_count()) {
            self.apply(action.body, action.effect).await?;
        }
        while let Some(action) = self.timed_actions.pop_front_if(|action| has_reached(&self.world, action.time)) {
            self.apply(action.body, action.effect).await?;
        }
        Ok(())
    }

    async fn apply(&mut self, body: usize, effect: Effect) -> Result<()> {
        if !IS_MINIMAL && let Some(flows) = self.flows.as_mut().filter(|_| effect == Effect::Remove) {
            flows.before_removing(&mut self.world, body).await?;
        }
        effect.apply(&mut self.world, self.handles[body])
    }
}

/// Emitters, sinks and probes.
impl Playback {
    /// The emitted bodies that exist, each as its emitter describes one of its size, with no pose of its own.
    pub fn emitted(&self) -> impl Iterator<Item = (BodyHandle, Body)> {
        self.flows.iter().flat_map(FlowState::emitted).flatten().filter(|(body, _)| self.world.contains(*body))
    }

    /// The emitters that are behind, for lack of room in their regions.
    pub fn shortfalls(&self) -> Vec<Shortfall> {
        self.flows.iter().flat_map(|flows| flows.shortfalls(&self.world)).collect()
    }

    /// The names of the values in a [`ProbeRow`], such as `outlet.mass_flow`.
    pub fn probe_columns(&self) -> Vec<String> {
        self.flows.iter().flat_map(FlowState::columns).collect()
    }

    /// Takes the rows of the intervals that have ended. It does not wait for anything. Like events, rows are kept until
    /// they are taken, in a snapshot too.
    pub fn take_probe_rows(&mut self) -> Vec<ProbeRow> {
        self.flows.as_mut().map(|flows| std::mem::take(&mut flows.rows)).unwrap_or_default()
    }

    /// The time at which the probes' last whole interval ended, in seconds.
    pub fn last_probe_time(&self) -> f64 {
        self.flows.as_ref().map_or(0.0, FlowState::last_row_time)
    }

    /// The row of the interval so far, unless it has only just begun. Reading it does not end the interval.
    pub fn partial_probe_row(&mut self) -> Result<Option<ProbeRow>> {
        self.flows.as_ref().map_or(Ok(None), |flows| block_on(flows.partial_row(&mut self.world)))
    }
}
