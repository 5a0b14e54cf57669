// The last thing that a step does to each body.

fn is_moving(flags: u32) -> bool {
    return is_awake(flags) || (flags & KINEMATIC) != 0u;
}

// The solver saw the body move along the tangent. It really follows the arc, here by Simpson's rule.
fn follow_orbit(slot: u32) {
    let start = movers[slot].velocity;
    let middle = rotate(rotation_by(0.5 * movers[slot].turn), start);
    let end = rotate(rotation_by(movers[slot].turn), start);
    movers[slot].travel = (start + 4.0 * middle + end) * (params.dt / 6.0);
    movers[slot].velocity = end;
}

// Commits the interval, and leaves the per-body scratch clear for the next. That ends the step, unless it is divided.
@compute @workgroup_size(WORKGROUP)
fn finish_interval(@builtin(global_invocation_id) thread: vec3u) {
    var slot = thread.x;
    if halted() {
        return;
    }
    if slot == 0u {
        control.step += u32(!is_step_divided());
        control.tick = select(0u, params.interval_start + 1u, is_step_divided());
        atomicOr(&control.loop_cut, atomicLoad(&counts[loop_cut_key()]));
    }
    if is_empty_interval() {
        return;
    }
    if slot < params.page_count {
        control.pools[slot].restored = 0u;
    }
    if slot >= params.body_count {
        return;
    }
    let flags = bodies[slot].flags;
    if is_awake(flags) {
        slot = prefetch_bounds(slot);
    }
    if (flags & (EDITED | RENEWED)) != 0u {
        change_flags(slot, EDITED | RENEWED, 0u);
    }
    if moves_in_interval(flags) {
        if has_overflowed(slot) || (flags & OVERFLOWED) != 0u {
            stop_overflow(slot);
        }
        if (flags & ORBITS) != 0u {
            follow_orbit(slot);
        }
        translate(slot, movers[slot].travel);
        let duties = movers[slot].duties;
        if (duties & TURNS) == 0u {
            turn_body(slot, movers[slot].turn);
        } else if (duties & (JOINTED | UNEVEN_INERTIA)) == JOINTED {
            movers[slot].inverse_inertia = bodies[slot].inverse_inertia.x;
        }
    }
    if is_awake(flags) && params.rest_steps != 0u {
        count_rest(slot, flags);
    }
    if (commit_region(slot) & BOUNDS_ACTIVE) != 0u || is_awake(flags) {
        clear_node(slot);
    }
    if !is_step_divided() {
        end_step(slot, flags);
    }
}

// A push and a target last for one step.
fn end_step(slot: u32, flags: u32) {
    if (flags & TARGETED) != 0u {
        movers[slot].velocity = vec3f(0);
        movers[slot].spin = vec3f(0);
    }
    if (flags & (PUSHED | TARGETED)) != 0u {
        change_flags(slot, PUSHED | TARGETED, 0u);
    }
}
