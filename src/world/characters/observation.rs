//! What comes back from the device about a character after one step. Bodies are named by id.

use glam::{DVec3, Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::layout::BodyReadback;

#[derive(Clone, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Observation {
    pub own: Motion,
    /// What the rays hit. A hit of the central ray comes first.
    pub hits: Vec<RayHit>,
    /// The moving bodies that earlier rays hit.
    pub tracked: Vec<Motion>,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RayHit {
    pub body: u32,
    pub point: DVec3,
    pub normal: Vec3,
    pub is_central: bool,
}

/// A body's pose and velocities, at its centre of mass and in its principal axes.
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Motion {
    pub body: u32,
    pub centre: DVec3,
    pub rotation: Quat,
    pub velocity: Vec3,
    pub angular_velocity: Vec3,
}

impl Motion {
    pub fn of(readback: &BodyReadback) -> Self {
        let state = readback.state(None);
        let (velocity, angular_velocity) = (state.velocity, state.angular_velocity);
        Self { body: readback.id, centre: state.centre_of_mass, rotation: state.rotation, velocity, angular_velocity }
    }

    /// Takes the velocities from the change since the pose of one step `before`. A body that is moved by targets or by
    /// poses reports none of its own.
    pub fn measure_from(&mut self, before: &Self, dt: f32) {
        let turn = (self.rotation.as_dquat() * before.rotation.as_dquat().conjugate()).normalize();
        let angle = if turn.w < 0.0 { -turn } else { turn }.to_scaled_axis().as_vec3();
        // The chord gives the velocity at its own middle, half of it behind the centre.
        let chord = (self.centre - before.centre).as_vec3();
        (self.velocity, self.angular_velocity) = ((chord + angle.cross(0.5 * chord)) / dt, angle / dt);
    }

    /// `u(p) = v + ω × (p − c)`. This field is taken to be steady, which it is for a body that slides or that turns
    /// about a fixed axis.
    pub fn velocity_at(&self, point: DVec3) -> Vec3 {
        self.velocity + self.angular_velocity.cross((point - self.centre).as_vec3())
    }

    /// Where a point of the body is after this time, by the midpoint rule.
    pub fn advance(&self, point: DVec3, time: f32) -> DVec3 {
        let middle = point + (0.5 * time * self.velocity_at(point)).as_dvec3();
        point + (time * self.velocity_at(middle)).as_dvec3()
    }

    pub fn local_point(&self, point: DVec3) -> DVec3 {
        self.rotation.as_dquat().normalize().conjugate() * (point - self.centre)
    }

    pub fn world_point(&self, local: DVec3) -> DVec3 {
        self.centre + self.rotation.as_dquat().normalize() * local
    }
}
