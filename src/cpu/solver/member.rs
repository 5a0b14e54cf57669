//! A dynamic body, as the solver holds it for one collision pass.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use glam::{DVec3, Mat3, Vec3};

use super::integrate::{accelerate, acceleration, begin_substep, integrate_pose};
use crate::OVERFLOWED;
use crate::cpu::joints::raise_inertia;
use crate::cpu::locks::world_inverse_inertia;
use crate::cpu::maths::Motion;
use crate::layout::{Body, Mover, Params, Push};

pub(super) struct Member {
    pub body: Body,
    /// But for its velocity and its spin.
    mover: Mover,
    /// The bits of those two. No two constraints of a colour share a body, so threads never write the same one, and the
    /// atomics serve only to let them share the list.
    velocities: [AtomicU32; 6],
    /// Inverted, in world axes.
    pub inertia: Mat3,
    /// Its travel and its turn in the passes before this one.
    pub earlier: Motion,
    /// How many uncoloured joints and manifolds it has, and the changes of velocity and spin that they ask for.
    pub shares: f32,
    sums: [DVec3; 2],
    /// The substep's velocities before any contact acted.
    free: Motion,
    is_jointed: bool,
    has_overflowed: AtomicBool,
}

impl Member {
    pub fn new(body: Body, mover: Mover, is_jointed: bool) -> Self {
        let (velocities, shares, sums, free, has_overflowed) = Default::default();
        let (inertia, earlier) = (world_inverse_inertia(&body), Motion { linear: mover.travel, angular: mover.turn });
        let member = Self { body, mover, velocities, inertia, earlier, shares, sums, free, is_jointed, has_overflowed };
        member.set_velocities(mover.velocity, mover.spin);
        member
    }

    #[inline]
    pub fn mover(&self) -> Mover {
        let at = |place: usize| f32::from_bits(self.velocities[place].load(Relaxed));
        Mover { velocity: Vec3::new(at(0), at(1), at(2)), spin: Vec3::new(at(3), at(4), at(5)), ..self.mover }
    }

    #[inline]
    pub fn set_velocities(&self, velocity: Vec3, spin: Vec3) {
        let words: [u32; 6] = bytemuck::cast([velocity, spin]);
        self.velocities.iter().zip(words).for_each(|(shared, word)| shared.store(word, Relaxed));
    }

    pub fn blame(&self) {
        self.has_overflowed.store(true, Relaxed);
    }

    pub fn final_body(&self) -> Body {
        Body { flags: self.body.flags | if self.has_overflowed.load(Relaxed) { OVERFLOWED } else { 0 }, ..self.body }
    }

    /// The velocities that one uncoloured constraint would leave it.
    pub fn submit_share(&mut self, velocity: Vec3, spin: Vec3) {
        let now = self.mover();
        self.sums[0] += ((velocity - now.velocity) / self.shares).as_dvec3();
        self.sums[1] += ((spin - now.spin) / self.shares).as_dvec3();
    }

    pub fn take_shares(&mut self) {
        if self.shares > 0.0 {
            let (now, [velocity, spin]) = (self.mover(), std::mem::take(&mut self.sums));
            self.set_velocities(now.velocity + velocity.as_vec3(), now.spin + spin.as_vec3());
        }
    }

    pub fn accelerate(&mut self, repeats_last_substep: bool, pushes: &BTreeMap<u32, Push>, params: &Params) {
        self.update(|Self { body, mover, inertia, free, .. }| {
            let pushed = acceleration(body, mover, inertia, pushes);
            if repeats_last_substep {
                begin_substep(body, mover, free, pushed, params);
            } else {
                *free = accelerate(body, mover, pushed, params);
            }
        });
    }

    pub fn integrate_pose(&mut self, params: &Params) {
        self.update(|Self { body, mover, inertia, free, is_jointed, .. }| {
            integrate_pose(body, mover, inertia, free, *is_jointed, params)
        });
    }

    pub fn raise_inertia(&mut self, least: f32) {
        self.update(|Self { body, mover, inertia, free, .. }| raise_inertia(body, mover, inertia, free, least));
    }

    /// Lets `work` see and change the velocities in `mover`.
    fn update(&mut self, work: impl FnOnce(&mut Self)) {
        self.mover = self.mover();
        work(self);
        self.set_velocities(self.mover.velocity, self.mover.spin);
    }
}
