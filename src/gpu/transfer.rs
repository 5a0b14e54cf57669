//! Moves a [`State`] to and from the device, where bodies sit in slots that follow space instead of ids.

use std::collections::HashMap;
use std::mem::offset_of;

use glam::{DVec3, U64Vec3, Vec3};

use super::buffer_layout::BufferLayout;
use super::buffers::{Buffers, ROLLING_LISTS};
use super::device::Device;
use crate::constants::{BodyFlags, BoundsFlags, COLOURS, HUGE, PLANE};
use crate::layout::{
    Articulations, Body, Bounds, Contact, ContactPool, Counters, ExternalForce, ExtraPoints, FatAabb, GraphNode,
    Manifold, MotionTerm, SolverBody, SolverScratch, State, Vec4Slot, cell_count, from_columns, to_columns,
};
use crate::model::Result;

/// Bodies are uploaded this many at a time, to keep the copies in flight small.
const UPLOAD_CHUNK: usize = 1 << 16;

/// A contact's records, and its rolling load.
type ContactRecords = ((Manifold, ExtraPoints), Vec3);

pub(super) struct Slots {
    pub of_id: Vec<u32>,
    pub ids: Vec<u32>,
}

impl Slots {
    /// Orders the bodies: planes first, then the other bodies along a Morton curve, each world by world, and then the
    /// spare slots.
    pub fn new(bodies: &[Body]) -> Self {
        let positions =
            || bodies.iter().filter(|body| body.shape != PLANE && !body.is(BodyFlags::REMOVED)).map(Body::position);
        let low = positions().fold(DVec3::MAX, DVec3::min);
        let scale = f64::from((1 << 21) - 1) / (positions().fold(DVec3::MIN, DVec3::max) - low).max_element().max(1e-9);
        let mut ids: Vec<u32> = (0..bodies.len() as u32).collect();
        ids.sort_by_cached_key(|&id| {
            let body = &bodies[id as usize];
            let cell = if body.is(BodyFlags::REMOVED) {
                U64Vec3::ZERO
            } else {
                ((body.position() - low) * scale).as_u64vec3()
            };
            let code: u64 = (0..63).map(|bit| (cell[bit % 3] >> (bit / 3) & 1) << bit).sum();
            (body.shape != PLANE, body.shape != PLANE && body.is(BodyFlags::REMOVED), body.world, code)
        });
        let mut of_id = vec![0; ids.len()];
        for (slot, &id) in (0..).zip(&ids) {
            of_id[id as usize] = slot;
        }
        Self { of_id, ids }
    }

    /// The contacts of each page, naming slots, and sorted by them.
    pub fn paginate(&self, state: &State, layout: &BufferLayout) -> Vec<Vec<ContactRecords>> {
        let mut pages = vec![Vec::new(); layout.params.page_count as usize];
        for contact in state.lasting_contacts(layout.params.is_force_model()) {
            let [a, b] = contact.bodies().map(|id| self.of_id[id]);
            let records = Contact { a, b, ..*contact }.to_records(contact.bodies().map(|id| state.bodies[id].shape));
            pages[(a / layout.params.page_slots) as usize].push((records, contact.rolling_load));
        }
        pages
            .iter_mut()
            .for_each(|page| page.sort_by_key(|((manifold, _), _)| (manifold.headers.a, manifold.headers.b)));
        pages
    }

    pub async fn read_by_id<T: bytemuck::Pod>(&self, device: &Device, buffer: &wgpu::Buffer) -> Result<Vec<T>> {
        let by_slot: Vec<T> = device.read(buffer, 0..self.ids.len()).await?;
        Ok(self.of_id.iter().map(|&slot| by_slot[slot as usize]).collect())
    }
}

