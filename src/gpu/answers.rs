//! Answers the world's reads from a state that is on the device.

use super::step_queue::StepQueue;
use crate::cpu;
use crate::layout::{Bounds, FatAabb, State};
use crate::model::{DeviceUsage, Result};
use crate::simulation::{Read, Reply};

impl StepQueue {
    /// The steps and edits that the read has to see must have finished. Returns `None` if its reply is to come later.
    pub(super) async fn answer(&mut self, ticket: u64, read: Read) -> Result<Option<Reply>> {
        let device_state = &mut self.device_state;
        Ok(Some(match read {
            Read::Prepare | Read::Finish => Reply::Done,
            Read::Bodies(ids) => Reply::Bodies(self.finished, device_state.body_readbacks(&ids).await?),
            Read::LatestBodies(ids) => return self.request_bodies(ticket, ids).await.map(|()| None),
            Read::NextCasts(ids, queries) => return self.request_casts(ticket, ids, queries).await.map(|()| None),
            Read::Arrival(step) => self.await_readbacks(step).await.map(|()| Reply::Done)?,
            Read::Joints(ids) => Reply::Joints(device_state.joints(&ids).await?),
            Read::Observation(watch) => Reply::Observation(device_state.observe(watch).await?),
            Read::Contacts(selection) => Reply::Contacts(device_state.list_contacts(&selection).await?),
            Read::Casts(queries) => Reply::Hits(device_state.cast("cast_queries", &queries).await?),
            Read::ShapeCasts(queries) => Reply::Hits(device_state.cast("cast_shapes", &queries).await?),
            Read::Overlaps(queries) => Reply::Hits(device_state.find_overlaps(&queries).await?),
            Read::Statistics => Reply::Statistics(device_state.measure().await?),
            Read::ForceSensors(range) => Reply::ForceSensors(device_state.force_sensors(range).await?),
            Read::Records => {
                let (device, buffers, slots) = (&device_state.device, &device_state.buffers, &device_state.slots);
                let bodies = slots.read_by_id(device, &buffers.bodies).await?;
                Reply::Records(bodies, slots.read_by_id(device, &buffers.solver_bodies).await?)
            }
            Read::State => Reply::State(Box::new(self.state().await?)),
            Read::Poses(origin, measure) => {
                Reply::Poses(cpu::poses(&self.state().await?, &self.device_state.settings, origin, measure))
            }
            Read::ExportPoses([poses, origin], measure) => {
                self.submit_whole_steps().await?;
                self.device_state.export_poses(&poses, &origin, measure).await;
                Reply::Done
            }
            Read::SweptBounds => {
                let bounds = device_state.slots.read_by_id(&device_state.device, &device_state.buffers.bounds).await?;
                let swept = |own: Bounds| FatAabb { low: own.swept_low, high: own.swept_high, ..FatAabb::default() };
                Reply::SweptBounds(bounds.into_iter().map(swept).collect())
            }
            Read::StageTimes => Reply::StageTimes(self.take_stage_times()),
            Read::Usage => Reply::Usage(Some(DeviceUsage {
                dispatches: self.dispatches,
                replays: self.replays,
                bytes: self.device_bytes(),
                host_time: self.host_time,
            })),
        }))
    }

    /// Downloads the state. Every step and edit must have finished.
    pub async fn state(&self) -> Result<State> {
        self.device_state.download(self.finished).await
    }
}
