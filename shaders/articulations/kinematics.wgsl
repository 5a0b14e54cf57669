// Forward kinematics: the links' poses and velocities, from the root's and the joints'. A link's origin is its centre
// of mass, or between two joints of a chain the anchor of the first. Its velocity is V = X V_parent + S w.

import package::articulations::links::{
    axis_from, body_velocity_of, has_any, set_body_velocity, tree_body, tree_end, tree_flags, tree_root,
};
import package::articulations::spatial::{at_child, terms_of};
import package::common::access::add_motion;
import package::common::bindings::{bodies, counts, joints, links, solver_bodies};
import package::common::inertia::update_world_inertia;
import package::common::maths::{axes_of, compose, conjugate, rotate, rotation_by, turned};
import package::common::table::clamped_share_key;
import package::common::threads::{StridedRange, advance};
import package::constants::{ANISOTROPIC_INERTIA, CHAINED, FIRST_CHILD, FORKS, HAS_MASS, JOINTED, SLIDES, UPDATES_BODY};
import package::joints::axes::is_static;
import package::joints::transmission::{advance_coordinate, coordinate_of, remainder_of, whole_units_of};
import package::solver::integrate::rotate_body;
import package::substeps::division::{substep, substeps_moved_by};

// A link's rotation, its origin from its parent's, its joint's direction, and the arm from that to its origin.
struct Placement {
    rotation: vec4f,
    offset: vec3f,
    direction: vec3f,
    arm: vec3f,
}

// The joint's anchor from the parent link's origin, in the parent body's axes. A static base is centred on the anchor.
fn lever_to_joint(link: u32, flags: u32, index: u32) -> vec3f {
    var lever = joints[index].anchor_a;
    if has_any(flags, CHAINED) {
        lever -= joints[links[link - 1u].joint].anchor_a;
    } else if link == tree_root + 1u && is_static(joints[index].a) {
        lever = vec3f(0);
    }
    return lever;
}

// `index` is the link's joint, and `parent` its parent's rotation.
fn place_link(link: u32, flags: u32, index: u32, parent: vec4f) -> Placement {
    let frame_a = joints[index].frame_a;
    let direction = rotate(parent, rotate(frame_a, vec3f(1, 0, 0)));
    let whole_units = whole_units_of(index);
    let remainder = remainder_of(index);
    var placement = Placement(parent, rotate(parent, lever_to_joint(link, flags, index)), direction, vec3f(0));
    if has_any(flags, SLIDES) {
        placement.offset += direction * (whole_units + remainder);
    } else {
        // A whole turn negates a quaternion, which would otherwise jump.
        let parity = 1.0 - 4.0 * fract(0.5 * whole_units);
        placement.rotation = compose(rotation_by(direction * remainder), parent) * parity;
    }
    if has_any(flags, HAS_MASS) {
        placement.rotation = normalize(compose(compose(placement.rotation, frame_a), conjugate(joints[index].frame_b)));
        placement.arm = -rotate(placement.rotation, joints[index].anchor_b);
        placement.offset += placement.arm;
    }
    return placement;
}

// A link's rotation, its origin from where its body began the interval, and its velocity.
struct LinkMotion {
    rotation: vec4f,
    travel: vec3f,
    velocity: mat2x3f,
}

fn motion_of_root(has_moved: bool) -> LinkMotion {
    let slot = links[tree_root].slot;
    let velocity = body_velocity_of(slot);
    if has_any(tree_flags, HAS_MASS) {
        return LinkMotion(bodies[slot].rotation, solver_bodies[slot].delta_position, velocity);
    }
    let time = select(0.0, f32(substeps_moved_by(tree_body)) * substep(), has_moved);
    return LinkMotion(turned(bodies[slot].rotation, velocity[0], time), velocity[1] * time, velocity);
}

// When `place_links` runs. Until a collision pass ends, it serves only the bodies with `UPDATES_BODY`. Within the pass
// they keep their travel, from which the contacts have cached their separations.
const BEFORE_STEP: u32 = 0;
const BEFORE_PASS: u32 = 1;
const WITHIN_PASS: u32 = 2;
const AFTER_PASS: u32 = 3;
const AFTER_CLAMP: u32 = 4;

