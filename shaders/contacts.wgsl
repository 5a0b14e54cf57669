// Lists the contact points of chosen bodies, on request. It counts them all, so the host can ask again with more room.

import package::common::bindings::{bodies, contact_readbacks, params, selection, solver_bodies};
import package::common::manifold::{
    colour_of, friction_impulse_of, header_of, load_of, load_point, normal_of, parts_of, point_count, total_impulse_of,
};
import package::constants::{BONDED, CONSTRAINT, COUNT_SHIFT, WORKGROUP};
import package::layout::ContactReadback;
import package::substeps::division::{last_pass_fraction, pass_doublings_of};

fn is_chosen(slot: u32) -> bool {
    let id = bodies[slot].id;
    return ((selection.list[id / 32u] >> (id % 32u)) & 1u) != 0u;
}

// Roughly how far the body has moved since its manifolds were built.
fn last_pass_travel(slot: u32) -> vec3f {
    let share = last_pass_fraction(bodies[slot].flags);
    let has_passes = pass_doublings_of(bodies[slot].flags) != 0u && params.model == CONSTRAINT;
    return select(solver_bodies[slot].delta_position, solver_bodies[slot].velocity * (share * params.dt), has_passes);
}

@compute @workgroup_size(WORKGROUP)
fn list_contacts(@builtin(global_invocation_id) thread: vec3u) {
    let index = thread.x;
    if index >= params.capacity {
        return;
    }
    let head = header_of(index);
    let count = point_count(head.state);
    if count == 0u || !(is_chosen(head.a) || is_chosen(head.b)) {
        return;
    }
    let load = load_of(index, head.state);
    let first = atomicAdd(&contact_readbacks.count, count);
    for (var k = 0u; k < count && first + k < arrayLength(&contact_readbacks.list); k++) {
        let point = load_point(index, k);
        let share = select(1.0 / f32(count), point.impulse / load, load > 0.0);
        contact_readbacks.list[first + k] = ContactReadback(
            bodies[head.a].coarse, bodies[head.a].id,
            bodies[head.a].fine, bodies[head.b].id,
            point.anchor - last_pass_travel(head.a), point.separation,
            normal_of(index), share * total_impulse_of(index) / params.dt,
            share * friction_impulse_of(index) / params.load_time, colour_of(head.state) | (k << COUNT_SHIFT),
            parts_of(index).x,
            parts_of(index).y,
            u32(params.model != CONSTRAINT && (head.state & BONDED) != 0u),
        );
    }
}
