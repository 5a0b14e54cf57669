//! Makes, changes, reads and removes joints in bulk.

use pyo3::prelude::*;
use pyo3::types::PyDict;
use rockfall::{Error, Joint, Result};
use rockfall_bindings::as_given;

use crate::arrays::{HandleArray, HandleRows, Table, body_handles, joint_array, joint_handles};
use crate::errors::Outcome;
use crate::world::World;

#[pymethods]
impl World {
    /// `texts` has an entry for each pair of bodies. If any joint cannot be made, none is.
    fn join<'py>(
        &self,
        py: Python<'py>,
        a: HandleRows,
        b: HandleRows,
        texts: Vec<String>,
    ) -> Outcome<HandleArray<'py>> {
        let ends = body_handles(&a)?.into_iter().zip(body_handles(&b)?);
        let made = self.with(py, |world| {
            let joints =
                texts.iter().map(|text| Joint::parse(text)).collect::<Result<Vec<_>>>().map_err(as_given(""))?;
            let mut made = Vec::new();
            for ((a, b), joint) in ends.zip(joints) {
                match world.insert_joint(a, b, joint) {
                    Ok(joint) => made.push(joint),
                    Err(error) => return world.remove_joints(made).and(Err(error)),
                }
            }
            Ok(made)
        })?;
        Ok(joint_array(py, &made)?)
    }

    /// If any joint cannot take the change, none does.
    fn change_joints(&self, py: Python, joints: HandleRows, text: &str) -> Outcome<()> {
        let joints = joint_handles(&joints)?;
        self.with(py, |world| {
            let changed = joints.iter().map(|&joint| world.joint(joint)?.changed_by(text).map_err(as_given("")));
            let changed = changed.collect::<Result<Vec<_>>>()?;
            joints.iter().zip(changed).try_for_each(|(&joint, changed)| world.change_joint(joint, |_| changed))
        })
    }

    fn follow(
        &self,
        py: Python,
        joint: HandleRows,
        driver: Option<HandleRows>,
        ratio: f32,
        offset: f32,
    ) -> Outcome<()> {
        let (joint, driver) = (joint_handles(&joint)?[0], driver.as_ref().map(joint_handles).transpose()?);
        self.with(py, |world| match driver {
            Some(driver) => world.follow(joint, driver[0], ratio, offset),
            None => world.stop_following(joint),
        })
    }

    fn remove_joints(&self, py: Python, joints: HandleRows) -> Outcome<()> {
        let joints = joint_handles(&joints)?;
        self.with(py, |world| world.remove_joints(joints))
    }

    fn joints<'py>(&self, py: Python<'py>) -> Outcome<HandleArray<'py>> {
        Ok(joint_array(py, &self.with(py, |world| world.finish().map(|()| world.joints()))?)?)
    }

    fn joint_states<'py>(&self, py: Python<'py>, joints: HandleRows) -> Outcome<Bound<'py, PyDict>> {
        let joints = joint_handles(&joints)?;
        let states: Vec<_> = self.with(py, |world| {
            world.joint_states(joints)?.into_iter().collect::<Option<_>>().ok_or(Error::StaleHandle)
        })?;
        Table::new(py, &states)
            .scalars("positions", |state| state.position)?
            .scalars("velocities", |state| state.velocity)?
            .scalars("efforts", |state| state.effort)?
            .vectors("forces", |state| state.force.to_array())?
            .vectors("torques", |state| state.torque.to_array())?
            .finish()
    }
}
