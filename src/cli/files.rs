//! Which files a run writes.

use std::path::{Path, PathBuf};

use clap::Args;

use super::options::check_folder;
use crate::export::{GltfAnimation, VtkSeries};
use crate::model::{Error, Result, check_within};

#[derive(Args)]
pub(super) struct FileOptions {
    /// Write the bodies' states to this file, as JSON Lines
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
    /// Write a VTK time series for ParaView, with its frames in the folder FILE_frames
    #[arg(long, value_name = "FILE.pvd")]
    pub vtk: Option<PathBuf>,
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
    /// Write the events of sensors, and of bodies that ask for them, to this file, as CSV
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
    /// Mistakes are found before any file is touched, and do not lose a long run at its end.
    pub fn check(&self, scene: Option<&Path>, resume: Option<&Path>) -> Result<()> {
        self.check_overlaps(scene, resume)?;
        let named = [("--vtk", &self.vtk, &["pvd"][..]), ("--gltf", &self.gltf, &["glb", "gltf"])];
        for (option, path, endings) in named {
            let Some(path) = path else { continue };
            if !endings.iter().any(|ending| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending))) {
                let problem = format!("{} does not end in .{}", path.display(), endings.join(" or ."));
                return Err(Error::invalid(option, problem));
            }
            check_folder(option, path)?;
        }
        self.gltf_speed.map_or(Ok(()), |speed| check_within("--gltf-speed", speed, 1e-9..=1e9))?;
        self.save.as_deref().map_or(Ok(()), |path| check_folder("--save", path))
    }

    /// A slip of the hand must not overwrite the scene, or put two tables in one file.
    fn check_overlaps(&self, scene: Option<&Path>, resume: Option<&Path>) -> Result<()> {
        let mut taken = Vec::from_iter(scene.and_then(|scene| scene.canonicalize().ok()));
        let outputs = [
            ("--save", &self.save),
            ("--trace", &self.trace),
            ("--stats", &self.stats),
            ("--events", &self.events),
            ("--probes", &self.probes),
            ("--vtk", &self.vtk),
            ("--gltf", &self.gltf),
            ("--gltf", &self.gltf.as_deref().and_then(GltfAnimation::buffer_of)),
        ];
        for (option, path) in outputs {
            if let Some(path) = path.as_deref().filter(|path| path.is_file() || !path.exists()) {
                if taken.contains(&resolved(path)) {
                    let problem = format!("{} is already one of this run's files", path.display());
                    return Err(Error::invalid(option, problem));
                }
                taken.push(resolved(path));
            }
            // Only the snapshot that is saved may replace the one that is resumed.
            taken.extend(resume.map(resolved));
        }
        let Some(folder) = self.vtk.as_deref().map(VtkSeries::folder_of) else { return Ok(()) };
        if folder.is_file() || taken.iter().any(|path| path.starts_with(resolved(&folder))) {
            return Err(Error::invalid(
                "--vtk",
                format!("its frames need the folder {} to themselves", folder.display()),
            ));
        }
        Ok(())
    }
}

/// The same for any two ways to name a file, whether or not it exists yet.
fn resolved(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let by_folder = || Some(resolved(path.parent()?).join(path.file_name()?));
    path.canonicalize().ok().or_else(by_folder).unwrap_or(path)
}
