use std::path::PathBuf;
use std::str::FromStr;

use clap::Args;

use super::options::{check_folder, progress_bar, steps_lasting};
use super::view::PictureOptions;
use crate::export::Output;
use crate::model::{Error, Result};
use crate::viewer::{Film, Shot};

/// Write a picture of a scene, or numbered frames, with no display
#[derive(Args)]
pub(super) struct Render {
    /// A scene file, or the name of a built-in scene
    scene: PathBuf,
    /// The PNG file to write [default: the scene's name]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// How many steps to take first
    #[arg(long, value_name = "N", default_value_t = 0)]
    steps: u64,
    /// Take the steps that last this many simulated seconds, in place of --steps
    #[arg(long, value_name = "T", conflicts_with = "steps", allow_negative_numbers = true)]
    seconds: Option<f64>,
    /// Write step 0 and every K-th step, numbered as in FILE-0000.png
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u64).range(1..))]
    every: Option<u64>,
    /// In pixels
    #[arg(long, value_name = "WIDTHxHEIGHT", default_value = "1600x900", value_parser = two::<u32>)]
    size: [u32; 2],
    /// Where the camera stands: the angle round from +z and the angle up, in degrees
    #[arg(long, value_name = "ROUND,UP", allow_hyphen_values = true, value_parser = two::<f32>)]
    from: Option<[f32; 2]>,
    /// How many times closer than a view of the whole scene
    #[arg(long, value_name = "TIMES", default_value_t = 1.0)]
    zoom: f32,
    #[command(flatten)]
    options: PictureOptions,
}

fn two<T: FromStr>(text: &str) -> Result<[T; 2], &'static str> {
    let (first, second) = text.split_once(['x', 'X', '×', ',']).unwrap_or_default();
    let numbers = first.trim().parse().ok().zip(second.trim().parse().ok());
    numbers.map(Into::into).ok_or("expected two numbers")
}

impl Render {
    pub fn execute(self) -> Result<()> {
        let request = self.options.request(&self.scene)?;
        let output = self.checked_output()?;
        let mut film = Film::new(request, &Shot { size: self.size, seen_from: self.from, zoom: self.zoom })?;
        let steps = self.seconds.map_or(Ok(self.steps), |seconds| steps_lasting(seconds, film.dt()))?;
        let progress = progress_bar(steps);
        let mut written = Vec::new();
        for step in 0..=steps {
            if step > 0 {
                film.step()?;
                progress.inc(1);
            }
            let path = match self.every {
                Some(every) if step % every == 0 => {
                    let digits = (steps / every).to_string().len().max(4);
                    let stem = output.file_stem().unwrap_or_default().display();
                    output.with_file_name(format!("{stem}-{:0digits$}.png", step / every))
                }
                None if step == steps => output.clone(),
                _ => continue,
            };
            film.save(&path)?;
            written.push(path.display().to_string());
        }
        drop(progress);
        written.drain(1..written.len().max(2) - 1);
        Output::standard().line(format_args!("wrote {}, in {} draw calls", written.join(" to "), film.draw_calls))
    }

    /// Mistakes are found before the steps are taken.
    fn checked_output(&self) -> Result<PathBuf> {
        let by_name = || PathBuf::from(self.scene.file_name().unwrap_or_default()).with_extension("png");
        let output = self.output.clone().unwrap_or_else(by_name);
        if !output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
            return Err(Error::invalid("--output", format!("{} does not end in .png", output.display())));
        }
        check_folder("--output", &output).map(|()| output)
    }
}
