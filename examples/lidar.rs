//! A lidar rides a cart past some crates, and prints each scan as a map.

use std::f32::consts::TAU;

use rockfall::glam::{DVec3, Quat, Vec3};
use rockfall::{Body, Error, Ray, Settings, Shape, World};

const BEAMS: usize = 2000;
const CRATE: u64 = 1;

fn main() -> Result<(), Error> {
    let mut world = World::new(Settings::default())?;
    world.insert(Body::fixed(Shape::plane()))?;
    for (x, z) in [(15.0, 0.0), (-15.0, 0.0), (0.0, 8.0), (0.0, -8.0)] {
        let half_extents = if z == 0.0 { [0.2, 1.0, 8.0] } else { [15.0, 1.0, 0.2] };
        world.insert(Body::fixed(Shape::cuboid(half_extents)).at([x, 1.0, z]))?;
    }
    let crates = [[-6.0, 1.0, 4.0], [0.0, 1.0, 0.8], [5.0, 1.0, -4.0]];
    world.insert_all(crates.map(|position| Body::dynamic(Shape::cuboid([1.0; 3])).at(position).tag(CRATE)))?;
    let mut position = DVec3::new(-12.0, 0.5, 0.0);
    let cart = world.insert(Body::kinematic(Shape::sphere(0.5)).at(position))?;

    for _ in 0..3 {
        for _ in 0..120 {
            position.x += 0.04;
            world.set_target(cart, position, Quat::IDENTITY)?;
            world.step()?;
        }
        let beam = |index: usize| {
            let direction = Quat::from_rotation_y(TAU * index as f32 / BEAMS as f32) * Vec3::X;
            Ray::new(position, direction, 50.0).ignoring(cart)
        };
        let hits = world.cast_rays(&Vec::from_iter((0..BEAMS).map(beam)))?;

        let mut map = [[' '; 64]; 17];
        let mut mark =
            |point: DVec3, symbol: char| map[(point.z + 8.5) as usize][(2.0 * point.x + 32.0) as usize] = symbol;
        hits.iter().flatten().for_each(|hit| mark(hit.position, if hit.body.tag() == CRATE { '#' } else { '.' }));
        mark(position, '@');
        map.iter().for_each(|row| println!("{}", String::from_iter(row)));
        println!("after {:.0} s\n", world.time());
    }
    Ok(())
}
