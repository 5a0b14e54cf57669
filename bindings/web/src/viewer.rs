//! The viewer, for the site.

use rockfall::interop::wgpu::web_sys::HtmlCanvasElement;
use rockfall::viewer::PageViewer;
use wasm_bindgen::prelude::*;

use crate::engine::{Gpu, Scene, text_of};
use crate::errors::Outcome;

#[wasm_bindgen]
pub struct Viewer(PageViewer);

#[wasm_bindgen(getter_with_clone)]
pub struct Status {
    pub name: String,
    pub loading: bool,
    pub step: f64,
    pub bodies: usize,
    pub friction: Option<f32>,
    pub restitution: Option<f32>,
    pub error: Option<String>,
    pub failure: Option<String>,
}

#[wasm_bindgen]
impl Viewer {
    #[wasm_bindgen(constructor)]
    pub fn new(canvas: HtmlCanvasElement, gpu: &Gpu) -> Outcome<Viewer> {
        Ok(Self(PageViewer::start(canvas, gpu.instance.clone(), gpu.adapter.clone(), gpu.device.clone())?))
    }

    pub fn show(&self, scene: Scene) {
        self.0.show_scene(scene.source, scene.scene);
    }

    #[wasm_bindgen(js_name = setMaterials)]
    pub fn set_materials(&self, friction: Option<f32>, restitution: Option<f32>) {
        self.0.set_materials([friction, restitution]);
    }

    pub fn resume(&self, title: String, snapshot: Vec<u8>) {
        self.0.show_snapshot(title, snapshot);
    }

    pub fn pause(&self, paused: bool) {
        self.0.set_paused(paused);
    }

    #[wasm_bindgen(js_name = requestSnapshot)]
    pub fn request_snapshot(&self) {
        self.0.request_snapshot();
    }

    #[wasm_bindgen(js_name = takeSnapshot)]
    pub fn take_snapshot(&self) -> Outcome<Option<Vec<u8>>> {
        Ok(self.0.take_snapshot()?)
    }

    pub fn status(&self) -> Status {
        let status = self.0.status();
        let name = status.source.name.display().to_string();
        Status {
            name,
            loading: status.is_loading,
            step: status.step as f64,
            bodies: status.bodies,
            friction: status.materials[0],
            restitution: status.materials[1],
            error: status.error,
            failure: status.failure,
        }
    }

    /// Two scene files with nothing but settings: the scene's own, and those of the panel.
    pub fn settings(&self) -> Outcome<Vec<String>> {
        self.0.status().settings.into_iter().map(|settings| Ok(text_of(&rockfall::Scene::new(settings))?)).collect()
    }
}
