//! The targets of the PD drives. A batch sets tens of thousands in every step, so they are kept apart from the joints'
//! descriptions, which are ten times as large, and travel as `Control`s, at a fraction of an edit's cost.

use std::num::NonZeroU64;

use crate::layout::Control;
use crate::model::{JointHandle, Motor};

/// What a PD drive aims for.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Target {
    pub position: f32,
    pub velocity: f32,
    pub force: f32,
}

impl Target {
    /// `None` for any other motor.
    pub fn of(motor: &Motor) -> Option<Self> {
        let [velocity, force] = motor.feedforward;
        motor.gains.map(|_| Self { position: motor.target.unwrap_or(0.0), velocity, force })
    }

    pub fn given_to(self, drive: Motor) -> Motor {
        Motor { target: Some(self.position), feedforward: [self.velocity, self.force], ..drive }
    }
}

#[derive(Clone, Copy, Default)]
struct Entry {
    /// The joint's, while it is live and has a PD drive.
    generation: Option<NonZeroU64>,
    target: Target,
    is_listed: bool,
}

#[derive(Clone, Default)]
pub(super) struct Targets {
    /// By the joint's id.
    entries: Vec<Entry>,
    /// The ids of those that the back end has yet to hear of.
    changed: Vec<u32>,
}

impl Targets {
    /// Notes a joint's motor, which the back end learns of from an edit. A joint that is removed has none.
    pub fn set_motor(&mut self, joint: JointHandle, motor: Option<Motor>) {
        let target = motor.as_ref().and_then(Target::of);
        if target.is_some() && joint.index() >= self.entries.len() {
            self.entries.resize(joint.index() + 1, Entry::default());
        }
        if let Some(entry) = self.entries.get_mut(joint.index()) {
            (entry.generation, entry.target) = (target.and(Some(joint.generation)), target.unwrap_or_default());
        }
    }

    pub fn get(&self, id: u32) -> Option<Target> {
        self.entries.get(id as usize).and_then(|entry| entry.generation.and(Some(entry.target)))
    }

    /// Returns whether the joint is live and has a PD drive. If not, nothing changes.
    pub fn change(&mut self, joint: JointHandle, change: impl FnOnce(Target) -> Target) -> bool {
        let is_current = |entry: &&mut Entry| entry.generation == Some(joint.generation);
        let Some(entry) = self.entries.get_mut(joint.index()).filter(is_current) else { return false };
        let target = change(entry.target);
        if std::mem::replace(&mut entry.target, target) != target && !std::mem::replace(&mut entry.is_listed, true) {
            self.changed.push(joint.id);
        }
        true
    }

    /// The targets that have changed since the last call.
    pub fn take_controls(&mut self) -> Vec<Control> {
        let mut controls = Vec::with_capacity(self.changed.len());
        controls.extend(self.changed.drain(..).filter_map(|joint| {
            let entry = &mut self.entries[joint as usize];
            entry.is_listed = false;
            let Target { position, velocity, force } = entry.target;
            entry.generation.map(|_| Control { joint, target_position: position, speed: velocity, force })
        }));
        controls
    }
}
