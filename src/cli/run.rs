//! `rockfall run`: simulates a scene with no window.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::Args;
use rockfall::{Playback, Result};

use super::files::FileOptions;
use super::options::{BackendOptions, SceneOptions, progress_bar, steps_lasting};
use super::output::{print, print_json, print_stderr};
use super::recorder::RunRecorder;
use super::signals::Signals;
use super::summary::{MAX_WARNINGS, RemovalCounts, Summary};

/// Simulate a scene with no window
#[derive(Args)]
pub(super) struct Run {
    /// A scene file, a URDF or MJCF model, or the name of a built-in scene
    #[arg(required_unless_present = "resume")]
    scene: Option<PathBuf>,
    /// Carry on from this snapshot, in place of a scene
    #[arg(long, value_name = "FILE", conflicts_with_all = ["scene", "bodies"])]
    resume: Option<PathBuf>,
    /// How many steps to take, or how many more
    #[arg(long, value_name = "N", default_value_t = 600)]
    steps: u64,
    /// Take the steps that last this many simulated seconds, in place of --steps
    #[arg(long, value_name = "T", conflicts_with = "steps", allow_negative_numbers = true)]
    seconds: Option<f64>,
    #[command(flatten)]
    files: FileOptions,
    /// Print the summary as one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: SceneOptions,
    #[command(flatten)]
    backend: BackendOptions,
}

impl Run {
    pub fn execute(self) -> Result<ExitCode> {
        let start = Instant::now();
        let mut playback = self.open()?;
        self.backend.note_fallback(playback.world().adapter().is_some());
        let wanted =
            self.seconds.map_or(Ok(self.steps), |seconds| steps_lasting(seconds, playback.world().settings()))?;
        playback.world().prepare()?;
        let (startup, first) = (start.elapsed(), playback.world().step_count());
        let signals = Signals::catch();
        let mut recorder = RunRecorder::new(&self.files, &mut playback, self.resume.is_some())?;
        let outcome = simulate(&mut playback, wanted, &mut recorder, &signals);
        if outcome.is_err() {
            recorder.salvage(&mut playback);
        }
        let finished = recorder.finish();
        let (stepping, losses) = outcome.and_then(|outcome| finished.map(|()| outcome))?;

        let steps = playback.world().step_count() - first;
        let summary = Summary::new(&mut playback, startup, stepping, steps, losses)?;
        if self.json {
            print_json(&summary)?
        } else {
            print(&summary)?
        }
        let interruption = signals.status().filter(|_| steps < wanted).map(ExitCode::from);
        if interruption.is_some() {
            print_stderr(format_args!("interrupted at step {}; the files are complete up to it", first + steps));
        }
        Ok(summary.conclude().or(interruption).unwrap_or(ExitCode::SUCCESS))
    }

    /// Loads the scene or the snapshot, and checks the output paths as soon as the inputs are known.
    fn open(&self) -> Result<Playback> {
        let Some(snapshot) = &self.resume else {
            let scene = self.options.load(self.scene.as_deref().unwrap_or(Path::new("")))?;
            self.files.check(scene.input_files(), None)?;
            return scene.start(self.backend.choice()?);
        };
        self.files.check(&[], Some(snapshot))?;
        let mut playback = Playback::load(snapshot, self.backend.choice()?)?;
        let settings = self.options.source(snapshot).applied_to(playback.world().settings())?;
        playback.world().set_settings(settings).map(|()| playback)
    }
}

/// Returns the time that the steps took, without the reading and writing in between.
fn simulate(
    playback: &mut Playback,
    steps: u64,
    recorder: &mut RunRecorder,
    signals: &Signals,
) -> Result<(Duration, RemovalCounts)> {
    let progress = progress_bar(steps);
    let (mut stepping, mut losses, mut warned) = (Duration::ZERO, RemovalCounts::default(), 0);
    for taken in 0..=steps {
        let start = Instant::now();
        if taken > 0 {
            playback.step()?;
            progress.inc(1);
        }
        let is_last = taken == steps || signals.status().is_some();
        let due = recorder.due(playback.world().step_count(), taken == 0, is_last);
        // If an earlier step fails, an action that is already applied would be in the snapshot too soon.
        if due.any() || (recorder.saves() && playback.has_actions_due()) {
            playback.world().finish()?;
        }
        let events = playback.world().poll_events()?;
        stepping += start.elapsed();

        losses.count(&events);
        for warning in events.iter().filter_map(|event| playback.warning(event)).take(MAX_WARNINGS - warned) {
            warned += 1;
            progress.suspend(|| print_stderr(format_args!("warning: {warning}")));
        }
        recorder.record(playback, due, &events)?;
        if is_last {
            break;
        }
    }
    Ok((stepping, losses))
}
