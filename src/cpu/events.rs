//! What began and ended in the step, and which bodies left the world.

use super::edits::remove_body;
use super::meetings::{Meeting, meeting_of};
use super::solver::fate_of;
use crate::layout::{Body, Contact, Notice, Params, State};
use crate::{BEGAN, IN_CONTACT, SENSED_BY_A, SENSED_BY_B, SENSOR};

fn notice_of(contact: &Contact, kind: u32) -> Notice {
    Notice { a: contact.a, b: contact.b, kind, ..Notice::default() }
}

pub(super) fn report_events(state: &mut State, parted: &[Contact]) -> Vec<Notice> {
    if !state.features.events {
        return Vec::new();
    }
    let mut notices: Vec<Notice> = parted.iter().map(|contact| notice_of(contact, contact.report)).collect();
    let mut contacts = std::mem::take(&mut state.contacts);
    for pair in contacts.chunk_by_mut(|one, other| one.bodies() == other.bodies()) {
        let (meeting, whole) = (meeting_of(pair, state), &mut pair[0]);
        let [a, b] = whole.bodies().map(|id| &state.bodies[id]);
        let now = meeting.map_or(0, |meeting| report_for(whole, meeting, a, b));
        match (std::mem::replace(&mut whole.report, now), now, meeting) {
            (before, now, _) if before == now => {}
            (before, 0, _) => notices.push(notice_of(whole, before)),
            (_, IN_CONTACT, Some(Meeting { deepest, normal, impulse })) => {
                let (coarse, fine, offset) = (a.coarse, a.fine, deepest.anchor);
                notices.push(Notice { coarse, fine, offset, normal, impulse, ..notice_of(whole, now | BEGAN) });
            }
            _ => notices.push(notice_of(whole, now | BEGAN)),
        }
    }
    state.contacts = contacts;
    notices
}

/// A contact begins with enough of an impulse, and lasts while it has any or its gap is within the slop.
fn report_for(contact: &Contact, meeting: Meeting, a: &Body, b: &Body) -> u32 {
    let touches = match contact.report {
        _ if a.is(SENSOR) => return SENSED_BY_A,
        _ if b.is(SENSOR) => return SENSED_BY_B,
        0 => meeting.impulse > a.event_impulse.min(b.event_impulse),
        _ => meeting.impulse > 0.0 || meeting.deepest.separation <= contact.slop,
    };
    if touches { IN_CONTACT } else { 0 }
}

pub(super) fn remove_strays(state: &mut State, params: &Params) -> Vec<Notice> {
    let mut notices = Vec::new();
    for (body, mover) in state.bodies.iter_mut().zip(&mut state.movers) {
        if let Some(kind) = fate_of(body, params) {
            remove_body(body, mover);
            let Body { coarse, fine, id: a, .. } = *body;
            notices.push(Notice { coarse, a, fine, kind, ..Notice::default() });
        }
    }
    notices
}
