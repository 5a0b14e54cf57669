//! The characters' part in a step: forces before it, and one batch of rays behind it.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use glam::Vec3;

use super::ground::{LIGHT, RAYS};
use super::observation::{Motion, RayHit};
use super::{LATENCY, Observation};
use crate::constants::{BodyFlags, NO_BODY};
use crate::layout::{BodyReadback, Position, Query, QueryHit};
use crate::model::{BodyType, MAX_SPEED, Ray, Result};
use crate::simulation::{Read, Reply};
use crate::world::World;
use crate::world::ids::unique_number;
use crate::world::tickets::expect_reply;

/// By id, the characters after one step, once they have come back. One whose body had gone by then has `None`.
pub(super) type Batch = Arc<OnceLock<Observations>>;
pub(super) type Observations = BTreeMap<u32, Option<Observation>>;

/// What was asked about one character.
struct Request {
    id: u32,
    tracked: Vec<u32>,
    rays: Vec<Ray>,
}

impl Request {
    /// The readbacks are sorted by id, and there is a hit or a miss for each ray.
    fn decode(&self, readbacks: &[BodyReadback], hits: &[QueryHit]) -> Option<Observation> {
        let motion_of = |id: &u32| {
            let readback = &readbacks[readbacks.binary_search_by_key(id, |readback| readback.id).ok()?];
            (!readback.flags.intersects(BodyFlags::REMOVED)).then(|| Motion::of(readback))
        };
        // A ray that starts inside a body has the distance 0, and says nothing about the ground.
        let found =
            self.rays.iter().zip(hits).enumerate().filter(|(_, (_, it))| it.body != NO_BODY && it.distance > 0.0);
        let hits = found.map(|(index, (ray, hit))| RayHit {
            body: hit.body,
            point: ray.origin + (ray.direction * hit.distance).as_dvec3(),
            normal: hit.normal,
            is_central: index == 0,
        });
        let tracked = self.tracked.iter().filter_map(motion_of).collect();
        Some(Observation { own: motion_of(&self.id)?, hits: hits.collect(), tracked })
    }
}

impl World {
    /// Whether the observations that the next step needs have come back.
    pub(in crate::world) fn can_steer_characters(&self) -> bool {
        let batches = &self.characters.batches;
        batches.len() <= LATENCY || batches[0].get().is_some()
    }

    /// Applies the forces for the next step, once. It waits at most for a step that [`LATENCY`] others have followed.
    pub(in crate::world) fn steer_characters(&mut self) -> Result<()> {
        if self.characters.is_steered {
            return Ok(());
        }
        if !self.can_steer_characters() {
            let step = self.step_count().saturating_sub(LATENCY as u64);
            let ticket = self.request(Read::Arrival(step), |_, _| Ok(()))?;
            self.wait(ticket)?;
        }
        self.use_oldest_batch();
        self.characters.is_steered = true;
        let (settings, dt) = (&self.engine.settings, self.settings().dt as f32);
        let (entries, mut forces) = (self.handles.entries(), Vec::new());
        for (&id, controller) in &mut self.characters.controllers {
            let own = &entries[id as usize];
            if own.body_type != BodyType::Dynamic {
                (controller.support, controller.wants_jump) = (None, false);
                controller.commands.push(Vec3::ZERO);
                continue;
            }
            let (gravity, mass) = (settings.gravity * own.dynamics.gravity_scale, own.dynamics.inverse_mass.recip());
            let acceleration =
                controller.steer(gravity, settings, entries).clamp_length_max(0.5 * MAX_SPEED as f32 / dt);
            controller.commands.push(acceleration);
            forces.push((id, mass * (acceleration - gravity), None));
            // The ground bears the weight alone. The rest of the force depends on how the ground moved some steps ago,
            // and would shake a light body.
            if let Some(support) = controller.support {
                let ground = &entries[support.body as usize];
                let borne = mass.min(ground.dynamics.inverse_mass.recip() / LIGHT);
                let is_dynamic = ground.body_type == BodyType::Dynamic;
                forces.extend(is_dynamic.then_some((support.body, borne * gravity, Some(support.point))));
            }
        }
        forces.into_iter().try_for_each(|(id, force, point)| match (self.handles.of_id(id), point) {
            (None, _) => Ok(()),
            (Some(body), None) => self.apply_force(body, force),
            (Some(body), Some(point)) => self.apply_force_at(body, force, point),
        })
    }

    fn use_oldest_batch(&mut self) {
        let (dt, characters) = (self.settings().dt as f32, &mut self.characters);
        let due = (characters.batches.len() > LATENCY).then(|| characters.batches.pop_front()).flatten();
        let observations = due.as_deref().and_then(OnceLock::get);
        // A character with fewer commands is newer than the batch.
        characters.controllers.retain(|id, controller| {
            match observations.and_then(|all| all.get(id)).filter(|_| controller.commands.len() > LATENCY) {
                Some(Some(observation)) => controller.observe(observation.clone(), dt),
                Some(None) => return false,
                // An error has dropped the step or its read.
                None => _ = controller.commands.drain(..controller.commands.len().saturating_sub(LATENCY)),
            }
            true
        });
    }

    /// Asks for the observations of the step that is about to be queued. Later steps do not wait for them.
    pub(in crate::world) fn observe_characters(&mut self) {
        self.characters.is_steered = false;
        if self.characters.is_empty() {
            return self.characters.batches.clear();
        }
        let entries = self.handles.entries();
        let (mut requests, mut queries, mut ids) = (Vec::new(), Vec::new(), Vec::new());
        for (&id, controller) in &self.characters.controllers {
            let tracked = controller.bodies_to_track(entries);
            let mut rays = Vec::with_capacity(RAYS);
            rays.extend(controller.rays(self.settings()).take_while(|ray| ray.validate().is_ok()));
            let filter =
                Query { mask: controller.mask, world: entries[id as usize].world, ignored: id, ..Query::default() };
            queries.extend(rays.iter().map(|ray| {
                let Position { coarse, fine, .. } = Position::new(ray.origin);
                Query { coarse, fine, direction: ray.direction, reach: ray.max_distance, ..filter }
            }));
            ids.extend(tracked.iter().chain([&id]));
            requests.push(Request { id, tracked, rays });
        }
        ids.sort_unstable();
        ids.dedup();

        let (batch, ticket) = (Batch::default(), unique_number());
        self.characters.batches.push_back(Arc::clone(&batch));
        // The poll that met an error reports it, so a read that failed is only empty.
        let decoder = move |_: &Self, reply: Result<Reply>| {
            batch.get_or_init(|| reply.map_or_else(|_| Observations::new(), |reply| decode(&requests, reply)));
        };
        self.decoders.insert(ticket, Box::new(decoder));
        self.engine.simulation.request(ticket, Read::NextCasts(ids, queries));
    }
}

fn decode(requests: &[Request], reply: Reply) -> Observations {
    expect_reply!(Reply::BodiesAndHits(readbacks, hits) = reply);
    let mut first = 0;
    let observation = |request: &Request| {
        first += request.rays.len();
        (request.id, request.decode(&readbacks, &hits[first - request.rays.len()..first]))
    };
    requests.iter().map(observation).collect()
}
