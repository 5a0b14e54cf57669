//! The static contacts of links, which feel the whole articulation. The CPU reference of
//! `shaders/articulations/contacts.wgsl`.

use glam::{Mat3A, Vec3};

use super::batch::{Constraint, Rows};
use super::contact::{clear_impulses, solve_manifold};
use super::iteration::{Pass, Progress};
use super::member::Member;
use crate::constants::{IterationKind, LINK_COMPLIANCE, LINK_SOFTNESS};
use crate::cpu::articulations::{Articulation, Spatial, SpatialMatrix};
use crate::cpu::constraint::{BodyPair, ContactBodies, Context, Row, velocities_are_bounded};
use crate::layout::{Iteration, Params};

/// A link as body a, and static geometry as body b.
struct LinkPair {
    pair: BodyPair,
    response: SpatialMatrix,
    /// The impulse that the link has been given.
    impulse: Spatial,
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
        self.impulse += Spatial::new(row.angular_a, row.direction) * -impulse;
    }
}

impl Pass<'_> {
    /// Solves each link's static contacts, apart from those of the other links, and leaves their impulses pending.
    /// `contacts` are the batch's, which are sorted by body.
    pub(super) fn solve_link_contacts(
        &self,
        articulation: &mut Articulation,
        contacts: &mut [Constraint],
        members: &[Member],
        iteration: Iteration,
        at: Progress,
    ) {
        let (scale, compliance) = (self.params.substep_scale(), LINK_COMPLIANCE / articulation.total_mass);
        for link in articulation.links.iter_mut().filter(|link| link.has_contacts) {
            let Some(member) = link.member.map(|member| &members[member]) else { continue };
            let id = member.body.id as usize;
            let own_share = compliance / member.solver_body().inverse_mass;
            let least = SpatialMatrix::uncoupled(Mat3A::from(member.inertia) * own_share, compliance);
            let response =
                if iteration.kind == IterationKind::WARM_START { least } else { link.response + least } * scale;
            let mut a = self.constraint_body((id, Some(member)), false, false, at);
            (a.inverse_mass, a.inverse_inertia) = (compliance * scale, response.angular);
            let mut impulse = Spatial::default();
            for own in &mut contacts[member.static_contacts.clone()] {
                let Rows::Manifold(contact) = &mut own.rows else { continue };
                let b = self.constraint_body((own.bodies[1], None), false, false, at);
                let mut bodies = LinkPair { pair: BodyPair { a, b }, response, impulse };
                let row = bodies.pair.row_at(contact.normal, contact.points[0].anchor, Vec3::ZERO);
                let share = LINK_SOFTNESS * a.inverse_mass / bodies.coupling(&row, &row);
                let softness =
                    self.params.softness * if self.plans.is_coupled(member.body.island) { 1.0 } else { share };
                let (params, ends) =
                    (&Params { softness, ..*self.params }, [&member.body, &self.state.bodies[own.bodies[1]]]);
                solve_manifold(
                    contact,
                    &mut bodies,
                    &Context { params, ..self.context(ends, Some(member), iteration, at) },
                );
                if !velocities_are_bounded(&bodies.pair) {
                    clear_impulses(contact);
                    member.mark_diverged();
                    continue;
                }
                (a, impulse) = (bodies.pair.a, bodies.impulse);
            }
            link.add_constraint_impulse(impulse * scale);
        }
    }
}
