//! Which ids are in use, and by which handles.

use std::collections::BTreeSet;
use std::num::NonZeroU64;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::gpu::MAX_IN_FLIGHT;
use crate::layout::Dynamics;
use crate::model::geometry::{Frame, Geometry, Prepared};
use crate::model::{Body, BodyHandle, BodyType, Error, MAX_BODIES, Result};

/// An id is free this many steps after its removal. By then the host has heard all that the device has to say about
/// the body, however the two are timed, so which id a new body gets never depends on timing.
const REUSE_DELAY: u64 = MAX_IN_FLIGHT as u64 + 1;

/// Shared by all worlds, so that a handle from one is stale in every other.
static GENERATIONS: AtomicU64 = AtomicU64::new(0);

/// What the host needs in order to check an edit without asking the device.
#[derive(Clone)]
pub(super) struct Entry {
    pub generation: NonZeroU64,
    pub tag: u64,
    /// The step count when it went.
    pub removed: Option<u64>,
    pub body_type: BodyType,
    /// The kind.
    pub shape: u32,
    pub geometry: Option<Arc<Geometry>>,
    pub wants_events: bool,
    /// Whatever its type is now.
    pub dynamics: Dynamics,
}

impl Entry {
    /// `None` if the solver's is the user's.
    pub fn frame(&self) -> Option<Frame> {
        self.geometry.as_ref().map(|geometry| geometry.frame)
    }

    fn new(generation: NonZeroU64, tag: u64, body: &Body, shape: Prepared) -> Self {
        Self {
            generation,
            tag,
            removed: None,
            body_type: body.body_type,
            shape: shape.measures.kind,
            geometry: shape.geometry,
            wants_events: body.event_impulse.is_some(),
            dynamics: Dynamics::of(body),
        }
    }
}

#[derive(Default)]
pub(super) struct Handles {
    /// By id. A removed body keeps its entry until the id is used again.
    entries: Vec<Entry>,
    /// The step count at each removal, and the id.
    retired: BTreeSet<(u64, u32)>,
}

impl Handles {
    /// The handles of a saved world stay good in the world that is loaded from it.
    pub fn restore(entries: Vec<Entry>) -> Self {
        GENERATIONS.fetch_max(entries.iter().map(|entry| entry.generation.get()).max().unwrap_or(0), Ordering::Relaxed);
        let retired = (0..).zip(&entries).filter_map(|(id, entry)| Some((entry.removed?, id))).collect();
        Self { entries, retired }
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    fn free_ids(&self, step: u64) -> impl Iterator<Item = u32> {
        self.retired.iter().take_while(move |(removed, _)| removed + REUSE_DELAY <= step).map(|(_, id)| *id)
    }

    /// The ids that there will be once this many more bodies are inserted.
    pub fn id_count_with(&self, additional: usize, step: u64) -> Result<usize> {
        let count = self.entries.len().saturating_add(additional - self.free_ids(step).take(additional).count());
        if count > MAX_BODIES {
            return Err(Error::invalid("bodies", format!("a world holds {MAX_BODIES} at most")));
        }
        Ok(count)
    }

    /// The id for a body that is inserted now.
    pub fn next_id(&self, step: u64) -> u32 {
        self.free_ids(step).next().unwrap_or(self.entries.len() as u32)
    }

    /// `id` comes from [`next_id`](Self::next_id).
    pub fn insert(&mut self, id: u32, body: &Body, shape: Prepared) -> BodyHandle {
        let generation = NonZeroU64::MIN.saturating_add(GENERATIONS.fetch_add(1, Ordering::Relaxed));
        let entry = Entry::new(generation, body.tag, body, shape);
        if let Some(place) = self.entries.get_mut(id as usize) {
            self.retired.pop_first();
            *place = entry;
        } else {
            self.entries.push(entry);
        }
        self.last_of(id)
    }

    pub fn replace(&mut self, handle: BodyHandle, body: &Body, shape: Prepared) {
        self.entries[handle.index()] = Entry::new(handle.generation, handle.tag, body, shape);
    }

    pub fn set_type(&mut self, handle: BodyHandle, body_type: BodyType) {
        self.entries[handle.index()].body_type = body_type;
    }

    /// If it is removed twice, by the user and by the world's bounds, the earlier counts.
    pub fn remove(&mut self, id: u32, step: u64) {
        let removed = &mut self.entries[id as usize].removed;
        let earliest = removed.map_or(step, |before| before.min(step));
        removed.replace(earliest).into_iter().for_each(|before| _ = self.retired.remove(&(before, id)));
        self.retired.insert((earliest, id));
    }

    pub fn get(&self, handle: BodyHandle) -> Result<&Entry> {
        let entry = self.entries.get(handle.index());
        entry.filter(|entry| entry.generation == handle.generation && entry.removed.is_none()).ok_or(Error::StaleHandle)
    }

    /// Of the body that has the id, or had it last.
    pub fn last_of(&self, id: u32) -> BodyHandle {
        let Entry { generation, tag, .. } = self.entries[id as usize];
        BodyHandle { id, generation, tag }
    }

    pub fn of_id(&self, id: u32) -> Option<BodyHandle> {
        self.entries.get(id as usize)?.removed.is_none().then(|| self.last_of(id))
    }

    pub fn all(&self) -> impl Iterator<Item = BodyHandle> {
        (0..self.entries.len() as u32).filter_map(|id| self.of_id(id))
    }

    /// The bodies that exist.
    pub fn len(&self) -> usize {
        self.entries.len() - self.retired.len()
    }
}
