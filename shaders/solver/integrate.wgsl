// Semi-implicit Euler, and the first and last thing that the solver does to each body.

// Mover::duties: what the solver has to do for a body in this step, so that most sweeps read nothing else of it.
const MOVES: u32 = 1;
const ACCELERATES: u32 = 2;
const HAS_ANCHORS: u32 = 4;
const UNEVEN_INERTIA: u32 = 8;
// Damping, or its own scale of gravity.
const OWN_FORCES: u32 = 16;
const HAS_PUSH: u32 = 32;
// Above the LOCK_BITS.
const JOINTED: u32 = 4096;
// The gyroscopic term and joints need the orientation within the step. Other bodies turn once, at its end.
const TURNS: u32 = UNEVEN_INERTIA | JOINTED;

fn is_moving(flags: u32) -> bool {
    return is_awake(flags) || (flags & KINEMATIC) != 0u;
}

fn forces_of(slot: u32) -> vec3f {
    return vec3f(bodies[slot].gravity_scale, bodies[slot].linear_damping, bodies[slot].angular_damping);
}

@compute @workgroup_size(WORKGROUP)
fn begin_solve(@builtin(global_invocation_id) thread: vec3u) {
    let slot = task.page * params.page_slots + thread.x;
    if slot >= params.body_count || halted() {
        return;
    }
    let flags = bodies[slot].flags;
    var duties = 0u;
    if is_moving(flags) {
        duties = MOVES;
        movers[slot].travel = vec3f(0);
        movers[slot].turn = vec3f(0);
        movers[slot].elapsed = 0.0;
    }
    if is_awake(flags) {
        duties |= ACCELERATES | (SHARE * atomicLoad(&nodes[slot].shares)) | list_anchors(slot);
        duties |= select(0u, OWN_FORCES, any(forces_of(slot) != vec3f(1, 0, 0)));
        duties |= select(0u, HAS_PUSH, (flags & PUSHED) != 0u) | (flags & LOCK_BITS);
        duties |= begin_steadying(slot);
        if (FOOTPRINTS || LOCKS) && movers[slot].inverse_inertia < 0.0 {
            duties |= UNEVEN_INERTIA;
            turn_inertia(slot, duties);
        }
        accelerate(slot, duties, vec3f(0), vec3f(0));
    }
    movers[slot].duties = duties;
}

// Returns the duty that they bring.
fn list_anchors(slot: u32) -> u32 {
    let start = order_start(anchored_key(slot));
    let end = order_start(anchored_key(slot) + 1u);
    if start == end {
        return 0u;
    }
    workspaces[task.page * params.page_slots + atomicAdd(&control.tallies[task.page].anchored, 1u)].listed = slot;
    workspaces[slot].anchored_start = start;
    workspaces[slot].anchored_end = end;
    sort_anchored(start, end);
    check_loops_finished();
    return HAS_ANCHORS;
}

// Its places in the order.
fn anchored_list(slot: u32) -> Run {
    return Run(workspaces[slot].anchored_start, workspaces[slot].anchored_end, 1u);
}

fn turn_inertia(slot: u32, duties: u32) {
    let world = world_inverse_inertia(slot, moments_of(slot, duties));
    workspaces[slot].inertia_diagonal = vec3f(world[0].x, world[1].y, world[2].z);
    workspaces[slot].inertia_products = vec3f(world[1].z, world[0].z, world[0].y);
}

// Normals and lever arms hold for the whole step, so warm starting a substep would repeat just what the contacts did
// to the body in the one before. That is known without visiting them.
fn begin_substep(slot: u32, duties: u32) {
    let warm_velocity = movers[slot].velocity - workspaces[slot].free_velocity;
    accelerate(slot, duties, warm_velocity, movers[slot].spin - workspaces[slot].free_spin);
}

