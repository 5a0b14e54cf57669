// Keeps articulations whole between steps.

import package::articulations::kinematics::place_link;
import package::articulations::links::{has_any, select_tree, tree_end, tree_root};
import package::common::bindings::{bodies, check_loops_finished, joints, links};
import package::common::body_flags::change_flags;
import package::common::position::moved_by;
import package::constants::{ASLEEP, CHAINED, EDITED, HAS_MASS, WORKGROUP};
import package::constraint::divergence::removal_reason;
import package::events::remove_for;
import package::joints::axes::{anchor_position, is_static};
import package::layout::Position;

// The origin of the parent of a joint that is the first of its chain.
fn parent_origin(index: u32) -> Position {
    let joint = &joints[index];
    if !is_static((*joint).a) {
        return Position(bodies[(*joint).a].coarse, bodies[(*joint).a].fine);
    }
    let has_remainder = dot((*joint).anchor_a, (*joint).anchor_a) >= dot((*joint).anchor_b, (*joint).anchor_b);
    return moved_by(anchor_position((*joint).a, (*joint).anchor_a), (*joint).anchor_remainder * f32(has_remainder));
}

// Puts the links where their joints say, in each articulation with an edited body. So links follow a root or a base
// that is moved, before any contact is sought. A step that is replayed gets the same poses again.
@compute @workgroup_size(WORKGROUP)
fn pose_edited_links(@builtin(global_invocation_id) thread: vec3u) {
    if !select_tree(thread.x) {
        return;
    }
    var flags = 0u;
    for (var link = tree_root; link < tree_end; link++) {
        flags |= bodies[links[link].slot].flags;
    }
    var origin = Position();
    var rotation = vec4f(0);
    for (var link = tree_root + 1u; link < tree_end && (flags & EDITED) != 0u; link++) {
        let index = links[link].joint;
        if !has_any(links[link].flags, CHAINED) {
            origin = parent_origin(index);
            rotation = bodies[joints[index].a].rotation;
        }
        let placement = place_link(link, links[link].flags, index, rotation);
        origin = moved_by(origin, placement.offset);
        rotation = placement.rotation;
        if has_any(links[link].flags, HAS_MASS) {
            let body = &bodies[links[link].slot];
            (*body).coarse = origin.coarse;
            (*body).fine = origin.fine;
            (*body).rotation = rotation;
            (*body).rest_steps = 0u;
            change_flags(links[link].slot, ASLEEP, EDITED);
        }
    }
    check_loops_finished();
}

// A link that is to be removed takes the others with it, for the same reason.
@compute @workgroup_size(WORKGROUP)
fn remove_lost_articulations(@builtin(global_invocation_id) thread: vec3u) {
    if !select_tree(thread.x) {
        return;
    }
    var reason = 0u;
    for (var link = tree_root; link < tree_end; link++) {
        reason = max(reason, removal_reason(links[link].slot));
    }
    for (var link = tree_root; link < tree_end && reason != 0u; link++) {
        if has_any(links[link].flags, HAS_MASS) {
            remove_for(links[link].slot, reason);
        }
    }
    check_loops_finished();
}
