//! From a body's description to its records, and back to what users read.

use glam::{DVec3, I64Vec3, Vec3};

use super::{Body, Mover};
use crate::model::{self, BodyState, BodyType, Error, Result, Shape};
use crate::{ASLEEP, BOX, COARSE_LIMIT, COARSE_PER_METRE, DYNAMIC, KINEMATIC, PLANE, SPHERE};

const TICKS_PER_METRE: f64 = COARSE_PER_METRE as f64 * (1u64 << 32) as f64;
/// Stands in for a plane's size: larger than any other body, so the other one sets the tolerances.
const PLANE_SIZE: f32 = 1e9;

impl Body {
    /// The description must be valid. The id is left 0.
    pub fn new(given: &model::Body) -> (Self, Mover) {
        let (shape, half_extents, radius) = match given.shape {
            Shape::Sphere { radius } => (SPHERE, Vec3::splat(radius), radius),
            Shape::Box { half_extents } => (BOX, half_extents, half_extents.length()),
            Shape::Plane => (PLANE, Vec3::splat(PLANE_SIZE), PLANE_SIZE),
        };
        let mut body = Self {
            shape,
            half_extents,
            radius,
            width: 2.0 * half_extents.min_element(),
            rotation: given.rotation.normalize(),
            friction: given.friction,
            restitution: given.restitution,
            color: given.color.map_or(0, |[r, g, b]| u32::from_le_bytes([r, g, b, 255])),
            ..Self::default()
        };
        body.set_ticks((given.position * TICKS_PER_METRE).round().as_i64vec3());
        match given.body_type {
            BodyType::Static => {}
            BodyType::Kinematic => body.flags = KINEMATIC,
            BodyType::Dynamic => {
                body.flags = DYNAMIC;
                body.inverse_mass = given.total_mass().recip();
                body.inverse_inertia = body.inverse_mass / given.shape.unit_inertia();
                body.gravity_scale = given.gravity_scale;
                body.linear_damping = given.linear_damping;
                body.angular_damping = given.angular_damping;
            }
        }
        let even = body.inverse_inertia == Vec3::splat(body.inverse_inertia.x);
        let mover = Mover {
            velocity: given.velocity,
            spin: given.angular_velocity,
            inverse_mass: body.inverse_mass,
            inverse_inertia: if even { body.inverse_inertia.x } else { -1.0 },
            ..Mover::default()
        };
        (body, mover)
    }

    pub fn state(&self, mover: &Mover) -> Result<BodyState> {
        if !(self.rotation.is_finite() && mover.velocity.is_finite() && mover.spin.is_finite()) {
            return Err(Error::Diverged(self.id));
        }
        Ok(BodyState {
            position: self.position().as_vec3(),
            precise_position: self.position(),
            rotation: self.rotation,
            velocity: mover.velocity,
            angular_velocity: mover.spin,
            asleep: self.is(ASLEEP),
        })
    }

    /// The bits of the pose and the velocities.
    pub fn state_words(&self, mover: &Mover) -> [u32; 16] {
        let [coarse, fine] = [self.coarse.as_uvec3(), self.fine].map(|words| words.to_array());
        let [velocity, spin] = [mover.velocity, mover.spin].map(|vector| vector.to_array().map(f32::to_bits));
        let rotation = self.rotation.to_array().map(f32::to_bits);
        let mut words = [coarse, fine, velocity, spin].into_iter().flatten().chain(rotation);
        std::array::from_fn(|_| words.next().unwrap_or_default())
    }

    /// Whether it has any of these flags.
    pub fn is(&self, flags: u32) -> bool {
        self.flags & flags != 0
    }

    pub fn is_awake(&self) -> bool {
        self.is(DYNAMIC) && !self.is(ASLEEP)
    }

    pub fn wake(&mut self) {
        self.flags &= !ASLEEP;
        self.rest_steps = 0;
    }

    pub fn position(&self) -> DVec3 {
        self.ticks().as_dvec3() / TICKS_PER_METRE
    }

    pub fn offset_to(&self, other: &Self) -> Vec3 {
        ((other.ticks() - self.ticks()).as_dvec3() / TICKS_PER_METRE).as_vec3()
    }

    pub fn translate(&mut self, travel: Vec3) {
        let limit = I64Vec3::splat(i64::from(COARSE_LIMIT) << 32);
        let change = (travel.as_dvec3() * TICKS_PER_METRE).round().as_i64vec3();
        self.set_ticks(self.ticks().saturating_add(change).clamp(-limit, limit));
    }

    fn ticks(&self) -> I64Vec3 {
        (self.coarse.as_i64vec3() << 32) | self.fine.as_i64vec3()
    }

    fn set_ticks(&mut self, ticks: I64Vec3) {
        self.coarse = (ticks >> 32_i32).as_ivec3();
        self.fine = ticks.as_uvec3();
    }
}
