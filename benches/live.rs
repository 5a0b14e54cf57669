//! What a live world costs: hitches, queries and numbered worlds. Each figure is a ratio within one run.
//! `cargo bench --bench live -- NAME` runs one of them.

use std::time::Instant;

use rockfall::glam::{DVec3, Quat, Vec3};
use rockfall::{Backend, Blast, Body, Error, Ray, Scene, Settings, Shape, World};

type Benchmark = fn() -> Result<(), Error>;

const BENCHMARKS: [(&str, Benchmark); 3] = [("burst", burst), ("rays", rays), ("worlds", worlds)];

fn main() -> Result<(), Error> {
    // Cargo passes `--bench` when it means to measure, and nothing when it only runs the targets as tests.
    let (marks, names): (Vec<String>, Vec<String>) = std::env::args().skip(1).partition(|word| word == "--bench");
    let is_wanted = |name: &str| !marks.is_empty() && (names.is_empty() || names.iter().any(|wanted| wanted == name));
    BENCHMARKS.iter().filter(|(name, _)| is_wanted(name)).try_for_each(|(_, benchmark)| benchmark())
}

fn milliseconds(work: impl FnOnce() -> Result<(), Error>) -> Result<f64, Error> {
    let start = Instant::now();
    work().map(|()| 1e3 * start.elapsed().as_secs_f64())
}

fn timed_step(world: &mut World) -> Result<f64, Error> {
    milliseconds(|| world.step().and_then(|()| world.finish()))
}

fn percentile(times: &mut [f64], percent: usize) -> f64 {
    times.sort_by(f64::total_cmp);
    times[(times.len() * percent).div_ceil(100) - 1]
}

fn awake_world() -> Result<World, Error> {
    let mut settings = Settings::default();
    settings.sleep = false;
    World::with_backend(settings, Backend::Gpu)
}

/// Ten bursts of 3,000 cubes, each with a blast, along the path of a plough. A step's time includes its edits.
fn burst() -> Result<(), Error> {
    let mut world = awake_world()?;
    world.insert(Body::fixed(Shape::plane()))?;
    let path = |step: u32| DVec3::new(0.15 * f64::from(step), 1.0, 0.0);
    let plough = world.insert(Body::kinematic(Shape::cuboid([1.0, 1.0, 3.0])).at(path(0)))?;
    let piece = Body::dynamic(Shape::cuboid([0.15; 3]));
    world.reserve(30_000, &piece)?;

    let mut times = Vec::new();
    for step in 0..400 {
        times.push(milliseconds(|| {
            world.set_target(plough, path(step), Quat::from_rotation_y(0.02 * step as f32))?;
            if step % 15 == 0 && step < 150 {
                let centre = path(2 * step) + DVec3::new(3.0, 4.0, if step % 30 == 0 { 4.5 } else { -4.5 });
                let cell = |i: i32| DVec3::from([i % 20 - 10, i / 300 - 5, i / 20 % 15 - 7].map(f64::from));
                world.insert_all((0..3000).map(|i| piece.clone().at(centre + 0.4 * cell(i))))?;
                world.blast(Blast::new(centre, 8.0, 8.0))?;
            }
            world.step().and_then(|()| world.finish())
        })?);
    }
    let [median, slow, slowest] = [50, 99, 100].map(|percent| percentile(&mut times, percent));
    println!(
        "burst: median step {median:.2} ms, 99th percentile {slow:.2} ms, slowest {slowest:.2} ms; ratio {:.2}",
        slow / median
    );
    Ok(())
}

/// Rays from above into the settled pile, straight after a step, so that each batch also builds its hash.
fn rays() -> Result<(), Error> {
    let mut playback = Scene::built_in("pile", None)?.start(Backend::Gpu)?;
    let world = playback.world();
    (0..200).try_for_each(|_| world.step())?;
    let ray = |i: i32| {
        let target = Vec3::new((i % 400) as f32 / 400.0 - 0.5, 0.0, (i / 400) as f32 / 250.0 - 0.5) * 48.0;
        let eye = Vec3::new(5.0, 60.0, 9.0);
        Ray::new(eye, target - eye, 200.0)
    };
    let rays = Vec::from_iter((0..100_000).map(ray));
    let hits = world.cast_rays(&rays)?.iter().flatten().count();

    let (mut steps, mut casts) = (Vec::new(), Vec::new());
    for _ in 0..21 {
        steps.push(timed_step(world)?);
        casts.push(milliseconds(|| world.cast_rays(&rays).map(drop))?);
    }
    let [step, cast] = [steps, casts].map(|mut times| percentile(&mut times, 50));
    println!(
        "rays: 100,000 rays with {hits} hits {cast:.2} ms, a step of the pile {step:.2} ms; ratio {:.2}",
        cast / step
    );
    Ok(())
}

/// 4,096 walls of ten cubes on slabs: in one place with a number each, and side by side with one number.
fn worlds() -> Result<(), Error> {
    let wall = |origin: DVec3, number: u32| {
        let places = (0..4).flat_map(|row| {
            (row..4).map(move |i| DVec3::new(f64::from(2 * i - row - 3) / 2.0, f64::from(row) + 0.5, 0.0))
        });
        let cubes = places.map(move |place| Body::dynamic(Shape::cuboid([0.5; 3])).at(origin + place));
        cubes
            .chain([Body::fixed(Shape::cuboid([3.0, 0.5, 3.0])).at(origin - 0.5 * DVec3::Y)])
            .map(move |body| body.world(number))
    };
    let (mut many, mut one) = (awake_world()?, awake_world()?);
    many.insert_all((0..4096).flat_map(|number| wall(DVec3::ZERO, number)))?;
    one.insert_all((0..4096).flat_map(|i| wall(8.0 * DVec3::from([i % 64, 0, i / 64].map(f64::from)), 0)))?;

    let (mut in_many, mut in_one) = (Vec::new(), Vec::new());
    for _ in 0..61 {
        in_many.push(timed_step(&mut many)?);
        in_one.push(timed_step(&mut one)?);
    }
    let [many, one] = [in_many, in_one].map(|mut times| percentile(&mut times, 50));
    println!("worlds: 4,096 worlds {many:.2} ms a step, the same bodies in one {one:.2} ms; ratio {:.2}", many / one);
    Ok(())
}
