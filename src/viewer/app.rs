//! The event loop, and one frame of the window.

use std::time::Duration;

use glam::Vec2;
use rockfall::{Error, Result};
use web_time::Instant;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::WindowId;

use super::camera::Viewport;
use super::controls::Controls;
use super::egui_pass::EguiPass;
use super::input::Input;
use super::panel;
use super::render::{DrawInputs, Renderer};
use super::window_surface::WindowSurface;
use super::worker_thread::Worker;

/// The window waits this long for a frame's steps before it looks at its events again.
const REPORT_TIMEOUT: Duration = Duration::from_millis(12);
/// A page cannot wait, so it looks for them this often.
const PAGE_POLL_INTERVAL: Duration = Duration::from_millis(2);
/// How often the scene file is checked for changes, and a hidden window is tried again.
const POLL_INTERVAL: Duration = Duration::from_millis(150);

/// What differs between a desktop and a web page.
pub(super) trait Platform {
    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result<WindowSurface>;

    /// The same window on a new device, if one can be had.
    fn reopen(&mut self, failed: &mut WindowSurface) -> Option<WindowSurface>;

    /// Takes the error that has ended the viewer.
    fn fail(&mut self, error: Error);

    /// Runs between events. Returns whether it has changed anything.
    fn exchange(&mut self, _: &mut Controls) -> bool {
        false
    }
}

pub(super) struct App<P> {
    pub platform: P,
    /// The controls, until the window is open.
    pending: Option<Controls>,
    window: Option<OpenWindow>,
}

struct OpenWindow {
    worker: Worker,
    controls: Controls,
    input: Input,
    viewport: Viewport,
    painters: Painters,
    window_surface: WindowSurface,
    title: String,
    /// Whether anything has happened that the window does not show yet.
    stale: bool,
    /// Whether a frame from the worker is waiting to be drawn. The worker gets no new job until it is.
    has_new_frame: bool,
    /// Whether a scene has been drawn on this device. One that fails before that is not worth replacing.
    has_drawn: bool,
    next_poll: Instant,
}

/// All that draws with one device.
struct Painters {
    renderer: Renderer,
    egui_pass: EguiPass,
    gui: egui_winit::State,
}

impl Painters {
    fn new(surface @ WindowSurface { device, window, .. }: &WindowSurface) -> Self {
        let egui_pass = EguiPass::new(device, surface.format());
        let largest_texture = Some(device.device.limits().max_texture_dimension_2d as usize);
        let context = egui_pass.context.clone();
        let gui = egui_winit::State::new(context, egui::ViewportId::ROOT, window, None, None, largest_texture);
        Self { renderer: Renderer::new(device, surface.format()), egui_pass, gui }
    }
}

impl<P: Platform> App<P> {
    pub fn new(controls: Controls, platform: P) -> Self {
        Self { platform, pending: Some(controls), window: None }
    }

    /// A device that has failed is replaced. Any other error ends the viewer.
    fn handle_error(&mut self, event_loop: &ActiveEventLoop, outcome: Result<()>) {
        let Err(error) = outcome else { return };
        if let Some(window) = self.window.as_mut().filter(|own| own.has_drawn && matches!(error, Error::Device { .. }))
            && let Some(window_surface) = self.platform.reopen(&mut window.window_surface)
        {
            return window.move_to(window_surface, &error);
        }
        self.platform.fail(error);
        event_loop.exit();
    }
}

impl<P: Platform> ApplicationHandler for App<P> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if let Some(controls) = self.pending.take() {
            let opened = self.platform.open(event_loop).and_then(|surface| OpenWindow::new(surface, controls));
            let outcome = opened.map(|window| self.window = Some(window));
            self.handle_error(event_loop, outcome);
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
                self.handle_error(event_loop, outcome);
            }
            _ => window.handle(&event),
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if let Some(window) = &mut self.window {
            window.stale |= self.platform.exchange(&mut window.controls);
            let outcome = window.idle().map(|flow| event_loop.set_control_flow(flow));
            self.handle_error(event_loop, outcome);
        }
    }

    /// The surface must be dropped before the connection to the display is.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.window = None;
    }
}

impl OpenWindow {
    fn new(window_surface: WindowSurface, controls: Controls) -> Result<Self> {
        Ok(Self {
            worker: Worker::start(window_surface.device.clone())?,
            controls,
            input: Input::default(),
            viewport: Viewport { size: Vec2::ONE, free: [Vec2::ZERO, Vec2::ONE], scale: 1.0 },
            painters: Painters::new(&window_surface),
            window_surface,
            title: String::new(),
            stale: true,
            has_new_frame: false,
            has_drawn: false,
            next_poll: Instant::now(),
        })
    }

    fn move_to(&mut self, window_surface: WindowSurface, error: &Error) {
        self.worker.drop_report();
        self.controls.move_to(window_surface.device.clone(), error);
        (self.painters, self.window_surface) = (Painters::new(&window_surface), window_surface);
        (self.stale, self.has_new_frame, self.has_drawn) = (true, false, false);
    }

    fn handle(&mut self, event: &WindowEvent) {
        let mut taken = self.painters.gui.on_window_event(&self.window_surface.window, event).consumed;
        // A finger does not hover, so egui does not know yet what it has landed on.
        if let WindowEvent::Touch(touch) = event {
            let pixel = Vec2::new(touch.location.x as f32, touch.location.y as f32);
            let layer = self.painters.egui_pass.context.layer_id_at((pixel / self.viewport.scale).to_array().into());
            taken = pixel != pixel.max(self.viewport.free[0]).min(self.viewport.free[1])
                || layer.is_some_and(|layer| layer.order != egui::Order::Background);
        }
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
            // A frame from a device that has failed cannot be drawn.
            self.window_surface.device.shared.check()?;
            self.controls.apply_report(report);
            (self.stale, self.has_new_frame) = (true, true);
        }
        if self.stale {
            self.window_surface.window.request_redraw();
        }
        Ok(match self.worker.busy {
            true if cfg!(target_family = "wasm") => ControlFlow::WaitUntil(Instant::now() + PAGE_POLL_INTERVAL),
            true => ControlFlow::Poll,
            false => ControlFlow::WaitUntil(self.next_poll),
        })
    }

    fn redraw(&mut self) -> Result<()> {
        self.has_new_frame = false;
        let Some(surface) = self.window_surface.next_frame()? else { return Ok(()) };
        let mut free = egui::Rect::ZERO;
        let input = self.painters.gui.take_egui_input(&self.window_surface.window);
        let mut output = self
            .painters
            .egui_pass
            .context
            .run_ui(input, |ui| free = panel::show(ui, &mut self.controls, self.viewport));
        self.painters
            .gui
            .handle_platform_output(&self.window_surface.window, std::mem::take(&mut output.platform_output));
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
            self.painters.renderer.draw(
                &mut encoder,
                &target,
                &DrawInputs { frame, camera, viewport: self.viewport, options },
            );
        }
        self.painters.egui_pass.paint(encoder, &target, &mut output);
        self.window_surface.window.pre_present_notify();
        self.window_surface.device.queue.present(surface);

        if self.title != self.controls.title() {
            self.title = self.controls.title();
            self.window_surface.window.set_title(&self.title);
        }
        self.window_surface.device.shared.check().map(|()| self.has_drawn |= self.controls.frame.is_some())
    }
}
