//! The viewer in a web page's canvas.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use rockfall::interop::SharedDevice;
use rockfall::{Error, Result, Scene, SceneSource, Settings};
use wgpu::web_sys::HtmlCanvasElement;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::platform::web::{EventLoopExtWebSys, WindowAttributesExtWebSys};
use winit::window::Window;

use super::app::{App, Platform};
use super::controls::Controls;
use super::device::Device;
use super::options::Options;
use super::window_surface::WindowSurface;
use super::worker::Command;

/// What the viewer is doing, for the page around it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PageStatus {
    /// The scene that is shown.
    pub source: SceneSource,
    /// Whether another is on its way.
    pub is_loading: bool,
    /// The steps that it has taken.
    pub step: u64,
    /// The bodies that it has now.
    pub bodies: usize,
    /// Its own settings, and those that the panel has made of them.
    pub settings: [Settings; 2],
    /// The friction and the restitution that the panel gives every body, if it does.
    pub materials: [Option<f32>; 2],
    /// The error that the viewer shows, if any.
    pub error: Option<String>,
    /// What has stopped the viewer for good, such as a lost device.
    pub failure: Option<String>,
}

type Request = Box<dyn FnOnce(&mut Controls)>;

/// What passes between the page and the event loop.
#[derive(Default)]
struct Shared {
    requests: Vec<Request>,
    status: PageStatus,
    snapshot: Option<Result<Vec<u8>>>,
}

/// The viewer in a canvas, which the page tells what to show. A page can have one.
pub struct PageViewer(Rc<RefCell<Shared>>);

impl PageViewer {
    /// Starts with no scene. The device must be of this adapter, and that of this instance.
    pub fn start(
        canvas: HtmlCanvasElement,
        instance: wgpu::Instance,
        adapter: wgpu::Adapter,
        device: SharedDevice,
    ) -> Result<Self> {
        let shared = Rc::<RefCell<Shared>>::default();
        let page = Page { canvas, instance, adapter, device: Device::of(device), shared: Rc::clone(&shared) };
        let controls = Controls::new(&Settings::default(), Options::default(), false, false);
        EventLoop::new().map_err(Error::window)?.spawn_app(App::new(controls, page));
        Ok(Self(shared))
    }

    fn request(&self, request: impl FnOnce(&mut Controls) + 'static) {
        self.0.borrow_mut().requests.push(Box::new(request));
    }

    /// Shows a scene, which has been loaded from this source.
    pub fn show_scene(&self, source: SceneSource, scene: Scene) {
        self.0.borrow_mut().status.is_loading = true;
        self.request(|controls| controls.load(source, Some(scene)));
    }

    /// Sets the panel's friction and restitution, once any scene that has been asked for is open.
    pub fn set_materials(&self, materials: [Option<f32>; 2]) {
        self.request(move |controls| controls.command(Command::SetMaterials(materials)));
    }

    /// Goes on from the bytes of a snapshot.
    pub fn show_snapshot(&self, title: String, snapshot: Vec<u8>) {
        self.0.borrow_mut().status.is_loading = true;
        self.request(|controls| controls.resume(title, snapshot));
    }

    /// Pauses or runs the scene.
    pub fn set_paused(&self, paused: bool) {
        self.request(move |controls| controls.paused = paused);
    }

    /// Asks for a snapshot, which [`take_snapshot`](Self::take_snapshot) gives once it is made.
    pub fn request_snapshot(&self) {
        self.request(|controls| controls.command(Command::Save));
    }

    /// Takes the snapshot that was asked for, if it is ready.
    pub fn take_snapshot(&self) -> Result<Option<Vec<u8>>> {
        self.0.borrow_mut().snapshot.take().transpose()
    }

    /// What the viewer is doing.
    pub fn status(&self) -> PageStatus {
        self.0.borrow().status.clone()
    }
}

struct Page {
    canvas: HtmlCanvasElement,
    instance: wgpu::Instance,
    adapter: wgpu::Adapter,
    device: Device,
    shared: Rc<RefCell<Shared>>,
}

impl Platform for Page {
    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result<WindowSurface> {
        let attributes = Window::default_attributes().with_canvas(Some(self.canvas.clone()));
        let window = Arc::new(event_loop.create_window(attributes).map_err(Error::window)?);
        let surface =
            self.instance.create_surface(wgpu::SurfaceTarget::Canvas(self.canvas.clone())).map_err(Error::window)?;
        WindowSurface::new(window, self.instance.clone(), surface, (&self.adapter, self.device.clone()))
    }

    /// The page offers to reload itself instead.
    fn reopen(&mut self, _: &mut WindowSurface) -> Option<WindowSurface> {
        None
    }

    fn fail(&mut self, error: Error) {
        self.shared.borrow_mut().status.failure = Some(error.to_string());
    }

    fn exchange(&mut self, controls: &mut Controls) -> bool {
        let Shared { requests, status, snapshot } = &mut *self.shared.borrow_mut();
        let has_changed = !requests.is_empty();
        requests.drain(..).for_each(|request| request(controls));
        *snapshot = controls.saved.take().or(snapshot.take());
        *status = PageStatus {
            source: controls.source.clone(),
            is_loading: controls.loading.is_some(),
            step: controls.frame.as_ref().map_or(0, |frame| frame.step),
            bodies: controls.frame.as_ref().map_or(0, |frame| frame.bodies),
            settings: [&controls.scene_defaults, &controls.overrides].map(|own| own.settings.clone()),
            materials: [controls.overrides.friction, controls.overrides.restitution],
            error: controls.error.clone(),
            failure: status.failure.take(),
        };
        has_changed
    }
}
