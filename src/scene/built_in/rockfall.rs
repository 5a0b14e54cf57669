//! Rocks break from the top of a gully, and a fence of posts and rails stops some of them at its foot.

use glam::{DVec3, Quat, Vec3};

use super::geology::{any_rotation, rock, terrain};
use super::{Random, blend};
use crate::model::{Body, Shape};
use crate::scene::Scene;

const KINDS: usize = 24;
const SPACING: f64 = 1.5;
const SHADES: [[u8; 3]; 4] = [[92, 84, 82], [150, 104, 76], [200, 132, 80], [214, 196, 170]];

pub(super) fn build(count: usize) -> Scene {
    let side = (2.0 * count as f64).cbrt().ceil() as usize;
    let half = 10.0 + 1.1 * SPACING * side as f64;
    let height = move |x: f64, z: f64| {
        let (across, down) = (x / half, z / half);
        let from_the_foot = 0.3 - down;
        let slope = 0.36 * (from_the_foot + from_the_foot.hypot(0.25));
        let banks = across * across * (0.4 - 0.15 * down) + 1.5 * (down - 0.7).max(0.0).powi(2);
        let crags = 0.05 * (9.0 * across + 2.0 * (7.0 * down).sin()).sin() * (11.0 * down + 3.0 * across).cos();
        let bumps = 0.2 * (1.3 * x + (0.7 * z).sin()).sin() * (1.1 * z + (0.9 * x).cos()).sin();
        0.3 + half * (slope + banks + crags * (slope + banks).min(1.0)) + bumps
    };
    let mut bodies = vec![Body::fixed(terrain(96, half / 48.0, height)).friction(0.5).color([136, 150, 112])];
    bodies.push(fence(half, height));

    let mut random = Random::new();
    let kind = |index: usize| {
        let size = 0.35 + 0.37 * (index as f64 / KINDS as f64).powi(2);
        let half_axes = size * DVec3::new(1.0, random.between(0.75, 1.0), random.between(0.75, 1.0));
        rock(&mut random, 20, half_axes)
    };
    let kinds = Vec::from_iter((0..KINDS).map(kind));
    for index in 0..count {
        let [x, z] = [index % side, index / side % side].map(|place| SPACING * (place as f64 - 0.5 * side as f64));
        let (z, layer) = (z - 0.6 * half, (index / (side * side)) as f64);
        let body = Body::dynamic(kinds[random.below(KINDS)].clone()).at([x, height(x, z) + 1.5 + SPACING * layer, z]);
        let body = body.rotation(any_rotation(&mut random)).density(2600.0).friction(0.5).angular_damping(0.2);
        bodies.push(body.color(blend(&SHADES, random.between(0.0, 1.0))));
    }
    Scene { bodies, ..Scene::default() }
}

fn fence(half: f64, height: impl Fn(f64, f64) -> f64) -> Body {
    let (z, reach) = (0.4 * half, (0.17 * half) as i32);
    let feet = Vec::from_iter(
        (-reach..=reach).map(|post| 3.0 * f64::from(post)).map(|x| DVec3::new(x, height(x, z), z).as_vec3()),
    );
    let origin = feet[feet.len() / 2];
    let posts = feet.iter().map(|&foot| (Shape::cylinder(2.0, 0.22), foot - origin + 1.5 * Vec3::Y, Quat::IDENTITY));
    let rails = feet.windows(2).flat_map(|ends| {
        let (along, length) = (ends[1] - ends[0]).normalize_and_length();
        let middle = ends[0].midpoint(ends[1]) - origin;
        let rail = |level: f32| {
            (Shape::capsule(0.5 * length, 0.12), middle + level * Vec3::Y, Quat::from_rotation_arc(Vec3::Y, along))
        };
        [0.5, 1.1, 1.7, 2.3, 2.9].map(rail)
    });
    Body::fixed(Shape::compound(posts.chain(rails))).at(origin).color([120, 78, 48])
}
