//! The scenes that the viewer, the benchmark and the tests share.

mod blocks;
mod bridge;
mod bullets;
mod car;
mod cradle;
mod dominoes;
mod drum;
mod equipment;
mod galton;
mod gears;
mod geology;
mod granular;
mod gripper;
mod marbles;
mod net;
mod playground;
mod pool;
mod ragdolls;
mod rockfall;
mod standard;
mod tower;
mod welds;
mod wrecker;

use glam::{DVec3, Quat, Vec3};
use rand_mt::Mt;

use super::Scene;
use crate::model::{Body, Joint, MAX_BODIES, Result, Shape, check_within};

/// A scene that comes with Rockfall, for [`Scene::built_in`].
#[derive(Clone, Copy, Debug)]
pub struct BuiltInScene {
    /// The name that it is opened by.
    pub name: &'static str,
    /// What it shows, in a few words.
    pub description: &'static str,
    /// The number of dynamic bodies, unless another is asked for.
    pub bodies: usize,
    /// The number of steps in its benchmark.
    pub steps: u64,
    /// Where it is best seen from: the angle round from +z and the angle up, in degrees.
    pub seen_from: [f32; 2],
    builder: fn(usize) -> Scene,
}

/// Leaves room for any scene's static geometry.
const MAX_DYNAMIC_BODIES: usize = MAX_BODIES - 1000;

const fn scene(name: &'static str, bodies: usize, steps: u64, builder: fn(usize) -> Scene) -> BuiltInScene {
    BuiltInScene { name, description: "", bodies, steps, seen_from: BuiltInScene::DEFAULT_VIEW, builder }
}

const BUILT_IN: [BuiltInScene; 33] = [
    scene("tower", 5000, 600, tower::build).showing("brick towers under cannon fire").seen_from(-24.0, 14.0),
    scene("dominoes", 1600, 600, dominoes::build).showing("spirals of dominoes").seen_from(20.0, 38.0),
    scene("galton", 2000, 1200, galton::build).showing("a Galton board").seen_from(-4.0, 4.0),
    scene("drum", 5000, 600, drum::build).showing("a turning drum that mixes two kinds of ball").seen_from(24.0, 12.0),
    scene("rockfall", 1500, 600, rockfall::build).showing("rocks that fall down a gully").seen_from(28.0, 24.0),
    scene("bullets", 240, 420, bullets::build).showing("bullets against thin plates").seen_from(48.0, 20.0),
    scene("wrecker", 565, 480, wrecker::build).showing("a wrecking ball on a chain").seen_from(58.0, 16.0),
    scene("bridge", 600, 600, bridge::build).showing("a rope bridge under a falling pile").seen_from(24.0, 14.0),
    scene("ragdolls", 11_000, 360, ragdolls::build).showing("a thousand ragdolls on a stair").seen_from(28.0, 20.0),
    scene("car", 160, 900, car::build).showing("a car with motors, steering and springs").seen_from(30.0, 30.0),
    scene("welds", 600, 360, welds::build).showing("a wall of welds that break").seen_from(-32.0, 12.0),
    scene("playground", 24, 600, playground::build).showing("a character to walk about with").seen_from(0.0, 24.0),
    scene("marbles", 1000, 180, marbles::build).showing("a jar of 1 cm marbles").seen_from(28.0, 20.0),
    scene("gripper", 3, 300, gripper::build)
        .showing("a 40 N gripper that lifts and shakes a cube")
        .seen_from(24.0, 12.0),
    scene("gears", 4, 240, gears::build).showing("a train of toothed gears under load").seen_from(16.0, 14.0),
    scene("blocks", 54, 300, blocks::build).showing("a tower of toy blocks that loses one").seen_from(52.0, 14.0),
    scene("cradle", 15, 600, cradle::build).showing("Newton's cradles").seen_from(24.0, 18.0),
    scene("pool", 16, 480, pool::build).showing("a break on a pool table").seen_from(20.0, 48.0),
    scene("hourglass", 4000, 8000, granular::hourglass).showing("sand in an hourglass").seen_from(20.0, 10.0),
    scene("heap", 4000, 16_000, granular::heap).showing("sand poured into a heap").seen_from(20.0, 14.0),
    scene("mixer", 3000, 16_000, granular::mixer).showing("beads and pellets in a mixing drum").seen_from(18.0, 10.0),
    scene("shear", 3000, 16_000, equipment::shear_cell)
        .showing("a periodic shear cell under a loaded lid")
        .seen_from(14.0, 8.0),
    scene("screen", 2000, 32_000, equipment::screen)
        .showing("a vibrating screen that sorts grains by size")
        .seen_from(24.0, 26.0),
    scene("pile", 32_000, 240, standard::pile).showing("cubes and balls poured into a bin"),
    scene("balls", 50_000, 240, standard::balls).showing("balls poured into a bin"),
    scene("small", 220, 120, standard::walls).showing("four walls of cubes: the fixed cost of a step"),
    scene("pyramids", 10_780, 120, standard::walls).showing("walls of cubes at rest"),
    scene("city", 111_375, 60, standard::walls).showing("ten times as many walls"),
    scene("rocks", 20_000, 120, standard::rocks).showing("convex rocks dropped on a mesh"),
    scene("plain", 20_000, 120, standard::rocks_on_a_plain).showing("the same on ten times as much mesh"),
    scene("net", 50_176, 120, net::build).showing("a net of 100,000 ball joints"),
    scene("grains", 100_000, 500, standard::grains).showing("Hertz spheres that settle into a bed"),
    scene("million", 998_560, 60, standard::shallow_balls).showing("balls poured into a wide bin"),
];

