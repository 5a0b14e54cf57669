//! A manifold's part in a round: compression, and a rebound by Poisson's hypothesis. The CPU reference of
//! `shaders/solver/impacts/contact.wgsl`.

use glam::{Vec2, Vec3};

use crate::constants::{IMPACT_CONVERGENCE, IMPACT_POINT_ITERATIONS};
use crate::cpu::constraint::{BodyPair, ContactBodies};
use crate::cpu::maths::magnitude;
use crate::cpu::solver::friction::{solve_sliding, solve_twist};
use crate::layout::Contact;

/// The impulses of a manifold's impacts in one collision pass. None of them is kept for warm starting.
#[derive(Clone, Copy, Default)]
pub(in crate::cpu::solver) struct Impact {
    pub impulses: [f32; 4],
    pub friction: Vec3,
    pub twist: f32,
    /// The impulse of compression in this round, for each point that takes part.
    pub(super) in_round: [Option<f32>; 4],
}

impl Impact {
    /// Gives each point its rebound, after which the round has only friction left to solve.
    pub(super) fn rebound(&mut self, contact: &Contact, body_pair: &mut BodyPair) {
        let restitution = contact.material.restitution_or_damping;
        for (k, point) in contact.points().iter().enumerate() {
            let impulse = self.in_round[k].take().unwrap_or(0.0);
            let row = body_pair.row_at(contact.normal, point.anchor, contact.offset);
            body_pair.apply_impulse(&row, restitution * impulse);
            self.impulses[k] += (1.0 + restitution) * impulse;
        }
    }

    /// Solves the normal rows that take part, and friction. Returns whether the phase needs another sweep: a manifold
    /// that shares its bodies with no other is exact in one. `surface_velocity` is that of a relative to b.
    pub(super) fn solve(
        &mut self,
        contact: &Contact,
        body_pair: &mut BodyPair,
        target_speed: f32,
        surface_velocity: Vec3,
        is_shared: bool,
    ) -> bool {
        let BodyPair { a, b } = &*body_pair;
        let momentum = (a.velocity.length() + b.velocity.length()) / (a.inverse_mass + b.inverse_mass);
        for iteration in 0..IMPACT_POINT_ITERATIONS {
            let (mut change, mut sums) = (0.0, Vec2::ZERO);
            for (k, point) in contact.points().iter().enumerate() {
                if let Some(impulse) = &mut self.in_round[k] {
                    let row = body_pair.row_at(contact.normal, point.anchor, contact.offset);
                    let before = *impulse;
                    *impulse = body_pair.impulse_for(&row, target_speed, before).max(0.0);
                    body_pair.apply_impulse(&row, *impulse - before);
                    change += (*impulse - before).abs();
                }
                let so_far = self.impulses[k] + self.in_round[k].unwrap_or(0.0);
                sums += so_far * Vec2::new(1.0, point.anchor.distance(contact.centre));
            }
            if contact.friction > 0.0 {
                let (limits, before) = (contact.friction * sums, self.friction);
                if contact.count > 1 {
                    self.twist = solve_twist(contact.normal, body_pair, self.twist, limits.y);
                }
                self.friction = solve_sliding(contact, contact.offset, body_pair, surface_velocity, before, limits.x);
                change += magnitude(self.friction - before);
            }
            if change <= IMPACT_CONVERGENCE * (sums.x + momentum) {
                return is_shared && iteration > 0;
            }
        }
        true
    }
}
