//! Pictures, the window, and files for ParaView and Blender. Pictures and the window show a copy of the world, so that
//! nothing that goes wrong with them can lose it.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use rockfall::viewer::{Colouring, OffscreenCamera, OffscreenRenderer, Options, Viewer};
use rockfall::{Backend, Error, Playback, Result, Settings, export};

use crate::errors::Outcome;
use crate::scenes::backend_named;
use crate::world::World;

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn viewer_for(colour: &str) -> Result<Viewer> {
    let mut options = Options::default();
    options.colouring = match colour {
        "body" => Colouring::Body,
        "speed" => Colouring::Speed,
        "force" => Colouring::Force,
        "sleep" => Colouring::Sleep,
        "substeps" => Colouring::Substeps,
        _ => return Err(Error::invalid("colour", "must be `body`, `speed`, `force`, `sleep` or `substeps`")),
    };
    Ok(Viewer::new().options(options))
}

/// It frames the first world that it is given, and stays there.
#[pyclass(frozen, module = "rockfall._native")]
pub struct Camera {
    viewer: Viewer,
    camera: OffscreenCamera,
    renderer: Mutex<Option<OffscreenRenderer>>,
}

impl Camera {
    fn draw<T: Send>(
        &self,
        py: Python,
        world: &World,
        draw: impl FnOnce(&mut OffscreenRenderer) -> Result<T> + Send,
    ) -> Outcome<T> {
        let snapshot = world.with(py, rockfall::World::snapshot)?;
        Ok(py.detach(|| {
            let (copy, mut kept) = (rockfall::World::from_snapshot(&snapshot, Backend::Cpu)?, locked(&self.renderer));
            let Some(renderer) = &mut *kept else {
                return draw(kept.insert(self.viewer.clone().render_world(copy, &self.camera)?));
            };
            *renderer.world() = copy;
            draw(renderer)
        })?)
    }
}

#[pymethods]
impl Camera {
    #[new]
    fn new(size: [u32; 2], seen_from: Option<[f32; 2]>, zoom: f32, colour: &str) -> Outcome<Self> {
        let mut camera = OffscreenCamera::default();
        (camera.size, camera.seen_from, camera.zoom) = (size, seen_from.unwrap_or(camera.seen_from), zoom);
        Ok(Self { viewer: viewer_for(colour)?, camera, renderer: Mutex::default() })
    }

    fn render<'py>(&self, py: Python<'py>, world: &World) -> Outcome<Bound<'py, PyArray1<u8>>> {
        Ok(self.draw(py, world, OffscreenRenderer::pixels)?.into_pyarray(py))
    }

    fn save(&self, py: Python, world: &World, path: PathBuf) -> Outcome<()> {
        self.draw(py, world, |renderer| renderer.save(path))
    }
}

#[pymethods]
impl World {
    /// While `before_step` runs, the world that it is given holds the window's copy.
    fn view(
        &self,
        py: Python,
        backend: &str,
        colour: &str,
        paused: bool,
        before_step: Option<Py<PyAny>>,
    ) -> Outcome<()> {
        let (snapshot, viewer) = (self.playing(py, Playback::snapshot)?, viewer_for(colour)?.paused(paused));
        let lent =
            Py::new(py, Self::from(Playback::from(rockfall::World::with_backend(Settings::default(), Backend::Cpu)?)))?;
        let raised = Arc::new(Mutex::new(None));
        let kept = Arc::clone(&raised);
        let call = move |world: &mut rockfall::World| {
            let Some(before_step) = &before_step else { return Ok(()) };
            let mut swap = |py: Python| {
                let swapped = lent.get().with(py, |own| {
                    std::mem::swap(own, world);
                    Ok(())
                });
                swapped.map_err(PyErr::from)
            };
            let outcome = Python::attach(|py| swap(py).and(before_step.call1(py, (&lent,))).and(swap(py)));
            outcome.map_err(|error| Error::invalid("before_step", locked(&kept).insert(error).to_string()))
        };
        py.detach(|| viewer.show_world(Playback::from_snapshot(&snapshot, backend_named(backend)?)?, call))?;
        locked(&raised).take().map_or(Ok(()), |error: PyErr| Err(error.into()))
    }
}

#[pyclass(frozen, module = "rockfall._native")]
pub struct VtkSeries(Mutex<export::VtkSeries>);

#[pymethods]
impl VtkSeries {
    #[new]
    fn new(py: Python, path: PathBuf, world: &World, contacts: bool) -> Outcome<Self> {
        let create = if contacts { export::VtkSeries::create_with_contacts } else { export::VtkSeries::create };
        world.with(py, |world| create(path, world)).map(|series| Self(Mutex::new(series)))
    }

    fn add_frame(&self, py: Python, world: &World) -> Outcome<()> {
        world.with(py, |world| locked(&self.0).add_frame(world))
    }
}

/// It is `None` once it is finished.
#[pyclass(frozen, module = "rockfall._native")]
pub struct GltfAnimation(Mutex<Option<export::GltfAnimation>>);

#[pymethods]
impl GltfAnimation {
    #[new]
    fn new(py: Python, path: PathBuf, world: &World, speed: f64) -> Outcome<Self> {
        world.with(py, |world| export::GltfAnimation::create(path, world, speed)).map(|own| Self(Mutex::new(Some(own))))
    }

    fn add_frame(&self, py: Python, world: &World) -> Outcome<()> {
        let closed = || Error::invalid("animation", "is closed");
        world.with(py, |world| locked(&self.0).as_mut().ok_or_else(closed)?.add_frame(world))
    }

    fn finish(&self, py: Python) -> Outcome<()> {
        Ok(py.detach(|| locked(&self.0).take().map_or(Ok(()), export::GltfAnimation::finish))?)
    }
}
