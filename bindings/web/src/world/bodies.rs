//! Makes, edits, reads and removes bodies in bulk.

use js_sys::{Float64Array, Object, Uint8Array};
use rockfall::{Blast, Body, BodyType, Error};
use rockfall_bindings::{as_given, bodies_like, edit_all};
use wasm_bindgen::prelude::*;

use super::World;
use super::tables::{Table, rows_of};
use crate::engine::files_of;
use crate::errors::Outcome;

#[wasm_bindgen]
impl World {
    /// With a `count`, the text has one body, and each column changes it from row to row.
    pub async fn add(
        &mut self,
        text: String,
        paths: Vec<String>,
        contents: Vec<Uint8Array>,
        count: Option<usize>,
        keys: Vec<String>,
        columns: Vec<Float64Array>,
    ) -> Outcome<Vec<u32>> {
        let mut bodies = Body::parse_all_from(&text, files_of(paths, &contents)).map_err(as_given(""))?;
        if let Some(count) = count {
            let [template] = &bodies[..] else { return Err(Error::invalid("body", "must describe one body").into()) };
            let columns = Vec::from_iter(keys.into_iter().zip(columns.iter().map(|own| rows_of(own.to_vec(), count))));
            bodies = Vec::from_iter(bodies_like(&template.clone(), count, &columns)?);
        }
        let added = self.finished().await?.insert_all(bodies)?;
        Ok(self.bodies.of_all(added))
    }

    pub fn remove(&mut self, bodies: &[u32]) -> Outcome<()> {
        Ok(self.playback.world().remove(self.bodies.handles(bodies)?)?)
    }

    pub fn edit(&mut self, name: String, bodies: &[u32], values: Vec<f64>) -> Outcome<()> {
        let (edit, bodies) = ((name, rows_of(values, bodies.len())), self.bodies.handles(bodies)?);
        Ok(edit_all(self.playback.world(), &bodies, None, &[edit])?)
    }

    pub fn jump(&mut self, bodies: &[u32]) -> Outcome<()> {
        Ok(self.playback.world().jump(self.bodies.handles(bodies)?)?)
    }

    pub fn set_type(&mut self, bodies: &[u32], name: &str) -> Outcome<()> {
        let body_type = match name {
            "dynamic" => BodyType::Dynamic,
            "static" => BodyType::Static,
            "kinematic" => BodyType::Kinematic,
            _ => return Err(Error::invalid("type", "must be `dynamic`, `static` or `kinematic`").into()),
        };
        Ok(self.playback.world().set_type(self.bodies.handles(bodies)?, body_type)?)
    }

    pub fn blast(&mut self, x: f64, y: f64, z: f64, radius: f32, speed: f32) -> Outcome<()> {
        Ok(self.playback.world().blast(Blast::new([x, y, z], radius, speed))?)
    }

    pub fn named(&mut self, name: &str) -> Vec<u32> {
        self.bodies.of_all(self.playback.named(name))
    }

    pub async fn bodies(&mut self) -> Outcome<Vec<u32>> {
        let bodies = self.finished().await?.bodies();
        Ok(self.bodies.of_all(bodies))
    }

    /// Of these bodies, or of all.
    pub async fn states(&mut self, bodies: Option<Vec<u32>>) -> Outcome<Object> {
        let chosen = bodies.map(|bodies| self.bodies.handles(&bodies)).transpose()?;
        let world = self.finished().await?;
        let ticket = world.request_states_of(chosen.unwrap_or_else(|| world.bodies()))?;
        Ok(Table::new(&world.wait_async(ticket).await?.states)
            .numbers("bodies", |&(body, _)| self.bodies.of(body))
            .points("positions", |(_, state)| state.precise_position)
            .floats("rotations", |(_, state)| state.rotation.to_array())
            .floats("velocities", |(_, state)| state.velocity.to_array())
            .floats("angularVelocities", |(_, state)| state.angular_velocity.to_array())
            .flags("asleep", |(_, state)| state.asleep)
            .finish())
    }

    pub async fn contacts(&mut self, bodies: Vec<u32>) -> Outcome<Object> {
        let bodies = self.bodies.handles(&bodies)?;
        Ok(Table::new(&self.playback.world().read_async(|world| world.request_contacts(bodies)).await?)
            .numbers("a", |point| self.bodies.of(point.a))
            .numbers("b", |point| self.bodies.of(point.b))
            .points("positions", |point| point.position)
            .floats("normals", |point| point.normal.to_array())
            .floats("separations", |point| [point.separation])
            .floats("normalForces", |point| [point.normal_force])
            .floats("frictionForces", |point| point.friction_force.to_array())
            .finish())
    }
}
