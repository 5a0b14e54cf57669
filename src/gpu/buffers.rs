//! The device's memory, as `shaders/common/bindings.wgsl` declares it.

use std::collections::HashMap;
use std::mem::offset_of;
use std::ops::Range;

use wgpu::{Buffer, BufferUsages};

use super::device::Device;
use super::kernels::Kernel;
use super::plan::Plan;
use crate::layout::{
    Body, Bounds, Cell, Control, Footprint, Gauge, GridEntry, Joint, Manifold, Material, MaterialPair, Mover, Node,
    Notice, Params, Partial, Pool, State, Task, Workspace,
};
use crate::{BLOCK, CHUNK, ENDS_SUBSTEP, FIRST_BLEND_LIST, LONGEST_LEG, ROLLING_VECTOR, STATISTICS_RUN, WORKGROUP};

const TASK_BINDING: u32 = 1;
/// Every `Task` is written once, at the largest alignment that a device may ask of a uniform.
const TASK_STRIDE: u32 = 256;
const TASK_ITEMS: u32 = 2 * ENDS_SUBSTEP;
const _: () = assert!(LONGEST_LEG <= TASK_ITEMS);
/// The lists that hold the three parts of each record's rolling load.
pub(super) const ROLLING_LISTS: Range<u32> = FIRST_BLEND_LIST + 3 * ROLLING_VECTOR..FIRST_BLEND_LIST + 3 * CHUNK;
/// Words for each record in `shaders/broadphase/chains.wgsl`, and how many of them are heads.
const CHAIN_WORDS: u32 = 9;
pub(super) const CHAIN_HEADS: u32 = 2;

/// The pairs owned by a range of body slots. Pages keep every binding within the device's limit.
pub(super) struct Page {
    pub manifolds: Buffer,
    pub footprints: Buffer,
    pub lists: Buffer,
    pub notices: Buffer,
    pub chains: Buffer,
}

/// The bindings of the buffers that come and go with the host's requests.
#[derive(Clone, Copy)]
pub(super) enum Attachment {
    Edits = 32,
    Arrivals,
    Poses,
    PoseOrigin,
    Chosen,
    Sightings,
    Glimpses,
    Probes,
    Answers,
    JointEdits,
    JointCopies,
}

/// The bytes before an attached list, which hold its count.
pub(super) const LIST_HEADER: usize = 16;

