//! An articulation's part in a substep. The CPU reference of `shaders/articulations/substep.wgsl`.

use glam::Vec3A;

use super::dynamics::Laws;
use super::{Articulation, Link, Spatial};
use crate::constants::{BodyFlags, GIVING_ROUNDS, IterationFlags, IterationKind, MAX_ACTIVE_SET_ROUNDS};
use crate::cpu::solver::Member;
use crate::layout::Iteration;

impl Articulation<'_> {
    /// Begins a collision pass. Whatever edits and impacts have done to single links is shared with the others.
    pub fn begin_pass(&mut self, members: &mut [Member]) {
        self.place_links(members);
        self.write_travel(members);
        if self.absorb(members) {
            self.factor(Laws::Armatures);
            self.propagate();
            self.write_velocities(members);
            self.links.iter_mut().for_each(|link| link.repeated = Spatial::default());
        }
    }

    /// Turns what others have done to the links' velocities into pending impulses. Returns whether there were any.
    fn absorb(&mut self, members: &[Member]) -> bool {
        let mut has_any = false;
        for link in &mut self.links {
            let Some(now) = link.member.map(|member| members[member].velocities()) else { continue };
            let change = Spatial::new(now.angular, now.linear) - link.velocity;
            has_any |= change != Spatial::default();
            link.add_constraint_impulse(link.momentum_of(change));
        }
        has_any
    }

    /// The impulse of gravity, external forces and damping, as `integrate_velocity` would give it.
    fn free_impulse_on(&self, link: &Link, member: &Member) -> Spatial {
        let (body, h) = (&member.body, self.params.substep);
        let mut load = Spatial::new(Vec3A::ZERO, self.params.gravity * (body.gravity_scale * link.mass));
        if let Some(external) = self.state.external_forces.get(&body.id).filter(|_| body.is(BodyFlags::HAS_FORCE)) {
            load += Spatial::new(external.torque, external.force);
        }
        let momentum = link.momentum_of(link.velocity);
        let damped =
            |load: Vec3A, momentum: Vec3A, damping: f32| (load - momentum * damping) * (h / (1.0 + h * damping));
        Spatial::new(
            damped(load.angular, momentum.angular, body.angular_damping),
            damped(load.linear, momentum.linear, body.linear_damping),
        )
    }

    /// Follows any warm start. It applies the forces, and searches for the regime of each joint.
    pub fn begin_substep(&mut self, members: &[Member], is_warm_started: bool, is_last: bool) {
        if is_warm_started {
            self.absorb(members);
        }
        (self.is_last_substep, self.start_spin) = (is_last, self.links[0].velocity.angular);
        for index in 0..self.links.len() {
            let link = &self.links[index];
            let free = link.member.map(|member| self.free_impulse_on(link, &members[member])).unwrap_or_default();
            let link = &mut self.links[index];
            (link.pending, link.start_speed, link.reaction) = (link.repeated + free, link.speed, Spatial::default());
        }
        self.add_bias(false, self.substeps_moved == 0);
        self.factor(Laws::Guessed);
        self.propagate();
        self.settle_regimes(GIVING_ROUNDS);
        self.write_velocities(members);
        self.find_responses();
        self.add_bias(true, self.substeps_moved == 0);
    }

    /// Solves again while any joint leaves its regime. After `giving_rounds`, joints may only stiffen.
    fn settle_regimes(&mut self, giving_rounds: u32) {
        for round in 1..MAX_ACTIVE_SET_ROUNDS {
            let update =
                |has_any: bool, link: &mut Link| link.update_regime(round <= giving_rounds, self.params) | has_any;
            if !self.links[1..].iter_mut().fold(false, update) {
                break;
            }
            self.factor(Laws::Renewed);
            self.propagate();
        }
    }

    /// Follows the constraints that treat links as free bodies.
    pub fn share_impulses(&mut self, members: &[Member]) {
        if self.absorb(members) {
            self.propagate();
            self.write_velocities(members);
        }
    }

    /// Follows the static contacts.
    pub fn end_iteration(&mut self, members: &mut [Member], iteration: Iteration) {
        if iteration.kind == IterationKind::RELAX {
            self.links[1..].iter_mut().for_each(Link::relax_limit);
        }
        self.propagate();
        if iteration.kind == IterationKind::SOLVE {
            self.settle_regimes(0);
        }
        self.write_velocities(members);
        if iteration.flags.intersects(IterationFlags::THEN_MOVE) {
            if self.links[0].split_count > 0 && !iteration.flags.intersects(IterationFlags::ENDS_SUBSTEP) {
                self.add_bias(true, self.substeps_moved == 0);
            }
            self.advance(members);
        }
    }

    /// Ends an interval with the half of the bias that brings the velocities up to the time of the poses.
    fn synchronise(&mut self) {
        self.is_last_substep = false;
        self.add_bias(false, true);
        self.factor(Laws::Kept);
        self.propagate();
        self.links.iter_mut().for_each(|link| link.transmission.rotor_speed.x = link.speed);
    }

    /// `is_warm_start_next` says whether the constraints will give their impulses afresh.
    pub fn end_substep(&mut self, members: &mut [Member], is_warm_start_next: bool) {
        if self.is_last_substep {
            self.links[1..].iter_mut().for_each(|link| link.record_joint(self.params));
        }
        self.place_links(members);
        if self.is_last_substep {
            self.write_travel(members);
        }
        if self.substeps_moved == self.params.substeps {
            self.synchronise();
            self.write_velocities(members);
            self.place_links(members);
        }
        self.write_velocities(members);
        if is_warm_start_next {
            self.links.iter_mut().for_each(|link| link.repeated = Spatial::default());
        }
    }
}
