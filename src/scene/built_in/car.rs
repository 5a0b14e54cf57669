//! A car drives in a circle, over humps and through crates. Each wheel has a motor, and a hub that slides against a
//! spring; the front ones are steered by position motors.

use std::f32::consts::FRAC_PI_2;
use std::f64::consts::TAU;

use glam::{DVec3, Quat, Vec3};

use super::{IRON, SUNSET, blend};
use crate::model::{Body, Joint, Motor, Shape};
use crate::scene::Scene;

/// The radius of the circle that the rear axle follows.
const RADIUS: f64 = 8.0;
const WHEELBASE: f64 = 2.6;
const HALF_TRACK: f64 = 1.05;
const WHEEL: f64 = 0.45;
const SPEED: f64 = 5.0;
/// The tyres do not meet this layer, since the shell has no wheel arches.
const SHELL_LAYER: u32 = 2;
const PARTS: usize = 11;

pub(super) fn build(count: usize) -> Scene {
    let mut scene = Scene::on_the_ground();
    add_car(&mut scene);
    // The car goes round from +x toward +z.
    let on_circle = |angle: f64, outward: f64, y: f64| {
        let radius = RADIUS + outward;
        (DVec3::new(radius * angle.cos(), y, radius * angle.sin()), Quat::from_rotation_y(-angle as f32))
    };
    for hump in 0..4 {
        let (position, rotation) = on_circle(0.9 + 0.2 * f64::from(hump), 0.0, -0.3);
        let log = Body::fixed(Shape::cylinder(2.2, 0.4)).rotation(rotation * Quat::from_rotation_z(FRAC_PI_2));
        scene.add(log.at(position).color([150, 146, 138]));
    }
    let crates = count.saturating_sub(PARTS);
    for index in 0..crates {
        let (wall, layer) = (index / 30, index / 6 % 5);
        let outward = 0.52 * ((index % 6) as f64 - 2.5) + 4.0 * (wall / 5) as f64;
        let (position, rotation) =
            on_circle(TAU * (0.4 + 0.11 * (wall % 5) as f64), outward, 0.25 + 0.5 * layer as f64);
        let body = Body::dynamic(Shape::cuboid([0.25; 3])).at(position).rotation(rotation).mass(3.0).friction(0.4);
        scene.add(body.color(blend(&SUNSET, index as f64 / crates as f64)));
    }
    scene
}

/// Adds a car that faces +z, and turns toward -x.
fn add_car(scene: &mut Scene) {
    let shell = Shape::compound([
        (Shape::cuboid([0.8, 0.25, 2.0]), Vec3::ZERO, Quat::IDENTITY),
        (Shape::cuboid([0.7, 0.25, 0.9]), Vec3::new(0.0, 0.5, -0.3), Quat::IDENTITY),
    ]);
    let shell = Body::dynamic(shell).at([RADIUS, 0.75, 0.5 * WHEELBASE]).layers(SHELL_LAYER);
    let chassis = scene.add(shell.mass(700.0).color([200, 48, 52]));
    scene.labels.names.insert("chassis".into(), vec![chassis]);
    for (x, z) in [-HALF_TRACK, HALF_TRACK].into_iter().flat_map(|x| [(RADIUS + x, 0.0), (RADIUS + x, WHEELBASE)]) {
        let axle = DVec3::new(x, WHEEL, z);
        // These only carry joints, so they touch nothing.
        let carrier = Body::dynamic(Shape::sphere(0.25)).at(axle).mass(60.0).mask(0).color([190, 194, 200]);
        let mut hub = scene.add(carrier.clone());
        scene.join(chassis, hub, Joint::slider(axle, Vec3::Y).limits(-0.2, 0.25));
        scene.join(chassis, hub, Joint::spring(axle + 0.6 * DVec3::Y, axle, 3.0, 0.7).length(0.7));
        if z > 0.0 {
            // Each front wheel points along its own circle.
            let steering = Motor::position(-z.atan2(x) as f32, 1.0, 3000.0);
            let knuckle = scene.add(carrier);
            scene.join(hub, knuckle, Joint::hinge(axle, Vec3::Y).limits(-0.6, 0.6).motor(steering));
            hub = knuckle;
        }
        let tyre =
            Body::dynamic(Shape::cylinder(0.14, WHEEL as f32)).at(axle).rotation(Quat::from_rotation_z(FRAC_PI_2));
        let wheel = scene.add(tyre.mask(!SHELL_LAYER).mass(40.0).friction(1.2).color(IRON));
        let drive = Motor::velocity((SPEED * x.hypot(z) / RADIUS / WHEEL) as f32, 1000.0);
        scene.join(hub, wheel, Joint::hinge(axle, Vec3::X).motor(drive));
    }
}
