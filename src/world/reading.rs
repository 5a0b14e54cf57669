//! Reading bodies' states and the step's statistics.

use std::collections::HashMap;

use super::tickets::expect_reply;
use super::{Ticket, World};
use crate::constants::BodyFlags;
use crate::layout::{BodyReadback, PartialStats, State};
use crate::model::geometry::PrincipalFrame;
use crate::model::{BodyHandle, BodyState, Error, Reading, Result, Statistics};
use crate::simulation::{Read, Reply};

/// The bodies' ids, sorted and each once.
fn ids_of(bodies: &[BodyHandle]) -> Vec<u32> {
    let mut ids: Vec<u32> = bodies.iter().map(|body| body.id).collect();
    ids.sort_unstable();
    ids.dedup();
    ids
}

/// Bodies to read, with the frames that they had then, by id.
struct Request {
    bodies: Vec<BodyHandle>,
    frames: HashMap<u32, PrincipalFrame>,
}

impl Request {
    /// Gives each body its state. The readbacks are in the order of [`ids_of`].
    fn pair_up(&self, body_readbacks: &[BodyReadback]) -> Vec<(BodyHandle, BodyState)> {
        let readback_of = |(place, body): (usize, &BodyHandle)| {
            let in_order = body_readbacks.get(place).filter(|readback| readback.id == body.id);
            let readback = in_order
                .or_else(|| body_readbacks.get(body_readbacks.partition_point(|readback| readback.id < body.id)))?;
            (!readback.flags.intersects(BodyFlags::REMOVED))
                .then(|| (*body, readback.state(self.frames.get(&body.id).copied())))
        };
        self.bodies.iter().enumerate().filter_map(readback_of).collect()
    }
}

/// Reading. These wait for every step and edit so far, unless they say otherwise.
impl World {
    /// Reads one body.
    pub fn state(&mut self, body: BodyHandle) -> Result<BodyState> {
        self.states_of(body)?.pop().ok_or(Error::StaleHandle)
    }

    /// Reads some bodies, in the order given, at a cost in proportion to their number.
    pub fn states_of(&mut self, bodies: impl AsRef<[BodyHandle]>) -> Result<Vec<BodyState>> {
        let reading = self.read(|world| world.request_states_of(bodies))?;
        Ok(reading.states.into_iter().map(|(_, state)| state).collect())
    }

    /// Reads every body, in order of [index](BodyHandle::index).
    pub fn states(&mut self) -> Result<Vec<(BodyHandle, BodyState)>> {
        Ok(self.read(|world| world.request_states_of(world.bodies()))?.states)
    }

    /// [`states`](Self::states), for a browser.
    pub async fn states_async(&mut self) -> Result<Vec<(BodyHandle, BodyState)>> {
        Ok(self.read_async(|world| world.request_states_of(world.bodies())).await?.states)
    }

    /// [`states_of`](Self::states_of), without waiting. A body that has gone by then is left out.
    ///
    /// It sees every edit so far, so later steps are held until it is answered. To read after every step, use
    /// [`request_states`](Self::request_states), which holds nothing up.
    pub fn request_states_of(&mut self, bodies: impl AsRef<[BodyHandle]>) -> Result<Ticket<Reading>> {
        self.request_reading(bodies.as_ref(), Read::Bodies)
    }

    fn request_reading(&mut self, bodies: &[BodyHandle], read: fn(Vec<u32>) -> Read) -> Result<Ticket<Reading>> {
        let mut frames = HashMap::new();
        for &body in bodies {
            frames.extend(self.handles.get(body)?.frame().map(|frame| (body.id, frame)));
        }
        let request = Request { bodies: bodies.to_vec(), frames };
        self.request(read(ids_of(bodies)), move |_, reply| {
            expect_reply!(Reply::Bodies(step, readbacks) = reply);
            Ok(Reading { step, states: request.pair_up(&readbacks) })
        })
    }

    /// Asks for these bodies' states after the last step so far, and does not wait for them. Pass
    /// [`bodies`](Self::bodies) for all. Ask straight after a step: edits made since may or may not show.
    pub fn request_states(&mut self, bodies: impl AsRef<[BodyHandle]>) -> Result<()> {
        let ticket = self.request_reading(bodies.as_ref(), Read::LatestBodies)?;
        self.readings.push_back(ticket);
        Ok(())
    }

    /// Takes the answer to the oldest [request](Self::request_states) if it has arrived, and does not wait for it.
    /// Each request is answered once, in order. After [`finish`](Self::finish), all have arrived.
    pub fn poll_states(&mut self) -> Result<Option<Reading>> {
        self.poll()?;
        let reading = self.readings.front().and_then(Ticket::take);
        reading.inspect(|_| _ = self.readings.pop_front()).transpose()
    }

    /// Measures the last step.
    pub fn statistics(&mut self) -> Result<Statistics> {
        self.read(Self::request_statistics)
    }

    /// [`statistics`](Self::statistics), without waiting.
    pub fn request_statistics(&mut self) -> Result<Ticket<Statistics>> {
        let dt = self.settings().dt;
        self.request(Read::Statistics, move |world, reply| {
            expect_reply!(Reply::Statistics(parts) = reply);
            Ok(PartialStats::total(&parts, dt, world.handles_at_request()))
        })
    }

    /// A hash of every body's pose and velocities. Equal hashes mean that two runs agree bit for bit.
    pub fn state_hash(&mut self) -> Result<u64> {
        self.read(Self::request_state_hash)
    }

    /// [`state_hash`](Self::state_hash), without waiting.
    pub fn request_state_hash(&mut self) -> Result<Ticket<u64>> {
        self.request(Read::Records, |_, reply| {
            expect_reply!(Reply::Records(bodies, solver_bodies) = reply);
            let live = bodies.iter().zip(&solver_bodies).filter(|(body, _)| !body.is(BodyFlags::REMOVED));
            // FNV-1a, a word at a time.
            let words = live.flat_map(|(body, solver_body)| body.hash_words(solver_body));
            Ok(words.fold(0xcbf2_9ce4_8422_2325, |hash, word| (hash ^ u64::from(word)).wrapping_mul(0x100_0000_01b3)))
        })
    }

    /// The whole state, by id.
    pub(crate) fn read_state(&mut self) -> Result<State> {
        self.read(Self::request_state)
    }

    pub(super) fn request_state(&mut self) -> Result<Ticket<State>> {
        self.request(Read::State, |_, reply| {
            expect_reply!(Reply::State(state) = reply);
            Ok(*state)
        })
    }

    pub(super) fn check_handles(&self, bodies: &[BodyHandle]) -> Result<()> {
        bodies.iter().try_for_each(|&body| self.handles.get(body).map(drop))
    }
}
