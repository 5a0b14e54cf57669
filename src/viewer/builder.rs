//! Setting up the viewer, and opening it.

use std::collections::BTreeSet;

use pollster::block_on;
use rockfall::{Body, Error, Playback, Result, Scene, SceneSource, World};

use super::controls::Controls;
use super::desktop;
use super::device::{Device, with_advice};
use super::offscreen::{OffscreenCamera, OffscreenRenderer};
use super::options::Options;
use super::session::{OwnWorld, Session, SettingsOverride};

/// Opens a window, or renders pictures with no display.
///
/// The `show_` methods return when the window is closed. A program calls them all from one thread, which except on
/// Linux is its main thread.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Viewer {
    options: Options,
    adapter: Option<String>,
    on_cpu: bool,
    paused: bool,
    title: Option<String>,
}

impl Viewer {
    /// A viewer with the default options, on the best adapter.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets what the picture shows at first.
    pub fn options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    /// Draws on the adapter with this number in [`Backend::adapters`](rockfall::Backend::adapters), or with this text
    /// in its description. A scene is simulated there too.
    pub fn adapter(self, adapter: impl Into<String>) -> Self {
        Self { adapter: Some(adapter.into()), ..self }
    }

    /// Sets whether a scene is simulated by the CPU reference. A world of your own stays on its back end.
    pub fn on_cpu(self, on_cpu: bool) -> Self {
        Self { on_cpu, ..self }
    }

    /// Sets whether the window starts paused.
    pub fn paused(self, paused: bool) -> Self {
        Self { paused, ..self }
    }

    /// Names a world of your own in the window's title.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: Some(title.into()), ..self }
    }

    /// Shows a scene, as `rockfall view` does. A file is reloaded whenever it is saved.
    pub fn show_scene(self, source: SceneSource) -> Result<()> {
        let scene = source.load()?;
        self.check_scene_has_world(&scene)?;
        let mut controls = Controls::new(&scene.settings, self.options, self.on_cpu, self.paused);
        controls.load(source, Some(scene));
        desktop::run(controls, self.adapter).map_err(with_advice)
    }

    /// Shows a [`World`] or a [`Playback`] of your own, and calls `before_step` before each step that the viewer takes.
    ///
    /// The callback runs on the simulation's thread, and may read and edit the world in any way. The events are left
    /// for it to take. If it fails, the viewer pauses and shows the error. Each frame reads the bodies back, and the
    /// window cannot reset the world or open another.
    pub fn show_world(
        self,
        world: impl Into<Playback>,
        before_step: impl FnMut(&mut World) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        let mut own = OwnWorld { playback: world.into(), before_step: Box::new(before_step) };
        let mut controls = Controls::new(own.playback.world().settings(), self.options, self.on_cpu, self.paused);
        controls.adopt(self.title.unwrap_or_else(|| "world".into()), own);
        desktop::run(controls, self.adapter).map_err(with_advice)
    }

    /// Starts a scene for pictures with no display, as `rockfall render` does.
    pub fn render_scene(self, scene: &Scene, camera: &OffscreenCamera) -> Result<OffscreenRenderer> {
        self.check_scene_has_world(scene)?;
        let overrides = SettingsOverride::of(&scene.settings);
        self.render(camera, |device| block_on(Session::of_scene(device, scene, &overrides, self.on_cpu)))
    }

    /// Takes a [`World`] or a [`Playback`] of your own, for pictures with no display.
    pub fn render_world(self, world: impl Into<Playback>, camera: &OffscreenCamera) -> Result<OffscreenRenderer> {
        let own = OwnWorld { playback: world.into(), before_step: Box::new(|_| Ok(())) };
        self.render(camera, |device| block_on(Session::of_world(device, own)))
    }

    /// A world of the program's own is not checked, since its numbered worlds may come later.
    fn check_scene_has_world(&self, scene: &Scene) -> Result<()> {
        let Some(wanted) = self.options.world else { return Ok(()) };
        let emitted = scene.emitters().iter().map(|emitter| emitter.typical_body()?.info());
        let bodies = scene.bodies().iter().map(Body::info).chain(emitted);
        let numbers = bodies.map(|body| Ok(body?.world)).collect::<Result<BTreeSet<_>>>()?;
        let has = match (numbers.first(), numbers.last()) {
            _ if numbers.contains(&wanted) => return Ok(()),
            (Some(first), Some(last)) if first != last => format!("{} worlds, from {first} to {last}", numbers.len()),
            (first, _) => format!("only world {}", first.unwrap_or(&0)),
        };
        Err(Error::invalid("world", format!("no body is in world {wanted}; the scene has {has}")))
    }

    fn render(
        &self,
        camera: &OffscreenCamera,
        start: impl FnOnce(&Device) -> Result<Session>,
    ) -> Result<OffscreenRenderer> {
        let device = Device::find(self.adapter.as_deref()).map_err(with_advice)?;
        camera.validate(&device)?;
        OffscreenRenderer::new(start(&device)?, device, self.options, camera)
    }
}
