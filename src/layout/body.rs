//! A body's records: how they are made from its description, and turned back into what users read.

use glam::{DVec3, IVec3, Quat, UVec3, Vec3};

use super::declare::records;
use super::{BodyReadback, Edit, Material, Position, SolverBody};
use crate::constants::{BodyFlags, EditKind, HUGE, KIND_BITS};
use crate::model::geometry::{CookedShape, PrincipalFrame, ShapeProperties};
use crate::model::{self, BodyState, BodyType};

records! {
    /// The first half is all that a sphere's contacts need.
    struct Body {
        /// The upper words of the centre of mass, in fixed point.
        coarse: IVec3,
        flags: BodyFlags,
        /// The lower words.
        fine: UVec3,
        /// A kind, with a place in the buffer of shapes above it.
        shape: u32,
        /// The radius of the bounding sphere.
        radius: f32,
        /// The smallest thickness, from which every tolerance is taken.
        width: f32,
        restitution: f32,
        gravity_scale: f32,
        half_extents: Vec3,
        id: u32,
        /// The rotation of the principal axes, which are the body's own as far as the solver knows.
        rotation: Quat,
        /// The inverse moments about the body's own axes.
        inverse_inertia: Vec3,
        /// A contact that takes more than this in a step is reported. `HUGE` if the body asks for no events.
        event_impulse: f32,
        friction: f32,
        linear_damping: f32,
        angular_damping: f32,
        /// Bodies with different numbers never meet.
        world: u32,
        rest_steps: u32,
        /// While asleep, one body of the island. The CPU labels awake islands with it too.
        island: u32,
        /// Two bodies meet if each is on a layer in the other's mask.
        layers: u32,
        mask: u32,
    }

    /// A body on its way to a free slot.
    struct BodyInsert {
        body: Body,
        solver_body: SolverBody,
        surface_velocity: Vec3,
        ordinal: u32,
        material: Material,
    }
}

/// What a body's records hold only while it is dynamic.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Dynamics {
    pub inverse_mass: f32,
    pub inverse_inertia: Vec3,
    pub gravity_scale: f32,
    pub linear_damping: f32,
    pub angular_damping: f32,
}

impl Dynamics {
    pub fn of(body: &model::Body) -> Self {
        let inverse_mass = body.total_mass().recip();
        let model::Body { gravity_scale, linear_damping, angular_damping, .. } = *body;
        let inverse_inertia = inverse_mass / body.cooked().properties.unit_inertia;
        Self { inverse_mass, inverse_inertia, gravity_scale, linear_damping, angular_damping }
    }

    pub fn as_type(self, body_type: BodyType) -> Self {
        if body_type == BodyType::Dynamic { self } else { Self::default() }
    }
}

impl Edit {
    pub fn setting_dynamics(dynamics: Dynamics) -> Self {
        let Dynamics { inverse_mass, inverse_inertia, gravity_scale, linear_damping, angular_damping } = dynamics;
        let rotation = Quat::from_xyzw(inverse_mass, gravity_scale, linear_damping, angular_damping);
        Self { rotation, ..Self::new(EditKind::SET_DYNAMICS, inverse_inertia) }
    }

    pub fn setting_type(body_type: BodyType, dynamics: Dynamics) -> Self {
        let word = type_flags(body_type).bits();
        Self { kind: EditKind::SET_TYPE, word, ..Self::setting_dynamics(dynamics.as_type(body_type)) }
    }

    /// The values that a `SET_DYNAMICS` or a `SET_TYPE` carries.
    pub fn dynamics(&self) -> Dynamics {
        let [inverse_mass, gravity_scale, linear_damping, angular_damping] = self.rotation.to_array();
        Dynamics { inverse_mass, inverse_inertia: self.value, gravity_scale, linear_damping, angular_damping }
    }
}

fn type_flags(body_type: BodyType) -> BodyFlags {
    match body_type {
        BodyType::Dynamic => BodyFlags::DYNAMIC,
        BodyType::Kinematic => BodyFlags::KINEMATIC,
        BodyType::Static => BodyFlags::empty(),
    }
}

fn flags_of(given: &model::Body) -> BodyFlags {
    let optional = [
        (given.pivot.is_some(), BodyFlags::HAS_PIVOT),
        (given.sensor, BodyFlags::SENSOR),
        (given.ccd, BodyFlags::CCD),
        (given.surface_velocity != Vec3::ZERO, BodyFlags::HAS_SURFACE_VELOCITY),
        (given.event_impulse.is_some(), BodyFlags::REPORTS_EVENTS),
    ];
    let locks = given.locked_translation.into_iter().chain(given.locked_rotation);
    let all = locks.zip((0..).map(|axis| BodyFlags::LOCKED_TRANSLATION.lock_on(axis))).chain(optional);
    all.filter(|(is_set, _)| *is_set).fold(type_flags(given.body_type), |flags, (_, flag)| flags | flag)
}

