// Sums each body's efforts and moves it, by semi-implicit Euler.
//
// A tick can be so short that what it adds is a small part of the last bit of a position or a velocity, which rounding
// to the nearest would lose every time. So changes are rounded up or down by an evenly spread sequence, and come out
// right over many ticks. That needs no state, and no sum that a compiler could rearrange.

fn dither() -> f32 {
    let tick = control.step * params.substeps + control.tick + task.item;
    return f32((tick * GOLDEN_STEP) >> 8u) / 16777216.0;
}

fn nudged(value: vec4f, change: vec4f) -> vec4f {
    let size = max(max(abs(value), abs(change)), vec4f(1e-25));
    let last_bit = bitcast<vec4f>((bitcast<vec4u>(size) & vec4u(0x7f800000u)) - vec4u(23u << 23u));
    return value + floor(change / last_bit + dither()) * last_bit;
}

fn nudged_vector(value: vec3f, change: vec3f) -> vec3f {
    return nudged(vec4f(value, 0), vec4f(change, 0)).xyz;
}

// The rotation about a vector by its length, less the identity.
fn small_rotation(turn: vec3f) -> vec4f {
    let tangent = 0.25 * turn * (1.0 + dot(turn, turn) / 48.0);
    return 2.0 * vec4f(tangent, -dot(tangent, tangent)) / (1.0 + dot(tangent, tangent));
}

struct Sum {
    force: vec3f,
    torque: vec3f,
    shove: vec3f,
    crowd: u32,
}

fn sum_efforts(slot: u32) -> Sum {
    var sum = Sum();
    var run = ties_of(slot);
    if is_empty(run) {
        return sum;
    }
    loop {
        let tie = starts[run.item];
        let sign = select(-1.0, 1.0, tie % 2u == 1u);
        let force = effort_vector(tie / 2u, EFFORT_FORCE);
        sum.force += sign * force;
        sum.torque += effort_vector(tie / 2u, EFFORT_TORQUE + tie % 2u);
        sum.crowd += u32(any(force != vec3f(0)));
        if !IS_HERTZ {
            sum.shove += sign * effort_vector(tie / 2u, EFFORT_SHOVE);
        }
        if !advance(&run) { break; }
    }
    check_loops_finished();
    return sum;
}

struct Motion {
    velocity: vec3f,
    spin: vec3f,
    travel: vec3f,
}

fn driven_by_forces(slot: u32, duties: u32) -> Motion {
    var sum = sum_efforts(slot);
    var forces = vec3f(1, 0, 0);
    if (duties & OWN_FORCES) != 0u {
        forces = forces_of(slot);
    }
    var next_duties = duties % SHARE + sum.crowd * SHARE;
    if (duties & HAS_PUSH) != 0u {
        sum.force += to_vector(workspaces[slot].force);
        sum.torque += to_vector(workspaces[slot].torque);
        if ends_step() {
            next_duties &= ~HAS_PUSH;
            change_flags(slot, PUSHED, 0u);
        }
    }
    if next_duties != duties {
        movers[slot].duties = next_duties;
    }
    let h = params.substep;
    let mover = &movers[slot];
    let velocity = (*mover).velocity;
    let spin = (*mover).spin;
    let mobility = (*mover).inverse_mass * freedom(duties, LOCKED_TRANSLATION);
    let pull = params.gravity * forces.x * freedom(duties, LOCKED_TRANSLATION) - velocity * forces.y;
    var spin_change = (own_inverse_inertia(slot) * sum.torque - spin * forces.z) * (h / (1.0 + h * forces.z));
    if FOOTPRINTS && (*mover).inverse_inertia < 0.0 && (duties & (7u * LOCKED_ROTATION)) == 0u {
        let rotation = bodies[slot].rotation;
        let inertia = largest(bodies[slot].inverse_inertia) / bodies[slot].inverse_inertia;
        spin_change += rotate(rotation, midpoint_change(rotate(conjugate(rotation), spin), inertia));
    }
    let faster = nudged_vector(velocity, (sum.force * mobility + pull) * (h / (1.0 + h * forces.y)));
    let motion = Motion(faster, nudged_vector(spin, spin_change), faster * h + sum.shove * mobility);
    (*mover).velocity = motion.velocity;
    (*mover).spin = motion.spin;
    return motion;
}

