//! The static contacts and the self-contacts of links, which feel the whole articulation. The CPU reference of
//! `shaders/articulations/contacts.wgsl`.

use std::collections::HashMap;

use glam::{Mat3A, Vec3, Vec3A};

use super::batch::{Batch, Constraint, Rows};
use super::contact::{clear_impulses, solve_manifold};
use super::iteration::{Pass, Progress};
use super::member::Member;
use crate::constants::{IterationKind, LINK_COMPLIANCE, LINK_SOFTNESS, STATIC_CONTACT, STATIC_SOFTNESS};
use crate::cpu::articulations::{Articulation, Link, Spatial, SpatialMatrix};
use crate::cpu::constraint::{BodyPair, ConstraintBody, ContactBodies, Context, Row, velocities_are_bounded};
use crate::layout::{Iteration, LinkPlace, Params};

/// A batch's articulations.
pub(super) struct Trees<'a> {
    pub all: Vec<Articulation<'a>>,
    /// For the two ends of each self-contact: the index of the articulation, and that of the link in it.
    self_contacts: Vec<[(usize, usize); 2]>,
}

/// A link as body a, which takes the whole change of velocity relative to body b.
struct LinkPair {
    pair: BodyPair,
    response: SpatialMatrix,
    /// The impulses that the two have been given.
    impulses: [Spatial; 2],
}

impl LinkPair {
    fn change_along(&self, row: &Row) -> Spatial {
        self.response * Spatial::new(row.angular_a, row.direction)
    }
}

impl ContactBodies for LinkPair {
    fn pair(&self) -> &BodyPair {
        &self.pair
    }

    fn coupling(&self, row: &Row, cause: &Row) -> f32 {
        Spatial::new(row.angular_a, row.direction).dot(self.change_along(cause))
    }

    fn apply_impulse(&mut self, row: &Row, impulse: f32) {
        let change = self.change_along(row) * impulse;
        self.pair.a.velocity -= change.linear;
        self.pair.a.angular_velocity -= change.angular;
        self.impulses[0] += Spatial::new(row.angular_a, row.direction) * -impulse;
        self.impulses[1] += Spatial::new(row.angular_b, row.direction) * impulse;
    }
}

