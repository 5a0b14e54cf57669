//! Which files a run writes.

use std::path::{Path, PathBuf};

use clap::Args;
use rockfall::export::{GltfAnimation, VtkSeries};
use rockfall::{Error, Result, check_within};

use super::paths::{Paths, check_ending};

#[derive(Args)]
pub(super) struct FileOptions {
    /// Write the bodies' states to this file, as JSON Lines
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
    /// Write a VTK time series for ParaView, with its frames in the folder FILE_frames
    #[arg(long, value_name = "FILE.pvd")]
    pub vtk: Option<PathBuf>,
    /// Add the contact network and its forces to that series
    #[arg(long, requires = "vtk")]
    pub vtk_contacts: bool,
    /// Write an animation for Blender, as .glb or .gltf
    #[arg(long, value_name = "FILE.glb")]
    pub gltf: Option<PathBuf>,
    /// Simulated seconds to a second of that animation [default: 1, or slower if frames would crowd]
    #[arg(long, value_name = "TIMES", requires = "gltf", allow_negative_numbers = true)]
    pub gltf_speed: Option<f64>,
    /// The trace, VTK and glTF take the first step, every K-th step and the last
    #[arg(long, value_name = "K", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    pub every: u64,
    /// Write each step's statistics to this file, as CSV
    #[arg(long, value_name = "FILE")]
    pub stats: Option<PathBuf>,
    /// Write the events to this file, as CSV: those of sensors, of bodies that ask for them, of broken joints and of faults
    #[arg(long, value_name = "FILE")]
    pub events: Option<PathBuf>,
    /// Write what the scene's probes measure to this file, as CSV
    #[arg(long, value_name = "FILE")]
    pub probes: Option<PathBuf>,
    /// Write a snapshot to this file at the end
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
    /// Also write it at every K-th step
    #[arg(long, value_name = "K", requires = "save", value_parser = clap::value_parser!(u64).range(1..))]
    pub save_every: Option<u64>,
}

impl FileOptions {
    /// Finds bad paths before any file is touched, so that a long run is not lost at its end.
    pub fn check(&self, inputs: &[PathBuf], resume: Option<&Path>) -> Result<()> {
        let mut paths = Paths::reading(inputs);
        self.save.iter().try_for_each(|path| paths.claim_atomic("--save", path))?;
        // Only the snapshot that is saved may replace the one that is resumed.
        resume.into_iter().for_each(|path| paths.add_input(path));
        let logs = [
            ("--trace", &self.trace),
            ("--stats", &self.stats),
            ("--events", &self.events),
            ("--probes", &self.probes),
        ];
        for (option, path) in logs {
            path.iter().try_for_each(|path| paths.claim(option, path))?;
        }
        self.gltf_speed.map_or(Ok(()), |speed| check_within("--gltf-speed", speed, 1e-9..=1e9))?;
        self.gltf.iter().try_for_each(|path| check_gltf(&mut paths, path, resume.is_some()))?;
        self.vtk.iter().try_for_each(|path| check_vtk(&mut paths, path, resume.is_some()))
    }
}

fn has_content(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0)
}

fn check_gltf(paths: &mut Paths, path: &Path, is_resumed: bool) -> Result<()> {
    check_ending("--gltf", path, &["glb", "gltf"])?;
    for file in [path].into_iter().chain(GltfAnimation::buffer_of(path).as_deref()) {
        paths.claim_atomic("--gltf", file)?;
        if is_resumed && has_content(file) {
            let advice = "A resumed run starts an animation of its own, so give it another name";
            return Err(Error::invalid("--gltf", format!("{} has an earlier animation. {advice}", file.display())));
        }
    }
    Ok(())
}

fn check_vtk(paths: &mut Paths, path: &Path, is_resumed: bool) -> Result<()> {
    check_ending("--vtk", path, &["pvd"])?;
    paths.claim("--vtk", path)?;
    if is_resumed && has_content(path) && !VtkSeries::can_resume(path) {
        let problem = format!("a resumed run cannot carry {} on: Rockfall did not write it", path.display());
        return Err(Error::invalid("--vtk", format!("{problem}. Give another name")));
    }
    paths.claim_folder("--vtk", &VtkSeries::folder_of(path))?;
    VtkSeries::lists_of(path).iter().filter(|list| list.exists()).try_for_each(|list| paths.claim("--vtk", list))
}
