// Brings every record up to date: drops it, empties it, solves it in closed form, recycles it, or queues it for
// `rebuild_boxes`. The result depends on the swept bounds alone, never on the regions that keep the pairs.

// In Head::state, within one step. A renewed body's new record, as against the old ones that it drops.
const FRESH: u32 = 8192;
// Dropped, but not free until `report_events` has said that it ended.
const PARTED: u32 = 16384;

@compute @workgroup_size(WORKGROUP)
fn refresh_pairs(thread: Thread) {
    let index = first_item(thread);
    if all_is_still() || !is_record(index) {
        return;
    }
    let state = state_of(index);
    if (state & IN_USE) == 0u {
        return;
    }
    let a = head_of(index).a;
    let b = head_of(index).b;
    let activity = bounds[a].flags | bounds[b].flags;
    if (activity & EDITED) != 0u {
        mix_materials(index, a, b);
    }
    let outdated = (activity & RENEWED) != 0u && (state & FRESH) == 0u;
    if (activity & BOUNDS_ACTIVE) != 0u {
        let near = !outdated && are_near(a, b);
        if near && (activity & SENSOR) == 0u {
            collide(index, state, a, b);
            return;
        }
        if near || (state & (NEAR | FRESH)) != 0u {
            conclude(index, state, a, b, select(0u, NEAR, near), 0u);
        }
    }
    if outdated || ((activity & BOUNDS_MOVED) != 0u && !stay_paired(a, b)) {
        release_colour(state_of(index), a, b);
        if report_of(state) == 0u {
            free_record(index);
        } else {
            set_state(index, IN_USE | PARTED | (report_of(state) << REPORT_SHIFT));
        }
    }
}

fn free_record(index: u32) {
    set_state(index, 0u);
    lists[free_entry(atomicAdd(&control.pools[task.page].free, 1u))] = index;
}

fn are_near(a: u32, b: u32) -> bool {
    let swept = bounds[a].swept;
    return regions_meet(swept, bounds[b].swept) && (b >= params.plane_count || reaches_plane(swept, b));
}

fn stay_paired(a: u32, b: u32) -> bool {
    let wanted = bounds[a].wanted;
    let other = bounds[b].wanted;
    return regions_meet(wanted, other) && (b >= params.plane_count || (wanted.planes & plane_bit(b)) != 0u);
}

fn collide(index: u32, state: u32, a: u32, b: u32) {
    let pair = load_pair(a, b);
    var count = point_count(state);
    var kind = FLAT;
    if !FOOTPRINTS || pair.a.shape == SPHERE || pair.b.shape == SPHERE {
        kind = select(0u, CENTRAL, pair.a.shape == pair.b.shape);
        count = collide_sphere(index, state, pair);
    } else if (state & NEAR) == 0u || !recycle(index, state, pair) {
        lists[stale_entry(atomicAdd(&control.tallies[task.page].stale, 1u))] = index;
        return;
    }
    conclude(index, state, a, b, NEAR | kind, count);
}

// Stores the new point count, and tells the colouring and the sleepers what follows from it.
fn conclude(index: u32, state: u32, a: u32, b: u32, flags: u32, count: u32) {
    var colour = colour_of(state);
    if count == 0u && colour < COLOURS {
        release_colour(state, a, b);
        colour = UNCOLOURED;
    } else if count > 0u && colour == UNCOLOURED && COLOURING {
        lists[pending_entry(atomicAdd(&control.tallies[task.page].pending, 1u))] = index;
    }
    set_state(index, IN_USE | flags | (report_of(state) << REPORT_SHIFT) | (count << COUNT_SHIFT) | colour);
    if params.rest_steps != 0u && count + point_count(state) > 0u {
        disturb_on_contact(a, b);
    }
}
