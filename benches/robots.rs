//! Quadrupeds that trot in a batch, with their targets set and their states read in every step.
//! `cargo bench --bench robots -- [gpu|cpu] [noisy] [COUNT...]` prints world steps a second, and where the time goes.
//! With `noisy` the targets have the noise of a policy that explores, so legs collide and robots fall.

#[path = "../examples/trot/gait.rs"]
mod gait;

use std::f32::consts::TAU;
use std::time::{Duration, Instant};

use rockfall::{Backend, Result, Settings, World};

const WARM_UP_STEPS: u32 = 20;
/// Two whole strides.
const STEPS: u32 = 40;
/// The most that noise adds to a target, in radians.
const NOISE: f32 = 0.5;

fn main() -> Result<()> {
    // Cargo passes `--bench` when it means to measure, and nothing when it only runs the targets as tests.
    let words = Vec::from_iter(std::env::args().skip(1));
    let backend = if words.iter().any(|word| word == "cpu") { Backend::Cpu } else { Backend::Gpu };
    let counts = Vec::from_iter(words.iter().filter_map(|word| word.parse().ok()));
    let counts = if counts.is_empty() { vec![256, 1024, 4096] } else { counts };
    let noise = if words.iter().any(|word| word == "noisy") { NOISE } else { 0.0 };
    counts
        .into_iter()
        .filter(|_| words.iter().any(|word| word == "--bench"))
        .try_for_each(|count| trot(&backend, count, noise))
}

fn trot(backend: &Backend, count: u32, noise: f32) -> Result<()> {
    let mut world = World::with_backend(Settings::default(), backend.clone())?;
    let mut batch = world.insert_batch(&gait::quadruped()?, &[], 0..count)?;
    batch.watch_links(["torso", "front_right_shin", "front_left_shin", "rear_left_shin", "rear_right_shin"])?;
    let (mut times, mut lowest) = ([Duration::ZERO; 3], f32::MAX);
    let mut random = rand_mt::Mt::new(0);
    for step in 0..WARM_UP_STEPS + STEPS {
        if step == WARM_UP_STEPS {
            world.take_stage_times()?;
            times = Default::default();
        }
        // The robots are out of step with each other, as they are in training.
        let phase_of = |row: u32| TAU * (3.0 * step as f32 / 60.0 + (row % 61) as f32 / 61.0);
        let stride = 0.1 * (step as f32 / 10.0).min(1.0);
        let targets = (0..count).flat_map(|row| gait::targets(stride, phase_of(row)));
        let targets =
            Vec::from_iter(targets.map(|own| own + noise * random.next_u32().cast_signed() as f32 / i32::MAX as f32));
        let start = Instant::now();
        world.set_targets(&batch, &targets)?;
        let set = start.elapsed();
        world.step().and_then(|()| world.finish())?;
        let stepped = start.elapsed();
        let observation = world.observe(&batch)?;
        times = [times[0] + set, times[1] + stepped - set, times[2] + start.elapsed() - stepped];
        lowest = observation.link_positions().iter().step_by(5).fold(lowest, |lowest, torso| lowest.min(torso[1]));
    }
    assert!(lowest > if noise == 0.0 { 0.2 } else { 0.0 }, "a robot fell, to {lowest} m");
    let rate = f64::from(count * STEPS) / times.iter().sum::<Duration>().as_secs_f64();
    let (adapter, statistics) = (world.adapter().unwrap_or("the CPU".into()), world.statistics()?);
    let substeps = format!("{:.1} substeps and {} at most", statistics.mean_substeps, statistics.most_substeps);
    println!("{count} worlds on {adapter}: {rate:.0} world steps a second, with {substeps}");
    let parts = ["set_targets", "step", "observe"].into_iter().zip(times).chain(world.take_stage_times()?);
    let parts = parts.map(|(name, time)| format!("{name} {:.2}", 1e3 * time.as_secs_f64() / f64::from(STEPS)));
    println!("  ms a step: {}", Vec::from_iter(parts).join(", "));
    Ok(())
}
