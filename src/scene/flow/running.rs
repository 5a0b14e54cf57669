//! Flows in progress.
//!
//! Any read or edit makes the device finish its batch of steps, so all the work is done together, in rounds.

use std::collections::VecDeque;

use super::feed::{Feed, Order};
use super::meters::{Meters, Row};
use super::placing::find_places;
use super::survey::{Survey, Track};
use super::{Flows, Probe, Stock};
use crate::model::{Body, BodyHandle, BodyType, MAX_BODIES, Result};
use crate::scene::clock::{has_reached, intervals_in};
use crate::world::World;

/// Room is reserved for this many seconds of each emitter, and so many bodies at most, as spare places slow a step.
/// Past that a world grows by a quarter at a time.
const RESERVE: (f64, usize) = (5.0, 32_768);
/// Older ones are dropped if nobody takes them.
const MOST_ROWS: usize = 4096;

#[derive(Debug)]
pub(in crate::scene) struct Running {
    pub(super) flows: Flows,
    pub(super) stocks: Vec<Stock>,
    pub(super) feeds: Vec<Feed>,
    /// The step count and the time of the last round.
    pub(super) last_round: (u64, f64),
    /// In order of index.
    pub(super) tracks: Vec<Track>,
    /// A new body takes the first place that is free.
    pub(super) emitted: Vec<Option<Emitted>>,
    /// For each probe, the mass that had passed it by the last round.
    pub(super) passed: Vec<f64>,
    pub(super) meters: Meters,
    pub(super) rows: VecDeque<Row>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Emitted {
    pub body: BodyHandle,
    pub emitter: usize,
    pub diameter: f64,
}

impl Running {
    /// `handles` are those of the scene's `bodies`.
    pub fn start(flows: Flows, world: &mut World, bodies: &[Body], handles: &[BodyHandle]) -> Result<Self> {
        let stocks = flows.validate(|index| bodies.get(index).map(|body| body.body_type))?;
        let dynamic = handles.iter().zip(bodies).filter(|(_, body)| body.body_type == BodyType::Dynamic);
        let tracks = dynamic.map(|(&handle, body)| Track::new(handle, body, None)).collect();
        let running = Self { tracks, ..Self::new(flows, stocks, handles) };
        running.meters.walls.values().try_for_each(|&(wall, _)| world.add_gauge(wall))?;
        running.reserve(world).map(|()| running)
    }

    pub(super) fn new(flows: Flows, stocks: Vec<Stock>, handles: &[BodyHandle]) -> Self {
        Self {
            feeds: vec![Feed::default(); stocks.len()],
            last_round: (0, 0.0),
            tracks: Vec::new(),
            emitted: Vec::new(),
            passed: vec![0.0; flows.probes.len()],
            meters: Meters::new(&flows.probes, handles),
            rows: VecDeque::new(),
            flows,
            stocks,
        }
    }

    pub fn reserve(&self, world: &mut World) -> Result<()> {
        let emitters = self.flows.emitters.iter().zip(&self.stocks).zip(&self.feeds);
        let coming: f64 = emitters.map(|((emitter, stock), feed)| feed.outlook(emitter, stock, RESERVE.0)).sum();
        let count = (coming.ceil() as usize).min(RESERVE.1).min((MAX_BODIES - world.body_count()) / 2);
        self.stocks.iter().try_for_each(|stock| world.reserve(count, &stock.typical()))
    }

    /// To be called after each step.
    pub fn tend(&mut self, world: &mut World) -> Result<()> {
        let steps = ((self.flows.interval / world.settings().dt).round() as u64).max(1);
        if world.step_count() / steps <= self.last_round.0 / steps {
            return Ok(());
        }
        // Emitters alone need to look only when they have something to place.
        let has_orders = |index| !self.orders(world, index).is_empty();
        if self.flows.sinks.is_empty() && self.flows.probes.is_empty() && !(0..self.feeds.len()).any(has_orders) {
            self.last_round = (world.step_count(), world.time());
            return Ok(());
        }
        self.round(world)
    }

