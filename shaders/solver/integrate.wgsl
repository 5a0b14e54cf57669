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
// Its island has more than one collision pass.
const IN_PASSES: u32 = 8192;
// The gyroscopic term, joints and passes need the orientation within the step. Other bodies turn once, at its end.
const TURNS: u32 = UNEVEN_INERTIA | JOINTED | IN_PASSES;

fn is_moving(flags: u32) -> bool {
    return is_awake(flags) || (flags & KINEMATIC) != 0u;
}

fn forces_of(slot: u32) -> vec3f {
    return vec3f(bodies[slot].gravity_scale, bodies[slot].linear_damping, bodies[slot].angular_damping);
}

// Before each collision pass. A later one has ordered the manifolds of every island that has substeps left.
@compute @workgroup_size(WORKGROUP)
fn begin_solve(@builtin(global_invocation_id) thread: vec3u) {
    let slot = task.page * params.page_slots + thread.x;
    if slot >= params.body_count || halted() {
        return;
    }
    let flags = bodies[slot].flags;
    if !is_awake(flags) {
        if task.is_later_pass == 0u {
            begin_undriven(slot, flags);
        }
        return;
    }
    if doublings_of(flags) < task.doublings {
        return;
    }
    load_share = share_for(doublings_of(flags));
    var duties: u32;
    if task.is_later_pass == 0u {
        duties = begin_step(slot, flags);
    } else {
        duties = (movers[slot].duties % SHARE) & ~HAS_ANCHORS;
    }
    duties |= (SHARE * take_share_count(slot, duties)) | list_anchors(slot);
    movers[slot].duties = duties;
    if task.is_later_pass == 0u || begins_later_pass(slot) {
        if (duties & IN_PASSES) != 0u {
            workspaces[slot].earlier_travel = movers[slot].travel;
            workspaces[slot].earlier_turn = movers[slot].turn;
            workspaces[slot].earlier_moves = moves_of(slot);
            clear_bids(slot);
        }
        accelerate(slot, duties, vec3f(0), vec3f(0));
    }
}

// Nothing changes a kinematic body's motion, so that is known for the whole step.
fn begin_undriven(slot: u32, flags: u32) {
    movers[slot].duties = 0u;
    if (flags & KINEMATIC) != 0u {
        movers[slot].travel = movers[slot].velocity * params.dt;
        movers[slot].turn = movers[slot].spin * params.dt;
    }
}

// Returns the duties that hold for the whole step.
fn begin_step(slot: u32, flags: u32) -> u32 {
    movers[slot].travel = vec3f(0);
    movers[slot].turn = vec3f(0);
    movers[slot].elapsed = 0.0;
    note_choice(slot, flags);
    var duties = ACCELERATES | select(0u, OWN_FORCES, any(forces_of(slot) != vec3f(1, 0, 0)));
    duties |= select(0u, HAS_PUSH, (flags & PUSHED) != 0u) | (flags & LOCK_BITS);
    duties |= select(0u, IN_PASSES, pass_doublings_of(flags) != 0u) | begin_steadying(slot, duties);
    if (FOOTPRINTS || LOCKS) && movers[slot].inverse_inertia < 0.0 {
        duties |= UNEVEN_INERTIA;
        turn_inertia(slot, duties);
    }
    return duties;
}

