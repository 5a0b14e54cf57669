//! What the dynamic bodies have done since the last round. Each is taken to have gone in a straight line.

use glam::{DVec3, Vec3};

use super::{Flows, Measure};
use crate::model::{Body, BodyHandle, BodyType, Result, Settings};
use crate::world::World;

/// Of a path. A plane that lies on a sink's face sees what the sink takes, however the two are rounded.
const GRACE: f64 = 1e-3;

/// A dynamic body at the last round.
#[derive(Clone, Copy, Debug)]
pub(super) struct Track {
    pub body: BodyHandle,
    pub centre: DVec3,
    pub velocity: Vec3,
    /// 0 for a body that neither the scene nor an emitter made.
    pub mass: f32,
    /// Of a sphere around an emitted body.
    pub reach: Option<f32>,
}

impl Track {
    pub fn new(handle: BodyHandle, body: &Body, reach: Option<f32>) -> Self {
        Self { body: handle, centre: body.solver_pose().0, velocity: body.velocity, mass: body.total_mass(), reach }
    }

    /// A body that left the bounds can no longer be read. If free flight takes it out, that is where it went.
    fn escape(&self, settings: &Settings, seconds: f64) -> Option<DVec3> {
        let [low, high] = settings.bounds?;
        // The solver takes each substep at the velocity that ends it.
        let gained = 0.5 * (seconds + settings.substep()) * settings.gravity.as_dvec3();
        Some(self.centre + seconds * (self.velocity.as_dvec3() + gained)).filter(|end| end.clamp(low, high) != *end)
    }
}

/// The tracks are in order of index.
pub(super) fn track_of(tracks: &[Track], body: BodyHandle) -> Option<&Track> {
    tracks.get(tracks.partition_point(|track| track.body.id < body.id)).filter(|track| track.body == body)
}

pub(super) struct Survey {
    /// Of the bodies that no sink takes.
    pub tracks: Vec<Track>,
    pub sunk: Vec<BodyHandle>,
    /// For each probe, the mass that has passed it since the start.
    pub passed: Vec<f64>,
}

impl Survey {
    /// It changes nothing. `tracks` and `passed` are as the last round left them, `seconds` ago.
    pub fn take(world: &mut World, flows: &Flows, tracks: &[Track], passed: &[f64], seconds: f64) -> Result<Self> {
        let mut survey = Self { tracks: Vec::with_capacity(tracks.len()), sunk: Vec::new(), passed: passed.to_vec() };
        for (body, state) in world.states()? {
            if world.body_type(body)? != BodyType::Dynamic {
                continue;
            }
            let (centre, velocity) = (state.centre_of_mass, state.velocity);
            let before =
                track_of(tracks, body).copied().unwrap_or(Track { body, centre, velocity, mass: 0.0, reach: None });
            if survey.follow(flows, &before, centre) {
                survey.sunk.push(body);
            } else {
                survey.tracks.push(Track { centre, velocity, ..before });
            }
        }
        for track in tracks.iter().filter(|track| !world.contains(track.body)) {
            if let Some(end) = track.escape(world.settings(), seconds) {
                survey.follow(flows, track, end);
            }
        }
        Ok(survey)
    }

    /// Counts a body's way to `end`, or to the first sink on it. Returns whether there is one.
    fn follow(&mut self, flows: &Flows, track: &Track, end: DVec3) -> bool {
        let entries = flows.sinks.iter().map(|sink| sink.region.entry([track.centre, end]));
        let entries = entries.enumerate().filter_map(|(index, share)| Some((index, share?)));
        let sink = entries.min_by(|one, other| one.1.total_cmp(&other.1));
        let end = sink.map_or(end, |(_, share)| track.centre.lerp(end, share + GRACE));
        for (probe, passed) in flows.probes.iter().zip(&mut self.passed) {
            let times = match probe.measure {
                Measure::Plane { point, normal, radius } => {
                    crossing([track.centre - point, end - point], normal, radius)
                }
                Measure::Sink(index) if sink.is_some_and(|(taker, _)| taker == index) => 1.0,
                _ => 0.0,
            };
            *passed += times * f64::from(track.mass);
        }
        sink.is_some()
    }
}

/// 1 along the normal, -1 against it, or 0, for a plane through the origin.
fn crossing([from, to]: [DVec3; 2], normal: DVec3, radius: Option<f64>) -> f64 {
    let [before, after] = [from.dot(normal), to.dot(normal)];
    let is_wide = |radius: f64| from.lerp(to, before / (before - after)).length() > radius;
    if (before > 0.0) == (after > 0.0) || radius.is_some_and(is_wide) { 0.0 } else { (after - before).signum() }
}
