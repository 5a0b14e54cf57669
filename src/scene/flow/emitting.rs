//! The emitters' part of a flow update: places the bodies that are due, and inserts them.

use super::crossing_scan::TrackedBody;
use super::emitter_state::{MAX_REQUESTS, Shortfall, SpawnRequest};
use super::flow_state::{Emitted, FlowState};
use super::placing::{PlacementJob, find_places};
use crate::model::Result;
use crate::scene::clock::has_reached;
use crate::world::World;

impl FlowState {
    pub(super) fn requests(&self, world: &World, index: usize) -> Vec<SpawnRequest> {
        let emitter = &self.flows.emitters[index];
        if !has_reached(world, emitter.start) {
            return Vec::new();
        }
        self.emitter_states[index].requests(emitter, &self.template_sets[index], world.time())
    }

    /// Runs the emitters. An overlap query costs a pass over the whole world, so they share their queries as far as
    /// memory allows.
    pub(super) async fn emit(&mut self, world: &mut World) -> Result<()> {
        let (mut emitters, mut blocked) = (0..self.emitter_states.len(), Vec::new());
        while !emitters.is_empty() {
            let (mut jobs, mut count) = (Vec::new(), 0);
            while count < MAX_REQUESTS as usize
                && let Some(index) = emitters.next()
            {
                count += jobs.push_mut(PlacementJob::new(index, self.requests(world, index))).requests.len();
            }
            find_places(world, &self.flows.emitters, &mut jobs, &self.tracks).await?;
            for job in &jobs {
                let emitter_state = &mut self.emitter_states[job.emitter];
                let fitted = (job.places.len() < job.requests.len()).then_some(job.places.len() as u32);
                blocked.extend(
                    (emitter_state.count == 0 && emitter_state.fitted.is_none() && fitted == Some(0))
                        .then_some(job.emitter),
                );
                emitter_state.fitted = fitted;
            }
            let inserted = self.insert(world, jobs);
            self.tracks.sort_by_key(|track| track.body.id);
            inserted?;
        }
        self.warn_of(&blocked);
        Ok(())
    }

    fn insert(&mut self, world: &mut World, jobs: Vec<PlacementJob>) -> Result<()> {
        let mut place = 0;
        for PlacementJob { emitter, requests, places } in jobs {
            for (request, centre) in requests.into_iter().zip(places) {
                let offset = request.body.solver_pose().0 - request.body.position;
                let body = request.body.at(centre - offset);
                let handle = world.insert(body.clone())?;
                self.emitter_states[emitter].record(&body);
                self.tracks.push(TrackedBody::new(handle, &body, Some(request.reach)));
                place += self.emitted[place..].iter().take_while(|place| place.is_some()).count();
                self.emitted.resize(self.emitted.len().max(place + 1), None);
                self.emitted[place] = Some(Emitted { body: handle, emitter, diameter: request.diameter });
            }
        }
        Ok(())
    }

    /// Warns of emitters with no room for their first body, as when a region lies in a wall, so that the user need not
    /// wait for a long run to end.
    fn warn_of(&self, blocked: &[usize]) {
        let [first, others @ ..] = blocked else { return };
        let title = Shortfall::title(*first, self.flows.emitters[*first].name.as_deref());
        let others = if others.is_empty() { String::new() } else { format!(", nor do {} others", others.len()) };
        log::warn!("{title} finds no room in its region for its first body{others}");
    }

    pub fn shortfalls(&self, world: &World) -> Vec<Shortfall> {
        let shortfall = |index: usize| {
            let (emitter, emitter_state, template_set) =
                (&self.flows.emitters[index], &self.emitter_states[index], &self.template_sets[index]);
            let has_worked = emitter_state.count > 0 || emitter_state.fitted.is_some();
            let (bodies, mass) = emitter_state
                .backlog(emitter, template_set, self.last_update.1.min(world.time()))
                .filter(|_| has_worked)?;
            Some(Shortfall { emitter: index, name: emitter.name.clone(), bodies, mass })
        };
        (0..self.emitter_states.len()).filter_map(shortfall).collect()
    }
}
