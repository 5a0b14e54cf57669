//! The description of a rigid body, its builder methods and its validation.

use glam::{DVec3, Mat3, Quat, Vec3};

use super::check::{
    MASSES, MAX_DISTANCE, MAX_SPEED, check_damping, check_friction, check_gravity_scale, check_restitution,
    check_rotation, check_vector, check_within,
};
use super::geometry::CookedShape;
use super::inertia::{check_inertia, with_mass_distribution};
use super::{Bond, Character, Error, Liquid, Material, Motion, MountedMotion, Result, Shape};

/// The most prescribed motions that a body may have.
const MAX_MOTIONS: usize = 1000;

/// What moves a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BodyType {
    /// Moved by gravity, forces, contacts and joints.
    Dynamic,
    /// Never moved by the simulation.
    Static,
    /// Moved only by the velocities that it is given.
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
    pub(crate) surface_velocity: Vec3,
    pub(crate) pivot: Option<DVec3>,
    pub(crate) motions: Vec<Motion>,
    pub(crate) density: f32,
    pub(crate) mass: Option<f32>,
    /// The entries xx, yy, zz, xy, xz and yz of the tensor.
    pub(crate) inertia: Option<[f32; 6]>,
    pub(crate) centre_of_mass: Option<DVec3>,
    pub(crate) friction: f32,
    pub(crate) restitution: f32,
    pub(crate) material: Material,
    pub(crate) linear_damping: f32,
    pub(crate) angular_damping: f32,
    pub(crate) gravity_scale: f32,
    pub(crate) locked_translation: [bool; 3],
    pub(crate) locked_rotation: [bool; 3],
    pub(crate) layers: u32,
    pub(crate) mask: u32,
    pub(crate) world: u32,
    pub(crate) sensor: bool,
    pub(crate) ccd: bool,
    pub(crate) event_impulse: Option<f32>,
    pub(crate) tag: u64,
    pub(crate) color: Option<[u8; 3]>,
    pub(crate) character: Option<Box<Character>>,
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
            surface_velocity: Vec3::ZERO,
            pivot: None,
            motions: Vec::new(),
            density: 1000.0,
            mass: None,
            inertia: None,
            centre_of_mass: None,
            friction: 0.5,
            restitution: 0.0,
            material: Material::default(),
            linear_damping: 0.0,
            angular_damping: 0.0,
            gravity_scale: 1.0,
            locked_translation: [false; 3],
            locked_rotation: [false; 3],
            layers: 1,
            mask: u32::MAX,
            world: 0,
            sensor: false,
            ccd: false,
            event_impulse: None,
            tag: 0,
            color: None,
            character: None,
        }
    }

    /// A body that falls and collides.
    pub fn dynamic(shape: Shape) -> Self {
        Self::new(BodyType::Dynamic, shape)
    }

    /// A static body, which never moves.
    #[doc(alias = "static")]
    pub fn fixed(shape: Shape) -> Self {
        Self::new(BodyType::Static, shape)
    }

    /// A body that moves at its velocities and pushes dynamic bodies aside.
    pub fn kinematic(shape: Shape) -> Self {
        Self::new(BodyType::Kinematic, shape)
    }

    /// Places the origin of the shape, which need not be the centre of mass. Takes an array, a `Vec3` or a `DVec3`.
    pub fn at(self, position: impl Into<DVec3>) -> Self {
        Self { position: position.into(), ..self }
    }

    /// Sets the orientation. The quaternion need not have unit length.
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

    /// Makes the body a conveyor: friction acts as if its surface moved at this velocity, in m/s in the body's own
    /// axes. Only the part that lies along the surface counts.
    #[doc(alias = "conveyor")]
    pub fn surface_velocity(self, surface_velocity: impl Into<Vec3>) -> Self {
        Self { surface_velocity: surface_velocity.into(), ..self }
    }

    /// Makes a kinematic body turn about this fixed point in the world instead of its own centre, as a door or one
    /// slat of a drum does. Its angular velocity then sets its velocity.
    pub fn pivot(self, pivot: impl Into<DVec3>) -> Self {
        Self { pivot: Some(pivot.into()), ..self }
    }

    /// Adds a prescribed motion to a kinematic body. The velocities of several add up. They last until the body is
    /// given a velocity, a target or another type.
    pub fn motion(mut self, motion: Motion) -> Self {
        self.motions.push(motion);
        self
    }

    /// Gives the body another shape.
    pub fn shape(self, shape: Shape) -> Self {
        Self { shape, ..self }
    }

    /// Sets the mass through the density, in kg/m³.
    pub fn density(self, density: f32) -> Self {
        Self { density, mass: None, ..self }
    }

    /// Sets the mass, in kg, whatever the volume.
    pub fn mass(self, mass: f32) -> Self {
        Self { mass: Some(mass), ..self }
    }

    /// Sets the moments of inertia about the shape's own x, y and z axes through the centre of mass, in kg·m². The body
    /// also needs a [`mass`](Self::mass).
    pub fn inertia(self, moments: impl Into<Vec3>) -> Self {
        self.inertia_tensor(Mat3::from_diagonal(moments.into()))
    }

    /// Sets the [inertia](Self::inertia) as a whole tensor. Only its symmetric part counts.
    pub fn inertia_tensor(self, tensor: Mat3) -> Self {
        let Mat3 { x_axis: x, y_axis: y, z_axis: z } = tensor;
        Self { inertia: Some([x.x, y.y, z.z, x.y.midpoint(y.x), x.z.midpoint(z.x), y.z.midpoint(z.y)]), ..self }
    }

    /// Puts the centre of mass at this point of the shape's frame, which may be outside the shape. Without an
    /// [`inertia`](Self::inertia), the body has the one that its shape has about its own centre.
    #[doc(alias = "center_of_mass")]
    pub fn centre_of_mass(self, centre: impl Into<DVec3>) -> Self {
        Self { centre_of_mass: Some(centre.into()), ..self }
    }

    /// Sets the coefficient of friction. A pair of bodies takes the geometric mean.
    pub fn friction(self, friction: f32) -> Self {
        Self { friction, ..self }
    }

    /// Sets the coefficient of static friction, which holds until a contact slips, after which
    /// [`friction`](Self::friction) acts until the slip stops. It is at least that, and by default the same. A pair of
    /// bodies takes the geometric mean.
    pub fn static_friction(self, friction: f32) -> Self {
        Self { material: Material { static_friction: Some(friction), ..self.material }, ..self }
    }

    /// Sets the coefficient of rolling friction `μᵣ`. It resists rolling and spinning with a torque of up to
    /// `μᵣ × radius × normal force`. A pair of bodies takes the larger.
    pub fn rolling_friction(self, rolling_friction: f32) -> Self {
        Self { material: Material { rolling_friction, ..self.material }, ..self }
    }

    /// Sets Young's modulus, in pascals, and Poisson's ratio, which [Hertz contact](crate::ContactModel::Hertz) needs.
    pub fn elasticity(self, young_modulus: f32, poisson_ratio: f32) -> Self {
        let (young_modulus, poisson_ratio) = (Some(young_modulus), Some(poisson_ratio));
        Self { material: Material { young_modulus, poisson_ratio, ..self.material }, ..self }
    }

    /// Sets the work of adhesion, in J/m², which makes [Hertz contact](crate::ContactModel::Hertz) follow the JKR law.
    /// A pair of bodies takes the geometric mean.
    #[doc(alias = "jkr")]
    pub fn adhesion_energy(self, adhesion_energy: f32) -> Self {
        Self { material: Material { adhesion_energy, ..self.material }, ..self }
    }

    /// Makes the body wet, under Hertz contact.
    pub fn liquid(self, liquid: Liquid) -> Self {
        Self { material: Material { liquid: Some(liquid), ..self.material }, ..self }
    }

    /// Under Hertz contact, bonds the body to each other such body that it touches when either is inserted, or when
    /// [`World::bond`](crate::World::bond) says so.
    pub fn bond(self, bond: Bond) -> Self {
        Self { material: Material { bond: Some(bond), ..self.material }, ..self }
    }

    /// In a force model, makes a static or kinematic mesh sum the [loads on its triangles](crate::World::triangle_loads).
    /// The coefficient is Archard's over the hardness, in 1/Pa: the volume worn for each newton and metre of sliding.
    #[doc(alias = "archard")]
    pub fn wear_coefficient(self, coefficient: f32) -> Self {
        Self { material: Material { wear_coefficient: Some(coefficient), ..self.material }, ..self }
    }

    /// Names the body's material by a number of your own, from 1, for a [`MaterialPair`](crate::MaterialPair) to refer
    /// to.
    pub fn material(self, number: u32) -> Self {
        Self { material: Material { number, ..self.material }, ..self }
    }

    /// Sets the coefficient of restitution: the ratio of the speed of rebound to that of approach, from 0 to 1. A pair
    /// of bodies takes the smaller. In a force model 0 means critical damping.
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

    /// Keeps a dynamic body from moving along those of the world's x, y and z axes that are `true`.
    pub fn lock_translation(self, axes: [bool; 3]) -> Self {
        Self { locked_translation: axes, ..self }
    }

    /// Keeps a dynamic body from turning about those of the world's x, y and z axes that are `true`.
    pub fn lock_rotation(self, axes: [bool; 3]) -> Self {
        Self { locked_rotation: axes, ..self }
    }

    /// Sets the collision layers that the body is on, a bit for each; by default only the lowest. Two bodies collide
    /// only if each is on a layer in the other's [mask](Self::mask).
    #[doc(alias = "collision_groups")]
    pub fn layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    /// Sets the layers that the body collides with; by default all of them.
    #[doc(alias = "collision_groups")]
    pub fn mask(self, mask: u32) -> Self {
        Self { mask, ..self }
    }

    /// Puts the body in a numbered world (an environment index); by default 0. Bodies with different numbers share
    /// space and never collide, so thousands of small simulations can step as one.
    #[doc(alias = "environment")]
    pub fn world(self, world: u32) -> Self {
        Self { world, ..self }
    }

    /// Makes the body a sensor: nothing collides with it, and it raises an [`Event`](crate::Event) when a solid body
    /// enters or leaves it, unless both are static.
    #[doc(alias = "trigger")]
    pub fn sensor(self) -> Self {
        Self { sensor: true, ..self }
    }

    /// Turns on continuous collision detection against other dynamic bodies even when both are slow. Every fast pair
    /// has it anyway.
    #[doc(alias = "bullet")]
    pub fn ccd(self) -> Self {
        Self { ccd: true, ..self }
    }

    /// Asks for [events](crate::Event): when a contact takes more than `min_impulse` in a step, in N·s, when that
    /// contact ends, and when the body leaves the world's bounds. With 0 every touch counts, and with infinity none.
    pub fn events(self, min_impulse: f32) -> Self {
        Self { event_impulse: Some(min_impulse), ..self }
    }

    /// Gives the body a number of your own, which its [handle](crate::BodyHandle::tag) carries; by default 0.
    #[doc(alias = "user_data")]
    pub fn tag(self, tag: u64) -> Self {
        Self { tag, ..self }
    }

    /// Sets the sRGB colour in which the viewer draws the body.
    pub fn color(self, color: [u8; 3]) -> Self {
        Self { color: Some(color), ..self }
    }

    fn checked_shape(&self) -> Result<CookedShape> {
        let is_solid = self.body_type == BodyType::Dynamic || self.sensor;
        // A surface turns about its own origin, so one that spins must not be centred.
        let spins = !is_solid && self.pivot.is_none() && self.angular_velocity != Vec3::ZERO;
        let cooked = if spins { self.shape.cooked_about_origin() } else { self.shape.cooked(is_solid) };
        cooked.map_err(|error| error.within("shape"))
    }

    /// The body's cooked shape, about its own centre of mass and with its own inertia. The body must be valid.
    pub(crate) fn cooked(&self) -> CookedShape {
        with_mass_distribution(self.checked_shape().unwrap_or_default(), self)
    }

    /// The world pose of the centre of mass and the principal axes.
    pub(crate) fn solver_pose(&self) -> (DVec3, Quat) {
        self.cooked().frame().to_solver(self.position, self.rotation)
    }

    /// The same body, in a frame whose origin is near its shape, so that it can be drawn in `f32`.
    pub(crate) fn centred(self) -> Self {
        let local_origin = self.cooked().local_origin();
        if local_origin == DVec3::ZERO {
            return self;
        }
        let position = self.position + self.rotation.as_dquat().normalize() * local_origin;
        let centre_of_mass = self.centre_of_mass.map(|centre| centre - local_origin);
        Self { position, centre_of_mass, shape: self.shape.shifted(-local_origin), ..self }
    }

    /// For a copy of `original` with another size or mass: scales its centre of mass and its inertia to match.
    pub(crate) fn with_inertia_scaled_from(self, original: &Self) -> Self {
        if self.inertia.is_none() && self.centre_of_mass.is_none() {
            return self;
        }
        let volume_of = |body: &Self| body.checked_shape().map_or(1.0, |shape| shape.properties.volume);
        let scale = (volume_of(&self) / volume_of(original)).cbrt();
        let factor = scale * scale * self.mass.zip(original.mass).map_or(1.0, |(mass, before)| mass / before);
        let inertia = self.inertia.map(|entries| entries.map(|entry| entry * factor));
        Self { inertia, centre_of_mass: self.centre_of_mass.map(|centre| centre * f64::from(scale)), ..self }
    }

    pub(crate) fn initial_velocity(&self) -> Vec3 {
        self.pivot.map_or(self.velocity, |pivot| self.angular_velocity.cross((self.solver_pose().0 - pivot).as_vec3()))
    }

    /// The body must be valid.
    pub(crate) fn mounted_motions(&self) -> Vec<MountedMotion> {
        let mount = |&motion: &Motion| {
            let (centre, rotation) = self.solver_pose();
            MountedMotion {
                motion,
                arm: rotation.conjugate() * (centre - motion.pivot.unwrap_or(self.position)).as_vec3(),
            }
        };
        self.motions.iter().map(mount).collect()
    }

    pub(crate) fn total_mass(&self) -> f32 {
        self.mass.unwrap_or_else(|| self.density * self.cooked().properties.volume)
    }

    pub(crate) fn validate(&self) -> Result<()> {
        check_inertia(self, &self.checked_shape()?)?;
        check_vector("position", self.position, MAX_DISTANCE)?;
        check_rotation(self.rotation)?;
        for (place, velocity) in [("velocity", self.velocity), ("angular_velocity", self.angular_velocity)] {
            check_vector(place, velocity, MAX_SPEED)?;
            if self.body_type == BodyType::Static && velocity != Vec3::ZERO {
                return Err(Error::invalid(place, "a static body cannot move; make it kinematic"));
            }
        }
        check_vector("surface_velocity", self.surface_velocity, MAX_SPEED)?;
        self.pivot.map_or(Ok(()), |pivot| self.validate_pivot(pivot))?;
        self.validate_motions()?;
        check_friction(self.friction)?;
        check_restitution(self.restitution)?;
        self.material.validate(self.friction)?;
        check_damping("linear_damping", self.linear_damping)?;
        check_damping("angular_damping", self.angular_damping)?;
        check_gravity_scale(self.gravity_scale)?;
        check_within("events", self.event_impulse.unwrap_or(0.0), 0.0..=f32::INFINITY)?;
        self.validate_character()?;
        self.validate_mass()
    }

    fn validate_pivot(&self, pivot: DVec3) -> Result<()> {
        if self.body_type != BodyType::Kinematic || self.velocity != Vec3::ZERO {
            return Err(Error::invalid("pivot", "is only for a kinematic body with no `velocity` of its own"));
        }
        check_vector("pivot", pivot, MAX_DISTANCE)?;
        check_vector("pivot (the velocity that it gives)", self.initial_velocity(), MAX_SPEED)
    }

    fn validate_motions(&self) -> Result<()> {
        let moves_otherwise = self.pivot.is_some() || [self.velocity, self.angular_velocity] != [Vec3::ZERO; 2];
        if !self.motions.is_empty() && (self.body_type != BodyType::Kinematic || moves_otherwise) {
            let problem = "is only for a kinematic body with no `velocity`, `angular_velocity` or `pivot` of its own";
            return Err(Error::invalid("motion", problem));
        }
        check_within("motion (their number)", self.motions.len(), 0..=MAX_MOTIONS)?;
        let mut motions = self.motions.iter().enumerate();
        motions.try_for_each(|(index, motion)| {
            motion.validate().map_err(|error| error.within(format_args!("motion[{index}]")))
        })
    }

    fn validate_mass(&self) -> Result<()> {
        match self.mass {
            Some(mass) => check_within("mass", mass, MASSES)?,
            None => check_within("density", self.density, 1e-6..=1e12)?,
        }
        if self.body_type != BodyType::Dynamic {
            return Ok(());
        }
        if self.shape.is_plane() {
            return Err(Error::invalid("type", "a plane has no mass, so it must be static or kinematic"));
        }
        check_within("density (times the volume)", self.total_mass(), MASSES)
    }
}