fn driven_by_itself(slot: u32) -> Motion {
    let flags = bodies[slot].flags;
    var motion = Motion(movers[slot].velocity, movers[slot].spin, movers[slot].velocity * params.substep);
    if (flags & ORBITS) != 0u {
        let turn = small_rotation(motion.spin * params.substep);
        let across = 2.0 * cross(turn.xyz, motion.velocity);
        let change = (1.0 + turn.w) * across + cross(turn.xyz, across);
        movers[slot].velocity = nudged_vector(motion.velocity, change);
        motion.travel += 0.5 * params.substep * change;
    }
    if (flags & TARGETED) != 0u && ends_step() {
        movers[slot].velocity = vec3f(0);
        movers[slot].spin = vec3f(0);
        change_flags(slot, TARGETED, 0u);
    }
    return motion;
}

// Returns whether it has any left.
fn pay_out_leash(slot: u32, duties: u32, travel: vec3f, turn: vec3f) -> bool {
    var path = length(travel);
    if (duties & SWINGS) != 0u {
        path += length(turn) * bodies[slot].radius;
    }
    let left = movers[slot].elapsed - path;
    movers[slot].elapsed = left;
    return left >= 0.0;
}

fn note_step_motion(slot: u32, travel: vec3f, turn: vec3f) {
    if params.substeps > 1u && !is_between_steps(task.item) {
        movers[slot].travel += travel;
        movers[slot].turn += turn;
    } else if params.substeps > 1u || is_last_tick() {
        movers[slot].travel = travel;
        movers[slot].turn = turn;
    }
}

fn move_body(slot: u32, duties: u32) {
    var motion: Motion;
    if (duties & ACCELERATES) != 0u {
        motion = driven_by_forces(slot, duties);
    } else {
        motion = driven_by_itself(slot);
    }
    if !are_tame(motion.velocity, motion.spin) {
        stop_overflow(slot);
        motion = Motion();
    }
    let units = COARSE_PER_METRE * WORD;
    translate(slot, floor(motion.travel * units + dither()) / units);
    let turn = motion.spin * params.substep;
    if any(turn != vec3f(0)) {
        let rotation = bodies[slot].rotation;
        let stretch = 0.5 - 0.5 * dot(rotation, rotation);
        let to_unit_length = rotation * select(0.0, stretch, abs(stretch) > MOST_STRETCH);
        bodies[slot].rotation = nudged(rotation, compose(small_rotation(turn), rotation) + to_unit_length);
    }
    note_step_motion(slot, motion.travel, turn);
    let has_run_out = (duties & ACCELERATES) != 0u && !pay_out_leash(slot, duties, motion.travel, turn);
    if has_run_out || (ends_step() && fate_of(slot) != 0u) {
        stop_after_this_tick();
    }
}

@compute @workgroup_size(WORKGROUP)
fn move_bodies(thread: Thread) {
    let slot = first_item(thread);
    if !is_ticking() {
        return;
    }
    if slot < params.page_count {
        atomicStore(&control.tallies[slot].stale, 0u);
        atomicStore(&control.tallies[slot].stale_convex, 0u);
        if params.stops_each_step != 0u && ends_step() {
            stop_after_this_tick();
        }
    }
    let duties = movers[min(slot, params.body_count - 1u)].duties;
    if slot < params.body_count && (duties & MOVES) != 0u {
        move_body(slot, duties);
    }
}

// The change of spin in a substep, in the body's axes: Euler's equations by the midpoint rule. Past a radian a substep
// the rule would not converge, so time is cut short.
fn midpoint_change(spin: vec3f, inertia: vec3f) -> vec3f {
    let rates = (inertia.yzx - inertia.zxy) / inertia * (params.substep / max(length(spin) * params.substep, 1.0));
    var change = vec3f(0);
    for (var i = 0u; i < GYROSCOPIC_ITERATIONS; i++) {
        let middle = spin + 0.5 * change;
        change = rates * middle.yzx * middle.zxy;
    }
    return change;
}
