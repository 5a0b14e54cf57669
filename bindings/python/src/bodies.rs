//! Makes, reads and removes bodies in bulk.

use std::path::PathBuf;

use numpy::PyArray2;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use rockfall::{Body, BodyHandle, BodyState, Result};
use rockfall_bindings::{BODY_TYPES, as_given, bodies_like};

use crate::arrays::{GivenRows, HandleArray, HandleRows, Table, body_array, body_handles, matrix, unwrapped};
use crate::errors::Outcome;
use crate::world::World;

/// The bodies of a scene file's text, in which the caller's keys are one entry.
pub fn parse_bodies(text: &str, folder: PathBuf) -> Result<Vec<Body>> {
    Body::parse_all(text, folder).map_err(as_given("bodies[0]"))
}

impl World {
    /// The states of these bodies, or of all.
    fn read(&self, py: Python, bodies: Option<HandleRows>) -> Outcome<Vec<(BodyHandle, BodyState)>> {
        match bodies.as_ref().map(body_handles).transpose()? {
            None => self.with(py, rockfall::World::states),
            Some(bodies) => self.with(py, |world| Ok(bodies.iter().copied().zip(world.states_of(&bodies)?).collect())),
        }
    }
}

#[pymethods]
impl World {
    /// With a `count`, the text has one body, and each column changes it from row to row.
    fn add<'py>(
        &self,
        py: Python<'py>,
        text: &str,
        folder: PathBuf,
        count: Option<usize>,
        columns: Vec<(String, GivenRows)>,
    ) -> Outcome<HandleArray<'py>> {
        let added = self.with(py, |world| {
            let bodies = parse_bodies(text, folder)?;
            let (Some(count), [template]) = (count, &bodies[..]) else { return world.insert_all(bodies) };
            world.insert_all(bodies_like(template, count, &unwrapped(columns))?)
        })?;
        Ok(body_array(py, &added)?)
    }

    fn remove(&self, py: Python, bodies: HandleRows) -> Outcome<()> {
        let bodies = body_handles(&bodies)?;
        self.with(py, |world| world.remove(bodies))
    }

    fn bond(&self, py: Python, bodies: HandleRows) -> Outcome<()> {
        let bodies = body_handles(&bodies)?;
        self.with(py, |world| world.bond(bodies))
    }

    /// The steps in flight may remove some, so it waits for them.
    fn bodies<'py>(&self, py: Python<'py>) -> Outcome<HandleArray<'py>> {
        Ok(body_array(py, &self.with(py, |world| world.finish().map(|()| world.bodies()))?)?)
    }

    fn contains(&self, py: Python, bodies: HandleRows) -> Outcome<Vec<bool>> {
        let bodies = Vec::from_iter(
            bodies.as_slice().map_err(PyErr::from)?.as_chunks().0.iter().map(|&bits| BodyHandle::from_bits(bits)),
        );
        self.with(py, |world| {
            world.finish()?;
            Ok(bodies.iter().map(|body| body.is_some_and(|body| world.contains(body))).collect())
        })
    }

    fn positions<'py>(&self, py: Python<'py>) -> Outcome<Bound<'py, PyArray2<f64>>> {
        Ok(matrix(py, self.read(py, None)?.iter().map(|(_, state)| state.precise_position.to_array()))?)
    }

    fn states<'py>(&self, py: Python<'py>, bodies: Option<HandleRows>) -> Outcome<Bound<'py, PyDict>> {
        Table::new(py, &self.read(py, bodies)?)
            .vectors("bodies", |(body, _)| body.to_bits())?
            .vectors("positions", |(_, state)| state.precise_position.to_array())?
            .vectors("centres_of_mass", |(_, state)| state.centre_of_mass.to_array())?
            .vectors("rotations", |(_, state)| state.rotation.to_array())?
            .vectors("velocities", |(_, state)| state.velocity.to_array())?
            .vectors("angular_velocities", |(_, state)| state.angular_velocity.to_array())?
            .scalars("asleep", |(_, state)| state.asleep)?
            .finish()
    }

    fn properties<'py>(&self, py: Python<'py>) -> Outcome<Bound<'py, PyDict>> {
        Table::new(py, &self.with(py, rockfall::World::body_infos)?)
            .vectors("bodies", |(body, _)| body.to_bits())?
            .scalars("types", |(_, info)| BODY_TYPES.iter().take_while(|&&own| own != info.body_type).count() as u8)?
            .scalars("masses", |(_, info)| info.mass)?
            .scalars("radii", |(_, info)| info.shape.radius())?
            .scalars("volumes", |(_, info)| info.shape.volume())?
            .scalars("frictions", |(_, info)| info.friction)?
            .scalars("restitutions", |(_, info)| info.restitution)?
            .finish()
    }

    fn contacts<'py>(&self, py: Python<'py>, bodies: HandleRows) -> Outcome<Bound<'py, PyDict>> {
        let bodies = body_handles(&bodies)?;
        Table::new(py, &self.with(py, |world| world.contacts(bodies))?)
            .vectors("a", |point| point.a.to_bits())?
            .vectors("b", |point| point.b.to_bits())?
            .vectors("positions", |point| point.position.to_array())?
            .vectors("normals", |point| point.normal.to_array())?
            .scalars("separations", |point| point.separation)?
            .scalars("normal_forces", |point| point.normal_force)?
            .vectors("friction_forces", |point| point.friction_force.to_array())?
            .scalars("bonded", |point| point.is_bonded)?
            .finish()
    }
}
