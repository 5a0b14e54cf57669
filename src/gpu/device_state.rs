//! A world's state on the device, with everything needed to record work on it.

use std::collections::BTreeMap;
use std::mem::offset_of;
use std::ops::Range;
use std::sync::Arc;

use super::buffer_layout::{BufferLayout, check_link_count};
use super::buffers::Buffers;
use super::commands::Command;
use super::device::Device;
use super::forecast::Forecast;
use super::interval::Interval;
use super::joint_slots::JointSlots;
use super::links::link_records;
use super::planes::Planes;
use super::recorder::Recorder;
use super::reservation::Reservation;
use super::skin_tuner::BatchPlan;
use super::stages::StepOptions;
use super::timetable::Timetable;
use super::transfer::{self, Slots};
use crate::constants::UNCOLOURED;
use crate::layout::{
    Articulations, ContactPool, Counters, EditList, IntervalEnd, JointEdit, ListCounts, MaterialPair, MotionTerm,
    Params, Schedule, ShapePool, SharedGeometry, State, Vec4Slot, WallForceSensor, Watch,
};
use crate::model::{Result, Settings};

/// A repack costs about as much as one or two substeps.
const SUBSTEPS_BETWEEN_REPACKS: u32 = 64;

pub(crate) struct DeviceState {
    pub device: Device,
    pub(super) layout: BufferLayout,
    pub(super) buffers: Buffers,
    pub(super) slots: Slots,
    pub(super) joint_slots: JointSlots,
    pub shapes: ShapePool,
    /// The device only reads these, so they need no download.
    motions: BTreeMap<u32, Vec<MotionTerm>>,
    pub(super) planes: Planes,
    pub(super) settings: Settings,
    /// One forecast for the first interval of a step, and one for the later ones.
    forecasts: [Forecast; 2],
    /// The last step that was recorded with later intervals.
    last_divided: Option<u64>,
    /// The timetable of the step that is being recorded.
    pub(super) timetable: Timetable,
    /// Each page's use of contact slots, as of the last step that was read back.
    pools: Vec<ContactPool>,
    /// About how many manifolds have changed their place in the solve order since the last repack.
    misplaced: u64,
    /// What the misplaced manifolds have cost since then, in visits out of sequence.
    waste: u64,
    substeps_since_repack: u32,
    /// Whether the spatial hash holds the bodies as they are now.
    pub(super) has_query_grid: bool,
    /// What the last observation read, whose lists are still on the device.
    pub(super) watched: Option<Arc<Watch>>,
}

impl DeviceState {
    /// `reservation` covers the joints that are `waiting`.
    pub async fn new(
        device: &Device,
        state: &State,
        waiting: &[JointEdit],
        settings: &Settings,
        reservation: Reservation,
        mut min_pages: u32,
    ) -> Result<Self> {
        let slots = Slots::new(&state.bodies);
        let (mut layout, contacts) = loop {
            let mut layout = BufferLayout::new(state, settings, reservation, device.info.binding_limit, min_pages)?;
            let contacts = slots.paginate(state, &layout);
            let needed = contacts.iter().map(Vec::len).max().unwrap_or(0) as u32;
            if needed <= layout.max_capacity() {
                layout.set_capacity(layout.params.capacity.max(needed));
                break (layout, contacts);
            }
            min_pages = layout.split_pages(needed)?;
        };
        let joint_slots = JointSlots::new(state, waiting, &slots);
        let articulations = Articulations::new(&state.joints, waiting, &state.ordinals);
        check_link_count(articulations.links.len(), device.info.binding_limit)?;
        let (links, link_count) = link_records(&articulations, &slots, &joint_slots);
        (layout.params.articulation_count, layout.params.link_count) = (articulations.trees.len() as u32, link_count);
        let buffers = Buffers::new(device, &layout, state, &links)?;
        device.write(&buffers.material_pairs, 0, &MaterialPair::table(settings));
        transfer::upload_bodies(device, &buffers, &slots, state, &articulations).await?;
        joint_slots.upload(device, &buffers, &slots, state);
        let pools = transfer::upload_contacts(device, &buffers, &layout, &contacts);
        device.check()?;
        let mut device_state = Self {
            device: device.clone(),
            planes: Planes::of(state, &slots),
            layout,
            buffers,
            slots,
            joint_slots,
            shapes: state.shapes.clone(),
            motions: state.motions.clone(),
            settings: settings.clone(),
            forecasts: [(); 2].map(|()| Forecast::new(&layout.params)),
            last_divided: None,
            timetable: Timetable::default(),
            pools,
            misplaced: 0,
            waste: 0,
            substeps_since_repack: SUBSTEPS_BETWEEN_REPACKS,
            has_query_grid: false,
            watched: None,
        };
        device_state.write_planes().map(|()| device_state)
    }

