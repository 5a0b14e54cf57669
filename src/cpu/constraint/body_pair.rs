//! The two bodies of the constraint being solved, and the Jacobian rows between them,
//! `J = [−d, −(r_a × d), d, r_b × d]`. The CPU reference of `shaders/constraint/body_pair.wgsl`.

use glam::{Mat3, Mat3A, Vec3, Vec3A};

use crate::constants::{BodyFlags, MIN_INVERSE_MASS_FRACTION};
use crate::cpu::maths::Motion;
use crate::layout::{Body, SolverBody};

#[derive(Clone, Copy)]
pub(in crate::cpu) struct ConstraintBody {
    pub velocity: Vec3A,
    pub angular_velocity: Vec3A,
    pub delta_position: Vec3A,
    pub delta_rotation: Vec3A,
    pub inverse_mass: f32,
    pub inverse_inertia: Mat3A,
    /// 1 along a free axis, and 0 along a locked one.
    freedom: Vec3A,
}

impl ConstraintBody {
    /// The inverse mass and inertia are scaled by `split_count`: mass splitting's count, times any substep scale.
    #[inline]
    pub fn new(body: &Body, solver_body: &SolverBody, inverse_inertia: Mat3, split_count: f32) -> Self {
        let SolverBody {
            velocity, angular_velocity, delta_position: travel, delta_rotation: turn, inverse_mass, ..
        } = *solver_body;
        Self {
            velocity: velocity.into(),
            angular_velocity: angular_velocity.into(),
            delta_position: travel.into(),
            delta_rotation: turn.into(),
            inverse_mass: inverse_mass * split_count,
            inverse_inertia: Mat3A::from(inverse_inertia) * split_count,
            freedom: body.freedom(BodyFlags::LOCKED_TRANSLATION).into(),
        }
    }

    pub fn at_rest(self) -> Self {
        Self { velocity: Vec3A::ZERO, angular_velocity: Vec3A::ZERO, ..self }
    }

    #[inline]
    pub fn velocity_at(&self, lever: Vec3) -> Vec3 {
        (self.velocity + self.angular_velocity.cross(lever.into())).into()
    }
}

/// One row of the Jacobian.
#[derive(Clone, Copy)]
pub(in crate::cpu) struct Row {
    pub direction: Vec3A,
    /// The angular terms, such as `r × d`.
    pub angular_a: Vec3A,
    pub angular_b: Vec3A,
    /// `I⁻¹` times those terms: the change of each angular velocity for a unit impulse.
    spin_per_impulse_a: Vec3A,
    spin_per_impulse_b: Vec3A,
}

impl Row {
    #[inline]
    pub fn less(&self, other: &Self, share: f32) -> Self {
        Self {
            direction: self.direction - other.direction * share,
            angular_a: self.angular_a - other.angular_a * share,
            angular_b: self.angular_b - other.angular_b * share,
            spin_per_impulse_a: self.spin_per_impulse_a - other.spin_per_impulse_a * share,
            spin_per_impulse_b: self.spin_per_impulse_b - other.spin_per_impulse_b * share,
        }
    }
}

pub(in crate::cpu) struct BodyPair {
    pub a: ConstraintBody,
    pub b: ConstraintBody,
}

/// What a contact needs of its two bodies. A link responds to an impulse otherwise than a free body does.
pub(in crate::cpu) trait ContactBodies {
    fn pair(&self) -> &BodyPair;

    /// `J_row M⁻¹ J_causeᵀ`: the speed along `row` that a unit impulse along `cause` adds. For a row with itself, this
    /// is the inverse effective mass `K`.
    fn coupling(&self, row: &Row, cause: &Row) -> f32;

    fn apply_impulse(&mut self, row: &Row, impulse: f32);

    /// The accumulated impulse that gives the row its target speed: `λ + (v* − J v) / K`.
    #[inline]
    fn impulse_for(&self, row: &Row, target_speed: f32, so_far: f32) -> f32 {
        let inverse_effective_mass = self.coupling(row, row);
        if inverse_effective_mass <= self.pair().min_inverse_effective_mass() {
            0.0
        } else {
            so_far + (target_speed - self.pair().speed_along(row)) / inverse_effective_mass
        }
    }
}

