// Reduces the contacts between two bodies' parts to one for the whole pair, which is what events report.

import package::broadphase::pair_table::{add_to_chain, key_of, next_link, pair_head};
import package::common::bindings::{all_is_still, bodies, check_loops_finished, is_contact_slot, pair_table};
import package::common::manifold::{
    deepest_point, has_earlier_parts, header_of, is_of_parts, point_count, set_separation, state_of, total_impulse_of,
};
import package::common::table::NO_KEY;
import package::common::threads::{Thread, first_item};
import package::constants::{HUGE, NEAR, REPORTS_EVENTS, SENSOR, TOUCHED, WORKGROUP};
import package::layout::ManifoldHeader;
import package::narrowphase::overlap::contact_shapes_overlap;
import package::shapes::shape_pool::is_composite;

fn is_reported(head: ManifoldHeader) -> bool {
    return (head.state & NEAR) != 0u
        && ((bodies[head.a].flags | bodies[head.b].flags) & (SENSOR | REPORTS_EVENTS)) != 0u;
}

fn has_sensor(head: ManifoldHeader) -> bool {
    return ((bodies[head.a].flags | bodies[head.b].flags) & SENSOR) != 0u;
}

struct PairContact {
    // The contact slot with the deepest point, or NO_KEY if none touches.
    index: u32,
    // With a sensor, this is 0 if the shapes overlap now, and 1 if they did only within the step.
    separation: f32,
    impulse: f32,
}

fn pair_contact_in(index: u32, head: ManifoldHeader) -> PairContact {
    var own = PairContact(index, deepest_point(index, head.state).separation, total_impulse_of(index));
    var touches = point_count(head.state) > 0u;
    if has_sensor(head) {
        touches = contact_shapes_overlap(index);
        own.separation = f32(!touches);
    }
    own.index = select(NO_KEY, index, touches || (head.state & TOUCHED) != 0u);
    return own;
}

// Puts the contact slots of touching parts in a hash chain, where the slot of the whole pair finds them.
@compute @workgroup_size(WORKGROUP)
fn link_part_contacts(thread: Thread) {
    let index = first_item(thread);
    if all_is_still() || !is_contact_slot(index) {
        return;
    }
    let head = header_of(index);
    if is_reported(head) && is_of_parts(index) {
        let own = pair_contact_in(index, head);
        if own.index != NO_KEY {
            add_to_chain(pair_head(head.a, head.b), index);
        }
        if has_sensor(head) {
            set_separation(index, 0u, own.separation);
        }
    }
}

// A hash chain has no fixed order, so the impulses are summed as integers, in units of 1/65536 of the largest.
fn pair_contact_of_parts(head: ManifoldHeader) -> PairContact {
    var deepest = PairContact(NO_KEY, HUGE, 0.0);
    var peak = 1e-30;
    var fraction_sum = 0u;
    for (var round = 0u; round < 2u; round++) {
        for (var link = atomicLoad(&pair_table[pair_head(head.a, head.b)]); link != 0u; link = next_link(link)) {
            if any(key_of(link - 1u).xy != vec2u(head.a, head.b)) {
                continue;
            }
            let part = link - 1u;
            let own = PairContact(part, deepest_point(part, state_of(part)).separation, total_impulse_of(part));
            let is_tied = own.separation == deepest.separation && has_earlier_parts(own.index, deepest.index);
            if deepest.index == NO_KEY || own.separation < deepest.separation || is_tied {
                deepest = own;
            }
            peak = max(peak, own.impulse);
            fraction_sum += round * u32(max(own.impulse, 0.0) / peak * 65536.0 + 0.5);
        }
    }
    check_loops_finished();
    return PairContact(deepest.index, deepest.separation, peak * (f32(fraction_sum) / 65536.0));
}

fn pair_contact_of(index: u32, head: ManifoldHeader) -> PairContact {
    if is_composite(bodies[head.a].shape) || is_composite(bodies[head.b].shape) {
        return pair_contact_of_parts(head);
    }
    return pair_contact_in(index, head);
}
