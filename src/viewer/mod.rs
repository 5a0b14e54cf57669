//! A window that shows a scene as it runs.

mod app;
mod camera;
mod renderer;
mod screen;

use winit::event_loop::EventLoop;

use crate::model::{Error, Result};
use crate::scene::Scene;

pub(crate) fn show(name: String, scene: Scene, adapter: Option<String>, paused: bool) -> Result<()> {
    let advice = "with no display, use `rockfall run`, which needs none";
    let event_loop = EventLoop::new().map_err(|error| {
        // winit's messages start with a place in its own source.
        let message = error.to_string();
        Error::Window(format!("{}; {advice}", message.rsplit(": ").next().unwrap_or_default().trim_end_matches('.')))
    })?;
    let mut app = app::App::new(app::Request { name, scene, adapter, paused });
    event_loop.run_app(&mut app).map_err(window_error)?;
    app.outcome
}

fn window_error(error: impl std::fmt::Display) -> Error {
    Error::Window(error.to_string())
}
