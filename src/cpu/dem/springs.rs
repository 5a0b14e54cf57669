//! The springs and dashpots of a contact. The normal force is `F_n = F_e + c dδ/dt`, which pulls no more than cohesion
//! allows. Slipping, twisting and rolling each meet a spring and dashpot with a Coulomb limit.

use glam::{Vec2, Vec3};

use super::normal_law::{ContactLaw, Deflection};
use crate::constants::{HERTZ_LAG, MAX_SLIP_DAMPING, PENALTY_LAG, SPLIT_COUNT_UNIT};
use crate::cpu::maths::limited;
use crate::layout::{ContactHistory, Params, SolverBody};

#[derive(Clone, Copy)]
pub(super) struct Spring {
    pub stiffness: f32,
    pub damping: f32,
    pub inverse_effective_mass: f32,
    pub coordination: f32,
}

pub(super) struct SpringDashpotForce {
    pub load: Vec3,
    /// The spring's part of the load, which the contact keeps for the next substep.
    pub history: Vec3,
    pub slips: bool,
}

/// A body's count of loaded contacts, times its inverse mass.
#[inline]
pub(super) fn weighted_count(body: &SolverBody) -> f32 {
    (body.solver_flags / SPLIT_COUNT_UNIT).max(1) as f32 * body.inverse_mass
}

/// The mean of the two bodies' counts of loaded contacts, weighted by their inverse masses.
#[inline]
pub(super) fn coordination_factor(a: &SolverBody, b: &SolverBody) -> f32 {
    (weighted_count(a) + weighted_count(b)) / (a.inverse_mass + b.inverse_mass)
}

impl ContactLaw<'_> {
    /// The normal spring of all a contact's points together, from one with the sum of their stiffnesses. It is capped
    /// for stability by `worst`, the largest inverse effective mass of their modes of motion.
    #[inline(always)]
    pub fn normal_spring(&self, requested: Spring, points: f32, damped_mass: f32, worst: f32) -> Spring {
        let params = self.params;
        let max_damping = (params.substep * worst * requested.coordination).recip();
        let (stiffness, lag) = match self.is_hertz {
            true => (requested.stiffness, HERTZ_LAG),
            false => (requested.stiffness.min(max_damping / params.substep), PENALTY_LAG),
        };
        let ratio = self.material.restitution_or_damping;
        let calibrated = 2.0 * ratio * ((stiffness * damped_mass).sqrt() + lag * params.substep * stiffness);
        let damping = if params.damping >= 0.0 { params.damping * points } else { calibrated };
        Spring { stiffness, damping: damping.min(max_damping), ..requested }
    }

    /// A point that made contact within the last substep is damped only for the time since then.
    #[inline(always)]
    pub fn normal_force(&self, spring: &Spring, deflection: &Deflection, overlap: f32, approach: f32) -> f32 {
        let is_new = approach * self.params.substep > overlap && self.pull_off == 0.0;
        let rate = if is_new { overlap / self.params.substep } else { approach };
        (spring.stiffness * deflection.length + spring.damping * rate).max(-self.pull_off) - self.bridge_force
    }

    /// The force that friction is in proportion to. Surfaces that attract grip with no load on them.
    #[inline]
    pub fn friction_load(&self, normal_force: f32) -> f32 {
        (normal_force + 2.0 * self.pull_off + self.bridge_force).max(0.0)
    }

    /// While a Hertz contact unloads, its stored friction loads are scaled by `√(δ / δ_previous)`, as its stiffness is.
    #[inline]
    pub fn unloading_factor(&self, depth: f32, approach: f32) -> f32 {
        if self.is_hertz { (depth / (depth + (-approach).max(0.0) * self.params.substep)).sqrt() } else { 1.0 }
    }
}

impl Spring {
    /// A spring for slip, twist or rolling, with this one's damping ratio or `min_ratio`, whichever is more.
    #[inline(always)]
    pub fn tangential_spring(
        &self,
        stiffness: f32,
        inverse_effective_mass: f32,
        min_ratio: f32,
        params: &Params,
    ) -> Self {
        let squared_ratio =
            (self.damping.powi(2) * self.inverse_effective_mass / self.stiffness).max(4.0 * min_ratio.powi(2));
        let mass = inverse_effective_mass.recip();
        let max_damping = MAX_SLIP_DAMPING * mass / (params.substep * self.coordination);
        let damping = (squared_ratio * stiffness * mass).sqrt().min(max_damping);
        Self { stiffness, damping, inverse_effective_mass, ..*self }
    }

