// A DEM batch is a run of a force model's substeps that share one neighbour list and one submission. Each body has a
// Verlet skin (`neighbour_list.wgsl`). When any body has used up its own, the batch's later substeps do nothing, and
// the next batch builds a new list and carries on from there. Where batches end changes no result.
//
// A substep runs `collide.wgsl`, `static_contacts.wgsl`, `patches.wgsl`, `contact_forces.wgsl`, `sphere_forces.wgsl`
// and `motion.wgsl`, in that order. In those kernels, `args.item` is the substep's index in the DEM batch.

import package::broadphase::bounds::{skin_of, speed_in_widths};
import package::broadphase::fat_aabbs::commit_fat_aabb;
import package::common::bindings::{
    COHESION, DYNAMIC_WALLS, PARTS, args, bodies, counters, halted, lists, materials, merge_list_entry, params,
    solver_bodies,
};
import package::common::body_flags::is_moving;
import package::constants::{
    ACCELERATES, APPLIES_FORCE, CONTACTS_DIRTY, CUSTOM_GRAVITY_OR_DAMPING, DYNAMIC, EDITED, HAS_FORCE, LOCK_BITS, MOVES,
    ROTATION_USES_SKIN, SPEED_UNITS, SPHERE, SPLIT_COUNT_UNIT, WORKGROUP,
};
import package::dem::body_contacts::{body_contacts_of, is_static_entry};
import package::dem::clock::{is_substep_due, set_skin_left, skin_left, substeps_in_batch};
import package::dem::fluid::has_fluid;
import package::solver::integrate::gravity_and_damping_of;

// Sets each body's solver flags, gives it its full skin, and lists it for merging if it may have several contacts with
// walls.
@compute @workgroup_size(WORKGROUP)
fn begin_dem_batch(@builtin(global_invocation_id) thread: vec3u) {
    let slot = args.page * params.page_slots + thread.x;
    if slot >= params.body_count || !is_substep_due() {
        return;
    }
    let flags = bodies[slot].flags;
    var solver_flags = select(0u, MOVES, is_moving(flags));
    if (flags & DYNAMIC) != 0u {
        solver_flags |= ACCELERATES | (solver_bodies[slot].solver_flags / SPLIT_COUNT_UNIT * SPLIT_COUNT_UNIT)
            | (flags & LOCK_BITS);
        let is_custom = any(gravity_and_damping_of(slot) != vec3f(1, 0, 0)) || has_fluid();
        solver_flags |= select(0u, CUSTOM_GRAVITY_OR_DAMPING, is_custom);
        solver_flags |= select(0u, APPLIES_FORCE, (flags & HAS_FORCE) != 0u)
            | select(0u, ROTATION_USES_SKIN, bodies[slot].shape != SPHERE);
        set_skin_left(slot, skin_of(slot, 0.0));
        let body_contacts = body_contacts_of(slot);
        let has_several = body_contacts.end - body_contacts.item > 1u;
        if has_several && ((DYNAMIC_WALLS && PARTS) || is_static_entry(body_contacts.item + 1u)) {
            lists[merge_list_entry(atomicAdd(&counters.list_counts[args.page].static_contacts, 1u))] = slot;
        }
    }
    solver_bodies[slot].solver_flags = solver_flags;
}

@compute @workgroup_size(WORKGROUP)
fn finish_dem_batch(@builtin(global_invocation_id) thread: vec3u) {
    let slot = thread.x;
    if slot >= params.body_count || halted() {
        return;
    }
    let flags = bodies[slot].flags;
    if (flags & (EDITED | CONTACTS_DIRTY)) != 0u {
        // A body stays new until it has had a substep.
        bodies[slot].flags = flags & ~(select(0u, EDITED, substeps_in_batch() > 0u) | CONTACTS_DIRTY);
        if COHESION && substeps_in_batch() > 0u {
            materials[slot].is_bonding = 0u;
        }
    }
    commit_fat_aabb(slot);
    if (flags & DYNAMIC) != 0u && substeps_in_batch() > 0u {
        report_speed(slot);
    }
}

// Reports the speeds from which the host chooses later skins and batch lengths (src/gpu/skin_tuner.rs). The excess
// speed is what a body went beyond its own part of the skin, in widths a substep. The mean is over a sample of 2^18
// bodies at most, so its sum fits.
fn report_speed(slot: u32) {
    let max_excess_speed =
        max(params.skin - skin_left(slot) / bodies[slot].width, 0.0) / f32(substeps_in_batch());
    if atomicLoad(&counters.max_excess_speed) < bitcast<u32>(max_excess_speed) {
        atomicMax(&counters.max_excess_speed, bitcast<u32>(max_excess_speed));
    }
    if slot % 16u == 0u {
        atomicAdd(&counters.speed_sum, u32(min(speed_in_widths(slot) * SPEED_UNITS, 16383.0)));
        atomicAdd(&counters.speed_count, 1u);
    }
}

// Advances the step and substep counters by the substeps that the DEM batch took.
@compute @workgroup_size(WORKGROUP)
fn count_substeps(@builtin(local_invocation_index) page: u32) {
    if halted() {
        return;
    }
    counters.pools[page].restored = 0u;
    if page == 0u {
        let substep_count = counters.substep_index + substeps_in_batch();
        counters.step += substep_count / params.substeps;
        counters.substep_index = substep_count % params.substeps;
    }
}
