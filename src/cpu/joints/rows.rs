//! Solves a joint's equality rows: `Δλ = (b − J u) / K` for each. A row is first made orthogonal to the earlier ones by
//! Gram-Schmidt in the metric `M⁻¹`, so one pass solves them all exactly, and a limit or a motor sees the true
//! effective mass of what it moves. `shaders/joints/rows.wgsl` has the equations.

use glam::Vec3;

use super::axes::JointAxes;
use super::softness::JointSoftness;
use crate::cpu::constraint::{BodyPair, ContactBodies, Row};
use crate::layout::{Joint, Params, Transmission};

#[derive(Clone, Copy)]
pub(super) struct JointRow {
    pub row: Row,
    /// The b of an equality row.
    pub target_speed: f32,
    /// The effective mass `1 / K`, or 0 if the row depends on the earlier ones.
    pub mass: f32,
}

pub(super) struct JointSolver<'a> {
    pub joint: &'a mut Joint,
    pub body_pair: &'a mut BodyPair,
    pub axes: JointAxes,
    /// `RANK_TOLERANCE`, or `RANK_TOLERANCE_WITH_LOCKS`.
    pub rank_tolerance: f32,
    /// The equality rows that have been solved so far.
    pub constrained: Vec<JointRow>,
    pub params: &'a Params,
    pub soft: JointSoftness,
    /// The default, unless the joint has one.
    pub transmission: &'a mut Transmission,
    /// What the passive terms add to the mass of the free axis, once they are solved.
    pub passive_mass: f32,
}

impl JointSolver<'_> {
    pub fn plain_row(&self, along: Vec3, about: Vec3) -> Row {
        self.axes.row(self.body_pair, along, about)
    }

    /// The row for this motion, less its projection onto each solved row. An impulse along it leaves their speeds
    /// unchanged.
    pub fn orthogonalised_row(&self, along: Vec3, about: Vec3, mut target_speed: f32) -> JointRow {
        let (BodyPair { a, b }, mut row) = (&*self.body_pair, self.plain_row(along, about));
        let unlocked = (a.inverse_mass + b.inverse_mass) * along.length_squared()
            + (a.inverse_inertia + b.inverse_inertia).diagonal().element_sum() * about.length_squared();
        let rank_threshold = self.rank_tolerance * (self.body_pair.coupling(&row, &row) + unlocked);
        for constrained in &self.constrained {
            let share = self.body_pair.coupling(&row, &constrained.row) * constrained.mass;
            (row, target_speed) = (row.less(&constrained.row, share), target_speed - constrained.target_speed * share);
        }
        let inverse_effective_mass = self.body_pair.coupling(&row, &row);
        JointRow {
            row,
            target_speed,
            mass: if inverse_effective_mass > rank_threshold { inverse_effective_mass.max(1e-30).recip() } else { 0.0 },
        }
    }

    pub fn apply_joint_impulse(&mut self, row: &Row, impulse: f32) {
        self.body_pair.apply_impulse(row, impulse);
        self.joint.impulse += Vec3::from(row.direction * impulse);
        self.joint.moment_a += Vec3::from(row.angular_a * impulse);
        self.joint.moment_b += Vec3::from(row.angular_b * impulse);
    }

    /// Sets the accumulated impulse, and applies the difference to the bodies.
    pub fn replace_joint_impulse(&mut self, [impulse, moment_a, moment_b]: [Vec3; 3]) {
        let joint = &mut *self.joint;
        let change =
            self.body_pair.new_row(impulse - joint.impulse, moment_a - joint.moment_a, moment_b - joint.moment_b);
        self.body_pair.apply_impulse(&change, 1.0);
        (joint.impulse, joint.moment_a, joint.moment_b) = (impulse, moment_a, moment_b);
    }

    /// Brings every constrained axis to this relative velocity and angular velocity.
    pub fn solve_equality_rows(&mut self, velocity: Vec3, angular_velocity: Vec3) {
        let linear = [0, 1, 2].map(|column| (self.axes.constrained_along.col(column), Vec3::ZERO));
        let angular = [0, 1, 2].map(|column| (Vec3::ZERO, self.axes.constrained_about.col(column)));
        for (along, about) in linear.into_iter().chain(angular).filter(|motion| *motion != Default::default()) {
            let current = self.orthogonalised_row(along, about, velocity.dot(along) + angular_velocity.dot(about));
            self.apply_joint_impulse(
                &current.row,
                (current.target_speed - self.body_pair.speed_along(&current.row)) * current.mass,
            );
            self.constrained.push(current);
        }
    }
}
