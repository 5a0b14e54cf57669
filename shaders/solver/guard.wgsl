// The last defence against tunnelling. The narrowphase sweeps along the velocities from before the solve, and a body
// that was struck or deflected in the step goes elsewhere. So each fast body casts a sphere from within each of its
// parts along the way that it really went, and stops where that meets scenery. It keeps its velocity for the next step.

@compute @workgroup_size(WORKGROUP)
fn stop_at_scenery(thread: Thread) {
    let slot = first_item(thread);
    if slot >= params.body_count || all_is_still() || halted() {
        return;
    }
    let travel = movers[slot].travel;
    let flags = bodies[slot].flags;
    // The centre of one that has been pressed into scenery has less far to go.
    var safe_travel = FAST_TRAVEL * bodies[slot].width;
    if (movers[slot].duties & HAS_ANCHORS) != 0u {
        safe_travel = max(safe_travel - workspaces[slot].overlap, TIE_TOLERANCE * safe_travel);
    }
    if length(travel) > safe_travel && is_awake(flags) && (flags & SENSOR) == 0u {
        let allowed = free_distance(slot, travel);
        if allowed < HUGE {
            movers[slot].travel = normalize(travel) * allowed;
        }
        check_loops_finished();
    }
}

// HUGE if nothing is in the way.
fn free_distance(slot: u32, travel: vec3f) -> f32 {
    var body = still_collider(slot);
    if (movers[slot].duties & UNEVEN_INERTIA) != 0u {
        body.rotation = compose(rotation_by(-movers[slot].turn), body.rotation);
    }
    probe = Probe();
    probe.coarse = bodies[slot].coarse;
    probe.fine = bodies[slot].fine;
    probe.world = bodies[slot].world;
    probe.vector = normalize(travel);
    probe.ignored = slot;
    answer = Answer(vec3f(0), length(travel), 0u, NO_BODY, 0.0);
    let count = part_count(body.shape);
    for (var part = min(count, 1u); part <= count; part++) {
        let convex = convex_of(body, part, vec3f(0));
        probe.radius = CORE * inner_radius(convex);
        walk(GUARDING, convex, 0u, 1u);
    }
    return select(answer.distance, HUGE, answer.body == NO_BODY);
}
