// Prepares the contacts of bodies that have just been placed, in the first substep of a DEM batch.
//
// A geometric packing has overlaps that no load explains, and their springs would throw it apart. So a body that starts
// deeper than `params.max_initial_overlap` in any other takes all its new overlaps as rest overlaps, which then relax
// (`normal_law.wgsl`). A bed in equilibrium has none so deep, and keeps the forces that carry it.

import package::common::bindings::{COHESION, bodies, lists, neighbour_entry, params, solver_bodies};
import package::common::manifold::{
    colour_of, deepest_point, header_of, is_bonded, point_count, set_slop, set_state, total_impulse_of,
};
import package::common::position::offset_between;
import package::constants::{
    BONDED, EDITED, HIDDEN, LOADED, SLIDING, SPHERE_SPHERE, STARTS_DEEP, STATIC_CONTACT, USES_EXTRA_POINTS, WORKGROUP,
};
import package::dem::body_contacts::is_neighbour_place;
import package::dem::normal_law::grain_width;
import package::layout::ManifoldHeader;
import package::materials::cohesion::{bond_law_of, forming_range};

// Whether the contact bore no load in the last substep.
fn is_fresh(index: u32, state: u32) -> bool {
    return (state & LOADED) == 0u || (total_impulse_of(index) == 0.0 && !is_bonded(state));
}

// The overlap of the contact's deepest point. It is −HIDDEN or less if there is none.
fn overlap_now(index: u32, head: ManifoldHeader) -> f32 {
    if (head.state & SPHERE_SPHERE) != 0u {
        return bodies[head.a].radius + bodies[head.b].radius - length(offset_between(head.a, head.b));
    }
    return select(-HIDDEN, -deepest_point(index, head.state).separation, point_count(head.state) > 0u);
}

fn is_edited(head: ManifoldHeader) -> bool {
    return ((bodies[head.a].flags | bodies[head.b].flags) & EDITED) != 0u;
}

// Threads that mark the same body write the same word.
@compute @workgroup_size(WORKGROUP)
fn find_deep_bodies(@builtin(global_invocation_id) thread: vec3u) {
    if !is_neighbour_place(thread.x) {
        return;
    }
    let index = lists[neighbour_entry(thread.x)];
    let head = header_of(index);
    if !is_edited(head) || !is_fresh(index, head.state) {
        return;
    }
    if overlap_now(index, head) > params.max_initial_overlap * 0.5 * grain_width(head) {
        solver_bodies[head.a].solver_flags |= STARTS_DEEP;
        if colour_of(head.state) != STATIC_CONTACT {
            solver_bodies[head.b].solver_flags |= STARTS_DEEP;
        }
    }
}

// A new bond takes over the load that its contact bore.
fn form_bond(index: u32, head: ManifoldHeader, overlap: f32) {
    let load = select(0.0, total_impulse_of(index) / params.dt, (head.state & LOADED) != 0u);
    set_slop(index, overlap - load / bond_law_of(index).axial);
    set_state(index, (head.state | BONDED | LOADED) & ~SLIDING);
}

@compute @workgroup_size(WORKGROUP)
fn begin_new_contacts(@builtin(global_invocation_id) thread: vec3u) {
    if !is_neighbour_place(thread.x) {
        return;
    }
    let index = lists[neighbour_entry(thread.x)];
    let head = header_of(index);
    if !is_edited(head) || is_bonded(head.state) {
        return;
    }
    let overlap = overlap_now(index, head);
    if COHESION && (head.state & USES_EXTRA_POINTS) == 0u && -overlap < forming_range(index) {
        form_bond(index, head, overlap);
        return;
    }
    let starts_deep = ((solver_bodies[head.a].solver_flags | solver_bodies[head.b].solver_flags) & STARTS_DEEP) != 0u;
    if starts_deep && overlap > 0.0 && is_fresh(index, head.state) {
        set_slop(index, overlap);
        set_state(index, head.state | LOADED);
    }
}