    fn round(&mut self, world: &mut World) -> Result<()> {
        let Survey { tracks, sunk, passed } = self.survey(world)?;
        (self.tracks, self.passed, self.last_round) = (tracks, passed, (world.step_count(), world.time()));
        world.remove(sunk)?;
        self.emitted.iter_mut().for_each(|place| _ = place.take_if(|emitted| !world.contains(emitted.body)));
        (0..self.feeds.len()).try_for_each(|index| self.emit(world, index))?;

        let intervals = |time: f64| intervals_in(world, time, self.flows.probe_interval);
        if !self.flows.probes.is_empty() && intervals(world.time()) > intervals(self.meters.time) {
            self.rows.drain(..(self.rows.len() + 1).saturating_sub(MOST_ROWS));
            self.rows.push_back(self.meters.row(world, &self.flows.probes, &self.tracks, &self.passed)?);
        }
        Ok(())
    }

    fn survey(&self, world: &mut World) -> Result<Survey> {
        Survey::take(world, &self.flows, &self.tracks, &self.passed, world.time() - self.last_round.1)
    }

    fn orders(&self, world: &World, index: usize) -> Vec<Order> {
        let emitter = &self.flows.emitters[index];
        if !has_reached(world, emitter.start) {
            return Vec::new();
        }
        self.feeds[index].orders(emitter, &self.stocks[index], world.time())
    }

    fn emit(&mut self, world: &mut World, index: usize) -> Result<()> {
        let orders = self.orders(world, index);
        let centres = find_places(world, &self.flows.emitters[index], &orders, &self.tracks)?;
        self.feeds[index].fitted = (centres.len() < orders.len()).then_some(centres.len() as u32);
        let mut place = 0;
        for (order, centre) in orders.into_iter().zip(centres) {
            let offset = order.body.solver_pose().0 - order.body.position;
            let body = order.body.at(centre - offset);
            let handle = world.insert(body.clone())?;
            self.feeds[index].note(&body);
            self.tracks.push(Track::new(handle, &body, Some(order.reach)));
            place += self.emitted[place..].iter().take_while(|place| place.is_some()).count();
            self.emitted.resize(self.emitted.len().max(place + 1), None);
            self.emitted[place] = Some(Emitted { body: handle, emitter: index, diameter: order.diameter });
        }
        self.tracks.sort_by_key(|track| track.body.id);
        Ok(())
    }

    /// What a wall has borne since the last row would go with it.
    pub fn before_removing(&mut self, world: &mut World, body: usize) -> Result<()> {
        self.meters.read_wall(world, body)
    }

    /// By place. A handle may have gone stale since the last round.
    pub fn emitted_handles(&self) -> impl Iterator<Item = Option<BodyHandle>> {
        self.emitted.iter().map(|place| place.map(|emitted| emitted.body))
    }

    /// The same with their descriptions.
    pub fn emitted(&self) -> impl Iterator<Item = Option<(BodyHandle, Body)>> {
        let described = |emitted: Emitted| (emitted.body, self.stocks[emitted.emitter].body(emitted.diameter));
        self.emitted.iter().map(move |place| place.map(described))
    }

    pub fn columns(&self) -> impl Iterator<Item = String> {
        self.flows.probes.iter().flat_map(Probe::columns)
    }

    pub fn take_rows(&mut self) -> Vec<Row> {
        self.rows.drain(..).collect()
    }

    pub fn partial_row(&self, world: &mut World) -> Result<Option<Row>> {
        if self.flows.probes.is_empty() || world.time() <= self.meters.time {
            return Ok(None);
        }
        let Survey { tracks, passed, .. } = self.survey(world)?;
        self.meters.clone().row(world, &self.flows.probes, &tracks, &passed).map(Some)
    }
}
