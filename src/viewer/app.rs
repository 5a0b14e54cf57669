//! The event loop: keys, the mouse, and when to step.

use std::time::{Duration, Instant};

use glam::Vec2;
use winit::application::ApplicationHandler;
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::{Key, NamedKey};
use winit::window::WindowId;

use super::camera::Camera;
use super::renderer::Renderer;
use super::screen::Screen;
use crate::model::Result;
use crate::scene::{Playback, Scene};

const KEYS: &str = "Space: pause, N: step, R: restart, drag: orbit, right drag: pan, wheel: zoom";
/// Stepping stops for a frame after this long, so a slow device slows the simulation and not the controls.
const STEPPING_BUDGET: Duration = Duration::from_millis(12);
/// Time that the device could not keep up with is dropped beyond this, in seconds.
const MOST_OWED: f64 = 0.05;

pub(super) struct Request {
    pub name: String,
    pub scene: Scene,
    pub adapter: Option<String>,
    pub paused: bool,
}

pub(super) struct App {
    request: Request,
    viewer: Option<Viewer>,
    pub outcome: Result<()>,
}

struct Viewer {
    screen: Screen,
    renderer: Renderer,
    playback: Playback,
    camera: Camera,
    paused: bool,
    last_frame: Instant,
    /// Simulated time that is due, in seconds.
    owed: f64,
    cursor: Vec2,
    dragging: Option<MouseButton>,
}

impl App {
    pub fn new(request: Request) -> Self {
        Self { request, viewer: None, outcome: Ok(()) }
    }

    fn stop_on_error(&mut self, event_loop: &ActiveEventLoop, outcome: Result<()>) {
        if outcome.is_err() {
            self.outcome = outcome;
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.viewer.is_none() {
            let opened = Viewer::open(event_loop, &self.request).map(|viewer| self.viewer = Some(viewer));
            self.stop_on_error(event_loop, opened);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let outcome = self.viewer.as_mut().map_or(Ok(()), |viewer| viewer.handle(event_loop, event, &self.request));
        self.stop_on_error(event_loop, outcome);
    }

    /// The surface has to go before the connection to the display does.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.viewer = None;
    }
}

fn start(scene: &Scene, screen: &Screen) -> Result<Playback> {
    let mut playback = Playback::new(scene.clone(), Some(screen.device.clone()))?;
    playback.world().prepare()?;
    Ok(playback)
}

impl Viewer {
    fn open(event_loop: &ActiveEventLoop, request: &Request) -> Result<Self> {
        let screen = Screen::open(event_loop, request.adapter.as_deref())?;
        screen.window.request_redraw();
        Ok(Self {
            renderer: Renderer::new(&screen.device, screen.config.format),
            playback: start(&request.scene, &screen)?,
            screen,
            camera: Camera::framing(&request.scene),
            paused: request.paused,
            last_frame: Instant::now(),
            owed: 0.0,
            cursor: Vec2::ZERO,
            dragging: None,
        })
    }

    fn handle(&mut self, event_loop: &ActiveEventLoop, event: WindowEvent, request: &Request) -> Result<()> {
        match event {
            WindowEvent::RedrawRequested => return self.frame(request),
            WindowEvent::CloseRequested => event_loop.exit(),
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if event.state.is_pressed() => {
                self.press(event_loop, &event, request)?;
            }
            WindowEvent::MouseInput { state, button, .. } => self.dragging = state.is_pressed().then_some(button),
            WindowEvent::CursorMoved { position, .. } => {
                let cursor = Vec2::new(position.x as f32, position.y as f32);
                let drag = cursor - std::mem::replace(&mut self.cursor, cursor);
                match self.dragging {
                    Some(MouseButton::Left) => self.camera.orbit(drag),
                    Some(_) => self.camera.pan(drag / self.screen.config.height as f32),
                    None => return Ok(()),
                }
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, lines), .. } => self.camera.zoom(lines),
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(pixels), .. } => {
                self.camera.zoom(pixels.y as f32 / 40.0)
            }
            _ => {}
        }
        self.screen.window.request_redraw();
        Ok(())
    }

    fn press(&mut self, event_loop: &ActiveEventLoop, key: &KeyEvent, request: &Request) -> Result<()> {
        match key.logical_key.as_ref() {
            Key::Named(NamedKey::Escape) => event_loop.exit(),
            Key::Named(NamedKey::Space) if !key.repeat => {
                self.paused = !self.paused;
                self.last_frame = Instant::now();
            }
            Key::Character("n" | "N") | Key::Named(NamedKey::ArrowRight) => {
                self.paused = true;
                self.playback.step()?;
            }
            Key::Character("r" | "R") if !key.repeat => self.playback = start(&request.scene, &self.screen)?,
            _ => {}
        }
        Ok(())
    }

    fn frame(&mut self, request: &Request) -> Result<()> {
        if self.paused {
            // A step that ran out of room is replayed only when the host next looks.
            self.playback.world().finish()?;
        } else {
            self.catch_up()?;
            self.screen.window.request_redraw();
        }
        let world = self.playback.world();
        let state = if self.paused { ", paused" } else { "" };
        self.screen.window.set_title(&format!("{}: step {}{state} | {KEYS}", request.name, world.step_count()));
        if let Some((simulation, frame)) = world.simulation().zip(self.screen.next_frame()?) {
            let (bodies, count) = simulation.body_buffer();
            let view = self.camera.view(frame.texture.width() as f32 / frame.texture.height() as f32);
            self.renderer.draw(&frame.texture, &view, bodies, count);
            self.screen.window.pre_present_notify();
            self.screen.device.queue.present(frame);
        }
        self.screen.device.check()
    }

    fn catch_up(&mut self) -> Result<()> {
        let dt = self.playback.world().settings().dt;
        let now = Instant::now();
        let frame_time = now - std::mem::replace(&mut self.last_frame, now);
        // After a slow frame, more than one step would only make the next frame slower still.
        self.owed = if frame_time.as_secs_f64() > MOST_OWED {
            (self.owed + MOST_OWED).min(dt)
        } else {
            self.owed + frame_time.as_secs_f64()
        };
        while self.owed >= dt && now.elapsed() < STEPPING_BUDGET {
            self.playback.step()?;
            self.owed -= dt;
        }
        self.owed = self.owed.min(dt.max(MOST_OWED));
        Ok(())
    }
}
