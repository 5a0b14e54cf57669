//! Scenes with Hertz contact. The grains are a centimetre wide and as soft as rubber, so that the step can be long.

use std::f32::consts::TAU;

use glam::{DVec2, DVec3, Quat, Vec2, Vec3};

use super::{Random, SUNSET, blend};
use crate::model::{Body, ContactModel, Settings, Shape};
use crate::scene::Scene;
use crate::scene::flow::{Amount, Basis, Distribution, Emitter, Measure, Probe, Region, Sizes};

pub(super) const WIDTH: f64 = 0.01;
/// The spacing of the lattice in which grains start.
pub(super) const CELL: f64 = 1.06 * WIDTH;
const SEGMENTS: u32 = 48;
const GLASS: [u8; 3] = [196, 216, 226];
pub(super) const SAND: [u8; 3] = [222, 178, 108];

pub(super) fn soft(body: Body) -> Body {
    body.density(2500.0).elasticity(5e6, 0.3).restitution(0.4)
}

pub(super) fn grain(random: &mut Random) -> Body {
    let radius = 0.5 * WIDTH * (1e3 * random.between(0.85, 1.0)).round() / 1e3;
    soft(Body::dynamic(Shape::sphere(radius as f32)))
}

pub(super) fn on_a_table() -> Scene {
    let floor = Body::fixed(Shape::plane());
    let settings = Settings::for_model(ContactModel::Hertz);
    Scene { settings, bodies: vec![soft(floor)], has_automatic_step: true, ..Scene::default() }
}

/// The wall between rings of points, each of which is closed on itself.
fn lofted(rings: &[Vec<Vec3>]) -> Shape {
    let around = rings[0].len() as u32;
    let quads = (0..around * (rings.len() as u32 - 1)).map(|at| [at, at / around * around + (at + 1) % around]);
    let triangles = quads.flat_map(|[at, next]| [[at, at + around, next], [next, at + around, next + around]]);
    Shape::mesh(rings.concat(), triangles)
}

fn circle(radius: f64) -> impl Iterator<Item = Vec2> {
    (0..SEGMENTS).map(move |segment| Vec2::from_angle(TAU * segment as f32 / SEGMENTS as f32) * radius as f32)
}

/// The lattice's points in a disc.
fn disc(radius: f64) -> impl Iterator<Item = DVec2> {
    let reach = (radius / CELL) as i32;
    let square = (-reach..=reach).flat_map(move |y| (-reach..=reach).map(move |x| DVec2::new(x.into(), y.into())));
    square.map(|point| point * CELL).filter(move |point| point.length() <= radius)
}

/// Coloured layers show that the middle drains first.
pub(super) fn hourglass(count: usize) -> Scene {
    let bulb = CELL * (0.56 * (count as f64).cbrt()).max(5.0);
    let (neck, half_height) = ((0.2 * bulb).max(3.0 * WIDTH), 3.0 * bulb);
    let radius_at = |from_neck: f64| {
        let share = (from_neck.abs() / (1.7 * bulb)).min(1.0);
        neck + (bulb - neck) * share * share * (3.0 - 2.0 * share)
    };
    let heights = (-12..=12).map(|ring| f64::from(ring) * 1.7 * bulb / 12.0);
    let ring = |y: f64| circle(radius_at(y)).map(|point| Vec3::new(point.x, y as f32, point.y)).collect();
    let rings = Vec::from_iter([-half_height].into_iter().chain(heights).chain([half_height]).map(ring));

    let mut scene = on_a_table();
    let glass = scene.add(soft(Body::fixed(lofted(&rings)).at([0.0, half_height, 0.0]).friction(0.2).color(GLASS)));
    let mut random = Random::new();
    let layers = (1..).map(|layer| CELL * f64::from(layer));
    let places = layers.flat_map(|y| disc(radius_at(y - 0.5 * CELL) - 0.6 * CELL).map(move |at| (at, y)));
    for (at, y) in places.take(count) {
        let position = DVec3::new(at.x, half_height + y, at.y) + random.jitter(0.025 * WIDTH);
        scene.add(grain(&mut random).at(position).rolling_friction(0.05).color(blend(&SUNSET, y / half_height)));
    }
    let flow = Measure::Plane { point: DVec3::Y * half_height, normal: DVec3::NEG_Y, radius: None };
    let load = Measure::Wall { bodies: vec![glass], about: DVec3::Y * half_height };
    scene.flows.probes =
        vec![Probe { name: "neck".into(), measure: flow }, Probe { name: "glass".into(), measure: load }];
    scene
}

