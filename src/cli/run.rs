use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use clap::Args;

use super::options::{BackendOptions, SceneOptions, progress_bar};
use super::summary::Summary;
use crate::export::{Output, write_event, write_events_header, write_frame, write_statistics, write_statistics_header};
use crate::model::{Error, Result};
use crate::scene::Playback;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);
/// As shells report a program that Ctrl-C stopped.
const INTERRUPTED_STATUS: u8 = 130;

/// Simulate a scene with no window
#[derive(Args)]
pub(super) struct Run {
    /// A scene file, or the name of a built-in scene
    #[arg(required_unless_present = "resume")]
    scene: Option<PathBuf>,
    /// Carry on from this snapshot, in place of a scene
    #[arg(long, value_name = "FILE", conflicts_with_all = ["scene", "bodies"])]
    resume: Option<PathBuf>,
    /// How many steps to take, or how many more
    #[arg(long, value_name = "N", default_value_t = 600)]
    steps: u64,
    /// Write the bodies' states to this file, as JSON Lines
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Trace the first step, every K-th step and the last
    #[arg(long, value_name = "K", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    every: u64,
    /// Write each step's statistics to this file, as CSV
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,
    /// Write the events of sensors, and of bodies that ask for them, to this file, as CSV
    #[arg(long, value_name = "FILE")]
    events: Option<PathBuf>,
    /// Write a snapshot to this file at the end
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Also write it at every K-th step
    #[arg(long, value_name = "K", requires = "save", value_parser = clap::value_parser!(u64).range(1..))]
    save_every: Option<u64>,
    /// Print the summary as one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: SceneOptions,
    #[command(flatten)]
    backend: BackendOptions,
}

/// The files that grow as the run goes on.
struct Tables {
    trace: Option<Output>,
    stats: Option<Output>,
    events: Option<Output>,
}

impl Run {
    pub fn execute(self) -> Result<ExitCode> {
        let start = Instant::now();
        self.check_paths()?;
        let mut playback = self.open()?;
        playback.world().prepare()?;
        let (startup, first) = (start.elapsed(), playback.world().step_count());
        // A second Ctrl-C does not wait for the files. Without a handler the first would not either.
        _ = ctrlc::set_handler(|| {
            if INTERRUPTED.swap(true, Ordering::Relaxed) {
                std::process::exit(INTERRUPTED_STATUS.into());
            }
        });
        let stepping = self.simulate(&mut playback)?;

        let steps = playback.world().step_count() - first;
        let summary = Summary::new(&mut playback, startup, stepping, steps)?;
        if self.json {
            Output::standard().json_line(&summary)?
        } else {
            Output::standard().line(summary)?
        }
        if steps < self.steps {
            super::tell(format_args!("interrupted at step {}; the files are complete up to it", first + steps));
            return Ok(ExitCode::from(INTERRUPTED_STATUS));
        }
        Ok(ExitCode::SUCCESS)
    }

    fn open(&self) -> Result<Playback> {
        let Some(snapshot) = &self.resume else {
            return Playback::new(
                self.options.load(self.scene.as_deref().unwrap_or(Path::new("")))?,
                self.backend.open()?,
            );
        };
        let mut playback = Playback::load_with(snapshot, || self.backend.open())?;
        let settings = self.options.source(snapshot).applied_to(playback.world().settings())?;
        playback.world().set_settings(settings).map(|()| playback)
    }

    /// A slip of the hand must not overwrite the scene, put two tables in one file, or lose a long run at its end.
    fn check_paths(&self) -> Result<()> {
        let resolved = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
        let mut taken = Vec::from_iter(self.scene.as_ref().map(|scene| scene.canonicalize().ok()));
        let outputs =
            [("--save", &self.save), ("--trace", &self.trace), ("--stats", &self.stats), ("--events", &self.events)];
        for (option, path) in outputs {
            if let Some(path) = path.as_deref().filter(|path| path.is_file() || !path.exists()) {
                if taken.contains(&resolved(path)) {
                    return Err(Error::invalid(
                        option,
                        format!("{} is already one of this run's files", path.display()),
                    ));
                }
                taken.push(resolved(path));
            }
            // Only the snapshot that is saved may replace the one that is resumed.
            taken.extend(self.resume.as_deref().map(resolved));
        }
        self.save.as_deref().map_or(Ok(()), |path| super::options::check_folder("--save", path))
    }

    /// Returns the time that the steps took, without the reading and writing in between.
    fn simulate(&self, playback: &mut Playback) -> Result<Duration> {
        let mut tables = self.start_tables()?;
        let progress = progress_bar(self.steps);
        let mut stepping = Duration::ZERO;
        for taken in 0..=self.steps {
            let start = Instant::now();
            if taken > 0 {
                playback.step()?;
                progress.inc(1);
            }
            let step = playback.world().step_count();
            let is_last = taken == self.steps || INTERRUPTED.load(Ordering::Relaxed);
            let is_due = |every: u64| is_last || step.is_multiple_of(every);
            let trace = tables.trace.as_mut().filter(|_| taken == 0 || is_due(self.every));
            let stats = tables.stats.as_mut().filter(|_| taken > 0);
            let save = self.save.as_ref().filter(|_| is_last || (taken > 0 && self.save_every.is_some_and(is_due)));
            if trace.is_some() || stats.is_some() || save.is_some() || is_last {
                playback.world().finish()?;
            }
            let (time, events) = (playback.world().time(), playback.world().poll_events()?);
            stepping += start.elapsed();

            if let Some(table) = tables.events.as_mut().filter(|_| !events.is_empty()) {
                table.write(|file| events.iter().try_for_each(|event| write_event(file, event)))?;
            }
            if let Some(trace) = trace {
                let (states, joints) = (playback.states()?, playback.joints().to_vec());
                let joints = playback.world().joint_states(joints)?;
                trace.write(|file| write_frame(file, step, time, &states, &joints))?;
            }
            if let Some(stats) = stats {
                let statistics = playback.world().statistics()?;
                stats.write(|file| write_statistics(file, step, time, &statistics))?;
            }
            save.map_or(Ok(()), |path| playback.save(path))?;
            if is_last {
                break;
            }
        }
        Ok(stepping)
    }

    fn start_tables(&self) -> Result<Tables> {
        let create = |path: &Option<PathBuf>| path.as_deref().map(Output::create).transpose();
        let mut tables =
            Tables { trace: create(&self.trace)?, stats: create(&self.stats)?, events: create(&self.events)? };
        tables.stats.iter_mut().try_for_each(|stats| stats.write(write_statistics_header))?;
        tables.events.iter_mut().try_for_each(|events| events.write(write_events_header))?;
        Ok(tables)
    }
}
