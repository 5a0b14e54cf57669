//! The jobs of overhead.py, in Rust. It takes the name of one and a back end, and prints the seconds that it took.

use std::hint::black_box;
use std::time::{Duration, Instant};

use rockfall::{Backend, Body, Model, Result, Scene, Settings, Shape, Start, World};

const PILE_BODIES: usize = 10_000;
const ROBOTS: u32 = 512;
const SPHERES: u32 = 100_000;
const STEPS: u32 = 30;

fn timed_steps(mut step: impl FnMut(u32) -> Result<()>) -> Result<Duration> {
    step(0)?;
    let start = Instant::now();
    (1..=STEPS).try_for_each(step).map(|()| start.elapsed())
}

fn pile(backend: Backend) -> Result<Duration> {
    let mut playback = Scene::built_in("pile", Some(PILE_BODIES))?.start(backend)?;
    timed_steps(|_| playback.step().and_then(|()| playback.world().states()).map(|states| drop(black_box(states))))
}

fn quadrupeds(backend: Backend) -> Result<Duration> {
    let model = Model::from_mjcf(include_str!("../../../examples/quadruped.xml"), "")?;
    let mut world = World::with_backend(Settings::default(), backend)?;
    let mut batch = world.insert_batch(&model, &[], 0..ROBOTS)?;
    let standing = [[0.0, -0.723, 1.445], [0.0, -0.723, 1.445], [0.0, 0.723, -1.445], [0.0, 0.723, -1.445]];
    let targets = standing.as_flattened().repeat(batch.rows());
    world.reset(&mut batch, &[true; ROBOTS as usize], Start::default().joint_positions(&targets))?;
    timed_steps(|count| {
        let scale = if count % 2 == 0 { 1.0 } else { 1.1 };
        world.set_targets(&batch, &Vec::from_iter(targets.iter().map(|target| target * scale)))?;
        world.step().and_then(|()| world.observe(&batch)).map(|observation| drop(black_box(observation)))
    })
}

fn spheres(backend: Backend) -> Result<Duration> {
    let mut world = World::with_backend(Settings::default(), backend)?;
    let sphere = |index: u32| {
        let position = [index % 100, index / 10_000, index / 100 % 100].map(f64::from);
        Body::dynamic(Shape::sphere(0.3 + 1e-6 * index as f32)).at(position)
    };
    let start = Instant::now();
    world.insert_all((0..SPHERES).map(sphere)).map(|_| start.elapsed())
}

fn main() -> Result<()> {
    let has = |word: &str| std::env::args().any(|own| own == word);
    let job = if has("pile") {
        pile
    } else if has("quadrupeds") {
        quadrupeds
    } else {
        spheres
    };
    job(if has("cpu") { Backend::Cpu } else { Backend::Gpu }).map(|time| println!("{}", time.as_secs_f64()))
}
