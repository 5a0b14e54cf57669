//! One solver iteration on one joint. The equality rows are a soft constraint, `λ ← (1 − s) (λ + K⁻¹ (b − J u))`, with
//! the softness s and the Baumgarte bias b. `shaders/joints/solve.wgsl` has the equations.

use glam::Vec3;

use super::axes::{JointAxes, JointFrames, levers_of};
use super::inertia_inflation::request_inertia;
use super::rows::JointSolver;
use super::softness::JointSoftness;
use crate::constants::{
    BALL, BREAKING_LOAD, BodyFlags, IterationFlags, IterationKind, JointFlags, JointStatus, NO_LIMIT, RANK_TOLERANCE,
    RANK_TOLERANCE_WITH_LOCKS,
};
use crate::cpu::constraint::{BodyPair, ConstraintBody, ContactBodies, Context, velocities_are_bounded};
use crate::cpu::maths::{Motion, limited, magnitude, rotation_by, unit_or};
use crate::layout::{Body, Iteration, Joint, Params, Transmission};

/// The joint's present axes, and the tolerance for the rank of its rows.
pub(super) fn current_axes_of(
    joint: &Joint,
    body_pair: &BodyPair,
    [a, b]: [&Body; 2],
    substep: f32,
) -> (JointAxes, f32) {
    // The stored rotation of a jointed dynamic body is up to date. Any other body's is that of the step's start.
    let rotation = |(body, side): (&Body, &ConstraintBody)| {
        if body.is(BodyFlags::DYNAMIC) {
            body.rotation
        } else {
            rotation_by(side.delta_rotation.into()) * body.rotation
        }
    };
    let offset = joint.offset + Vec3::from(body_pair.b.delta_position - body_pair.a.delta_position);
    let rotations = [(a, &body_pair.a), (b, &body_pair.b)].map(rotation);
    let axes = JointFrames::new(joint, levers_of(joint, [a, b]), rotations, offset, body_pair, substep).axes(joint);
    // One dynamic body with no locked axis makes all of a joint's rows independent, however much heavier it is than the
    // other.
    let has_unlocked_body = [a, b].iter().any(|body| body.is(BodyFlags::DYNAMIC) && !body.is(BodyFlags::LOCK_BITS));
    (axes, if has_unlocked_body { RANK_TOLERANCE } else { RANK_TOLERANCE_WITH_LOCKS })
}

/// Makes the joint's equality rows hold, `J v = 0`, for the impact solver.
pub(in crate::cpu) fn project_velocities(
    mut joint: Joint,
    body_pair: &mut BodyPair,
    bodies: [&Body; 2],
    params: &Params,
) {
    let (axes, rank_tolerance) = current_axes_of(&joint, body_pair, bodies, params.load_time);
    let (joint, transmission, constrained) = (&mut joint, &mut Transmission::default(), Vec::new());
    let soft = JointSoftness::new(params, IterationKind::RELAX, false);
    JointSolver { joint, body_pair, axes, rank_tolerance, constrained, params, soft, transmission, passive_mass: 0.0 }
        .solve_equality_rows(Vec3::ZERO, Vec3::ZERO);
}

/// `inverse_effective_mass` is `1/m_a + 1/m_b`, before any mass splitting.
pub(in crate::cpu) fn solve_joint(
    joint: &mut Joint,
    transmission: &mut Transmission,
    body_pair: &mut BodyPair,
    inverse_effective_mass: f32,
    is_split: bool,
    context: &Context,
) {
    let kind = context.iteration.kind;
    let (axes, rank_tolerance) = current_axes_of(joint, body_pair, context.bodies, context.params.substep);
    let (params, soft) = (context.params, JointSoftness::new(context.params, kind, is_split));
    let mass = inverse_effective_mass.recip() / params.substep_scale();
    let mut rows = JointSolver {
        joint,
        body_pair,
        axes,
        rank_tolerance,
        constrained: Vec::new(),
        params,
        soft,
        transmission,
        passive_mass: 0.0,
    };

    if kind == IterationKind::WARM_START {
        let kept = f32::from(params.warm_start != 0 || context.substep > 0);
        rows.joint.scale_impulses(kept);
        rows.transmission.scale_passive_impulses(kept);
        let last = rows.reproject_impulse();
        (rows.joint.impulse, rows.joint.moment_a, rows.joint.moment_b) = Default::default();
        rows.replace_joint_impulse(last);
    } else if rows.joint.status == JointStatus::BROKEN {
        // A broken joint takes its impulse back in the solve iteration, since warm starting has repeated it.
        rows.scale_impulses(f32::from(kind != IterationKind::SOLVE));
    } else {
        rows.solve(context.iteration, mass);
        // The load is final at the substep's end, or for a spring as soon as the bodies move.
        let is_last = context.iteration.flags.intersects(
            IterationFlags::ENDS_SUBSTEP | IterationFlags::THEN_MOVE.when(rows.joint.has(JointFlags::HAS_SPRING)),
        );
        if rows.joint.has(JointFlags::BREAKABLE) && rows.clamp_to_break_limit(context) && is_last {
            rows.joint.status = JointStatus::BROKEN;
        }
    }
    if context.iteration.flags.intersects(IterationFlags::ENDS_SUBSTEP) && velocities_are_bounded(body_pair) {
        request_inertia(joint, axes.angular_impulse(joint, transmission), params);
    }
}

