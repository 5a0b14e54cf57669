// Applies the host's edits to bodies. They come sorted by body, and one thread applies all of a body's, in order.

import package::common::bindings::{
    LOCKS, args, bodies, check_loops_finished, edits, graph_nodes, halted, materials, new_bodies, params, solver_bodies,
    solver_scratch,
};
import package::common::body_flags::change_flags;
import package::common::locks::{freedom, world_inverse_inertia};
import package::common::maths::{compose, conjugate, hash, sign_of, to_array, to_vector};
import package::common::position::offset_to_point;
import package::constants::{
    ANGULAR_IMPULSE, ASLEEP, BLAST, BLAST_CELL, BOND, CONTACTS_DIRTY, DYNAMIC, EDITED, EVERY_BODY, FORCE, FORCE_AT,
    HAS_FORCE, HAS_PIVOT, HAS_SURFACE_VELOCITY, HAS_TARGET, IMPULSE, IMPULSE_AT, KINEMATIC, LOCKED_ROTATION,
    LOCKED_TRANSLATION, PLACE, REMOVE, REMOVED, REPLACE, RESET, SET_ANGULAR_VELOCITY, SET_DYNAMICS, SET_FRICTION,
    SET_LAYERS, SET_MASK, SET_POSE, SET_RESTITUTION, SET_SURFACE_VELOCITY, SET_TARGET, SET_TYPE, SET_VELOCITY,
    SUBSTEPPING_BITS, TORQUE, WORKGROUP,
};
import package::constraint::divergence::{are_bounded, stop_divergence};
import package::layout::{Edit, SolverBody};

// With a thread for each edit, the one at a body's first edit does the work. When some edits are for a cell or for
// every body (`args.item`), they come last in the list and there is a thread for each body. Both cases share one
// kernel, so that they round alike.
@compute @workgroup_size(WORKGROUP)
fn apply_edits(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x >= select(edits.count, params.body_count, args.item != 0u) || halted() {
        return;
    }
    var slot = thread.x;
    var first = thread.x;
    if args.item != 0u {
        first = first_edit_from(slot, 0u);
    } else {
        slot = edits.list[thread.x].body;
        if thread.x > 0u && edits.list[thread.x - 1u].body == slot {
            return;
        }
    }
    apply_in_order(slot, first);
}