pub(super) async fn upload_bodies(
    device: &Device,
    buffers: &Buffers,
    slots: &Slots,
    state: &State,
    articulations: &Articulations,
) -> Result<()> {
    let mut root_bodies = vec![0; state.bodies.len()];
    for tree in articulations.iter() {
        tree.iter().for_each(|link| root_bodies[link.body] = slots.of_id[tree[0].body]);
    }
    let mut colours = vec![0; state.bodies.len()];
    for contact in state.contacts.iter().filter(|contact| contact.colour < COLOURS) {
        contact.bodies().into_iter().for_each(|id| colours[id] |= 1 << contact.colour);
    }
    // An empty fat AABB makes every body search for its pairs in the first step.
    let empty = FatAabb { low: Vec3::splat(HUGE), high: Vec3::splat(-HUGE), ..FatAabb::default() };
    let bounds = Bounds { flags: BoundsFlags::BOUNDS_MOVED, fat_aabb: empty, ..Bounds::default() };

    for (index, ids) in slots.ids.chunks(UPLOAD_CHUNK).enumerate() {
        let chunk = Chunk { device, first: index * UPLOAD_CHUNK, ids };
        chunk.write(&buffers.bodies, |id| Body {
            island: slots.of_id[state.bodies[id].island as usize],
            ..state.bodies[id]
        });
        chunk.write(&buffers.solver_bodies, |id| state.solver_bodies[id]);
        chunk.write(&buffers.graph_nodes, |id| GraphNode {
            colours: colours[id],
            parent: slots.of_id[id],
            ordinal: state.ordinals[id],
            root_body: root_bodies[id],
            ..GraphNode::default()
        });
        chunk.write(&buffers.bounds, |_| bounds);
        if !state.materials.is_empty() {
            chunk.write(&buffers.materials, |id| state.material(id));
        }
        if !state.external_forces.is_empty() || !state.surface_velocities.is_empty() {
            chunk.write(&buffers.solver_scratch, |id| SolverScratch {
                force: state.external_forces.get(&(id as u32)).map_or(Vec3::ZERO, |external| external.force),
                torque: state.external_forces.get(&(id as u32)).map_or(Vec3::ZERO, |external| external.torque),
                surface_velocity: state.surface_velocities.get(&(id as u32)).copied().unwrap_or_default(),
                ..SolverScratch::default()
            });
        }
        device.queue_done().await;
    }
    let in_slot = |term: &MotionTerm| MotionTerm { body: slots.of_id[term.body as usize], ..*term };
    device.write(&buffers.motion_terms, 0, &Vec::from_iter(state.motions.values().flatten().map(in_slot)));
    device.write(&buffers.force_sensors, 0, &state.force_sensors);
    device.write(&buffers.counters, offset_of!(Counters, step), &[state.step as u32]);
    Ok(())
}

struct Chunk<'a> {
    device: &'a Device,
    first: usize,
    ids: &'a [u32],
}

impl Chunk<'_> {
    fn write<T: bytemuck::Pod>(&self, buffer: &wgpu::Buffer, record: impl Fn(usize) -> T) {
        let records: Vec<T> = self.ids.iter().map(|&id| record(id as usize)).collect();
        self.device.write(buffer, self.first * size_of::<T>(), &records);
    }
}

/// The contacts take the first slots of their pages, which are the top of each free stack.
pub(super) fn upload_contacts(
    device: &Device,
    buffers: &Buffers,
    layout: &BufferLayout,
    pages: &[Vec<ContactRecords>],
) -> Vec<ContactPool> {
    let mut pools = Vec::new();
    for (page, contacts) in buffers.pages.iter().zip(pages) {
        let (manifolds, extra_points): (Vec<_>, Vec<_>) = contacts.iter().map(|(records, _)| *records).unzip();
        device.write(&page.manifolds, 0, &to_columns(&manifolds));
        if layout.features.shapes.is_multi_point() {
            device.write(&page.extra_points, 0, &to_columns(&extra_points));
        }
        for (axis, list) in ROLLING_LISTS.enumerate().filter(|_| layout.features.extended_friction) {
            let loads = Vec::from_iter(contacts.iter().map(|(_, load)| load[axis]));
            device.write(&page.lists, 4 * (list * layout.params.capacity) as usize, &loads);
        }
        let count = contacts.len() as u32;
        pools.push(ContactPool { free: layout.params.capacity - count, used: count, restored: count });
    }
    device.write(&buffers.counters, offset_of!(Counters, pools), &pools);
    pools
}

