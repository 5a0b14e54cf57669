use std::collections::VecDeque;

use super::Scene;
use super::action::Action;
use crate::gpu::Device;
use crate::model::{BodyHandle, BodyState, Error, Result};
use crate::world::World;

/// A scene in progress: its world, and the actions still to come.
#[derive(Debug)]
pub struct Playback {
    world: World,
    handles: Vec<BodyHandle>,
    actions: VecDeque<Action>,
}

impl Playback {
    pub(crate) fn new(scene: Scene, device: Option<Device>) -> Result<Self> {
        let mut world = World::on_device(scene.settings, device)?;
        let handles = scene.bodies.into_iter().map(|body| world.insert(body)).collect::<Result<_>>()?;
        Ok(Self { world, handles, actions: scene.actions.into() })
    }

    /// The world, to read or to edit.
    pub fn world(&mut self) -> &mut World {
        &mut self.world
    }

    /// The scene's bodies, in the file's order, with each `repeat` expanded.
    pub fn handles(&self) -> &[BodyHandle] {
        &self.handles
    }

    /// Applies the actions that are due, and advances the world by one step.
    pub fn step(&mut self) -> Result<()> {
        self.apply_actions()?;
        self.world.step()
    }

    /// Reads the scene's bodies, in the order of [`handles`](Self::handles). A removed one is `None`.
    pub fn states(&mut self) -> Result<Vec<Option<BodyState>>> {
        // The scene's bodies were the first in the world, so their places are their ids.
        let mut states = vec![None; self.handles.len()];
        for (handle, state) in self.world.states()? {
            if self.handles.get(handle.id as usize) == Some(&handle) {
                states[handle.id as usize] = Some(state);
            }
        }
        Ok(states)
    }

    pub(crate) fn apply_actions(&mut self) -> Result<(), Error> {
        while let Some(action) = self.actions.front().copied().filter(|action| action.step <= self.world.step_count()) {
            self.actions.pop_front();
            action.apply(&mut self.world, self.handles[action.body])?;
        }
        Ok(())
    }
}
