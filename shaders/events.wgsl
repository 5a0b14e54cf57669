// Tells the host what began and ended in the step, and which bodies left the world. These run after the step is
// committed, so a step that is replayed reports once.

fn give_notice(notice: Notice) {
    notices[atomicAdd(&control.tallies[task.page].notices, 1u)] = notice;
}

// Such a record is no part of the state, so its ending cannot wait for the step's.
fn ends_mid_step(state: u32) -> bool {
    return (state & PARTED) != 0u || (params.model == CONSTRAINT && (state & NEAR) == 0u);
}

@compute @workgroup_size(WORKGROUP)
fn report_events(thread: Thread) {
    let index = first_item(thread);
    if all_is_still() || !is_record(index) || (is_mid_step() && !ends_mid_step(state_of(index))) {
        return;
    }
    let head = head_of(index);
    let before = report_of(head.state);
    var meeting = Meeting(NO_KEY, HUGE, 0.0);
    if is_reported(head) && !is_of_parts(index) {
        meeting = meeting_of(index, head);
    }
    let now = report_for(head, meeting);
    if now == before {
        return;
    }
    var notice = Notice();
    if now == IN_CONTACT {
        notice.coarse = bodies[head.a].coarse;
        notice.fine = bodies[head.a].fine;
        notice.offset = deepest_point(meeting.index, state_of(meeting.index)).anchor;
        notice.normal = normal_of(meeting.index);
        notice.impulse = meeting.impulse;
    }
    notice.a = bodies[head.a].id;
    notice.b = bodies[head.b].id;
    notice.kind = select(now | BEGAN, before, now == 0u);
    give_notice(notice);
    if (head.state & PARTED) != 0u {
        free_record(index);
    } else {
        set_state(index, head.state ^ ((before ^ now) << REPORT_SHIFT));
    }
}

// A contact begins with enough of an impulse, and lasts while it has any or its gap is within the slop.
fn report_for(head: Head, meeting: Meeting) -> u32 {
    if meeting.index == NO_KEY {
        return 0u;
    }
    if has_sensor(head) {
        return select(SENSED_BY_B, SENSED_BY_A, (bodies[head.a].flags & SENSOR) != 0u);
    }
    var touches = meeting.impulse > min(bodies[head.a].event_impulse, bodies[head.b].event_impulse);
    if report_of(head.state) != 0u {
        touches = meeting.impulse > 0.0 || meeting.separation <= head.slop;
    }
    return select(0u, IN_CONTACT, touches);
}

@compute @workgroup_size(WORKGROUP)
fn remove_strays(@builtin(global_invocation_id) thread: vec3u) {
    let slot = task.page * params.page_slots + thread.x;
    if slot >= params.body_count || halted() || is_mid_step() {
        return;
    }
    if (bodies[slot].flags & UNRESOLVED) != 0u {
        change_flags(slot, UNRESOLVED, 0u);
        give_notice(Notice(vec3i(0), bodies[slot].id, vec3u(0), 0, vec3f(0), OUT_OF_SUBSTEPS, vec3f(0), 0));
    }
    let fate = fate_of(slot);
    if fate != 0u {
        remove_body(slot);
        give_notice(Notice(bodies[slot].coarse, bodies[slot].id, bodies[slot].fine, 0, vec3f(0), fate, vec3f(0), 0));
    }
}

// Only so many notices travel back with a step. If there are more, later steps wait until the host has fetched them.
@compute @workgroup_size(WORKGROUP)
fn hold_for_notices(@builtin(local_invocation_index) page: u32) {
    if page < params.page_count && atomicLoad(&control.tallies[page].notices) > params.notice_room {
        atomicStore(&control.shortfall, 1u);
    }
}