impl BodyInsert {
    /// The description must be valid. `word` is the value for `Body::shape`, from the shape pool.
    pub fn new(id: u32, ordinal: u32, given: &model::Body, shape: &CookedShape, word: u32) -> Self {
        let (ShapeProperties { half_extents, radius, width, .. }, frame) = (shape.properties, shape.frame());
        let (centre, rotation) = frame.to_solver(given.position, given.rotation);
        let mut body = Body {
            id,
            shape: word,
            half_extents,
            radius,
            width,
            rotation,
            friction: given.friction,
            restitution: given.restitution,
            flags: BodyFlags::EDITED | flags_of(given),
            event_impulse: given.event_impulse.map_or(HUGE, |impulse| impulse.min(HUGE)),
            world: given.world,
            layers: given.layers,
            mask: given.mask,
            ..Body::default()
        };
        body.move_to(Position::new(centre));
        let mut solver_body = SolverBody {
            velocity: given.initial_velocity(),
            angular_velocity: given.angular_velocity,
            ..SolverBody::default()
        };
        body.set_dynamics(&mut solver_body, Dynamics::of(given).as_type(given.body_type));
        body.obey_locks(&mut solver_body);
        let surface_velocity = frame.rotation.conjugate() * given.surface_velocity;
        Self { body, solver_body, surface_velocity, ordinal, material: Material::new(&given.material) }
    }
}

impl Body {
    pub fn kind(&self) -> u32 {
        self.shape & KIND_BITS
    }

    pub fn set_dynamics(&mut self, solver_body: &mut SolverBody, dynamics: Dynamics) {
        let Dynamics { inverse_mass, inverse_inertia, gravity_scale, linear_damping, angular_damping } = dynamics;
        *self = Self { inverse_inertia, gravity_scale, linear_damping, angular_damping, ..*self };
        let is_even = inverse_inertia == Vec3::splat(inverse_inertia.x) && !self.is(BodyFlags::ROTATION_LOCKS);
        solver_body.inverse_mass = inverse_mass;
        solver_body.inverse_inertia = if is_even || !self.is(BodyFlags::DYNAMIC) { inverse_inertia.x } else { -1.0 };
    }

    /// 1 for each axis that is free. `first` is `LOCKED_TRANSLATION` or `LOCKED_ROTATION`.
    #[inline]
    pub fn freedom(&self, first: BodyFlags) -> Vec3 {
        let along = |axis: u32| if self.is(BodyFlags::DYNAMIC) && self.is(first.lock_on(axis)) { 0.0 } else { 1.0 };
        Vec3::new(along(0), along(1), along(2))
    }

    pub fn obey_locks(&self, solver_body: &mut SolverBody) {
        solver_body.velocity *= self.freedom(BodyFlags::LOCKED_TRANSLATION);
        solver_body.angular_velocity *= self.freedom(BodyFlags::LOCKED_ROTATION);
    }

    pub fn readback(&self, solver_body: &SolverBody) -> BodyReadback {
        let (Self { coarse, flags, fine, id, rotation, .. }, SolverBody { velocity, angular_velocity, .. }) =
            (*self, *solver_body);
        BodyReadback { coarse, flags, fine, id, rotation, velocity, angular_velocity, ..BodyReadback::default() }
    }

    /// The bits of the pose and the velocities.
    pub fn hash_words(&self, solver_body: &SolverBody) -> [u32; 16] {
        let [coarse, fine] = [self.coarse.as_uvec3(), self.fine].map(|words| words.to_array());
        let [velocity, angular_velocity] =
            [solver_body.velocity, solver_body.angular_velocity].map(|vector| vector.to_array().map(f32::to_bits));
        let rotation = self.rotation.to_array().map(f32::to_bits);
        let mut words = [coarse, fine, velocity, angular_velocity].into_iter().flatten().chain(rotation);
        std::array::from_fn(|_| words.next().unwrap_or_default())
    }

    /// Whether the body has any of these flags.
    pub fn is(&self, flags: BodyFlags) -> bool {
        self.flags.intersects(flags)
    }

    pub fn is_awake(&self) -> bool {
        self.is(BodyFlags::DYNAMIC) && !self.is(BodyFlags::ASLEEP)
    }

    pub fn wake(&mut self) {
        self.flags &= !BodyFlags::ASLEEP;
        self.rest_steps = 0;
    }

    pub fn position(&self) -> DVec3 {
        self.centre().metres()
    }

    #[inline]
    pub fn offset_to(&self, other: &Self) -> Vec3 {
        self.offset_to_point(other.centre())
    }

    pub fn offset_to_point(&self, point: Position) -> Vec3 {
        self.centre().offset_to(point)
    }

    pub fn translate(&mut self, travel: Vec3) {
        self.move_to(self.centre().moved(travel.as_dvec3()));
    }

    #[inline]
    pub fn move_to(&mut self, position: Position) {
        (self.coarse, self.fine) = (position.coarse, position.fine);
    }

    #[inline]
    pub fn centre(&self) -> Position {
        Position::from_words(self.coarse, self.fine)
    }
}

impl BodyReadback {
    pub fn state(&self, frame: Option<PrincipalFrame>) -> BodyState {
        let centre = Position::from_words(self.coarse, self.fine).metres();
        let (position, rotation) = frame.map_or((centre, self.rotation), |frame| frame.to_user(centre, self.rotation));
        BodyState {
            position: position.as_vec3(),
            precise_position: position,
            centre_of_mass: centre,
            rotation,
            velocity: self.velocity,
            angular_velocity: self.angular_velocity,
            asleep: self.flags.intersects(BodyFlags::ASLEEP),
        }
    }
}