impl Pass<'_> {
    /// `places` are the trees of the batch's group.
    pub(super) fn trees_of(&self, batch: &mut Batch, places: &[&[LinkPlace]]) -> Trees<'_> {
        let links = batch.members.iter().enumerate().filter(|(_, member)| member.is_link);
        let members = HashMap::<_, _>::from_iter(links.map(|(place, member)| (member.body.id as usize, place)));
        let mut trees = Trees { all: Vec::new(), self_contacts: Vec::new() };
        let mut link_of = vec![(0, 0); if batch.self_contacts.is_empty() { 0 } else { batch.members.len() }];
        for (tree, &place) in batch.trees.iter().enumerate() {
            let mut own =
                Articulation::new(places[place], |id| members[&id], self.substeps.start, self.state, self.params);
            for (index, link) in own.links.iter_mut().enumerate() {
                let Some(member) = link.member else { continue };
                link.contact_count = (!batch.members[member].static_contacts.is_empty()).into();
                link_of.get_mut(member).into_iter().for_each(|entry| *entry = (tree, index));
            }
            own.begin_pass(&mut batch.members);
            trees.all.push(own);
        }
        for contact in &batch.constraints[batch.self_contacts.clone()] {
            let ends = contact.bodies.map(|id| link_of[members[&id]]);
            ends.iter().for_each(|&(tree, link)| trees.all[tree].links[link].contact_count += 1);
            trees.self_contacts.push(ends);
        }
        trees
    }

    /// Solves each self-contact, and each link's static contacts, apart from all the others. Their impulses are left
    /// pending.
    pub(super) fn solve_link_contacts(&self, trees: &mut Trees, batch: &mut Batch, iteration: Iteration, at: Progress) {
        let (members, scale) = (&batch.members, self.params.substep_scale());
        let (self_contacts, static_contacts) =
            batch.constraints[batch.self_contacts.start..].split_at_mut(batch.self_contacts.len());
        for (contact, ends) in self_contacts.iter_mut().zip(&trees.self_contacts) {
            let (Rows::Manifold(manifold), [Some(a), Some(b)]) = (&contact.rows, contact.members) else { continue };
            let [mut bodies, other] = [(ends[0], a), (ends[1], b)].map(|((tree, link), member)| {
                let tree = &trees.all[tree];
                self.load_link(&tree.links[link], tree.total_mass, &members[member], iteration, at)
            });
            bodies.pair.b = immovable(other.pair.a);
            bodies.response = bodies.response + other.response.response_at_child(-Vec3A::from(manifold.offset));
            bodies.pair.a.inverse_inertia = bodies.response.angular;
            if self.solve_on_link(contact, &mut bodies, &members[a], iteration, at) {
                for (&(tree, link), impulse) in ends.iter().zip(bodies.impulses) {
                    trees.all[tree].links[link].add_constraint_impulse(impulse * scale);
                }
            }
        }
        for Articulation { links, total_mass, .. } in &mut trees.all {
            for link in links.iter_mut().filter(|link| link.contact_count > 0) {
                let Some(member) = link.member.map(|member| &members[member]) else { continue };
                let mut bodies = self.load_link(link, *total_mass, member, iteration, at);
                for contact in &mut static_contacts[member.static_contacts.clone()] {
                    let b = self.constraint_body((contact.bodies[1], None), false, false, at);
                    let mut next = LinkPair { pair: BodyPair { b, ..bodies.pair }, ..bodies };
                    if self.solve_on_link(contact, &mut next, member, iteration, at) {
                        bodies = next;
                    }
                }
                link.add_constraint_impulse(bodies.impulses[0] * scale);
            }
        }
    }

    /// The link as body a, with its response and a small share of a free body's, so that it is never singular.
    fn load_link(&self, link: &Link, total_mass: f32, member: &Member, iteration: Iteration, at: Progress) -> LinkPair {
        let (scale, compliance) = (self.params.substep_scale(), LINK_COMPLIANCE / total_mass);
        let own_share = compliance / member.solver_body().inverse_mass;
        let least = SpatialMatrix::uncoupled(Mat3A::from(member.inertia) * own_share, compliance);
        let response = if iteration.kind == IterationKind::WARM_START { least } else { link.response + least } * scale;
        let mut a = self.constraint_body((member.body.id as usize, Some(member)), false, false, at);
        (a.inverse_mass, a.inverse_inertia) = (compliance * scale, response.angular);
        LinkPair { pair: BodyPair { a, b: immovable(a) }, response, impulses: Default::default() }
    }

    /// Returns whether the solve stayed bounded.
    fn solve_on_link(
        &self,
        own: &mut Constraint,
        bodies: &mut LinkPair,
        member: &Member,
        iteration: Iteration,
        at: Progress,
    ) -> bool {
        let Rows::Manifold(contact) = &mut own.rows else { return false };
        let row = bodies.pair.row_at(contact.normal, contact.points[0].anchor, Vec3::ZERO);
        let share = LINK_SOFTNESS * bodies.pair.a.inverse_mass / bodies.coupling(&row, &row);
        let share = if self.plans.is_coupled(member.body.island) { 1.0 } else { share };
        // `solve_manifold` applies this factor by the colour, which a self-contact has as any other does.
        let factor = if contact.colour == STATIC_CONTACT { 1.0 } else { STATIC_SOFTNESS };
        let params = &Params { softness: self.params.softness * share * factor, ..*self.params };
        let ends = [&member.body, &self.state.bodies[own.bodies[1]]];
        solve_manifold(contact, bodies, &Context { params, ..self.context(ends, Some(member), iteration, at) });
        let is_bounded = velocities_are_bounded(&bodies.pair);
        if !is_bounded {
            clear_impulses(contact);
            member.mark_diverged();
        }
        is_bounded
    }
}

fn immovable(mut body: ConstraintBody) -> ConstraintBody {
    (body.inverse_mass, body.inverse_inertia) = (0.0, Mat3A::ZERO);
    body
}
