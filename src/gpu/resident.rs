//! A world's state on the device, with everything needed to record work on it.

use std::mem::offset_of;
use std::sync::Arc;

use super::buffers::Buffers;
use super::commands::Command;
use super::device::Device;
use super::joint_slots::JointSlots;
use super::pacing::Stride;
use super::plan::Plan;
use super::recorder::Recorder;
use super::room::Room;
use super::stages::Extras;
use super::timetable::{RecentDemands, Timetable};
use super::transfer::{self, Slots};
use crate::layout::{Batch, Cell, Control, Gauge, JointEdit, Library, MaterialPair, Pool, Schedule, State, Tally};
use crate::model::geometry::Geometry;
use crate::model::{Result, Settings};
use crate::{JOINT_KEYS, SUBSTEP_LEVELS, UNCOLOURED};

/// A repack costs about as much as one or two ticks.
const TICKS_BETWEEN_REPACKS: u32 = 64;

pub(crate) struct Resident {
    pub device: Device,
    pub(super) plan: Plan,
    pub(super) buffers: Buffers,
    pub(super) slots: Slots,
    pub(super) joint_slots: JointSlots,
    pub shapes: Library,
    pub(super) settings: Settings,
    recent_demands: RecentDemands,
    /// Of the step being recorded.
    pub(super) timetable: Timetable,
    /// As of the last step that was read back.
    pools: Vec<Pool>,
    tallies: Vec<Tally>,
    joint_tallies: [u32; JOINT_KEYS as usize],
    /// About how many manifolds have changed their place in the solve order since the last repack.
    misplaced: u64,
    /// What those have cost since then, in manifolds swept out of sequence.
    waste: u64,
    ticks_since_repack: u32,
    /// Whether the hash holds the bodies as they are now.
    pub(super) has_query_grid: bool,
}

impl Resident {
    /// `room` covers the joints that are `waiting`.
    pub fn new(
        device: &Device,
        state: &State,
        waiting: &[JointEdit],
        settings: &Settings,
        room: Room,
        mut least_pages: u32,
    ) -> Result<Self> {
        let slots = Slots::new(&state.bodies);
        let (plan, contacts) = loop {
            let mut plan = Plan::new(state, settings, room, device.binding_limit, least_pages)?;
            let contacts = slots.paginate(state, &plan);
            let needed = contacts.iter().map(Vec::len).max().unwrap_or(0) as u32;
            if needed <= plan.max_capacity() {
                plan.set_capacity(plan.params.capacity.max(needed));
                break (plan, contacts);
            }
            least_pages = plan.split_pages(needed)?;
        };
        let buffers = Buffers::new(device, &plan, state)?;
        device.write(&buffers.material_pairs, 0, &MaterialPair::table(settings));
        transfer::upload_bodies(device, &buffers, &slots, state)?;
        let joint_slots = JointSlots::new(&state.joints, waiting, &slots);
        joint_slots.upload(device, &buffers, &slots, &state.joints);
        let pools = transfer::upload_contacts(device, &buffers, &plan, &contacts);
        let guess = plan.params.capacity.min(3 * plan.params.page_slots);
        let tally = Tally {
            found: guess,
            stale: guess,
            pending: guess,
            coloured: guess,
            by_colour: [guess / 4; _],
            central: guess / 2,
            anchored: plan.params.page_slots,
            ..Tally::default()
        };
        let tallies = vec![tally; pools.len()];
        device.check()?;
        Ok(Self {
            device: device.clone(),
            plan,
            buffers,
            slots,
            joint_slots,
            shapes: state.shapes.clone(),
            settings: settings.clone(),
            recent_demands: RecentDemands::default(),
            timetable: Timetable::default(),
            pools,
            tallies,
            joint_tallies: [plan.params.joint_count / SUBSTEP_LEVELS; _],
            misplaced: 0,
            waste: 0,
            ticks_since_repack: TICKS_BETWEEN_REPACKS,
            has_query_grid: false,
        })
    }

    pub fn add_shape(&mut self, geometry: &Arc<Geometry>, cells: &[Cell]) -> Result<()> {
        self.buffers.write_shape(&self.device, self.shapes.cell_count, cells)?;
        self.shapes.add(geometry, cells.len());
        Ok(())
    }

    pub fn set_shortfall(&self, shortfall: u32) {
        self.device.write(&self.buffers.control, offset_of!(Control, shortfall), &[shortfall]);
    }

    pub(super) fn record_step(&mut self, batch: &Batch) -> Result<Vec<Command>> {
        let edits = self.write_batch(batch)?;
        self.buffers.fit_notices(&self.device, &self.plan)?;
        self.has_query_grid = false;
        let extras = Extras { edits, repack: self.take_repack() };
        let schedule = self.update_timetable();
        Ok(self.record(|recorder| recorder.step(&schedule, extras)))
    }

    /// For a step that lacked substeps, and left these counters.
    pub(super) fn record_rest_of_step(&mut self, control: &Control) -> Vec<Command> {
        let first = offset_of!(Control, occupied_levels);
        let control = Control { searchers: 0, lacks_substeps: 0, demand: Default::default(), ..*control };
        self.device.write(&self.buffers.control, first, &bytemuck::bytes_of(&control)[first..]);
        let schedule = self.update_timetable();
        self.record(|recorder| recorder.rest_of_step(&schedule))
    }