pub(super) struct Buffers {
    params: Buffer,
    tasks: Buffer,
    pub control: Buffer,
    pub bodies: Buffer,
    pub movers: Buffer,
    pub workspaces: Buffer,
    pub bounds: Buffer,
    pub nodes: Buffer,
    pub table: Buffer,
    block_totals: Buffer,
    grid: Buffer,
    /// New pairs, and later in the step the records being repacked.
    scratch: Buffer,
    pub pages: Vec<Page>,
    pub partials: Buffer,
    shapes: Buffer,
    pub joints: Buffer,
    pub materials: Buffer,
    pub material_pairs: Buffer,
    pub gauges: Buffer,
    efforts: Buffer,
    attachments: HashMap<u32, Buffer>,
    /// By kernel and task, each with its bindings.
    bind_groups: HashMap<(&'static str, u64), (wgpu::BindGroup, Vec<u32>)>,
}

fn array<T>(device: &Device, label: &str, count: u32) -> Buffer {
    device.buffer(
        label,
        size_of::<T>() as u64 * u64::from(count.max(1)),
        BufferUsages::STORAGE | BufferUsages::COPY_SRC,
    )
}

/// With room to grow by a quarter.
fn roomy<T>(device: &Device, label: &str, count: u32) -> Buffer {
    array::<T>(device, label, (count + count / 4).min((device.binding_limit / size_of::<T>() as u64) as u32))
}

/// Returns whether it had to replace the buffer, whose contents it keeps.
fn extend<T>(device: &Device, buffer: &mut Buffer, label: &str, count: u32) -> bool {
    let is_short = buffer.size() < u64::from(count) * size_of::<T>() as u64;
    if is_short {
        let old = std::mem::replace(buffer, roomy::<T>(device, label, count));
        let mut encoder = device.encoder();
        encoder.copy_buffer_to_buffer(&old, 0, buffer, 0, old.size());
        device.queue.submit([encoder.finish()]);
    }
    is_short
}

fn task_offset(Task { page, item }: Task) -> u64 {
    ((page * TASK_ITEMS + item) * TASK_STRIDE).into()
}

/// The threads that measure one page.
pub(super) fn measuring_threads(params: &Params) -> u32 {
    params.capacity.max(params.page_slots).div_ceil(STATISTICS_RUN).next_multiple_of(WORKGROUP)
}

impl Page {
    /// Its free stack has the records from `first_free` on, the lowest on top.
    fn new(device: &Device, plan: &Plan, first_free: u32) -> Self {
        let capacity = plan.params.capacity;
        let count = if plan.has_room_for_blends() { ROLLING_LISTS.end } else { FIRST_BLEND_LIST };
        let lists = array::<u32>(device, "lists", count * capacity);
        device.write(&lists, 0, &(first_free..capacity).rev().collect::<Vec<u32>>());
        let in_blocks = capacity.next_multiple_of(BLOCK);
        Self {
            manifolds: array::<Manifold>(device, "manifolds", in_blocks),
            footprints: array::<Footprint>(
                device,
                "footprints",
                if plan.room.features.shapes.has_footprints() { in_blocks } else { BLOCK },
            ),
            lists,
            notices: array::<Notice>(device, "notices", plan.most_notices()),
            chains: array::<u32>(
                device,
                "chains",
                u32::from(plan.room.features.shapes.has_parts()) * CHAIN_WORDS * capacity,
            ),
        }
    }
}

impl Buffers {
    pub fn new(device: &Device, plan: &Plan, State { shapes, gauges, .. }: &State) -> Self {
        let Params { body_count, page_count, .. } = plan.params;
        let [cell_blocks, order_blocks] = plan.table_blocks();
        let mut buffers = Self {
            params: device.buffer("params", uniform_bytes(&plan.params).len() as u64, BufferUsages::UNIFORM),
            tasks: task_buffer(device, page_count),
            control: array::<Control>(device, "control", 1),
            bodies: array::<Body>(device, "bodies", body_count),
            movers: array::<Mover>(device, "movers", body_count),
            workspaces: array::<Workspace>(device, "workspaces", body_count),
            bounds: array::<Bounds>(device, "bounds", body_count),
            nodes: array::<Node>(device, "nodes", body_count),
            table: array::<u32>(device, "table", plan.table_size()),
            block_totals: array::<u32>(device, "block totals", cell_blocks.max(order_blocks)),
            grid: array::<GridEntry>(device, "grid", 2 * body_count),
            scratch: scratch_buffer(device, &plan.params),
            pages: (0..page_count).map(|_| Page::new(device, plan, 0)).collect(),
            partials: array::<Partial>(device, "partials", page_count * measuring_threads(&plan.params)),
            shapes: array::<Cell>(device, "shapes", shapes.cell_count),
            joints: array::<Joint>(device, "joints", plan.params.joint_count),
            materials: array::<Material>(device, "materials", body_count),
            material_pairs: array::<MaterialPair>(device, "material pairs", plan.params.material_pair_count),
            gauges: array::<Gauge>(device, "gauges", gauges.len() as u32),
            efforts: effort_buffer(device, plan),
            attachments: HashMap::new(),
            bind_groups: HashMap::new(),
        };
        buffers.write_params(device, &plan.params);
        shapes.contents().for_each(|(first, cells)| buffers.write_shape(device, first, &cells));
        // `stop_at_scenery` shares the queries' code, and so has to have this bound.
        buffers.own(device, Attachment::Answers, LIST_HEADER);
        buffers
    }

