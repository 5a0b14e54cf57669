//! A square net of balls, held at its edges, with two joints for each ball. Nothing in it touches, so it times joints.

use glam::DVec3;

use super::{SUNSET, blend};
use crate::model::{Body, Joint, Shape};
use crate::scene::Scene;

const SPACING: f64 = 1.0;

pub(super) fn build(count: usize) -> Scene {
    let side = (count as f64).sqrt().round().clamp(1.0, 1400.0) as usize;
    let (middle, height) = (0.5 * (side - 1) as f64, 1.0 + 0.2 * SPACING * side as f64);
    let place = |x: f64, z: f64| DVec3::new(SPACING * (x - middle), height, SPACING * (z - middle));
    let mut scene = Scene::default();
    scene.settings.sleep = false;
    let frame = scene.add(Body::fixed(Shape::cuboid([0.5; 3])).at([0.0, -0.5, 0.0]));
    let knot = |x: usize, z: usize| if x < side && z < side { 1 + x + side * z } else { frame };
    for (x, z) in (0..side * side).map(|index| ((index % side) as f64, (index / side) as f64)) {
        let color = blend(&SUNSET, (x - middle).hypot(z - middle) / (1.4 * middle + 1.0));
        scene.add(Body::dynamic(Shape::sphere(0.4)).at(place(x, z)).color(color));
    }
    for (along, across) in (0..side).flat_map(|across| (0..=side).map(move |along| (along, across))) {
        let (before, between) = (along.wrapping_sub(1), along as f64 - 0.5);
        scene.join(knot(before, across), knot(along, across), Joint::ball(place(between, across as f64)));
        scene.join(knot(across, before), knot(across, along), Joint::ball(place(across as f64, between)));
    }
    scene
}
