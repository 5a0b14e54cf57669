//! The event loop, and one frame of the window.

use std::cell::Cell;
use std::time::{Duration, Instant};

use glam::Vec2;
use rockfall::{Error, Result};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::platform::run_on_demand::EventLoopExtRunOnDemand;
use winit::window::WindowId;

use super::camera::Viewport;
use super::controls::Controls;
use super::egui_pass::EguiPass;
use super::input::Input;
use super::panel;
use super::render::{DrawInputs, Renderer};
use super::window_surface::WindowSurface;
use super::worker::Worker;

/// The window waits this long for a frame's steps before it looks at its events again.
const REPORT_TIMEOUT: Duration = Duration::from_millis(12);
/// How often the scene file is checked for changes, and a hidden window is tried again.
const POLL_INTERVAL: Duration = Duration::from_millis(150);

thread_local! {
    /// winit makes one event loop in a program's life, so a later window takes that of the last.
    static EVENT_LOOP: Cell<Option<EventLoop<()>>> = const { Cell::new(None) };
}

/// Opens the window, and returns when it is closed.
pub(super) fn run(controls: Controls, adapter: Option<String>) -> Result<()> {
    let mut event_loop = EVENT_LOOP.take().map_or_else(new_event_loop, Ok)?;
    let mut app = App { pending: Some(controls), adapter, window: None, outcome: Ok(()) };
    let ran = event_loop.run_app_on_demand(&mut app);
    EVENT_LOOP.set(Some(event_loop));
    ran.map_err(Error::window).and(app.outcome)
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

struct App {
    /// The controls, until the window is open.
    pending: Option<Controls>,
    adapter: Option<String>,
    window: Option<OpenWindow>,
    outcome: Result<()>,
}

struct OpenWindow {
    worker: Worker,
    controls: Controls,
    input: Input,
    viewport: Viewport,
    renderer: Renderer,
    egui_pass: EguiPass,
    gui: egui_winit::State,
    window_surface: WindowSurface,
    title: String,
    /// Whether anything has happened that the window does not show yet.
    stale: bool,
    /// Whether a frame from the worker is waiting to be drawn. The worker gets no new job until it is.
    has_new_frame: bool,
    next_poll: Instant,
}

impl App {
    fn stop_on_error(&mut self, event_loop: &ActiveEventLoop, outcome: Result<()>) {
        if outcome.is_err() {
            self.outcome = outcome;
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if let Some(controls) = self.pending.take() {
            let opened = OpenWindow::open(event_loop, controls, self.adapter.as_deref())
                .map(|window| self.window = Some(window));
            self.stop_on_error(event_loop, opened);
        }
    }

    fn suspended(&mut self, _: &ActiveEventLoop) {
        self.window.iter_mut().for_each(|window| window.window_surface.lose_surface());
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        // An earlier window's last events may still be on their way.
        let Some(window) = self.window.as_mut().filter(|own| own.window_surface.window.id() == id) else { return };
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::Occluded(occluded) => (window.window_surface.occluded, window.stale) = (occluded, true),
            WindowEvent::RedrawRequested => {
                let outcome = window.redraw();
                self.stop_on_error(event_loop, outcome);
            }
            _ => window.handle(&event),
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if let Some(window) = &mut self.window {
            let outcome = window.idle().map(|flow| event_loop.set_control_flow(flow));
            self.stop_on_error(event_loop, outcome);
        }
    }

    /// The surface must be dropped before the connection to the display is.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.window = None;
    }
}

impl OpenWindow {
    fn open(event_loop: &ActiveEventLoop, controls: Controls, adapter: Option<&str>) -> Result<Self> {
        let window_surface = WindowSurface::open(event_loop, adapter)?;
        let egui_pass = EguiPass::new(&window_surface.device, window_surface.format());
        let largest_texture = Some(window_surface.device.device.limits().max_texture_dimension_2d as usize);
        let context = egui_pass.context.clone();
        Ok(Self {
            worker: Worker::start(window_surface.device.clone())?,
            controls,
            input: Input::default(),
            viewport: Viewport { size: Vec2::ONE, free: [Vec2::ZERO, Vec2::ONE], scale: 1.0 },
            renderer: Renderer::new(&window_surface.device, window_surface.format()),
            egui_pass,
            gui: egui_winit::State::new(
                context,
                egui::ViewportId::ROOT,
                &window_surface.window,
                None,
                None,
                largest_texture,
            ),
            window_surface,
            title: String::new(),
            stale: true,
            has_new_frame: false,
            next_poll: Instant::now(),
        })
    }

    fn handle(&mut self, event: &WindowEvent) {
        let taken = self.gui.on_window_event(&self.window_surface.window, event).consumed;
        self.input.handle(event, taken, &mut self.controls, self.viewport);
        self.stale = true;
    }

    /// Runs between events: gives the worker its next job, and asks for a redraw if there is anything new to show.
    fn idle(&mut self) -> Result<ControlFlow> {
        if Instant::now() >= self.next_poll {
            self.next_poll = Instant::now() + POLL_INTERVAL;
            self.stale |= self.controls.reload_if_saved();
        }
        if self.window_surface.is_hidden() {
            return Ok(ControlFlow::WaitUntil(self.next_poll));
        }
        if !self.worker.busy {
            // The surface cannot be configured while another thread submits work.
            self.window_surface.fit()?;
            if !self.has_new_frame {
                self.controls.take_job().into_iter().for_each(|job| self.worker.send(job));
            }
        }
        if let Some(report) = self.worker.receive(REPORT_TIMEOUT)? {
            self.controls.apply_report(report);
            (self.stale, self.has_new_frame) = (true, true);
        }
        if self.stale {
            self.window_surface.window.request_redraw();
        }
        Ok(if self.worker.busy { ControlFlow::Poll } else { ControlFlow::WaitUntil(self.next_poll) })
    }

    fn redraw(&mut self) -> Result<()> {
        self.has_new_frame = false;
        let Some(surface) = self.window_surface.next_frame()? else { return Ok(()) };
        let mut free = egui::Rect::ZERO;
        let input = self.gui.take_egui_input(&self.window_surface.window);
        let mut output = self.egui_pass.context.run_ui(input, |ui| free = panel::show(ui, &mut self.controls));
        self.gui.handle_platform_output(&self.window_surface.window, std::mem::take(&mut output.platform_output));
        self.stale = output.viewport_output.values().any(|viewport| viewport.repaint_delay < POLL_INTERVAL);

        let scale = output.pixels_per_point;
        let size = Vec2::new(surface.texture.width() as f32, surface.texture.height() as f32);
        let free = [free.min, free.max].map(|corner| Vec2::new(corner.x, corner.y) * scale);
        self.viewport = Viewport { size, free, scale };
        self.controls.fit_camera(self.viewport);

        let format = Some(self.window_surface.format());
        let target = surface.texture.create_view(&wgpu::TextureViewDescriptor { format, ..Default::default() });
        let mut encoder = self.window_surface.device.encoder();
        if let Controls { frame: Some(frame), camera, options, .. } = &self.controls {
            self.renderer.draw(&mut encoder, &target, &DrawInputs { frame, camera, viewport: self.viewport, options });
        }
        self.egui_pass.paint(encoder, &target, &mut output);
        self.window_surface.window.pre_present_notify();
        self.window_surface.device.queue.present(surface);

        if self.title != self.controls.title() {
            self.title = self.controls.title();
            self.window_surface.window.set_title(&self.title);
        }
        self.window_surface.device.shared.check()
    }
}
