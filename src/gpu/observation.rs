//! Reads an observation, with one readback.

use std::sync::Arc;

use super::buffers::Attachment;
use super::device_state::DeviceState;
use crate::layout::{Watch, WatchedFrame};
use crate::model::{Error, Result};

impl DeviceState {
    pub async fn observe(&mut self, watch: Arc<Watch>) -> Result<Vec<f32>> {
        let count = watch.value_count();
        if 4 * count as u64 > self.device.info.binding_limit {
            return Err(Error::Limit { problem: format!("{count} values overflow a binding; watch fewer links") });
        }
        if !self.watched.as_ref().is_some_and(|last| Arc::ptr_eq(last, &watch)) {
            self.watched = None;
            let joints = Vec::from_iter(watch.joints.iter().map(|&id| self.joint_slots.of(id)));
            let in_slot = |frame: &WatchedFrame| WatchedFrame { body: self.slots.of_id[frame.body as usize], ..*frame };
            let frames = Vec::from_iter(watch.frames.iter().map(in_slot));
            self.write_list(Attachment::WatchedJoints, &joints, 1)?;
            self.write_list(Attachment::WatchedFrames, &frames, 1)?;
            self.watched = Some(watch.clone());
        }
        let values = self.buffers.attachment(&self.device, Attachment::Observation, 4 * count)?;
        self.submit(|recorder| {
            if !watch.frames.is_empty() {
                recorder.clear(&recorder.buffers.table, recorder.layout.params.bytes_of_sums());
                recorder.for_contact_slots("sum_contact_forces");
            }
            recorder.once("observe", 0, watch.joints.len().max(watch.frames.len()) as u32);
        })
        .await;
        self.device.read(&values, 0..count).await
    }
}
