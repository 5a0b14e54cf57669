//! Scenes that have yet to start, and the choice of back end.

use std::path::PathBuf;
use std::sync::Mutex;

use pyo3::prelude::*;
use rockfall::interop::SharedDevice;
use rockfall::{Backend, BuiltInScene, SceneSource};
use rockfall_bindings::as_given;

use crate::errors::Outcome;
use crate::world::World;

/// The last device that was opened by name. The worlds on it share its compiled kernels.
static LAST_DEVICE: Mutex<Option<(String, SharedDevice)>> = Mutex::new(None);

/// Any name but the first three is an adapter's number, or a part of its description. It must be called without the
/// GIL.
pub fn backend_named(name: &str) -> rockfall::Result<Backend> {
    let backend = match name {
        "auto" => return Ok(Backend::Auto),
        "cpu" => return Ok(Backend::Cpu),
        "gpu" => Backend::Gpu,
        other => Backend::Adapter(other.into()),
    };
    let mut last = LAST_DEVICE.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    if last.as_ref().is_none_or(|(own, _)| own != name) {
        *last = backend.open_device()?.map(|device| (name.into(), device));
    }
    Ok(last.as_ref().map_or(Backend::Cpu, |(_, device)| Backend::Shared(device.clone())))
}

#[pyfunction]
pub fn adapters(py: Python) -> Vec<String> {
    py.detach(Backend::adapters)
}

#[pyfunction]
pub fn built_in_scenes() -> Vec<(&'static str, &'static str)> {
    BuiltInScene::ALL.iter().map(|scene| (scene.name, scene.description)).collect()
}

#[pyfunction]
pub fn read_document(py: Python, path: PathBuf) -> Outcome<Option<String>> {
    Ok(py.detach(|| SceneSource::named(path).document())?)
}

#[pyclass(frozen, module = "rockfall._native")]
pub struct Scene(rockfall::Scene);

#[pymethods]
impl Scene {
    /// Each setting is `KEY=VALUE`.
    #[staticmethod]
    fn load(py: Python, name: PathBuf, bodies: Option<usize>, settings: Vec<String>) -> Outcome<Self> {
        let mut source = SceneSource::named(name);
        (source.bodies, source.settings) = (bodies, settings);
        Ok(Self(
            py.detach(|| source.load())
                .map_err(as_given("--set settings"))
                .map_err(as_given("--set"))
                .map_err(as_given("--"))?,
        ))
    }

    #[staticmethod]
    fn parse(py: Python, text: &str, folder: PathBuf) -> Outcome<Self> {
        Ok(Self(py.detach(|| rockfall::Scene::parse_in(text, folder)).map_err(as_given(""))?))
    }

    fn input_files(&self) -> Vec<PathBuf> {
        self.0.input_files().into()
    }

    fn has_materials(&self) -> bool {
        !self.0.material_names().is_empty()
    }

    fn warnings(&self) -> Vec<String> {
        self.0.model_warnings().into()
    }

    fn start(&self, py: Python, backend: &str) -> Outcome<World> {
        Ok(py.detach(|| self.0.clone().start(backend_named(backend)?))?.into())
    }
}
