//! The viewer's window on a desktop.

use std::cell::Cell;
use std::sync::Arc;

use rockfall::{Error, Result, interop};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::platform::run_on_demand::EventLoopExtRunOnDemand;
use winit::window::Window;

use super::app::{App, Platform};
use super::controls::Controls;
use super::device::Device;
use super::window_surface::WindowSurface;

thread_local! {
    /// winit makes one event loop in a program's life, so a later window takes that of the last.
    static EVENT_LOOP: Cell<Option<EventLoop<()>>> = const { Cell::new(None) };
}

/// Opens the window, and returns when it is closed.
pub(super) fn run(controls: Controls, adapter: Option<String>) -> Result<()> {
    let mut event_loop = EVENT_LOOP.take().map_or_else(new_event_loop, Ok)?;
    let mut app = App::new(controls, Desktop { adapter, outcome: Ok(()) });
    let ran = event_loop.run_app_on_demand(&mut app);
    EVENT_LOOP.set(Some(event_loop));
    ran.map_err(Error::window).and(app.platform.outcome)
}

fn new_event_loop() -> Result<EventLoop<()>> {
    let advice = "with no display, `rockfall render SCENE` writes a picture and `rockfall run SCENE` simulates";
    let mut builder = EventLoop::builder();
    // This setting covers Wayland as well.
    #[cfg(target_os = "linux")]
    winit::platform::x11::EventLoopBuilderExtX11::with_any_thread(&mut builder, true);
    builder.build().map_err(|error| {
        // winit's messages start with a place in its own source.
        let message = error.to_string();
        Error::window(format!("{}; {advice}", message.rsplit(": ").next().unwrap_or_default().trim_end_matches('.')))
    })
}

struct Desktop {
    adapter: Option<String>,
    outcome: Result<()>,
}

impl Desktop {
    fn surface_for(&self, window: Arc<Window>, instance: wgpu::Instance) -> Result<WindowSurface> {
        let (adapters, wanted) = (interop::adapters(&instance), self.adapter.as_deref());
        // With no driver at all, this says so before the surface can fail for a more obscure reason.
        let chosen = interop::choose_adapter(adapters.clone(), wanted)?;
        let surface = instance.create_surface(Arc::clone(&window)).map_err(Error::window)?;
        let presenting = adapters.into_iter().find(|other| wanted.is_none() && other.is_surface_supported(&surface));
        let chosen = presenting.unwrap_or(chosen);
        WindowSurface::new(window, instance, surface, (&chosen, Device::open(chosen.clone())?))
    }
}

impl Platform for Desktop {
    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result<WindowSurface> {
        let attributes = Window::default_attributes()
            .with_title("Rockfall")
            .with_inner_size(winit::dpi::LogicalSize::new(1360, 820));
        let window = Arc::new(event_loop.create_window(attributes).map_err(Error::window)?);
        let display = Box::new(event_loop.owned_display_handle());
        self.surface_for(
            window,
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(display)),
        )
    }

    fn reopen(&mut self, failed: &mut WindowSurface) -> Option<WindowSurface> {
        // A window can have only one surface.
        failed.lose_surface();
        self.surface_for(Arc::clone(&failed.window), failed.instance.clone()).ok()
    }

    fn fail(&mut self, error: Error) {
        self.outcome = Err(error);
    }
}
