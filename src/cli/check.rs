//! `rockfall check`: summarises a scene's bodies without running it.

use std::path::PathBuf;

use clap::Args;
use rockfall::Result;

use super::options::SceneOptions;
use super::output::print;

/// Read a scene without running it, and print its bodies' sizes and masses
#[derive(Args)]
pub(super) struct Check {
    /// A scene file, a URDF or MJCF model, or the name of a built-in scene
    scene: PathBuf,
    #[command(flatten)]
    options: SceneOptions,
}

impl Check {
    pub fn execute(self) -> Result<()> {
        let report = self.options.load(&self.scene)?.report()?;
        print(report.summary)?;
        report.warnings.iter().try_for_each(|warning| print(format_args!("\nwarning: {warning}")))
    }
}
