use glam::{DVec3, Quat, Vec3};

use super::check::{MASSES, MAX_DISTANCE, MAX_SPEED, check_vector, check_within};
use super::{Error, Result, Shape};

/// What moves a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BodyType {
    /// Gravity and contacts.
    Dynamic,
    /// Nothing.
    Static,
    /// Its own velocities, which nothing else changes.
    Kinematic,
}

/// The description of a body, to [`insert`](crate::World::insert) into a world, which checks it.
///
/// ```
/// use rockfall::{Body, Shape};
///
/// let ball = Body::dynamic(Shape::sphere(0.11)).at([0.0, 2.0, 0.0]).mass(0.43).restitution(0.8);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Body {
    pub(crate) body_type: BodyType,
    pub(crate) shape: Shape,
    pub(crate) position: DVec3,
    pub(crate) rotation: Quat,
    pub(crate) velocity: Vec3,
    pub(crate) angular_velocity: Vec3,
    pub(crate) density: f32,
    pub(crate) mass: Option<f32>,
    pub(crate) friction: f32,
    pub(crate) restitution: f32,
    pub(crate) linear_damping: f32,
    pub(crate) angular_damping: f32,
    pub(crate) gravity_scale: f32,
    pub(crate) color: Option<[u8; 3]>,
}

impl Body {
    /// A body at rest at the origin, of density 1000 kg/m³, friction 0.5 and no restitution.
    pub fn new(body_type: BodyType, shape: Shape) -> Self {
        Self {
            body_type,
            shape,
            position: DVec3::ZERO,
            rotation: Quat::IDENTITY,
            velocity: Vec3::ZERO,
            angular_velocity: Vec3::ZERO,
            density: 1000.0,
            mass: None,
            friction: 0.5,
            restitution: 0.0,
            linear_damping: 0.0,
            angular_damping: 0.0,
            gravity_scale: 1.0,
            color: None,
        }
    }

    /// A body that falls and collides.
    pub fn dynamic(shape: Shape) -> Self {
        Self::new(BodyType::Dynamic, shape)
    }

    /// A static body: scenery.
    pub fn fixed(shape: Shape) -> Self {
        Self::new(BodyType::Static, shape)
    }

    /// A body that moves at its velocities and pushes dynamic bodies aside.
    pub fn kinematic(shape: Shape) -> Self {
        Self::new(BodyType::Kinematic, shape)
    }

    /// Places the body. Takes an array, a `Vec3` or a `DVec3`.
    pub fn at(self, position: impl Into<DVec3>) -> Self {
        Self { position: position.into(), ..self }
    }

    /// Turns the body. The quaternion need not have unit length.
    pub fn rotation(self, rotation: Quat) -> Self {
        Self { rotation, ..self }
    }

    /// Sets the velocity of the centre of mass, in m/s.
    pub fn velocity(self, velocity: impl Into<Vec3>) -> Self {
        Self { velocity: velocity.into(), ..self }
    }

    /// Sets the angular velocity, in rad/s about the world's axes.
    pub fn angular_velocity(self, angular_velocity: impl Into<Vec3>) -> Self {
        Self { angular_velocity: angular_velocity.into(), ..self }
    }

    /// Sets the mass through the density, in kg/m³.
    pub fn density(self, density: f32) -> Self {
        Self { density, mass: None, ..self }
    }

    /// Sets the mass, in kg, whatever the volume.
    pub fn mass(self, mass: f32) -> Self {
        Self { mass: Some(mass), ..self }
    }

    /// Sets the coefficient of friction. A pair of bodies takes the geometric mean.
    pub fn friction(self, friction: f32) -> Self {
        Self { friction, ..self }
    }

    /// Sets the share of its speed that an impact gives back, from 0 to 1. A pair of bodies takes the smaller.
    pub fn restitution(self, restitution: f32) -> Self {
        Self { restitution, ..self }
    }

    /// Sets the rate, per second, at which the velocity decays.
    pub fn linear_damping(self, linear_damping: f32) -> Self {
        Self { linear_damping, ..self }
    }

    /// Sets the rate, per second, at which the angular velocity decays.
    pub fn angular_damping(self, angular_damping: f32) -> Self {
        Self { angular_damping, ..self }
    }

    /// Scales gravity for this body.
    pub fn gravity_scale(self, gravity_scale: f32) -> Self {
        Self { gravity_scale, ..self }
    }

    /// Sets the sRGB colour in which the viewer draws the body.
    pub fn color(self, color: [u8; 3]) -> Self {
        Self { color: Some(color), ..self }
    }

    pub(crate) fn total_mass(&self) -> f32 {
        self.mass.unwrap_or(self.density * self.shape.volume())
    }

    pub(crate) fn validate(&self) -> Result<()> {
        self.shape.validate().map_err(|error| error.within("shape"))?;
        check_vector("position", self.position, MAX_DISTANCE)?;
        if !(1e-6..=1e6).contains(&self.rotation.length()) {
            let problem = format!("must be a finite quaternion that is not zero, not {}", self.rotation);
            return Err(Error::invalid("rotation", problem));
        }
        for (place, velocity) in [("velocity", self.velocity), ("angular_velocity", self.angular_velocity)] {
            check_vector(place, velocity, MAX_SPEED)?;
            if self.body_type == BodyType::Static && velocity != Vec3::ZERO {
                return Err(Error::invalid(place, "a static body cannot move; make it kinematic"));
            }
        }
        check_within("friction", self.friction, 0.0..=1e3)?;
        check_within("restitution", self.restitution, 0.0..=1.0)?;
        check_within("linear_damping", self.linear_damping, 0.0..=1e6)?;
        check_within("angular_damping", self.angular_damping, 0.0..=1e6)?;
        check_within("gravity_scale", self.gravity_scale, -1e3..=1e3)?;
        self.validate_mass()
    }

    fn validate_mass(&self) -> Result<()> {
        match self.mass {
            Some(mass) => check_within("mass", mass, MASSES)?,
            None => check_within("density", self.density, 1e-6..=1e12)?,
        }
        if self.body_type != BodyType::Dynamic {
            return Ok(());
        }
        if self.shape == Shape::Plane {
            return Err(Error::invalid("type", "a plane has no mass, so it must be static or kinematic"));
        }
        check_within("density (times the volume)", self.total_mass(), MASSES)
    }
}

/// Where a body is and how it moves.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyState {
    /// The position, rounded to `f32`.
    pub position: Vec3,
    /// The position as the solver holds it, to about a picometre.
    pub precise_position: DVec3,
    /// The orientation.
    pub rotation: Quat,
    /// The velocity of the centre of mass.
    pub velocity: Vec3,
    /// In rad/s about the world's axes.
    pub angular_velocity: Vec3,
    /// Whether the body is asleep, in which case its velocities are zero.
    pub asleep: bool,
}

/// Names a body in a [`World`](crate::World). Once the body is removed it names nothing, ever.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BodyHandle {
    pub(crate) id: u32,
    pub(crate) generation: std::num::NonZeroU64,
}
