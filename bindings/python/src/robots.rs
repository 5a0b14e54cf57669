//! Models, single robots, and batches of them.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use numpy::{PyArray1, PyReadonlyArray1, PyReadonlyArrayDyn};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use rockfall::glam::Quat;
use rockfall::{Base, Error, Result, RobotBatch, Start};

use crate::arrays::{HandleArray, Table, body_array, joint_array};
use crate::bodies::parse_bodies;
use crate::errors::Outcome;
use crate::world::World;

#[pyclass(frozen, module = "rockfall._native")]
pub struct Model(rockfall::Model);

#[pymethods]
impl Model {
    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> Outcome<Self> {
        Ok(Self(py.detach(|| rockfall::Model::load(path))?))
    }

    #[staticmethod]
    fn parse(py: Python, text: &str, folder: PathBuf, is_urdf: bool) -> Outcome<Self> {
        let parse = if is_urdf { rockfall::Model::from_urdf } else { rockfall::Model::from_mjcf };
        Ok(Self(py.detach(|| parse(text, folder))?))
    }

    fn with_options(
        &self,
        is_fixed: Option<bool>,
        positions: Vec<(String, f32)>,
        controls: Vec<(String, f32)>,
        pose: ([f64; 3], [f32; 4]),
    ) -> Outcome<Self> {
        let mut model = self.0.clone();
        if let Some(is_fixed) = is_fixed {
            model = model.with_base(if is_fixed { Base::Fixed } else { Base::Floating })?;
        }
        Ok(Self(
            model.with_positions(positions)?.with_controls(controls)?.at(pose.0).rotation(Quat::from_array(pose.1)),
        ))
    }

    fn name(&self) -> &str {
        self.0.name()
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings().into()
    }

    /// The step and the gravity that the file asks for.
    fn settings(&self) -> (f64, [f32; 3]) {
        (self.0.settings().dt, self.0.settings().gravity.into())
    }

    fn joint_names(&self) -> Vec<&str> {
        self.0.joint_names().collect()
    }

    /// Each link's name and mass.
    fn links(&self) -> Vec<(&str, f64)> {
        self.0.links().iter().map(|link| (link.name(), link.mass())).collect()
    }

    /// Each actuator's name, and the range of its control.
    fn actuators(&self) -> Vec<(&str, [f32; 2])> {
        self.0.actuators().iter().map(|own| (own.name(), own.control_range())).collect()
    }
}

#[pyclass(frozen, module = "rockfall._native")]
pub struct Robot(rockfall::Robot);

#[pymethods]
impl Robot {
    #[new]
    fn new(py: Python, world: &World, model: &Model, number: u32) -> Outcome<Self> {
        world.with(py, |world| world.insert_model(&model.0.clone().world(number))).map(Self)
    }

    fn handles<'py>(&self, py: Python<'py>) -> PyResult<(HandleArray<'py>, HandleArray<'py>)> {
        Ok((body_array(py, self.0.bodies())?, joint_array(py, self.0.joints())?))
    }

    fn body<'py>(&self, py: Python<'py>, link: &str) -> Outcome<HandleArray<'py>> {
        Ok(body_array(py, &[self.0.body(link)?])?)
    }

    fn joint<'py>(&self, py: Python<'py>, name: &str) -> Outcome<HandleArray<'py>> {
        Ok(joint_array(py, &[self.0.joint(name)?])?)
    }

    fn set_controls(&self, py: Python, world: &World, controls: Vec<f32>) -> Outcome<()> {
        world.with(py, |world| world.set_controls(&self.0, &controls))
    }

    fn link_states<'py>(&self, py: Python<'py>, world: &World) -> Outcome<Bound<'py, PyDict>> {
        Table::new(py, &world.with(py, |world| world.link_states(&self.0))?)
            .vectors("positions", |link| link.position.to_array())?
            .vectors("rotations", |link| link.rotation.to_array())?
            .vectors("velocities", |link| link.velocity.to_array())?
            .vectors("angular_velocities", |link| link.angular_velocity.to_array())?
            .finish()
    }
}

/// Its lock is taken only with its world's, and so without the GIL.
#[pyclass(frozen, module = "rockfall._native")]
pub struct Batch {
    world: Py<World>,
    batch: Mutex<RobotBatch>,
}

type Values<'py> = PyReadonlyArrayDyn<'py, f32>;

fn slice_of<'a>(values: &'a Values) -> PyResult<&'a [f32]> {
    Ok(values.as_slice()?)
}

impl Batch {
    fn with<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut rockfall::World, MutexGuard<RobotBatch>) -> Result<T> + Send,
    ) -> Outcome<T> {
        self.world.get().with(py, |world| work(world, self.batch.lock().unwrap_or_else(PoisonError::into_inner)))
    }
}

