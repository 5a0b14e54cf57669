//! Finds the dynamic bodies that have entered a sink or crossed a probe's plane since the last flow update. Each is
//! taken to have moved in a straight line.

use glam::{DVec3, Vec3};

use super::{Flows, Measure};
use crate::model::{AabbTree, Body, BodyHandle, BodyType, Result, Settings};
use crate::world::World;

/// A path is followed this fraction of its length into a sink, so that a plane on the sink's face counts what the sink
/// takes, however the two are rounded.
const PATH_EXTENSION: f64 = 1e-3;
/// The radius given to a plane that has none, in metres. It reaches past any position.
const UNBOUNDED_RADIUS: f64 = 1e9;

/// A dynamic body's state at the last flow update.
#[derive(Clone, Copy, Debug)]
pub(super) struct TrackedBody {
    pub body: BodyHandle,
    pub centre: DVec3,
    pub velocity: Vec3,
    /// 0 for a body that neither the scene nor an emitter made.
    pub mass: f32,
    /// The bounding radius of an emitted body.
    pub reach: Option<f32>,
}

impl TrackedBody {
    pub fn new(handle: BodyHandle, body: &Body, reach: Option<f32>) -> Self {
        Self { body: handle, centre: body.solver_pose().0, velocity: body.velocity, mass: body.total_mass(), reach }
    }

    /// Where free flight would have taken the body, if that is outside the world's bounds. A body that left them can no
    /// longer be read.
    fn exit_position(&self, settings: &Settings, seconds: f64) -> Option<DVec3> {
        let [low, high] = settings.bounds?;
        // Semi-implicit Euler with substep h gives x = x₀ + t (v₀ + g (t + h) / 2).
        let gained = 0.5 * (seconds + settings.substep()) * settings.gravity.as_dvec3();
        Some(self.centre + seconds * (self.velocity.as_dvec3() + gained)).filter(|end| end.clamp(low, high) != *end)
    }
}

/// Finds a body in `tracks`, which is in order of index.
pub(super) fn track_of(tracks: &[TrackedBody], body: BodyHandle) -> Option<&TrackedBody> {
    tracks.get(tracks.partition_point(|track| track.body.id < body.id)).filter(|track| track.body == body)
}

/// The sinks and the flow probes, in trees so that a body is tested only against those near its path.
#[derive(Debug)]
pub(super) struct Detectors {
    sinks: AabbTree,
    planes: AabbTree,
    /// For each sink, the probes that count what it takes.
    counters: Vec<Vec<usize>>,
}

impl Detectors {
    pub fn new(flows: &Flows) -> Self {
        let (mut planes, mut counters) = (Vec::new(), vec![Vec::new(); flows.sinks.len()]);
        for (index, probe) in flows.probes.iter().enumerate() {
            match probe.measure {
                Measure::Plane { point, radius, .. } => {
                    let reach = radius.unwrap_or(UNBOUNDED_RADIUS);
                    planes.push((index, [point - reach, point + reach]));
                }
                Measure::Sink(sink) => counters[sink].push(index),
                _ => {}
            }
        }
        let sinks = AabbTree::new(flows.sinks.iter().map(|sink| sink.region.bounds()).enumerate());
        Self { sinks, planes: AabbTree::new(planes.into_iter()), counters }
    }
}

pub(super) struct CrossingScan {
    /// The bodies that no sink takes.
    pub tracks: Vec<TrackedBody>,
    pub absorbed: Vec<BodyHandle>,
    /// For each probe, the mass that has passed it since the start.
    pub passed: Vec<f64>,
}

