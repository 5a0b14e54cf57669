use std::path::PathBuf;

use clap::Args;

use super::options::{AdapterOption, SceneOptions};
use crate::model::Result;

/// Watch a scene in a window
#[derive(Args)]
pub(super) struct View {
    /// A scene file, or the name of a built-in scene
    scene: PathBuf,
    /// Start paused
    #[arg(long)]
    paused: bool,
    #[command(flatten)]
    options: SceneOptions,
    #[command(flatten)]
    adapter: AdapterOption,
}

impl View {
    pub fn execute(self) -> Result<()> {
        let scene = self.options.load(&self.scene)?;
        crate::viewer::show(self.scene.display().to_string(), scene, self.adapter.adapter, self.paused)
    }
}
