//! Passes an impact through touching bodies in rounds of reflection. The CPU reference of
//! `shaders/solver/impacts/rounds.wgsl`, whose phases are plain loops here.

use std::ops::Range;

use glam::{DVec3, Mat3, Vec2, Vec3, Vec3A};
use rayon::prelude::*;

use super::contact::Impact;
use super::time::{Approach, Hit};
use crate::constants::{
    BodyFlags, FRICTION_SWEEP_WORK, IMPACT_CONVERGENCE, JointFlags, MAX_FRICTION_SWEEPS, MIN_FRICTION_SWEEPS,
    TIE_TOLERANCE,
};
use crate::cpu::constraint::{BodyPair, ConstraintBody, velocities_are_bounded};
use crate::cpu::joints::project_velocities;
use crate::cpu::materials::surface_velocity_of;
use crate::cpu::maths::Motion;
use crate::cpu::parallel::each;
use crate::cpu::solver::batch::{Batch, Constraint, Rows};
use crate::cpu::solver::member::Member;
use crate::cpu::substeps::{ImpactPlans, restitution_threshold_of};
use crate::layout::{Body, Contact, Joint, Params, State, impact_sweeps_for};

/// What all the islands of a collision pass share.
pub(in crate::cpu::solver) struct ImpactSolver<'a> {
    pub state: &'a State,
    pub plans: &'a ImpactPlans<'a>,
    /// The parameters for these islands' division of the step, and the substeps of the pass.
    pub params: &'a Params,
    pub substeps: Range<u32>,
}

/// A body's part in the rounds.
#[derive(Clone, Copy, Default)]
struct RoundState {
    /// The time of its last hit.
    clock: f32,
    /// In this round: the priority of its first hit, the highest restitution of those that tie with it, and the
    /// constraints among which its mass is split.
    priority: f32,
    restitution: f32,
    split_count: u32,
    /// Its velocities before the round, and the Jacobi sums of an iteration.
    before: Motion,
    sums: [DVec3; 2],
}

struct Manifold<'a> {
    /// Its place in the batch.
    place: usize,
    constraint: &'a Constraint,
    contact: &'a Contact,
    impact: Impact,
    /// Whether the last search found a hit.
    has_hit: bool,
}

/// A manifold that takes part in a round, with what stays the same in all its sweeps.
struct Selected {
    index: usize,
    target_speed: f32,
    surface_velocity: Vec3,
    is_shared: bool,
}

/// Whether a sweep has left any constraint with more to do, and any manifold that has no friction.
struct Unsettled {
    any: bool,
    frictionless: bool,
}

struct IslandJoint<'a> {
    constraint: &'a Constraint,
    joint: &'a Joint,
    is_split: bool,
}

struct Island<'a> {
    solver: &'a ImpactSolver<'a>,
    /// The bodies, and the place of the first in the batch.
    members: &'a mut [Member],
    first: usize,
    states: Vec<RoundState>,
    /// The bodies that take part in the round.
    active: Vec<usize>,
    manifolds: Vec<Manifold<'a>>,
    /// In solve order. A joint that can break is left to the substeps, since only they measure its load.
    joints: Vec<IslandJoint<'a>>,
    has_joint: bool,
    rounds: u32,
}

impl ImpactSolver<'_> {
    /// Returns the impacts, each with its manifold's place in the batch.
    pub fn solve(&self, batch: &mut Batch) -> Vec<(usize, Impact)> {
        let Batch { members, constraints, uncoloured, .. } = batch;
        let (mut islands, mut island_of) = (Vec::new(), Vec::new());
        for members in members.chunk_by_mut(|one, other| one.body.island == other.body.island) {
            let (label, size, first) = (members[0].body.island, members.len(), island_of.len());
            let rounds = self.plans.rounds(label, size as u32, members[0].body.division());
            island_of.resize(first + size, (rounds > 0).then_some(islands.len()));
            if rounds > 0 {
                islands.push(Island {
                    solver: self,
                    members,
                    first,
                    states: vec![RoundState { clock: -self.params.dt, ..RoundState::default() }; size],
                    active: Vec::new(),
                    manifolds: Vec::new(),
                    joints: Vec::new(),
                    has_joint: self.plans.has_joint(label),
                    rounds,
                });
            }
        }
        for (place, constraint) in constraints.iter().enumerate() {
            let Some(island) = constraint.members.iter().flatten().find_map(|&member| island_of[member]) else {
                continue;
            };
            match &constraint.rows {
                Rows::Manifold(contact) => {
                    let manifold = Manifold { place, constraint, contact, impact: Impact::default(), has_hit: true };
                    islands[island].manifolds.push(manifold)
                }
                Rows::Joint(joint) if joint.has(JointFlags::BREAKABLE | JointFlags::SHARES_BODIES) => {}
                Rows::Joint(joint) => islands[island].joints.push(IslandJoint {
                    constraint,
                    joint,
                    is_split: uncoloured.contains(&place),
                }),
            }
        }
        islands.iter_mut().for_each(Island::solve);
        let manifolds = islands.iter().flat_map(|island| &island.manifolds);
        manifolds.filter(|own| own.impact.impulses != [0.0; 4]).map(|own| (own.place, own.impact)).collect()
    }
}

