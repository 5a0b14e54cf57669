// Writes the pose buffer, by id, for a renderer. The previous pose is the step's motion undone, so steps pay nothing.

@compute @workgroup_size(WORKGROUP)
fn export_poses(@builtin(global_invocation_id) thread: vec3u) {
    let slot = thread.x;
    if slot >= params.body_count || bodies[slot].id >= arrayLength(&poses) {
        return;
    }
    let flags = bodies[slot].flags;
    let pose = &poses[bodies[slot].id];
    let position = -offset_to_point(slot, pose_origin.coarse, pose_origin.fine);
    (*pose).position = position;
    (*pose).flags = select(POSE_ALIVE, 0u, (flags & REMOVED) != 0u) | select(0u, POSE_ASLEEP, (flags & ASLEEP) != 0u);
    (*pose).rotation = bodies[slot].rotation;
    (*pose).previous_position = position - movers[slot].travel;
    (*pose).previous_rotation = compose(rotation_by(-movers[slot].turn), bodies[slot].rotation);
    atomicStore(&(*pose).peak_force, 0u);
}

// Floats that are not negative compare as their bits do.
@compute @workgroup_size(WORKGROUP)
fn export_forces(@builtin(global_invocation_id) thread: vec3u) {
    let index = thread.x;
    if index < params.capacity && point_count(state_of(index)) > 0u {
        let force = bitcast<u32>(abs(total_impulse_of(index)) / params.dt);
        atomicMax(&poses[bodies[head_of(index).a].id].peak_force, force);
        atomicMax(&poses[bodies[head_of(index).b].id].peak_force, force);
    }
}
