//! The device's memory, as `shaders/common/bindings.wgsl` declares it.

mod bindings;

use std::collections::HashMap;
use std::mem::offset_of;
use std::ops::Range;

use wgpu::{Buffer, BufferUsages};

use super::buffer_layout::BufferLayout;
use super::device::Device;
use crate::constants::{
    BLOCK, CHUNK_COLUMNS, COHESION_VECTORS, FIRST_MATERIAL_LIST, MATERIAL_COLUMNS, ROLLING_VECTOR,
    SPHERE_CHUNK_COLUMNS, STATISTICS_RUN, WORKGROUP,
};
use crate::layout::{
    Body, Bounds, ContactPool, Counters, ExtraPoints, GraphNode, GridEntry, IntervalEnd, Island, Joint, Link, Manifold,
    Material, MaterialPair, MotionTerm, Params, PartialStats, RawEvent, Shapes, SolverBody, SolverScratch, State,
    Vec4Slot, WallForceSensor,
};
use crate::model::Result;
use bindings::{ArgsKey, BindGroups};
pub(super) use bindings::{Attachment, LIST_HEADER};

/// The lists that hold the three parts of each contact's rolling load.
pub(super) const ROLLING_LISTS: Range<u32> =
    FIRST_MATERIAL_LIST + 3 * ROLLING_VECTOR..FIRST_MATERIAL_LIST + 3 * MATERIAL_COLUMNS;
/// A world of spheres has one separation for each contact, and so needs fewer lists.
const SPHERE_LISTS: u32 = 6;
/// The words for each contact slot in `shaders/broadphase/pair_table.wgsl`, and how many of them are heads.
const PAIR_TABLE_WORDS: u32 = 9;
pub(super) const PAIR_TABLE_HEADS: u32 = 2;

/// The pairs owned by a range of body slots. Pages keep every binding within the device's limit.
pub(super) struct Page {
    pub manifolds: Buffer,
    pub extra_points: Buffer,
    pub lists: Buffer,
    pub raw_events: Buffer,
    pub pair_table: Buffer,
}

pub(super) struct Buffers {
    params: Buffer,
    /// A uniform for each set of arguments that has been dispatched.
    args_uniforms: HashMap<ArgsKey, Buffer>,
    pub counters: Buffer,
    pub bodies: Buffer,
    pub solver_bodies: Buffer,
    pub solver_scratch: Buffer,
    pub bounds: Buffer,
    pub graph_nodes: Buffer,
    islands: Buffer,
    /// Empty until a step is divided.
    pub interval_ends: Buffer,
    pub table: Buffer,
    block_totals: Buffer,
    grid: Buffer,
    /// New pairs, and later in the step the contacts that are being repacked.
    scratch: Buffer,
    pub pages: Vec<Page>,
    pub partial_stats: Buffer,
    shapes: Buffer,
    pub joints: Buffer,
    links: Buffer,
    pub motion_terms: Buffer,
    pub materials: Buffer,
    pub material_pairs: Buffer,
    pub force_sensors: Buffer,
    wrenches: Buffer,
    attachments: HashMap<u32, Buffer>,
    bind_groups: BindGroups,
}

fn array<T>(device: &Device, label: &str, count: u32) -> Result<Buffer> {
    device.allocate(
        label,
        size_of::<T>() as u64 * u64::from(count.max(1)),
        BufferUsages::STORAGE | BufferUsages::COPY_SRC,
    )
}

/// An array with room to grow by a quarter.
fn array_with_headroom<T>(device: &Device, label: &str, count: u32) -> Result<Buffer> {
    array::<T>(device, label, (count + count / 4).min((device.info.binding_limit / size_of::<T>() as u64) as u32))
}

/// Replaces the buffer if it is too short, and keeps its contents.
fn extend<T>(device: &Device, buffer: &mut Buffer, label: &str, count: u32, groups: &mut BindGroups) -> Result<()> {
    if buffer.size() < u64::from(count) * size_of::<T>() as u64 {
        let old = std::mem::replace(buffer, array_with_headroom::<T>(device, label, count)?);
        let mut encoder = device.encoder();
        encoder.copy_buffer_to_buffer(&old, 0, buffer, 0, old.size());
        device.queue.submit([encoder.finish()]);
        groups.clear();
    }
    Ok(())
}

/// The words that a page's lists have for each contact slot.
pub(super) fn list_count(layout: &BufferLayout) -> u32 {
    if layout.has_material_columns() {
        ROLLING_LISTS.end + 3 * COHESION_VECTORS * u32::from(layout.has_cohesion_columns())
    } else if layout.reservation.features.shapes.is_multi_point() {
        FIRST_MATERIAL_LIST
    } else {
        SPHERE_LISTS
    }
}

