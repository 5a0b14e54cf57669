// A leg is the substeps of a force model, here called ticks, that share one list of pairs and one submission. Each body
// has a leash, and the list has every pair that could touch within their leashes. When one runs out, the leg's later
// ticks do nothing. Where legs end changes no result. In a tick's kernels, `task.item` is its place in the leg.

// In Mover::duties, beside the constraint solver's: turning moves its surface.
const SWINGS: u32 = HAS_ANCHORS;

// `control.stop` is 0, or one more than the ticks that the leg has been cut to.
fn ticks_in_leg() -> u32 {
    return select(min(atomicLoad(&control.stop) - 1u, params.leg_ticks), 0u, halted());
}

fn is_ticking() -> bool {
    return task.item < ticks_in_leg();
}

fn stop_after_this_tick() {
    atomicStore(&control.stop, task.item + 2u);
}

// The host reads only after a leg that ran to its end, so what is only there to be read can wait until then.
fn is_last_tick() -> bool {
    return task.item + 1u == params.leg_ticks;
}

// Whether a step begins after this many of the leg's ticks.
fn is_between_steps(ticks: u32) -> bool {
    return small_quotient(control.tick + ticks, params.substeps) * params.substeps == control.tick + ticks;
}

fn ends_step() -> bool {
    return is_between_steps(task.item + 1u);
}

fn is_mid_step() -> bool {
    return control.tick != 0u;
}

@compute @workgroup_size(WORKGROUP)
fn begin_leg(@builtin(global_invocation_id) thread: vec3u) {
    let slot = task.page * params.page_slots + thread.x;
    if slot >= params.body_count || !is_ticking() {
        return;
    }
    let flags = bodies[slot].flags;
    var duties = select(0u, MOVES, is_moving(flags));
    if (flags & DYNAMIC) != 0u {
        duties |= ACCELERATES | (movers[slot].duties / SHARE * SHARE) | (flags & LOCK_BITS);
        duties |= select(0u, OWN_FORCES, any(forces_of(slot) != vec3f(1, 0, 0)));
        duties |= select(0u, HAS_PUSH, (flags & PUSHED) != 0u) | select(0u, SWINGS, bodies[slot].shape != SPHERE);
        movers[slot].elapsed = leash_of(slot, 0.0);
        let ties = ties_of(slot);
        if ties.end - ties.item > 1u && is_wall_tie(ties.item + 1u) {
            lists[walled_entry(atomicAdd(&control.tallies[task.page].anchored, 1u))] = slot;
        }
    }
    movers[slot].duties = duties;
}

@compute @workgroup_size(WORKGROUP)
fn finish_leg(@builtin(global_invocation_id) thread: vec3u) {
    let slot = thread.x;
    if slot >= params.body_count || halted() {
        return;
    }
    let flags = bodies[slot].flags;
    if (flags & (EDITED | RENEWED)) != 0u {
        bodies[slot].flags = flags & ~(EDITED | RENEWED);
    }
    commit_region(slot);
    if (flags & DYNAMIC) != 0u && ticks_in_leg() > 0u {
        report_pace(slot);
    }
}

// For the host to fit later legs to. The sample is of 2^18 bodies at most, so its sum fits.
fn report_pace(slot: u32) {
    let surprise = max(params.leash - movers[slot].elapsed / bodies[slot].width, 0.0) / f32(ticks_in_leg());
    if atomicLoad(&control.surprise) < bitcast<u32>(surprise) {
        atomicMax(&control.surprise, bitcast<u32>(surprise));
    }
    if slot % 16u == 0u {
        atomicAdd(&control.pace_sum, u32(min(pace_of(slot) * PACE_UNITS, 16383.0)));
        atomicAdd(&control.pace_count, 1u);
    }
}

@compute @workgroup_size(WORKGROUP)
fn count_ticks(@builtin(local_invocation_index) page: u32) {
    if halted() {
        return;
    }
    control.pools[page].restored = 0u;
    if page == 0u {
        let ticks = control.tick + ticks_in_leg();
        control.step += ticks / params.substeps;
        control.tick = ticks % params.substeps;
    }
}
