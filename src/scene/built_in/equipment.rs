//! Process equipment, with the grains of `granular.rs` and walls that have prescribed motions.

use std::f32::consts::FRAC_PI_2;

use glam::{DVec3, Quat, Vec3};

use super::granular::{CELL, SAND, WIDTH, grain, on_a_table, soft};
use super::{IRON, Random, SUNSET, blend};
use crate::model::{Body, Motion, Periodic, Shape};
use crate::scene::Scene;
use crate::scene::flow::{Amount, Basis, Distribution, Emitter, Probe, Region, Sizes};

const STEEL: [u8; 3] = [120, 126, 138];

/// A plate that spans the cell, with fins across it that grip the grains. `side` is 1 for fins on top.
fn finned_plate(half_size: Vec3, side: f32) -> Shape {
    let width = WIDTH as f32;
    let count = (half_size.x / (2.0 * width)).max(1.0) as u32;
    let fin = |index: u32| {
        let x = half_size.x * ((2 * index + 1) as f32 / count as f32 - 1.0);
        (
            Shape::cuboid([0.15 * width, 0.4 * width, half_size.z]),
            Vec3::new(x, side * (half_size.y + 0.4 * width), 0.0),
            Quat::IDENTITY,
        )
    };
    Shape::compound([(Shape::cuboid(half_size), Vec3::ZERO, Quat::IDENTITY)].into_iter().chain((0..count).map(fin)))
}

/// A lid presses on a periodic bed with its own weight, and the floor then slides. Coloured stripes show the shear.
pub(super) fn shear_cell(count: usize) -> Scene {
    const PRESSURE: f32 = 1500.0;
    const SPEED: f32 = 0.1;
    const START: f64 = 0.3;
    let across = ((count as f64 / 3.0).cbrt() as usize).max(3);
    let (along, layers) = (2 * across, count.div_ceil(2 * across * across));
    let half = 0.5 * CELL * DVec3::new(along as f64, layers as f64, across as f64);
    let (bottom, top) = (2.0 * WIDTH, 2.0 * WIDTH + 2.0 * half.y);

    let mut scene = on_a_table();
    scene.settings.periodic = Some(Periodic::new([true, false, true], -half, half));
    let plate = half.as_vec3().with_y(0.5 * WIDTH as f32);
    let sliding = Motion::translate(Vec3::X * SPEED).start(START);
    let floor = Body::kinematic(finned_plate(plate, 1.0)).at([0.0, 0.7 * WIDTH, 0.0]).motion(sliding);
    let floor = scene.add(soft(floor).color(STEEL));
    let lid = Body::dynamic(finned_plate(plate, -1.0)).at([0.0, top + 1.3 * WIDTH, 0.0]).color(STEEL);
    let mass = PRESSURE * 4.0 * plate.x * plate.z / scene.settings.gravity.length();
    let lid = Body { density: lid.density, ..soft(lid) };
    scene.add(lid.mass(mass).lock_translation([true, false, true]).lock_rotation([true; 3]));

    let mut random = Random::new();
    // The lid is one of the dynamic bodies.
    for index in 0..count - 1 {
        let [x, z, y] = [index % along, index / along % across, index / (along * across)].map(|n| n as f64 + 0.5);
        let position =
            DVec3::new(x * CELL - half.x, bottom + y * CELL, z * CELL - half.z) + random.jitter(0.025 * WIDTH);
        let velocity = random.jitter(0.1).as_vec3();
        scene.add(grain(&mut random).at(position).velocity(velocity).color(blend(&SUNSET, x / along as f64)));
    }
    let middle = Region::between(DVec3::new(-half.x, bottom + 0.2 * half.y, -half.z), half.with_y(bottom + half.y));
    scene.flows.probes = vec![Probe::force("floor", [floor], DVec3::ZERO), Probe::bulk("bed", middle)];
    scene
}

