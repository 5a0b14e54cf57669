//! Crates and balls fall on a bridge of planks, which are tied to each other and hang from two hand ropes.

use glam::DVec3;

use super::{Random, SUNSET, blend, limb};
use crate::model::{Body, Joint, Shape};
use crate::scene::Scene;

const PLANKS: usize = 30;
const PITCH: f64 = 0.6;
const HALF_SPAN: f64 = 0.5 * PITCH * PLANKS as f64;
const HALF_WIDTH: f64 = 1.6;
const HEIGHT: f64 = 7.0;
const RAIL: f64 = 0.9;
const WOODS: [[u8; 3]; 2] = [[150, 102, 58], [196, 150, 96]];
const HEMP: [u8; 3] = [214, 190, 140];

/// A point on the deck's curve, counted in planks, at one edge or between them.
fn deck(planks: f64, side: f64) -> DVec3 {
    let x = PITCH * planks - HALF_SPAN;
    DVec3::new(x, HEIGHT - 1.5 * (1.0 - (x / HALF_SPAN).powi(2)), side * HALF_WIDTH)
}

pub(super) fn build(count: usize) -> Scene {
    let (mut scene, mut random) = (Scene::on_the_ground(), Random::new());
    let [near, far] = [-1.0, 1.0].map(|end: f64| {
        let cliff = Body::fixed(Shape::cuboid([1.5, 0.5 * HEIGHT as f32, 2.2])).color([150, 146, 138]);
        for side in [-HALF_WIDTH, HALF_WIDTH] {
            let post = Body::fixed(Shape::cylinder(0.6, 0.12)).color(WOODS[0]);
            scene.add(post.at([end * (HALF_SPAN + 0.2), HEIGHT + 0.6, side]));
        }
        scene.add(cliff.at([end * (HALF_SPAN + 1.5), 0.5 * HEIGHT, 0.0]))
    });

    // The last plank so far, and the last length of each hand rope.
    let (mut plank, mut ropes) = (near, [near; 2]);
    for place in (0..=PLANKS).map(|index| index as f64) {
        let is_past = place == PLANKS as f64;
        let slope = deck(place + 1.0, 0.0) - deck(place, 0.0);
        let board = Body::dynamic(Shape::cuboid([0.25, 0.04, HALF_WIDTH as f32])).at(deck(place + 0.5, 0.0));
        let board = board.rotation(glam::Quat::from_rotation_z(slope.y.atan2(slope.x) as f32)).mass(30.0);
        let next = if is_past { far } else { scene.add(board.color(blend(&WOODS, random.between(0.0, 1.0)))) };
        for (side, rope) in [-1.0, 1.0].into_iter().zip(&mut ropes) {
            scene.join(plank, next, Joint::ball(deck(place, side)));
            let hand = |place: f64| deck(place, side) + RAIL * DVec3::Y;
            let length = limb(hand(place), hand(place + 1.0), 0.04).mass(8.0).angular_damping(2.0).color(HEMP);
            let length = if is_past { far } else { scene.add(length) };
            scene.join(std::mem::replace(rope, length), length, Joint::ball(hand(place)));
            if !is_past {
                scene.join(length, next, Joint::rope(hand(place + 0.5), deck(place + 0.5, side)));
            }
        }
        plank = next;
    }

    let load = count.saturating_sub(3 * PLANKS);
    let along = ((load as f64).cbrt() as usize).max(14);
    for index in 0..load {
        let cell = [index % along, index / (along * along / 4), index / along % (along / 4)].map(|place| place as f64);
        let shape = if index % 3 == 0 { Shape::sphere(0.26) } else { Shape::cuboid([0.22; 3]) };
        let centre = DVec3::new(0.5 * (along - 1) as f64, 0.0, 0.5 * (along / 4 - 1) as f64);
        let position = 0.62 * (DVec3::from(cell) - centre) + (HEIGHT + 1.0) * DVec3::Y + random.jitter(0.04);
        scene.add(Body::dynamic(shape).at(position).mass(6.0).color(blend(&SUNSET, index as f64 / load as f64)));
    }
    scene
}
