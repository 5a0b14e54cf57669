use std::path::PathBuf;

use clap::Args;

use super::options::{AdapterOption, SceneOptions, progress_bar};
use crate::export::Output;
use crate::gpu::Device;
use crate::model::Result;
use crate::scene::Playback;
use crate::world::compare::{Difference, Subject, keep_worst};

/// Give the GPU and the CPU the same state at each step, and report how they differ at each stage
#[derive(Args)]
pub(super) struct Compare {
    /// A scene file, or the name of a built-in scene
    scene: PathBuf,
    /// How many steps to compare
    #[arg(long, value_name = "N", default_value_t = 60, value_parser = clap::value_parser!(u64).range(1..))]
    steps: u64,
    #[command(flatten)]
    options: SceneOptions,
    #[command(flatten)]
    adapter: AdapterOption,
}

impl Compare {
    pub fn execute(self) -> Result<()> {
        let scene = self.options.load(&self.scene)?;
        let mut playback = Playback::new(scene, Some(Device::find(self.adapter.adapter.as_deref())?))?;
        let mut worst = Vec::new();
        let progress = progress_bar(self.steps);
        for _ in 0..self.steps {
            playback.apply_actions()?;
            keep_worst(&mut worst, playback.world().step_and_compare()?);
            playback.tend_flows()?;
            progress.inc(1);
        }
        drop(progress);

        let mut output = Output::standard();
        let adapter = playback.world().adapter().unwrap_or_default();
        output
            .line(format_args!("{adapter} against the CPU: the largest difference in one of {} steps\n", self.steps))?;
        output.line(format_args!("{:<13}{:<22}{:>10}  where", "stage", "quantity", "difference"))?;
        worst.iter().try_for_each(|difference| output.line(row(difference)))
    }
}

fn row(&Difference { stage, quantity, size, subject, step }: &Difference) -> String {
    let size = if size.fract() == 0.0 { size.to_string() } else { format!("{size:.2e}") };
    let place = match subject {
        Some(Subject::Body(id)) => format!("  body {id}, step {step}"),
        Some(Subject::Joint(id)) => format!("  joint {id}, step {step}"),
        Some(Subject::Pair(a, b)) => format!("  bodies {a} and {b}, step {step}"),
        None => String::new(),
    };
    format!("{stage:<13}{quantity:<22}{size:>10}{place}")
}