impl ContactBodies for BodyPair {
    #[inline]
    fn pair(&self) -> &BodyPair {
        self
    }

    #[inline]
    fn coupling(&self, row: &Row, cause: &Row) -> f32 {
        let by_axis = self.a.inverse_mass * self.a.freedom + self.b.inverse_mass * self.b.freedom;
        (row.direction * cause.direction * by_axis
            + row.angular_a * cause.spin_per_impulse_a
            + row.angular_b * cause.spin_per_impulse_b)
            .element_sum()
    }

    #[inline]
    fn apply_impulse(&mut self, row: &Row, impulse: f32) {
        self.a.velocity -= row.direction * self.a.freedom * (impulse * self.a.inverse_mass);
        self.a.angular_velocity -= row.spin_per_impulse_a * impulse;
        self.b.velocity += row.direction * self.b.freedom * (impulse * self.b.inverse_mass);
        self.b.angular_velocity += row.spin_per_impulse_b * impulse;
    }
}

impl BodyPair {
    #[inline]
    pub fn new_row(&self, direction: Vec3, angular_a: Vec3, angular_b: Vec3) -> Row {
        self.row_of(direction.into(), angular_a.into(), angular_b.into())
    }

    #[inline]
    fn row_of(&self, direction: Vec3A, lever_a: Vec3A, lever_b: Vec3A) -> Row {
        let (spin_per_impulse_a, spin_per_impulse_b) =
            (self.a.inverse_inertia * lever_a, self.b.inverse_inertia * lever_b);
        Row { direction, angular_a: lever_a, angular_b: lever_b, spin_per_impulse_a, spin_per_impulse_b }
    }

    #[inline]
    pub fn row_at(&self, direction: Vec3, anchor: Vec3, offset: Vec3) -> Row {
        let (direction, anchor) = (Vec3A::from(direction), Vec3A::from(anchor));
        self.row_of(direction, anchor.cross(direction), (anchor - Vec3A::from(offset)).cross(direction))
    }

    /// The change in the motion of b relative to a, at these lever arms, for a unit impulse along the row.
    #[inline]
    pub fn effect_of(&self, row: &Row, lever_a: Vec3, lever_b: Vec3) -> Motion {
        let by_axis = self.a.inverse_mass * self.a.freedom + self.b.inverse_mass * self.b.freedom;
        let linear = row.direction * by_axis
            + row.spin_per_impulse_a.cross(lever_a.into())
            + row.spin_per_impulse_b.cross(lever_b.into());
        Motion { linear: linear.into(), angular: (row.spin_per_impulse_a + row.spin_per_impulse_b).into() }
    }

    #[inline]
    pub fn min_inverse_effective_mass(&self) -> f32 {
        MIN_INVERSE_MASS_FRACTION * (self.a.inverse_mass + self.b.inverse_mass)
    }

    /// An upper bound on the eigenvalues of `I_a⁻¹ + I_b⁻¹`: the largest absolute row sum. It is exact for spheres.
    #[inline]
    pub fn inverse_inertia_bound(&self) -> f32 {
        ((self.a.inverse_inertia + self.b.inverse_inertia).abs() * Vec3A::ONE)
            .max_element()
            .max(1e-6 * self.min_inverse_effective_mass())
    }

    #[inline]
    pub fn speed_along(&self, row: &Row) -> f32 {
        (row.direction * (self.b.velocity - self.a.velocity) + row.angular_b * self.b.angular_velocity
            - row.angular_a * self.a.angular_velocity)
            .element_sum()
    }

    #[inline]
    pub fn displacement_along(&self, row: &Row) -> f32 {
        (row.direction * (self.b.delta_position - self.a.delta_position) + row.angular_b * self.b.delta_rotation
            - row.angular_a * self.a.delta_rotation)
            .element_sum()
    }
}
