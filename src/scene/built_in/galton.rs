//! Balls run from a hopper through rows of pegs, and their bins fill to a bell curve. More balls make it deeper.

use std::f32::consts::FRAC_PI_4;

use glam::{DVec2, DVec3, Quat};

use super::{Random, SUNSET, blend};
use crate::model::{Body, Shape};
use crate::scene::Scene;

const RADIUS: f64 = 0.11;
const CELL: f64 = 2.15 * RADIUS;
const BALLS_IN_A_SLICE: usize = 500;
const PITCH: f64 = 0.9;
const BINS: i32 = 15;
const BIN_HEIGHT: f64 = 6.0;
const PEG_ROWS: i32 = 10;
const ROW_HEIGHT: f64 = 0.7;
const HALF_NECK: f64 = 0.5;
const HOPPER_SLOPE: f64 = 0.7;
const WOOD: [u8; 3] = [206, 178, 138];
const BRASS: [u8; 3] = [86, 92, 104];

pub(super) fn build(count: usize) -> Scene {
    let slices = count.div_ceil(BALLS_IN_A_SLICE);
    let half_depth = 0.5 * CELL * slices as f64 + 0.3 * RADIUS;
    let neck = BIN_HEIGHT + ROW_HEIGHT * f64::from(PEG_ROWS + 1);
    let mut bodies = board(neck, half_depth);

    let mut random = Random::new();
    let places = (0..).flat_map(|row: i32| {
        let half_row = ((HALF_NECK + CELL * f64::from(row) / HOPPER_SLOPE) / CELL) as i32 - 1;
        (-half_row..=half_row).map(move |column| DVec2::new(column.into(), row.into()) * CELL)
    });
    let balls = places.flat_map(|place| (0..slices).map(move |slice| place.extend(CELL * slice as f64)));
    for (index, place) in balls.take(count).enumerate() {
        let position = place + DVec3::new(0.0, neck + CELL, -0.5 * CELL * (slices - 1) as f64) + random.jitter(0.006);
        // The damping stands for the air and the boards, and keeps a ball from flying past several pegs at once.
        let ball = Body::dynamic(Shape::sphere(RADIUS as f32)).at(position).friction(0.1).linear_damping(2.4);
        bodies.push(ball.color(blend(&SUNSET, index as f64 / count as f64)));
    }
    Scene { bodies, ..Scene::default() }
}

fn board(neck: f64, half_depth: f64) -> Vec<Body> {
    let half_width = 0.5 * PITCH * f64::from(BINS);
    let top = neck + 4.8;
    let part = |half: [f64; 2], centre: [f64; 2]| {
        let shape = Shape::cuboid(DVec2::from(half).extend(half_depth).as_vec3());
        Body::fixed(shape).at(DVec2::from(centre).extend(0.0)).friction(0.05).color(BRASS)
    };
    let mut parts = vec![Body::fixed(Shape::plane())];
    for side in [-1.0, 1.0] {
        let pane = Body::fixed(Shape::cuboid([half_width + 0.3, 0.5 * top, 0.1].map(|half| half as f32)));
        parts.push(pane.at([0.0, 0.5 * top, side * (half_depth + 0.1)]).friction(0.0).color(WOOD));
        parts.push(part([0.15, 0.5 * top], [side * (half_width + 0.15), 0.5 * top]));
        let along = DVec2::new(side, HOPPER_SLOPE).normalize();
        let centre = DVec2::new(side * HALF_NECK, neck) + 4.0 * along - 0.1 * side * along.perp();
        parts.push(part([4.0, 0.1], centre.into()).rotation(Quat::from_rotation_z(along.to_angle() as f32)));
    }
    let dividers = (1..BINS).map(|bin| PITCH * f64::from(bin) - half_width);
    parts.extend(dividers.map(|x| part([0.03, 0.5 * BIN_HEIGHT], [x, 0.5 * BIN_HEIGHT])));
    for row in 1..=PEG_ROWS {
        let columns = (1 + row % 2..2 * BINS).step_by(2).map(|half| 0.5 * PITCH * f64::from(half) - half_width);
        let peg = |x| part([0.085; 2], [x, BIN_HEIGHT + ROW_HEIGHT * (f64::from(row) - 0.2)]).friction(0.3);
        parts.extend(columns.map(|x| peg(x).rotation(Quat::from_rotation_z(FRAC_PI_4))));
    }
    parts
}
