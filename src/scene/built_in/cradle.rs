//! Newton's cradles of five steel balls, 5 cm wide. One ball is let go in the first, two in the next, and so on.

use glam::{DQuat, DVec3};

use super::{IRON, SUNSET, blend};
use crate::model::{Body, Joint, Shape};
use crate::scene::Scene;

const BALLS: usize = 5;
const RADIUS: f64 = 0.025;
/// The height of the rails, how far the balls hang below them, and half the distance between them.
const TOP: f64 = 0.32;
const DROP: f64 = 0.25;
const HALF_SPAN: f64 = 0.07;
const HALF_LENGTH: f64 = 0.16;
const HALF_BAR: f64 = 0.004;
const LIFT: f64 = 0.7;
const BETWEEN_CRADLES: DVec3 = DVec3::new(0.7, 0.0, -0.3);

pub(super) fn build(count: usize) -> Scene {
    let mut scene = Scene::on_the_ground();
    let cradles = count.div_ceil(BALLS);
    let in_a_file = (3.0 * cradles as f64).sqrt().ceil() as usize;
    for cradle in 0..cradles {
        let site = BETWEEN_CRADLES * DVec3::new((cradle / in_a_file) as f64, 0.0, (cradle % in_a_file) as f64);
        let rails = [-HALF_SPAN, HALF_SPAN].map(|z| (add_rail(&mut scene, site + z * DVec3::Z), z));
        let lifted = 1 + cradle % (BALLS - 1);
        for place in 0..BALLS.min(count - cradle * BALLS) {
            let pivot = site + DVec3::new(2.0 * RADIUS * (place as f64 - 0.5 * (BALLS - 1) as f64), TOP, 0.0);
            let centre = pivot + DQuat::from_rotation_z(if place < lifted { -LIFT } else { 0.0 }) * (-DROP * DVec3::Y);
            let ball = Body::dynamic(Shape::sphere(RADIUS as f32)).at(centre).density(7800.0).friction(0.1);
            let ball = scene.add(ball.restitution(1.0).color(blend(&SUNSET, place as f64 / (BALLS - 1) as f64)));
            for (rail, z) in rails {
                scene.join(rail, ball, Joint::rod(pivot + z * DVec3::Z, centre));
            }
        }
    }
    scene
}

/// Adds a rail on two legs, and returns the rail's index.
fn add_rail(scene: &mut Scene, foot: DVec3) -> usize {
    let bar = |half: DVec3, centre: DVec3| Body::fixed(Shape::cuboid(half.as_vec3())).at(foot + centre).color(IRON);
    for x in [-HALF_LENGTH, HALF_LENGTH] {
        scene.add(bar(DVec3::new(HALF_BAR, 0.5 * TOP, HALF_BAR), DVec3::new(x, 0.5 * TOP, 0.0)));
    }
    scene.add(bar(DVec3::new(HALF_LENGTH + HALF_BAR, HALF_BAR, HALF_BAR), (TOP + HALF_BAR) * DVec3::Y))
}
