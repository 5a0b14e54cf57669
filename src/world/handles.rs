//! Which ids of bodies are in use, and by which handles.

use std::collections::BTreeMap;
use std::num::NonZeroU64;
use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::ids::{Retired, new_generation};
use crate::layout::Dynamics;
use crate::model::geometry::{CookedShape, Geometry, PrincipalFrame};
use crate::model::{
    Body, BodyHandle, BodyType, Error, LinkBody, MAX_BODIES, Material, MountedMotion, Result, SpawnCell, TimestepLimits,
};

/// What the host needs in order to check an edit without asking the device.
#[derive(Clone)]
pub(super) struct Entry {
    pub generation: NonZeroU64,
    pub tag: u64,
    /// The step count when the body was removed.
    pub removed: Option<u64>,
    pub body_type: BodyType,
    /// The kind of shape.
    pub shape: u32,
    pub geometry: Option<Arc<Geometry>>,
    pub wants_events: bool,
    /// Whether the body's mask takes any of its own layers.
    pub meets_its_like: bool,
    pub has_locks: bool,
    pub world: u32,
    pub ordinal: u32,
    /// What the body has while it is dynamic, whatever its type is now.
    pub dynamics: Dynamics,
    pub material: Material,
    /// In the principal axes.
    pub surface_velocity: Vec3,
    pub timestep_limits: TimestepLimits,
    /// The number of the body's wall force sensor, from 1, or 0 if it has none.
    pub force_sensor: u32,
    /// Likewise, that of its first part's sensor, if it is a mesh that wears.
    pub triangle_sensors: u32,
    pub motions: Vec<MountedMotion>,
    pub color: Option<[u8; 3]>,
}

impl Entry {
    /// The shape's principal frame, or `None` if the solver's frame is the user's.
    pub fn frame(&self) -> Option<PrincipalFrame> {
        self.geometry.as_ref().map(|geometry| geometry.frame)
    }

    pub fn link_body(&self, index: usize) -> LinkBody {
        LinkBody { index, is_dynamic: self.body_type == BodyType::Dynamic, has_locks: self.has_locks }
    }

    /// The body's cell in the initial-overlap check, given its centre. Returns `None` if the body does not count.
    pub fn spawn_cell(&self, centre: DVec3) -> Option<SpawnCell> {
        let counts = self.removed.is_none() && self.body_type == BodyType::Dynamic && self.meets_its_like;
        (counts && !self.timestep_limits.is_sensor)
            .then(|| SpawnCell::new(centre, self.timestep_limits.width, self.world))
    }