impl Island<'_> {
    fn solve(&mut self) {
        let most_sweeps = impact_sweeps_for(self.rounds);
        let rounded_size = self.members.len().next_power_of_two() as u32;
        let with_friction = (FRICTION_SWEEP_WORK / rounded_size).clamp(MIN_FRICTION_SWEEPS, MAX_FRICTION_SWEEPS);
        for _ in 0..self.rounds {
            let selected = self.select(self.find_hits());
            if selected.is_empty() {
                break;
            }
            self.sweep_until_settled(&selected, most_sweeps, with_friction);
            if self.sweep(&selected, true).any {
                self.sweep_until_settled(&selected, most_sweeps / 4, with_friction / 4);
            }
            self.end_round();
        }
        self.members.iter_mut().for_each(Member::end_impacts);
    }

    /// The indices in `members` of a constraint's dynamic bodies.
    fn ends_of(&self, constraint: &Constraint) -> [Option<usize>; 2] {
        constraint.members.map(|place| Some(place? - self.first))
    }

    /// The body that decides which of this body's hits comes next. Joints carry an impulse through a whole
    /// island at once, so such an island decides as one.
    fn deciding_body_of(&self, member: usize) -> usize {
        if self.has_joint { 0 } else { member }
    }

    fn bodies_of(&self, constraint: &Constraint) -> [&Body; 2] {
        let ends = self.ends_of(constraint);
        [0, 1].map(|end| {
            ends[end].map_or(&self.solver.state.bodies[constraint.bodies[end]], |own| &self.members[own].body)
        })
    }

    /// The two bodies, with their motion since the collision pass began.
    fn body_pair_of(&self, constraint: &Constraint, is_split: bool) -> BodyPair {
        let (state, ends) = (self.solver.state, self.ends_of(constraint));
        let [a, b] = [0, 1].map(|end| {
            let Some(own) = ends[end] else {
                let id = constraint.bodies[end];
                let mut side = ConstraintBody::new(&state.bodies[id], &state.solver_bodies[id], Mat3::ZERO, 1.0);
                (side.delta_position, side.delta_rotation) = Default::default();
                return side;
            };
            let (member, split_count) = (&self.members[own], if is_split { self.states[own].split_count } else { 1 });
            let mut side = ConstraintBody::new(&member.body, &member.solver_body(), member.inertia, split_count as f32);
            side.delta_position -= Vec3A::from(member.earlier.linear);
            side.delta_rotation -= Vec3A::from(member.earlier.angular);
            side
        });
        BodyPair { a, b }
    }

    fn approach_of(&self, Manifold { constraint, contact, .. }: &Manifold) -> Approach {
        let ImpactSolver { plans, params, substeps, .. } = self.solver;
        let (mut gravity, mut earliest, mut width) = (Vec2::ZERO, f32::MIN, f32::MAX);
        for (own, sign) in self.ends_of(constraint).into_iter().flatten().zip([1.0, -1.0]) {
            let body = &self.members[own].body;
            let free = params.gravity * body.freedom(BodyFlags::LOCKED_TRANSLATION);
            let pull = contact.normal.dot(free) * body.gravity_scale;
            gravity += if plans.held[body.id as usize] { Vec2::Y * pull.abs() } else { Vec2::X * sign * pull };
            (earliest, width) = (earliest.max(self.states[own].clock), width.min(body.width));
        }
        let horizon = params.substep * substeps.len() as f32;
        Approach {
            pull: gravity.x,
            half_substep: 0.5 * params.substep,
            earliest,
            horizon,
            dt: params.dt,
            speed_margin: 0.5 * gravity.y * (horizon + params.substep),
            threshold: restitution_threshold_of(self.bodies_of(constraint), contact.normal, width, params),
            width,
        }
    }

    /// Each manifold that has a hit, with those of its points and the width that ties are measured by.
    fn find_hits(&self) -> Vec<(usize, [Option<Hit>; 4], f32)> {
        let hits_of = |(index, manifold): (usize, &Manifold)| {
            let (contact, approach) = (manifold.contact, self.approach_of(manifold));
            let body_pair = self.body_pair_of(manifold.constraint, false);
            let hits: [_; 4] = std::array::from_fn(|k| {
                let point = contact.points().get(k)?;
                let row = body_pair.row_at(contact.normal, point.anchor, contact.offset);
                let separation = point.separation + body_pair.displacement_along(&row);
                approach.hit_of(-body_pair.speed_along(&row), separation, point.impulse > 0.0)
            });
            hits.iter().any(Option::is_some).then_some((index, hits, approach.width))
        };
        // A search finds what it did before, unless the last round has moved one of the bodies.
        let may_hit = |(_, manifold): &(usize, &Manifold)| {
            let has_moved = |own: usize| self.states[own].split_count > 0;
            manifold.has_hit || self.ends_of(manifold.constraint).into_iter().flatten().any(has_moved)
        };
        each(&self.manifolds).enumerate().filter(may_hit).filter_map(hits_of).collect()
    }

    /// Begins a round with the points that tie with the earliest hit of both their bodies. Returns their manifolds.
    fn select(&mut self, found: Vec<(usize, [Option<Hit>; 4], f32)>) -> Vec<Selected> {
        self.manifolds.iter_mut().for_each(|manifold| manifold.has_hit = false);
        self.states.iter_mut().for_each(|own| *own = RoundState { clock: own.clock, ..RoundState::default() });
        let ends_of =
            |island: &Self, index: usize| island.ends_of(island.manifolds[index].constraint).into_iter().flatten();
        for (index, hits, _) in &found {
            self.manifolds[*index].has_hit = true;
            for own in ends_of(self, *index) {
                let deciding = self.deciding_body_of(own);
                let priority = &mut self.states[deciding].priority;
                *priority = hits.iter().flatten().fold(*priority, |most, hit| most.max(hit.priority));
            }
        }
        let mut selected = Vec::new();
        for (index, hits, width) in found {
            let priorities = ends_of(self, index).map(|own| self.states[self.deciding_body_of(own)].priority);
            let earliest = priorities.fold(0.0, f32::max);
            let ties = |hit: &Hit| (earliest - hit.priority) * hit.speed <= TIE_TOLERANCE * width;
            let in_round = hits.map(|hit| hit.filter(ties).map(|_| 0.0));
            if in_round != [None; 4] {
                self.manifolds[index].impact.in_round = in_round;
                selected.push(index);
                for own in ends_of(self, index) {
                    let (deciding, material) = (self.deciding_body_of(own), self.manifolds[index].contact.material);
                    self.states[own].split_count += 1;
                    self.states[deciding].restitution =
                        self.states[deciding].restitution.max(material.restitution_or_damping);
                }
            }
        }
        self.begin_round();
        // Unequal rebounds could add energy to a body that is squeezed between two others. So of the manifolds that tie
        // at a body, those with a lower restitution wait for a later round.
        selected.retain(|&index| {
            let restitution = self.manifolds[index].contact.material.restitution_or_damping;
            ends_of(self, index).all(|own| self.states[self.deciding_body_of(own)].restitution == restitution)
        });
        selected.into_iter().map(|index| self.prepare(index)).collect()
    }

    fn prepare(&self, index: usize) -> Selected {
        let manifold = &self.manifolds[index];
        let (approach, bodies) = (self.approach_of(manifold), self.bodies_of(manifold.constraint));
        let states = || self.ends_of(manifold.constraint).into_iter().flatten().map(|own| &self.states[own]);
        Selected {
            index,
            target_speed: approach.pull * (states().next().map_or(0.0, |own| own.clock) + approach.half_substep),
            surface_velocity: surface_velocity_of(bodies, &self.solver.state.surface_velocities),
            is_shared: self.has_joint || states().any(|own| own.split_count > 1),
        }
    }

    fn begin_round(&mut self) {
        for joint in self.joints.iter().filter(|joint| joint.is_split) {
            self.ends_of(joint.constraint).into_iter().flatten().for_each(|own| self.states[own].split_count += 1);
        }
        self.active.clear();
        for own in 0..self.members.len() {
            let priority = self.states[self.deciding_body_of(own)].priority;
            let state = &mut self.states[own];
            state.split_count = state.split_count.max(self.has_joint.into());
            if state.split_count > 0 {
                (state.clock, state.before) = (2.0 * self.solver.params.dt - priority, self.members[own].velocities());
                self.active.push(own);
            }
        }
    }

    fn sweep_until_settled(&mut self, selected: &[Selected], most: u32, with_friction: u32) {
        for sweeps in 1..=most {
            let unsettled = self.sweep(selected, false);
            if !(unsettled.frictionless || (unsettled.any && sweeps < with_friction)) {
                break;
            }
        }
    }

    /// One iteration over the joints and the selected manifolds. A rebound comes after a last sweep of compression.
    fn sweep(&mut self, selected: &[Selected], rebounds: bool) -> Unsettled {
        let mut unsettled = Unsettled { any: rebounds && self.has_joint, frictionless: false };
        for index in 0..self.joints.len() {
            unsettled.any |= self.solve_joint(index);
        }
        let solve = |&Selected { index, target_speed, surface_velocity, is_shared }: &Selected| {
            let Manifold { constraint, contact, mut impact, .. } = self.manifolds[index];
            let mut body_pair = self.body_pair_of(constraint, true);
            if rebounds {
                impact.solve(contact, &mut body_pair, target_speed, surface_velocity, is_shared);
                impact.rebound(contact, &mut body_pair);
            }
            (impact.solve(contact, &mut body_pair, target_speed, surface_velocity, is_shared), impact, body_pair)
        };
        let results: Vec<_> = each(selected).map(solve).collect();
        for (&Selected { index, .. }, (has_more, impact, body_pair)) in selected.iter().zip(results) {
            self.manifolds[index].impact = impact;
            self.store(self.manifolds[index].constraint, &body_pair, true);
            unsettled.any |= has_more;
            unsettled.frictionless |= has_more && self.manifolds[index].contact.friction == 0.0;
        }
        for &own in &self.active {
            let (member, [linear, angular]) = (&self.members[own], std::mem::take(&mut self.states[own].sums));
            let now = member.velocities();
            member.set_velocities(now.linear + linear.as_vec3(), now.angular + angular.as_vec3());
        }
        unsettled
    }

    /// Makes a joint's equality rows hold, with the geometry that the collision pass began with. Returns whether that
    /// changed much.
    fn solve_joint(&mut self, index: usize) -> bool {
        let IslandJoint { constraint, joint, is_split } = self.joints[index];
        let (mut body_pair, ends) = (self.body_pair_of(constraint, is_split), self.ends_of(constraint));
        let elapsed = self.solver.substeps.start as f32 * self.solver.params.substep;
        for (side, own) in [&mut body_pair.a, &mut body_pair.b].into_iter().zip(ends) {
            side.delta_position = own.map_or(side.velocity * elapsed, |own| self.members[own].earlier.linear.into());
            side.delta_rotation = side.angular_velocity * elapsed;
        }
        let bodies = self.bodies_of(constraint);
        let radii = Vec2::from(bodies.map(|body| if body.is(BodyFlags::DYNAMIC) { body.radius } else { 0.0 }));
        let velocities =
            |BodyPair { a, b }: &BodyPair| [a.velocity, b.velocity, a.angular_velocity, b.angular_velocity];
        let surface_speed = |[a, b, spin_a, spin_b]: [Vec3A; 4]| {
            a.length() + b.length() + radii.dot(Vec2::new(spin_a.length(), spin_b.length()))
        };
        let before = velocities(&body_pair);
        project_velocities(*joint, &mut body_pair, bodies, self.solver.params);
        let after = velocities(&body_pair);
        self.store(constraint, &body_pair, is_split);
        surface_speed(std::array::from_fn(|k| after[k] - before[k])) > IMPACT_CONVERGENCE * surface_speed(after)
    }

    /// A solve that has diverged changes nothing. The substeps will find that out for themselves.
    fn store(&mut self, constraint: &Constraint, body_pair: &BodyPair, is_split: bool) {
        if !velocities_are_bounded(body_pair) {
            return;
        }
        for (own, side) in self.ends_of(constraint).into_iter().zip([&body_pair.a, &body_pair.b]) {
            let Some(own) = own else { continue };
            let [linear, angular] = [side.velocity, side.angular_velocity].map(Vec3::from);
            let (now, state) = (self.members[own].velocities(), &mut self.states[own]);
            if is_split {
                state.sums[0] += ((linear - now.linear) / state.split_count as f32).as_dvec3();
                state.sums[1] += ((angular - now.angular) / state.split_count as f32).as_dvec3();
            } else {
                self.members[own].set_velocities(linear, angular);
            }
        }
    }

    /// The substeps start from time 0 with the final velocities, so a change Δv at time t shifts its body by `−t Δv`.
    fn end_round(&mut self) {
        for &own in &self.active {
            let (now, RoundState { before, clock, .. }) = (self.members[own].velocities(), self.states[own]);
            self.members[own].shift((now.linear - before.linear) * -clock, (now.angular - before.angular) * -clock);
        }
    }
}
