//! Makes, edits, reads and removes bodies in bulk.

use js_sys::{Float64Array, Object, Uint8Array};
use rockfall::{Blast, Body, BodyHandle, BodyType, Error, Result, Shape};
use wasm_bindgen::prelude::*;

use super::World;
use super::tables::{Row, Table, as_given};
use crate::engine::files_of;
use crate::errors::Outcome;

fn setter_of(key: &str) -> Result<fn(Body, Row) -> Body> {
    Ok(match key {
        "positions" => |body, row| body.at(row.point()),
        "rotations" => |body, row| body.rotation(row.rotation()),
        "velocities" => |body, row| body.velocity(row.vector()),
        "angularVelocities" => |body, row| body.angular_velocity(row.vector()),
        "masses" => |body, row| body.mass(row.number()),
        "radii" => |body, row| body.shape(Shape::sphere(row.number())),
        "halfExtents" => |body, row| body.shape(Shape::cuboid(row.vector())),
        other => return Err(Error::invalid(other, "cannot differ from body to body")),
    })
}

type Edit = fn(&mut rockfall::World, BodyHandle, Row) -> Result<()>;

fn edit_named(name: &str) -> Result<Edit> {
    Ok(match name {
        "pose" => |world, body, row| world.set_pose(body, row.point(), row.after(3).rotation()),
        "target" => |world, body, row| world.set_target(body, row.point(), row.after(3).rotation()),
        "velocity" => |world, body, row| world.set_velocity(body, row.vector()),
        "angularVelocity" => |world, body, row| world.set_angular_velocity(body, row.vector()),
        "mass" => |world, body, row| world.set_mass(body, row.number()),
        "friction" => |world, body, row| world.set_friction(body, row.number()),
        "restitution" => |world, body, row| world.set_restitution(body, row.number()),
        "layers" => |world, body, row| world.set_layers(body, row.integer(), row.after(1).integer()),
        "force" => |world, body, row| world.apply_force(body, row.vector()),
        "torque" => |world, body, row| world.apply_torque(body, row.vector()),
        "impulse" => |world, body, row| world.apply_impulse(body, row.vector()),
        "impulseAt" => |world, body, row| world.apply_impulse_at(body, row.vector(), row.after(3).point()),
        "walk" => |world, body, row| world.walk(body, row.vector()),
        "jump" => |world, body, _| world.jump(body),
        other => return Err(Error::invalid(other, "is no edit")),
    })
}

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
        let mut bodies = as_given(Body::parse_all_from(&text, files_of(paths, &contents)))?;
        if let Some(count) = count {
            let [template] = &bodies[..] else { return Err(Error::invalid("body", "must describe one body").into()) };
            bodies = vec![template.clone(); count];
            for (key, column) in keys.iter().zip(columns) {
                let (set, values) = (setter_of(key)?, column.to_vec());
                bodies = bodies.into_iter().zip(Row::all(&values, count)).map(|(body, row)| set(body, row)).collect();
            }
        }
        let added = self.finished().await?.insert_all(bodies)?;
        Ok(self.bodies.of_all(added))
    }

    pub fn remove(&mut self, bodies: &[u32]) -> Outcome<()> {
        Ok(self.playback.world().remove(self.bodies.handles(bodies)?)?)
    }

    pub fn edit(&mut self, name: &str, bodies: &[u32], values: &[f64]) -> Outcome<()> {
        let (edit, bodies, world) = (edit_named(name)?, self.bodies.handles(bodies)?, self.playback.world());
        if !bodies.iter().all(|&body| world.contains(body)) {
            return Err(Error::StaleHandle.into());
        }
        Ok(bodies.iter().zip(Row::all(values, bodies.len())).try_for_each(|(&body, row)| edit(world, body, row))?)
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
