//! Seven-foot pool tables, each with a rack of fifteen balls and a break at 8 m/s. A pocket is a gap in the cushions.

use glam::{DVec3, Vec3};

use super::{Random, SUNSET, blend};
use crate::model::{Body, Shape};
use crate::scene::Scene;
use crate::scene::action::{Action, Effect};

const ON_A_TABLE: usize = 16;
const RADIUS: f64 = 0.028575;
/// Half the length and half the width of the playing surface, and its height.
const HALF_BED: [f64; 2] = [0.99, 0.495];
const HEIGHT: f64 = 0.42;
const HALF_CUSHION: f64 = 0.022;
/// How far a cushion stops short of a corner, and of the middle of a long side.
const CORNER_POCKET: f64 = 0.082;
const SIDE_POCKET: f64 = 0.064;
const BETWEEN_TABLES: DVec3 = DVec3::new(2.8, 0.0, 1.8);
const BREAK_STEP: u64 = 20;
const BREAK_SPEED: f32 = 8.0;
const CLOTH: [u8; 3] = [28, 118, 84];
const CUSHION: [u8; 3] = [96, 60, 38];

pub(super) fn build(count: usize) -> Scene {
    let (mut scene, mut random) = (Scene::on_the_ground(), Random::new());
    let tables = count.div_ceil(ON_A_TABLE);
    let side = (tables as f64).sqrt().ceil() as usize;
    for table in 0..tables {
        let site = BETWEEN_TABLES * DVec3::new((table % side) as f64, 0.0, (table / side) as f64) + HEIGHT * DVec3::Y;
        add_table(&mut scene, site);
        let ball = |x: f64, z: f64| {
            let ball = Body::dynamic(Shape::sphere(RADIUS as f32)).at(site + DVec3::new(x, RADIUS, z));
            ball.mass(0.17).friction(0.06).restitution(0.95)
        };
        let body = scene.add(ball(-0.5 * HALF_BED[0], random.between(-0.01, 0.01)).color([244, 240, 228]));
        scene.actions.push(Action { step: BREAK_STEP, body, effect: Effect::SetVelocity(BREAK_SPEED * Vec3::X) });
        let rack = (0..).flat_map(|row| (0..=row).map(move |place| [row, 2 * place - row].map(f64::from)));
        for (number, [row, across]) in rack.take(ON_A_TABLE.min(count - table * ON_A_TABLE) - 1).enumerate() {
            let racked = ball(0.5 * HALF_BED[0] + 3f64.sqrt() * RADIUS * row, RADIUS * across);
            scene.add(racked.color(blend(&SUNSET, (number % 8) as f64 / 7.0)));
        }
    }
    scene
}

/// `site` is the middle of the playing surface. Friction mixes to 0.2 between a ball and the cloth.
fn add_table(scene: &mut Scene, site: DVec3) {
    let [length, width] = HALF_BED;
    let block =
        |half: DVec3, centre: DVec3| Body::fixed(Shape::cuboid(half.as_vec3())).at(site + centre).friction(0.67);
    let bed = block(DVec3::new(length, 0.5 * HEIGHT, width), -0.5 * HEIGHT * DVec3::Y);
    scene.add(bed.rolling_friction(0.012).restitution(0.5).color(CLOTH));
    let half_side = 0.5 * (length - CORNER_POCKET - SIDE_POCKET);
    let mut cushion = |[half_x, half_z]: [f64; 2], [x, z]: [f64; 2]| {
        let cushion = block(DVec3::new(half_x, HALF_CUSHION, half_z), DVec3::new(x, HALF_CUSHION, z));
        scene.add(cushion.restitution(0.8).color(CUSHION));
    };
    for sign in [-1.0, 1.0] {
        cushion([HALF_CUSHION, width - CORNER_POCKET], [sign * (length + HALF_CUSHION), 0.0]);
        for end in [-1.0, 1.0] {
            cushion([half_side, HALF_CUSHION], [end * (SIDE_POCKET + half_side), sign * (width + HALF_CUSHION)]);
        }
    }
}