/// Rolling friction stands for the grains' corners, and gives the heap its slope.
pub(super) fn heap(count: usize) -> Scene {
    let rough = |body: Body| soft(body).friction(0.7).rolling_friction(0.25).restitution(0.2);
    let base = 0.9 * WIDTH * (count as f64).cbrt();
    let mut scene = on_a_table();
    let tray = Shape::cylinder(0.5 * WIDTH as f32, (1.6 * base + 4.0 * WIDTH) as f32);
    let tray = scene.add(rough(Body::fixed(tray).at([0.0, 0.5 * WIDTH, 0.0]).color([120, 126, 138])));

    let spout = (0.2 * base).max(2.0 * WIDTH);
    let region = Region::new(Shape::cylinder(WIDTH as f32, spout as f32), [0.0, 0.9 * base + 4.0 * WIDTH, 0.0]);
    let sand = rough(Body::dynamic(Shape::sphere(0.5 * WIDTH as f32)).velocity([0.0, -0.5, 0.0]).color(SAND));
    let sizes = Sizes { spread: Distribution::Uniform { min: 0.85 * WIDTH, max: 1.1 * WIDTH }, by: Basis::Number };
    let rate = Amount::Bodies((60.0 * (spout / WIDTH).powi(2)).round().min(1e6) * 2.0);
    let total = Some(Amount::Bodies(count as f64));
    scene.flows.emitters.push(Emitter { sizes: Some(sizes), total, ..Emitter::new(region, sand, Some(rate)) });
    scene
        .flows
        .probes
        .push(Probe { name: "tray".into(), measure: Measure::Wall { bodies: vec![tray], about: DVec3::ZERO } });
    scene
}

/// Round beads start on one side, and pellets of two spheres on the other.
pub(super) fn mixer(count: usize) -> Scene {
    const SEGMENTS_TO_A_LIFTER: usize = 8;
    const FROUDE_NUMBER: f64 = 0.15;
    let filled = CELL * (0.4 * count as f64).cbrt();
    let (radius, places) = (1.2 * filled + CELL, Vec::from_iter(disc(filled)));
    let slices = count.div_ceil(places.len());
    let (half_length, axle) = (0.75 * CELL * slices as f64 + 0.1 * CELL, DVec3::Y * 1.2 * radius);

    let lifted = |(segment, point): (usize, Vec2)| point * if segment % SEGMENTS_TO_A_LIFTER == 0 { 0.88 } else { 1.0 };
    let ring = |z: f64| circle(radius).enumerate().map(lifted).map(|point| point.extend(z as f32)).collect();
    let mut scene = on_a_table();
    let spin = (FROUDE_NUMBER * f64::from(scene.settings.gravity.length()) / radius).sqrt() as f32;
    let drum =
        Body::kinematic(lofted(&[-half_length, half_length].map(ring))).at(axle).angular_velocity(Vec3::Z * spin);
    let drum = scene.add(soft(drum).color([110, 118, 132]));
    for side in [-1.0, 1.0] {
        let end = Body::fixed(Shape::cuboid(DVec3::new(axle.y, axle.y, 0.5 * WIDTH).as_vec3()));
        scene.add(soft(
            end.at(axle + DVec3::Z * side * (half_length + 0.5 * WIDTH)).friction(0.1).color([226, 222, 212]),
        ));
    }

    let half = |side: f32| (Shape::sphere(0.45 * WIDTH as f32), Vec3::Z * side * 0.3 * WIDTH as f32, Quat::IDENTITY);
    let pellet = soft(Body::dynamic(Shape::compound([-1.0, 1.0].map(half)))).color([234, 132, 52]);
    let mut random = Random::new();
    let along = |slice: usize| 1.5 * CELL * (slice as f64 - 0.5 * (slices - 1) as f64);
    for place in places.iter().flat_map(|place| (0..slices).map(|slice| place.extend(along(slice)))).take(count) {
        let body = if place.x > 0.0 { pellet.clone() } else { grain(&mut random).color([36, 128, 156]) };
        scene.add(body.at(axle + place + random.jitter(0.025 * WIDTH)));
    }
    scene.flows.probes.push(Probe { name: "drum".into(), measure: Measure::Wall { bodies: vec![drum], about: axle } });
    scene
}
