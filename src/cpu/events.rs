//! What began and ended in the step, and which bodies left the bounds.

use super::edits::remove_body;
use super::narrowphase::shapes_overlap;
use crate::layout::{Body, Contact, Notice, Params, Point, State};
use crate::{BEGAN, DYNAMIC, IN_CONTACT, LEFT_BOUNDS, SENSED_BY_A, SENSED_BY_B, SENSOR, WATCHED};

fn notice_of(contact: &Contact, kind: u32) -> Notice {
    Notice { a: contact.a, b: contact.b, kind, ..Notice::default() }
}

pub(super) fn report_events(state: &mut State, parted: &[Contact]) -> Vec<Notice> {
    let mut notices: Vec<Notice> = parted.iter().map(|contact| notice_of(contact, contact.report)).collect();
    for contact in &mut state.contacts {
        let [a, b] = contact.bodies().map(|id| &state.bodies[id]);
        let now = report_for(contact, a, b);
        match (std::mem::replace(&mut contact.report, now), now) {
            (before, now) if before == now => {}
            (before, 0) => notices.push(notice_of(contact, before)),
            (_, IN_CONTACT) => notices.push(Notice {
                coarse: a.coarse,
                fine: a.fine,
                offset: deepest_point(contact).anchor,
                normal: contact.normal,
                impulse: contact.total_impulse,
                ..notice_of(contact, now | BEGAN)
            }),
            _ => notices.push(notice_of(contact, now | BEGAN)),
        }
    }
    notices
}

fn deepest_point(contact: &Contact) -> Point {
    let deeper = |deepest: Point, point: &Point| if point.separation < deepest.separation { *point } else { deepest };
    contact.points().iter().fold(contact.points[0], deeper)
}

/// A contact begins with enough of an impulse, and lasts while it has any or its gap is within the slop.
fn report_for(contact: &Contact, a: &Body, b: &Body) -> u32 {
    let (report, holds) = if a.is(SENSOR) || b.is(SENSOR) {
        (if a.is(SENSOR) { SENSED_BY_A } else { SENSED_BY_B }, shapes_overlap(a, b))
    } else if !(a.is(WATCHED) || b.is(WATCHED)) || contact.count == 0 {
        (0, false)
    } else if contact.report == 0 {
        (IN_CONTACT, contact.total_impulse > a.event_impulse.min(b.event_impulse))
    } else {
        (IN_CONTACT, contact.total_impulse > 0.0 || deepest_point(contact).separation <= contact.slop)
    };
    if holds { report } else { 0 }
}

pub(super) fn remove_strays(state: &mut State, params: &Params) -> Vec<Notice> {
    let [low, high] = [params.bounds_low, params.bounds_high].map(|corner| corner.position());
    let mut notices = Vec::new();
    for (body, mover) in state.bodies.iter_mut().zip(&mut state.movers) {
        if body.is(DYNAMIC) && (body.centre().is_below(low) || high.is_below(body.centre())) {
            remove_body(body, mover);
            let Body { coarse, fine, id: a, .. } = *body;
            notices.push(Notice { coarse, a, fine, kind: LEFT_BOUNDS, ..Notice::default() });
        }
    }
    notices
}
