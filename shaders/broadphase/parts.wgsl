// The midphase: keeps a contact slot for each pair of parts that may touch, by walking a composite's BVH. A pair of
// bodies is walked again only when one of them has left its fat AABB or has BOUNDS_PARTS_STALE. The walk looks each
// pair of parts up in the pair table, so no rounding can give two slots the same key.

import package::broadphase::bounds::{FAT_MARGIN, extra_reach_of, skin_of, step_horizon, swept_aabb_of};
import package::broadphase::pair_table::{
    add_to_chain, key_head, key_of, next_link, relisted_entry, seen_entry, set_found_parts,
};
import package::broadphase::pairs::{is_outdated, stay_paired, were_paired};
import package::broadphase::search::check_capacity;
import package::common::bindings::{
    PERIODIC, all_is_still, args, bodies, bounds, check_loops_finished, counters, found, is_contact_slot, pair_table,
    params, solver_bodies,
};
import package::common::manifold::{header_of, is_of_parts, set_state, state_of};
import package::common::maths::{aligned_extents, axes_of, compose, conjugate, largest, rotate};
import package::common::periodic::{may_change_image, periods_in};
import package::common::position::{offset_between, position_of};
import package::common::threads::{Thread, first_item};
import package::constants::{
    BOUNDS_ACTIVE, BOUNDS_COMPOSITE, BOUNDS_DIRTY, BOUNDS_PARTS_STALE, CONTACTS_DIRTY, HUGE, IN_USE, MARGIN, NEAR,
    PARTS_APART, PARTS_GONE, PLANE, ROUNDING_PAD, TRIANGLE, WORKGROUP,
};
import package::shapes::bvh::{NO_PART, SweptAabb, bvh_cursor, next_part, overlaps_part};
import package::shapes::shape_pool::{convex_of, kind_of_part, load_collider, part_count};
import package::shapes::support::extents_of;

// The body with more parts has its BVH walked, once for each part of the other.
fn walks_a(a: u32, b: u32) -> bool {
    return part_count(bodies[a].shape) > part_count(bodies[b].shape);
}

// The centre and the half extents of a box that holds the offset from `tree` to each image of a body that may touch it.
// `reach` is the body's size and travel. Along an axis on which there may be several, the box spans the cell.
fn images_near(offset: vec3f, reach: vec3f, tree: u32) -> mat2x3f {
    if !PERIODIC {
        return mat2x3f(offset, vec3f(0));
    }
    let nearest = offset - params.period * periods_in(offset);
    let is_mesh = kind_of_part(bodies[tree].shape, 1u) == TRIANGLE;
    let span = max(0.5 * params.period, vec3f(select(bodies[tree].radius, 0.0, is_mesh)));
    let may_change = may_change_image(nearest, reach + skin_of(tree, 0.0) + (span - 0.5 * params.period));
    return mat2x3f(select(nearest, vec3f(0), may_change), select(vec3f(0), span, may_change));
}

// The volume that a part may cover in this step, in the frame of the composite in slot `tree`. With `ahead`, it covers
// the time until the pair is next walked.
fn swept_part_aabb(slot: u32, part: u32, tree: u32, ahead: bool) -> SweptAabb {
    let into_tree = conjugate(bodies[tree].rotation);
    let origin = position_of(tree);
    let width = min(bodies[slot].width, bodies[tree].width);
    var fall = abs(bodies[tree].gravity_scale);
    var swept_box = SweptAabb(vec3f(0), vec3f(0), -solver_bodies[tree].velocity, vec3f(0));
    if part == 0u && bodies[slot].shape != PLANE && (bounds[slot].flags & BOUNDS_PARTS_STALE) == 0u {
        var aabb = swept_aabb_of(slot);
        if ahead {
            aabb = bounds[slot].next_fat_aabb;
        }
        let half_extents = 0.5 * (aabb.high - aabb.low);
        let image = images_near(0.5 * (aabb.low + aabb.high) - origin, half_extents, tree);
        swept_box.centre = rotate(into_tree, image[0]);
        swept_box.extents = aligned_extents(axes_of(into_tree), half_extents + image[1]);
    } else {
        var body = load_collider(slot);
        body.rotation = compose(into_tree, body.rotation);
        let reach = body.radius + skin_of(slot, 0.0) + extra_reach_of(slot);
        let image = images_near(offset_between(tree, slot), vec3f(reach), tree);
        let convex = convex_of(body, part, rotate(into_tree, image[0]));
        var lever = body.radius;
        swept_box.centre = convex.centre;
        swept_box.motion += body.velocity;
        if body.shape == PLANE {
            lever = length(convex.centre) + bodies[tree].radius;
            swept_box.normal = rotate(convex.rotation, vec3f(0, 1, 0));
            swept_box.extents = vec3f(length(swept_box.motion) * params.horizon);
        } else {
            swept_box.extents = extents_of(convex);
        }
        let room = (MARGIN + select(0.0, FAT_MARGIN, ahead)) * width + skin_of(slot, lever) + extra_reach_of(slot);
        swept_box.extents += min(length(body.angular_velocity) * params.horizon, 2.0) * lever + room;
        if PERIODIC {
            swept_box.extents += aligned_extents(axes_of(into_tree), image[1]);
        }
        fall = max(fall, abs(bodies[slot].gravity_scale));
    }
    swept_box.motion = rotate(into_tree, swept_box.motion) * params.horizon;
    let farthest = length(abs(swept_box.centre) + swept_box.extents) + length(swept_box.motion);
    let lever = min(bodies[tree].radius, select(farthest, HUGE, bodies[slot].shape == PLANE));
    let swing = length(solver_bodies[tree].angular_velocity) * params.horizon * lever + skin_of(tree, lever);
    swept_box.extents += swing + fall * length(params.gravity) * step_horizon() * step_horizon();
    swept_box.extents += extra_reach_of(tree);
    swept_box.extents += select(2.0, 8.0, ahead) * ROUNDING_PAD * (largest(abs(origin)) + farthest);
    return swept_box;
}