    /// The stiffness that gives this inverse effective mass the same natural frequency as this spring.
    #[inline]
    pub fn matched_stiffness(&self, inverse_effective_mass: f32) -> f32 {
        self.stiffness * (self.inverse_effective_mass / inverse_effective_mass)
    }

    /// One substep of a friction spring and dashpot. They stick up to the load `limits.x`, and past that slip at
    /// `limits.y`.
    #[inline(always)]
    pub fn spring_dashpot_force(
        &self,
        history: Vec3,
        motion: Vec3,
        limits: Vec2,
        params: &Params,
    ) -> SpringDashpotForce {
        let elastic = history - motion * (self.stiffness * params.substep);
        let load = elastic - motion * self.damping;
        let slips = load.length() > limits.x;
        let limit = if slips { limits.y } else { limits.x };
        SpringDashpotForce { load: limited(load, limit), history: limited(elastic, limit), slips }
    }
}

impl ContactHistory {
    /// The stored spring force, turned into the new tangent plane and about the normal with the two bodies.
    #[inline(always)]
    pub(super) fn turned_shear_force(&self, normal: Vec3, mean_angular_velocity: Vec3, params: &Params) -> Vec3 {
        let twist_change = normal.cross(self.friction) * (mean_angular_velocity.dot(normal) * params.substep);
        let turned = self.friction.reject_from_normalized(normal) + twist_change;
        turned * (self.friction.length_squared() / turned.length_squared().max(1e-36)).sqrt()
    }

    /// The stored rolling load, turned with the two bodies.
    #[inline(always)]
    pub(super) fn turned_rolling_load(&self, mean_angular_velocity: Vec3, params: &Params) -> Vec3 {
        self.rolling + mean_angular_velocity.cross(self.rolling) * params.substep
    }
}

/// A contact as friction sees it. Motions are those of b relative to a, and loads act on b.
pub(super) struct FrictionFrame<'a> {
    pub law: &'a ContactLaw<'a>,
    pub spring: Spring,
    pub normal: Vec3,
    pub load: f32,
    pub unloading_factor: f32,
    pub mean_angular_velocity: Vec3,
    pub relative_angular_velocity: Vec3,
}

impl FrictionFrame<'_> {
    /// The coefficients for sticking and for slipping. A contact that is already sliding has the kinetic one for both.
    #[inline]
    pub fn coefficients(&self, history: &ContactHistory) -> Vec2 {
        let material = self.law.material;
        Vec2::new(if history.is_sliding { material.sliding } else { material.static_friction }, material.sliding)
    }

    #[inline(always)]
    pub fn tangential_force(
        &self,
        history: &mut ContactHistory,
        motion: Vec3,
        inverse_effective_mass: f32,
    ) -> SpringDashpotForce {
        let ContactLaw { material, is_hertz, params, .. } = *self.law;
        let turned =
            history.turned_shear_force(self.normal, self.mean_angular_velocity, params) * self.unloading_factor;
        let stiffness = if is_hertz {
            material.shear * self.spring.stiffness
        } else {
            self.spring.matched_stiffness(inverse_effective_mass)
        };
        let spring = self.spring.tangential_spring(stiffness, inverse_effective_mass, 0.0, params);
        let slip = motion.reject_from_normalized(self.normal);
        let result = spring.spring_dashpot_force(turned, slip, self.coefficients(history) * self.load, params);
        history.friction = result.history;
        result
    }

    /// The elastic-plastic spring and dashpot of Ai et al. (2011). Returns the torque.
    #[inline(always)]
    pub fn rolling_torque(&self, history: &mut ContactHistory, inverse_effective_mass: f32) -> Vec3 {
        let ContactLaw { material, params, .. } = *self.law;
        if material.rolling == 0.0 {
            return Vec3::ZERO;
        }
        let turned = history.turned_rolling_load(self.mean_angular_velocity, params) * self.unloading_factor;
        let stiffness = self.spring.matched_stiffness(inverse_effective_mass);
        let spring = self.spring.tangential_spring(stiffness, inverse_effective_mass, 0.5, params);
        let limits = Vec2::splat(material.rolling * self.load);
        let result = spring.spring_dashpot_force(turned, self.relative_angular_velocity, limits, params);
        history.rolling = result.history;
        result.load
    }
}
