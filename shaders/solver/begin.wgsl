// Prepares each body for the solve.

// Mover::duties: what the solver has to do for a body in this step, so that most sweeps read nothing else of it.
// It is solved on chip. A force model has no batches, and uses that bit for any body in motion.
const BATCHED: u32 = 1;
const MOVES: u32 = BATCHED;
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

// Before each collision pass. A later one has ordered the manifolds of every island that has substeps left.
@compute @workgroup_size(WORKGROUP)
fn begin_solve(@builtin(global_invocation_id) thread: vec3u) {
    var slot = task.page * params.page_slots + thread.x;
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
    if doublings_in_interval(flags) < task.doublings {
        return;
    }
    slot = prefetch_scratch(slot);
    load_share = share_for(doublings_of(flags));
    var duties: u32;
    if task.is_later_pass == 0u {
        duties = begin_step(slot, flags);
    } else {
        duties = (movers[slot].duties % SHARE) & ~HAS_ANCHORS;
    }
    clear_bids(slot);
    duties |= (SHARE * take_share_count(slot, duties)) | list_anchors(slot);
    movers[slot].duties = duties;
    if task.is_later_pass == 0u || begins_later_pass(slot) {
        if (duties & IN_PASSES) != 0u {
            workspaces[slot].earlier_travel = movers[slot].travel;
            workspaces[slot].earlier_turn = movers[slot].turn;
            workspaces[slot].earlier_moves = moves_of(slot);
        }
        // The inertia of a body with a locked axis follows its turning only here.
        if (FOOTPRINTS || LOCKS) && (duties & UNEVEN_INERTIA) != 0u {
            turn_inertia(slot, duties);
        }
        accelerate(slot, duties, vec3f(0), vec3f(0));
    }
}

// Nothing changes a kinematic body's motion, so that is known for the whole step.
fn begin_undriven(slot: u32, flags: u32) {
    movers[slot].duties = 0u;
    if moves_in_interval(flags) {
        movers[slot].travel = movers[slot].velocity * params.dt;
        movers[slot].turn = movers[slot].spin * params.dt;
    }
}

// Returns the duties that hold for the whole step.
fn begin_step(slot: u32, flags: u32) -> u32 {
    movers[slot].travel = vec3f(0);
    movers[slot].turn = vec3f(0);
    movers[slot].elapsed = 0.0;
    note_choice(slot, placement_of(slot));
    var duties = ACCELERATES | select(0u, OWN_FORCES, any(forces_of(slot) != vec3f(1, 0, 0)));
    duties |= select(0u, BATCHED, is_batched(placement_of(slot)));
    duties |= select(0u, HAS_PUSH, (flags & PUSHED) != 0u) | (flags & LOCK_BITS);
    duties |= select(0u, IN_PASSES, pass_doublings_of(flags) != 0u) | begin_steadying(slot, duties);
    return duties | select(0u, UNEVEN_INERTIA, (FOOTPRINTS || LOCKS) && movers[slot].inverse_inertia < 0.0);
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
    let list = anchored_list(slot);
    if is_empty(list) {
        return 0u;
    }
    atomicStore(&counts[anchored_body_key(atomicAdd(&control.tallies[task.page].anchored, 1u))], slot);
    sort_anchored(list.item, list.end);
    check_loops_finished();
    return HAS_ANCHORS;
}
