// Block time steps (Makino 1991). A step's pairs follow the velocities that it began with, so they lapse when an impact
// stops one of several fast bodies. Such an island takes the step in intervals of dt / 2^p, each of which finds its
// pairs afresh. An island that has already gone past an interval's start is ahead, and is marked ASLEEP until its turn.

// On a root: its island has an anchored manifold or a joint.
const HELD: u32 = 65536;
// On a fast body: its path crosses another's, so the two may meet if either is stopped.
const IN_STREAM: u32 = 131072;

// Whether the step's commands have later intervals, and whether this is one of them.
fn is_step_divided() -> bool {
    return params.recorded_interval_doublings != 0u;
}

fn is_later_interval() -> bool {
    return params.interval_start != 0u;
}

// The host records an interval wherever any island may begin one.
fn is_empty_interval() -> bool {
    return is_later_interval() && all_is_still();
}

// An interval starts at a multiple of its own length.
fn least_interval_doublings() -> u32 {
    return MOST_PASS_DOUBLINGS - countTrailingZeros(params.interval_start | WHOLE_STEP);
}

// A kinematic body takes the whole step in the first interval.
fn moves_in_interval(flags: u32) -> bool {
    return is_awake(flags) || ((flags & KINEMATIC) != 0u && !is_later_interval());
}

// It is ahead and cannot be rewound, so a body that runs into it stops short.
fn is_obstacle(flags: u32) -> bool {
    return is_later_interval() && (flags & (ASLEEP | FREE_FLIGHT)) == ASLEEP;
}

fn seconds_in(clock: u32) -> f32 {
    return f32(clock) * (params.dt / f32(WHOLE_STEP));
}

// Keeps where the interval has taken each body.
@compute @workgroup_size(WORKGROUP)
fn end_interval(@builtin(global_invocation_id) thread: vec3u) {
    let slot = thread.x;
    if slot >= params.body_count || halted() || is_empty_interval() {
        return;
    }
    let flags = bodies[slot].flags;
    let kept = &interval_ends[slot];
    if !is_later_interval() {
        *kept = IntervalEnd();
    }
    if moves_in_interval(flags) {
        let mover = movers[slot];
        *kept = IntervalEnd(
            bodies[slot].coarse, params.interval_start,
            bodies[slot].fine, params.interval_start + (WHOLE_STEP >> interval_doublings_of(flags)),
            bodies[slot].rotation, mover.velocity, mover.spin, (*kept).travel + mover.travel, (*kept).turn + mover.turn,
        );
    }
    if is_awake(flags) {
        bodies[slot].flags = flags | ASLEEP | (placement_of(slot) & FREE_FLIGHT);
    }
}

fn restore_interval_end(slot: u32) {
    let kept = interval_ends[slot];
    bodies[slot].coarse = kept.coarse;
    bodies[slot].fine = kept.fine;
    bodies[slot].rotation = kept.rotation;
    movers[slot].velocity = kept.velocity;
    movers[slot].spin = kept.spin;
}

// Wakes the bodies whose last interval ends where this one starts.
@compute @workgroup_size(WORKGROUP)
fn begin_interval(@builtin(global_invocation_id) thread: vec3u) {
    let slot = thread.x;
    if slot < params.body_count && !halted() && interval_ends[slot].end == params.interval_start {
        restore_interval_end(slot);
        bodies[slot].flags &= ~(ASLEEP | FREE_FLIGHT);
        if all_is_still() {
            atomicStore(&control.astir, 1u);
        }
    }
}

// The linear and the angular acceleration that it has with no contact.
fn free_acceleration(slot: u32, flags: u32) -> mat2x3f {
    let mover = movers[slot];
    let forces = forces_of(slot);
    var linear = params.gravity * forces.x - forces.y * mover.velocity;
    var angular = -forces.z * mover.spin;
    if (flags & ORBITS) != 0u {
        linear = cross(mover.spin, mover.velocity);
    } else if (flags & (PUSHED | DYNAMIC)) == (PUSHED | DYNAMIC) {
        linear += to_vector(workspaces[slot].force) * mover.inverse_mass;
        angular += world_inverse_inertia(slot, bodies[slot].inverse_inertia) * to_vector(workspaces[slot].torque);
    }
    return mat2x3f(linear * select(vec3f(1), freedom(flags, LOCKED_TRANSLATION), (flags & DYNAMIC) != 0u), angular);
}

