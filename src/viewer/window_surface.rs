//! The window, its surface, and a device that can draw to it.

use std::sync::Arc;

use rockfall::{Error, Result, interop};
use wgpu::CurrentSurfaceTexture;
use winit::window::Window;

use super::device::Device;

pub(super) struct WindowSurface {
    pub window: Arc<Window>,
    pub device: Device,
    pub occluded: bool,
    config: wgpu::SurfaceConfiguration,
    pub instance: wgpu::Instance,
    surface: Option<wgpu::Surface<'static>>,
    configured: bool,
    /// How many frames in a row the surface has been suboptimal for.
    suboptimal_frames: u64,
    /// How many of those it takes to have it configured again.
    suboptimal_patience: u64,
}

impl WindowSurface {
    pub fn new(
        window: Arc<Window>,
        instance: wgpu::Instance,
        surface: wgpu::Surface<'static>,
        (adapter, device): (&wgpu::Adapter, Device),
    ) -> Result<Self> {
        let cannot_draw =
            || Error::window(format!("{} cannot draw to this display", interop::describe_adapter(adapter)));
        let mut config = surface.get_default_config(adapter, 1, 1).ok_or_else(cannot_draw)?;
        config.present_mode = wgpu::PresentMode::AutoVsync;
        config.view_formats.extend(Some(config.format.add_srgb_suffix()).filter(|srgb| *srgb != config.format));
        // A canvas is never sRGB itself, so the renderer copies its picture there.
        if cfg!(target_family = "wasm") {
            config.usage |= wgpu::TextureUsages::COPY_DST;
        }
        let surface = Some(surface);
        Ok(Self {
            window,
            device,
            occluded: false,
            config,
            instance,
            surface,
            configured: false,
            suboptimal_frames: 0,
            suboptimal_patience: 0,
        })
    }

    /// The format to draw in.
    pub fn format(&self) -> wgpu::TextureFormat {
        self.config.format.add_srgb_suffix()
    }

    /// Whether there is nothing to draw to, as when the window is minimised.
    pub fn is_hidden(&self) -> bool {
        let size = self.window.inner_size();
        size.width == 0 || size.height == 0 || self.occluded
    }

    /// Brings the surface up to date with the window. Nothing else may be using the queue.
    pub fn fit(&mut self) -> Result<()> {
        if self.surface.is_none() {
            self.surface = Some(self.instance.create_surface(Arc::clone(&self.window)).map_err(Error::window)?);
        }
        let largest = self.device.device.limits().max_texture_dimension_2d;
        let size: [u32; 2] = self.window.inner_size().into();
        let size = size.map(|side| side.clamp(1, largest));
        // Some drivers go on saying that it is suboptimal, so that is tried ever more seldom.
        let is_due = self.suboptimal_frames > self.suboptimal_patience;
        self.suboptimal_patience = if is_due { 2 * self.suboptimal_frames } else { self.suboptimal_patience };
        if !self.configured || is_due || size != [self.config.width, self.config.height] {
            [self.config.width, self.config.height] = size;
            self.surface.iter().for_each(|surface| surface.configure(&self.device.device, &self.config));
            self.configured = true;
        }
        self.device.shared.check()
    }

    /// `None` if there is no frame this time, or the surface needs [`fit`](Self::fit) first.
    pub fn next_frame(&mut self) -> Result<Option<wgpu::SurfaceTexture>> {
        let Some(surface) = self.surface.as_ref().filter(|_| self.configured) else { return Ok(None) };
        match surface.get_current_texture() {
            CurrentSurfaceTexture::Success(frame) => {
                (self.suboptimal_frames, self.suboptimal_patience) = (0, 0);
                return Ok(Some(frame));
            }
            CurrentSurfaceTexture::Suboptimal(frame) => {
                self.suboptimal_frames += 1;
                return Ok(Some(frame));
            }
            CurrentSurfaceTexture::Lost => self.lose_surface(),
            CurrentSurfaceTexture::Outdated => self.configured = false,
            _ => {}
        }
        self.device.shared.check().map(|()| None)
    }

    pub fn lose_surface(&mut self) {
        (self.surface, self.configured) = (None, false);
    }
}