#[pymethods]
impl Batch {
    /// `scenery` is the text of a scene file.
    #[new]
    fn new(
        py: Python,
        world: Py<World>,
        model: &Model,
        scenery: &str,
        folder: PathBuf,
        first: u32,
        end: u32,
    ) -> Outcome<Self> {
        let batch =
            world.get().with(py, |world| world.insert_batch(&model.0, &parse_bodies(scenery, folder)?, first..end))?;
        Ok(Self { world, batch: Mutex::new(batch) })
    }

    /// Those of the joints, and of the watched links.
    fn names(&self, py: Python) -> Outcome<(Vec<String>, Vec<String>)> {
        self.with(py, |_, batch| {
            Ok((batch.joint_names().map(Into::into).collect(), batch.link_names().map(Into::into).collect()))
        })
    }

    fn watch_links(&self, py: Python, names: Vec<String>) -> Outcome<()> {
        self.with(py, |_, mut batch| batch.watch_links(names))
    }

    fn bodies<'py>(&self, py: Python<'py>, link: &str) -> Outcome<HandleArray<'py>> {
        let bodies: Vec<_> = self.with(py, |_, batch| batch.robots().map(|robot| robot.body(link)).collect())?;
        Ok(body_array(py, &bodies)?)
    }

    fn row<'py>(&self, py: Python<'py>, index: usize) -> Outcome<HandleArray<'py>> {
        let bodies = self.with(py, |_, batch| {
            let row = batch.robots().zip(batch.scenery()).nth(index);
            Ok(row.map(|(robot, scenery)| [robot.bodies(), scenery].concat()).unwrap_or_default())
        })?;
        Ok(body_array(py, &bodies)?)
    }

    fn scenery<'py>(&self, py: Python<'py>) -> Outcome<HandleArray<'py>> {
        Ok(body_array(py, &self.with(py, |_, batch| Ok(Vec::from_iter(batch.scenery().flatten().copied())))?)?)
    }

    fn set(&self, py: Python, name: &str, values: Values) -> Outcome<()> {
        let values = slice_of(&values)?;
        self.with(py, |world, batch| match name {
            "targets" => world.set_targets(&batch, values),
            "target_velocities" => world.set_target_velocities(&batch, values),
            "torques" => world.set_torques(&batch, values),
            "controls" => world.set_batch_controls(&batch, values),
            other => Err(Error::invalid(other, "is no term of a drive")),
        })
    }

    fn set_gains(&self, py: Python, stiffness: Values, damping: Values) -> Outcome<()> {
        let (stiffness, damping) = (slice_of(&stiffness)?, slice_of(&damping)?);
        self.with(py, |world, batch| world.set_gains(&batch, stiffness, damping))
    }

    /// The arrays of an observation, flat and in the order of `Observation` in `robots.py`.
    fn observe<'py>(&self, py: Python<'py>) -> Outcome<[Bound<'py, PyArray1<f32>>; 8]> {
        let own = self.with(py, |world, batch| world.observe(&batch))?;
        let columns = [
            own.joint_positions(),
            own.joint_velocities(),
            own.joint_efforts(),
            own.link_positions().as_flattened(),
            own.link_rotations().as_flattened(),
            own.link_velocities().as_flattened(),
            own.link_angular_velocities().as_flattened(),
            own.contact_forces().as_flattened(),
        ];
        Ok(columns.map(|column| PyArray1::from_slice(py, column)))
    }

    fn reset(
        &self,
        py: Python,
        mask: PyReadonlyArray1<bool>,
        joints: [Option<Values>; 2],
        root_poses: Option<[Values; 2]>,
        root_velocities: Option<[Values; 2]>,
    ) -> Outcome<()> {
        let (mask, mut start) = (mask.as_slice().map_err(PyErr::from)?, Start::default());
        if let Some(positions) = &joints[0] {
            start = start.joint_positions(slice_of(positions)?);
        }
        if let Some(velocities) = &joints[1] {
            start = start.joint_velocities(slice_of(velocities)?);
        }
        if let Some([positions, rotations]) = &root_poses {
            start = start.root_poses(slice_of(positions)?.as_chunks().0, slice_of(rotations)?.as_chunks().0);
        }
        if let Some([linear, angular]) = &root_velocities {
            start = start.root_velocities(slice_of(linear)?.as_chunks().0, slice_of(angular)?.as_chunks().0);
        }
        self.with(py, |world, mut batch| world.reset(&mut batch, mask, start))
    }

    fn lost_rows(&self, py: Python) -> Outcome<Vec<bool>> {
        self.with(py, |world, batch| world.finish().map(|()| world.lost_rows(&batch)))
    }
}
