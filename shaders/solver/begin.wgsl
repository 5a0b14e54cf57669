// Prepares each body for the solve: sets its solver flags, sorts its static contacts, and integrates its velocity for
// the first substep.

import package::common::bindings::{
    LOCKS, MULTI_POINT, args, bodies, check_loops_finished, counters, counts, graph_nodes, halted, params,
    solver_bodies, solver_scratch,
};
import package::common::body_flags::is_awake;
import package::common::inertia::update_world_inertia;
import package::common::maths::{rotate, rotation_by};
import package::common::prefetch::prefetch_scratch;
import package::common::table::static_body_key;
import package::common::threads::is_empty;
import package::constants::{
    ACCELERATES, ANISOTROPIC_INERTIA, APPLIES_FORCE, BATCHED, CUSTOM_GRAVITY_OR_DAMPING, HAS_FORCE, HAS_STATIC_CONTACTS,
    IN_PASSES, JOINTED, LOCK_BITS, ROTATES_IN_SUBSTEPS, ROTATION_LOCKS, SPLIT_COUNT_UNIT, WORKGROUP,
};
import package::graph::batches::{is_batched, placement_of};
import package::graph::colouring::clear_proposals;
import package::graph::order::{sort_static_contacts, static_list};
import package::intervals::clock::moves_in_interval;
import package::joints::graph::is_marked_as_link;
import package::joints::inertia_inflation::begin_inertia_inflation;
import package::solver::impacts::progress::begin_impacts;
import package::solver::integrate::{gravity_and_damping_of, integrate_velocity, rotate_body};
import package::solver::iteration::is_link;
import package::substeps::choice::note_choice;
import package::substeps::division::{
    begins_later_pass, doublings_in_interval, doublings_of, pass_doublings_of, scale_for_doublings, substep_scale,
    substeps_moved_by,
};

// Runs before the substeps of each collision pass. A later pass has ordered the manifolds of every island that has
// substeps left. In a world with restitution it runs again after the impact solver, with an `args.item` of 1, and only
// then integrates.
@compute @workgroup_size(WORKGROUP)
fn begin_solve(@builtin(global_invocation_id) thread: vec3u) {
    var slot = args.page * params.page_slots + thread.x;
    if slot >= params.body_count || halted() {
        return;
    }
    let flags = bodies[slot].flags;
    if !is_awake(flags) {
        if args.is_later_pass == 0u && args.item == 0u {
            begin_inactive(slot, flags);
        }
        return;
    }
    if doublings_in_interval(flags) < args.doublings {
        return;
    }
    slot = prefetch_scratch(slot);
    substep_scale = scale_for_doublings(doublings_of(flags));
    let begins_pass = args.is_later_pass == 0u || begins_later_pass(slot);
    var solver_flags = solver_bodies[slot].solver_flags;
    if args.item == 0u {
        solver_flags = begin_body(slot, flags, begins_pass);
    } else if begins_pass && (solver_flags & ROTATES_IN_SUBSTEPS) != 0u {
        rotate_by_shift(slot, solver_flags);
    }
    if !begins_pass {
        return;
    }
    // If a body has a locked axis, its world inertia is updated only here.
    if (MULTI_POINT || LOCKS) && (solver_flags & ANISOTROPIC_INERTIA) != 0u {
        update_world_inertia(slot, solver_flags);
    }
    if args.item == params.bounces {
        if (solver_flags & IN_PASSES) != 0u {
            solver_scratch[slot].earlier_substeps_moved = substeps_moved_by(slot);
        }
        if !is_link(solver_flags) {
            integrate_velocity(slot, solver_flags, vec3f(0), vec3f(0));
        }
    } else {
        begin_impacts(slot, solver_flags);
    }
}

