//! The window, its surface, and a device that can draw to it.

use std::sync::Arc;

use wgpu::CurrentSurfaceTexture;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use super::window_error;
use crate::gpu::{Device, device};
use crate::model::Result;

pub(super) struct Screen {
    pub window: Arc<Window>,
    pub device: Device,
    pub config: wgpu::SurfaceConfiguration,
    instance: wgpu::Instance,
    surface: wgpu::Surface<'static>,
    configured: bool,
}

impl Screen {
    pub fn open(event_loop: &ActiveEventLoop, adapter: Option<&str>) -> Result<Self> {
        let attributes = Window::default_attributes()
            .with_title("Rockfall")
            .with_inner_size(winit::dpi::LogicalSize::new(1280, 720));
        let window = Arc::new(event_loop.create_window(attributes).map_err(window_error)?);
        let display = Box::new(event_loop.owned_display_handle());
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(display));
        let adapters = device::adapters(&instance);
        // With no driver at all, this says so before the surface can fail for a more obscure reason.
        let chosen = device::choose(adapters.clone(), adapter)?;
        let surface = instance.create_surface(Arc::clone(&window)).map_err(window_error)?;
        let presenting = adapters.into_iter().find(|other| adapter.is_none() && other.is_surface_supported(&surface));
        let chosen = presenting.unwrap_or(chosen);
        let cannot_draw = || window_error(format!("{} cannot draw to this display", device::describe(&chosen)));
        let mut config = surface.get_default_config(&chosen, 1, 1).ok_or_else(cannot_draw)?;
        config.present_mode = wgpu::PresentMode::AutoVsync;
        config.view_formats.extend(Some(config.format.add_srgb_suffix()).filter(|srgb| *srgb != config.format));
        Ok(Self { window, device: Device::open(chosen)?, config, instance, surface, configured: false })
    }

    /// `None` while there is nothing to draw to, as when the window is minimised.
    pub fn next_frame(&mut self) -> Result<Option<wgpu::SurfaceTexture>> {
        let size = self.window.inner_size();
        if size.width == 0 || size.height == 0 {
            return Ok(None);
        }
        if !self.configured || (size.width, size.height) != (self.config.width, self.config.height) {
            (self.config.width, self.config.height) = (size.width, size.height);
            self.surface.configure(&self.device.device, &self.config);
            self.configured = true;
        }
        self.device.check()?;
        match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame) => return Ok(Some(frame)),
            CurrentSurfaceTexture::Lost => {
                self.surface = self.instance.create_surface(Arc::clone(&self.window)).map_err(window_error)?;
                self.configured = false;
            }
            CurrentSurfaceTexture::Outdated => self.configured = false,
            _ => {}
        }
        self.device.check().map(|()| None)
    }
}
