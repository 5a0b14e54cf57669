// Gathers the states of chosen slots, on request.

@compute @workgroup_size(WORKGROUP)
fn gather_states(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x < chosen.header.x {
        let body = &bodies[chosen.list[thread.x]];
        let mover = &movers[chosen.list[thread.x]];
        glimpses[thread.x] = Glimpse(
            (*body).coarse, (*body).flags, (*body).fine, (*body).id, (*body).rotation, (*mover).velocity, (*mover).spin,
        );
    }
}