// Returns the body's solver flags.
fn begin_body(slot: u32, flags: u32, begins_pass: bool) -> u32 {
    var solver_flags: u32;
    if args.is_later_pass == 0u {
        solver_flags = begin_step(slot, flags);
    } else {
        solver_flags = (solver_bodies[slot].solver_flags % SPLIT_COUNT_UNIT) & ~HAS_STATIC_CONTACTS;
    }
    clear_proposals(slot);
    solver_flags |= (SPLIT_COUNT_UNIT * take_split_count(slot, solver_flags)) | list_static_contacts(slot);
    solver_bodies[slot].solver_flags = solver_flags;
    if begins_pass && (solver_flags & IN_PASSES) != 0u {
        solver_scratch[slot].earlier_delta_position = solver_bodies[slot].delta_position;
        solver_scratch[slot].earlier_delta_rotation = solver_bodies[slot].delta_rotation;
    }
    return solver_flags;
}

// Applies the rotation by which its impacts have shifted the body. If the moments differ, the angular velocity turns
// too, which keeps the energy.
fn rotate_by_shift(slot: u32, solver_flags: u32) {
    let earlier = select(vec3f(0), solver_scratch[slot].earlier_delta_rotation, args.is_later_pass != 0u);
    let turn = solver_bodies[slot].delta_rotation - earlier;
    if any(turn != vec3f(0)) {
        rotate_body(slot, turn);
        if (solver_flags & (ANISOTROPIC_INERTIA | ROTATION_LOCKS)) == ANISOTROPIC_INERTIA {
            solver_bodies[slot].angular_velocity = rotate(rotation_by(turn), solver_bodies[slot].angular_velocity);
        }
    }
}

// Prepares a static, kinematic or sleeping body. Nothing changes a kinematic body's velocity, so its motion is known
// for the whole step.
fn begin_inactive(slot: u32, flags: u32) {
    solver_bodies[slot].solver_flags = 0u;
    if moves_in_interval(flags) {
        solver_bodies[slot].delta_position = solver_bodies[slot].velocity * params.dt;
        solver_bodies[slot].delta_rotation = solver_bodies[slot].angular_velocity * params.dt;
    }
}

// Returns the solver flags that hold for the whole step.
fn begin_step(slot: u32, flags: u32) -> u32 {
    solver_bodies[slot].delta_position = vec3f(0);
    solver_bodies[slot].delta_rotation = vec3f(0);
    solver_bodies[slot].elapsed = 0.0;
    note_choice(slot, placement_of(slot));
    var solver_flags = select(ACCELERATES, 0u, is_marked_as_link(slot));
    solver_flags |= select(0u, CUSTOM_GRAVITY_OR_DAMPING, any(gravity_and_damping_of(slot) != vec3f(1, 0, 0)));
    solver_flags |= select(0u, BATCHED, is_batched(placement_of(slot)));
    solver_flags |= select(0u, APPLIES_FORCE, (flags & HAS_FORCE) != 0u) | (flags & LOCK_BITS);
    solver_flags |= select(0u, IN_PASSES, pass_doublings_of(flags) != 0u) | begin_inertia_inflation(slot, solver_flags);
    return solver_flags | select(
        0u,
        ANISOTROPIC_INERTIA,
        (MULTI_POINT || LOCKS) && solver_bodies[slot].inverse_inertia < 0.0,
    );
}

// Returns the body's count of uncoloured manifolds and joints, among which its mass is split. The manifolds' count is
// cleared, since each collision pass counts them again.
fn take_split_count(slot: u32, solver_flags: u32) -> u32 {
    var count = atomicLoad(&graph_nodes[slot].split_count);
    if count != 0u {
        atomicStore(&graph_nodes[slot].split_count, 0u);
    }
    if (solver_flags & JOINTED) != 0u {
        count += atomicLoad(&graph_nodes[slot].joint_split_count);
    }
    return count;
}

// Sorts the body's static contacts, and lists the body if it has any. Returns the solver flag that they add.
fn list_static_contacts(slot: u32) -> u32 {
    let list = static_list(slot);
    if is_empty(list) {
        return 0u;
    }
    atomicStore(&counts[static_body_key(atomicAdd(&counters.list_counts[args.page].static_contacts, 1u))], slot);
    sort_static_contacts(list.item, list.end);
    check_loops_finished();
    return HAS_STATIC_CONTACTS;
}