// The part of its spin that is about its angular momentum. Turning about that keeps both the momentum and the energy.
fn steady_spin(slot: u32, flags: u32) -> vec3f {
    let spin = movers[slot].spin;
    if (flags & (DYNAMIC | (7u * LOCKED_ROTATION))) != DYNAMIC {
        return spin;
    }
    let moments = bodies[slot].inverse_inertia / largest(bodies[slot].inverse_inertia);
    let rotation = bodies[slot].rotation;
    let axis = unit_or(rotate(rotation, rotate(conjugate(rotation), spin) / moments), vec3f(0));
    return axis * dot(axis, spin);
}

// Takes the kinematic bodies, and those that are ahead in free flight, back to the interval's start. They keep what
// their own contacts gave them. At a time t into a flight of T, the path is the chord less a t (T - t) / 2.
@compute @workgroup_size(WORKGROUP)
fn rewind_bodies(@builtin(global_invocation_id) thread: vec3u) {
    let slot = thread.x;
    if slot >= params.body_count || all_is_still() || halted() {
        return;
    }
    let flags = bodies[slot].flags;
    if (flags & (FREE_FLIGHT | KINEMATIC)) == 0u {
        return;
    }
    restore_interval_end(slot);
    let past = seconds_in(params.interval_start - interval_ends[slot].start);
    let lead = seconds_in(interval_ends[slot].end - params.interval_start);
    let acceleration = free_acceleration(slot, flags);
    let steady = steady_spin(slot, flags);
    translate(slot, -lead * (movers[slot].travel / (past + lead) + 0.5 * past * acceleration[0]));
    bodies[slot].rotation = turned(bodies[slot].rotation, steady, -lead);
    movers[slot].velocity -= lead * acceleration[0];
    movers[slot].spin = rotate(rotation_by(-lead * steady), movers[slot].spin - lead * acceleration[1]);
}

// An island in free flight joins the interval if a body that takes it comes near.
@compute @workgroup_size(WORKGROUP)
fn find_rewound(thread: Thread) {
    let index = first_item(thread);
    if all_is_still() || !is_record(index) || (state_of(index) & IN_USE) == 0u || is_of_parts(index) {
        return;
    }
    let head = head_of(index);
    let activity = bounds[head.a].flags | bounds[head.b].flags;
    let may_join = (activity & (BOUNDS_ACTIVE | FREE_FLIGHT | SENSOR)) == (BOUNDS_ACTIVE | FREE_FLIGHT);
    if may_join && paths_meet(vec2u(head.a, head.b), swept_of(head.a), swept_of(head.b), activity, false) {
        let rewound = select(head.a, head.b, (bounds[head.b].flags & FREE_FLIGHT) != 0u);
        add_marks(bodies[rewound].island, WAKE_UP);
    }
}

@compute @workgroup_size(WORKGROUP)
fn wake_rewound(@builtin(global_invocation_id) thread: vec3u) {
    let slot = thread.x;
    if slot >= params.body_count || all_is_still() || halted() || (bodies[slot].flags & FREE_FLIGHT) == 0u {
        return;
    }
    if (atomicLoad(&nodes[bodies[slot].island].marks) & WAKE_UP) != 0u {
        let kept = &interval_ends[slot];
        (*kept).travel -= offset_to_point(slot, (*kept).coarse, (*kept).fine);
        (*kept).turn -= movers[slot].spin * seconds_in((*kept).end - params.interval_start);
        bodies[slot].flags &= ~(ASLEEP | FREE_FLIGHT);
        bounds[slot].flags ^= BOUNDS_ASLEEP | FREE_FLIGHT | BOUNDS_ACTIVE;
    }
}

// Ends a divided step. Bounds that were last swept over an interval are swept again in the next step.
@compute @workgroup_size(WORKGROUP)
fn end_intervals(@builtin(global_invocation_id) thread: vec3u) {
    let slot = thread.x;
    if slot >= params.body_count || halted() {
        return;
    }
    if slot == 0u {
        control.step++;
        control.tick = 0u;
        atomicStore(&control.astir, 1u);
    }
    if interval_ends[slot].end != 0u {
        restore_interval_end(slot);
        movers[slot].travel = interval_ends[slot].travel;
        movers[slot].turn = interval_ends[slot].turn;
        bodies[slot].flags &= ~(ASLEEP | FREE_FLIGHT | IN_INTERVALS);
    }
    end_step(slot, bodies[slot].flags);
    bounds[slot].flags |= BOUNDS_ACTIVE;
}