// The union of both bodies' `Bounds::flags` if the contact has a composite, and otherwise 0.
fn composite_activity(index: u32) -> u32 {
    if all_is_still() || !is_contact_slot(index) || (state_of(index) & IN_USE) == 0u {
        return 0u;
    }
    let activity = bounds[header_of(index).a].flags | bounds[header_of(index).b].flags;
    return select(0u, activity, (activity & BOUNDS_COMPOSITE) != 0u);
}

// Lists the old pairs that have to be walked, and enters the contact slots of their parts in the pair table.
@compute @workgroup_size(WORKGROUP)
fn link_parts(thread: Thread) {
    let index = first_item(thread);
    let activity = composite_activity(index);
    if (activity & BOUNDS_DIRTY) == 0u || (activity & CONTACTS_DIRTY) != 0u {
        return;
    }
    let key = key_of(index);
    if any(key.zw != vec2u(0)) {
        add_to_chain(key_head(key), index);
        atomicStore(&pair_table[seen_entry(index)], 0u);
    } else if stay_paired(key.x, key.y, activity) && were_paired(key.x, key.y, activity) {
        atomicStore(&pair_table[relisted_entry(atomicAdd(&counters.list_counts[args.page].relisted, 1u))], index);
    }
}

// Walks the BVHs, with a thread for each new pair and then one for each old pair that `link_parts` listed.
@compute @workgroup_size(WORKGROUP)
fn walk_parts(thread: Thread) {
    let item = first_item(thread);
    let new_pairs =
        min(atomicLoad(&counters.list_counts[args.page].found), atomicLoad(&counters.pools[args.page].free));
    if item >= new_pairs + atomicLoad(&counters.list_counts[args.page].relisted) {
        return;
    }
    var pair: vec2u;
    if item < new_pairs {
        pair = found[args.page * params.capacity + item];
    } else {
        pair = key_of(atomicLoad(&pair_table[relisted_entry(item - new_pairs)])).xy;
    }
    if ((bounds[pair.x].flags | bounds[pair.y].flags) & BOUNDS_COMPOSITE) != 0u {
        walk_pair(pair, walks_a(pair.x, pair.y));
        check_loops_finished();
    }
}

fn walk_pair(pair: vec2u, is_a_walked: bool) {
    let roles = select(pair, pair.yx, is_a_walked);
    let shape = bodies[roles.y].shape;
    let count = part_count(bodies[roles.x].shape);
    for (var part = min(count, 1u); part <= count; part++) {
        let swept_box = swept_part_aabb(roles.x, part, roles.y, true);
        var cursor = bvh_cursor(shape);
        for (var other = next_part(&cursor, swept_box); other != NO_PART; other = next_part(&cursor, swept_box)) {
            if overlaps_part(swept_box, shape, other) {
                report_parts(vec4u(pair, select(vec2u(part, other), vec2u(other, part), is_a_walked)));
            }
        }
    }
}

// Marks the key's contact slot as seen, or lists the key as new if it has none.
fn report_parts(key: vec4u) {
    var link = atomicLoad(&pair_table[key_head(key)]);
    while link != 0u && any(key_of(link - 1u) != key) {
        link = next_link(link);
    }
    if link != 0u {
        atomicStore(&pair_table[seen_entry(link - 1u)], 1u);
        return;
    }
    let index = atomicAdd(&counters.list_counts[args.page].found_parts, 1u);
    if check_capacity(args.page, atomicLoad(&counters.list_counts[args.page].found) + index) {
        set_found_parts(index, key);
    }
}

// Sets PARTS_APART and PARTS_GONE. Whether parts are near depends on the state alone, never on when they were last
// walked.
@compute @workgroup_size(WORKGROUP)
fn check_parts(thread: Thread) {
    let index = first_item(thread);
    let activity = composite_activity(index);
    if activity == 0u || !is_of_parts(index) {
        return;
    }
    let state = state_of(index);
    var is_near = (state & NEAR) != 0u;
    if (activity & BOUNDS_ACTIVE) != 0u && !is_outdated(state, activity) {
        var key = key_of(index);
        key = select(key, key.yxwz, walks_a(key.x, key.y));
        is_near = overlaps_part(swept_part_aabb(key.x, key.z, key.y, false), bodies[key.y].shape, key.w);
    }
    let is_gone = !is_near && (activity & BOUNDS_DIRTY) != 0u && atomicLoad(&pair_table[seen_entry(index)]) == 0u;
    let verdict = select(PARTS_APART, 0u, is_near) | select(0u, PARTS_GONE, is_gone);
    set_state(index, (state & ~(PARTS_APART | PARTS_GONE)) | verdict);
}
