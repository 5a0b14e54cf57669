// Finds a thread's articulation, and reads and writes its links' bodies. One thread takes a whole tree, whose links are
// in depth-first order: a sweep to the leaves counts up, and one to the root counts down.

import package::articulations::spatial::symmetric_from;
import package::common::bindings::{args, bodies, halted, joints, links, params, solver_bodies};
import package::common::body_flags::is_awake;
import package::constants::{ACTIVE, ARTICULATED, REMOVED};
import package::substeps::division::{doublings_in_interval, doublings_of, scale_for_doublings, substep_scale};

// The thread's articulation: its root, the link after its last, and the slot of a body that stands for its island.
var<private> tree_root: u32;
var<private> tree_end: u32;
var<private> tree_body: u32;

// Returns whether the articulation still exists. The device may have removed its links, whose ids may have been used
// again.
fn select_tree(number: u32) -> bool {
    if number >= params.articulation_count || halted() {
        return false;
    }
    tree_root = links[number].listed_root;
    tree_end = links[tree_root].end;
    tree_body = links[tree_root + 1u].slot;
    return has_its_joint(tree_root) && (bodies[tree_body].flags & REMOVED) == 0u;
}

// A root names the joint of its first child.
fn has_its_joint(link: u32) -> bool {
    let joint = &joints[links[link].joint];
    return (*joint).status == ACTIVE && ((*joint).flags & ARTICULATED) != 0u;
}

// Returns whether the articulation takes the present substep.
fn select_running_tree(number: u32) -> bool {
    if !select_tree(number) {
        return false;
    }
    let flags = bodies[tree_body].flags;
    substep_scale = scale_for_doublings(doublings_of(flags));
    return is_awake(flags) && doublings_in_interval(flags) >= args.doublings;
}

fn link_is(link: u32, flags: u32) -> bool {
    return (links[link].flags & flags) != 0u;
}

fn body_velocity_of(slot: u32) -> mat2x3f {
    return mat2x3f(solver_bodies[slot].angular_velocity, solver_bodies[slot].velocity);
}

fn set_body_velocity(slot: u32, velocity: mat2x3f) {
    solver_bodies[slot].angular_velocity = velocity[0];
    solver_bodies[slot].velocity = velocity[1];
}

fn link_momentum(link: u32, velocity: mat2x3f) -> mat2x3f {
    return mat2x3f(symmetric_from(links[link].moments) * velocity[0], velocity[1] * links[link].mass);
}

// Adds the impulse of a contact or an ordinary joint.
fn add_constraint_impulse(link: u32, impulse: mat2x3f) {
    links[link].pending += impulse;
    links[link].repeated += impulse;
}
