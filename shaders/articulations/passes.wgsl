// Begins and ends an articulation's collision passes, and places its links between substeps.

import package::articulations::joint_law::record_joint;
import package::articulations::kinematics::{
    AFTER_CLAMP, AFTER_PASS, BEFORE_PASS, WITHIN_PASS, place_links, take_back_clamped_motion,
};
import package::articulations::links::{has_any, select_running_tree, tree_body, tree_end, tree_flags, tree_root};
import package::articulations::spatial::at_parent;
import package::common::bindings::{args, check_loops_finished, counts, joints, links, solver_bodies, solver_scratch};
import package::common::inertia::inverse_moments_of;
import package::common::table::self_contact_count_key;
import package::constants::{
    APPLIES_FORCE, CUSTOM_GRAVITY_OR_DAMPING, HAS_MASS, HAS_STATIC_CONTACTS, IN_LAST_SUBSTEP, JOINTED, MAY_BE_COUPLED,
    ON_OTHER_LINKS, ON_STATIC_GEOMETRY, PLACE_AFTER_CLAMP, PLACE_BEFORE_PASS, TOPOLOGY, TOUCHES_ITSELF, UPDATES_BODY,
    WORKGROUP,
};
import package::graph::batches::{COUPLED_BIT, placement_of};
import package::joints::transmission::joint_speed_of;
import package::substeps::division::{begins_later_pass, needs_warm_start, substep_scale};

// Loads the joints' speeds and the bodies' masses, and sets the flags that hold for the pass.
fn begin_link_pass() {
    // A later pass can bring contacts that the island has not foreseen.
    let may_be_coupled = args.is_later_pass != 0u || has_any(placement_of(tree_body), COUPLED_BIT);
    var total_mass = 0.0;
    var root_flags = select(0u, MAY_BE_COUPLED, may_be_coupled);
    for (var link = tree_root; link < tree_end; link++) {
        let own = &links[link];
        let index = (*own).joint;
        var flags = (*own).flags & TOPOLOGY;
        var self_contact_count = 0u;
        if has_any(flags, HAS_MASS) {
            let slot = (*own).slot;
            let solver_flags = solver_bodies[slot].solver_flags;
            let is_acted_on = has_any(solver_flags, HAS_STATIC_CONTACTS | APPLIES_FORCE | CUSTOM_GRAVITY_OR_DAMPING);
            flags |= select(0u, UPDATES_BODY, is_acted_on || may_be_coupled || link == tree_root);
            flags |= select(0u, ON_STATIC_GEOMETRY, has_any(solver_flags, HAS_STATIC_CONTACTS));
            self_contact_count = atomicLoad(&counts[self_contact_count_key(slot)]);
            if self_contact_count != 0u {
                atomicStore(&counts[self_contact_count_key(slot)], 0u);
                solver_scratch[slot].place = link;
                flags |= ON_OTHER_LINKS | UPDATES_BODY;
                root_flags |= TOUCHES_ITSELF;
            }
            let mass = 1.0 / solver_bodies[slot].inverse_mass;
            (*own).mass = mass;
            (*own).principal_moments = 1.0 / inverse_moments_of(slot, JOINTED);
            total_mass += mass;
        }
        (*own).flags = flags;
        (*own).split_count = u32(has_any(flags, ON_STATIC_GEOMETRY)) + self_contact_count;
        (*own).speed = joint_speed_of(index);
        (*own).impulse = (joints[index].drive_impulse + joints[index].limit_impulse) * substep_scale;
    }
    links[tree_root].flags |= root_flags;
    links[tree_root].total_mass = total_mass;
    for (var link = tree_end - 1u; link > tree_root; link--) {
        if links[link].split_count != 0u {
            links[links[link].parent].split_count++;
        }
    }
}

// A joint bears what its link and all beyond it have gained in momentum, less the impulses that they were given.
fn record_joints() {
    for (var link = tree_end - 1u; link > tree_root; link--) {
        let reaction = links[link].reaction;
        links[links[link].parent].reaction += at_parent(reaction, links[link].offset);
        record_joint(link, at_parent(reaction, links[link].arm));
    }
}

// A warm start gives the constraints' impulses afresh.
fn clear_repeated_impulses() {
    for (var link = tree_root; link < tree_end; link++) {
        if has_any(links[link].flags, UPDATES_BODY) {
            links[link].repeated = mat2x3f();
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
    var moment = WITHIN_PASS;
    if args.item == PLACE_BEFORE_PASS {
        if args.is_later_pass != 0u && !begins_later_pass(tree_body) {
            return;
        }
        begin_link_pass();
        moment = BEFORE_PASS;
    } else if args.item == PLACE_AFTER_CLAMP {
        take_back_clamped_motion();
        moment = AFTER_CLAMP;
    } else if has_any(tree_flags, IN_LAST_SUBSTEP) {
        record_joints();
        moment = AFTER_PASS;
    } else if needs_warm_start(tree_body) {
        clear_repeated_impulses();
    }
    place_links(moment);
    check_loops_finished();
}
