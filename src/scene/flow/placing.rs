//! Finding room for new bodies, by trial.

use std::collections::HashMap;

use glam::{DVec3, I64Vec3};

use super::Emitter;
use super::dice::{Dice, Purpose};
use super::feed::Order;
use super::survey::{Track, track_of};
use crate::model::{BodyHandle, Overlap, Result, Shape};
use crate::world::World;

/// The points tried for each body that is waiting, in a first query and then in a second. Each waits for the device.
const TRIALS: [usize; 2] = [2, 8];
const SPARE_TRIALS: usize = 32;
/// Leaves a gap that rounding cannot close.
const CLEARANCE: f32 = 1.001;

/// The centres of mass for as many of the orders as fit, from the first on.
pub(super) fn find_places(
    world: &mut World,
    emitter: &Emitter,
    orders: &[Order],
    tracks: &[Track],
) -> Result<Vec<DVec3>> {
    let widest = CLEARANCE * orders.iter().map(|order| order.reach).fold(0.0, f32::max);
    let mut dice = Dice::new(emitter.seed, Purpose::Places, world.step_count());
    let (mut places, mut newcomers) = (Vec::new(), Newcomers { cell: 2.0 * f64::from(widest), cells: HashMap::new() });
    for trials in TRIALS {
        let waiting = orders.len() - places.len();
        if waiting == 0 {
            break;
        }
        let probe = |_| {
            let sphere = Overlap::new(Shape::sphere(widest), emitter.region.any_point(&mut dice));
            sphere.mask(emitter.body.mask).world(emitter.body.world)
        };
        let probes = Vec::from_iter((0..trials * waiting + SPARE_TRIALS).map(probe));
        for (Overlap { position: point, .. }, neighbours) in probes.iter().zip(world.overlaps(&probes)?) {
            let Some(&Order { reach, .. }) = orders.get(places.len()) else { break };
            // The query was for the widest body. Only emitted neighbours have a known reach to judge more finely by.
            let is_clear_of = |&body: &BodyHandle| {
                let known = track_of(tracks, body).and_then(|track| Some((track.centre, track.reach?)));
                known.is_some_and(|other| are_apart((*point, reach), other))
            };
            if neighbours.iter().all(is_clear_of) && newcomers.admit(*point, reach) {
                places.push(*point);
            }
        }
    }
    Ok(places)
}

fn are_apart(one: (DVec3, f32), other: (DVec3, f32)) -> bool {
    one.0.distance(other.0) >= f64::from(CLEARANCE * (one.1 + other.1))
}

/// Those that have been given a place and are not in the world yet, in a grid as wide as the widest.
struct Newcomers {
    cell: f64,
    cells: HashMap<I64Vec3, Vec<(DVec3, f32)>>,
}

impl Newcomers {
    fn admit(&mut self, centre: DVec3, reach: f32) -> bool {
        let home = (centre / self.cell).floor().as_i64vec3();
        let around = (0..27).filter_map(|i| self.cells.get(&(home + I64Vec3::new(i % 3, i / 3 % 3, i / 9) - 1)));
        let has_room = around.flatten().all(|&other| are_apart((centre, reach), other));
        if has_room {
            self.cells.entry(home).or_default().push((centre, reach));
        }
        has_room
    }
}