    /// Moves each page into one of the plan's new capacity. No step may be in flight, and `pools` must be current.
    pub fn grow(&mut self, device: &Device, plan: &Plan, old_capacity: u32, pools: &mut [Pool]) {
        let Params { page_count, capacity, .. } = plan.params;
        let added = capacity - old_capacity;
        for (page, pool) in self.pages.iter_mut().zip(pools.iter_mut()) {
            let old = std::mem::replace(page, Page::new(device, plan, old_capacity));
            let mut encoder = device.encoder();
            encoder.copy_buffer_to_buffer(&old.manifolds, 0, &page.manifolds, 0, old.manifolds.size());
            encoder.copy_buffer_to_buffer(&old.footprints, 0, &page.footprints, 0, old.footprints.size());
            encoder.copy_buffer_to_buffer(&old.lists, 0, &page.lists, 4 * u64::from(added), 4 * u64::from(pool.free));
            for list in ROLLING_LISTS.filter(|_| plan.features.grips) {
                let [from, to, size] =
                    [list * old_capacity, list * capacity, old_capacity].map(|words| 4 * u64::from(words));
                encoder.copy_buffer_to_buffer(&old.lists, from, &page.lists, to, size);
            }
            device.queue.submit([encoder.finish()]);
            pool.free += added;
        }
        self.scratch = scratch_buffer(device, &plan.params);
        self.efforts = effort_buffer(device, plan);
        extend::<u32>(device, &mut self.table, "table", plan.table_size());
        self.partials = array::<Partial>(device, "partials", page_count * measuring_threads(&plan.params));
        self.bind_groups.clear();
        device.write(&self.control, offset_of!(Control, pools), pools);
        self.write_params(device, &plan.params);
    }

    pub fn fit_notices(&mut self, device: &Device, plan: &Plan) {
        let bytes = u64::from(plan.most_notices()) * size_of::<Notice>() as u64;
        for page in self.pages.iter_mut().filter(|page| page.notices.size() < bytes) {
            page.notices = roomy::<Notice>(device, "notices", plan.most_notices());
            self.bind_groups.clear();
        }
    }

    /// Steps in flight go on with the old buffers. The copy is queued behind them.
    pub fn fit_joints(&mut self, device: &Device, plan: &Plan) {
        if extend::<Joint>(device, &mut self.joints, "joints", plan.params.joint_count)
            | extend::<u32>(device, &mut self.table, "table", plan.table_size())
        {
            self.bind_groups.clear();
        }
        self.write_params(device, &plan.params);
    }

    pub fn write_shape(&mut self, device: &Device, first: u32, cells: &[Cell]) {
        if extend::<Cell>(device, &mut self.shapes, "shapes", first + cells.len() as u32) {
            self.bind_groups.clear();
        }
        device.write(&self.shapes, first as usize * size_of::<Cell>(), cells);
    }

    pub fn write_params(&self, device: &Device, params: &Params) {
        device.write(&self.params, 0, &uniform_bytes(params));
    }

    pub fn attach(&mut self, attachment: Attachment, buffer: &Buffer) {
        let binding = attachment as u32;
        if self.attachments.insert(binding, buffer.clone()).as_ref() != Some(buffer) {
            self.bind_groups.retain(|_, (_, bindings)| !bindings.contains(&binding));
        }
    }

    /// An attachment of this many bytes at least, which is kept for the next request.
    pub fn own(&mut self, device: &Device, attachment: Attachment, bytes: usize) -> Buffer {
        if self
            .attachments
            .get(&(attachment as u32))
            .is_none_or(|buffer| buffer.size() < device.binding_limit.min(bytes as u64) & !3)
        {
            let roomy = bytes.next_power_of_two().max(4096).min(device.binding_limit as usize);
            self.attach(attachment, &array::<u32>(device, "attachment", roomy as u32 / 4));
        }
        self.attachments[&(attachment as u32)].clone()
    }

