//! Glass marbles of 1 cm, poured into a square jar.

use glam::{DVec3, Vec3};

use super::{Random, SUNSET, blend};
use crate::model::{Body, Shape};
use crate::scene::Scene;

const RADIUS: f64 = 0.005;
const SPACING: f64 = 2.4 * RADIUS;
const GLASS: f64 = 0.002;

pub(super) fn build(count: usize) -> Scene {
    let mut scene = Scene::on_the_ground();
    let side = (count as f64 / 2.5).cbrt().ceil() as usize;
    let layers = count.div_ceil(side * side);
    let (inside, half_height) = (0.5 * SPACING * side as f64, 0.5 * SPACING * (layers + 1) as f64);
    for outward in [DVec3::X, DVec3::NEG_X, DVec3::Z, DVec3::NEG_Z] {
        let half = DVec3::new(inside + GLASS, half_height, inside + GLASS) * (1.0 - outward.abs())
            + 0.5 * GLASS * outward.abs();
        let wall =
            Body::fixed(Shape::cuboid(half.as_vec3())).at(outward * (inside + 0.5 * GLASS) + DVec3::Y * half_height);
        scene.add(wall.friction(0.2).color([176, 204, 212]));
    }
    let mut random = Random::new();
    for index in 0..count {
        let cell = Vec3::from([index % side, index / (side * side), index / side % side].map(|place| place as f32));
        let position =
            SPACING * (cell.as_dvec3() + 0.5) - DVec3::new(inside, 0.0, inside) + random.jitter(0.18 * RADIUS);
        let marble = Body::dynamic(Shape::sphere(RADIUS as f32)).at(position).density(2500.0).friction(0.2);
        scene.add(marble.color(blend(&SUNSET, random.between(0.0, 1.0))));
    }
    scene
}
