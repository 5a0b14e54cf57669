//! The iterations of one collision pass. An iteration solves each colour of joints and then of manifolds by
//! Gauss-Seidel, then the uncoloured constraints by mass-splitting Jacobi, then each body's static contacts. The CPU
//! reference of `shaders/solver/iteration.wgsl` and `shaders/constraint/jacobi.wgsl`.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use glam::{Mat3, Vec3, Vec3A};
use rayon::prelude::*;

use super::batch::{Batch, Constraint, JointTransmission, Rows};
use super::contact::{clear_impulses, solve_manifold};
use super::impacts::{Impact, ImpactSolver};
use super::member::Member;
use crate::constants::{IterationFlags, JointFlags, WARM_START_INTERVAL};
use crate::cpu::articulations::Articulation;
use crate::cpu::constraint::{BodyPair, ConstraintBody, Context, diverged_end, velocities_are_bounded};
use crate::cpu::force_sensors::WallImpulseAccumulator;
use crate::cpu::joints::solve_joint;
use crate::cpu::parallel::each_mut;
use crate::cpu::prescribed_motion::add_deviation;
use crate::cpu::substeps::ImpactPlans;
use crate::layout::{Body, Contact, Iteration, LinkPlace, Params, Schedule, State, Transmission};

/// What all the batches of a collision pass share.
pub(super) struct Pass<'a> {
    pub state: &'a State,
    pub plans: &'a ImpactPlans<'a>,
    /// The parameters for these islands' division of the step.
    pub params: &'a Params,
    pub schedule: &'a Schedule,
    pub substeps: Range<u32>,
    /// `None` if there is no wall force sensor.
    pub wall_impulses: Option<Mutex<WallImpulseAccumulator<'a>>>,
}

/// How far a batch has come.
#[derive(Clone, Copy)]
pub(super) struct Progress {
    pub substep: u32,
    /// The count of substeps for which the bodies' poses have been integrated.
    substeps_moved: u32,
}

