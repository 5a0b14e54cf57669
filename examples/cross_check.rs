//! Runs one scene on the GPU and on the CPU reference, and prints how far apart they end.

use rockfall::{Backend, Error, Scene};

fn main() -> Result<(), Error> {
    let scene = Scene::built_in("pyramids", Some(550))?;
    let mut gpu = scene.clone().start(Backend::Gpu)?;
    let mut cpu = scene.start(Backend::Cpu)?;

    for second in 1..=3 {
        for _ in 0..60 {
            gpu.step()?;
            cpu.step()?;
        }
        let pairs = gpu.states()?.into_iter().flatten().zip(cpu.states()?.into_iter().flatten());
        let gap = pairs.map(|(a, b)| a.precise_position.distance(b.precise_position)).fold(0.0, f64::max);
        println!("after {second} s the back ends differ by {gap:.1e} m at most");
    }
    Ok(())
}
