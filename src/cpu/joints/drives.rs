//! Limits, motors and springs, which act on a joint's free axis. Each `solve_` method returns its new accumulated
//! impulse. `shaders/joints/drives.wgsl` has the equations.

use glam::{Vec2, Vec3};

use super::axes::FreeAxis;
use super::rows::{JointRow, JointSolver};
use crate::constants::{IterationFlags, IterationKind, JointFlags, NO_LIMIT, SERVO_GAIN, SOFTNESS_FOR_BIAS};
use crate::cpu::constraint::Row;
use crate::cpu::maths::sign_of;
use crate::layout::Iteration;

pub(super) struct Drive {
    /// The row that impulses are applied along. It is orthogonal to the equality rows, so it disturbs none of them.
    pub row: Row,
    /// The effective mass of the two bodies, and the same with the passive terms.
    own_mass: f32,
    pub mass: f32,
    pub speed: f32,
}

impl Drive {
    /// The change of speed that this impulse makes.
    fn speed_change_of(&self, impulse: f32) -> f32 {
        impulse / self.mass.max(1e-20)
    }
}

impl JointSolver<'_> {
    pub fn drive_of(&self, motion: FreeAxis) -> Drive {
        let JointRow { row, mass: own_mass, .. } = self.orthogonalised_row(motion.along, motion.about, 0.0);
        let mass = if own_mass > 0.0 { own_mass + self.passive_mass } else { 0.0 };
        Drive { row, own_mass, mass, speed: self.body_pair.speed_along(&self.plain_row(motion.along, motion.about)) }
    }

    /// The passive terms take their share of an impulse at once, and the rest reaches the bodies.
    pub fn apply_drive_impulse(&mut self, drive: &Drive, impulse: f32) {
        let share = if self.passive_mass > 0.0 { drive.own_mass / (drive.own_mass + self.passive_mass) } else { 1.0 };
        self.apply_joint_impulse(&drive.row, impulse * share);
        self.transmission.passive_impulse.x -= impulse * (1.0 - share);
    }

    /// How far the axis gives way under this impulse, if it is as soft as an equality row.
    fn deflection_of(&self, drive: &Drive, load: f32) -> f32 {
        self.soft.scale * self.params.joint_softness_per_bias * drive.speed_change_of(load) * self.params.substep
    }

    /// `max_push_speed`, which for an angle is taken at the radius of gyration.
    fn max_correction_speed(&self, drive: &Drive, motion: FreeAxis) -> f32 {
        let radius = (drive.mass * (self.body_pair.a.inverse_mass + self.body_pair.b.inverse_mass)).sqrt();
        self.params.max_push_speed / if motion.along == Vec3::ZERO { radius.max(1e-10) } else { 1.0 }
    }

    /// `low ≤ position ≤ high`, as two one-sided rows. `load` is what the limit bears from outside the joint.
    pub fn solve_limits(&mut self, motion: FreeAxis, [low, high]: [f32; 2], before: f32, load: f32) -> f32 {
        let drive = self.drive_of(motion);
        // A positive gap is speculative: it may close within the substep, but no more.
        let max_approach_speed = |gap: f32, load: f32| {
            let rigid = gap * if gap > 0.0 { self.params.substep.recip() } else { self.soft.bias_rate };
            let speed = rigid + self.soft.bias_rate * self.deflection_of(&drive, load.max(0.0));
            speed.max(speed * self.soft.recovery_factor).max(-self.max_correction_speed(&drive, motion))
        };
        let lower_impulse = before + (-max_approach_speed(motion.position - low, load) - drive.speed) * drive.mass;
        let upper_impulse = before + (max_approach_speed(high - motion.position, -load) - drive.speed) * drive.mass;
        let impulse = if drive.mass > 0.0 { lower_impulse.max(0.0) + upper_impulse.min(0.0) } else { 0.0 };
        self.apply_drive_impulse(&drive, impulse - before);
        impulse
    }

    /// A position motor's target speed. It is no more than half of the motor's force can stop by the target position.
    fn servo_speed(&self, drive: &Drive) -> f32 {
        let (joint_params, h) = (&self.joint.params, self.params.load_time);
        let error = joint_params.target_position
            - self.axes.free.position
            - self.deflection_of(drive, self.joint.drive_impulse);
        let mass = (drive.mass * self.params.substep_scale()).max(self.joint.driven_mass).max(1e-20);
        let braking_speed = joint_params.max_force.sqrt() * (error.abs() / mass).sqrt();
        sign_of(error) * joint_params.speed.min(braking_speed).min(SERVO_GAIN * error.abs() / h)
    }

    /// The bias of a velocity motor. A chain of motors that only matched speeds would oscillate for ever. So each
    /// tracks how far it has fallen behind, up to its deflection at full force, and corrects that as an error.
    fn motor_position_bias(&mut self, drive: &Drive, iteration: Iteration) -> f32 {
        if iteration.kind != IterationKind::SOLVE {
            return 0.0;
        }
        let (joint_params, free, h) = (self.joint.params, self.axes.free, self.params.substep);
        let (limit, max_speed) = (
            self.deflection_of(drive, (joint_params.max_force * self.params.load_time).min(NO_LIMIT)),
            self.max_correction_speed(drive, free),
        );
        let lag = (self.joint.lag - free.moved).max(-limit).min(limit);
        self.joint.lag = lag
            + free.moved
            + if iteration.flags.intersects(IterationFlags::THEN_MOVE) { joint_params.speed * h } else { 0.0 };
        (self.soft.bias_rate * (lag - self.deflection_of(drive, self.joint.drive_impulse)))
            .max(-max_speed)
            .min(max_speed)
    }

    pub fn solve_motor(&mut self, iteration: Iteration) -> f32 {
        let (drive, before) = (self.drive_of(self.axes.free), self.joint.drive_impulse);
        let target_speed = if self.joint.has(JointFlags::POSITION_MOTOR) {
            self.servo_speed(&drive)
        } else {
            self.joint.params.speed + self.motor_position_bias(&drive, iteration)
        };
        let limit = self.joint.params.max_force * self.params.load_time;
        let impulse = (before + (target_speed - drive.speed) * drive.mass).max(-limit).min(limit);
        self.apply_drive_impulse(&drive, impulse - before);
        impulse
    }

    /// The impulses of a spring and a damper, for each unit of position and of speed. A stiffness beyond what one
    /// iteration can carry is capped, and the damping falls with it. z has the share of both that is left.
    pub fn implicit_gains(&self, stiffness: f32, damping: f32, mass: f32) -> Vec3 {
        let (h, wanted) = (self.params.substep, Vec2::new(stiffness, damping) * self.params.load_time);
        let most = mass / (self.soft.scale * SOFTNESS_FOR_BIAS * h);
        let kept = if wanted.x > most { most / wanted.x } else { 1.0 };
        let gains = wanted * kept;
        Vec3::new(gains.x, gains.y + gains.x * h * (gains.x * h / (mass + gains.x * h).max(1e-30)), kept)
    }

    /// `λ = h (F + k (p_target − p₀) + (k τ + c) (w_target − w))`, within the motor's largest force.
    pub fn solve_pd(&mut self) -> f32 {
        let (drive, before) = (self.drive_of(self.axes.free), self.joint.drive_impulse);
        let (terms, targets) = (self.transmission.params, self.joint.params);
        let gains = self.implicit_gains(terms.motor_stiffness, terms.motor_damping, drive.own_mass);
        let errors =
            Vec2::new(targets.target_position - self.transmission.start_position.x, targets.speed - drive.speed);
        let residual = terms.motor_force * self.params.load_time * gains.z + gains.truncate().dot(errors) - before;
        let limit = targets.max_force * self.params.load_time;
        let impulse = (before + residual * (drive.mass / (drive.mass + gains.y).max(1e-30))).max(-limit).min(limit);
        self.apply_drive_impulse(&drive, impulse - before);
        impulse
    }

    /// `λ = −h (k (p + τ w − p_rest) + c w)`, for the position p and the new speed w. The look-ahead τ makes the spring
    /// stable but also damps it, so τ nears h only for a stiff one. The stiffness is capped at what one iteration can
    /// carry. `mass` is the reduced mass that the spring's frequency is for.
    pub fn solve_spring(&mut self, mass: f32) -> f32 {
        let (drive, before) = (self.drive_of(self.axes.free), self.joint.drive_impulse);
        let (joint_params, h) = (self.joint.params, self.params.substep);
        let stiffness = (joint_params.stiffness * mass * h).min(drive.mass / (self.soft.scale * SOFTNESS_FOR_BIAS * h));
        let look_ahead = h * stiffness * h / (drive.mass + stiffness * h).max(1e-30);
        let damping = stiffness * look_ahead + joint_params.damping * mass * h;
        let residual =
            -stiffness * (self.axes.free.position - joint_params.target_position) - damping * drive.speed - before;
        let change = residual * (drive.mass / (drive.mass + damping).max(1e-30));
        self.apply_joint_impulse(&drive.row, change);
        before + change
    }
}