pub(super) async fn download_bodies(
    device: &Device,
    buffers: &Buffers,
    slots: &Slots,
) -> Result<(Vec<Body>, Vec<SolverBody>)> {
    let mut bodies: Vec<Body> = slots.read_by_id(device, &buffers.bodies).await?;
    // An island is named by its lowest slot on the device, and by its lowest id in a state.
    let mut lowest_ids = HashMap::new();
    for body in &mut bodies {
        body.island = if body.is(BodyFlags::ASLEEP) { *lowest_ids.entry(body.island).or_insert(body.id) } else { 0 };
    }
    Ok((bodies, slots.read_by_id(device, &buffers.solver_bodies).await?))
}

pub(super) async fn download_ordinals(device: &Device, buffers: &Buffers, slots: &Slots) -> Result<Vec<u32>> {
    Ok(slots.read_by_id::<GraphNode>(device, &buffers.graph_nodes).await?.iter().map(|node| node.ordinal).collect())
}

/// Reads the parts of `SolverScratch` that are state: external forces and surface velocities.
pub(super) async fn download_scratch(
    device: &Device,
    buffers: &Buffers,
    slots: &Slots,
    state: &mut State,
) -> Result<()> {
    if state.bodies.iter().any(|body| body.is(BodyFlags::HAS_FORCE | BodyFlags::HAS_SURFACE_VELOCITY)) {
        for (body, scratch) in
            state.bodies.iter().zip(slots.read_by_id::<SolverScratch>(device, &buffers.solver_scratch).await?)
        {
            let external = ExternalForce { force: scratch.force, torque: scratch.torque };
            state.external_forces.extend(body.is(BodyFlags::HAS_FORCE).then_some((body.id, external)));
            state
                .surface_velocities
                .extend(body.is(BodyFlags::HAS_SURFACE_VELOCITY).then_some((body.id, scratch.surface_velocity)));
        }
    }
    Ok(())
}

pub(super) async fn download_contacts(
    device: &Device,
    buffers: &Buffers,
    slots: &Slots,
    layout: &BufferLayout,
) -> Result<Vec<Contact>> {
    let mut contacts = Vec::new();
    let capacity = layout.params.capacity as usize;
    for page in &buffers.pages {
        let manifolds: Vec<Vec4Slot> = device.read(&page.manifolds, 0..cell_count::<Manifold>(capacity)).await?;
        let with_extra_points = if layout.features.shapes.is_multi_point() { capacity } else { 0 };
        let extra_points: Vec<Vec4Slot> =
            device.read(&page.extra_points, 0..cell_count::<ExtraPoints>(with_extra_points)).await?;
        let words = |list: u32| if layout.features.extended_friction { list as usize * capacity } else { 0 };
        let rolling: Vec<f32> = device.read(&page.lists, words(ROLLING_LISTS.start)..words(ROLLING_LISTS.end)).await?;
        contacts.extend((0..capacity).filter_map(|index| {
            let extra = (index < with_extra_points).then(|| from_columns(&extra_points, index));
            let contact = Contact::from_records(
                &from_columns(&manifolds, index),
                &extra.unwrap_or_default(),
                layout.params.is_force_model(),
            )?;
            let load = [0, 1, 2].map(|axis| rolling.get(axis * capacity + index).copied().unwrap_or(0.0));
            Some(Contact { rolling_load: if contact.count > 0 { load.into() } else { Vec3::ZERO }, ..contact })
        }));
    }
    for contact in &mut contacts {
        [contact.a, contact.b] = contact.bodies().map(|slot| slots.ids[slot]);
    }
    contacts.sort_by_key(Contact::key);
    Ok(contacts)
}
