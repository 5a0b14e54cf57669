//! Bodies that are read, and rays that are cast, while later steps go on. Each request is submitted right behind its
//! step, and again if that step is replayed. One that is made before its step shares that step's submission.

use std::collections::VecDeque;

use super::buffers::LIST_HEADER;
use super::commands::Command;
use super::device_state::DeviceState;
use super::readback::{Readback, StagingPool};
use crate::layout::{BodyReadback, Query, QueryHit};
use crate::model::{Error, Result};
use crate::simulation::Reply;

struct Request {
    ticket: u64,
    step: u64,
    ids: Vec<u32>,
    casts: Option<Vec<Query>>,
    /// `None` until its step has been submitted, or while that waits to be replayed.
    readback: Option<Readback>,
}

impl Request {
    /// The bytes of the states, and of the list of hits that follows them in the readback.
    fn sizes(&self) -> [usize; 2] {
        let hits = self.casts.as_ref().map_or(0, |casts| LIST_HEADER + casts.len() * size_of::<QueryHit>());
        [self.ids.len() * size_of::<BodyReadback>(), hits]
    }

    /// Returns the commands that answer it, and the staging buffer that they fill.
    fn record(&self, state: &mut DeviceState, staging_pool: &mut StagingPool) -> Result<(Vec<Command>, wgpu::Buffer)> {
        let [states, hits] = self.sizes().map(|bytes| bytes as u64);
        let staging = staging_pool.take(&state.device, states + hits)?;
        let (mut commands, gathered) = state.record_gather(&self.ids)?;
        commands.push(Command::Copy(gathered, staging.clone(), 0..states));
        if let Some(casts) = &self.casts {
            let (casting, list) = state.record_casts(casts)?;
            commands.extend(casting.into_iter().chain([Command::Copy(list, staging.clone(), states..states + hits)]));
        }
        Ok((commands, staging))
    }

    fn reply(&self, bytes: &[u8]) -> Result<Reply> {
        let [states, hits] = self.sizes();
        let bodies = bytemuck::pod_collect_to_vec(&bytes[..states]);
        let Some((header, hits)) = bytes[states..][..hits].split_at_checked(LIST_HEADER) else {
            return Ok(Reply::Bodies(self.step, bodies));
        };
        match bytemuck::pod_read_unaligned::<[u32; 4]>(header) {
            [_, 0, ..] => Ok(Reply::BodiesAndHits(bodies, bytemuck::pod_collect_to_vec(hits))),
            _ => Err(Error::loop_cut()),
        }
    }
}

#[derive(Default)]
pub(super) struct BodyReadbacks {
    requests: VecDeque<Request>,
    staging_pool: StagingPool,
}

impl BodyReadbacks {
    /// Asks for these bodies' states after `step`, when `submitted` steps have been submitted so far. A request that
    /// fails is forgotten.
    pub async fn request(
        &mut self,
        device_state: &mut DeviceState,
        ticket: u64,
        step: u64,
        submitted: u64,
        ids: Vec<u32>,
        casts: Option<Vec<Query>>,
    ) -> Result<()> {
        self.requests.push_back(Request { ticket, step, ids, casts, readback: None });
        self.send(device_state, submitted).await.inspect_err(|_| _ = self.requests.pop_back())
    }

    /// Submits the requests whose steps have been submitted.
    pub async fn send(&mut self, device_state: &mut DeviceState, submitted: u64) -> Result<()> {
        for request in &mut self.requests {
            if request.readback.is_none() && request.step <= submitted {
                let (commands, staging) = request.record(device_state, &mut self.staging_pool)?;
                device_state.device.compile(&commands).await;
                let encoders = device_state.encode(&commands, None, &mut None);
                let commands = encoders.into_iter().map(wgpu::CommandEncoder::finish);
                request.readback = Some(Readback::send_all(&device_state.device, commands, staging));
            }
        }
        Ok(())
    }

    fn first_unsent(&self, step: u64) -> Option<usize> {
        self.requests.iter().position(|request| request.step == step && request.readback.is_none())
    }

    /// Records the first request that waits for this step, which is about to be submitted.
    pub fn record(&mut self, state: &mut DeviceState, step: u64) -> Result<Option<(Vec<Command>, wgpu::Buffer)>> {
        self.first_unsent(step).map(|index| self.requests[index].record(state, &mut self.staging_pool)).transpose()
    }

    /// The request that was [recorded](Self::record) has been submitted.
    pub fn note_sent(&mut self, step: u64, readback: Readback) {
        if let Some(index) = self.first_unsent(step) {
            self.requests[index].readback = Some(readback);
        }
    }

    /// The steps after `finished` did not happen, so their requests are to be submitted again.
    pub fn requeue(&mut self, finished: u64) {
        self.requests.iter_mut().filter(|request| request.step > finished).for_each(|request| request.readback = None);
    }

    /// The steps after `finished` will not be replayed either, so their requests get the last good state.
    pub fn give_up(&mut self, finished: u64) {
        self.requests.iter_mut().for_each(|request| request.step = request.step.min(finished));
    }

    /// Takes the ticket and the reply of the oldest request, if its step has finished. With `drain` it awaits the
    /// bytes.
    pub async fn collect(&mut self, state: &DeviceState, finished: u64, drain: bool) -> Result<Option<(u64, Reply)>> {
        let is_ready = |request: &mut Request| {
            request.step <= finished && request.readback.as_ref().is_some_and(|readback| drain || readback.is_mapped())
        };
        let Some(mut request) = self.requests.pop_front_if(is_ready) else { return Ok(None) };
        let Some(readback) = request.readback.take() else { return Ok(None) };
        let reply = readback.open(&state.device, &mut self.staging_pool, |bytes| request.reply(bytes)).await??;
        Ok(Some((request.ticket, reply)))
    }
}
