//! The raw events: which contacts began and ended in the step, and which bodies left the world.

use glam::Vec3;

use super::constraint::removal_reason;
use super::edits::remove_body;
use super::pair_contacts::{PairContact, pair_contact_of};
use crate::constants::{BEGAN, BodyFlags, IN_CONTACT, PASSED_THROUGH, SENSED_BY_A, SENSED_BY_B};
use crate::layout::{Body, Contact, Params, RawEvent, SolverBody, State};

fn event_of(contact: &Contact, kind: u32) -> RawEvent {
    RawEvent { a: contact.a, b: contact.b, kind, ..RawEvent::default() }
}

pub(super) fn report_events(state: &mut State, ended: &[Contact], params: &Params) -> Vec<RawEvent> {
    if !state.features.events {
        return Vec::new();
    }
    let mut raw_events: Vec<RawEvent> = ended.iter().map(|contact| event_of(contact, contact.report)).collect();
    let mut contacts = std::mem::take(&mut state.contacts);
    for pair in contacts.chunk_by_mut(|one, other| one.bodies() == other.bodies()) {
        let (pair_contact, whole) = (pair_contact_of(pair, state, params), &mut pair[0]);
        let [a, b] = whole.bodies().map(|id| &state.bodies[id]);
        let now = pair_contact.map_or(0, |pair_contact| report_for(whole, pair_contact, a, b));
        match (std::mem::replace(&mut whole.report, now), now, pair_contact) {
            (0, 0, Some(_)) if let Some(report) = sensor_report(a, b) => {
                raw_events.push(event_of(whole, report | BEGAN | PASSED_THROUGH))
            }
            (before, now, _) if before == now => {}
            (before, 0, _) => raw_events.push(event_of(whole, before)),
            (_, IN_CONTACT, Some(PairContact { deepest, normal, offset, impulse })) => {
                // A body that has bounced is far from the point by now, so that is taken on b, the static or the larger
                // one.
                let since = if state.features.bounces && !params.is_force_model() {
                    a.offset_to(b) - offset
                } else {
                    Vec3::ZERO
                };
                let (coarse, fine, offset) = (a.coarse, a.fine, deepest.anchor + since);
                raw_events.push(RawEvent { coarse, fine, offset, normal, impulse, ..event_of(whole, now | BEGAN) });
            }
            _ => raw_events.push(event_of(whole, now | BEGAN)),
        }
    }
    state.contacts = contacts;
    raw_events
}

fn sensor_report(a: &Body, b: &Body) -> Option<u32> {
    [(a, SENSED_BY_A), (b, SENSED_BY_B)]
        .into_iter()
        .find_map(|(body, report)| body.is(BodyFlags::SENSOR).then_some(report))
}

/// A contact begins when its impulse passes either body's threshold, and lasts while it has any impulse or its gap is
/// within the slop.
fn report_for(contact: &Contact, pair_contact: PairContact, a: &Body, b: &Body) -> u32 {
    if let Some(report) = sensor_report(a, b) {
        return if pair_contact.deepest.separation == 0.0 { report } else { 0 };
    }
    let touches = match contact.report {
        0 => pair_contact.impulse > a.event_impulse.min(b.event_impulse),
        _ => pair_contact.impulse > 0.0 || pair_contact.deepest.separation <= contact.slop,
    };
    if touches { IN_CONTACT } else { 0 }
}

pub(super) fn remove_out_of_bounds(state: &mut State, params: &Params) -> Vec<RawEvent> {
    let mut raw_events = Vec::new();
    for (body, solver_body) in state.bodies.iter_mut().zip(&mut state.solver_bodies) {
        if let Some(kind) = removal_reason(body, params) {
            raw_events.push(remove_for(kind, body, solver_body));
        }
    }
    raw_events
}

/// Removes the body, and returns the event of this kind that reports it.
pub(super) fn remove_for(kind: u32, body: &mut Body, solver_body: &mut SolverBody) -> RawEvent {
    remove_body(body, solver_body);
    RawEvent { coarse: body.coarse, a: body.id, fine: body.fine, kind, ..RawEvent::default() }
}
