// Builds the Verlet neighbour list of a DEM batch. Each body has a skin of its own (`skin_of`), which is how far its
// surface may move before the list is rebuilt. For a batch of up to N substeps of length h:
//
//   dynamic:     s = w × params.skin + min(OWN_SKIN × V N h, MAX_OWN_SKIN × w)
//   kinematic:   s = all its travel in the time N h, which is 0 for a static body
//
// Here w is the body's width and V = |v| + |ω| R its surface speed, with R its bounding radius, or 0 for a sphere. The
// first term is common to all bodies and the second is each one's own, so one fast grain does not lengthen the list of
// a whole bed.
//
// The broadphase finds the pairs whose AABBs overlap when each is widened by its skin. Of those, the list leaves out
// any with a closed-form gap for which
//
//   gap ≥ s_a + s_b
//
// The sum s_a + s_b is thus the skin of a conventional Verlet list, and cohesion adds its reach to it. Each substep
// takes |Δx| + |Δθ| R from a dynamic body's skin (`consume_skin` in `motion.wgsl`), and the batch ends as soon as one
// is negative. So a pair that is left out would have had no contact points, and the skins change no result.

import package::broadphase::bounds::{extra_reach_of, skin_of};
import package::common::bindings::{
    MULTI_POINT, PERIODIC, all_is_still, args, bodies, bounds, counters, is_contact_slot,
};
import package::common::manifold::{header_of, parts_of, set_state, state_of};
import package::common::periodic::may_change_image;
import package::common::position::offset_between;
import package::common::threads::{StridedRange, Thread, first_item, range_of};
import package::constants::{
    BONDED, COLOUR_BITS, COUNT_BITS, COUNT_SHIFT, DYNAMIC, HAS_SURFACE_VELOCITY, IN_NEIGHBOUR_LIST, IN_USE, LOADED,
    LOCK_BITS, NEAR, REPORT_BITS, REPORT_SHIFT, ROUNDING_PAD, SLIDING, SPHERE, SPHERE_SPHERE, TIE_TOLERANCE,
    USES_EXTRA_POINTS, WORKGROUP,
};
import package::dem::clock::is_substep_due;
import package::materials::cohesion::can_bond;
import package::narrowphase::spheres::{has_closed_form, sphere_closest_point};
import package::narrowphase::update_contacts::{can_touch, drop_contact, has_ended, is_near};
import package::shapes::shape_pool::{kind_of_part, still_collider};

// SPHERE_SPHERE for two dynamic spheres with no locks, surface velocity or bond, 0 for any other pair with a sphere in
// it, and otherwise USES_EXTRA_POINTS.
fn kind_of_pair(index: u32, a: u32, b: u32) -> u32 {
    let is_plain = ((bodies[a].flags | bodies[b].flags) & (HAS_SURFACE_VELOCITY | LOCK_BITS)) == 0u
        && has_equal_moments(a) && has_equal_moments(b) && !can_bond(a, b);
    if bodies[a].shape == SPHERE && bodies[b].shape == SPHERE && is_plain && (bodies[b].flags & DYNAMIC) != 0u {
        return SPHERE_SPHERE;
    }
    let parts = parts_of(index);
    let kinds = vec2u(kind_of_part(bodies[a].shape, parts.x), kind_of_part(bodies[b].shape, parts.y));
    return select(USES_EXTRA_POINTS, 0u, any(kinds == vec2u(SPHERE)));
}

// gap < s_a + s_b, with a margin for rounding. Most of the pairs that AABBs give a sphere overlap only at a corner, and
// fail this test.
fn is_within_skins(a: u32, b: u32) -> bool {
    if !has_closed_form(bodies[a].shape, bodies[b].shape) {
        return true;
    }
    let offset = offset_between(a, b);
    let skins = skin_of(a, 0.0) + skin_of(b, min(bodies[b].radius, length(offset) + bodies[a].radius));
    if PERIODIC && any(may_change_image(offset, vec3f(skins))) {
        return true;
    }
    let reach = skins + extra_reach_of(a) + extra_reach_of(b);
    let rounding = TIE_TOLERANCE * min(bodies[a].width, bodies[b].width) + 2.0 * ROUNDING_PAD * length(offset);
    return sphere_closest_point(still_collider(a), still_collider(b), offset).separation < 1.01 * reach + rounding;
}

// Marks the contact slots that belong in the list, and `graph/order.wgsl` then gathers them. A pair that stays in the
// list keeps its contact history.
@compute @workgroup_size(WORKGROUP)
fn build_neighbour_list(thread: Thread) {
    let index = first_item(thread);
    if all_is_still() || !is_contact_slot(index) || (state_of(index) & IN_USE) == 0u {
        return;
    }
    let head = header_of(index);
    let activity = bounds[head.a].flags | bounds[head.b].flags;
    var state = head.state & (IN_USE | COLOUR_BITS | (REPORT_BITS << REPORT_SHIFT));
    if is_near(head, activity) {
        state |= NEAR;
        if can_touch(index, activity) && is_within_skins(head.a, head.b) {
            let history = head.state & ((COUNT_BITS << COUNT_SHIFT) | LOADED | SLIDING | BONDED);
            state |= IN_NEIGHBOUR_LIST | history | kind_of_pair(index, head.a, head.b);
        }
    }
    set_state(index, state);
    if (state & NEAR) == 0u && has_ended(head, activity) {
        drop_contact(index, head.state);
    }
}

fn neighbour_count() -> u32 {
    return counters.list_counts[args.page].coloured + counters.list_counts[args.page].sphere_pairs;
}

// The list has the sphere-sphere pairs last. Both ranges are empty once the DEM batch has stopped.
fn general_pair_range(thread: Thread) -> StridedRange {
    return range_of(thread, 0u, select(0u, counters.list_counts[args.page].coloured, is_substep_due()));
}

fn sphere_pair_range(thread: Thread) -> StridedRange {
    return range_of(thread, counters.list_counts[args.page].coloured, select(0u, neighbour_count(), is_substep_due()));
}

fn has_equal_moments(slot: u32) -> bool {
    return !MULTI_POINT || all(bodies[slot].inverse_inertia == bodies[slot].inverse_inertia.yzx);
}
