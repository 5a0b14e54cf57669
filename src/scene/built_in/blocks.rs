//! Towers of wooden toy blocks, 75 by 25 by 15 mm, in eighteen layers of three. A flick shoots one block out of each.

use std::f32::consts::FRAC_PI_2;

use glam::{DVec3, Quat, Vec3};

use super::{Random, blend};
use crate::model::{Body, Shape};
use crate::scene::Scene;
use crate::scene::action::{Action, Effect};

const HALF_BLOCK: Vec3 = Vec3::new(0.0375, 0.0075, 0.0125);
const PITCH: f32 = 0.0255;
const IN_A_TOWER: usize = 54;
const BETWEEN_TOWERS: f64 = 0.3;
/// The middle block of the fifth layer.
const FLICKED: usize = 13;
const FLICK_STEP: u64 = 120;
const FLICK_SPEED: f32 = 4.0;
const BEECH: [[u8; 3]; 2] = [[200, 150, 92], [236, 200, 144]];

pub(super) fn build(count: usize) -> Scene {
    let (mut scene, mut random) = (Scene::on_the_ground(), Random::new());
    let side = (count.div_ceil(IN_A_TOWER) as f64).sqrt().ceil() as usize;
    for index in 0..count {
        let (tower, layer) = (index / IN_A_TOWER, index % IN_A_TOWER / 3);
        let rotation = Quat::from_rotation_y(FRAC_PI_2 * (layer % 2) as f32);
        let within =
            rotation * Vec3::new(0.0, HALF_BLOCK.y * (2 * layer + 1) as f32, PITCH * ((index % 3) as f32 - 1.0));
        let site = BETWEEN_TOWERS * DVec3::new((tower % side) as f64, 0.0, (tower / side) as f64);
        let block = Body::dynamic(Shape::cuboid(HALF_BLOCK)).at(site + within.as_dvec3()).rotation(rotation);
        let body = scene.add(block.density(600.0).friction(0.3).color(blend(&BEECH, random.between(0.0, 1.0))));
        if index % IN_A_TOWER == FLICKED {
            scene.actions.push(Action { step: FLICK_STEP, body, effect: Effect::SetVelocity(FLICK_SPEED * Vec3::X) });
        }
    }
    scene
}
