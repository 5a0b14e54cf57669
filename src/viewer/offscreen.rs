//! Offscreen rendering to PNG files, with the same renderer as the window.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use glam::Vec2;
use pollster::block_on;
use rockfall::{BuiltInScene, Error, Result, World, check_within};

use super::camera::{Camera, Viewport};
use super::device::Device;
use super::egui_pass::EguiPass;
use super::options::Options;
use super::panel;
use super::render::{DrawInputs, Renderer, texture};
use super::session::Session;

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;
/// In a picture of this height, the legend and the markers have the size that they have in a window.
const USUAL_HEIGHT: f32 = 800.0;
/// Written into each PNG's text, so that Rockfall can recognise its own pictures.
const SOFTWARE: &str = "Rockfall";

/// The size of the picture, and where the camera stands.
///
/// The camera frames the scene as it starts, and stays there. Start from the default and change fields.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct OffscreenCamera {
    /// The width and the height, in pixels.
    pub size: [u32; 2],
    /// The angle round from +z and the angle up, in degrees.
    pub seen_from: [f32; 2],
    /// How many times closer than a view of the whole scene.
    pub zoom: f32,
}

impl Default for OffscreenCamera {
    fn default() -> Self {
        Self { size: [1600, 900], seen_from: BuiltInScene::DEFAULT_VIEW, zoom: 1.0 }
    }
}

impl OffscreenCamera {
    pub(super) fn validate(&self, device: &Device) -> Result<()> {
        let largest = device.device.limits().max_texture_dimension_2d.min(8192);
        self.size.into_iter().try_for_each(|side| check_within("camera.size", side, 1..=largest))?;
        check_within("camera.zoom", self.zoom, 0.01..=1000.0)?;
        check_within("camera.seen_from (the angle round)", self.seen_from[0], -360.0..=360.0)?;
        check_within("camera.seen_from (the angle up)", self.seen_from[1], -90.0..=90.0)
    }
}

/// A running scene or world whose pictures go to files or to memory, from
/// [`Viewer::render_scene`](super::Viewer::render_scene) or [`render_world`](super::Viewer::render_world).
pub struct OffscreenRenderer {
    device: Device,
    session: Session,
    camera: Camera,
    viewport: Viewport,
    options: Options,
    renderer: Renderer,
    egui_pass: EguiPass,
    target: wgpu::TextureView,
    draw_calls: u32,
}

impl OffscreenRenderer {
    pub(super) fn new(mut session: Session, device: Device, options: Options, setup: &OffscreenCamera) -> Result<Self> {
        let size = glam::UVec2::from(setup.size).as_vec2();
        let viewport = Viewport { size, free: [Vec2::ZERO, size], scale: (size.y / USUAL_HEIGHT).max(0.75) };
        let mut camera = Camera::new(setup.seen_from, session.playback.world().settings().gravity);
        camera.frame(&block_on(session.extent(options.world))?, viewport);
        camera.distance /= setup.zoom;
        Ok(Self {
            session,
            camera,
            viewport,
            options,
            renderer: Renderer::new(&device, FORMAT),
            egui_pass: EguiPass::new(&device, FORMAT),
            target: texture(&device, setup.size, FORMAT, 1, wgpu::TextureUsages::COPY_SRC),
            device,
            draw_calls: 0,
        })
    }

    /// The world, to read or to edit.
    pub fn world(&mut self) -> &mut World {
        self.session.expect_edits();
        self.session.playback.world()
    }

    /// The number of draw calls in the last picture.
    pub fn draw_calls(&self) -> u32 {
        self.draw_calls
    }

    /// Takes one step.
    pub fn step(&mut self) -> Result<()> {
        self.session.playback.step()
    }

    /// Draws the picture, and writes it as a PNG file.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let (path, pixels) = (path.as_ref(), self.pixels()?);
        let texture = self.target.texture();
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, texture.width(), texture.height());
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
        let marked = encoder.add_text_chunk("Software".into(), SOFTWARE.into());
        let encoded =
            marked.and_then(|()| encoder.write_header()).and_then(|mut writer| writer.write_image_data(&pixels));
        encoded.map_err(std::io::Error::from).and_then(|()| std::fs::write(path, file)).map_err(Error::writing(path))
    }

    /// Whether the file is a picture that [`save`](Self::save) wrote.
    pub fn is_own_output(path: &Path) -> bool {
        let picture = File::open(path).ok().and_then(|file| png::Decoder::new(BufReader::new(file)).read_info().ok());
        picture.is_some_and(|picture| picture.info().uncompressed_latin1_text.iter().any(|note| note.text == SOFTWARE))
    }

    fn draw(&mut self) -> Result<()> {
        let frame = &block_on(self.session.frame(&self.options))?;
        let (camera, viewport, options) = (&self.camera, &self.viewport, &self.options);
        let points = viewport.size / viewport.scale;
        let screen = egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(points.x, points.y));
        let mut input = egui::RawInput { screen_rect: Some(screen), ..Default::default() };
        input.viewports.entry(egui::ViewportId::ROOT).or_default().native_pixels_per_point = Some(viewport.scale);
        let legend = |ui: &mut egui::Ui| {
            panel::labels(ui, frame, camera, *viewport);
            panel::legend(ui, screen, frame, options);
        };
        // egui measures an area in one pass and shows it in the next.
        let mut measured = self.egui_pass.context.run_ui(input.clone(), legend);
        let mut output = self.egui_pass.context.run_ui(input, legend);
        measured.textures_delta.append(std::mem::take(&mut output.textures_delta));
        output.textures_delta = measured.textures_delta;

        let mut encoder = self.device.encoder();
        let picture = DrawInputs { frame, camera, viewport: *viewport, options };
        self.draw_calls = self.renderer.draw(&mut encoder, &self.target, &picture);
        self.egui_pass.paint(encoder, &self.target, &mut output);
        Ok(())
    }

    /// Draws the picture, and reads it back as RGB bytes, row by row.
    pub fn pixels(&mut self) -> Result<Vec<u8>> {
        self.draw()?;
        let texture = self.target.texture();
        let row = (4 * texture.width()).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = self.device.buffer("picture", (row * texture.height()).into(), wgpu::BufferUsages::COPY_SRC);
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row), rows_per_image: None };
        let mut encoder = self.device.encoder();
        let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
        self.device.queue.submit([encoder.finish()]);
        let padded = self.device.shared.read_buffer(&buffer)?;
        let pixels = padded.chunks(row as usize).flat_map(|row| row.chunks(4).take(texture.width() as usize));
        Ok(pixels.flat_map(|pixel| &pixel[..3]).copied().collect())
    }
}
