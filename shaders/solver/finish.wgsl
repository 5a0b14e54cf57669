// The end of a step or an interval: commits each body's motion, updates its sleep timer and clears its scratch.

import package::broadphase::fat_aabbs::commit_fat_aabb;
import package::common::bindings::{bodies, counters, counts, halted, params, solver_bodies};
import package::common::body_flags::{change_flags, is_awake};
import package::common::maths::{rotate, rotation_by};
import package::common::position::translate;
import package::common::prefetch::prefetch_bounds;
import package::common::table::{clamped_share_key, loop_cut_key};
import package::constants::{
    ANISOTROPIC_INERTIA, BOUNDS_ACTIVE, CONTACTS_DIRTY, EDITED, HAS_DIVERGED, HAS_FORCE, HAS_PIVOT, HAS_TARGET, JOINTED,
    ROTATES_IN_SUBSTEPS, WORKGROUP,
};
import package::constraint::divergence::{has_diverged, stop_divergence};
import package::graph::islands::clear_node;
import package::graph::sleep::update_sleep_timer;
import package::intervals::clock::{is_empty_interval, is_step_divided, moves_in_interval};
import package::shapes::shape_pool::is_composite;
import package::solver::integrate::rotate_body;

// The solver moved a pivoting kinematic body along its tangent. This integrates the true arc, by Simpson's rule.
fn follow_orbit(slot: u32) {
    let start = solver_bodies[slot].velocity;
    let middle = rotate(rotation_by(0.5 * solver_bodies[slot].delta_rotation), start);
    let end = rotate(rotation_by(solver_bodies[slot].delta_rotation), start);
    solver_bodies[slot].delta_position = (start + 4.0 * middle + end) * (params.dt / 6.0);
    solver_bodies[slot].velocity = end;
}

// Takes back the motion that `clamp_motion` has ruled out. A convex body keeps its whole rotation, which is how a rod
// that has dug in gets free.
fn apply_clamp(slot: u32) {
    let share = bitcast<f32>(atomicLoad(&counts[clamped_share_key(slot)]));
    if share == 0.0 {
        return;
    }
    solver_bodies[slot].delta_position *= 1.0 - share;
    if is_composite(bodies[slot].shape) {
        if (solver_bodies[slot].solver_flags & ROTATES_IN_SUBSTEPS) != 0u {
            rotate_body(slot, solver_bodies[slot].delta_rotation * -share);
        }
        solver_bodies[slot].delta_rotation *= 1.0 - share;
    }
}

// Commits the interval, and leaves the per-body scratch clear for the next. That ends the step, unless it is divided.
@compute @workgroup_size(WORKGROUP)
fn finish_interval(@builtin(global_invocation_id) thread: vec3u) {
    var slot = thread.x;
    if halted() {
        return;
    }
    if slot == 0u {
        counters.step += u32(!is_step_divided());
        counters.substep_index = select(0u, params.interval_start + 1u, is_step_divided());
        atomicOr(&counters.loop_cut, atomicLoad(&counts[loop_cut_key()]));
    }
    if is_empty_interval() {
        return;
    }
    if slot < params.page_count {
        counters.pools[slot].restored = 0u;
    }
    if slot >= params.body_count {
        return;
    }
    let flags = bodies[slot].flags;
    if is_awake(flags) {
        slot = prefetch_bounds(slot);
    }
    if (flags & (EDITED | CONTACTS_DIRTY)) != 0u {
        change_flags(slot, EDITED | CONTACTS_DIRTY, 0u);
    }
    if moves_in_interval(flags) {
        apply_clamp(slot);
        if has_diverged(slot) || (flags & HAS_DIVERGED) != 0u {
            stop_divergence(slot);
        }
        if (flags & HAS_PIVOT) != 0u {
            follow_orbit(slot);
        }
        translate(slot, solver_bodies[slot].delta_position);
        let solver_flags = solver_bodies[slot].solver_flags;
        if (solver_flags & ROTATES_IN_SUBSTEPS) == 0u {
            rotate_body(slot, solver_bodies[slot].delta_rotation);
        } else if (solver_flags & (JOINTED | ANISOTROPIC_INERTIA)) == JOINTED {
            solver_bodies[slot].inverse_inertia = bodies[slot].inverse_inertia.x;
        }
    }
    if is_awake(flags) && params.rest_steps != 0u {
        update_sleep_timer(slot, flags);
    }
    if (commit_fat_aabb(slot) & BOUNDS_ACTIVE) != 0u || is_awake(flags) {
        clear_node(slot);
    }
    if !is_step_divided() {
        end_step(slot, flags);
    }
}

// External forces and kinematic targets last for one step.
fn end_step(slot: u32, flags: u32) {
    if (flags & HAS_TARGET) != 0u {
        solver_bodies[slot].velocity = vec3f(0);
        solver_bodies[slot].angular_velocity = vec3f(0);
    }
    if (flags & (HAS_FORCE | HAS_TARGET)) != 0u {
        change_flags(slot, HAS_FORCE | HAS_TARGET, 0u);
    }
}
