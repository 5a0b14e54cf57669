// Applies the host's edits. They come sorted by body and end with a sentinel; the thread at a body's first edit
// applies all of that body's, in order.

@compute @workgroup_size(WORKGROUP)
fn apply_edits(@builtin(global_invocation_id) thread: vec3u) {
    let slot = edits[thread.x].body;
    if slot == NO_BODY || (thread.x > 0u && edits[thread.x - 1u].body == slot) || halted() {
        return;
    }
    for (var i = thread.x; edits[i].body == slot; i++) {
        apply_edit(slot, edits[i]);
    }
    check_loops_finished();
}

fn apply_edit(slot: u32, edit: Edit) {
    // The rest of its island wakes through its contacts, in the narrowphase.
    bodies[slot].flags &= ~ASLEEP;
    bodies[slot].rest_steps = 0u;
    if edit.kind == IMPULSE {
        movers[slot].velocity += edit.value * bodies[slot].inverse_mass;
    } else if edit.kind == SET_VELOCITY {
        movers[slot].velocity = edit.value;
    } else if edit.kind == REMOVE {
        bodies[slot].flags = REMOVED;
    }
}