fn accelerate(slot: u32, duties: u32, warm_velocity: vec3f, warm_spin: vec3f) {
    var forces = vec3f(1, 0, 0);
    if (duties & OWN_FORCES) != 0u {
        forces = forces_of(slot);
    }
    let h = params.substep;
    var velocity = movers[slot].velocity + params.gravity * forces.x * h;
    var spin = movers[slot].spin;
    if (duties & HAS_PUSH) != 0u {
        velocity += workspaces[slot].push.force * movers[slot].inverse_mass * h;
        spin += inverse_inertia_of(slot) * workspaces[slot].push.torque * h;
    }
    velocity = velocity * freedom(duties, LOCKED_TRANSLATION) / (1.0 + h * forces.y);
    spin /= 1.0 + h * forces.z;
    // A lock takes up the gyroscopic torque.
    if FOOTPRINTS && (duties & (UNEVEN_INERTIA | (7u * LOCKED_ROTATION))) == UNEVEN_INERTIA {
        let rotation = bodies[slot].rotation;
        spin += rotate(rotation, precession(rotate(conjugate(rotation), spin), moments_of(slot, duties)));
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
    let change = midpoint_change(spin, inertia);
    let after = spin + change;
    let kept = sqrt(dot(inertia * spin, spin) / max(dot(inertia * after, after), 1e-30));
    return change - after * max(1.0 - kept, 0.0);
}

fn midpoint_change(spin: vec3f, inertia: vec3f) -> vec3f {
    let rates = (inertia.yzx - inertia.zxy) / inertia * (params.substep / max(length(spin) * params.substep, 1.0));
    var change = vec3f(0);
    for (var i = 0u; i < GYROSCOPIC_ITERATIONS; i++) {
        let middle = spin + 0.5 * change;
        change = rates * middle.yzx * middle.zxy;
    }
    return change;
}

fn integrate_pose(slot: u32, duties: u32) {
    let turn = movers[slot].spin * params.substep;
    movers[slot].travel += movers[slot].velocity * params.substep;
    movers[slot].turn += turn;
    if (duties & HAS_ANCHORS) != 0u {
        movers[slot].elapsed += params.substep;
    }
    if (duties & TURNS) != 0u {
        turn_body(slot, turn);
    }
    if (FOOTPRINTS || LOCKS) && (duties & UNEVEN_INERTIA) != 0u {
        let moments = moments_of(slot, duties);
        let ratio = largest(moments) / -largest(-moments);
        let staleness = dot(movers[slot].turn, movers[slot].turn) * (ratio - 1.0);
        let is_stale = staleness > STALE_INERTIA && ratio < INVERTIBLE_INERTIA;
        if is_stale && (duties & (7u * LOCKED_ROTATION)) == 0u {
            follow_inertia(slot, duties, largest(moments));
        }
    }
}

// With a stale tensor, an impulse would give a rod the spin that belongs about its length across it instead. What the
// contacts have added to the spin in this substep is carried over as the same angular momentum.
fn follow_inertia(slot: u32, duties: u32, scale: f32) {
    let old = inverse_inertia_of(slot) * (1.0 / scale);
    let adjugate = mat3x3f(cross(old[1], old[2]), cross(old[2], old[0]), cross(old[0], old[1]));
    let momentum = adjugate * (movers[slot].spin - workspaces[slot].free_spin) / dot(old[0], adjugate[0]);
    turn_inertia(slot, duties);
    let added = inverse_inertia_of(slot) * momentum / scale;
    workspaces[slot].free_spin = movers[slot].spin - added;
}

fn turn_body(slot: u32, turn: vec3f) {
    bodies[slot].rotation = normalize(compose(rotation_by(turn), bodies[slot].rotation));
}

// The solver saw the body move along the tangent. It really follows the arc, here by Simpson's rule.
fn follow_orbit(slot: u32) {
    let start = movers[slot].velocity;
    let middle = rotate(rotation_by(0.5 * movers[slot].turn), start);
    let end = rotate(rotation_by(movers[slot].turn), start);
    movers[slot].travel = (start + 4.0 * middle + end) * (params.dt / 6.0);
    movers[slot].velocity = end;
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
    if (flags & FOR_ONE_STEP) != 0u {
        bodies[slot].flags = flags & ~FOR_ONE_STEP;
    }
    if is_moving(flags) && has_overflowed(slot) {
        stop_overflow(slot);
    }
    if (flags & TARGETED) != 0u {
        movers[slot].velocity = vec3f(0);
        movers[slot].spin = vec3f(0);
    }
    if (flags & ORBITS) != 0u {
        follow_orbit(slot);
    }
    if is_moving(flags) {
        translate(slot, movers[slot].travel);
        let turning = movers[slot].duties & TURNS;
        if turning == 0u {
            turn_body(slot, movers[slot].turn);
        } else if turning == JOINTED {
            movers[slot].inverse_inertia = bodies[slot].inverse_inertia.x;
        }
    }
    if is_awake(flags) && params.rest_steps != 0u {
        count_rest(slot);
    }
    if (commit_region(slot) & BOUNDS_ACTIVE) != 0u || is_awake(flags) {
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
