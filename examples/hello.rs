//! Drops a ball on the ground and prints its height.

use rockfall::{Body, Error, Settings, Shape, World};

fn main() -> Result<(), Error> {
    let mut world = World::new(Settings::default())?;
    println!("running on {}", world.adapter().as_deref().unwrap_or("the CPU"));

    world.insert(Body::fixed(Shape::plane()).restitution(1.0))?;
    let ball = world.insert(Body::dynamic(Shape::sphere(0.5)).at([0.0, 3.0, 0.0]).restitution(0.7))?;

    for tenth in 1..=30 {
        for _ in 0..6 {
            world.step()?;
        }
        let height = world.state(ball)?.position.y;
        println!("{:.1} s {height:5.2} m {:>column$}", 0.1 * tenth as f32, "o", column = (height * 15.0) as usize);
    }
    Ok(())
}
