//! The scenes that the viewer, the benchmark and the tests share.

use rand_mt::Mt;

use super::Scene;
use crate::model::{Body, MAX_BODIES, Result, Settings, Shape, check_within};

pub(crate) struct BuiltIn {
    pub name: &'static str,
    pub description: &'static str,
    /// Dynamic bodies, unless another number is asked for.
    pub bodies: usize,
    /// The length of its benchmark.
    pub steps: u64,
    layout: Layout,
}

enum Layout {
    Walls,
    Poured { layers: usize, cubes: bool },
}

pub(crate) const BUILT_IN: [BuiltIn; 6] = [
    BuiltIn {
        name: "small",
        description: "four walls of cubes: the fixed cost of a step",
        bodies: 220,
        steps: 120,
        layout: Layout::Walls,
    },
    BuiltIn {
        name: "pyramids",
        description: "walls of cubes at rest",
        bodies: 10_780,
        steps: 120,
        layout: Layout::Walls,
    },
    BuiltIn {
        name: "pile",
        description: "cubes and balls poured into a bin",
        bodies: 32_000,
        steps: 240,
        layout: Layout::Poured { layers: 20, cubes: true },
    },
    BuiltIn {
        name: "balls",
        description: "balls poured into a bin",
        bodies: 50_000,
        steps: 240,
        layout: Layout::Poured { layers: 20, cubes: false },
    },
    BuiltIn { name: "city", description: "ten times as many walls", bodies: 111_375, steps: 60, layout: Layout::Walls },
    BuiltIn {
        name: "million",
        description: "balls poured into a wide bin",
        bodies: 998_560,
        steps: 60,
        layout: Layout::Poured { layers: 10, cubes: false },
    },
];

const WALL_BASE: usize = 10;
const SPACING: f64 = 1.2;
const JITTER: f64 = 0.09;

impl BuiltIn {
    /// Sleeping is off, so that every body costs every step.
    pub(super) fn build(&self, count: Option<usize>) -> Result<Scene> {
        let count = count.unwrap_or(self.bodies);
        check_within("bodies", count, 1..=MAX_BODIES - 5)?;
        let bodies = match self.layout {
            Layout::Walls => walls(count),
            Layout::Poured { layers, cubes: true } => poured(count, layers, &[cube(), Shape::sphere(0.5)]),
            Layout::Poured { layers, cubes: false } => poured(count, layers, &[Shape::sphere(0.5)]),
        };
        Ok(Scene { settings: Settings { sleep: false, ..Settings::default() }, bodies, actions: Vec::new() })
    }
}

fn cube() -> Shape {
    Shape::cuboid([0.5; 3])
}

fn ground(half: f64) -> Body {
    Body::fixed(Shape::cuboid([half as f32, 1.0, half as f32])).at([0.0, -1.0, 0.0])
}

/// Triangular walls in a square grid. The last is built from the bottom, as far as the count goes.
fn walls(count: usize) -> Vec<Body> {
    let side = (count.div_ceil(WALL_BASE * (WALL_BASE + 1) / 2) as f64).sqrt().ceil() as usize;
    let centred = move |index: usize| index as f64 - side as f64 / 2.0;
    let cubes = (0..side * side).flat_map(|wall| {
        let places = (0..WALL_BASE).flat_map(|row| (0..WALL_BASE - row).map(move |place| (row, place)));
        places.map(move |(row, place)| {
            let x = 12.0 * centred(wall / side) + place as f64 - (WALL_BASE - row - 1) as f64 / 2.0;
            Body::dynamic(cube()).at([x, row as f64 + 0.5, 4.0 * centred(wall % side)])
        })
    });
    std::iter::once(ground(8.0 * side as f64 + 10.0)).chain(cubes.take(count)).collect()
}

/// A floor and four walls around a square.
fn open_bin(half: f64, height: f64) -> Vec<Body> {
    let far = half + 1.0;
    let (long, tall) = ((far + 1.0) as f32, height as f32);
    let along_z = [far, -far].map(|x| Body::fixed(Shape::cuboid([1.0, tall, long])).at([x, height, 0.0]));
    let along_x = [far, -far].map(|z| Body::fixed(Shape::cuboid([long, tall, 1.0])).at([0.0, height, z]));
    std::iter::once(ground(half + 2.0)).chain(along_z).chain(along_x).collect()
}

/// Jittered layers, about to fall into a bin.
fn poured(count: usize, most_layers: usize, shapes: &[Shape]) -> Vec<Body> {
    let side = (count as f64 / most_layers as f64).sqrt().max((count as f64).cbrt() - 1e-9).ceil() as usize;
    let layers = count.div_ceil(side * side);
    let mut bodies = open_bin(0.6 * side as f64 + 0.5, 0.6 * layers as f64 + 2.0);
    let mut random = Random(Mt::new_with_key([1]));
    let rounded = |length: f64| (length * 1e4).round() / 1e4;
    for index in 0..count {
        let [x, z] = [index / side % side, index % side]
            .map(|place| rounded(SPACING * (place as f64 - (side - 1) as f64 / 2.0) + random.between(-JITTER, JITTER)));
        let y = rounded(0.7 + SPACING * (index / (side * side)) as f64);
        bodies.push(Body::dynamic(shapes[random.below(shapes.len())].clone()).at([x, y, z]));
    }
    bodies
}

/// Draws as Python's `random.Random(1)` does, so that a script can build the same scenes for another engine.
struct Random(Mt);

impl Random {
    fn between(&mut self, low: f64, high: f64) -> f64 {
        let bits = u64::from(self.0.next_u32() >> 5) << 26 | u64::from(self.0.next_u32() >> 6);
        low + (high - low) * (bits as f64 / (1_u64 << 53) as f64)
    }

    fn below(&mut self, limit: usize) -> usize {
        loop {
            let drawn = (self.0.next_u32() >> (limit as u32).leading_zeros()) as usize;
            if drawn < limit {
                return drawn;
            }
        }
    }
}
