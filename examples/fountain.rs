//! Spawns and removes 1,000 bodies a second for ever, at flat memory. A number as the argument stops it after that
//! many simulated seconds.

use std::collections::VecDeque;

use rockfall::glam::Vec2;
use rockfall::{Body, Error, Settings, Shape, World};

const STEPS_A_SECOND: u64 = 50;
const DROPS_A_STEP: usize = 20;
const LIFETIME: usize = 4 * STEPS_A_SECOND as usize;

fn main() -> Result<(), Error> {
    let seconds = std::env::args().nth(1).map_or(u64::MAX, |text| text.parse().expect("a number of seconds"));
    let mut settings = Settings::default();
    settings.dt = 1.0 / STEPS_A_SECOND as f64;
    let mut world = World::new(settings)?;
    world.insert(Body::fixed(Shape::plane()))?;

    // A removed body's place is free four steps later, so a few more are in use than are alive.
    let drop = Body::dynamic(Shape::sphere(0.05));
    world.reserve((LIFETIME + 5) * DROPS_A_STEP, &drop)?;

    let mut batches = VecDeque::new();
    for second in 1..=seconds {
        for step in 0..STEPS_A_SECOND {
            let ring = (0..DROPS_A_STEP).map(|nozzle| {
                let outward = Vec2::from_angle(0.314 * nozzle as f32 + 0.126 * step as f32);
                drop.clone()
                    .at([0.4 * outward.x, 0.5, 0.4 * outward.y].map(f64::from))
                    .velocity([outward.x, 9.0, outward.y])
            });
            batches.push_back(world.insert_all(ring)?);
            if batches.len() > LIFETIME {
                world.remove(batches.pop_front().unwrap_or_default())?;
            }
            world.step()?;
        }
        let places = world.bodies().last().map_or(0, |body| body.index() + 1);
        println!("{second} s: {} bodies in {places} places", world.body_count());
    }
    Ok(())
}