    fn update_timetable(&mut self) -> Schedule {
        let before = self.plan.params;
        self.timetable = self.recent_demands.timetable(&self.plan);
        self.timetable.describe_in(&mut self.plan.params);
        if self.plan.params != before {
            self.buffers.write_params(&self.device, &self.plan.params);
        }
        Schedule::new(&self.settings, self.plan.features)
    }

    /// The same for a force model.
    pub(super) fn record_leg(&mut self, leg: Stride) -> Result<Vec<Command>> {
        let params = &mut self.plan.params;
        (params.leash, params.leg_ticks) = (leg.leash, leg.ticks);
        params.leg_time = leg.ticks.next_power_of_two() as f32 * params.substep;
        self.buffers.write_params(&self.device, params);
        self.buffers.fit_notices(&self.device, &self.plan)?;
        self.has_query_grid = false;
        let repack = !self.plan.is_small() && self.ticks_since_repack >= TICKS_BETWEEN_REPACKS;
        self.ticks_since_repack =
            leg.ticks + if repack { 0 } else { self.ticks_since_repack.min(TICKS_BETWEEN_REPACKS) };
        let extras = Extras { edits: Default::default(), repack };
        Ok(self.record(|recorder| recorder.leg(leg.ticks, extras)))
    }

    /// No step may be in flight.
    pub fn retune(&mut self, settings: &Settings) {
        self.plan.retune(settings);
        self.settings = settings.clone();
        self.buffers.write_params(&self.device, &self.plan.params);
    }

    pub fn download(&self, step: u64) -> Result<State> {
        let (bodies, movers) = transfer::download_bodies(&self.device, &self.buffers, &self.slots)?;
        let contacts = transfer::download_contacts(&self.device, &self.buffers, &self.slots, &self.plan)?;
        let mut state = State { step, features: self.plan.features, bodies, movers, contacts, ..State::default() };
        state.ordinals = transfer::download_ordinals(&self.device, &self.buffers, &self.slots)?;
        transfer::download_workspaces(&self.device, &self.buffers, &self.slots, &mut state)?;
        let joints =
            self.joint_slots.download(&self.device, &self.buffers, &self.slots, self.plan.params.joint_count)?;
        let materials = self.slots.read_by_id(&self.device, &self.buffers.materials)?;
        Ok(State { shapes: self.shapes.clone(), joints, materials, gauges: self.gauges()?, ..state })
    }

    pub fn gauges(&self) -> Result<Vec<Gauge>> {
        let count = self.buffers.gauges.size() as usize / size_of::<Gauge>();
        self.device.read(&self.buffers.gauges, 0..if self.plan.has_gauges { count } else { 0 })
    }

    pub fn note(&mut self, control: &Control) {
        let pages = self.pools.len();
        self.pools.copy_from_slice(&control.pools[..pages]);
        self.recent_demands.note(control.demand);
        // It halted before it had ordered anything.
        if control.lacks_substeps != 0 {
            let bodies: u32 = control.demand.bodies.iter().sum();
            if bodies > self.timetable.bodies_from(0) * 2 {
                let guess = bodies.min(self.plan.params.page_slots) / 2;
                self.tallies.iter_mut().for_each(|tally| tally.by_colour = [guess; _]);
            }
            return;
        }
        for (tally, last) in self.tallies.iter_mut().zip(control.tallies) {
            let (stale, pending) = (last.stale.max(last.earlier_stale), last.pending.max(last.earlier_pending));
            *tally = Tally { stale, pending, anchored: last.anchored.max(last.earlier_anchored), ..last };
        }
        self.joint_tallies = control.joint_tallies;
        let sum = |count: fn(&Tally) -> u32| self.tallies.iter().map(|tally| u64::from(count(tally))).sum::<u64>();
        let moved = sum(|tally| tally.pending.saturating_sub(tally.by_colour[UNCOLOURED as usize]) + tally.found / 4);
        self.misplaced = (self.misplaced + moved).min(sum(|tally| tally.by_colour.iter().sum::<u32>() + tally.batched));
        self.waste += self.misplaced;
    }

    /// A repack is due once going without it has cost about as much as it does.
    fn take_repack(&mut self) -> bool {
        let in_use: u64 = self.pools.iter().map(|pool| u64::from(self.plan.params.capacity - pool.free)).sum();
        let due = !self.plan.is_small() && self.waste > in_use / 8;
        if due {
            (self.misplaced, self.waste) = (0, 0);
        }
        due
    }

    /// The records in use in the fullest page.
    pub fn most_in_use(&self) -> u32 {
        self.plan.params.capacity - self.pools.iter().map(|pool| pool.free).min().unwrap_or(0)
    }

    /// No step may be in flight.
    pub fn grow(&mut self, capacity: u32) -> Result<()> {
        let mut plan = self.plan;
        plan.set_capacity(capacity);
        self.buffers.grow(&self.device, &plan, self.plan.params.capacity, &mut self.pools)?;
        self.plan = plan;
        self.device.check()
    }

    pub(super) fn record(&self, work: impl FnOnce(&mut Recorder)) -> Vec<Command> {
        let mut recorder = Recorder {
            device: &self.device,
            buffers: &self.buffers,
            plan: &self.plan,
            tallies: &self.tallies,
            joint_tallies: &self.joint_tallies,
            timetable: &self.timetable,
            variant: self.plan.variant(),
            doublings: 0,
            is_later_pass: false,
            commands: Vec::new(),
        };
        work(&mut recorder);
        recorder.commands
    }
}
