// Merges a body's duplicate contacts with walls. A body on an internal edge touches each triangle or box that
// meets there, and would be pushed once by each. One thread looks at all of a body's static contacts, and then at those
// with each dynamic wall that has parts.

import package::common::bindings::{
    DYNAMIC_WALLS, EXTENDED_FRICTION, PARTS, args, bodies, check_loops_finished, counters, lists, merge_list_entry,
};
import package::common::manifold::{
    first_point, friction_impulse_of, header_of, is_bonded, normal_of, offset_of, parts_of, point_count,
    set_friction_impulse, set_separation, set_slop, set_state, set_stiffening_onset, set_total_impulse, state_of,
    stiffening_onset_of, total_impulse_of,
};
import package::common::threads::{StridedRange, Thread, first_item, stride_of};
import package::constants::{
    HIDDEN, HUGE, LOADED, REBUILT, ROUNDING_PAD, SLIDING, SNAP_ANGLE, SPHERE, TIE_TOLERANCE, WORKGROUP,
};
import package::dem::body_contacts::{body_contacts_of, contact_at_entry, is_owned_entry, is_static_entry};
import package::dem::clock::is_substep_due;
import package::dem::collide::{has_flat_pairs, with_count};
import package::materials::combine::{rolling_load_of, set_rolling_load};
import package::narrowphase::internal_edges::{candidate_entry, candidate_of, hides, store_height};
import package::shapes::shape_pool::{convex_of, is_composite, kind_of_part, still_collider};

// The first of a sphere's deepest contacts.
fn deepest_static_contact(walls: StridedRange, part: u32) -> u32 {
    var best = walls.item;
    var deepest = HUGE;
    for (var entry = walls.item; entry < walls.end; entry++) {
        let index = contact_at_entry(entry);
        if point_count(state_of(index)) > 0u && parts_of(index).x == part && depth_order(index) < deepest {
            best = entry;
            deepest = depth_order(index);
        }
    }
    return best;
}

// The separation that the narrowphase found, before any merging.
fn raw_separation(index: u32) -> f32 {
    return first_point(index, false).built_separation;
}

// A bond cannot be hidden, so it counts as deeper than any contact.
fn depth_order(index: u32) -> f32 {
    return select(raw_separation(index), -HUGE, is_bonded(state_of(index)));
}

// How far a contact's point on the wall stands above the plane of another of the sphere's contacts.
fn height_over(index: u32, other: u32, radius: f32) -> f32 {
    let reach = normal_of(index) * (radius + raw_separation(index));
    let tolerance = TIE_TOLERANCE * radius + ROUNDING_PAD * length(offset_of(index));
    return radius + raw_separation(other) - dot(reach, normal_of(other)) - tolerance;
}

// A sphere's overlap counts only as far as its point stands above the plane of each deeper contact. On a flat or convex
// wall that leaves one contact, and in a hollow the second comes in gradually. A hidden contact passes its friction
// history to the one that hides it, so friction is continuous across an internal edge. The deepest contact, `first`,
// hides most of the others, which spares them the search.
fn merge_sphere_contact(walls: StridedRange, own: u32, first: u32, radius: f32) {
    let index = contact_at_entry(own);
    if own == first || is_bonded(state_of(index)) {
        return;
    }
    let separation = raw_separation(index);
    let first_height = height_over(index, contact_at_entry(first), radius);
    var overlap = min(-separation, first_height);
    var receiver = select(index, contact_at_entry(first), first_height <= 0.0);
    var deepest = HUGE;
    for (var entry = select(walls.item, walls.end, first_height <= 0.0); entry < walls.end; entry++) {
        let other = contact_at_entry(entry);
        if point_count(state_of(other)) == 0u || parts_of(other).x != parts_of(index).x {
            continue;
        }
        let others = depth_order(other);
        if others < separation || (others == separation && entry < own) {
            let height = height_over(index, other, radius);
            overlap = min(overlap, height);
            if height <= 0.0 && others < deepest {
                receiver = other;
                deepest = others;
            }
        }
    }
    set_separation(index, 0u, select(HIDDEN, -overlap, receiver == index));
    if receiver != index && (state_of(index) & LOADED) != 0u && !is_bonded(state_of(receiver)) {
        transfer_history(index, receiver);
    }
}

