// Prefetches. A record's fields lie in several cache lines, and a kernel that comes to them one by one waits for each
// in turn. These load a word from each line, one right after another, so that the waits overlap. WGSL has no prefetch
// and compilers drop unused loads, so each returns an index that seems to depend on what it loaded.

import package::common::bindings::{
    bodies, bounds, extra_points, graph_nodes, lists, manifolds, params, separation_entry, solver_bodies,
    solver_scratch,
};
import package::constants::BLOCK;

fn after_loading(index: u32, words: f32) -> u32 {
    return index + (bitcast<u32>(words) & params.zero);
}

// Prefetches the columns of a manifold's normal and, if it has them, of its lever arms.
fn prefetch_geometry(index: u32, has_levers: bool) -> u32 {
    let block = &manifolds[index / BLOCK];
    let i = index % BLOCK;
    var words = (*block).normals[i].separation;
    if has_levers {
        words += (*block).anchor_friction[i].friction + (*block).offsets[i].total_impulse;
    }
    return after_loading(index, words);
}

// Prefetches a manifold's points after the first.
fn prefetch_extra_points(index: u32) -> u32 {
    let block = &extra_points[index / BLOCK];
    let i = index % BLOCK;
    var words = (*block).impulses[i].twist + (*block).centres[i].x;
    for (var other = 0u; other < 3u; other++) {
        words += (*block).anchors[other][i].separation + f32(lists[separation_entry(index, other + 1u)]);
    }
    return after_loading(index, words);
}

// Prefetches the second half of a `Body`, and its `SolverBody` and `Bounds`.
fn prefetch_bounds(slot: u32) -> u32 {
    let motion = bodies[slot].rotation.x + solver_bodies[slot].inverse_mass;
    return after_loading(slot, motion + bounds[slot].drift.x + bounds[slot].fat_aabb.extent);
}

// As `prefetch_bounds`, with the body's `SolverScratch` and `GraphNode` in place of its `Bounds`.
fn prefetch_scratch(slot: u32) -> u32 {
    let motion = bodies[slot].rotation.x + solver_bodies[slot].inverse_mass;
    let marks = f32(atomicLoad(&graph_nodes[slot].marks));
    return after_loading(slot, motion + solver_scratch[slot].free_velocity.x + marks);
}
