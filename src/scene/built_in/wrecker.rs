//! A wrecking ball swings on a chain from a gantry, into walls of bricks.

use glam::DVec3;

use super::tower::CLAYS;
use super::{IRON, Random, blend, limb};
use crate::model::{Body, Joint, Shape};
use crate::scene::Scene;

const LINKS: usize = 12;
const LINK: f64 = 0.9;
const RADIUS: f64 = 1.3;
const PIVOT: DVec3 = DVec3::new(0.0, 17.5, 2.5);
const BRICK: DVec3 = DVec3::new(1.0, 0.5, 0.5);
/// The bricks along a wall, and its courses.
const WALL: [usize; 2] = [12, 16];
const YELLOW: [u8; 3] = [232, 176, 40];

pub(super) fn build(count: usize) -> Scene {
    let mut scene = Scene::on_the_ground();
    let girder = |half: DVec3, centre: DVec3| Body::fixed(Shape::cuboid(half.as_vec3())).at(centre).color(YELLOW);
    let mut above = scene.add(girder(DVec3::new(11.3, 0.3, 0.3), PIVOT + 0.3 * DVec3::Y));
    for x in [-11.0, 11.0] {
        scene.add(girder(DVec3::new(0.3, 0.5 * PIVOT.y, 0.3), DVec3::new(x, 0.5 * PIVOT.y, PIVOT.z)));
    }
    let joint = |link: usize| PIVOT + LINK * link as f64 * DVec3::new(0.0, -0.28, 0.96);
    let centre = joint(LINKS) + (joint(1) - PIVOT) * (RADIUS / LINK);
    let ball = Body::dynamic(Shape::sphere(RADIUS as f32)).at(centre).mass(20_000.0);
    let links = (0..LINKS).map(|link| limb(joint(link), joint(link + 1), 0.11).mass(500.0).angular_damping(2.0));
    for (link, body) in links.chain([ball]).enumerate() {
        let below = scene.add(body.color(IRON));
        scene.join(std::mem::replace(&mut above, below), below, Joint::ball(joint(link)));
    }

    // Every other course is a brick short, so that none overhangs.
    let (mut random, [length, courses]) = (Random::new(), WALL);
    let places = (0..).flat_map(|wall| (0..courses).map(move |course| (wall, course)));
    let places = places.flat_map(|(wall, course)| (0..length - course % 2).map(move |place| (wall, course, place)));
    for (wall, course, place) in places.take(count.saturating_sub(LINKS + 1)) {
        let x = place as f64 + 0.5 * ((course % 2 + 1) as f64 - length as f64);
        let behind = DVec3::new(20.0 * (wall / 100) as f64, 0.0, -3.5 * (wall % 100) as f64);
        let brick = Body::dynamic(Shape::cuboid(0.5 * BRICK.as_vec3())).density(400.0).friction(0.6);
        let position = DVec3::new(1.02 * x, course as f64 + 0.5, 0.0) * BRICK + behind;
        scene.add(brick.at(position).color(blend(&CLAYS, random.between(0.0, 1.0))));
    }
    scene
}
