//! Slides one crate in each of 4,096 worlds, each with its own friction, and checks the distances against v² / 2μg.

use rockfall::{Body, Error, Settings, Shape, World};

const WORLDS: u32 = 4096;
const SPEED: f32 = 4.0;

fn friction_in(number: u32) -> f32 {
    0.1 + 0.8 * number as f32 / WORLDS as f32
}

fn crate_in(number: u32, speed: f32) -> Body {
    let body = Body::dynamic(Shape::cuboid([0.5, 0.2, 0.5])).at([0.0, 0.2, 0.0]).velocity([speed, 0.0, 0.0]);
    body.friction(friction_in(number)).world(number)
}

fn main() -> Result<(), Error> {
    let mut world = World::new(Settings::default())?;
    world.insert_all(
        (0..WORLDS).map(|number| Body::fixed(Shape::plane()).friction(friction_in(number)).world(number)),
    )?;
    let crates = world.insert_all((0..WORLDS).map(|number| crate_in(number, SPEED)))?;
    (0..300).try_for_each(|_| world.step())?;

    println!("friction  slid (m)  theory (m)");
    for (number, state) in (0..WORLDS).zip(world.states_of(&crates)?).step_by(512) {
        let friction = friction_in(number);
        println!("{friction:8.2}{:10.3}{:12.3}", state.position.x, SPEED * SPEED / (2.0 * friction * 9.81));
    }

    world.replace(crates[2048], crate_in(2048, 2.0 * SPEED))?;
    (0..120).try_for_each(|_| world.step())?;
    println!("world 2048 alone, again at twice the speed: {:.3} m", world.state(crates[2048])?.position.x);
    Ok(())
}