    pub fn add_shape(&mut self, geometry: &SharedGeometry, cells: &[Vec4Slot]) -> Result<()> {
        self.buffers.write_shape(&self.device, self.shapes.cell_count, cells)?;
        self.shapes.add(geometry.clone(), cells.len());
        // The shape has taken the tree's place.
        self.planes.forget_tree();
        Ok(())
    }

    pub(super) fn write_planes(&mut self) -> Result<()> {
        self.planes.write(&self.device, &mut self.buffers, &mut self.layout.params, self.shapes.cell_count)
    }

    pub fn set_overflow_count(&self, overflow_count: u32) {
        self.device.write(&self.buffers.counters, offset_of!(Counters, overflow_count), &[overflow_count]);
    }

    /// Returns the interval, with enough doublings for all the intervals that its step is likely to have.
    pub(super) fn with_forecast(&self, interval: Interval) -> Interval {
        let [first, later] = self.forecasts.each_ref().map(Forecast::interval_doublings);
        let doublings = interval.doublings.max(first);
        Interval { doublings: if doublings == 0 { 0 } else { doublings.max(later) }, ..interval }
    }

    /// Lists an interval's commands. `step` is the step count before it.
    pub(super) fn record_interval(
        &mut self,
        step: u64,
        interval: Interval,
        edit_list: &EditList,
    ) -> Result<Vec<Command>> {
        let edits = self.write_edit_list(edit_list)?;
        self.write_planes()?;
        self.buffers.fit_event_buffers(&self.device, &self.layout)?;
        self.has_query_grid = false;
        if interval.is_closing() {
            self.set_params(self.layout.params.for_interval(0));
            return Ok(self.record(|recorder| recorder.close_step()));
        }
        let schedule = self.update_timetable(step, interval)?;
        let options = StepOptions { edits, repack: interval.start == 0 && self.take_repack() };
        Ok(self.record(|recorder| recorder.interval(&schedule, options)))
    }

    /// Lists the remaining commands of an interval that lacked substeps, and left these counters.
    pub(super) fn record_rest(&mut self, step: u64, interval: Interval, counters: &Counters) -> Result<Vec<Command>> {
        self.write_planes()?;
        let first = offset_of!(Counters, occupied_levels);
        let counters = Counters { pair_queries: 0, lacks_substeps: 0, demand: Default::default(), ..*counters };
        self.device.write(&self.buffers.counters, first, &bytemuck::bytes_of(&counters)[first..]);
        let schedule = self.update_timetable(step, interval)?;
        Ok(self.record(|recorder| recorder.rest_of_interval(&schedule)))
    }

    fn update_timetable(&mut self, step: u64, Interval { start, doublings }: Interval) -> Result<Schedule> {
        if doublings > 0 {
            self.buffers.fit_interval_ends(&self.device, &self.layout)?;
            self.last_divided = self.last_divided.max(Some(step));
        }
        let mut params = self.layout.params.for_interval(start);
        params.recorded_interval_doublings = doublings;
        params.has_kept_pairs = self.last_divided.is_some_and(|last| step <= last + 1).into();
        self.timetable = self.forecasts[usize::from(start > 0)].timetable(&self.layout);
        self.timetable.describe_in(&mut params);
        self.set_params(params);
        Ok(Schedule::new(&self.settings))
    }

    fn set_params(&mut self, params: Params) {
        if std::mem::replace(&mut self.layout.params, params) != params {
            self.buffers.write_params(&self.device, &params);
        }
    }

    /// Lists the commands of a force model's DEM batch.
    pub(super) fn record_dem_batch(&mut self, dem_batch: BatchPlan) -> Result<Vec<Command>> {
        self.write_planes()?;
        let params = &mut self.layout.params;
        (params.skin, params.dem_batch_substeps) = (dem_batch.skin, dem_batch.substep_count);
        params.dem_batch_time = dem_batch.substep_count.next_power_of_two() as f32 * params.substep;
        self.buffers.write_params(&self.device, params);
        self.buffers.fit_event_buffers(&self.device, &self.layout)?;
        self.has_query_grid = false;
        let repack = !self.layout.is_small() && self.substeps_since_repack >= SUBSTEPS_BETWEEN_REPACKS;
        self.substeps_since_repack =
            dem_batch.substep_count + if repack { 0 } else { self.substeps_since_repack.min(SUBSTEPS_BETWEEN_REPACKS) };
        let options = StepOptions { edits: Default::default(), repack };
        Ok(self.record(|recorder| recorder.dem_batch(dem_batch.substep_count, options)))
    }

    /// No DEM batch may be in flight.
    pub(super) fn set_dem_doublings(&mut self, dem_doublings: u32) {
        self.set_params(Params { dem_doublings, ..self.layout.params }.with_settings(&self.settings));
    }

    /// No step may be in flight.
    pub fn retune(&mut self, settings: &Settings) -> Result<()> {
        self.layout.retune(settings);
        self.settings = settings.clone();
        self.buffers.write_params(&self.device, &self.layout.params);
        Ok(())
    }

