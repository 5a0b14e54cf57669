//! What a body is, in a form that can be read.

use glam::{DVec3, Quat};

use super::palette::default_color;
use super::shape_info::ShapeInfo;
use crate::model::{Body, BodyType, Result};

/// What a body is, from [`Body::info`] or [`World::body_infos`](crate::World::body_infos).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyInfo {
    /// What moves it.
    pub body_type: BodyType,
    /// Its shape.
    pub shape: ShapeInfo,
    /// The origin of its shape.
    pub position: DVec3,
    /// Its orientation, of unit length.
    pub rotation: Quat,
    /// The mass that it has while it is dynamic, in kg.
    pub mass: f32,
    /// The coefficient of friction.
    pub friction: f32,
    /// The coefficient of restitution.
    pub restitution: f32,
    /// Young's modulus, in pascals, if it has an [elasticity](Body::elasticity).
    pub young_modulus: Option<f32>,
    /// Whether it is a [sensor](Body::sensor).
    pub is_sensor: bool,
    /// Its own sRGB [colour](Body::color), if it was given one.
    pub color: Option<[u8; 3]>,
    /// The number of its [world](Body::world).
    pub world: u32,
}

impl BodyInfo {
    /// The centre of mass, in the world.
    pub fn centre_of_mass(&self) -> DVec3 {
        self.position + self.rotation.as_dquat().normalize() * self.shape.centre()
    }

    /// The colour that the viewer and glTF files give the body with this [index](crate::BodyHandle::index): its own, or
    /// else one from a palette.
    pub fn display_color(&self, index: usize) -> [u8; 3] {
        self.color.unwrap_or_else(|| default_color(index, self.body_type, self.shape.shape_type(), self.is_sensor))
    }
}

impl Body {
    /// Checks the body, and tells its size, its mass and the rest.
    pub fn info(&self) -> Result<BodyInfo> {
        self.validate()?;
        Ok(BodyInfo {
            body_type: self.body_type,
            shape: ShapeInfo::new(self.cooked(), Some(self.shape.clone())),
            position: self.position,
            rotation: self.rotation.normalize(),
            mass: self.total_mass(),
            friction: self.friction,
            restitution: self.restitution,
            young_modulus: self.material.young_modulus,
            is_sensor: self.sensor,
            color: self.color,
            world: self.world,
        })
    }
}
