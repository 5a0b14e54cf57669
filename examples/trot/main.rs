//! Sixteen quadrupeds trot with different strides, and each starts again once it has gone a metre.

mod gait;

use std::f32::consts::TAU;

use rockfall::{Settings, Start, World};

fn main() -> rockfall::Result<()> {
    let mut world = World::new(Settings::default())?;
    let mut batch = world.insert_batch(&gait::quadruped()?, &[], 0..16)?;
    batch.watch_links(["torso"])?;
    let stride_of = |row: usize| 0.06 + 0.004 * row as f32;
    for _ in 0..300 {
        let phase = 3.0 * TAU * world.time() as f32;
        let targets = Vec::from_iter((0..batch.rows()).flat_map(|row| gait::targets(stride_of(row), phase)));
        world.set_targets(&batch, &targets)?;
        world.step()?;
        let done = Vec::from_iter(world.observe(&batch)?.link_positions().iter().map(|[x, ..]| *x > 1.0));
        for row in (0..batch.rows()).filter(|&row| done[row]) {
            println!("at {:.2} s, a stride of {:.3} m has gone a metre", world.time(), stride_of(row));
        }
        world.reset(&mut batch, &done, Start::default())?;
    }
    Ok(())
}
