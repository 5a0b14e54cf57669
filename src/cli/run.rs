use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::Args;

use super::options::{BackendOptions, SceneOptions, progress_bar};
use super::summary::Summary;
use crate::export::{Output, write_frame, write_statistics, write_statistics_header};
use crate::model::{Error, Result};
use crate::scene::Playback;

/// Simulate a scene with no window
#[derive(Args)]
pub(super) struct Run {
    /// A scene file, or the name of a built-in scene
    scene: PathBuf,
    /// How many steps to take
    #[arg(long, value_name = "N", default_value_t = 600)]
    steps: u64,
    /// Write the bodies' states to this file, as JSON Lines
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Trace step 0, every K-th step and the last
    #[arg(long, value_name = "K", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    every: u64,
    /// Write each step's statistics to this file, as CSV
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,
    /// Print the summary as one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: SceneOptions,
    #[command(flatten)]
    backend: BackendOptions,
}

impl Run {
    pub fn execute(self) -> Result<()> {
        let start = Instant::now();
        self.check_paths()?;
        let scene = self.options.load(&self.scene)?;
        let mut playback = Playback::new(scene, self.backend.open()?)?;
        playback.world().prepare()?;
        let startup = start.elapsed();
        let stepping = self.simulate(&mut playback)?;

        let summary = Summary::new(&mut playback, startup, stepping, self.steps)?;
        if self.json { Output::standard().json_line(&summary) } else { Output::standard().line(summary) }
    }

    /// A slip of the hand must not overwrite the scene, or put two tables in one file.
    fn check_paths(&self) -> Result<()> {
        let resolved = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
        let mut taken = vec![self.scene.canonicalize().ok()];
        for (option, path) in [("--trace", &self.trace), ("--stats", &self.stats)] {
            let Some(path) = path.as_deref().filter(|path| path.is_file() || !path.exists()) else { continue };
            if taken.contains(&resolved(path)) {
                return Err(Error::invalid(option, format!("{} is already one of this run's files", path.display())));
            }
            taken.push(resolved(path));
        }
        Ok(())
    }

    /// Returns the time that the steps took, without the reading and writing in between.
    fn simulate(&self, playback: &mut Playback) -> Result<Duration> {
        let mut trace = self.trace.as_deref().map(Output::create).transpose()?;
        let mut stats = self.stats.as_deref().map(Output::create).transpose()?;
        if let Some(stats) = &mut stats {
            stats.write(write_statistics_header)?;
        }
        let dt = playback.world().settings().dt;
        let progress = progress_bar(self.steps);
        let mut stepping = Duration::ZERO;
        for step in 0..=self.steps {
            let trace = trace.as_mut().filter(|_| step % self.every == 0 || step == self.steps);
            if step > 0 {
                let start = Instant::now();
                playback.step()?;
                if trace.is_some() || stats.is_some() || step == self.steps {
                    playback.world().finish()?;
                }
                stepping += start.elapsed();
                progress.inc(1);
            }
            if let Some(trace) = trace {
                let states = playback.states()?;
                trace.write(|file| write_frame(file, step, dt, &states))?;
            }
            if let Some(stats) = stats.as_mut().filter(|_| step > 0) {
                let statistics = playback.world().statistics()?;
                stats.write(|file| write_statistics(file, step, dt, &statistics))?;
            }
        }
        Ok(stepping)
    }
}
