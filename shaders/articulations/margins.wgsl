// Drive margins. Collision detection follows the velocities that a step begins with, but a drive with a new target can
// throw a light link several widths within the step. So each tree is first solved for the whole step h, with its
// joints' laws alone. A link that this changes by (Δω, Δv) keeps its static contacts out to a further
//
//   margin = h (|Δv| + |Δω| × radius)
//
// Its own neighbours would nearly always be within that, and each contact takes a share of its mass. So with a dynamic
// body it keeps only the points that (Δω, Δv) brings nearer. Its deltas hold h (Δω, Δv) until the solve clears them.

import package::articulations::dynamics::{LAWS_GUESSED, factor_tree, propagate_impulses};
import package::articulations::kinematics::{BEFORE_STEP, place_links};
import package::articulations::links::{has_any, link_frame_of, select_tree, tree_end, tree_flags, tree_root};
import package::articulations::spatial::at_child;
import package::common::bindings::{bodies, check_loops_finished, graph_nodes, joints, links, params, solver_bodies};
import package::common::body_flags::is_awake;
import package::common::threads::{StridedRange, advance};
import package::constants::{ASLEEP, FIRST_CHILD, HAS_MASS, MAX_DRIVE_MARGIN, SPHERE, TOPOLOGY, WORKGROUP};
import package::constraint::divergence::are_bounded;
import package::intervals::clock::is_later_interval;
import package::joints::transmission::joint_speed_of;
import package::substeps::division::substep_scale;

// Also gives each link its tree's mass, and no margin. Returns whether any is awake.
fn load_links() -> bool {
    var is_any_awake = false;
    var total_mass = 0.0;
    var run = StridedRange(tree_root, tree_end, 1u);
    loop {
        let own = &links[run.item];
        let index = (*own).joint;
        let flags = (*own).flags & TOPOLOGY;
        let speed = joint_speed_of(index);
        (*own).flags = flags;
        (*own).speed = speed;
        (*own).start_speed = speed;
        (*own).impulse = (joints[index].drive_impulse + joints[index].limit_impulse) * substep_scale;
        if has_any(flags, HAS_MASS) {
            let slot = (*own).slot;
            let mass = 1.0 / solver_bodies[slot].inverse_mass;
            total_mass += mass;
            (*own).mass = mass;
            (*own).principal_moments = 1.0 / bodies[slot].inverse_inertia;
            is_any_awake |= is_awake(bodies[slot].flags);
        }
        if !advance(&run) { break; }
    }
    for (var link = tree_root; link < tree_end; link++) {
        if has_any(links[link].flags, HAS_MASS) {
            graph_nodes[links[link].slot].tree_mass = total_mass;
            graph_nodes[links[link].slot].drive_margin = 0.0;
        }
    }
    tree_flags &= TOPOLOGY;
    return is_any_awake;
}

fn set_drive_margins(root_change: mat2x3f) {
    var change = root_change;
    var run = StridedRange(tree_root, tree_end, 1u);
    loop {
        let own = &links[run.item];
        let flags = (*own).flags;
        if run.item != tree_root {
            if !has_any(flags, FIRST_CHILD) {
                change = links[(*own).parent].exchanged;
            }
            let frame = link_frame_of(run.item, flags);
            change = at_child(change, frame.offset) + frame.axis * ((*own).speed - (*own).start_speed);
        }
        if has_any(flags, HAS_MASS) {
            let slot = (*own).slot;
            let body = &bodies[slot];
            let lever = select((*body).radius, 0.0, (*body).shape == SPHERE);
            let margin = params.dt * (length(change[1]) + length(change[0]) * lever);
            // A drive that is given a target wakes only its own two links, and it throws the others further.
            if has_any((*body).flags, ASLEEP) {
                (*body).flags &= ~ASLEEP;
                (*body).rest_steps = 0u;
            }
            if are_bounded(change[1], change[0]) {
                graph_nodes[slot].drive_margin = min(margin, MAX_DRIVE_MARGIN * (*body).radius);
                solver_bodies[slot].delta_position = change[1] * params.dt;
                solver_bodies[slot].delta_rotation = change[0] * params.dt;
            }
        }
        if !advance(&run) { break; }
    }
}

// Only a step's first interval has margins. `clear_node` ends them, in case a link is removed.
@compute @workgroup_size(WORKGROUP)
fn find_drive_margins(@builtin(global_invocation_id) thread: vec3u) {
    substep_scale = f32(params.substeps);
    if select_tree(thread.x) && load_links() && !is_later_interval() {
        place_links(BEFORE_STEP);
        factor_tree(LAWS_GUESSED);
        set_drive_margins(propagate_impulses());
        check_loops_finished();
    }
}