impl BuiltInScene {
    /// Every built-in scene.
    pub const ALL: &[Self] = &BUILT_IN;
    /// Where a scene is seen from unless another place suits it better.
    pub const DEFAULT_VIEW: [f32; 2] = [32.0, 26.0];

    const fn showing(self, description: &'static str) -> Self {
        Self { description, ..self }
    }

    const fn seen_from(self, round: f32, up: f32) -> Self {
        Self { seen_from: [round, up], ..self }
    }

    /// Finds a scene by its name, in any letter case.
    pub fn named(name: &str) -> Option<&'static Self> {
        Self::ALL.iter().find(|scene| scene.name.eq_ignore_ascii_case(name))
    }

    pub(super) fn build(&self, count: Option<usize>) -> Result<Scene> {
        let count = count.unwrap_or(self.bodies);
        check_within("bodies", count, 1..=MAX_DYNAMIC_BODIES)?;
        Ok((self.builder)(count))
    }
}

impl Scene {
    /// Adds a body, and returns its index.
    fn add(&mut self, body: Body) -> usize {
        self.bodies.push(body);
        self.bodies.len() - 1
    }

    fn join(&mut self, a: usize, b: usize, joint: Joint) {
        self.joints.push(([a, b], joint));
    }

    /// A scene with a floor at y = 0, which is body 0.
    fn on_the_ground() -> Self {
        Self { bodies: vec![Body::fixed(Shape::plane()).friction(0.8)], ..Self::default() }
    }
}

/// A dynamic capsule whose ends are rounded about these two points.
fn limb(from: DVec3, to: DVec3, radius: f32) -> Body {
    let (along, length) = (to - from).as_vec3().normalize_and_length();
    let body = Body::dynamic(Shape::capsule(0.5 * (1e4 * length).round() / 1e4, radius));
    body.at(from.midpoint(to)).rotation(Quat::from_rotation_arc(Vec3::Y, along))
}

/// Draws as Python's `random.Random(1)` does, so that a script can build the same scenes for another engine.
struct Random(Mt);

impl Random {
    fn new() -> Self {
        Self(Mt::new_with_key([1]))
    }

    fn between(&mut self, low: f64, high: f64) -> f64 {
        let bits = u64::from(self.0.next_u32() >> 5) << 26 | u64::from(self.0.next_u32() >> 6);
        low + (high - low) * (bits as f64 / (1_u64 << 53) as f64)
    }

    fn jitter(&mut self, most: f64) -> DVec3 {
        [(); 3].map(|()| self.between(-most, most)).into()
    }

    fn below(&mut self, limit: usize) -> usize {
        loop {
            let drawn = (self.0.next_u32() >> (limit as u32).leading_zeros()) as usize;
            if drawn < limit {
                return drawn;
            }
        }
    }
}

/// The colour at a place from 0 to 1 along evenly spaced stops.
fn blend(stops: &[[u8; 3]], place: f64) -> [u8; 3] {
    let scaled = place.clamp(0.0, 1.0) * (stops.len() - 1) as f64;
    let first = (scaled as usize).min(stops.len() - 2);
    let [from, to] = [first, first + 1].map(|stop| stops[stop].map(f64::from));
    [0, 1, 2].map(|channel| (from[channel] + (to[channel] - from[channel]) * (scaled - first as f64)) as u8)
}

const IRON: [u8; 3] = [52, 56, 66];
const SUNSET: [[u8; 3]; 5] = [[244, 196, 84], [234, 122, 58], [196, 62, 84], [104, 70, 150], [40, 130, 160]];
