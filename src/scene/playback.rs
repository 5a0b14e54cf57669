use std::collections::VecDeque;
use std::path::Path;

use super::Scene;
use super::action::{Action, Effect, TimedAction};
use super::clock::has_reached;
use crate::gpu::Device;
use crate::model::{BodyHandle, BodyState, Error, JointHandle, Result};
use crate::world::snapshot::{nonsense, version_1 as saved};
use crate::world::{Backend, World};

/// A scene in progress: its world, and the actions still to come.
#[derive(Debug)]
pub struct Playback {
    world: World,
    handles: Vec<BodyHandle>,
    joints: Vec<JointHandle>,
    actions: VecDeque<Action>,
    timed_actions: VecDeque<TimedAction>,
}

impl Playback {
    pub(crate) fn new(scene: Scene, device: Option<Device>) -> Result<Self> {
        let mut world = World::on_device(scene.settings, device)?;
        let handles = world.insert_all(scene.bodies)?;
        let joints = scene.joints.into_iter().map(|([a, b], joint)| world.insert_joint(handles[a], handles[b], joint));
        let joints = joints.collect::<Result<_>>()?;
        Ok(Self { world, handles, joints, actions: scene.actions.into(), timed_actions: scene.timed_actions.into() })
    }

    /// Writes a [snapshot](World::save) that has the actions still to come as well.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let effect = |effect: Effect| match effect {
            Effect::Impulse(impulse) => saved::Effect::Impulse(impulse),
            Effect::SetVelocity(velocity) => saved::Effect::SetVelocity(velocity),
            Effect::Remove => saved::Effect::Remove,
        };
        let script = saved::Script {
            bodies: self.handles.iter().map(|&handle| handle.into()).collect(),
            joints: self.joints.iter().map(|&handle| handle.into()).collect(),
            actions: self
                .actions
                .iter()
                .map(|action| (action.step, action.body as u32, effect(action.effect)))
                .collect(),
            timed_actions: self
                .timed_actions
                .iter()
                .map(|action| (action.time, action.body as u32, effect(action.effect)))
                .collect(),
        };
        self.world.save_with(path.as_ref(), Some(script))
    }

    /// Opens a [snapshot](World::load). One of a bare world has no actions, and all its bodies and joints are the
    /// scene's.
    pub fn load(path: impl AsRef<Path>, backend: Backend) -> Result<Self> {
        Self::load_with(path.as_ref(), || backend.open())
    }

    pub(crate) fn load_with(path: &Path, device: impl FnOnce() -> Result<Option<Device>>) -> Result<Self> {
        let (world, script) = World::load_with(path, device)?;
        let Some(script) = script else {
            return Ok(Self {
                handles: world.bodies(),
                joints: world.joints(),
                world,
                actions: VecDeque::new(),
                timed_actions: VecDeque::new(),
            });
        };
        let action = |body: u32, effect: saved::Effect| {
            let effect = match effect {
                saved::Effect::Impulse(impulse) => Effect::Impulse(impulse),
                saved::Effect::SetVelocity(velocity) => Effect::SetVelocity(velocity),
                saved::Effect::Remove => Effect::Remove,
            };
            let missing = || nonsense(path, Error::invalid("actions", format!("there is no body {body}")));
            script.bodies.get(body as usize).map(|_| (body as usize, effect)).ok_or_else(missing)
        };
        let actions = script
            .actions
            .iter()
            .map(|&(step, body, effect)| action(body, effect).map(|(body, effect)| Action { step, body, effect }));
        let timed = script
            .timed_actions
            .iter()
            .map(|&(time, body, effect)| action(body, effect).map(|(body, effect)| TimedAction { time, body, effect }));
        let (actions, timed_actions) = (actions.collect::<Result<_>>()?, timed.collect::<Result<_>>()?);
        let joints = script.joints.into_iter().map(Into::into).collect();
        Ok(Self { world, handles: script.bodies.into_iter().map(Into::into).collect(), joints, actions, timed_actions })
    }

    /// The world, to read or to edit.
    pub fn world(&mut self) -> &mut World {
        &mut self.world
    }

    /// The scene's bodies, in the file's order, with each `repeat` expanded.
    pub fn handles(&self) -> &[BodyHandle] {
        &self.handles
    }

    /// The scene's joints, in the file's order.
    pub fn joints(&self) -> &[JointHandle] {
        &self.joints
    }

    /// Applies the actions that are due, and advances the world by one step. An action on a body that is gone, as one
    /// that left the bounds is, does nothing.
    pub fn step(&mut self) -> Result<()> {
        self.apply_actions()?;
        self.world.step()
    }

    /// Reads the scene's bodies, in the order of [`handles`](Self::handles). A removed one is `None`.
    pub fn states(&mut self) -> Result<Vec<Option<BodyState>>> {
        self.world.finish()?;
        let live: Vec<BodyHandle> = self.handles.iter().copied().filter(|&body| self.world.contains(body)).collect();
        let mut states = self.world.states_of(live)?.into_iter();
        Ok(self.handles.iter().map(|&body| self.world.contains(body).then(|| states.next()).flatten()).collect())
    }

    pub(crate) fn apply_actions(&mut self) -> Result<(), Error> {
        while let Some(action) = self.actions.pop_front_if(|action| action.step <= self.world.step_count()) {
            action.effect.apply(&mut self.world, self.handles[action.body])?;
        }
        while let Some(action) = self.timed_actions.pop_front_if(|action| has_reached(&self.world, action.time)) {
            action.effect.apply(&mut self.world, self.handles[action.body])?;
        }
        Ok(())
    }
}