    /// Each task has its own, because some drivers copy a whole bind group to apply a dynamic offset.
    pub fn bind_group(&mut self, device: &Device, kernel: &Kernel, task: Task) -> &wgpu::BindGroup {
        let key = (kernel.name, task_offset(task));
        if !self.bind_groups.contains_key(&key) {
            let buffers = self.by_binding(task.page);
            let entry = |&binding: &u32| {
                let size = wgpu::BufferSize::new(size_of::<Task>() as u64);
                let (offset, size) = if binding == TASK_BINDING { (task_offset(task), size) } else { (0, None) };
                let buffer = self.attachments.get(&binding).unwrap_or_else(|| buffers[binding as usize]);
                let range = wgpu::BufferBinding { buffer, offset, size };
                wgpu::BindGroupEntry { binding, resource: wgpu::BindingResource::Buffer(range) }
            };
            let entries: Vec<_> = kernel.bindings.iter().map(entry).collect();
            let descriptor =
                wgpu::BindGroupDescriptor { label: Some(kernel.name), layout: &kernel.layout, entries: &entries };
            let bind_group = device.device.create_bind_group(&descriptor);
            self.bind_groups.insert(key, (bind_group, kernel.bindings.clone()));
        }
        &self.bind_groups[&key].0
    }

    /// Every buffer once.
    pub fn all(&self) -> Vec<&Buffer> {
        let mut buffers: Vec<&Buffer> = (0..self.pages.len() as u32).flat_map(|page| self.by_binding(page)).collect();
        buffers.extend(self.attachments.values());
        buffers.sort();
        buffers.dedup();
        buffers
    }

    #[cfg(test)]
    pub fn bind_groups(&self) -> HashMap<(&'static str, u64), (wgpu::BindGroup, Vec<u32>)> {
        self.bind_groups.clone()
    }

    fn by_binding(&self, page: u32) -> [&Buffer; 29] {
        let page = &self.pages[page as usize];
        [
            &self.params,
            &self.tasks,
            &self.control,
            &self.bodies,
            &self.movers,
            &self.workspaces,
            &self.bounds,
            &self.nodes,
            &self.table,
            &self.table,
            &self.block_totals,
            &self.grid,
            &self.scratch,
            &page.manifolds,
            &page.footprints,
            &page.lists,
            &self.partials,
            &page.manifolds,
            &page.footprints,
            &self.scratch,
            &page.notices,
            &page.chains,
            &self.shapes,
            &self.joints,
            &self.materials,
            &self.material_pairs,
            &self.gauges,
            &self.efforts,
            &self.efforts,
        ]
    }
}

fn scratch_buffer(device: &Device, params: &Params) -> Buffer {
    array::<[u32; 2]>(device, "scratch", params.page_count.max(2 * CHUNK) * params.capacity)
}

fn effort_buffer(device: &Device, plan: &Plan) -> Buffer {
    array::<f32>(device, "efforts", plan.effort_words() * plan.effort_count().max(1))
}

fn task_buffer(device: &Device, page_count: u32) -> Buffer {
    let mut bytes = vec![0_u8; task_offset(Task { page: page_count, item: 0 }) as usize];
    for (index, place) in (0..).zip(bytes.chunks_mut(TASK_STRIDE as usize)) {
        let task = Task { page: index / TASK_ITEMS, item: index % TASK_ITEMS };
        place[..size_of::<Task>()].copy_from_slice(bytemuck::bytes_of(&task));
    }
    let buffer = device.buffer("tasks", bytes.len() as u64, BufferUsages::UNIFORM);
    device.write(&buffer, 0, &bytes);
    buffer
}

pub(crate) fn uniform_bytes<T: encase::ShaderType + encase::internal::WriteInto>(value: &T) -> Vec<u8> {
    let mut buffer = encase::UniformBuffer::new(Vec::new());
    buffer.write(value).expect("a Vec grows to fit");
    buffer.into_inner()
}
