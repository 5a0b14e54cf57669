//! Saving a world in memory and going back to it, for rollback.

use std::collections::HashMap;
use std::sync::Arc;

use glam::DVec3;

use super::characters::Characters;
use super::events::retire;
use super::handles::Handles;
use super::joint_graph::JointGraph;
use super::tickets::expect_reply;
use super::{Ticket, World};
use crate::layout::State;
use crate::model::{Event, Result, Settings};
use crate::simulation::{Read, Reply};

/// A world as it was, from [`World::checkpoint`]. A clone is cheap.
#[derive(Clone)]
pub struct Checkpoint(Arc<Saved>);

pub(super) struct Saved {
    pub state: State,
    pub settings: Settings,
    pub handles: Handles,
    pub joints: JointGraph,
    pub inserted: HashMap<u32, DVec3>,
    pub events: Vec<Event>,
    pub epoch: (u64, f64),
    pub characters: Characters,
}

impl Checkpoint {
    /// The world's step count when the checkpoint was taken.
    pub fn step_count(&self) -> u64 {
        self.0.state.step
    }
}

impl std::fmt::Debug for Checkpoint {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Checkpoint").field("step_count", &self.step_count()).finish_non_exhaustive()
    }
}

/// Rollback.
impl World {
    /// Keeps the whole world in memory, after waiting for every step. It changes no result, and unlike a
    /// [`snapshot`](Self::snapshot) it encodes nothing.
    #[doc(alias = "rollback")]
    pub fn checkpoint(&mut self) -> Result<Checkpoint> {
        self.read(Self::request_checkpoint)
    }

    /// [`checkpoint`](Self::checkpoint), without waiting. Steps and edits that come after the request do not show in
    /// it.
    pub fn request_checkpoint(&mut self) -> Result<Ticket<Checkpoint>> {
        self.request_copy(|saved| Ok(Checkpoint(Arc::new(saved))))
    }

    /// Asks for a copy of the world as it is now. The answer is what `finish` makes of that.
    pub(super) fn request_copy<T: Send + 'static>(&mut self, finish: fn(Saved) -> Result<T>) -> Result<Ticket<T>> {
        self.end_edit_list()?;
        let (mut handles, mut joints, inserted) = (self.handles.clone(), self.joints.clone(), self.inserted.clone());
        let (settings, epoch) = (self.settings().clone(), self.epoch);
        let characters = self.characters.clone();
        self.request(Read::State, move |world, reply| {
            expect_reply!(Reply::State(state) = reply);
            for (step, event) in world.removals_pending_at_request().filter(|(step, _)| *step <= state.step) {
                retire(&mut handles, &mut joints, *step, event);
            }
            let events = world.events[..world.events.partition_point(|event| event.step() <= state.step)].to_vec();
            finish(Saved { state: *state, settings, handles, joints, inserted, events, epoch, characters })
        })
    }

    /// Puts the world back as it was at a checkpoint, from which it carries on bit for bit. It stays on its device,
    /// compiles nothing again, and does not wait.
    ///
    /// The handles of that time are good again, and those made since are stale. Open tickets are dropped.
    pub fn restore(&mut self, Checkpoint(saved): &Checkpoint) {
        *self = Self {
            handles: saved.handles.clone(),
            joints: saved.joints.clone(),
            inserted: saved.inserted.clone(),
            events: saved.events.clone(),
            epoch: saved.epoch,
            characters: saved.characters.clone(),
            ..Self::around(self.engine.restarted(saved.settings.clone(), saved.state.clone()))
        };
    }
}
