//! Finds the ground under a character, with a central ray and a ring of rays.

use std::f32::consts::TAU;

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::LATENCY;
use super::controller::{Controller, Estimate};
use super::observation::{Motion, RayHit};
use crate::model::{BodyType, Ray, Settings};
use crate::world::handles::Entry;

const RING_RAYS: usize = 8;
pub(super) const RAYS: usize = RING_RAYS + 1;
/// The ring's radius as a share of the capsule's. Its rays start inside the capsule, and so outside any wall.
const RING: f32 = 0.9;
/// A hit that is more than this many radii from the capsule's axis came from a wrong prediction.
const MAX_OFFSET: f32 = 1.5;
/// Heights within this share of the step height count as equal.
const HEIGHT_TOLERANCE: f32 = 0.02;
/// Lets a slope of exactly `max_slope` pass, whatever the rounding of its normal.
const COSINE_TOLERANCE: f32 = 1e-4;
/// A dynamic body with less than this share of the character's mass does not carry it along, and bears only a part of
/// its weight. The character's own load would otherwise throw both about.
pub(super) const LIGHT: f32 = 0.1;

/// The ground at the start of a step.
#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Support {
    pub body: u32,
    /// The mean of the hits that bear the character.
    pub point: DVec3,
    pub normal: Vec3,
    /// The surface's velocity under the character.
    pub velocity: Vec3,
    /// The point on the capsule's axis at the ground's height.
    pub foot: DVec3,
}

/// A hit, moved on to the start of the step.
#[derive(Clone, Copy)]
struct Sample {
    hit: RayHit,
    /// The ground's height above the character's feet.
    height: f32,
    is_walkable: bool,
}

#[derive(Default)]
pub(super) struct Surroundings {
    pub support: Option<Support>,
    /// The level direction up a slope that is too steep, if the character is on one.
    pub uphill: Option<Vec3>,
}

fn is_still(entry: &Entry) -> bool {
    entry.body_type == BodyType::Static && entry.surface_velocity == Vec3::ZERO
}

impl Controller {
    /// The distance from the capsule's centre down to the ground that it stands on.
    pub fn standing_height(&self) -> f32 {
        self.half_height + self.radius + self.character.step_height
    }

    /// The rays to cast now. They are aimed at where the character will be when their hits are used.
    pub fn rays(&self, settings: &Settings) -> impl Iterator<Item = Ray> + use<> {
        let Estimate { position, velocity, up, .. } = self.estimate(settings);
        let travel = velocity * (LATENCY as f32 * settings.dt as f32);
        // A falling character's rays must not start under the floor.
        let centre = position + (travel - up * travel.dot(up).min(0.0)).as_dvec3();
        let length = 2.0 * (self.standing_height() + travel.dot(up).abs()) + self.character.step_height;
        let (rotation, radius) = (self.observation.own.rotation, RING * self.radius);
        // The ring is turned by a quarter of its spacing, so that no two rays are in line along x or z.
        let ring = (0..RING_RAYS).map(move |index| {
            let (sine, cosine) = (TAU * (index as f32 + 0.25) / RING_RAYS as f32).sin_cos();
            rotation * Vec3::new(radius * cosine, 0.0, radius * sine)
        });
        [Vec3::ZERO].into_iter().chain(ring).map(move |offset| Ray::new(centre + offset.as_dvec3(), -up, length))
    }

    /// The bodies whose motion is worth reading with the next rays.
    pub fn bodies_to_track(&self, entries: &[Entry]) -> Vec<u32> {
        let own = entries[self.observation.own.body as usize].dynamics.inverse_mass;
        let carries = |&body: &u32| {
            let entry = &entries[body as usize];
            !is_still(entry) && (entry.body_type != BodyType::Dynamic || LIGHT * entry.dynamics.inverse_mass <= own)
        };
        let mut bodies = Vec::from_iter(self.observation.hits.iter().map(|hit| hit.body).filter(carries));
        bodies.sort_unstable();
        bodies.dedup();
        bodies
    }

    /// A body's motion at the last observation, if that is known.
    pub fn motion_of(&self, body: u32, entries: &[Entry]) -> Option<Motion> {
        let tracked = || self.observation.tracked.iter().find(|motion| motion.body == body).copied();
        if is_still(&entries[body as usize]) { Some(Motion { body, ..Motion::default() }) } else { tracked() }
    }

    /// A body whose motion is not known is taken to move as the last ground did.
    pub fn assumed_motion_of(&self, body: u32, entries: &[Entry]) -> Motion {
        self.motion_of(body, entries).unwrap_or(Motion { body, velocity: self.carried, ..Motion::default() })
    }

    /// Finds the highest walkable ground that is no more than a step above `level`, which is a height above the feet.
    pub fn survey(&self, now: &Estimate, level: f32, entries: &[Entry]) -> Surroundings {
        let (up, step) = (now.up, self.character.step_height);
        let tolerance = HEIGHT_TOLERANCE * step;
        let samples = Vec::from_iter(self.observation.hits.iter().filter_map(|hit| self.sample(hit, now, entries)));
        let reachable = || samples.iter().filter(|it| it.is_walkable && it.height <= level + step + tolerance);
        let top = reachable().map(|sample| sample.height).fold(f32::NEG_INFINITY, f32::max);
        let highest = || reachable().filter(|sample| sample.height >= top - tolerance).map(|sample| sample.hit);

        let support = highest().next().map(|RayHit { body, normal, point: first, .. }| {
            let points = Vec::from_iter(highest().filter(|hit| hit.body == body).map(|hit| hit.point - first));
            let (motion, foot) = (self.assumed_motion_of(body, entries), now.feet + (up * top).as_dvec3());
            let belt = motion.rotation * entries[body as usize].surface_velocity;
            Support {
                body,
                point: first + points.iter().sum::<DVec3>() / points.len() as f64,
                normal,
                velocity: motion.velocity_at(foot, now.age) + belt.reject_from_normalized(normal),
                foot,
            }
        });

        // A kerb's bevel or a log's flank is steep too, but the ground does not go on rising behind it.
        let is_steep_slope = |central: &&Sample| {
            let is_rising = samples.iter().any(|it| (it.hit.point - central.hit.point).as_vec3().dot(up) > tolerance);
            central.hit.is_central && !central.is_walkable && central.height > top.max(-step) && is_rising
        };
        let slope = samples.first().filter(is_steep_slope);
        let uphill = slope.and_then(|central| (-central.hit.normal).reject_from_normalized(up).try_normalize());
        Surroundings { support, uphill }
    }

    fn sample(&self, hit: &RayHit, now: &Estimate, entries: &[Entry]) -> Option<Sample> {
        let point = self.assumed_motion_of(hit.body, entries).advance(hit.point, 0.0, now.age);
        let (offset, cosine) = ((point - now.feet).as_vec3(), hit.normal.dot(now.up));
        let sideways = offset.reject_from_normalized(now.up);
        // A hit uphill of the axis counts with its plane's height at the axis, so that the feet stay on a slope. One
        // downhill counts with its own, since its plane may end at a crest.
        let height = offset.dot(now.up) + (hit.normal.dot(sideways) / cosine.max(1e-3)).min(0.0);
        let is_walkable = cosine >= self.character.max_slope.cos() - COSINE_TOLERANCE;
        let sample = Sample { hit: RayHit { point, ..*hit }, height, is_walkable };
        (sideways.length() <= MAX_OFFSET * self.radius).then_some(sample)
    }
}
