//! A character among stairs, ramps, a turntable, moving platforms, hills and crates. It starts at the origin.

use glam::{DVec3, Quat, Vec3};

use super::{IRON, SUNSET, blend};
use crate::model::{Body, Character, Joint, Shape};
use crate::scene::Scene;

/// The height of the deck, and the z of its front edge.
const DECK: f32 = 1.8;
const FRONT: f32 = -7.0;
const STAIRS: u8 = 9;
const TREAD: f32 = 0.35;
const STONE: [u8; 3] = [150, 140, 128];
const GREEN: [u8; 3] = [104, 156, 88];
const YELLOW: [u8; 3] = [232, 176, 40];

pub(super) fn build(count: usize) -> Scene {
    let mut scene = Scene::on_the_ground();
    let person = Body::dynamic(Shape::capsule(0.425, 0.3)).at([0.0, 1.075, 0.0]).mass(80.0);
    scene.add(person.character(Character::default()).color([40, 110, 220]));
    add_deck(&mut scene);
    add_turntable(&mut scene, DVec3::new(-5.5, 0.125, 1.0));
    add_ferry(&mut scene);
    scene.bodies.extend(hills().map(|shape| Body::fixed(shape).at([-3.0, 0.0, 11.0]).color(GREEN)));
    if count > 1 {
        add_lift(&mut scene);
    }
    let crates = count.saturating_sub(2);
    for index in 0..crates {
        // Walls of six: three, two and one.
        let (wall, (along, layer)) =
            (index / 6, [(0.0, 0), (1.0, 0), (2.0, 0), (0.5, 1), (1.5, 1), (1.0, 2)][index % 6]);
        let (x, z) = (3.0 + 2.6 * (wall / 2 % 200) as f64, 2.0 * (wall % 2 + 2 * (wall / 400)) as f64);
        let body = Body::dynamic(Shape::cuboid([0.35; 3])).at([x + 0.72 * along, 0.35 + 0.7 * f64::from(layer), z]);
        scene.add(body.mass(12.0).color(blend(&SUNSET, index as f64 / crates as f64)));
    }
    scene
}

/// A static box that stands on the floor. It is a hull, which the viewer never makes see-through.
fn block(x: f32, z: f32, size: Vec3) -> Body {
    let corner = |index: u8| size * (Vec3::from([1, 2, 4].map(|bit| f32::from(index & bit != 0))) - 0.5);
    Body::fixed(Shape::hull((0..8).map(corner))).at(Vec3::new(x, 0.5 * size.y, z)).color(STONE)
}

/// Stairs and three ramps lead up to the deck. The red ramp is too steep to climb.
fn add_deck(scene: &mut Scene) {
    scene.add(block(0.0, FRONT - 1.5, Vec3::new(11.0, DECK, 3.0)));
    for stair in (1..STAIRS).map(f32::from) {
        let height = DECK * (1.0 - stair / f32::from(STAIRS));
        scene.add(block(0.0, FRONT + TREAD * (stair - 0.5), Vec3::new(2.4, height, TREAD)));
    }
    for (x, degrees, color) in [(-4.5, 20_f32, GREEN), (-2.35, 40.0, YELLOW), (2.35, 60.0, [196, 62, 64])] {
        let profile = [(0.0, 0.0), (DECK, 0.0), (0.0, DECK / degrees.to_radians().tan())];
        let corners = [-1.0, 1.0].into_iter().flat_map(|side| profile.map(|(y, z)| [side, y, z]));
        scene.add(Body::fixed(Shape::hull(corners)).at(Vec3::new(x, 0.0, FRONT)).color(color));
    }
}

/// A post on the rim shows that it turns.
fn add_turntable(scene: &mut Scene, centre: DVec3) {
    let spin = [0.0, 0.8, 0.0];
    scene.add(Body::kinematic(Shape::cylinder(0.125, 2.2)).at(centre).angular_velocity(spin).color(SUNSET[3]));
    let post = Body::kinematic(Shape::cuboid([0.1, 0.5, 0.1])).at(centre + DVec3::new(1.9, 0.625, 0.0));
    scene.add(post.pivot(centre).angular_velocity(spin).color(YELLOW));
}

/// A platform circles between the back of the deck and a tower.
fn add_ferry(scene: &mut Scene) {
    let hub = Vec3::new(0.0, DECK - 0.1, FRONT - 7.3).as_dvec3();
    let platform = Body::kinematic(Shape::cylinder(0.1, 1.2)).at(hub + 3.0 * DVec3::Z).color(SUNSET[1]);
    scene.add(platform.pivot(hub).angular_velocity([0.0, 0.5, 0.0]));
    scene.add(block(0.0, FRONT - 13.1, Vec3::new(3.0, DECK, 3.0)));
}

/// A crank and a rod move a platform between the floor and the deck.
fn add_lift(scene: &mut Scene) {
    let rest = Vec3::new(6.75, 0.11, FRONT - 1.5).as_dvec3();
    let throw = 0.5 * (f64::from(DECK) - 0.21);
    let (edge, axle) = (rest - 1.2 * DVec3::Z, rest + DVec3::new(0.0, 4.0, -1.4));
    let platform = scene.add(Body::dynamic(Shape::cuboid([1.2, 0.1, 1.2])).at(rest).mass(300.0).color(SUNSET[4]));
    let wheel =
        Body::kinematic(Shape::cylinder(0.08, 1.0)).rotation(Quat::from_rotation_x(std::f32::consts::FRAC_PI_2));
    let crank = scene.add(wheel.at(axle).angular_velocity([0.0, 0.0, 0.7]).color(IRON));
    scene.add(block(6.75, FRONT - 3.15, Vec3::new(0.3, 4.3, 0.3)));
    scene.join(0, platform, Joint::slider(rest, Vec3::Y));
    scene.join(crank, platform, Joint::rod(edge + (4.0 - throw) * DVec3::Y, edge));
}

/// A height field whose rim is just under the floor.
fn hills() -> Option<Shape> {
    const CELLS: u8 = 24;
    let shares = || (0..=CELLS).map(|line| f32::from(line) / f32::from(CELLS));
    let height = |x: f32, z: f32| {
        let dome = 16.0 * x * (1.0 - x) * z * (1.0 - z);
        dome * (1.1 + 0.45 * (13.0 * x).sin() * (11.0 * z).cos()) - 0.02
    };
    let rows = Vec::from_iter(shares().map(|z| Vec::from_iter(shares().map(|x| height(x, z)))));
    Shape::height_field(&rows, [0.5; 2]).ok()
}