// The index of the first edit for this body or cell whose order is at least `order`, or else `edits.count`.
fn first_edit_from(body: u32, order: u32) -> u32 {
    var low = 0u;
    var high = edits.count;
    while low < high {
        let middle = (low + high) / 2u;
        let key = vec2u(edits.list[middle].body, edits.list[middle].order);
        if key.x < body || (key.x == body && key.y < order) {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    return select(edits.count, low, low < edits.count && edits.list[low].body == body);
}

// The host lists each blast under the cells that it lies in, of a grid whose level suits its size.
fn blast_key(slot: u32, level: u32) -> u32 {
    let cell = bitcast<vec3u>(bodies[slot].coarse >> vec3u(level));
    return BLAST_CELL | (hash(hash(hash((hash(bodies[slot].world) ^ level) + cell.x) + cell.y) + cell.z) >> 2u);
}

// Returns whichever of two indices in the list has the edit that was made first.
fn earlier_edit(one: u32, other: u32) -> u32 {
    let is_other = one == edits.count || (other < edits.count && edits.list[other].order < edits.list[one].order);
    return select(one, other, is_other);
}

// An edit may move the body, so its cells are found afresh after each.
fn next_shared_edit(slot: u32, order: u32) -> u32 {
    var next = edits.count;
    if edits.list[edits.count - 1u].body == EVERY_BODY {
        next = first_edit_from(EVERY_BODY, order);
    }
    for (var levels = edits.blast_levels; levels != 0u; levels &= levels - 1u) {
        next = earlier_edit(next, first_edit_from(blast_key(slot, firstTrailingBit(levels)), order));
    }
    return next;
}

fn apply_in_order(slot: u32, first: u32) {
    var own = first;
    var order = 0u;
    loop {
        var next = select(edits.count, own, own < edits.count && edits.list[own].body == slot);
        if args.item != 0u {
            next = earlier_edit(next, next_shared_edit(slot, order));
        }
        if next == edits.count { break; }
        apply_edit(slot, edits.list[next]);
        order = edits.list[next].order + 1u;
        own += u32(edits.list[next].body == slot);
    }
    check_loops_finished();
}

fn apply_edit(slot: u32, edit: Edit) {
    let arm = offset_to_point(slot, edit.coarse, edit.fine);
    // The host may not know yet that the body left the world's bounds, or was set aside.
    let is_gone = (bodies[slot].flags & REMOVED) != 0u && edit.kind != PLACE;
    if is_gone || (edit.kind == BLAST && !is_in_blast(slot, edit, arm)) {
        return;
    }
    // The rest of its island wakes through its contacts, in the narrowphase.
    change_flags(slot, ASLEEP, 0u);
    bodies[slot].rest_steps = 0u;
    switch edit.kind {
        case PLACE, REPLACE {
            bodies[slot] = new_bodies[edit.word].body;
            solver_bodies[slot] = new_bodies[edit.word].solver_body;
            solver_scratch[slot].surface_velocity = to_array(new_bodies[edit.word].surface_velocity);
            graph_nodes[slot].ordinal = new_bodies[edit.word].ordinal;
            materials[slot] = new_bodies[edit.word].material;
        }
        case REMOVE { remove_body(slot); }
        case SET_POSE { set_pose(slot, edit); }
        case RESET { reset_body(slot, edit); }
        case SET_TARGET { set_target(slot, arm, edit); }
        case SET_TYPE { set_type(slot, edit); }
        case SET_DYNAMICS { set_dynamics(slot, edit); }
        case SET_VELOCITY {
            solver_bodies[slot].velocity = edit.value;
            change_flags(slot, HAS_PIVOT | HAS_TARGET, 0u);
        }
        case SET_ANGULAR_VELOCITY {
            solver_bodies[slot].angular_velocity = edit.value;
            change_flags(slot, HAS_TARGET, 0u);
        }
        case SET_SURFACE_VELOCITY {
            solver_scratch[slot].surface_velocity = to_array(edit.value);
            change_flags(
                slot,
                HAS_SURFACE_VELOCITY,
                EDITED | select(0u, HAS_SURFACE_VELOCITY, any(edit.value != vec3f(0))),
            );
        }
        case SET_FRICTION {
            bodies[slot].friction = edit.value.x;
            change_flags(slot, 0u, EDITED);
        }
        case SET_RESTITUTION { bodies[slot].restitution = edit.value.x; }
        case SET_LAYERS {
            bodies[slot].layers = edit.word;
            change_flags(slot, 0u, EDITED | CONTACTS_DIRTY);
        }
        case BOND {
            materials[slot].is_bonding = 1u;
            change_flags(slot, 0u, EDITED);
        }
        case SET_MASK { bodies[slot].mask = edit.word; }
        case IMPULSE { add_momentum(slot, edit.value, vec3f(0)); }
        case IMPULSE_AT { add_momentum(slot, edit.value, cross(arm, edit.value)); }
        case ANGULAR_IMPULSE { add_momentum(slot, vec3f(0), edit.value); }
        case FORCE { add_external_force(slot, edit.value, vec3f(0)); }
        case FORCE_AT { add_external_force(slot, edit.value, cross(arm, edit.value)); }
        case TORQUE { add_external_force(slot, vec3f(0), edit.value); }
        case BLAST { solver_bodies[slot].velocity += blast_velocity(edit.value.x, edit.value.y, -arm); }
        default {}
    }
    if LOCKS && (bodies[slot].flags & DYNAMIC) != 0u {
        solver_bodies[slot].velocity *= freedom(bodies[slot].flags, LOCKED_TRANSLATION);
        solver_bodies[slot].angular_velocity *= freedom(bodies[slot].flags, LOCKED_ROTATION);
    }
    if !are_bounded(solver_bodies[slot].velocity, solver_bodies[slot].angular_velocity) {
        stop_divergence(slot);
    }
}

fn remove_body(slot: u32) {
    bodies[slot].flags = REMOVED | EDITED | CONTACTS_DIRTY;
    solver_bodies[slot] = SolverBody();
}

fn set_pose(slot: u32, edit: Edit) {
    bodies[slot].coarse = edit.coarse;
    bodies[slot].fine = edit.fine;
    bodies[slot].rotation = edit.rotation;
    solver_bodies[slot].delta_position = vec3f(0);
    solver_bodies[slot].delta_rotation = vec3f(0);
    change_flags(slot, 0u, EDITED);
}

fn reset_body(slot: u32, edit: Edit) {
    set_pose(slot, edit);
    change_flags(slot, SUBSTEPPING_BITS | HAS_FORCE | HAS_TARGET, CONTACTS_DIRTY);
    solver_bodies[slot].velocity = vec3f(0);
    solver_bodies[slot].angular_velocity = vec3f(0);
}

// Sets the velocities that take a kinematic body to the edit's pose in one step. `edit.value.x` is 1 / dt.
fn set_target(slot: u32, arm: vec3f, edit: Edit) {
    let change = compose(edit.rotation, conjugate(bodies[slot].rotation));
    let sine = length(change.xyz);
    // The series is exact for small turns, where some devices' arc tangents are not.
    let ratio = select(atan2(sine, abs(change.w)) / max(sine, 0.1), 1.0 + sine * sine / 6.0, sine < 0.1);
    solver_bodies[slot].velocity = arm * edit.value.x;
    solver_bodies[slot].angular_velocity = change.xyz * (2.0 * ratio * sign_of(change.w) * edit.value.x);
    change_flags(slot, HAS_PIVOT, HAS_TARGET);
}

fn set_type(slot: u32, edit: Edit) {
    change_flags(slot, DYNAMIC | KINEMATIC | HAS_PIVOT | HAS_TARGET | HAS_FORCE, edit.word | EDITED | CONTACTS_DIRTY);
    if edit.word == 0u {
        solver_bodies[slot] = SolverBody();
    }
    set_dynamics(slot, edit);
}

// `Edit::setting_dynamics` in `src/layout/body.rs` packs the mass, inertia, gravity scale and damping into the edit.
fn set_dynamics(slot: u32, edit: Edit) {
    bodies[slot].inverse_inertia = edit.value;
    bodies[slot].gravity_scale = edit.rotation.y;
    bodies[slot].linear_damping = edit.rotation.z;
    bodies[slot].angular_damping = edit.rotation.w;
    let flags = bodies[slot].flags;
    let is_even = all(edit.value == edit.value.yzx) && (flags & (7u * LOCKED_ROTATION)) == 0u;
    solver_bodies[slot].inverse_mass = edit.rotation.x;
    solver_bodies[slot].inverse_inertia = select(-1.0, edit.value.x, is_even || (flags & DYNAMIC) == 0u);
}

fn add_momentum(slot: u32, linear: vec3f, angular: vec3f) {
    solver_bodies[slot].velocity += linear * solver_bodies[slot].inverse_mass;
    solver_bodies[slot].angular_velocity += world_inverse_inertia(slot, bodies[slot].inverse_inertia) * angular;
}

fn add_external_force(slot: u32, force: vec3f, torque: vec3f) {
    var sum = mat2x3f(force, torque);
    if (bodies[slot].flags & HAS_FORCE) != 0u {
        sum += mat2x3f(to_vector(solver_scratch[slot].force), to_vector(solver_scratch[slot].torque));
    }
    solver_scratch[slot].force = to_array(sum[0]);
    solver_scratch[slot].torque = to_array(sum[1]);
    change_flags(slot, 0u, HAS_FORCE);
}

fn is_in_blast(slot: u32, edit: Edit, arm: vec3f) -> bool {
    return (bodies[slot].flags & DYNAMIC) != 0u && bodies[slot].world == edit.word && length(arm) < edit.value.x;
}

fn blast_velocity(radius: f32, speed: f32, outward: vec3f) -> vec3f {
    let distance = length(outward);
    return select(vec3f(0, 1, 0), outward / distance, distance > 1e-6 * radius) * speed * (1.0 - distance / radius);
}