    fn new(generation: NonZeroU64, tag: u64, ordinal: u32, body: &Body, shape: CookedShape) -> Self {
        Self {
            generation,
            tag,
            removed: None,
            body_type: body.body_type,
            shape: shape.properties.kind,
            timestep_limits: TimestepLimits::new(body, &shape, body.total_mass()),
            surface_velocity: shape.frame().rotation.conjugate() * body.surface_velocity,
            geometry: shape.geometry,
            wants_events: body.event_impulse.is_some(),
            meets_its_like: body.layers & body.mask != 0,
            has_locks: LinkBody::new(0, body).has_locks,
            world: body.world,
            ordinal,
            dynamics: Dynamics::of(body),
            material: body.material,
            force_sensor: 0,
            triangle_sensors: 0,
            motions: body.mounted_motions(),
            color: body.color,
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Handles {
    /// By id. A removed body keeps its entry until the id is used again.
    entries: Vec<Entry>,
    retired: Retired,
    /// The next ordinal of each numbered world.
    next_ordinals: BTreeMap<u32, u32>,
}

impl Handles {
    /// A world that `next_ordinals` leaves out goes on from the number of ids.
    pub fn restore(entries: Vec<Entry>, next_ordinals: BTreeMap<u32, u32>) -> Self {
        let retired = Retired::restore(entries.iter().map(|entry| (entry.generation, entry.removed)));
        let next_ordinals =
            entries.iter().map(|entry| (entry.world, entries.len() as u32)).chain(next_ordinals).collect();
        Self { entries, retired, next_ordinals }
    }

    pub fn next_ordinals(&self) -> &BTreeMap<u32, u32> {
        &self.next_ordinals
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The ids that there will be once this many more bodies are inserted.
    pub fn id_count_with(&self, additional: usize, step: u64) -> Result<usize> {
        let count = self.entries.len().saturating_add(self.retired.shortage(additional, step));
        if count > MAX_BODIES {
            return Err(Error::invalid("bodies", format!("a world holds {MAX_BODIES} at most")));
        }
        Ok(count)
    }

    /// The id for a body that is inserted now.
    pub fn next_id(&self, step: u64) -> u32 {
        self.retired.free_ids(step).next().unwrap_or(self.entries.len() as u32)
    }

    /// The ordinal for a body that is inserted now, or that replaces this one. One that stays in its world keeps its
    /// ordinal.
    pub fn ordinal_for(&self, body: &Body, replaced: Option<BodyHandle>) -> u32 {
        let kept = replaced.map(|handle| &self.entries[handle.index()]).filter(|entry| entry.world == body.world);
        kept.map_or(self.next_ordinals.get(&body.world).copied().unwrap_or(0), |entry| entry.ordinal)
    }

    /// The numbered world must be empty.
    pub fn restart_ordinals(&mut self, world: u32) {
        self.next_ordinals.insert(world, 0);
    }

    fn take_ordinal(&mut self, body: &Body, replaced: Option<BodyHandle>) -> u32 {
        let ordinal = self.ordinal_for(body, replaced);
        let next = self.next_ordinals.entry(body.world).or_default();
        if ordinal == *next {
            *next = next.wrapping_add(1);
        }
        ordinal
    }

    /// `id` comes from [`next_id`](Self::next_id).
    pub fn insert(&mut self, id: u32, body: &Body, shape: CookedShape) -> BodyHandle {
        let ordinal = self.take_ordinal(body, None);
        self.retired.fill(&mut self.entries, id, Entry::new(new_generation(), body.tag, ordinal, body, shape));
        self.last_of(id)
    }

    pub fn replace(&mut self, handle: BodyHandle, body: &Body, shape: CookedShape) {
        let ordinal = self.take_ordinal(body, Some(handle));
        self.entries[handle.index()] = Entry::new(handle.generation, handle.tag, ordinal, body, shape);
    }

    pub fn set_type(&mut self, handle: BodyHandle, body_type: BodyType) {
        self.entries[handle.index()].body_type = body_type;
    }

    pub fn set_dynamics(&mut self, handle: BodyHandle, dynamics: Dynamics, timestep_limits: TimestepLimits) {
        let entry = &mut self.entries[handle.index()];
        (entry.dynamics, entry.timestep_limits) = (dynamics, timestep_limits);
    }

    pub fn set_layers(&mut self, handle: BodyHandle, layers: u32, mask: u32) {
        self.entries[handle.index()].meets_its_like = layers & mask != 0;
    }

    pub fn set_surface_velocity(&mut self, handle: BodyHandle, velocity: Vec3) {
        self.entries[handle.index()].surface_velocity = velocity;
    }

    pub fn set_force_sensor(&mut self, handle: BodyHandle, force_sensor: u32) {
        self.entries[handle.index()].force_sensor = force_sensor;
    }

    pub fn set_triangle_sensors(&mut self, handle: BodyHandle, first: u32) {
        self.entries[handle.index()].triangle_sensors = first;
    }

    pub fn clear_motions(&mut self, handle: BodyHandle) {
        let entry = &mut self.entries[handle.index()];
        (entry.motions, entry.timestep_limits.frequency) = (Vec::new(), None);
    }

    pub fn remove(&mut self, id: u32, step: u64) {
        self.retired.retire(id, &mut self.entries[id as usize].removed, step);
    }

    pub fn get(&self, handle: BodyHandle) -> Result<&Entry> {
        let entry = self.entries.get(handle.index());
        entry.filter(|entry| entry.generation == handle.generation && entry.removed.is_none()).ok_or(Error::StaleHandle)
    }

    /// The handle of the body that has the id, or had it last.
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

    /// The number of bodies that exist.
    pub fn len(&self) -> usize {
        self.entries.len() - self.retired.len()
    }
}
