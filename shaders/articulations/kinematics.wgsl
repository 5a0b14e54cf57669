// Forward kinematics: the links' poses and velocities, from the root's and the joints'. A link's origin is its centre
// of mass, or between two joints of a chain the anchor of the first. With the joint's axis e, and the arm r from its
// anchor to the link's origin, the link's velocity is
//
//   V = X V_parent + S w      S = (e, e × r) for a hinge, and (0, e) for a slider

import package::articulations::joint_law::record_joint;
import package::articulations::links::{
    body_velocity_of, link_is, select_running_tree, set_body_velocity, tree_body, tree_end, tree_root,
};
import package::articulations::spatial::{at_child, terms_of};
import package::common::access::add_motion;
import package::common::bindings::{args, bodies, check_loops_finished, counts, joints, links, solver_bodies};
import package::common::inertia::{inverse_moments_of, update_world_inertia};
import package::common::maths::{axes_of, compose, conjugate, rotate, rotation_by, turned};
import package::common::table::clamped_share_key;
import package::common::threads::{StridedRange, advance};
import package::constants::{
    ANISOTROPIC_INERTIA, CHAINED, HAS_MASS, HINGE, JOINTED, JOINT_KIND_BITS, PLACE_AFTER_CLAMP, PLACE_AFTER_SUBSTEP,
    PLACE_BEFORE_PASS, WORKGROUP,
};
import package::joints::axes::{joint_offset, lever_of};
import package::joints::transmission::{advance_coordinate, coordinate_of, joint_speed_of, remainder_of, whole_units_of};
import package::solver::integrate::rotate_body;
import package::substeps::division::{begins_later_pass, needs_warm_start, substep, substep_scale, substeps_moved_by};

// A link's rotation, its origin from its parent's, and its joint's axis S.
struct Placement {
    rotation: vec4f,
    offset: vec3f,
    axis: mat2x3f,
}

// The joint's anchor from the parent link's origin, in the parent body's axes. A static base is centred on the anchor.
fn lever_to_joint(link: u32) -> vec3f {
    let joint = &joints[links[link].joint];
    if link_is(link, CHAINED) {
        return (*joint).anchor_a - joints[links[link - 1u].joint].anchor_a;
    }
    return lever_of((*joint).a, (*joint).anchor_a);
}

fn place_link(link: u32, parent: vec4f, lever: vec3f) -> Placement {
    let index = links[link].joint;
    let frame_a = joints[index].frame_a;
    let direction = rotate(parent, rotate(frame_a, vec3f(1, 0, 0)));
    var placement = Placement(parent, rotate(parent, lever), mat2x3f(vec3f(0), direction));
    let is_hinge = (joints[index].flags & JOINT_KIND_BITS) == HINGE;
    if is_hinge {
        // A whole turn negates a quaternion, which would otherwise jump.
        let parity = 1.0 - 4.0 * fract(0.5 * whole_units_of(index));
        placement.rotation = compose(rotation_by(direction * remainder_of(index)), parent) * parity;
    } else {
        placement.offset += direction * coordinate_of(index);
    }
    var arm = vec3f(0);
    if link_is(link, HAS_MASS) {
        placement.rotation = normalize(compose(compose(placement.rotation, frame_a), conjugate(joints[index].frame_b)));
        arm = -rotate(placement.rotation, joints[index].anchor_b);
    }
    placement.offset += arm;
    if is_hinge {
        placement.axis = mat2x3f(direction, cross(direction, arm));
    }
    return placement;
}

// Takes the link's mass, and its inertia in this rotation, from its body. Returns the mass.
fn weigh_link(link: u32, rotation: vec4f) -> f32 {
    let slot = links[link].slot;
    let axes = axes_of(rotation);
    let moments = 1.0 / inverse_moments_of(slot, JOINTED);
    let mass = 1.0 / solver_bodies[slot].inverse_mass;
    links[link].mass = mass;
    let scaled_axes = mat3x3f(axes[0] * moments.x, axes[1] * moments.y, axes[2] * moments.z);
    links[link].moments = terms_of(scaled_axes * transpose(axes));
    if (solver_bodies[slot].solver_flags & ANISOTROPIC_INERTIA) != 0u {
        update_world_inertia(slot, JOINTED);
    }
    return mass;
}

// Returns the root's mass.
fn place_root() -> f32 {
    let root = &links[tree_root];
    let slot = (*root).slot;
    let velocity = body_velocity_of(slot);
    (*root).velocity = velocity;
    if link_is(tree_root, HAS_MASS) {
        (*root).rotation = bodies[slot].rotation;
        (*root).travel = solver_bodies[slot].delta_position;
        return weigh_link(tree_root, bodies[slot].rotation);
    }
    let time = f32(substeps_moved_by(tree_body)) * substep();
    (*root).rotation = turned(bodies[slot].rotation, velocity[0], time);
    (*root).travel = velocity[1] * time;
    return 0.0;
}

