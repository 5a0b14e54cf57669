// Semi-implicit Euler, and the first and last thing that the solver does to each body.

fn is_moving(flags: u32) -> bool {
    return is_awake(flags) || (flags & KINEMATIC) != 0u;
}

@compute @workgroup_size(WORKGROUP)
fn begin_solve(@builtin(global_invocation_id) thread: vec3u) {
    let slot = task.page * params.page_slots + thread.x;
    if slot >= params.body_count || halted() || !is_moving(bodies[slot].flags) {
        return;
    }
    movers[slot].travel = vec3f(0);
    movers[slot].turn = vec3f(0);
    movers[slot].elapsed = 0.0;
    if !is_awake(bodies[slot].flags) {
        return;
    }
    movers[slot].shares = f32(atomicLoad(&nodes[slot].shares));
    if has_uneven_inertia(slot) {
        turn_inertia(slot);
    }
    accelerate(slot, vec3f(0), vec3f(0));

    let start = order_start(anchored_key(slot));
    let end = order_start(anchored_key(slot) + 1u);
    workspaces[slot].anchored_start = start;
    workspaces[slot].anchored_end = end;
    sort_anchored(start, end);
    check_loops_finished();
}

fn has_uneven_inertia(slot: u32) -> bool {
    return FOOTPRINTS && movers[slot].inverse_inertia < 0.0;
}

fn turn_inertia(slot: u32) {
    let axes = axes_of(bodies[slot].rotation);
    let moments = bodies[slot].inverse_inertia;
    let world = mat3x3f(axes[0] * moments.x, axes[1] * moments.y, axes[2] * moments.z) * transpose(axes);
    workspaces[slot].inertia_diagonal = vec3f(world[0].x, world[1].y, world[2].z);
    workspaces[slot].inertia_products = vec3f(world[1].z, world[0].z, world[0].y);
}

// Normals and lever arms hold for the whole step, so warm starting a substep would repeat just what the contacts did
// to the body in the one before. That is known without visiting them.
fn begin_substep(slot: u32) {
    accelerate(slot, movers[slot].velocity - workspaces[slot].free_velocity, movers[slot].spin - workspaces[slot].free_spin);
}

fn accelerate(slot: u32, warm_velocity: vec3f, warm_spin: vec3f) {
    let h = params.substep;
    let velocity = (movers[slot].velocity + params.gravity * bodies[slot].gravity_scale * h) / (1.0 + h * bodies[slot].linear_damping);
    var spin = movers[slot].spin / (1.0 + h * bodies[slot].angular_damping);
    if has_uneven_inertia(slot) {
        let rotation = bodies[slot].rotation;
        spin += rotate(rotation, precession(rotate(conjugate(rotation), spin), bodies[slot].inverse_inertia));
    }
    workspaces[slot].free_velocity = velocity;
    workspaces[slot].free_spin = spin;
    movers[slot].velocity = velocity + warm_velocity;
    movers[slot].spin = spin + warm_spin;
}

// The change of spin in a substep, in the body's axes: Euler's equations by the midpoint rule. Past a radian a
// substep the rule would not converge, so time is cut short, and the result never has more energy than the start.
fn precession(spin: vec3f, inverse_inertia: vec3f) -> vec3f {
    let inertia = largest(inverse_inertia) / inverse_inertia;
    let rates = (inertia.yzx - inertia.zxy) / inertia * (params.substep / max(length(spin) * params.substep, 1.0));
    var change = vec3f(0);
    for (var i = 0u; i < GYROSCOPIC_ITERATIONS; i++) {
        let middle = spin + 0.5 * change;
        change = rates * middle.yzx * middle.zxy;
    }
    let after = spin + change;
    let kept = sqrt(dot(inertia * spin, spin) / max(dot(inertia * after, after), 1e-30));
    return change - after * max(1.0 - kept, 0.0);
}

fn integrate_pose(slot: u32) {
    let turn = movers[slot].spin * params.substep;
    movers[slot].travel += movers[slot].velocity * params.substep;
    movers[slot].turn += turn;
    movers[slot].elapsed += params.substep;
    // The series of tan(angle / 2): sine and cosine are too coarse on some devices.
    let squared = min(dot(turn, turn), 100.0);
    let change = vec4f(turn * (0.5 + squared * (1.0 / 24.0 + squared / 240.0)), 1.0);
    bodies[slot].rotation = normalize(compose(change, bodies[slot].rotation));
}

// Commits the step, and leaves the per-body scratch clear for the next.
@compute @workgroup_size(WORKGROUP)
fn finish_step(@builtin(global_invocation_id) thread: vec3u) {
    let slot = thread.x;
    if halted() {
        return;
    }
    if slot == 0u {
        control.step++;
    }
    if slot < params.page_count {
        control.pools[slot].restored = 0u;
    }
    if slot >= params.body_count {
        return;
    }
    let flags = bodies[slot].flags;
    if is_moving(flags) {
        translate(slot, movers[slot].travel);
    }
    if is_awake(flags) && params.rest_steps != 0u {
        count_rest(slot);
    }
    let activity = bounds[slot].flags;
    if (activity & BOUNDS_MOVED) != 0u {
        bounds[slot].held = bounds[slot].wanted;
        bounds[slot].flags = activity & ~BOUNDS_MOVED;
    }
    if (activity & BOUNDS_ACTIVE) != 0u || is_awake(flags) {
        clear_node(slot);
    }
}

fn clear_node(slot: u32) {
    atomicStore(&nodes[slot].marks, 0u);
    atomicStore(&nodes[slot].shares, 0u);
    for (var colour = 0u; colour < COLOURS; colour++) {
        atomicStore(&nodes[slot].bids[colour], 0u);
    }
}
