//! Which ids are in use, and by which handles.

use std::collections::VecDeque;
use std::num::NonZeroU64;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::model::{BodyHandle, BodyType, Error, MAX_BODIES, Result};

/// Shared by all worlds, so that a handle from one is stale in every other.
static GENERATIONS: AtomicU64 = AtomicU64::new(0);

/// What the host needs in order to check an edit without asking the device.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    generation: NonZeroU64,
    pub body_type: BodyType,
    pub inverse_mass: f32,
}

#[derive(Default)]
pub(super) struct Handles {
    entries: Vec<Option<Entry>>,
    /// Ids, with the step count at their removal. One is free once a step has cleared its contacts away.
    retired: VecDeque<(u32, u64)>,
}

impl Handles {
    pub fn insert(&mut self, body_type: BodyType, inverse_mass: f32, step: u64) -> Result<BodyHandle> {
        let id = match self.retired.front() {
            Some(&(id, removed)) if removed < step => {
                self.retired.pop_front();
                id
            }
            _ if self.entries.len() == MAX_BODIES => {
                return Err(Error::invalid("bodies", format!("a world holds {MAX_BODIES} at most")));
            }
            _ => {
                self.entries.push(None);
                self.entries.len() as u32 - 1
            }
        };
        let generation = NonZeroU64::MIN.saturating_add(GENERATIONS.fetch_add(1, Ordering::Relaxed));
        self.entries[id as usize] = Some(Entry { generation, body_type, inverse_mass });
        Ok(BodyHandle { id, generation })
    }

    pub fn remove(&mut self, handle: BodyHandle, step: u64) -> Result<()> {
        self.get(handle)?;
        self.entries[handle.id as usize] = None;
        self.retired.push_back((handle.id, step));
        Ok(())
    }

    pub fn get(&self, handle: BodyHandle) -> Result<Entry> {
        self.entry(handle.id).filter(|entry| entry.generation == handle.generation).ok_or(Error::StaleHandle)
    }

    pub fn of_id(&self, id: u32) -> Option<BodyHandle> {
        self.entry(id).map(|entry| BodyHandle { id, generation: entry.generation })
    }

    fn entry(&self, id: u32) -> Option<Entry> {
        *self.entries.get(id as usize)?
    }
}
