//! `rockfall render`: writes pictures of a scene with no display.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use clap::Args;
use rockfall::viewer::{OffscreenCamera, OffscreenRenderer};
use rockfall::{Error, Result};

use super::options::{progress_bar, steps_lasting};
use super::output::print;
use super::paths::{Paths, check_ending};
use super::view::PictureOptions;

/// Write a picture of a scene, or numbered frames, with no display
#[derive(Args)]
pub(super) struct Render {
    /// A scene file, a URDF or MJCF model, or the name of a built-in scene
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
        let source = self.options.source(&self.scene);
        let scene = source.load()?;
        let by_name = || PathBuf::from(self.scene.file_name().unwrap_or_default()).with_extension("png");
        let (output, paths) = (self.output.clone().unwrap_or_else(by_name), Paths::reading(scene.input_files()));
        check_ending("--output", &output, &["png"])?;
        let mut camera = OffscreenCamera::default();
        (camera.size, camera.zoom) = (self.size, self.zoom);
        camera.seen_from = self.from.or(source.built_in().map(|scene| scene.seen_from)).unwrap_or(camera.seen_from);
        let mut offscreen = self.options.viewer().render_scene(&scene, &camera).map_err(name_camera_option)?;
        let steps = self.seconds.map_or(Ok(self.steps), |seconds| steps_lasting(seconds, &scene.settings))?;
        let path_at = |step: u64| match self.every {
            Some(every) => step.is_multiple_of(every).then(|| frame_path(&output, step / every, steps / every)),
            None => (step == steps).then(|| output.clone()),
        };
        // Only existing frames need the check, since a file that does not exist cannot be an input.
        let earlier = if self.every.is_some() { frames_beside(&output) } else { Vec::new() };
        let first = path_at(if self.every.is_some() { 0 } else { steps });
        first.iter().chain(&earlier).try_for_each(|path| paths.check("--output", path))?;
        for frame in earlier.iter().filter(|frame| OffscreenRenderer::is_own_output(frame)) {
            std::fs::remove_file(frame).map_err(Error::writing(frame))?;
        }

        let progress = progress_bar(steps);
        let mut written = Vec::new();
        for step in 0..=steps {
            if step > 0 {
                offscreen.step()?;
                progress.inc(1);
            }
            if let Some(path) = path_at(step) {
                offscreen.save(&path)?;
                written.push(path.display().to_string());
            }
        }
        drop(progress);
        written.drain(1..written.len().max(2) - 1);
        print(format_args!("wrote {}, in {} draw calls", written.join(" to "), offscreen.draw_calls()))
    }
}

/// Makes an error about a field of the camera name its option.
fn name_camera_option(mut error: Error) -> Error {
    if let Error::Invalid { place, .. } = &mut error {
        *place = place.replace("camera.seen_from", "--from").replace("camera.", "--");
    }
    error
}

fn frame_path(output: &Path, number: u64, last: u64) -> PathBuf {
    let (stem, digits) = (output.file_stem().unwrap_or_default().display(), last.to_string().len().max(4));
    output.with_file_name(format!("{stem}-{number:0digits$}.png"))
}

/// The existing files that are named like this output's frames. A video encoder would take the leftover frames of a
/// longer run for part of this one.
fn frames_beside(output: &Path) -> Vec<PathBuf> {
    let prefix = format!("{}-", output.file_stem().unwrap_or_default().display());
    let names =
        std::fs::read_dir(output.with_file_name(".")).into_iter().flatten().flatten().map(|entry| entry.file_name());
    let is_frame = |name: &std::ffi::OsString| {
        let number = name.to_str().and_then(|name| name.strip_prefix(&prefix)?.strip_suffix(".png"));
        number.is_some_and(|number| number.len() >= 4 && number.bytes().all(|digit| digit.is_ascii_digit()))
    };
    names.filter(is_frame).map(|name| output.with_file_name(name)).collect()
}