/// A sloping deck of bars, with a back and two sides. It is `length` long, and falls towards +x once it is turned.
fn deck(length: f32, bars: u32) -> Shape {
    let (width, pitch) = (WIDTH as f32, 1.5 * WIDTH as f32);
    let half_width = 0.5 * pitch * (bars - 1) as f32;
    let bar = |index: u32| {
        (
            Shape::capsule(0.5 * length, 0.2 * width),
            Vec3::Z * (pitch * index as f32 - half_width),
            Quat::from_rotation_z(FRAC_PI_2),
        )
    };
    let board = |half_size: [f32; 3], centre: [f32; 3]| (Shape::cuboid(half_size), Vec3::from(centre), Quat::IDENTITY);
    let sides = [-1.0, 1.0].map(|side| board([0.5 * length, width, 0.1 * width], [0.0, width, side * half_width]));
    let back = board([0.1 * width, 2.0 * width, half_width], [-0.5 * length, 2.0 * width, 0.0]);
    Shape::compound((0..bars).map(bar).chain(sides).chain([back]))
}

/// Fine grains fall between the bars of a vibrating deck, and coarse ones ride on to its end.
pub(super) fn screen(count: usize) -> Scene {
    const FREQUENCY: f64 = 20.0;
    const SLOPE: f32 = 0.17;
    /// The seconds for which grains are fed.
    const FEED_TIME: f64 = 3.0;
    let bars = ((count as f64).sqrt() as u32 / 4).max(6);
    let (length, half_width, height) = (40.0 * WIDTH, 0.75 * WIDTH * f64::from(bars - 1), 16.0 * WIDTH);
    let rough = |body: Body| soft(body).restitution(0.2).rolling_friction(0.2);

    let mut scene = on_a_table();
    let throw = Motion::oscillate(Vec3::new(0.1, 0.12, 0.0) * WIDTH as f32, FREQUENCY);
    let deck =
        Body::kinematic(deck(length as f32, bars)).at([0.0, height, 0.0]).rotation(Quat::from_rotation_z(-SLOPE));
    scene.add(soft(deck).motion(throw).color(IRON));
    let divider = Shape::cuboid(DVec3::new(0.2 * WIDTH, 3.0 * WIDTH, half_width + 6.0 * WIDTH).as_vec3());
    scene.add(soft(Body::fixed(divider)).at([0.45 * length, 3.0 * WIDTH, 0.0]).color(STEEL));

    let feed = Shape::cuboid(DVec3::new(3.0 * WIDTH, WIDTH, half_width - 1.5 * WIDTH).as_vec3());
    let feed = Region::new(feed, [-0.37 * length, height + 8.0 * WIDTH, 0.0]);
    let coarse = count / 4;
    for (seed, (total, [min, max], color)) in
        (0..).zip([(count - coarse, [0.75, 0.95], SAND), (coarse, [1.3, 1.7], [36, 128, 156])])
    {
        let body = rough(Body::dynamic(Shape::sphere(0.5 * WIDTH as f32))).velocity([0.0, -0.3, 0.0]).color(color);
        let sizes = Sizes { spread: Distribution::Uniform { min: min * WIDTH, max: max * WIDTH }, by: Basis::Number };
        let emitter = Emitter::new(feed.clone(), body, Amount::Bodies((total as f64 / FEED_TIME).min(1e6)));
        let total = Some(Amount::Bodies(total as f64)).filter(|_| total > 0);
        scene.flows.emitters.extend(total.map(|_| Emitter { sizes: Some(sizes), total, seed, ..emitter }));
    }
    let below = |name: &str, from: f64, to: f64| {
        Probe::mass(
            name,
            Region::between(
                [from * length, 0.0, -length - half_width],
                [to * length, 8.0 * WIDTH, length + half_width],
            ),
        )
    };
    scene.flows.probes = vec![below("fines", -2.0, 0.45), below("oversize", 0.45, 3.0)];
    scene
}
