// Finds a thread's articulation, and reads and writes its links. One thread takes a whole tree, whose links are in
// depth-first order: a sweep to the leaves counts up, and one to the root counts down.
//
// A sweep's time is that of its loads and stores. So it carries what a link and its `FIRST_CHILD` exchange in
// variables, and only a link that `FORKS` stores that for its other children.

import package::articulations::spatial::symmetric_from;
import package::common::bindings::{args, bodies, halted, joints, links, params, solver_bodies};
import package::common::body_flags::is_awake;
import package::constants::{ACTIVE, ARTICULATED, REMOVED, SLIDES};
import package::substeps::division::{doublings_in_interval, doublings_of, scale_for_doublings, substep_scale};

// The thread's articulation: its root, the link after its last, the slot of a body that stands for its island, and the
// root's flags.
var<private> tree_root: u32;
var<private> tree_end: u32;
var<private> tree_body: u32;
var<private> tree_flags: u32;

// Returns whether the articulation still exists. The device may have removed its links, whose ids may have been used
// again.
fn select_tree(number: u32) -> bool {
    if number >= params.articulation_count || halted() {
        return false;
    }
    tree_root = links[number].listed_root;
    tree_end = links[tree_root].end;
    tree_body = links[tree_root + 1u].slot;
    tree_flags = links[tree_root].flags;
    // A root names the joint of its first child.
    let joint = &joints[links[tree_root].joint];
    return (*joint).status == ACTIVE && ((*joint).flags & ARTICULATED) != 0u
        && (bodies[tree_body].flags & REMOVED) == 0u;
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

fn has_any(flags: u32, wanted: u32) -> bool {
    return (flags & wanted) != 0u;
}

fn set_tree_flag(flag: u32, is_set: bool) {
    tree_flags = select(tree_flags & ~flag, tree_flags | flag, is_set);
    links[tree_root].flags = tree_flags;
}

// The link's origin from its parent's, and its joint's axis S.
struct LinkFrame {
    offset: vec3f,
    axis: mat2x3f,
}

// With the joint's direction e, and the arm r from its anchor to the link's origin, S = (e, e × r) for a hinge, and
// (0, e) for a slider.
fn axis_from(direction: vec3f, arm: vec3f, flags: u32) -> mat2x3f {
    let slides = has_any(flags, SLIDES);
    return mat2x3f(select(direction, vec3f(0), slides), select(cross(direction, arm), direction, slides));
}

fn link_frame_of(link: u32, flags: u32) -> LinkFrame {
    return LinkFrame(links[link].offset, axis_from(links[link].direction, links[link].arm, flags));
}

// A link's own inertia. It is zero without `HAS_MASS`.
struct LinkInertia {
    moments: mat3x3f,
    mass: f32,
}

fn link_inertia_of(link: u32) -> LinkInertia {
    return LinkInertia(symmetric_from(links[link].moments), links[link].mass);
}

fn momentum_at(inertia: LinkInertia, velocity: mat2x3f) -> mat2x3f {
    return mat2x3f(inertia.moments * velocity[0], velocity[1] * inertia.mass);
}

fn body_velocity_of(slot: u32) -> mat2x3f {
    return mat2x3f(solver_bodies[slot].angular_velocity, solver_bodies[slot].velocity);
}

fn set_body_velocity(slot: u32, velocity: mat2x3f) {
    solver_bodies[slot].angular_velocity = velocity[0];
    solver_bodies[slot].velocity = velocity[1];
}

// Adds the impulse of a contact or an ordinary joint.
fn add_constraint_impulse(link: u32, impulse: mat2x3f) {
    links[link].pending += impulse;
    links[link].repeated += impulse;
}
