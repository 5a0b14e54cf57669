//! How a world is laid out within a device's limits. Nothing here changes a result.

use super::buffers::list_count;
use super::kernels::Variant;
use super::reservation::Reservation;
use crate::constants::{
    BLOCK, BodyFlags, HERTZ, HERTZ_WRENCH_WORDS, IterationKind, MAX_PAGES, ORDER_BLOCK, PENALTY_WRENCH_WORDS, WORKGROUP,
};
use crate::layout::{Body, ExtraPoints, Features, Joint, Link, Manifold, Params, State, Vec4Slot, WallForceSensor};
use crate::model::{Error, Result, Settings, Solver};

/// WebGPU's limit on the workgroups of one dispatch.
pub(super) const MAX_GROUPS: u32 = 65_535;
pub(super) const MAX_THREADS: usize = (MAX_GROUPS * WORKGROUP) as usize;
const INITIAL_EVENT_CAPACITY: u32 = 64;
const SMALL_WORLD: u32 = 1024;
const PAIRS_AT_START: u32 = 3;
/// A spare body slot was reserved in order to avoid stalls, so it has the contact slots of a body in a moving pile.
const PAIRS_RESERVED: u32 = 10;
/// Pages are sized so that each body can own this many pairs before they have to be split. A poured pile has fewer,
/// and each page adds dispatches.
const PAIRS_BEFORE_SPLIT: u32 = 8;
/// The same for a spare slot, since a split stalls the run.
const PAIRS_RESERVED_BEFORE_SPLIT: u32 = 12;

#[derive(Clone, Copy)]
pub(super) struct BufferLayout {
    pub params: Params,
    pub features: Features,
    pub solver: Solver,
    pub relaxed: bool,
    pub has_force_sensors: bool,
    /// The reservation, widened to cover what the world already holds.
    pub reservation: Reservation,
    binding_limit: u64,
}

impl BufferLayout {
    pub fn new(
        state: &State,
        settings: &Settings,
        reservation: Reservation,
        binding_limit: u64,
        min_pages: u32,
    ) -> Result<Self> {
        let count = |test: fn(&Body) -> bool| state.bodies.iter().filter(|body| test(body)).count() as u32;
        let body_count = state.bodies.len() as u32;
        check_body_count(state.bodies.len(), binding_limit)?;
        check_cell_count(state.shapes.cell_count.into(), binding_limit)?;
        let params = Params {
            body_count,
            cell_count: body_count.next_power_of_two().max(64),
            page_count: 1,
            dem_doublings: state.dem_doublings,
            motion_term_count: state.motions.values().map(Vec::len).sum::<usize>() as u32,
            event_capacity: INITIAL_EVENT_CAPACITY,
            ..Params::default()
        };
        let (features, solver, reservation) = (state.features, settings.solver, reservation.with(0, 0, state.features));
        let has_force_sensors = !state.force_sensors.is_empty();
        let mut layout =
            Self { params, features, solver, relaxed: false, has_force_sensors, reservation, binding_limit };
        layout.retune(settings);
        layout.enable(features);

        let spare = count(|body| body.is(BodyFlags::REMOVED));
        let pairs = PAIRS_BEFORE_SPLIT * (body_count - spare) + PAIRS_RESERVED_BEFORE_SPLIT * spare;
        let pages = pairs.div_ceil(layout.max_capacity()).max(min_pages).min(MAX_PAGES);
        let page_slots = body_count.div_ceil(pages).max(1).next_multiple_of(ORDER_BLOCK);
        layout.params.page_slots = page_slots;
        layout.params.page_count = body_count.div_ceil(page_slots).max(1);
        let spare = spare.min(page_slots);
        let guess = PAIRS_AT_START * (page_slots - spare) + PAIRS_RESERVED * spare;
        let wanted = settings.contact_capacity.map_or(guess, |total| total / layout.params.page_count);
        layout.set_capacity(wanted.max(2).min(layout.max_capacity()));
        layout.reserve_joints(
            (0..)
                .zip(&state.joints)
                .fold(layout.reservation, |reservation, (id, joint)| reservation.with_joint(id, joint.flags)),
        );
        check_joint_count(layout.reservation.joints as usize, layout.features, binding_limit)?;
        let max_words = binding_limit.max(wgpu::Limits::default().max_storage_buffer_binding_size) / 4;
        if u64::from(layout.table_size()) > max_words {
            let what = format!("the {} counters of this many bodies and pairs", layout.table_size());
            return Err(over_limit(what, max_words, binding_limit));
        }
        Ok(layout)
    }

    pub fn set_capacity(&mut self, capacity: u32) {
        self.params.capacity = capacity;
        let limit = self.binding_limit / u64::from(4 * self.wrench_words()) / u64::from(self.params.page_count);
        self.params.wrench_capacity = if self.params.is_force_model() { capacity.min(limit as u32) } else { 0 };
    }

    pub fn enable(&mut self, features: Features) {
        (self.features, self.reservation) = (features, self.reservation.with(0, 0, features));
        self.params.combines_materials = (features.extended_friction || self.params.is_force_model()).into();
        self.params.bounces = features.bounces.into();
        self.params.stops_each_step = features.events.into();
    }

    pub fn has_material_columns(&self) -> bool {
        self.reservation.features.extended_friction || self.params.is_force_model()
    }

    pub fn has_cohesion_columns(&self) -> bool {
        self.reservation.features.cohesion || self.params.has_adhesive_pairs != 0
    }