/// The threads that measure one page.
pub(super) fn measuring_threads(params: &Params) -> u32 {
    params.capacity.max(params.page_slots).div_ceil(STATISTICS_RUN).next_multiple_of(WORKGROUP)
}

impl Page {
    /// The page's free stack has the contact slots from `first_free` on, the lowest on top.
    fn new(device: &Device, layout: &BufferLayout, first_free: u32) -> Result<Self> {
        let (capacity, shapes) = (layout.params.capacity, layout.reservation.features.shapes);
        let in_blocks = capacity.next_multiple_of(BLOCK);
        let page = Self {
            manifolds: array::<Manifold>(device, "manifolds", in_blocks)?,
            extra_points: array::<ExtraPoints>(
                device,
                "extra contact points",
                if shapes.is_multi_point() { in_blocks } else { BLOCK },
            )?,
            lists: array::<u32>(device, "lists", list_count(layout) * capacity)?,
            raw_events: array::<RawEvent>(device, "events", layout.max_events())?,
            pair_table: array::<u32>(
                device,
                "pair table",
                u32::from(shapes.has_parts()) * PAIR_TABLE_WORDS * capacity,
            )?,
        };
        device.write(&page.lists, 0, &(first_free..capacity).rev().collect::<Vec<u32>>());
        Ok(page)
    }
}

impl Buffers {
    pub fn new(
        device: &Device,
        layout: &BufferLayout,
        State { shapes, force_sensors, .. }: &State,
        links: &[Link],
    ) -> Result<Self> {
        let Params { body_count, page_count, .. } = layout.params;
        let max_blocks = layout.params.cell_blocks().max(layout.params.order_blocks() + layout.params.joint_blocks());
        let mut buffers = Self {
            params: device.buffer("params", uniform_bytes(&layout.params).len() as u64, BufferUsages::UNIFORM),
            args_uniforms: HashMap::new(),
            counters: array::<Counters>(device, "counters", 1)?,
            bodies: array::<Body>(device, "bodies", body_count)?,
            solver_bodies: array::<SolverBody>(device, "solver bodies", body_count)?,
            solver_scratch: array::<SolverScratch>(device, "solver scratch", body_count)?,
            bounds: array::<Bounds>(device, "bounds", body_count)?,
            graph_nodes: array::<GraphNode>(device, "graph nodes", body_count)?,
            islands: array::<Island>(device, "islands", body_count)?,
            interval_ends: array::<IntervalEnd>(device, "interval ends", 0)?,
            table: array::<u32>(device, "table", layout.table_size())?,
            block_totals: array::<u32>(device, "block totals", max_blocks)?,
            grid: array::<GridEntry>(device, "grid", 2 * body_count)?,
            scratch: scratch_buffer(device, layout)?,
            pages: (0..page_count).map(|_| Page::new(device, layout, 0)).collect::<Result<_>>()?,
            partial_stats: array::<PartialStats>(device, "statistics", page_count * measuring_threads(&layout.params))?,
            shapes: array::<Vec4Slot>(device, "shapes", shapes.cell_count)?,
            joints: array::<Joint>(device, "joints", layout.params.joint_count)?,
            links: array::<Link>(device, "links", links.len() as u32)?,
            motion_terms: array::<MotionTerm>(device, "motions", layout.params.motion_term_count)?,
            materials: array::<Material>(device, "materials", body_count)?,
            material_pairs: array::<MaterialPair>(device, "material pairs", layout.params.material_pair_count)?,
            force_sensors: array::<WallForceSensor>(device, "force sensors", force_sensors.len() as u32)?,
            wrenches: wrench_buffer(device, layout)?,
            attachments: HashMap::new(),
            bind_groups: HashMap::new(),
        };
        buffers.write_params(device, &layout.params);
        device.write(&buffers.links, 0, links);
        shapes.contents().try_for_each(|(first, cells)| buffers.write_shape(device, first, &cells))?;
        // `clamp_motion` shares the queries' code, and so has to have this bound.
        buffers.attachment(device, Attachment::QueryHits, LIST_HEADER)?;
        Ok(buffers)
    }