// Poses every link, and with `sets_velocities` gives their bodies the velocities that follow. Within a
// collision pass their bodies keep their travel, from which the contacts have cached their separations.
fn place_links(sets_velocities: bool, sets_travel: bool) {
    var total_mass = place_root();
    var run = StridedRange(tree_root + 1u, tree_end, 1u);
    loop {
        let link = &links[run.item];
        let parent = &links[(*link).parent];
        let placement = place_link(run.item, (*parent).rotation, lever_to_joint(run.item));
        var travel = (*parent).travel + placement.offset;
        if !link_is(run.item, CHAINED) {
            travel = (*parent).travel + (placement.offset - joint_offset((*link).joint));
        }
        let velocity = at_child((*parent).velocity, placement.offset) + placement.axis * (*link).speed;
        (*link).rotation = placement.rotation;
        (*link).offset = placement.offset;
        (*link).axis = placement.axis;
        (*link).travel = travel;
        (*link).velocity = velocity;
        if link_is(run.item, HAS_MASS) {
            let slot = (*link).slot;
            bodies[slot].rotation = placement.rotation;
            if sets_travel {
                solver_bodies[slot].delta_position = travel;
            }
            total_mass += weigh_link(run.item, placement.rotation);
            if sets_velocities {
                set_body_velocity(slot, velocity);
            }
        }
        if !advance(&run) { break; }
    }
    links[tree_root].total_mass = total_mass;
}

// Advances the joints by a substep, and the links along their tangents. `place_links` then makes those exact.
fn advance_links() {
    var run = StridedRange(tree_root, tree_end, 1u);
    loop {
        let link = &links[run.item];
        if run.item != tree_root {
            advance_coordinate((*link).joint, (*link).speed * substep());
        }
        if link_is(run.item, HAS_MASS) {
            let motion = (*link).velocity * substep();
            solver_bodies[(*link).slot].delta_position = (*link).travel;
            add_motion((*link).slot, motion[1], motion[0], 1.0);
            rotate_body((*link).slot, motion[0]);
        }
        if !advance(&run) { break; }
    }
}

// An articulation stops as a whole where motion clamping stops its first link.
fn take_back_clamped_motion() {
    var share = 0.0;
    for (var link = tree_root; link < tree_end; link++) {
        if link_is(link, HAS_MASS) {
            share = max(share, bitcast<f32>(atomicExchange(&counts[clamped_share_key(links[link].slot)], 0u)));
        }
    }
    for (var link = tree_root; link < tree_end && share != 0.0; link++) {
        let index = links[link].joint;
        if link != tree_root {
            advance_coordinate(index, -share * (coordinate_of(index) - joints[index].position));
        }
        if link_is(link, HAS_MASS) {
            let slot = links[link].slot;
            let turn = solver_bodies[slot].delta_rotation * -share;
            add_motion(slot, solver_bodies[slot].delta_position * -share, turn, 0.0);
            rotate_body(slot, turn);
        }
    }
}

fn begin_link_pass() {
    for (var link = tree_root; link < tree_end; link++) {
        let index = links[link].joint;
        links[link].speed = joint_speed_of(index);
        links[link].impulse = (joints[index].drive_impulse + joints[index].limit_impulse) * substep_scale;
        links[link].pending = mat2x3f();
        links[link].repeated = mat2x3f();
    }
}

fn end_link_substep() {
    let is_last = links[tree_root].is_last_substep != 0u;
    let is_warm_start_next = needs_warm_start(tree_body);
    for (var link = tree_root; link < tree_end && is_warm_start_next; link++) {
        links[link].repeated = mat2x3f();
        if is_last && link != tree_root {
            record_joint(link);
        }
    }
}

// `args.item` says when it runs. Being one kernel, it finds the same velocities before a pass as it left after the
// last, bit for bit, unless something else has changed them.
@compute @workgroup_size(WORKGROUP)
fn place_articulations(@builtin(global_invocation_id) thread: vec3u) {
    if !select_running_tree(thread.x) {
        return;
    }
    if args.item == PLACE_BEFORE_PASS {
        if args.is_later_pass != 0u && !begins_later_pass(tree_body) {
            return;
        }
        begin_link_pass();
    } else if args.item == PLACE_AFTER_SUBSTEP {
        end_link_substep();
    } else if args.item == PLACE_AFTER_CLAMP {
        take_back_clamped_motion();
    }
    let is_within_pass = args.item == PLACE_AFTER_SUBSTEP && links[tree_root].is_last_substep == 0u;
    place_links(args.item != PLACE_BEFORE_PASS, !is_within_pass);
    check_loops_finished();
}
