use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use clap::Args;

use super::files::FileOptions;
use super::options::{BackendOptions, SceneOptions, progress_bar, steps_lasting};
use super::recorder::Recorder;
use super::summary::Summary;
use crate::export::Output;
use crate::model::{BodyHandle, Result};
use crate::scene::Playback;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);
/// As shells report a program that Ctrl-C stopped.
const INTERRUPTED_STATUS: u8 = 130;
const MOST_WARNINGS: usize = 10;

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
        self.files.check(self.scene.as_deref(), self.resume.as_deref())?;
        let (mut playback, colors) = self.open()?;
        let dt = playback.world().settings().dt;
        let wanted = self.seconds.map_or(Ok(self.steps), |seconds| steps_lasting(seconds, dt))?;
        playback.world().prepare()?;
        let (startup, first) = (start.elapsed(), playback.world().step_count());
        // A second Ctrl-C does not wait for the files. Without a handler the first would not either.
        _ = ctrlc::set_handler(|| {
            if INTERRUPTED.swap(true, Ordering::Relaxed) {
                std::process::exit(INTERRUPTED_STATUS.into());
            }
        });
        let mut recorder = Recorder::new(&self.files, &mut playback, colors)?;
        let stepping = simulate(&mut playback, wanted, &mut recorder);
        // The frames that led up to a failure are worth having.
        let finished = recorder.finish();
        let (stepping, set_aside) = stepping.and_then(|outcome| finished.map(|()| outcome))?;

        let steps = playback.world().step_count() - first;
        let summary = Summary { set_aside, ..Summary::new(&mut playback, startup, stepping, steps)? };
        if self.json {
            Output::standard().json_line(&summary)?
        } else {
            Output::standard().line(summary)?
        }
        if steps < wanted {
            super::tell(format_args!("interrupted at step {}; the files are complete up to it", first + steps));
            return Ok(ExitCode::from(INTERRUPTED_STATUS));
        }
        Ok(ExitCode::SUCCESS)
    }

    /// With the colours that the scene gives its bodies. Neither a world nor a snapshot has any.
    fn open(&self) -> Result<(Playback, HashMap<BodyHandle, [u8; 3]>)> {
        let Some(snapshot) = &self.resume else {
            let scene = self.options.load(self.scene.as_deref().unwrap_or(Path::new("")))?;
            let colors = Vec::from_iter(scene.bodies.iter().map(|body| body.color));
            let playback = Playback::new(scene, self.backend.open()?)?;
            let colors = playback.handles().iter().zip(colors).filter_map(|(&body, color)| Some((body, color?)));
            let colors = colors.collect();
            return Ok((playback, colors));
        };
        let mut playback = Playback::load_with(snapshot, || self.backend.open())?;
        let settings = self.options.source(snapshot).applied_to(playback.world().settings())?;
        playback.world().set_settings(settings).map(|()| (playback, HashMap::new()))
    }
}

/// Returns the time that the steps took, without the reading and writing in between, and how many bodies were set
/// aside.
fn simulate(playback: &mut Playback, steps: u64, recorder: &mut Recorder) -> Result<(Duration, usize)> {
    let progress = progress_bar(steps);
    let (mut stepping, mut set_aside, mut warned) = (Duration::ZERO, 0, 0);
    for taken in 0..=steps {
        let start = Instant::now();
        if taken > 0 {
            playback.step()?;
            progress.inc(1);
        }
        let is_last = taken == steps || INTERRUPTED.load(Ordering::Relaxed);
        let due = recorder.due(playback.world().step_count(), taken == 0, is_last);
        if due.any() {
            playback.world().finish()?;
        }
        let events = playback.world().poll_events()?;
        stepping += start.elapsed();

        set_aside += events.iter().filter(|event| event.sets_aside()).count();
        for warning in events.iter().filter_map(|event| playback.warning(event)).take(MOST_WARNINGS - warned) {
            warned += 1;
            progress.suspend(|| super::tell(format_args!("warning: {warning}")));
        }
        recorder.record(playback, due, &events)?;
        if is_last {
            break;
        }
    }
    Ok((stepping, set_aside))
}
