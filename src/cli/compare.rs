//! `rockfall compare`: checks the GPU against the CPU reference, step by step.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use rockfall::{Backend, Comparison, Difference, Result};

use super::options::{AdapterOption, SceneOptions, as_option, progress_bar};
use super::output::{print, print_stderr};

/// Give the GPU and the CPU the same state at each step, and report how they differ at each stage
#[derive(Args)]
pub(super) struct Compare {
    /// A scene file, a URDF or MJCF model, or the name of a built-in scene
    scene: PathBuf,
    /// How many steps to compare
    #[arg(long, value_name = "N", default_value_t = 60, value_parser = clap::value_parser!(u64).range(1..))]
    steps: u64,
    /// Fail if a velocity differs by more m/s than this in one step, or anything else in proportion
    #[arg(long, value_name = "SPEED", default_value_t = 0.001, allow_negative_numbers = true)]
    tolerance: f32,
    #[command(flatten)]
    options: SceneOptions,
    #[command(flatten)]
    adapter: AdapterOption,
}

impl Compare {
    pub fn execute(self) -> Result<ExitCode> {
        let mut comparison = Comparison::new(self.tolerance).map_err(as_option("--tolerance"))?;
        let scene = self.options.load(&self.scene)?;
        let mut playback = scene.start(self.adapter.adapter.map_or(Backend::Gpu, Backend::Adapter))?;
        let progress = progress_bar(self.steps);
        for _ in 0..self.steps {
            playback.step_with(|world| comparison.step(world))?;
            progress.inc(1);
        }
        drop(progress);

        let adapter = playback.world().adapter().unwrap_or_default();
        print(format_args!("{adapter} against the CPU: the largest difference in one of {} steps\n", self.steps))?;
        print(format_args!(
            "{:<13}{:<24}{:>10}{:>7}{:>10}  where",
            "stage", "quantity", "difference", "apart", "up to"
        ))?;
        let worst = comparison.differences();
        worst.iter().try_for_each(|difference| print(row(difference)))?;
        print("\nThose counted apart move no body, or the CPU makes them too when its last bits are nudged.")?;
        let failed =
            Vec::from_iter(worst.iter().filter(|difference| difference.fails).map(|difference| difference.quantity));
        if failed.is_empty() {
            return print(format_args!("The rest are within the tolerance of {} m/s.", self.tolerance))
                .map(|()| ExitCode::SUCCESS);
        }
        print_stderr(format_args!("error: past the tolerance of {} m/s: {}", self.tolerance, failed.join(", ")));
        Ok(ExitCode::FAILURE)
    }
}

fn row(&Difference { stage, quantity, size, subject, step, apart, largest_apart, .. }: &Difference) -> String {
    let size = if size.fract() == 0.0 { size.to_string() } else { format!("{size:.2e}") };
    let apart = if apart == 0 { String::new() } else { apart.to_string() };
    let largest = if largest_apart == 0.0 { String::new() } else { format!("{largest_apart:.2e}") };
    let place = subject.map_or(String::new(), |subject| format!("{subject}, step {step}"));
    format!("{stage:<13}{quantity:<24}{size:>10}{apart:>7}{largest:>10}  {place}").trim_end().into()
}
