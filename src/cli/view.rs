//! `rockfall view`: shows a scene in a window.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use rockfall::viewer::{self, Options, Viewer};
use rockfall::{Result, SceneSource};

use super::options::{BackendOptions, SceneOptions};

/// Watch a scene in a window, and play with it (the default)
#[derive(Args)]
pub(super) struct View {
    /// A scene file, a URDF or MJCF model, or the name of a built-in scene
    #[arg(default_value = "tower")]
    scene: PathBuf,
    /// Start paused
    #[arg(long)]
    paused: bool,
    #[command(flatten)]
    options: PictureOptions,
}

/// What `view` and `render` share.
#[derive(Args)]
pub(super) struct PictureOptions {
    /// What the bodies' colours show
    #[arg(long, alias = "color", value_enum, ignore_case = true, default_value_t = Colouring::Body)]
    colour: Colouring,
    /// Draw the contacts
    #[arg(long, value_enum, ignore_case = true, default_value_t = ContactOverlay::Off)]
    contacts: ContactOverlay,
    /// Draw the bodies' bounds
    #[arg(long)]
    bounds: bool,
    /// Do not draw the joints
    #[arg(long)]
    hide_joints: bool,
    /// Label the bodies that have names
    #[arg(long)]
    names: bool,
    /// Show only the world with this number. By default, numbered worlds lie side by side
    #[arg(long, value_name = "N")]
    world: Option<u32>,
    /// Keep walls solid when they are in the way
    #[arg(long)]
    solid_walls: bool,
    #[command(flatten)]
    scene: SceneOptions,
    #[command(flatten)]
    backend: BackendOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum Colouring {
    Body,
    Speed,
    Force,
    Sleep,
    Substeps,
}

#[derive(Clone, Copy, ValueEnum)]
enum ContactOverlay {
    Off,
    /// Points in red, normals in blue, friction in yellow
    Forces,
    /// Points tinted by graph colour
    Graph,
    /// Lines from centre to centre, thicker and hotter with the normal force
    Chains,
}

impl PictureOptions {
    pub fn source(&self, name: &Path) -> SceneSource {
        self.scene.source(name)
    }

    pub fn viewer(&self) -> Viewer {
        let mut options = Options::default();
        options.colouring = match self.colour {
            Colouring::Body => viewer::Colouring::Body,
            Colouring::Speed => viewer::Colouring::Speed,
            Colouring::Force => viewer::Colouring::Force,
            Colouring::Sleep => viewer::Colouring::Sleep,
            Colouring::Substeps => viewer::Colouring::Substeps,
        };
        options.contacts = match self.contacts {
            ContactOverlay::Off => viewer::ContactOverlay::Off,
            ContactOverlay::Forces => viewer::ContactOverlay::Forces,
            ContactOverlay::Graph => viewer::ContactOverlay::Graph,
            ContactOverlay::Chains => viewer::ContactOverlay::Chains,
        };
        (options.bounds, options.joints, options.see_through) = (self.bounds, !self.hide_joints, !self.solid_walls);
        (options.names, options.world) = (self.names, self.world);
        let viewer = Viewer::new().options(options).on_cpu(self.backend.wants_cpu());
        self.backend.adapter().into_iter().fold(viewer, Viewer::adapter)
    }
}

impl View {
    pub fn execute(self) -> Result<()> {
        self.options.viewer().paused(self.paused).show_scene(self.options.source(&self.scene))
    }
}
