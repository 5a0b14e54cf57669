//! A world's state on the device, with everything needed to record work on it.

use std::mem::offset_of;

use super::buffers::{Buffers, measuring_threads};
use super::device::Device;
use super::kernels::Kernels;
use super::plan::Plan;
use super::recorder::Recorder;
use super::stages::Extras;
use super::timing::{Stage, Timer};
use super::transfer::{self, Slots};
use crate::layout::{Control, Edit, Partial, Pool, State, Sweep, Tally, is_sleep_step, sweeps};
use crate::model::{Result, Settings};
use crate::{NO_BODY, WORKGROUP};

pub(super) struct Resident {
    pub device: Device,
    pub plan: Plan,
    pub buffers: Buffers,
    pub slots: Slots,
    sweeps: Vec<Sweep>,
    /// As of the last step that was read back.
    pools: Vec<Pool>,
    tallies: Vec<Tally>,
    /// About how many manifolds have changed their place in the solve order since the last repack.
    misplaced: u64,
    /// What those have cost since then, in manifolds swept out of sequence.
    waste: u64,
}

impl Resident {
    pub fn new(device: &Device, state: &State, settings: &Settings, mut least_pages: u32) -> Result<Self> {
        let slots = Slots::new(&state.bodies);
        let (plan, contacts) = loop {
            let mut plan = Plan::new(state, settings, device.binding_limit, least_pages)?;
            let contacts = slots.paginate(state, &plan);
            let needed = contacts.iter().map(Vec::len).max().unwrap_or(0) as u32;
            if needed <= plan.max_capacity() {
                plan.params.capacity = plan.params.capacity.max(needed);
                break (plan, contacts);
            }
            least_pages = plan.split_pages(needed)?;
        };
        let buffers = Buffers::new(device, &plan);
        transfer::upload_bodies(device, &buffers, &slots, state)?;
        let pools = transfer::upload_contacts(device, &buffers, &plan, &contacts);
        let guess = plan.params.capacity.min(3 * plan.params.page_slots);
        let tally =
            Tally { found: guess, stale: guess, pending: guess, anchored: 0, coloured: guess, uncoloured: guess };
        let tallies = vec![tally; pools.len()];
        device.check()?;
        Ok(Self {
            device: device.clone(),
            plan,
            buffers,
            slots,
            sweeps: sweeps(settings),
            pools,
            tallies,
            misplaced: 0,
            waste: 0,
        })
    }

    /// Runs a halted step, which changes nothing but makes the driver finish compiling.
    pub fn warm_up(&mut self, kernels: &mut Kernels) -> Result<()> {
        self.set_shortfall(1);
        let mut sweeps = self.sweeps.clone();
        sweeps.sort_by_key(|sweep| sweep.kind);
        sweeps.dedup_by_key(|sweep| sweep.kind);
        let mut recorder = self.recorder(kernels, None);
        let repack = !recorder.plan.is_small();
        recorder.step(&sweeps, Extras { edits: 1, try_sleep: true, repack });
        let commands = recorder.end().0.finish();
        self.device.queue.submit([commands]);
        self.set_shortfall(0);
        self.device.poll(wgpu::PollType::wait_indefinitely())
    }

    pub fn set_shortfall(&self, shortfall: u32) {
        self.device.write(&self.buffers.control, offset_of!(Control, shortfall), &[shortfall]);
    }

    /// Also returns the number of dispatches.
    pub fn record_step(
        &mut self,
        kernels: &mut Kernels,
        timer: Option<&Timer>,
        step: u64,
        edits: &[Edit],
    ) -> (wgpu::CommandEncoder, u32) {
        self.write_edits(edits);
        let extras = Extras { edits: edits.len() as u32, try_sleep: is_sleep_step(step), repack: self.take_repack() };
        let sweeps = self.sweeps.clone();
        let mut recorder = self.recorder(kernels, timer);
        recorder.step(&sweeps, extras);
        recorder.end()
    }

    /// Applies edits now. No step may be in flight.
    pub fn apply_edits(&mut self, kernels: &mut Kernels, edits: &[Edit]) {
        self.write_edits(edits);
        let mut recorder = self.recorder(kernels, None);
        recorder.edits(edits.len() as u32);
        let commands = recorder.end().0.finish();
        self.device.queue.submit([commands]);
    }

    pub fn measure(&mut self, kernels: &mut Kernels) -> Result<Vec<Partial>> {
        let threads = measuring_threads(&self.plan.params);
        let mut recorder = self.recorder(kernels, None);
        recorder.begin(Stage::Finish);
        recorder.for_pages("measure", 0, threads);
        let commands = recorder.end().0.finish();
        self.device.queue.submit([commands]);
        self.device.read(&self.buffers.partials, 0..(threads * self.plan.params.page_count) as usize)
    }

    pub fn download(&self, step: u64) -> Result<State> {
        let (bodies, movers) = transfer::download_bodies(&self.device, &self.buffers, &self.slots)?;
        let contacts = transfer::download_contacts(&self.device, &self.buffers, &self.slots, &self.plan)?;
        Ok(State { step, bodies, movers, contacts })
    }

    pub fn note(&mut self, control: &Control) {
        let pages = self.pools.len();
        self.pools.copy_from_slice(&control.pools[..pages]);
        self.tallies.copy_from_slice(&control.tallies[..pages]);
        let sum = |count: fn(&Tally) -> u32| self.tallies.iter().map(|tally| u64::from(count(tally))).sum::<u64>();
        let moved = sum(|tally| tally.pending.saturating_sub(tally.uncoloured) + tally.found / 4);
        self.misplaced = (self.misplaced + moved).min(sum(|tally| tally.coloured + tally.uncoloured));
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
        let old_capacity = std::mem::replace(&mut self.plan.params.capacity, capacity);
        self.buffers.grow(&self.device, &self.plan, old_capacity, &mut self.pools);
        self.device.check()
    }

    fn write_edits(&mut self, edits: &[Edit]) {
        if edits.is_empty() {
            return;
        }
        let in_slot = |edit: &Edit| Edit { body: self.slots.of_id[edit.body as usize], ..*edit };
        let mut edits: Vec<Edit> = edits.iter().map(in_slot).collect();
        edits.sort_by_key(|edit| edit.body);
        edits.resize(edits.len().next_multiple_of(WORKGROUP as usize) + 1, Edit { body: NO_BODY, ..Edit::default() });
        self.buffers.write_edits(&self.device, &edits);
    }

    fn recorder<'a>(&'a mut self, kernels: &'a mut Kernels, timer: Option<&'a Timer>) -> Recorder<'a> {
        Recorder {
            device: &self.device,
            kernels,
            buffers: &mut self.buffers,
            plan: &self.plan,
            tallies: &self.tallies,
            timer,
            variant: self.plan.variant,
            pass: None,
            encoder: self.device.encoder(),
            dispatches: 0,
        }
    }
}