impl Pass<'_> {
    /// `trees` are the group's.
    pub fn run(&self, batch: &mut Batch, trees: &[&[LinkPlace]]) {
        let impacts = if self.state.features.bounces { self.solve_impacts(batch) } else { Vec::new() };
        let mut trees = self.trees_of(batch, trees);
        let mut progress = Progress { substep: self.substeps.start, substeps_moved: self.substeps.start };
        for substep in self.substeps.clone() {
            progress.substep = substep;
            let starts_afresh = substep == self.substeps.start || substep % WARM_START_INTERVAL == 0;
            each_mut(&mut batch.members)
                .filter(|body| !body.is_link)
                .for_each(|body| body.integrate_velocity(!starts_afresh, &self.state.external_forces, self.params));
            if starts_afresh {
                self.iteration(batch, Schedule::WARM_START, progress);
                self.solve_link_contacts(&mut trees, batch, Schedule::WARM_START, progress);
            }
            for own in &mut trees.all {
                own.begin_substep(&batch.members, starts_afresh, substep + 1 == self.substeps.end);
            }
            for &iteration in &self.schedule.substep {
                self.iteration(batch, iteration, progress);
                trees.all.iter_mut().for_each(|own| own.share_impulses(&batch.members));
                self.solve_link_contacts(&mut trees, batch, iteration, progress);
                trees.all.iter_mut().for_each(|own| own.end_iteration(&mut batch.members, iteration));
                if iteration.flags.intersects(IterationFlags::THEN_MOVE) {
                    each_mut(&mut batch.members)
                        .filter(|body| !body.is_link)
                        .for_each(|body| body.integrate_pose(self.params));
                    progress.substeps_moved += 1;
                }
            }
            self.accumulate_wall_impulses(batch);
            raise_inertias(batch);
            for own in &mut trees.all {
                own.end_substep(&mut batch.members, (substep + 1) % WARM_START_INTERVAL == 0);
            }
        }
        batch.articulated_joints.extend(trees.all.into_iter().flat_map(Articulation::into_joints));
        for (place, impact) in impacts {
            if let Rows::Manifold(contact) = &mut batch.constraints[place].rows {
                contact.total_impulse += impact.impulses.iter().sum::<f32>();
            }
        }
    }

    /// Runs the impact solver, and adds its impulses to the wall force sensors.
    fn solve_impacts(&self, batch: &mut Batch) -> Vec<(usize, Impact)> {
        let Self { state, plans, params, .. } = *self;
        let impacts = ImpactSolver { state, plans, params, substeps: self.substeps.clone() }.solve(batch);
        let Some(wall_impulses) = &self.wall_impulses else { return impacts };
        let mut wall_impulses = wall_impulses.lock().unwrap_or_else(PoisonError::into_inner);
        for (place, Impact { impulses, friction, twist, .. }) in &impacts {
            if let Rows::Manifold(contact) = batch.constraints[*place].rows {
                let mut struck =
                    Contact { friction_impulse: *friction, twist_impulse: *twist, rolling_load: Vec3::ZERO, ..contact };
                struck.points.iter_mut().zip(impulses).for_each(|(point, impulse)| point.impulse = *impulse);
                wall_impulses.accumulate_substep(&struck, &state.bodies, 1.0);
            }
        }
        impacts
    }

    /// Adds the impulses of the substep to the wall force sensors.
    fn accumulate_wall_impulses(&self, batch: &Batch) {
        let Some(wall_impulses) = &self.wall_impulses else { return };
        let mut wall_impulses = wall_impulses.lock().unwrap_or_else(PoisonError::into_inner);
        for constraint in &batch.constraints[batch.self_contacts.end..] {
            if let Rows::Manifold(contact) = &constraint.rows {
                wall_impulses.accumulate_substep(contact, &self.state.bodies, self.params.substep_scale());
            }
        }
    }

    fn iteration(
        &self,
        Batch { members, constraints, colours, uncoloured, self_contacts, .. }: &mut Batch,
        iteration: Iteration,
        at: Progress,
    ) {
        let gauss_seidel = |constraint: &mut Constraint, members: &[Member]| {
            let Some(BodyPair { a, b }) = self.solve(constraint, members, false, iteration, at) else { return };
            for (place, side) in constraint.members.into_iter().zip([a, b]) {
                place.into_iter().for_each(|place| {
                    members[place].set_velocities(side.velocity.into(), side.angular_velocity.into())
                });
            }
        };
        for colour in colours {
            each_mut(&mut constraints[colour.clone()]).for_each(|constraint| {
                gauss_seidel(constraint, members);
                if constraint.transmission.is_some() {
                    for (place, change) in self.solve_gear(constraint, members, false, iteration, at) {
                        let now = members[place].velocities();
                        members[place].set_velocities(now.linear + change.linear, now.angular + change.angular);
                    }
                }
            });
        }

        let split = &mut constraints[uncoloured.clone()];
        let results: Vec<_> =
            each_mut(split).map(|constraint| self.solve(constraint, members, true, iteration, at)).collect();
        for (constraint, BodyPair { a, b }) in
            split.iter().zip(results).filter_map(|(own, body_pair)| Some((own, body_pair?)))
        {
            for (place, side) in constraint.members.into_iter().zip([a, b]) {
                place.into_iter().for_each(|place| {
                    members[place].add_to_jacobi_sums(side.velocity.into(), side.angular_velocity.into())
                });
            }
        }
        for constraint in split.iter_mut().filter(|constraint| constraint.transmission.is_some()) {
            for (place, change) in self.solve_gear(constraint, members, true, iteration, at) {
                let now = members[place].velocities();
                members[place].add_to_jacobi_sums(now.linear + change.linear, now.angular + change.angular);
            }
        }
        split
            .iter()
            .flat_map(|constraint| constraint.members.into_iter().flatten().chain(constraint.gear_members()))
            .for_each(|place| members[place].apply_jacobi_sums());

        let static_contacts =
            constraints[self_contacts.end..].chunk_by_mut(|one, other| one.bodies[0] == other.bodies[0]);
        each_mut(&mut Vec::from_iter(static_contacts))
            .filter(|own| !own[0].members[0].is_some_and(|place| members[place].is_link))
            .for_each(|own| own.iter_mut().for_each(|constraint| gauss_seidel(constraint, members)));
    }

    /// A joint sees the motion since the step began, and a manifold the motion since it was built.
    #[inline(always)]
    pub(super) fn constraint_body(
        &self,
        (id, member): (usize, Option<&Member>),
        is_joint: bool,
        is_split: bool,
        at: Progress,
    ) -> ConstraintBody {
        let Some(member) = member else {
            let mut side = ConstraintBody::new(&self.state.bodies[id], &self.state.solver_bodies[id], Mat3::ZERO, 1.0);
            let time =
                (at.substeps_moved - if is_joint { 0 } else { self.substeps.start }) as f32 * self.params.substep;
            (side.delta_position, side.delta_rotation) = (side.velocity * time, side.angular_velocity * time);
            if let Some(deviation) = self.state.deviations.get(&(id as u32)) {
                add_deviation(&mut side, deviation, [at.substep, at.substeps_moved], self.params);
            }
            return side;
        };
        let split_count = if is_split { member.split_count } else { 1.0 };
        let mut side = ConstraintBody::new(
            &member.body,
            &member.solver_body(),
            member.inertia,
            split_count * self.params.substep_scale(),
        );
        if !is_joint {
            side.delta_position -= Vec3A::from(member.earlier.linear);
            side.delta_rotation -= Vec3A::from(member.earlier.angular);
        }
        side
    }

    /// `owner` is the first of the bodies, if that is dynamic.
    #[inline(always)]
    pub(super) fn context<'a>(
        &'a self,
        bodies: [&'a Body; 2],
        owner: Option<&Member>,
        iteration: Iteration,
        at: Progress,
    ) -> Context<'a> {
        Context {
            iteration,
            relaxed: self.params.relax_iterations > 0,
            after_impacts: owner.is_some_and(|member| member.after_impacts),
            island_size: owner.map_or(1, |member| member.island_size),
            substep: at.substep,
            params: self.params,
            bodies,
            surface_velocities: &self.state.surface_velocities,
        }
    }

    /// Returns the two bodies with their new velocities, or `None` if the solve diverged or the joint is articulated.
    #[inline(always)]
    fn solve(
        &self,
        own: &mut Constraint,
        members: &[Member],
        is_split: bool,
        iteration: Iteration,
        at: Progress,
    ) -> Option<BodyPair> {
        if matches!(&own.rows, Rows::Joint(joint) if joint.has(JointFlags::ARTICULATED)) {
            return None;
        }
        let member = |end: usize| own.members[end].map(|place| &members[place]);
        let (ids, ends, is_joint) = (own.bodies, [member(0), member(1)], matches!(own.rows, Rows::Joint(_)));
        let mut body_pair = BodyPair {
            a: self.constraint_body((ids[0], ends[0]), is_joint, is_split, at),
            b: self.constraint_body((ids[1], ends[1]), is_joint, is_split, at),
        };
        let body = |end: usize| ends[end].map_or(&self.state.bodies[ids[end]], |member| &member.body);
        let solver_body =
            |end: usize| ends[end].map_or_else(|| self.state.solver_bodies[ids[end]], Member::solver_body);
        let context = self.context([body(0), body(1)], ends[0], iteration, at);
        match &mut own.rows {
            Rows::Manifold(contact) => solve_manifold(contact, &mut body_pair, &context),
            Rows::Joint(joint) => solve_joint(
                joint,
                own.transmission.as_mut().map_or(&mut Transmission::default(), |own| &mut own.record),
                &mut body_pair,
                solver_body(0).inverse_mass + solver_body(1).inverse_mass,
                is_split,
                &context,
            ),
        }
        if velocities_are_bounded(&body_pair) {
            return Some(body_pair);
        }
        match &mut own.rows {
            Rows::Manifold(contact) => clear_impulses(contact),
            Rows::Joint(joint) => joint.clear_impulses(),
        }
        if let Some(JointTransmission { record, .. }) = own.transmission.as_deref_mut() {
            (record.passive_impulse, record.friction_impulse, record.rotor_speed) = Default::default();
        }
        // A kinematic body has no member to mark. The end of the step finds its divergence anyway.
        ends[diverged_end(&[solver_body(0), solver_body(1)])].into_iter().for_each(Member::mark_diverged);
        None
    }
}

fn raise_inertias(Batch { members, constraints, joints, .. }: &mut Batch) {
    for constraint in joints.iter().map(|&place| &constraints[place]) {
        let Rows::Joint(joint) = &constraint.rows else { continue };
        for (place, least) in constraint.members.into_iter().zip(joint.min_inertias()) {
            place
                .filter(|&place| !members[place].is_link)
                .into_iter()
                .for_each(|place| members[place].raise_inertia(least));
        }
    }
}
