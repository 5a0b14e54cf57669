//! A dynamic body, as the solver holds it for one collision pass.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use glam::{DVec3, Mat3, Quat, Vec3};

use super::integrate::{
    acceleration, begin_substep, has_anisotropic_inertia, integrate_pose, integrate_velocity, rotate_body,
    rotates_in_substeps,
};
use crate::constants::BodyFlags;
use crate::cpu::joints::raise_inertia;
use crate::cpu::locks::world_inverse_inertia;
use crate::cpu::maths::{Motion, rotation_by};
use crate::layout::{Body, ExternalForce, Params, SolverBody};

pub(in crate::cpu) struct Member {
    pub body: Body,
    /// Its linear and angular velocities are stale: `velocities` has the current ones.
    solver_body: SolverBody,
    /// The bits of the linear and angular velocities. No two constraints of a colour share a body, so threads never
    /// write the same one, and the atomics serve only to let them share the list.
    velocities: [AtomicU32; 6],
    /// The inverse inertia, in world axes.
    pub inertia: Mat3,
    /// The body's translation and rotation in the collision passes before this one.
    pub earlier: Motion,
    /// The count of its uncoloured joints and manifolds, and the Jacobi sums of their changes to its velocities.
    pub split_count: f32,
    sums: [DVec3; 2],
    /// The substep's velocities before any constraint acted.
    free: Motion,
    is_jointed: bool,
    /// A link is moved by its articulation, which solves these of the batch's static contacts.
    pub is_link: bool,
    pub static_contacts: Range<usize>,
    /// Whether the impact solver has run on its island in this collision pass.
    pub after_impacts: bool,
    pub island_size: u32,
    has_diverged: AtomicBool,
}

impl Member {
    pub fn new(body: Body, solver_body: SolverBody, is_jointed: bool) -> Self {
        let (velocities, split_count, sums, free, after_impacts, island_size, has_diverged) = Default::default();
        let (inertia, earlier) = (
            world_inverse_inertia(&body),
            Motion { linear: solver_body.delta_position, angular: solver_body.delta_rotation },
        );
        let member = Self {
            body,
            solver_body,
            velocities,
            inertia,
            earlier,
            split_count,
            sums,
            free,
            is_jointed,
            is_link: false,
            static_contacts: 0..0,
            after_impacts,
            island_size,
            has_diverged,
        };
        member.set_velocities(solver_body.velocity, solver_body.angular_velocity);
        member
    }

    #[inline]
    pub fn solver_body(&self) -> SolverBody {
        let at = |place: usize| f32::from_bits(self.velocities[place].load(Relaxed));
        SolverBody {
            velocity: Vec3::new(at(0), at(1), at(2)),
            angular_velocity: Vec3::new(at(3), at(4), at(5)),
            ..self.solver_body
        }
    }

    #[inline]
    pub fn set_velocities(&self, velocity: Vec3, angular_velocity: Vec3) {
        let words: [u32; 6] = bytemuck::cast([velocity, angular_velocity]);
        self.velocities.iter().zip(words).for_each(|(shared, word)| shared.store(word, Relaxed));
    }

    pub fn velocities(&self) -> Motion {
        let SolverBody { velocity, angular_velocity, .. } = self.solver_body();
        Motion { linear: velocity, angular: angular_velocity }
    }

    pub fn shift(&mut self, travel: Vec3, turn: Vec3) {
        self.solver_body.delta_position += travel;
        self.solver_body.delta_rotation += turn;
    }

    pub fn set_travel(&mut self, travel: Vec3) {
        self.solver_body.delta_position = travel;
    }

    pub fn set_rotation(&mut self, rotation: Quat) {
        self.body.rotation = rotation;
        self.inertia = world_inverse_inertia(&self.body);
    }

    /// Moves a link at its velocities. Its inertia stays that of its articulation's factorisation.
    pub fn move_along_tangent(&mut self, time: f32) {
        let Motion { linear, angular } = self.velocities();
        self.shift(linear * time, angular * time);
        rotate_body(&mut self.body, angular * time);
    }

    /// Takes back this share of the motion so far, and with `turns_back` of the rotation too.
    pub fn take_back(&mut self, share: f32, turns_back: bool) {
        let SolverBody { delta_position, delta_rotation, .. } = self.solver_body;
        self.shift(delta_position * -share, delta_rotation * -share);
        if turns_back {
            rotate_body(&mut self.body, delta_rotation * -share);
        }
    }

    /// Applies the rotation by which its impacts have shifted the body. If the moments differ, the angular velocity
    /// turns too, which keeps the energy.
    pub fn end_impacts(&mut self) {
        self.after_impacts = true;
        self.update(|Self { body, solver_body, inertia, earlier, is_jointed, .. }| {
            let turn = solver_body.delta_rotation - earlier.angular;
            if turn != Vec3::ZERO && rotates_in_substeps(body, solver_body, *is_jointed) {
                rotate_body(body, turn);
                if has_anisotropic_inertia(solver_body) && !body.is(BodyFlags::ROTATION_LOCKS) {
                    solver_body.angular_velocity = rotation_by(turn) * solver_body.angular_velocity;
                }
                *inertia = world_inverse_inertia(body);
            }
        });
    }

    pub fn mark_diverged(&self) {
        self.has_diverged.store(true, Relaxed);
    }

    pub fn final_body(&self) -> Body {
        Body { flags: self.body.flags | BodyFlags::HAS_DIVERGED.when(self.has_diverged.load(Relaxed)), ..self.body }
    }

    /// Takes the velocities that one uncoloured constraint has solved for, and adds `Δv / split_count` to the sums.
    pub fn add_to_jacobi_sums(&mut self, velocity: Vec3, angular_velocity: Vec3) {
        let now = self.solver_body();
        self.sums[0] += ((velocity - now.velocity) / self.split_count).as_dvec3();
        self.sums[1] += ((angular_velocity - now.angular_velocity) / self.split_count).as_dvec3();
    }

    pub fn apply_jacobi_sums(&mut self) {
        if self.split_count > 0.0 {
            let (now, [velocity, angular_velocity]) = (self.solver_body(), std::mem::take(&mut self.sums));
            self.set_velocities(now.velocity + velocity.as_vec3(), now.angular_velocity + angular_velocity.as_vec3());
        }
    }

    pub fn integrate_velocity(
        &mut self,
        repeats_last_substep: bool,
        external_forces: &BTreeMap<u32, ExternalForce>,
        params: &Params,
    ) {
        self.update(|Self { body, solver_body, inertia, free, .. }| {
            let external_acceleration = acceleration(body, solver_body, inertia, external_forces);
            if repeats_last_substep {
                begin_substep(body, solver_body, free, external_acceleration, params);
            } else {
                *free = integrate_velocity(body, solver_body, external_acceleration, params);
            }
        });
    }

    pub fn integrate_pose(&mut self, params: &Params) {
        self.update(|Self { body, solver_body, inertia, free, is_jointed, .. }| {
            integrate_pose(body, solver_body, inertia, free, *is_jointed, params)
        });
    }

    pub fn raise_inertia(&mut self, least: f32) {
        self.update(|Self { body, solver_body, inertia, free, .. }| {
            raise_inertia(body, solver_body, inertia, free, least)
        });
    }

    /// Lets `work` see and change the velocities in `solver_body`.
    fn update(&mut self, work: impl FnOnce(&mut Self)) {
        self.solver_body = self.solver_body();
        work(self);
        self.set_velocities(self.solver_body.velocity, self.solver_body.angular_velocity);
    }
}