    /// Moves each page into one of the layout's new capacity. No step may be in flight, and `pools` must be current.
    /// Nothing changes until all the memory is allocated.
    pub fn grow(
        &mut self,
        device: &Device,
        layout: &BufferLayout,
        old_capacity: u32,
        pools: &mut [ContactPool],
    ) -> Result<()> {
        let Params { page_count, capacity, .. } = layout.params;
        let added = capacity - old_capacity;
        let pages = (0..page_count).map(|_| Page::new(device, layout, old_capacity)).collect::<Result<Vec<_>>>()?;
        let partial_stats =
            array::<PartialStats>(device, "statistics", page_count * measuring_threads(&layout.params))?;
        let (scratch, wrenches) = (scratch_buffer(device, layout)?, wrench_buffer(device, layout)?);
        extend::<u32>(device, &mut self.table, "table", layout.table_size(), &mut self.bind_groups)?;
        (self.partial_stats, self.scratch, self.wrenches) = (partial_stats, scratch, wrenches);
        let old_pages = std::mem::replace(&mut self.pages, pages);
        for ((old, page), pool) in old_pages.into_iter().zip(&self.pages).zip(pools.iter_mut()) {
            let mut encoder = device.encoder();
            encoder.copy_buffer_to_buffer(&old.manifolds, 0, &page.manifolds, 0, old.manifolds.size());
            encoder.copy_buffer_to_buffer(&old.extra_points, 0, &page.extra_points, 0, old.extra_points.size());
            encoder.copy_buffer_to_buffer(&old.lists, 0, &page.lists, 4 * u64::from(added), 4 * u64::from(pool.free));
            for list in ROLLING_LISTS.filter(|_| layout.features.extended_friction) {
                let [from, to, size] =
                    [list * old_capacity, list * capacity, old_capacity].map(|words| 4 * u64::from(words));
                encoder.copy_buffer_to_buffer(&old.lists, from, &page.lists, to, size);
            }
            device.queue.submit([encoder.finish()]);
            pool.free += added;
        }
        self.bind_groups.clear();
        device.write(&self.counters, offset_of!(Counters, pools), pools);
        self.write_params(device, &layout.params);
        Ok(())
    }

    pub fn fit_event_buffers(&mut self, device: &Device, layout: &BufferLayout) -> Result<()> {
        let bytes = u64::from(layout.max_events()) * size_of::<RawEvent>() as u64;
        for page in self.pages.iter_mut().filter(|page| page.raw_events.size() < bytes) {
            page.raw_events = array_with_headroom::<RawEvent>(device, "events", layout.max_events())?;
            self.bind_groups.clear();
        }
        Ok(())
    }

    pub fn fit_interval_ends(&mut self, device: &Device, layout: &BufferLayout) -> Result<()> {
        let count = layout.params.body_count;
        extend::<IntervalEnd>(device, &mut self.interval_ends, "interval ends", count, &mut self.bind_groups)
    }

    /// Steps in flight go on with the old buffers. The copy is queued behind them.
    pub fn fit_joints(&mut self, device: &Device, layout: &BufferLayout) -> Result<()> {
        extend::<Joint>(device, &mut self.joints, "joints", layout.params.joint_count, &mut self.bind_groups)?;
        extend::<u32>(device, &mut self.table, "table", layout.table_size(), &mut self.bind_groups)?;
        self.write_params(device, &layout.params);
        Ok(())
    }

    pub fn write_shape(&mut self, device: &Device, first: u32, cells: &[Vec4Slot]) -> Result<()> {
        extend::<Vec4Slot>(device, &mut self.shapes, "shapes", first + cells.len() as u32, &mut self.bind_groups)?;
        device.write(&self.shapes, first as usize * size_of::<Vec4Slot>(), cells);
        Ok(())
    }

    pub fn write_params(&self, device: &Device, params: &Params) {
        device.write(&self.params, 0, &uniform_bytes(params));
    }
}

/// How many columns of the contact slots a repack moves at a time.
pub(super) fn chunk_columns(shapes: Shapes) -> u32 {
    if shapes.is_multi_point() { CHUNK_COLUMNS } else { SPHERE_CHUNK_COLUMNS }
}

fn scratch_buffer(device: &Device, BufferLayout { params, reservation, .. }: &BufferLayout) -> Result<Buffer> {
    array::<[u32; 2]>(
        device,
        "scratch",
        params.page_count.max(2 * chunk_columns(reservation.features.shapes)) * params.capacity,
    )
}

fn wrench_buffer(device: &Device, layout: &BufferLayout) -> Result<Buffer> {
    array::<f32>(device, "wrenches", layout.wrench_words() * layout.wrench_count().max(1))
}

pub(crate) fn uniform_bytes<T: encase::ShaderType + encase::internal::WriteInto>(value: &T) -> Vec<u8> {
    let mut buffer = encase::UniformBuffer::new(Vec::new());
    buffer.write(value).expect("a Vec grows to fit");
    buffer.into_inner()
}