fn transfer_history(index: u32, receiver: u32) {
    set_friction_impulse(receiver, friction_impulse_of(receiver) + friction_impulse_of(index));
    set_friction_impulse(index, vec3f(0));
    if EXTENDED_FRICTION {
        set_rolling_load(receiver, rolling_load_of(receiver) + rolling_load_of(index));
        set_rolling_load(index, vec3f(0));
    }
    let own_impulse = select(0.0, total_impulse_of(receiver), (state_of(receiver) & LOADED) != 0u);
    set_total_impulse(receiver, own_impulse + total_impulse_of(index));
    set_slop(receiver, max(header_of(receiver).slop, header_of(index).slop));
    set_stiffening_onset(receiver, max(stiffening_onset_of(receiver), stiffening_onset_of(index)));
    set_state(receiver, state_of(receiver) | LOADED | (state_of(index) & SLIDING));
}

// The constraint solver's test for a contact with an internal edge, over a body's DEM contacts. Round 0 finds the
// candidates, and in round 1 only the other contacts may hide them.
fn is_flat_hidden(walls: StridedRange, index: u32, round: u32, width: f32) -> bool {
    let candidate = candidate_of(index);
    for (var entry = walls.item; entry < walls.end; entry++) {
        let other = contact_at_entry(entry);
        let counts = point_count(state_of(other)) > 0u && (round == 0u || lists[candidate_entry(other)] == 0u);
        let differs = distance(normal_of(other), candidate.normal) > SNAP_ANGLE
            && parts_of(other).x == parts_of(index).x;
        if counts && differs && hides(other, candidate, width) {
            return true;
        }
    }
    return false;
}

fn merge_flat_contacts(walls: StridedRange, width: f32) {
    for (var round = 0u; round < 2u; round++) {
        for (var entry = walls.item; entry < walls.end; entry++) {
            let index = contact_at_entry(entry);
            if lists[candidate_entry(index)] != 0u {
                let hidden = is_flat_hidden(walls, index, round, width);
                if round == 0u {
                    lists[candidate_entry(index)] = u32(hidden);
                } else if hidden {
                    set_state(index, with_count(state_of(index), 0u));
                }
            }
        }
    }
}

// Whether two of a body's entries are contacts with the same wall. All static geometry counts as one.
fn is_same_wall(first: u32, entry: u32) -> bool {
    if is_static_entry(first) {
        return is_static_entry(entry);
    }
    if !(DYNAMIC_WALLS && PARTS && is_owned_entry(first) && is_owned_entry(entry)) {
        return false;
    }
    let wall = header_of(contact_at_entry(first)).b;
    let shape = bodies[wall].shape;
    return wall == header_of(contact_at_entry(entry)).b && is_composite(shape) && kind_of_part(shape, 1u) != SPHERE;
}

fn merge_contacts_of(slot: u32) {
    let body_contacts = body_contacts_of(slot);
    var first = body_contacts.item;
    loop {
        var end = first + 1u;
        for (; end < body_contacts.end && is_same_wall(first, end); end++) {}
        if end > first + 1u {
            merge_wall_contacts(slot, StridedRange(first, end, 1u));
        }
        first = end;
        if !(DYNAMIC_WALLS && PARTS) || first >= body_contacts.end { break; }
    }
}

fn merge_wall_contacts(slot: u32, walls: StridedRange) {
    var touching = 0u;
    for (var entry = walls.item; entry < walls.end; entry++) {
        touching += u32(point_count(state_of(contact_at_entry(entry))) > 0u);
    }
    let merges_flat_pairs = has_flat_pairs() && is_static_entry(walls.item);
    if touching < 2u {
        return;
    }
    var first = walls.end;
    for (var entry = walls.item; entry < walls.end; entry++) {
        let index = contact_at_entry(entry);
        let state = state_of(index);
        if merges_flat_pairs {
            lists[candidate_entry(index)] = u32(point_count(state) > 0u && (state & REBUILT) != 0u);
        }
        if point_count(state) > 0u {
            let own = convex_of(still_collider(slot), parts_of(index).x, vec3f(0));
            if own.kind == SPHERE {
                if first == walls.end || parts_of(contact_at_entry(first)).x != parts_of(index).x {
                    first = deepest_static_contact(walls, parts_of(index).x);
                }
                merge_sphere_contact(walls, entry, first, own.half_extents.x);
            } else if merges_flat_pairs {
                store_height(index);
            }
        }
    }
    if merges_flat_pairs {
        merge_flat_contacts(walls, bodies[slot].width);
    }
}

@compute @workgroup_size(WORKGROUP)
fn merge_static_contacts(thread: Thread) {
    let count = select(0u, atomicLoad(&counters.list_counts[args.page].static_contacts), is_substep_due());
    for (var item = first_item(thread); item < count; item += stride_of(thread)) {
        merge_contacts_of(lists[merge_list_entry(item)]);
        check_loops_finished();
    }
}
