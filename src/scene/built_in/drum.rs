//! A drum of kinematic slats turns between two fixed ends, and mixes two kinds of ball.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, Quat, Vec3};

use super::Random;
use crate::model::{Body, Settings, Shape};
use crate::scene::Scene;

const SLATS: u32 = 24;
const SLATS_TO_A_LIFTER: u32 = 4;
const CELL: f64 = 0.33;
/// The radius and the colour of the balls on each side at the start.
const KINDS: [(f32, [u8; 3]); 2] = [(0.15, [234, 132, 52]), (0.12, [36, 128, 156])];
/// Centripetal acceleration at the wall, as a share of gravity: enough for the balls to cascade.
const FROUDE_NUMBER: f64 = 0.2;

pub(super) fn build(count: usize) -> Scene {
    let settings = Settings::default();
    let filled = CELL * (0.4 * count as f64).cbrt();
    let radius = 1.15 * filled + 2.0 * CELL;
    let reach = (filled / CELL) as i32;
    let grid = (-reach..=reach).flat_map(|y| (-reach..=reach).map(move |x| DVec2::new(x.into(), y.into()) * CELL));
    let disc: Vec<DVec2> = grid.filter(|place| place.length() <= filled).collect();
    let slices = count.div_ceil(disc.len());
    let half_length = 0.5 * CELL * (slices as f64 + 0.5);
    let axle = DVec3::Y * 1.2 * radius;
    let spin = Vec3::Z * (FROUDE_NUMBER * f64::from(settings.gravity.length()) / radius).sqrt() as f32;

    let mut bodies = vec![Body::fixed(Shape::plane())];
    let thickness = 0.025 * radius;
    for side in [-1.0, 1.0] {
        let end = Body::fixed(Shape::cuboid(DVec3::new(axle.y, axle.y, thickness).as_vec3()));
        bodies.push(end.at(axle + DVec3::Z * side * (half_length + thickness)).friction(0.1).color([226, 222, 212]));
    }
    for slat in 0..SLATS {
        let angle = TAU * f64::from(slat) / f64::from(SLATS);
        let part = |half: DVec2, distance: f64| {
            let body = Body::kinematic(Shape::cuboid(half.extend(half_length).as_vec3()));
            let body = body.at(axle + DVec2::from_angle(angle).extend(0.0) * distance).pivot(axle);
            body.rotation(Quat::from_rotation_z(angle as f32)).angular_velocity(spin).color([86, 92, 104])
        };
        let half_width = (radius + 2.0 * thickness) * (0.5 * TAU / f64::from(SLATS)).tan();
        bodies.push(part(DVec2::new(thickness, half_width), radius + thickness));
        if slat % SLATS_TO_A_LIFTER == 0 {
            bodies.push(part(DVec2::new(0.06 * radius, thickness), 0.94 * radius));
        }
    }

    let mut random = Random::new();
    let places = disc.iter().flat_map(|place| (0..slices).map(|slice| place.extend(CELL * (slice as f64 + 0.75))));
    for place in places.take(count) {
        let (size, color) = KINDS[usize::from(place.x > 0.0)];
        let position = axle + place - DVec3::Z * half_length + random.jitter(0.01);
        bodies.push(Body::dynamic(Shape::sphere(size)).at(position).color(color));
    }
    Scene { settings, bodies, ..Scene::default() }
}