impl JointAxes {
    /// The angular impulse about the anchor, projected onto the axes about which the joint can now exert one.
    pub fn angular_impulse(&self, joint: &Joint, transmission: &Transmission) -> Vec3 {
        let constrained = self.constrained_about
            * (self.constrained_about.transpose() * (joint.moment_b - self.lever_b.cross(joint.impulse)));
        constrained
            + self.free.about * (joint.drive_impulse + joint.limit_impulse)
            + self.swing.about * joint.cone_impulse
            + transmission.resistance(joint).0
    }
}

impl JointSolver<'_> {
    /// Projects the accumulated impulse onto the current rows. The bodies have moved since it was found, and the stale
    /// impulse would brake or drive a motion that is free.
    fn reproject_impulse(&self) -> [Vec3; 3] {
        let (axes, joint) = (&self.axes, &*self.joint);
        let constrained = axes.constrained_along * (axes.constrained_along.transpose() * joint.impulse);
        let impulse = constrained + axes.free.along * (joint.drive_impulse + joint.limit_impulse);
        let angular = axes.angular_impulse(joint, self.transmission);
        [impulse, axes.lever_a.cross(impulse) + angular, axes.lever_b.cross(impulse) + angular]
    }

    /// `λ ← (1 − s) λ`, for the equality rows alone. If they yielded to a drive's load too, and the drive not to
    /// theirs, a loop of loads could gain energy.
    fn apply_softness(&mut self) {
        let (axes, joint) = (&self.axes, &*self.joint);
        let free = joint.drive_impulse + joint.limit_impulse;
        let about =
            axes.free.about * free + axes.swing.about * joint.cone_impulse + self.transmission.resistance(joint).0;
        let driven = self.plain_row(axes.free.along * free, about);
        let constrained = self.body_pair.new_row(joint.impulse, joint.moment_a, joint.moment_b).less(&driven, 1.0);
        self.apply_joint_impulse(&constrained, -self.soft.softness);
    }

    fn scale_impulses(&mut self, share: f32) {
        let Joint { impulse, moment_a, moment_b, .. } = *self.joint;
        self.body_pair.apply_impulse(&self.body_pair.new_row(impulse, moment_a, moment_b), share - 1.0);
        self.joint.scale_impulses(share);
        self.transmission.scale_passive_impulses(share);
    }

    /// The cap on the linear bias. Softness lets the joint open at `K |λ| s / (1 − s)`, so a cap below that would let a
    /// loaded joint creep apart for ever.
    fn max_bias_speed(&self) -> f32 {
        let (row, softness) = (self.plain_row(unit_or(self.joint.impulse, Vec3::ZERO), Vec3::ZERO), self.soft.softness);
        let inverse_effective_mass = self.body_pair.coupling(&row, &row);
        self.params.max_push_speed
            + 2.0 * softness / (1.0 - softness) * inverse_effective_mass * magnitude(self.joint.impulse)
    }

    /// The bias b, which corrects the errors and keeps the anchors together on their curved paths.
    fn bias_velocity(&self) -> Motion {
        let (
            JointAxes { gap, angular_error, gap_acceleration, lever_a, lever_b, .. },
            Joint { impulse, moment_a, moment_b, .. },
        ) = (self.axes, *self.joint);
        let load = self.body_pair.new_row(impulse, moment_a, moment_b);
        let load_velocity = self.body_pair.effect_of(&load, lever_a, lever_b);
        let rate =
            |error: Vec3, load_velocity: Vec3| self.soft.correction_rate(error.length(), magnitude(load_velocity));
        Motion {
            linear: limited(-gap * rate(gap, load_velocity.linear), self.max_bias_speed())
                - gap_acceleration * (0.5 * self.params.substep),
            angular: -angular_error * rate(angular_error, load_velocity.angular),
        }
    }

    /// `mass` is the reduced mass of the two bodies, for a spring.
    fn solve(&mut self, iteration: Iteration, mass: f32) {
        let is_biased = iteration.kind == IterationKind::SOLVE;
        if is_biased {
            self.replace_joint_impulse(self.reproject_impulse());
        }
        let Motion { linear, angular } = if is_biased { self.bias_velocity() } else { Motion::default() };
        self.solve_equality_rows(linear, angular);
        if is_biased {
            self.apply_softness();
        }
        if self.joint.has(JointFlags::DRIVEN | JointFlags::LIMITED | JointFlags::HAS_CONE) {
            self.solve_drives(iteration, mass);
        }
    }

    /// Meanwhile `drive_impulse` has only the part of the motor or the spring.
    fn solve_drives(&mut self, iteration: Iteration, mass: f32) {
        let (JointAxes { free, swing, angular_error, .. }, joint_params) = (self.axes, self.joint.params);
        let (is_biased, is_ball) = (iteration.kind == IterationKind::SOLVE, self.joint.kind() == BALL);
        self.joint.drive_impulse -= self.transmission.resistance(self.joint).1;
        if is_biased {
            self.transmission.start_position = if is_ball { angular_error } else { Vec3::X * free.position };
        }
        match self.joint.has(JointFlags::PASSIVE) {
            true if is_ball => self.solve_ball_passive(),
            true => self.solve_passive(),
            false => {}
        }
        if self.joint.has(JointFlags::VELOCITY_MOTOR | JointFlags::POSITION_MOTOR) {
            self.joint.drive_impulse = self.solve_motor(iteration);
        } else if self.joint.has(JointFlags::PD_MOTOR) {
            self.joint.drive_impulse = self.solve_pd();
        }
        // A spring's force follows from where its substep began.
        if self.joint.has(JointFlags::HAS_SPRING) && is_biased {
            self.joint.drive_impulse = self.solve_spring(mass);
        }
        if self.joint.has(JointFlags::LIMITED) {
            let (before, range) = (self.joint.limit_impulse, [joint_params.low, joint_params.high]);
            let load = self.joint.drive_impulse + self.transmission.resistance(self.joint).1 + before;
            self.joint.limit_impulse = self.solve_limits(free, range, before, load);
        }
        if self.joint.has(JointFlags::HAS_CONE) {
            let before = self.joint.cone_impulse;
            self.joint.cone_impulse = self.solve_limits(swing, [-NO_LIMIT, joint_params.cone], before, before);
        }
        self.joint.drive_impulse += self.transmission.resistance(self.joint).1;
        if self.joint.has(JointFlags::PASSIVE) && iteration.flags.intersects(IterationFlags::ENDS_SUBSTEP) {
            self.transmission.rotor_speed = if is_ball { self.spin() } else { Vec3::X * self.drive_of(free).speed };
        }
    }

    /// Clamps the impulse to the break force and torque, and returns whether it reached either. Without the clamp, a
    /// weak joint would stop any body before it broke. The load is averaged over an undivided substep, so that the
    /// substep count does not decide what breaks.
    fn clamp_to_break_limit(&mut self, context: &Context) -> bool {
        let share = self.params.substep_scale();
        if (self.params.substeps_before_interval() + context.substep as f32 * share).fract() == 0.0 {
            (self.joint.impulse_sum, self.joint.angular_sum) = Default::default();
        }
        let Joint { impulse, impulse_sum, angular_sum, params: joint_params, .. } = *self.joint;
        let [impulse, angular] =
            [impulse, self.axes.angular_impulse(self.joint, self.transmission)].map(|own| own * share);
        // What this substep adds to the load, as a fraction of what is left below the break limit.
        let load = |own: Vec3, sum: Vec3, break_limit: f32| {
            let (max_impulse, so_far) = (break_limit * self.params.load_time, magnitude(sum));
            (magnitude(sum + own) - so_far) / (max_impulse - so_far).max((1.0 - BREAKING_LOAD) * max_impulse)
        };
        let load = load(impulse, impulse_sum, joint_params.break_force).max(load(
            angular,
            angular_sum,
            joint_params.break_torque,
        ));
        if load > 1.0 {
            self.scale_impulses(load.recip());
        }
        if context.iteration.flags.intersects(IterationFlags::ENDS_SUBSTEP) {
            self.joint.impulse_sum += impulse / load.max(1.0);
            self.joint.angular_sum += angular / load.max(1.0);
        }
        load > BREAKING_LOAD
    }
}
