//! States that are read without waiting. Each is gathered right behind its step, and again if that is replayed.

use std::collections::VecDeque;

use super::parcel::{Depot, Parcel};
use super::resident::Resident;
use crate::layout::Glimpse;
use crate::model::Result;

struct Request {
    step: u64,
    ids: Vec<u32>,
    /// `None` while its step waits to be replayed.
    parcel: Option<Parcel>,
}

#[derive(Default)]
pub(super) struct Readings {
    requests: VecDeque<Request>,
    depot: Depot,
}

impl Readings {
    /// One that fails is forgotten.
    pub fn request(&mut self, resident: &mut Resident, [step, submitted]: [u64; 2], ids: Vec<u32>) -> Result<()> {
        self.requests.push_back(Request { step, ids, parcel: None });
        self.send(resident, submitted).inspect_err(|_| _ = self.requests.pop_back())
    }

    /// Sends those whose steps have been submitted.
    pub fn send(&mut self, resident: &mut Resident, submitted: u64) -> Result<()> {
        for request in self.requests.iter_mut().filter(|request| request.parcel.is_none() && request.step <= submitted)
        {
            let glimpses = resident.gather_states(&request.ids)?;
            let bytes = (request.ids.len() * size_of::<Glimpse>()) as u64;
            let staging = self.depot.take(&resident.device, bytes)?;
            let mut encoder = resident.device.encoder();
            encoder.copy_buffer_to_buffer(&glimpses, 0, &staging, 0, bytes);
            request.parcel = Some(Parcel::send(&resident.device, encoder.finish(), staging));
        }
        Ok(())
    }

    /// The steps after this one did not happen.
    pub fn recall(&mut self, finished: u64) {
        self.requests.iter_mut().filter(|request| request.step > finished).for_each(|request| request.parcel = None);
    }

    /// They will not be replayed either, so those readings are of the last good state.
    pub fn give_up(&mut self, finished: u64) {
        self.requests.iter_mut().for_each(|request| request.step = request.step.min(finished));
    }

    /// The oldest, with its step, if that has finished.
    pub fn collect(&mut self, resident: &Resident, finished: u64, wait: bool) -> Result<Option<(u64, Vec<Glimpse>)>> {
        let is_ready = |request: &mut Request| {
            request.step <= finished && request.parcel.as_ref().is_some_and(|parcel| wait || parcel.has_landed())
        };
        let Some(Request { step, ids, parcel: Some(parcel) }) = self.requests.pop_front_if(is_ready) else {
            return Ok(None);
        };
        let read = |bytes: &[u8]| bytemuck::pod_collect_to_vec(&bytes[..ids.len() * size_of::<Glimpse>()]);
        parcel.open(&resident.device, &mut self.depot, read).map(|glimpses| Some((step, glimpses)))
    }
}
