//! What comes back from the device about a character after one step. Bodies are named by id.

use glam::{DVec3, Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::layout::BodyReadback;
use crate::model::BodyState;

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
    /// The rate at which the velocity at a fixed point changed in the last step, and the part of that which lasts.
    pub last_change: Vec3,
    pub acceleration: Vec3,
}

impl Motion {
    pub fn of(readback: &BodyReadback) -> Self {
        let BodyState { centre_of_mass: centre, rotation, velocity, angular_velocity, .. } = readback.state(None);
        Self { body: readback.id, centre, rotation, velocity, angular_velocity, ..Self::default() }
    }

    /// Takes the velocities from the change since the pose of one step `before`. A body that is moved by targets or by
    /// poses reports none of its own.
    pub fn measure_from(&mut self, before: &Self, dt: f32) {
        let turn = (self.rotation.as_dquat() * before.rotation.as_dquat().conjugate()).normalize();
        let angle = if turn.w < 0.0 { -turn } else { turn }.to_scaled_axis().as_vec3();
        // The chord gives the velocity at its own middle, half of it behind the centre.
        let chord = (self.centre - before.centre).as_vec3();
        let mean = (chord + angle.cross(0.5 * chord)) / dt;
        // The minmod limiter: a change that came in one step alone, as at a sudden stop, is not carried on.
        self.last_change = (mean - before.velocity_at(self.centre, -0.5 * dt)) / dt;
        self.acceleration =
            self.last_change.clamp(before.last_change.min(Vec3::ZERO), before.last_change.max(Vec3::ZERO));
        (self.velocity, self.angular_velocity) = (mean + 0.5 * dt * self.acceleration, angle / dt);
    }

    /// The velocity at a point in the world, this time later: `u(p, t) = v + a t + ω × (p − c)`.
    pub fn velocity_at(&self, point: DVec3, time: f32) -> Vec3 {
        self.velocity + time * self.acceleration + self.angular_velocity.cross((point - self.centre).as_vec3())
    }

    /// Takes a point of the body from one time to another, by the midpoint rule.
    pub fn advance(&self, point: DVec3, from: f32, to: f32) -> DVec3 {
        let middle = point + (0.5 * (to - from) * self.velocity_at(point, from)).as_dvec3();
        point + ((to - from) * self.velocity_at(middle, from.midpoint(to))).as_dvec3()
    }

    pub fn local_point(&self, point: DVec3) -> DVec3 {
        self.rotation.as_dquat().normalize().conjugate() * (point - self.centre)
    }

    pub fn world_point(&self, local: DVec3) -> DVec3 {
        self.centre + self.rotation.as_dquat().normalize() * local
    }
}
