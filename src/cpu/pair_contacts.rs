//! Reduces the contacts between two bodies' parts to one for the whole pair, which is what events report.

use glam::Vec3;

use super::narrowphase::shapes_overlap;
use super::shapes::Collider;
use crate::constants::{BodyFlags, COMPOSITE};
use crate::layout::{Contact, Params, Point, State};

#[derive(Clone, Copy)]
pub(super) struct PairContact {
    /// With a sensor, its separation is 0 if the shapes overlap now, and 1 if they did only within the step.
    pub deepest: Point,
    /// The normal and the bodies' offset, in the manifold of the deepest point.
    pub normal: Vec3,
    pub offset: Vec3,
    pub impulse: f32,
}

fn pair_contact_in(contact: &Contact, state: &State, params: &Params) -> Option<PairContact> {
    let [a, b] = contact.bodies().map(|id| &state.bodies[id]);
    let mut own = PairContact {
        deepest: contact.deepest_point(),
        normal: contact.normal,
        offset: contact.offset,
        impulse: contact.total_impulse,
    };
    if !a.is(BodyFlags::SENSOR) && !b.is(BodyFlags::SENSOR) {
        let is_reported = a.is(BodyFlags::REPORTS_EVENTS) || b.is(BodyFlags::REPORTS_EVENTS);
        return (is_reported && (contact.count > 0 || contact.has_touched)).then_some(own);
    }
    let [one, other] = [a, b].map(|body| Collider::new(body, &state.shapes));
    let overlaps = (contact.is_of_parts() || ![one.kind, other.kind].contains(&COMPOSITE))
        && shapes_overlap(
            &one.convex(contact.parts[0], Vec3::ZERO),
            &other.convex(contact.parts[1], params.offset_between(a, b)),
        );
    own.deepest.separation = f32::from(!overlaps);
    (overlaps || contact.has_touched).then_some(own)
}

/// `contacts` are all those of one pair. Returns `None` if the bodies do not touch, or if neither is a sensor or
/// reports events.
pub(super) fn pair_contact_of(contacts: &[Contact], state: &State, params: &Params) -> Option<PairContact> {
    contacts.iter().filter_map(|contact| pair_contact_in(contact, state, params)).reduce(|one, other| PairContact {
        impulse: one.impulse + other.impulse,
        ..if other.deepest.separation < one.deepest.separation { other } else { one }
    })
}
