// Writes the raw events: which contacts began and ended in the step, and which bodies left the world. These kernels run
// after the step is committed, so a step that is replayed reports once.

import package::common::bindings::{all_is_still, args, bodies, counters, halted, is_contact_slot, params, raw_events};
import package::common::body_flags::change_flags;
import package::common::manifold::{
    deepest_point, header_of, is_of_parts, normal_of, offset_of, report_of, set_state, state_of,
};
import package::common::position::offset_between;
import package::common::table::NO_KEY;
import package::common::threads::{Thread, first_item};
import package::constants::{
    BEGAN, CONSTRAINT, ENDED, HUGE, IN_CONTACT, NEAR, OUT_OF_SUBSTEPS, PASSED_THROUGH, REPORT_SHIFT, SENSED_BY_A,
    SENSED_BY_B, SENSOR, UNRESOLVED, WORKGROUP,
};
import package::constraint::divergence::removal_reason;
import package::dem::clock::is_mid_step;
import package::edits::remove_body;
import package::layout::{ManifoldHeader, RawEvent};
import package::narrowphase::update_contacts::free_contact_slot;
import package::pair_contacts::{PairContact, has_sensor, is_reported, pair_contact_of};

fn push_event(event: RawEvent) {
    raw_events[atomicAdd(&counters.list_counts[args.page].raw_events, 1u)] = event;
}

// Such a contact slot is no part of the state, so its end event cannot wait for the end of the step.
fn ends_mid_step(state: u32) -> bool {
    return (state & ENDED) != 0u || (params.model == CONSTRAINT && (state & NEAR) == 0u);
}

@compute @workgroup_size(WORKGROUP)
fn report_events(thread: Thread) {
    let index = first_item(thread);
    if all_is_still() || !is_contact_slot(index) || (is_mid_step() && !ends_mid_step(state_of(index))) {
        return;
    }
    let head = header_of(index);
    let before = report_of(head.state);
    var pair_contact = PairContact(NO_KEY, HUGE, 0.0);
    if is_reported(head) && !is_of_parts(index) {
        pair_contact = pair_contact_of(index, head);
    }
    let now = report_for(head, pair_contact);
    var event = RawEvent();
    event.a = bodies[head.a].id;
    event.b = bodies[head.b].id;
    if now == before {
        if now == 0u && pair_contact.index != NO_KEY && has_sensor(head) {
            event.kind = sensor_report(head) | BEGAN | PASSED_THROUGH;
            push_event(event);
        }
        return;
    }
    if now == IN_CONTACT {
        event.coarse = bodies[head.a].coarse;
        event.fine = bodies[head.a].fine;
        event.offset = deepest_point(pair_contact.index, state_of(pair_contact.index)).anchor;
        // A body that has bounced is far from the point by now, so that is taken on b, the static or the larger one.
        if params.bounces != 0u && params.model == CONSTRAINT {
            event.offset += offset_between(head.a, head.b) - offset_of(pair_contact.index);
        }
        event.normal = normal_of(pair_contact.index);
        event.impulse = pair_contact.impulse;
    }
    event.kind = select(now | BEGAN, before, now == 0u);
    push_event(event);
    if (head.state & ENDED) != 0u {
        free_contact_slot(index);
    } else {
        set_state(index, head.state ^ ((before ^ now) << REPORT_SHIFT));
    }
}

fn sensor_report(head: ManifoldHeader) -> u32 {
    return select(SENSED_BY_B, SENSED_BY_A, (bodies[head.a].flags & SENSOR) != 0u);
}

// A contact begins when its impulse passes either body's threshold, and lasts while it has any impulse or its gap is
// within the slop.
fn report_for(head: ManifoldHeader, pair_contact: PairContact) -> u32 {
    if pair_contact.index == NO_KEY {
        return 0u;
    }
    if has_sensor(head) {
        return select(0u, sensor_report(head), pair_contact.separation == 0.0);
    }
    var touches = pair_contact.impulse > min(bodies[head.a].event_impulse, bodies[head.b].event_impulse);
    if report_of(head.state) != 0u {
        touches = pair_contact.impulse > 0.0 || pair_contact.separation <= head.slop;
    }
    return select(0u, IN_CONTACT, touches);
}

@compute @workgroup_size(WORKGROUP)
fn remove_out_of_bounds(@builtin(global_invocation_id) thread: vec3u) {
    let slot = args.page * params.page_slots + thread.x;
    if slot >= params.body_count || halted() || is_mid_step() {
        return;
    }
    if (bodies[slot].flags & UNRESOLVED) != 0u {
        change_flags(slot, UNRESOLVED, 0u);
        push_event(RawEvent(vec3i(0), bodies[slot].id, vec3u(0), 0, vec3f(0), OUT_OF_SUBSTEPS, vec3f(0), 0));
    }
    let reason = removal_reason(slot);
    if reason != 0u {
        remove_for(slot, reason);
    }
}

fn remove_for(slot: u32, reason: u32) {
    remove_body(slot);
    push_event(RawEvent(bodies[slot].coarse, bodies[slot].id, bodies[slot].fine, 0, vec3f(0), reason, vec3f(0), 0));
}

// Only `params.event_capacity` raw events are read back with a step. If there are more, later steps wait until the host
// has fetched them. They also wait for it to change a force model's substeps.
@compute @workgroup_size(WORKGROUP)
fn halt_on_event_overflow(@builtin(local_invocation_index) page: u32) {
    let overflows =
        page < params.page_count && atomicLoad(&counters.list_counts[page].raw_events) > params.event_capacity;
    if overflows || counters.substep_change != 0u {
        atomicStore(&counters.overflow_count, 1u);
    }
}