impl CrossingScan {
    /// Scans the bodies' paths over the `seconds` since the update that gave `tracks` and `passed`. It changes nothing.
    pub async fn run(
        world: &mut World,
        (flows, detectors): (&Flows, &Detectors),
        (tracks, passed): (&[TrackedBody], &[f64]),
        seconds: f64,
    ) -> Result<Self> {
        let mut crossing_scan =
            Self { tracks: Vec::with_capacity(tracks.len()), absorbed: Vec::new(), passed: passed.to_vec() };
        for (body, state) in world.states_async().await? {
            if world.body_type(body)? != BodyType::Dynamic {
                continue;
            }
            let (centre, velocity) = (state.centre_of_mass, state.velocity);
            let before = track_of(tracks, body).copied().unwrap_or(TrackedBody {
                body,
                centre,
                velocity,
                mass: 0.0,
                reach: None,
            });
            if crossing_scan.trace_move(flows, detectors, &before, centre, world.settings()) {
                crossing_scan.absorbed.push(body);
            } else {
                crossing_scan.tracks.push(TrackedBody { centre, velocity, ..before });
            }
        }
        for track in tracks.iter().filter(|track| !world.contains(track.body)) {
            if let Some(end) = track.exit_position(world.settings(), seconds) {
                crossing_scan.trace_path(flows, detectors, track, end);
            }
        }
        Ok(crossing_scan)
    }

    /// A body that has crossed a periodic side went out of the cell on one path, and came into it on another.
    fn trace_move(
        &mut self,
        flows: &Flows,
        detectors: &Detectors,
        track: &TrackedBody,
        end: DVec3,
        settings: &Settings,
    ) -> bool {
        let travel = end - track.centre;
        let Some((cell, short)) =
            settings.periodic.map(|cell| (cell, cell.nearest_image(travel))).filter(|(_, short)| *short != travel)
        else {
            return self.trace_path(flows, detectors, track, end);
        };
        let sides = DVec3::select(short.cmpgt(DVec3::ZERO), cell.high, cell.low);
        let shares = DVec3::select(short.cmpne(travel), (sides - track.centre) / short, DVec3::ONE);
        // Each path reaches just past its side, so that a probe which lies in either side counts the body.
        let [out, back] =
            [1.0, -1.0].map(|sign| short * (shares.min_element() + sign * PATH_EXTENSION).clamp(0.0, 1.0));
        let back = TrackedBody { centre: end - short + back, ..*track };
        self.trace_path(flows, detectors, track, track.centre + out) || self.trace_path(flows, detectors, &back, end)
    }

    /// Counts the crossings on a body's path to `end`, or to the first sink on it. Returns whether it entered a sink.
    fn trace_path(&mut self, flows: &Flows, detectors: &Detectors, track: &TrackedBody, end: DVec3) -> bool {
        let path = [track.centre, end];
        let entries =
            detectors.sinks.near(path).filter_map(|index| Some((flows.sinks[index].region.entry(path)?, index)));
        let sink = entries.min_by(|one, other| one.0.total_cmp(&other.0).then(one.1.cmp(&other.1)));
        let end = sink.map_or(end, |(share, _)| track.centre.lerp(end, share + PATH_EXTENSION));
        let mass = f64::from(track.mass);
        for index in detectors.planes.near([track.centre, end]) {
            if let Measure::Plane { point, normal, radius } = flows.probes[index].measure {
                self.passed[index] += mass * crossing([track.centre - point, end - point], normal, radius);
            }
        }
        sink.iter().flat_map(|&(_, index)| &detectors.counters[index]).for_each(|&probe| self.passed[probe] += mass);
        sink.is_some()
    }
}

/// How a path crosses a plane through the origin: 1 along the normal, -1 against it, or 0 if it does not cross within
/// `radius`.
fn crossing([from, to]: [DVec3; 2], normal: DVec3, radius: Option<f64>) -> f64 {
    let [before, after] = [from.dot(normal), to.dot(normal)];
    let is_wide = |radius: f64| from.lerp(to, before / (before - after)).length() > radius;
    if (before > 0.0) == (after > 0.0) || radius.is_some_and(is_wide) { 0.0 } else { (after - before).signum() }
}
