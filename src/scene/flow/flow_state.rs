//! The state of a scene's flows while it runs.
//!
//! Any read or edit makes the device finish its queued steps, so emitters, sinks and probes all run together, in
//! periodic flow updates.

use super::accumulators::{ProbeAccumulators, ProbeRow};
use super::crossing_scan::{CrossingScan, Detectors, TrackedBody};
use super::emitter_state::EmitterState;
use super::{Flows, Probe, TemplateSet};
use crate::model::{Body, BodyHandle, BodyType, MAX_BODIES, Result};
use crate::scene::clock::intervals_in;
use crate::world::World;

/// Room is reserved for this many seconds of each emitter, and so many bodies at most, as spare slots slow a step. Past
/// that a world grows by a quarter at a time.
const RESERVE: (f64, usize) = (5.0, 32_768);

#[derive(Debug)]
pub(in crate::scene) struct FlowState {
    pub(super) flows: Flows,
    pub(super) detectors: Detectors,
    pub(super) template_sets: Vec<TemplateSet>,
    pub(super) emitter_states: Vec<EmitterState>,
    /// The step count and the time of the last update.
    pub(super) last_update: (u64, f64),
    /// The dynamic bodies at the last update, in order of index.
    pub(super) tracks: Vec<TrackedBody>,
    /// The emitted bodies. A new one takes the first place that is free.
    pub(super) emitted: Vec<Option<Emitted>>,
    /// For each probe, the mass that had passed it by the last update.
    pub(super) passed: Vec<f64>,
    pub(super) accumulators: ProbeAccumulators,
    /// The probes' rows that have not been taken.
    pub rows: Vec<ProbeRow>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Emitted {
    pub body: BodyHandle,
    pub emitter: usize,
    pub diameter: f64,
}

impl FlowState {
    /// `handles` are those of the scene's `bodies`.
    pub fn start(flows: Flows, world: &mut World, bodies: &[Body], handles: &[BodyHandle]) -> Result<Self> {
        let template_sets = flows.validate(|index| bodies.get(index).map(|body| body.body_type))?;
        let dynamic = handles.iter().zip(bodies).filter(|(_, body)| body.body_type == BodyType::Dynamic);
        let tracks = dynamic.map(|(&handle, body)| TrackedBody::new(handle, body, None)).collect();
        let flow_state = Self { tracks, ..Self::new(flows, template_sets, handles) };
        flow_state.accumulators.walls.values().try_for_each(|&(wall, _)| world.add_force_sensor(wall))?;
        flow_state.reserve(world).map(|()| flow_state)
    }

    pub(super) fn new(flows: Flows, template_sets: Vec<TemplateSet>, handles: &[BodyHandle]) -> Self {
        Self {
            emitter_states: vec![EmitterState::default(); template_sets.len()],
            last_update: (0, 0.0),
            tracks: Vec::new(),
            emitted: Vec::new(),
            passed: vec![0.0; flows.probes.len()],
            accumulators: ProbeAccumulators::new(&flows.probes, handles),
            rows: Vec::new(),
            detectors: Detectors::new(&flows),
            flows,
            template_sets,
        }
    }

    pub fn reserve(&self, world: &mut World) -> Result<()> {
        let emitters = self.flows.emitters.iter().zip(&self.template_sets).zip(&self.emitter_states);
        let coming: f64 = emitters
            .map(|((emitter, template_set), emitter_state)| {
                emitter_state.expected_count(emitter, template_set, RESERVE.0)
            })
            .sum();
        let count = (coming.ceil() as usize).min(RESERVE.1).min((MAX_BODIES - world.body_count()) / 2);
        self.template_sets.iter().try_for_each(|template_set| match cfg!(target_family = "wasm") {
            true => world.request_reserve(count, &template_set.typical()).map(drop),
            false => world.reserve(count, &template_set.typical()),
        })
    }

    /// Runs a flow update if one is due. It is called after each step.
    pub async fn update_if_due(&mut self, world: &mut World) -> Result<()> {
        let steps = ((self.flows.interval / world.settings().dt).round() as u64).max(1);
        if world.step_count() / steps <= self.last_update.0 / steps {
            return Ok(());
        }
        // With only emitters, the bodies need to be read only when there is something to place.
        let has_requests = |index| !self.requests(world, index).is_empty();
        if self.flows.sinks.is_empty()
            && self.flows.probes.is_empty()
            && !(0..self.emitter_states.len()).any(has_requests)
        {
            self.last_update = (world.step_count(), world.time());
            return Ok(());
        }
        self.update(world).await
    }

    async fn scan(&self, world: &mut World) -> Result<CrossingScan> {
        let seconds = world.time() - self.last_update.1;
        CrossingScan::run(world, (&self.flows, &self.detectors), (&self.tracks, &self.passed), seconds).await
    }

    async fn update(&mut self, world: &mut World) -> Result<()> {
        let CrossingScan { tracks, absorbed, passed } = self.scan(world).await?;
        (self.tracks, self.passed, self.last_update) = (tracks, passed, (world.step_count(), world.time()));
        world.remove(absorbed)?;
        self.emitted.iter_mut().for_each(|place| _ = place.take_if(|emitted| !world.contains(emitted.body)));
        self.emit(world).await?;

        let intervals = |time: f64| intervals_in(world, time, self.flows.probe_interval);
        if !self.flows.probes.is_empty() && intervals(world.time()) > intervals(self.accumulators.time) {
            self.rows.push(self.accumulators.row(world, &self.flows.probes, &self.tracks, &self.passed).await?);
        }
        Ok(())
    }

    /// Reads a wall's force sensor before the wall is removed, or its impulse since the last row would be lost.
    pub async fn before_removing(&mut self, world: &mut World, body: usize) -> Result<()> {
        self.accumulators.read_wall(world, body).await
    }

    /// The emitted bodies' handles, by place. A handle may have gone stale since the last update.
    pub fn emitted_handles(&self) -> impl Iterator<Item = Option<BodyHandle>> {
        self.emitted.iter().map(|place| place.map(|emitted| emitted.body))
    }

    /// The emitted bodies' handles and descriptions, by place.
    pub fn emitted(&self) -> impl Iterator<Item = Option<(BodyHandle, Body)>> {
        let described = |emitted: Emitted| (emitted.body, self.template_sets[emitted.emitter].body(emitted.diameter));
        self.emitted.iter().map(move |place| place.map(described))
    }

    pub fn columns(&self) -> impl Iterator<Item = String> {
        self.flows.probes.iter().flat_map(Probe::columns)
    }

    pub fn last_row_time(&self) -> f64 {
        self.accumulators.time
    }

    pub async fn partial_row(&self, world: &mut World) -> Result<Option<ProbeRow>> {
        if self.flows.probes.is_empty() || world.time() <= self.accumulators.time {
            return Ok(None);
        }
        let CrossingScan { tracks, passed, .. } = self.scan(world).await?;
        self.accumulators.clone().row(world, &self.flows.probes, &tracks, &passed).await.map(Some)
    }
}
