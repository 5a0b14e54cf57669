//! Removes ghost contacts on internal edges. One static contact hides another if the static geometry that the other
//! touches lies wholly at or below its contact plane. The CPU reference of `narrowphase/internal_edges.wgsl`.

use std::collections::HashSet;

use glam::Vec3;

use super::pair::colliders_at;
use crate::constants::{
    FEATURE_ANGLE, INTERNAL_EDGE_NEIGHBOURS, INTERNAL_EDGE_TIE, MARGIN, PLANE, SNAP_ANGLE, SPHERE, STATIC_CONTACT,
    TIE_TOLERANCE,
};
use crate::cpu::shapes::Convex;
use crate::layout::{Body, Contact, Key, Params, Point, SolverBody, State};

/// A static contact, which may hide others or be hidden.
struct EdgeCandidate<'a> {
    static_shape: Convex<'a>,
    /// The offset from the dynamic body to the centre of the static or kinematic one.
    offset: Vec3,
    solver_body: &'a SolverBody,
    dt: f32,
    normal: Vec3,
    /// The height of the contact plane: how far along the normal the static shape begins.
    height: f32,
    separation: f32,
    /// The dynamic body's part.
    part: u32,
    is_sphere: bool,
}

impl<'a> EdgeCandidate<'a> {
    fn new(contact: &Contact, state: &'a State, elapsed: f32, params: &Params) -> Self {
        let dt = params.horizon;
        let [a, b] = contact.bodies().map(|id| &state.bodies[id]);
        let Contact { normal, parts: [part, other], .. } = *contact;
        let ([own, static_shape], travel) = colliders_at(state, contact, elapsed);
        let (offset, solver_body) = (params.offset_between(a, b) + travel, &state.solver_bodies[contact.b as usize]);
        let static_shape = static_shape.convex(other, offset);
        let height =
            if static_shape.kind == PLANE { static_shape.centre } else { static_shape.surface_support(-normal) }
                .dot(normal);
        let is_sphere = own.convex(part, Vec3::ZERO).kind == SPHERE;
        Self {
            static_shape,
            offset,
            solver_body,
            dt,
            normal,
            height,
            separation: contact.deepest_point().separation,
            part,
            is_sphere,
        }
    }

    /// The velocity of the static geometry at `point`, which is relative to the centre of the dynamic body.
    fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.solver_body.velocity + self.solver_body.angular_velocity.cross(point - self.offset)
    }

    /// Whether this static shape stays at or below the contact plane of `other` for the whole pass. Leaning its normal
    /// toward the other's finds the highest point of the face or edge that is touched.
    fn lies_below(&self, other: &Self, body: &Body) -> bool {
        let surface_support =
            self.static_shape.surface_support(-(self.normal + FEATURE_ANGLE * other.normal).normalize());
        let rise = (other.velocity_at(surface_support) - self.velocity_at(surface_support)).dot(other.normal).max(0.0)
            * self.dt;
        self.static_shape.kind != PLANE
            && surface_support.dot(other.normal) - other.height + TIE_TOLERANCE * body.width >= rise
    }

    /// Whether this contact hides `other`. A shape with corners may need two contacts whose normals barely differ. Of
    /// two contacts that would hide each other, the nearer stays. A body whose edge lies across the internal edge is as
    /// near to both, and keeps both. An overlap that is much the deeper is real.
    fn hides(&self, other: &Self, body: &Body) -> bool {
        let tie = if other.is_sphere { 0.0 } else { INTERNAL_EDGE_TIE * body.width };
        self.part == other.part
            && self.normal.distance(other.normal) > if other.is_sphere { 1e-4 } else { SNAP_ANGLE }
            && other.lies_below(self, body)
            && other.separation > self.separation.min(0.0) - MARGIN * body.width
            && (other.separation > self.separation + tie || !self.lies_below(other, body))
    }
}

/// Finds the hidden contacts among those at `indices`. Only those that were built in this pass are tested.
pub(in crate::cpu) fn find_internal_edges(
    contacts: &[Contact],
    indices: impl Iterator<Item = usize>,
    state: &State,
    rebuilt: &HashSet<Key>,
    elapsed: f32,
    params: &Params,
) -> InternalEdges {
    let static_contacts =
        indices.filter(|&index| contacts[index].count > 0 && contacts[index].colour == STATIC_CONTACT);
    let mut hidden = Vec::new();
    for list in Vec::from_iter(static_contacts)
        .chunk_by(|&one, &other| contacts[one].a == contacts[other].a)
        .filter(|list| list.len() > 1)
    {
        let body = &state.bodies[contacts[list[0]].a as usize];
        let candidates =
            Vec::from_iter(list.iter().map(|&index| EdgeCandidate::new(&contacts[index], state, elapsed, params)));
        let is_hidden = |place: usize, may_hide: &dyn Fn(usize) -> bool| {
            let reach = INTERNAL_EDGE_NEIGHBOURS as usize;
            let mut neighbours =
                (place.saturating_sub(reach)..candidates.len().min(place + reach)).filter(|&other| may_hide(other));
            neighbours.any(|other| candidates[other].hides(&candidates[place], body))
        };
        // A contact that is hidden itself hides nothing.
        let is_marked = Vec::from_iter(
            (0..list.len()).map(|place| rebuilt.contains(&contacts[list[place]].key()) && is_hidden(place, &|_| true)),
        );
        let places = (0..list.len()).filter(|&place| is_marked[place] && is_hidden(place, &|other| !is_marked[other]));
        hidden.extend(places.map(|place| list[place]));
    }
    InternalEdges(hidden)
}

/// The indices of the contacts that are hidden.
#[must_use]
pub(in crate::cpu) struct InternalEdges(Vec<usize>);

impl InternalEdges {
    pub fn remove_from(self, contacts: &mut [Contact]) {
        for index in self.0 {
            let contact = &mut contacts[index];
            (contact.count, contact.points[0]) = (0, Point { anchor: contact.points[0].anchor, ..Point::default() });
        }
    }
}

pub(in crate::cpu) fn remove_internal_edges(
    state: &mut State,
    indices: &[usize],
    rebuilt: &HashSet<Key>,
    elapsed: f32,
    params: &Params,
) {
    find_internal_edges(&state.contacts, indices.iter().copied(), state, rebuilt, elapsed, params)
        .remove_from(&mut state.contacts);
}
