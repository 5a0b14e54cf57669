//! The probes' accumulators. They keep totals since the start, and a row reports the change since the last row.

use std::collections::BTreeMap;

use glam::DVec3;

use super::bulk::{BulkReading, BulkState};
use super::crossing_scan::TrackedBody;
use super::{Measure, Probe};
use crate::model::{AabbTree, BodyHandle, Result};
use crate::world::{WallImpulse, World};

/// What the probes measured in the interval that ends at a step.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ProbeRow {
    /// The step count at its end.
    pub step: u64,
    /// The simulated time at its end, in seconds.
    pub time: f64,
    /// One for each of the [columns](crate::Playback::probe_columns).
    pub values: Vec<f64>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct ProbeAccumulators {
    /// The time of the last row.
    pub time: f64,
    /// Each probe's totals at the last row.
    pub totals: Vec<Total>,
    /// For each wall, by its index in the scene: its handle, and the impulse and its moment as they were last read.
    pub walls: BTreeMap<usize, (BodyHandle, [DVec3; 2])>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Total {
    pub mass: f64,
    /// The impulse, and its moment about the origin.
    pub impulse: [DVec3; 2],
}

impl ProbeAccumulators {
    /// `handles` are the scene's bodies.
    pub fn new(probes: &[Probe], handles: &[BodyHandle]) -> Self {
        let walls = probes.iter().flat_map(|probe| match &probe.measure {
            Measure::Wall { bodies, .. } => &bodies[..],
            _ => &[],
        });
        let walls = walls.map(|&index| (index, (handles[index], [DVec3::ZERO; 2]))).collect();
        Self { time: 0.0, totals: vec![Total::default(); probes.len()], walls }
    }

    /// Reads a wall force sensor. A wall that has been removed keeps its last reading.
    pub async fn read_wall(&mut self, world: &mut World, index: usize) -> Result<()> {
        if let Some((wall, impulse)) = self.walls.get_mut(&index).filter(|(wall, _)| world.contains(*wall)) {
            let WallImpulse { linear, angular } = world.read_async(|world| world.request_wall_impulse(*wall)).await?;
            *impulse = [linear, angular];
        }
        Ok(())
    }

    /// Ends the probes' interval now, and returns its row.
    pub async fn row(
        &mut self,
        world: &mut World,
        probes: &[Probe],
        tracks: &[TrackedBody],
        passed: &[f64],
    ) -> Result<ProbeRow> {
        for index in Vec::from_iter(self.walls.keys().copied()) {
            self.read_wall(world, index).await?;
        }
        let has_bulk = probes.iter().any(|probe| matches!(probe.measure, Measure::Bulk(_)));
        let bulk = if has_bulk { Some(BulkReading::new(world).await?) } else { None };
        let (seconds, mut values) = (world.time() - self.time, Vec::new());
        for (((probe, total), &passed), mass) in
            probes.iter().zip(&mut self.totals).zip(passed).zip(masses(probes, tracks))
        {
            match &probe.measure {
                Measure::Plane { .. } | Measure::Sink(_) => {
                    values.extend([(passed - total.mass) / seconds, passed]);
                    total.mass = passed;
                }
                Measure::Mass(_) => values.push(mass),
                Measure::Bulk(region) => {
                    for BulkState { stress, solid_fraction, coordination, .. } in
                        bulk.iter().map(|bulk| bulk.state_in(region))
                    {
                        let [x, y, z] = [stress.x_axis, stress.y_axis, stress.z_axis];
                        values.extend([x.x, y.y, z.z, x.y, x.z, y.z, solid_fraction, coordination]);
                    }
                }
                Measure::Wall { bodies, about } => {
                    let impulse =
                        [0, 1].map(|part| bodies.iter().map(|index| self.walls[index].1[part]).sum::<DVec3>());
                    let [force, moment] = [0, 1].map(|part| (impulse[part] - total.impulse[part]) / seconds);
                    values.extend([force, moment - about.cross(force)].iter().flat_map(DVec3::to_array));
                    total.impulse = impulse;
                }
            }
        }
        self.time = world.time();
        Ok(ProbeRow { step: world.step_count(), time: self.time, values })
    }
}

/// For each probe, the mass in its region, if it has one.
fn masses(probes: &[Probe], tracks: &[TrackedBody]) -> Vec<f64> {
    let region = |index: usize| if let Measure::Mass(region) = &probes[index].measure { Some(region) } else { None };
    let regions = AabbTree::new((0..probes.len()).filter_map(|index| Some((index, region(index)?.bounds()))));
    let mut masses = vec![0.0; probes.len()];
    for track in tracks {
        for index in regions.near([track.centre; 2]) {
            if region(index).is_some_and(|region| region.contains(track.centre)) {
                masses[index] += f64::from(track.mass);
            }
        }
    }
    masses
}
