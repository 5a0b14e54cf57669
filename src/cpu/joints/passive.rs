//! A joint's spring, damper and armature, as the implicit row `λ = b − D w`, and its friction.
//! `shaders/joints/passive.wgsl` has the equations.

use glam::{Mat3, Vec3};

use super::rows::JointSolver;
use crate::cpu::constraint::ContactBodies;
use crate::cpu::maths::{limited, magnitude, symmetric_inverse, unit_or};

impl JointSolver<'_> {
    /// b and D, for a joint whose bodies have the effective mass `mass`.
    fn passive_row_for(&self, mass: f32) -> (Vec3, f32) {
        let terms = self.transmission.params;
        let gains = self.implicit_gains(terms.stiffness, terms.damping, mass);
        let armature = terms.armature / self.params.substep_scale();
        let stretch = self.transmission.start_position - terms.rest;
        (armature * self.transmission.rotor_speed - gains.x * stretch, gains.y + armature)
    }

    /// For a hinge or a slider. The later impulses on its axis then meet D too.
    pub fn solve_passive(&mut self) {
        let drive = self.drive_of(self.axes.free);
        let (bias, damping) = self.passive_row_for(drive.mass);
        let residual = bias.x - damping * drive.speed - self.transmission.passive_impulse.x;
        let change = residual * (drive.mass / (drive.mass + damping).max(1e-30));
        self.apply_joint_impulse(&drive.row, change);
        self.transmission.passive_impulse.x += change;
        self.passive_mass = damping;

        let (drive, before) = (self.drive_of(self.axes.free), self.transmission.friction_impulse.x);
        let limit = self.transmission.params.friction * self.params.load_time;
        self.transmission.friction_impulse.x = (before - drive.speed * drive.mass).max(-limit).min(limit);
        self.apply_drive_impulse(&drive, self.transmission.friction_impulse.x - before);
    }

    /// The same for a ball joint, about all three axes at once.
    pub fn solve_ball_passive(&mut self) {
        let rows = Vec3::AXES.map(|axis| self.orthogonalised_row(Vec3::ZERO, axis, 0.0).row);
        let response =
            Mat3::from_cols_array_2d(&rows.map(|cause| rows.map(|row| self.body_pair.coupling(&row, &cause))));
        let (bias, damping) = self.passive_row_for(response.diagonal().element_sum().max(1e-30).recip());
        let share = symmetric_inverse(Mat3::IDENTITY + response * damping);
        let (speed, own) = (self.spin(), &mut *self.transmission);
        let change = share * (bias - damping * speed - own.passive_impulse);

        let (limit, loaded) = (own.params.friction * self.params.load_time, share * response);
        let slip = speed + response * change - loaded * own.friction_impulse;
        let direction = unit_or(slip, Vec3::ZERO);
        let excess = (magnitude(slip) / limit.max(1e-20) - direction.dot(loaded * direction)).max(0.0);
        let regularised = loaded + Mat3::IDENTITY * (excess + 1e-6 * loaded.diagonal().element_sum());
        let friction = limited(-(symmetric_inverse(regularised) * slip), limit);
        let added = friction - std::mem::replace(&mut own.friction_impulse, friction);
        own.passive_impulse += change + (share * added - added);
        for (row, impulse) in rows.iter().zip((change + share * added).to_array()) {
            self.apply_joint_impulse(row, impulse);
        }
    }

    /// `ω_b − ω_a`.
    pub fn spin(&self) -> Vec3 {
        (self.body_pair.b.angular_velocity - self.body_pair.a.angular_velocity).into()
    }
}
