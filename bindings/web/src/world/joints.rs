//! Makes, changes, reads and removes joints.

use js_sys::Object;
use rockfall::{Error, Joint};
use rockfall_bindings::as_given;
use wasm_bindgen::prelude::*;

use super::World;
use super::tables::Table;
use crate::errors::Outcome;

#[wasm_bindgen]
impl World {
    pub async fn join(&mut self, a: u32, b: u32, text: String) -> Outcome<u32> {
        let (a, b, joint) =
            (self.bodies.handle(a)?, self.bodies.handle(b)?, Joint::parse(&text).map_err(as_given(""))?);
        let made = self.finished().await?.insert_joint(a, b, joint)?;
        Ok(self.joints.of(made))
    }

    pub fn change_joint(&mut self, joint: u32, text: &str) -> Outcome<()> {
        let (joint, world) = (self.joints.handle(joint)?, self.playback.world());
        let changed = world.joint(joint)?.changed_by(text).map_err(as_given(""))?;
        Ok(world.change_joint(joint, |_| changed)?)
    }

    pub fn remove_joints(&mut self, joints: &[u32]) -> Outcome<()> {
        Ok(self.playback.world().remove_joints(self.joints.handles(joints)?)?)
    }

    pub async fn joints(&mut self) -> Outcome<Vec<u32>> {
        let joints = self.finished().await?.joints();
        Ok(self.joints.of_all(joints))
    }

    pub async fn joint_states(&mut self, joints: Vec<u32>) -> Outcome<Object> {
        let joints = self.joints.handles(&joints)?;
        let states = self.playback.world().read_async(|world| world.request_joint_states(joints)).await?;
        Ok(Table::new(&states.into_iter().collect::<Option<Vec<_>>>().ok_or(Error::StaleHandle)?)
            .floats("positions", |state| [state.position])
            .floats("velocities", |state| [state.velocity])
            .floats("efforts", |state| [state.effort])
            .floats("forces", |state| state.force.to_array())
            .floats("torques", |state| state.torque.to_array())
            .finish())
    }
}