// Its uncoloured manifolds and joints. Each pass counts the manifolds again.
fn take_share_count(slot: u32, duties: u32) -> u32 {
    var count = atomicLoad(&nodes[slot].shares);
    if count != 0u {
        atomicStore(&nodes[slot].shares, 0u);
    }
    if (duties & JOINTED) != 0u {
        count += atomicLoad(&nodes[slot].joint_shares);
    }
    return count;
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

// Normals and lever arms hold for the whole pass, so warm starting a substep would repeat just what the contacts did
// to the body in the one before. That is known without visiting them. Otherwise a warm-start sweep follows.
fn begin_substep(slot: u32, duties: u32, repeats_last: bool) {
    let warm_velocity = (movers[slot].velocity - workspaces[slot].free_velocity) * f32(repeats_last);
    accelerate(slot, duties, warm_velocity, (movers[slot].spin - workspaces[slot].free_spin) * f32(repeats_last));
}

fn accelerate(slot: u32, duties: u32, warm_velocity: vec3f, warm_spin: vec3f) {
    var forces = vec3f(1, 0, 0);
    if (duties & OWN_FORCES) != 0u {
        forces = forces_of(slot);
    }
    let h = substep();
    var velocity = movers[slot].velocity + params.gravity * forces.x * h;
    var spin = movers[slot].spin;
    if (duties & HAS_PUSH) != 0u {
        velocity += workspaces[slot].push.force * movers[slot].inverse_mass * h;
        spin += inverse_inertia_of(slot) * workspaces[slot].push.torque * h;
    }
    velocity = velocity * freedom(duties, LOCKED_TRANSLATION) / (1.0 + h * forces.y);
    spin /= 1.0 + h * forces.z;
    workspaces[slot].free_velocity = velocity;
    workspaces[slot].free_spin = spin;
    movers[slot].velocity = velocity + warm_velocity;
    movers[slot].spin = spin + warm_spin;
}

// The turn that a free body with this angular momentum makes in a substep, in its own axes (Dullweber et al. 1997).
//
// The energy ½ Σ Lᵢ² / Iᵢ is split into a part with the middle moment about every axis, and what the other two axes
// have beyond it. Each part alone is a steady turn. Past a radian the last two are cut short, or they could gain
// energy.
fn free_turn(momentum: vec3f, inverse_inertia: vec3f) -> vec4f {
    let middle = median(inverse_inertia);
    let excess = inverse_inertia - middle;
    let time = substep() / max(length(excess * momentum) * substep(), 1.0);
    let above = max(excess, vec3f(0)) * (0.5 * time);
    let steady = rotation_by(momentum * (middle * substep()));
    let below = min(excess, vec3f(0)) * time;
    return turned_on(turned_on(turned_on(steady, above, momentum), below, momentum), above, momentum);
}

fn turned_on(change: vec4f, rates: vec3f, momentum: vec3f) -> vec4f {
    return compose(change, rotation_by(rates * rotate(conjugate(change), momentum)));
}

fn integrate_pose(slot: u32, duties: u32) {
    let turn = movers[slot].spin * substep();
    movers[slot].travel += movers[slot].velocity * substep();
    movers[slot].turn += turn;
    movers[slot].elapsed += 1.0;
    // A lock takes up the gyroscopic torque.
    if FOOTPRINTS && (duties & (UNEVEN_INERTIA | (7u * LOCKED_ROTATION))) == UNEVEN_INERTIA {
        turn_freely(slot, duties);
    } else if (duties & TURNS) != 0u {
        turn_body(slot, turn);
    }
}

// An uneven body keeps its angular momentum as it turns, and so does what warm starting will add to that.
fn turn_freely(slot: u32, duties: u32) {
    let moments = moments_of(slot, duties) / largest(moments_of(slot, duties));
    let before = bodies[slot].rotation;
    let momentum = rotate(conjugate(before), movers[slot].spin) / moments;
    let free_momentum = rotate(conjugate(before), workspaces[slot].free_spin) / moments;
    let change = normalize(free_turn(momentum, moments));
    let after = normalize(compose(before, change));
    bodies[slot].rotation = after;
    movers[slot].spin = rotate(after, moments * rotate(conjugate(change), momentum));
    workspaces[slot].free_spin = rotate(after, moments * rotate(conjugate(change), free_momentum));
    turn_inertia(slot, duties);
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
        let duties = movers[slot].duties;
        if (duties & TURNS) == 0u {
            turn_body(slot, movers[slot].turn);
        } else if (duties & (JOINTED | UNEVEN_INERTIA)) == JOINTED {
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
    atomicStore(&nodes[slot].parent, slot);
    if atomicLoad(&nodes[slot].joint_count) != 0u {
        atomicStore(&nodes[slot].joint_count, 0u);
        atomicStore(&nodes[slot].joint_shares, 0u);
        atomicStore(&nodes[slot].joint_coupling, 0u);
        atomicStore(&nodes[slot].last_inertia, 0u);
    }
    clear_needs(slot);
    clear_bids(slot);
}

fn clear_bids(slot: u32) {
    for (var colour = 0u; colour < COLOURS; colour++) {
        atomicStore(&nodes[slot].bids[colour], 0u);
    }
}