    pub async fn download(&self, step: u64) -> Result<State> {
        let (bodies, solver_bodies) = transfer::download_bodies(&self.device, &self.buffers, &self.slots).await?;
        let contacts = transfer::download_contacts(&self.device, &self.buffers, &self.slots, &self.layout).await?;
        let mut state =
            State { step, features: self.layout.features, bodies, solver_bodies, contacts, ..State::default() };
        state.ordinals = transfer::download_ordinals(&self.device, &self.buffers, &self.slots).await?;
        transfer::download_scratch(&self.device, &self.buffers, &self.slots, &mut state).await?;
        let joint_count = self.layout.params.joint_count;
        self.joint_slots.download(&self.device, &self.buffers, &self.slots, joint_count, &mut state).await?;
        let materials = self.slots.read_by_id(&self.device, &self.buffers.materials).await?;
        let sensor_count = self.buffers.force_sensors.size() as usize / size_of::<WallForceSensor>();
        let force_sensors = self.force_sensors(0..sensor_count * usize::from(self.layout.has_force_sensors)).await?;
        (state.motions, state.dem_doublings) = (self.motions.clone(), self.layout.params.dem_doublings);
        Ok(State { shapes: self.shapes.clone(), materials, force_sensors, ..state })
    }

    /// Lays the same world out in this many pages. That may be between two intervals of a step.
    pub(super) async fn with_pages(&self, step: u64, is_mid_step: bool, pages: u32) -> Result<Self> {
        let mut new =
            Self::new(&self.device, &self.download(step).await?, &[], &self.settings, self.layout.reservation, pages)
                .await?;
        if is_mid_step {
            let ends: Vec<IntervalEnd> = self.slots.read_by_id(&self.device, &self.buffers.interval_ends).await?;
            let by_slot = Vec::from_iter(new.slots.ids.iter().map(|&id| ends[id as usize]));
            new.buffers.fit_interval_ends(&self.device, &new.layout)?;
            self.device.write(&new.buffers.interval_ends, 0, &by_slot);
        }
        Ok(new)
    }

    pub async fn force_sensors(&self, range: Range<usize>) -> Result<Vec<WallForceSensor>> {
        self.device.read(&self.buffers.force_sensors, range).await
    }

    /// Updates the forecasts from the counters that an interval of this step, or a DEM batch, has left.
    pub(super) fn update(&mut self, step: u64, interval: Interval, counters: &Counters) {
        let pages = self.pools.len();
        self.pools.copy_from_slice(&counters.pools[..pages]);
        if !interval.is_closing() {
            self.forecasts[usize::from(interval.start > 0)].update(step, counters, &self.layout);
        }
        if interval.start > 0 || counters.lacks_substeps != 0 {
            return;
        }
        let list_counts = &self.forecasts[0].list_counts;
        let sum = |count: fn(&ListCounts) -> u32| {
            list_counts.iter().map(|page_counts| u64::from(count(page_counts))).sum::<u64>()
        };
        let moved = sum(|page_counts| {
            page_counts.pending.saturating_sub(page_counts.by_colour[UNCOLOURED as usize]) + page_counts.found / 4
        });
        self.misplaced = (self.misplaced + moved)
            .min(sum(|page_counts| page_counts.by_colour.iter().sum::<u32>() + page_counts.batched));
        self.waste += self.misplaced;
    }

    /// A repack is due once going without it has cost about as much as it does.
    fn take_repack(&mut self) -> bool {
        let in_use: u64 = self.pools.iter().map(|pool| u64::from(self.layout.params.capacity - pool.free)).sum();
        let due = !self.layout.is_small() && self.waste > in_use / 8;
        if due {
            (self.misplaced, self.waste) = (0, 0);
        }
        due
    }

    /// The contact slots in use in the fullest page.
    pub fn max_slots_in_use(&self) -> u32 {
        self.layout.params.capacity - self.pools.iter().map(|pool| pool.free).min().unwrap_or(0)
    }

    /// No step may be in flight.
    pub fn grow(&mut self, capacity: u32) -> Result<()> {
        let mut layout = self.layout;
        layout.set_capacity(capacity);
        self.buffers.grow(&self.device, &layout, self.layout.params.capacity, &mut self.pools)?;
        self.layout = layout;
        self.device.check()
    }

    pub(super) fn record(&self, work: impl FnOnce(&mut Recorder)) -> Vec<Command> {
        let forecast = &self.forecasts[usize::from(self.layout.params.is_later_interval())];
        let mut recorder = Recorder {
            device: &self.device,
            buffers: &self.buffers,
            layout: &self.layout,
            list_counts: &forecast.list_counts,
            joint_key_counts: &forecast.joint_key_counts,
            timetable: &self.timetable,
            variant: self.layout.variant(),
            doublings: 0,
            is_later_pass: false,
            commands: Vec::new(),
        };
        work(&mut recorder);
        recorder.commands
    }
}
