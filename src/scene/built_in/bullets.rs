//! Bullets fly several metres in a step at plates two centimetres thick, and at a sheet with no thickness behind them.

use glam::{DVec3, Quat, Vec3};

use super::{IRON, Random, SUNSET, blend};
use crate::model::{Body, Shape};
use crate::scene::Scene;
use crate::scene::action::{Action, Effect};

const HALF_PLATE: Vec3 = Vec3::new(0.3, 0.5, 0.01);
const LANE: f64 = 0.8;
const BULLETS_TO_A_PLATE: usize = 4;
const RANGE: f64 = 6.0;
const SPEED: f32 = 250.0;
const LAST_SHOT: usize = 300;

pub(super) fn build(count: usize) -> Scene {
    let plates = count / (BULLETS_TO_A_PLATE + 1);
    let lanes = (3.0 * plates as f64).sqrt().ceil().max(1.0) as usize;
    let (half_width, depth) = (0.5 * LANE * lanes as f64 + 1.0, 1.5 * plates.div_ceil(lanes) as f64 + 1.0);
    let corners =
        [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|[x, y]| [x * half_width as f32, 1.5 * y, 0.0]);
    let sheet = Body::fixed(Shape::mesh(corners, [[0, 1, 2], [0, 2, 3]])).at([0.0, 1.5, -depth]).restitution(0.1);
    let mut bodies = vec![Body::fixed(Shape::plane()), sheet];
    let lane = |index: usize| LANE * ((index % lanes) as f64 - 0.5 * (lanes - 1) as f64);
    bodies.extend((0..plates).map(|index| {
        let row = (index / lanes) as f64;
        let plate = Body::dynamic(Shape::cuboid(HALF_PLATE)).at([lane(index), HALF_PLATE.y.into(), -1.5 * row]);
        plate.mass(6.0).restitution(0.2).color(blend(&SUNSET, index as f64 / plates as f64))
    }));

    let (mut random, mut actions, bullets) = (Random::new(), Vec::new(), count - plates);
    for index in 0..bullets {
        let start = DVec3::new(lane(index), 0.05, RANGE + 0.25 * (index / lanes) as f64);
        let row = (index * plates.div_ceil(lanes) / bullets) as f64;
        let target = DVec3::new(lane(index), 0.75, -1.5 * row) + random.jitter(0.2);
        let velocity = (target - start).normalize().as_vec3() * SPEED;
        let step = (30 + LAST_SHOT * index / bullets) as u64;
        actions.push(Action { step, body: bodies.len(), effect: Effect::SetVelocity(velocity) });
        let shape = if index % 2 == 0 { Shape::sphere(0.05) } else { Shape::capsule(0.04, 0.05) };
        let bullet = Body::dynamic(shape).at(start).rotation(Quat::from_rotation_x(std::f32::consts::FRAC_PI_2));
        bodies.push(bullet.mass(0.03).restitution(0.02).angular_damping(2.0).ccd().color(IRON));
    }
    Scene { bodies, actions, ..Scene::default() }
}
