//! Finds free positions for new bodies, by random trials against overlap queries.

use std::collections::HashMap;

use glam::DVec3;

use super::Emitter;
use super::crossing_scan::{TrackedBody, track_of};
use super::emitter_state::SpawnRequest;
use super::rng::{CounterRng, Purpose};
use crate::model::{AabbTree, Body, BodyHandle, Overlap, Result, Shape};
use crate::world::World;

/// The points tried for each body that is waiting, in a first query and then in a second. Each query waits for the
/// device.
const TRIALS: [usize; 2] = [2, 8];
const SPARE_TRIALS: usize = 32;
/// A factor on radii that leaves a gap which rounding cannot close.
const CLEARANCE: f32 = 1.001;

/// What one emitter has to place.
pub(super) struct PlacementJob {
    pub emitter: usize,
    pub requests: Vec<SpawnRequest>,
    /// The centres of mass for as many of the requests as fit, from the first on.
    pub places: Vec<DVec3>,
}

impl PlacementJob {
    pub fn new(emitter: usize, requests: Vec<SpawnRequest>) -> Self {
        Self { emitter, requests, places: Vec::new() }
    }

    /// Overlap queries at random points of the region, each with the bounding sphere of the widest body.
    fn queries(&self, emitter: &Emitter, trials: usize, rng: &mut CounterRng) -> Vec<Overlap> {
        let waiting @ 1.. = self.requests.len() - self.places.len() else { return Vec::new() };
        let widest = Shape::sphere(CLEARANCE * self.requests.iter().map(|request| request.reach).fold(0.0, f32::max));
        let query = |_| {
            let sphere = Overlap::new(widest.clone(), emitter.region.any_point(rng));
            sphere.mask(emitter.body.mask).world(emitter.body.world)
        };
        (0..trials * waiting + SPARE_TRIALS).map(query).collect()
    }
}

pub(super) async fn find_places(
    world: &mut World,
    emitters: &[Emitter],
    jobs: &mut [PlacementJob],
    tracks: &[TrackedBody],
) -> Result<()> {
    let rng = |job: &PlacementJob| CounterRng::new(emitters[job.emitter].seed, Purpose::Places, world.step_count());
    let (mut rng, mut placed) = (Vec::from_iter(jobs.iter().map(rng)), PlacedBodies::default());
    for trials in TRIALS {
        let (mut queries, mut owners) = (Vec::new(), Vec::new());
        for (place, (job, rng)) in jobs.iter().zip(&mut rng).enumerate() {
            queries.extend(job.queries(&emitters[job.emitter], trials, rng));
            owners.resize(queries.len(), place);
        }
        if queries.is_empty() {
            break;
        }
        let found = world.read_async(|world| world.request_overlaps(&queries)).await?;
        for ((query, neighbours), owner) in queries.iter().zip(found).zip(owners) {
            let PlacementJob { emitter, requests, places } = &mut jobs[owner];
            let Some(request) = requests.get(places.len()) else { continue };
            // The query was for the widest body. Only emitted neighbours have a known bounding radius for a finer test.
            let is_clear_of = |&body: &BodyHandle| {
                let known = track_of(tracks, body).and_then(|track| Some((track.centre, track.reach?)));
                known.is_some_and(|other| are_apart((query.position, request.reach), other))
            };
            if neighbours.iter().all(is_clear_of) && placed.try_place(*emitter, request, query.position) {
                places.push(query.position);
            }
        }
    }
    Ok(())
}

fn are_apart(one: (DVec3, f32), other: (DVec3, f32)) -> bool {
    one.0.distance(other.0) >= f64::from(CLEARANCE * (one.1 + other.1))
}

/// The bodies that have been given a position and are not in the world yet.
#[derive(Default)]
struct PlacedBodies {
    /// The centre and the bounding radius of each, its emitter, and its layers.
    list: Vec<((DVec3, f32), usize, u32)>,
    /// A tree of their bounds for each numbered world.
    trees: HashMap<u32, AabbTree>,
}

impl PlacedBodies {
    fn try_place(&mut self, emitter: usize, request: &SpawnRequest, centre: DVec3) -> bool {
        let (Body { layers, mask, world, .. }, sphere) = (&request.body, (centre, request.reach));
        let (tree, reach) = (self.trees.entry(*world).or_default(), f64::from(CLEARANCE * request.reach));
        let bounds = [centre - reach, centre + reach];
        let has_room = tree.near(bounds).map(|number| self.list[number]).all(|(other, source, its_layers)| {
            (source != emitter && its_layers & mask == 0) || are_apart(sphere, other)
        });
        if has_room {
            tree.insert(self.list.len(), bounds);
            self.list.push((sphere, emitter, *layers));
        }
        has_room
    }
}