// Poses every link, and gives their bodies the poses and the velocities that follow. Before a pass the bodies keep
// their velocities, and one that differs gets `UPDATES_BODY`, so that `absorb_impulses` finds it.
fn place_links(moment: u32) {
    var motion = motion_of_root(moment != BEFORE_STEP);
    var run = StridedRange(tree_root, tree_end, 1u);
    loop {
        let own = &links[run.item];
        var flags = (*own).flags;
        if run.item != tree_root {
            if !has_any(flags, FIRST_CHILD) {
                let fork = &links[(*own).parent];
                motion = LinkMotion((*fork).rotation, (*fork).travel, (*fork).velocity);
            }
            motion = move_link(run.item, flags, motion, moment != AFTER_CLAMP);
        }
        if has_any(flags, HAS_MASS) {
            let slot = (*own).slot;
            if moment == BEFORE_PASS {
                let change = body_velocity_of(slot) - motion.velocity;
                flags |= select(0u, UPDATES_BODY, any(change[0] != vec3f(0)) || any(change[1] != vec3f(0)));
                (*own).flags = flags;
            }
            if has_any(flags, UPDATES_BODY) || moment >= AFTER_PASS {
                update_body(slot, motion, moment);
            }
            if moment != AFTER_CLAMP {
                turn_inertia(run.item, flags, slot, motion.rotation);
            }
        }
        if has_any(flags, FORKS | UPDATES_BODY) || run.item == tree_root {
            (*own).rotation = motion.rotation;
            (*own).travel = motion.travel;
            (*own).velocity = motion.velocity;
        }
        if !advance(&run) { break; }
    }
}

fn move_link(link: u32, flags: u32, parent: LinkMotion, keeps_frame: bool) -> LinkMotion {
    let own = &links[link];
    let index = (*own).joint;
    let placement = place_link(link, flags, index, parent.rotation);
    let travel = parent.travel + (placement.offset - select(joints[index].offset, vec3f(0), has_any(flags, CHAINED)));
    let relative = axis_from(placement.direction, placement.arm, flags) * (*own).speed;
    if keeps_frame {
        (*own).offset = placement.offset;
        (*own).direction = placement.direction;
        (*own).arm = placement.arm;
    }
    return LinkMotion(placement.rotation, travel, at_child(parent.velocity, placement.offset) + relative);
}

fn update_body(slot: u32, motion: LinkMotion, moment: u32) {
    bodies[slot].rotation = motion.rotation;
    if moment != WITHIN_PASS {
        solver_bodies[slot].delta_position = motion.travel;
    }
    if moment != BEFORE_PASS {
        set_body_velocity(slot, motion.velocity);
    }
}

// Gives the link, and a body that is kept up to date, its inertia in this rotation.
fn turn_inertia(link: u32, flags: u32, slot: u32, rotation: vec4f) {
    let axes = axes_of(rotation);
    let moments = links[link].principal_moments;
    let scaled_axes = mat3x3f(axes[0] * moments.x, axes[1] * moments.y, axes[2] * moments.z);
    links[link].moments = terms_of(scaled_axes * transpose(axes));
    if has_any(flags, UPDATES_BODY) {
        if has_any(solver_bodies[slot].solver_flags, ANISOTROPIC_INERTIA) {
            update_world_inertia(slot, JOINTED);
        }
    }
}

// Advances the joints by a substep, and the links along their tangents. `place_links` then makes those exact.
fn advance_links() {
    let h = substep();
    var spin = links[tree_root].velocity[0];
    var run = StridedRange(tree_root, tree_end, 1u);
    loop {
        let own = &links[run.item];
        let flags = (*own).flags;
        if run.item != tree_root {
            if !has_any(flags, FIRST_CHILD) {
                spin = links[(*own).parent].exchanged[0];
            }
            let speed = (*own).speed;
            spin += (*own).direction * select(speed, 0.0, has_any(flags, SLIDES));
            advance_coordinate((*own).joint, speed * h);
        }
        if has_any(flags, FORKS) {
            (*own).exchanged[0] = spin;
        }
        if has_any(flags, HAS_MASS) {
            let slot = (*own).slot;
            solver_bodies[slot].delta_rotation += spin * h;
            solver_bodies[slot].elapsed += 1.0;
            if has_any(flags, UPDATES_BODY) {
                solver_bodies[slot].delta_position = (*own).travel + (*own).velocity[1] * h;
                rotate_body(slot, spin * h);
            }
        }
        if !advance(&run) { break; }
    }
}

// An articulation stops as a whole where motion clamping stops its first link.
fn take_back_clamped_motion() {
    var share = 0.0;
    for (var link = tree_root; link < tree_end; link++) {
        if has_any(links[link].flags, HAS_MASS) {
            share = max(share, bitcast<f32>(atomicLoad(&counts[clamped_share_key(links[link].slot)])));
        }
    }
    for (var link = tree_root; link < tree_end && share != 0.0; link++) {
        let index = links[link].joint;
        if link != tree_root {
            advance_coordinate(index, -share * (coordinate_of(index) - joints[index].position));
        }
        if has_any(links[link].flags, HAS_MASS) {
            let slot = links[link].slot;
            let turn = solver_bodies[slot].delta_rotation * -share;
            atomicStore(&counts[clamped_share_key(slot)], 0u);
            add_motion(slot, solver_bodies[slot].delta_position * -share, turn, 0.0);
            rotate_body(slot, turn);
        }
    }
}