    pub fn reserve_joints(&mut self, reservation: Reservation) {
        self.reservation = reservation;
        self.params.joint_count = reservation.joints * self.features.joint_stride();
        self.params.joint_colours = reservation.joint_colours;
        self.params.lay_out_table();
    }

    pub fn wrench_words(&self) -> u32 {
        if self.params.model == HERTZ { HERTZ_WRENCH_WORDS } else { PENALTY_WRENCH_WORDS }
    }

    pub fn wrench_count(&self) -> u32 {
        self.params.wrench_capacity * self.params.page_count
    }

    /// The table's size, in words.
    pub fn table_size(&self) -> u32 {
        self.params.first_adjacency + 2 * self.wrench_count()
    }

    pub fn retune(&mut self, settings: &Settings) {
        self.params = self.params.with_settings(settings);
        self.relaxed = settings.relax_iterations > 0;
    }

    pub fn variant(&self) -> Variant {
        let Features { shapes, locks, conveyors, extended_friction, joints, transmissions, .. } = self.features;
        Variant {
            shapes,
            locks,
            conveyors,
            extended_friction,
            joints,
            transmissions,
            on_chip: false,
            on_link: false,
            hertz: self.params.model == HERTZ,
            dynamic_walls: self.features.dynamic_walls && self.params.model == HERTZ,
            cohesion: (self.features.cohesion || self.params.has_adhesive_pairs != 0) && self.params.model == HERTZ,
            periodic: self.params.is_periodic(),
            motions: self.params.motion_term_count > 0,
            colouring: self.solver == Solver::Pgs && !self.params.is_force_model(),
            relaxed: self.relaxed,
            iteration: IterationKind::SOLVE,
        }
    }

    /// The most raw events that a page can raise in a step.
    pub fn max_events(&self) -> u32 {
        let Params { capacity, page_slots, joint_count, .. } = self.params;
        u32::from(self.features.events) * capacity + 2 * page_slots + joint_count
    }

    /// Whether the contact slots fit in a cache in any order, so that repacking them gains nothing.
    pub fn is_small(&self) -> bool {
        self.params.body_count <= SMALL_WORLD
    }

    /// The most contact slots that a page can have.
    pub fn max_capacity(&self) -> u32 {
        let slot_bytes = if self.reservation.features.shapes.is_multi_point() {
            size_of::<ExtraPoints>()
        } else {
            size_of::<Manifold>()
        };
        let pair_bytes = size_of::<[u32; 2]>() * self.params.page_count as usize;
        (self.binding_limit / slot_bytes.max(pair_bytes).max(4 * list_count(self) as usize) as u64)
            .min(MAX_THREADS as u64) as u32
            / BLOCK
            * BLOCK
    }

    /// A capacity with room to spare for `needed` contact slots, if they fit at all.
    pub fn capacity_for(&self, needed: u32) -> Option<u32> {
        (needed <= self.max_capacity()).then(|| (needed + needed / 4 + WORKGROUP).min(self.max_capacity()))
    }

    pub fn too_many_wrenches(&self) -> Error {
        let limit = self.wrench_count().into();
        over_limit("the pairs that touch in a force model".into(), limit, self.binding_limit)
    }

    /// The number of pages to try when one of them needs more contact slots than it can have.
    pub fn split_pages(&self, needed: u32) -> Result<u32> {
        let Params { page_count, page_slots, .. } = self.params;
        if page_slots > ORDER_BLOCK && 2 * page_count <= MAX_PAGES {
            return Ok(2 * page_count);
        }
        let what = format!("{needed} pairs, with bodies this close together,");
        Err(over_limit(what, self.max_capacity().into(), self.binding_limit))
    }
}

pub(crate) fn max_bodies(binding_limit: u64) -> u64 {
    binding_limit / size_of::<Body>() as u64
}

pub(crate) fn check_body_count(count: usize, binding_limit: u64) -> Result<()> {
    let limit = max_bodies(binding_limit);
    if count as u64 > limit { Err(over_limit(format!("{count} bodies"), limit, binding_limit)) } else { Ok(()) }
}

pub(crate) fn check_joint_count(count: usize, features: Features, binding_limit: u64) -> Result<()> {
    let limit = binding_limit / u64::from(features.joint_stride()) / size_of::<Joint>() as u64;
    if count as u64 > limit { Err(over_limit(format!("{count} joints"), limit, binding_limit)) } else { Ok(()) }
}

pub(crate) fn check_link_count(count: usize, binding_limit: u64) -> Result<()> {
    let limit = binding_limit / size_of::<Link>() as u64;
    if count as u64 > limit { Err(over_limit(format!("{count} links"), limit, binding_limit)) } else { Ok(()) }
}

pub(crate) fn check_sensor_count(count: usize, binding_limit: u64) -> Result<()> {
    let limit = binding_limit / size_of::<WallForceSensor>() as u64;
    if count as u64 > limit {
        Err(over_limit(format!("{count} triangles that wear"), limit, binding_limit))
    } else {
        Ok(())
    }
}

pub(crate) fn check_cell_count(count: u64, binding_limit: u64) -> Result<()> {
    let limit = binding_limit / size_of::<Vec4Slot>() as u64;
    if count > limit {
        Err(over_limit(format!("the {count} cells of its hulls and meshes"), limit, binding_limit))
    } else {
        Ok(())
    }
}

fn over_limit(what: String, limit: u64, binding_limit: u64) -> Error {
    Error::Limit {
        problem: format!(
            "{what} need one buffer, and max_storage_buffer_binding_size ({binding_limit} bytes) holds {limit}"
        ),
    }
}
