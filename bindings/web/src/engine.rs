//! The device, and scenes that have yet to start.

use std::path::PathBuf;

use js_sys::Uint8Array;
use rockfall::interop::{SharedDevice, wgpu};
use rockfall::{BuiltInScene, Error, SceneSource};
use wasm_bindgen::prelude::*;

use crate::errors::Outcome;

#[wasm_bindgen]
#[cfg_attr(not(feature = "viewer"), expect(dead_code, reason = "only the viewer needs the instance and the adapter"))]
pub struct Gpu {
    pub(crate) instance: wgpu::Instance,
    pub(crate) adapter: wgpu::Adapter,
    pub(crate) device: SharedDevice,
}

#[wasm_bindgen]
impl Gpu {
    /// Gives nothing if the browser has no adapter.
    pub async fn open() -> Outcome<Option<Gpu>> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let Ok(adapter) = instance.request_adapter(&options).await else { return Ok(None) };
        Ok(Some(Self { device: SharedDevice::open_async(adapter.clone()).await?, instance, adapter }))
    }

    /// The kernels that are compiled, and those that have been asked for.
    pub fn progress(&self) -> Vec<u32> {
        self.device.compilation_progress().map(|count| count as u32).into()
    }

    /// Why the device has failed, if it has.
    pub fn failure(&self) -> Option<String> {
        self.device.check().err().map(|error| error.to_string())
    }
}

#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
}

#[wasm_bindgen(getter_with_clone)]
pub struct BuiltIn {
    pub name: String,
    pub description: String,
    pub bodies: usize,
}

#[wasm_bindgen(js_name = builtInScenes)]
pub fn built_in_scenes() -> Vec<BuiltIn> {
    let described = |scene: &BuiltInScene| BuiltIn {
        name: scene.name.into(),
        description: scene.description.into(),
        bodies: scene.bodies,
    };
    if cfg!(feature = "minimal") { Vec::new() } else { BuiltInScene::ALL.iter().map(described).collect() }
}

#[wasm_bindgen]
pub struct Scene {
    #[cfg_attr(not(feature = "viewer"), expect(dead_code, reason = "only the viewer shows where a scene is from"))]
    pub(crate) source: SceneSource,
    pub(crate) scene: rockfall::Scene,
}

#[wasm_bindgen]
impl Scene {
    /// `name` is a built-in scene's or one of the `paths`. Each setting is `KEY=VALUE`.
    #[wasm_bindgen(constructor)]
    pub fn new(
        name: &str,
        bodies: Option<usize>,
        settings: Vec<String>,
        paths: Vec<String>,
        contents: Vec<Uint8Array>,
    ) -> Outcome<Scene> {
        let mut source = SceneSource::named(name);
        (source.bodies, source.settings) = (bodies, settings);
        Ok(Self { scene: source.load_from(files_of(paths, &contents)).map_err(without_flags)?, source })
    }

    /// The scene as the text of a scene file, with its meshes and tables written out.
    #[cfg(feature = "viewer")]
    pub fn text(&self) -> Outcome<String> {
        Ok(text_of(&self.scene)?)
    }

    pub fn warnings(&self) -> Vec<String> {
        self.scene.model_warnings().into()
    }
}

pub fn files_of(paths: Vec<String>, contents: &[Uint8Array]) -> Vec<(PathBuf, Vec<u8>)> {
    paths.into_iter().map(Into::into).zip(contents.iter().map(Uint8Array::to_vec)).collect()
}

#[cfg(feature = "viewer")]
pub fn text_of(scene: &rockfall::Scene) -> rockfall::Result<String> {
    let mut bytes = Vec::new();
    scene.write(&mut bytes).map_err(Error::writing("the scene"))?;
    Ok(String::from_utf8_lossy(&bytes).into())
}

/// A page has no command line, whose flags the library's errors name.
pub fn without_flags(error: Error) -> Error {
    match error {
        Error::Invalid { place, problem, .. } => {
            Error::invalid(place.replace("--set ", "").replace("--set", "settings").replace("--", ""), problem)
        }
        other => other,
    }
}
