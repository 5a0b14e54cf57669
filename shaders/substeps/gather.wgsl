// Reduces the needs of each island's manifolds and joints with atomics, first to their bodies and then to its root.

import package::common::bindings::{MULTI_POINT, TRANSMISSIONS, graph_nodes, islands, joints, params};
import package::constants::{
    CRUSHING_STRAIN, HALVING_MARGIN, HAS_JOINT, HAS_NEEDS, HAS_SPLIT_JOINTS, NEED_UNITS, STRAIN_TOLERANCE,
    SUBSTEP_LEVELS, TRANSMITS, UNCOLOURED, WORKGROUP,
};
import package::graph::union_find::add_marks;
import package::joints::graph::{is_joint_awake, joint_colour, owner_of_joint};
import package::joints::transmission::transmits;
import package::substeps::division::doublings_of;
import package::substeps::needs::{Needs, needs_of_joint};
import package::substeps::transmission_needs::with_transmission_needs;

// Loads every need but `overall`.
fn needs_at(slot: u32) -> Needs {
    let island = &islands[slot];
    var needs = Needs();
    needs.measured = bitcast<f32>(atomicLoad(&(*island).measured));
    needs.passes = bitcast<f32>(atomicLoad(&(*island).passes));
    needs.intervals = bitcast<f32>(atomicLoad(&(*island).intervals));
    if MULTI_POINT {
        needs.top = atomicLoad(&(*island).top);
    }
    if needs.top != 0u {
        needs.bottom = atomicLoad(&(*island).bottom);
        needs.buckling = bitcast<f32>(atomicLoad(&(*island).buckling));
        needs.buckling_per_metre = bitcast<f32>(atomicLoad(&(*island).buckling_per_metre));
    }
    if params.joint_count != 0u {
        needs.closing_compliance = bitcast<f32>(atomicLoad(&(*island).closing_compliance));
        needs.motor_force = bitcast<f32>(atomicLoad(&(*island).motor_force));
        needs.compliance = bitcast<f32>(atomicLoad(&(*island).compliance));
        needs.starting_force = bitcast<f32>(atomicLoad(&(*island).starting_force));
    }
    if TRANSMISSIONS {
        needs.if_coupled = bitcast<f32>(atomicLoad(&(*island).if_coupled));
    }
    return needs;
}

// Takes the maximum of each need but `overall`, which is left to the caller. Floats that are not negative compare as
// their bits do. Most needs are too small to change any choice, and reading first spares a large island's root nearly
// every other write.
fn raise_needs(slot: u32, needs: Needs) {
    let island = &islands[slot];
    if needs.measured > min_measured_need() && bitcast<u32>(needs.measured) > atomicLoad(&(*island).measured) {
        atomicMax(&(*island).measured, bitcast<u32>(needs.measured));
    }
    if needs.passes > 1.0 && bitcast<u32>(needs.passes) > atomicLoad(&(*island).passes) {
        atomicMax(&(*island).passes, bitcast<u32>(needs.passes));
    }
    if TRANSMISSIONS && needs.if_coupled * HALVING_MARGIN > 1.0 {
        atomicMax(&(*island).if_coupled, bitcast<u32>(needs.if_coupled));
    }
    if needs.intervals > 1.0 {
        atomicMax(&(*island).intervals, bitcast<u32>(needs.intervals));
    }
    if needs.top != 0u {
        if needs.top > atomicLoad(&(*island).top) {
            atomicMax(&(*island).top, needs.top);
        }
        if needs.bottom > atomicLoad(&(*island).bottom) {
            atomicMax(&(*island).bottom, needs.bottom);
        }
        if bitcast<u32>(needs.buckling) > atomicLoad(&(*island).buckling) {
            atomicMax(&(*island).buckling, bitcast<u32>(needs.buckling));
        }
        if bitcast<u32>(needs.buckling_per_metre) > atomicLoad(&(*island).buckling_per_metre) {
            atomicMax(&(*island).buckling_per_metre, bitcast<u32>(needs.buckling_per_metre));
        }
    }
    if params.joint_count != 0u {
        if bitcast<u32>(needs.closing_compliance) > atomicLoad(&(*island).closing_compliance) {
            atomicMax(&(*island).closing_compliance, bitcast<u32>(needs.closing_compliance));
        }
        if bitcast<u32>(needs.motor_force) > atomicLoad(&(*island).motor_force) {
            atomicMax(&(*island).motor_force, bitcast<u32>(needs.motor_force));
        }
        if bitcast<u32>(needs.compliance) > atomicLoad(&(*island).compliance) {
            atomicMax(&(*island).compliance, bitcast<u32>(needs.compliance));
        }
        if bitcast<u32>(needs.starting_force) > atomicLoad(&(*island).starting_force) {
            atomicMax(&(*island).starting_force, bitcast<u32>(needs.starting_force));
        }
    }
}

// A measured need matters beside the overall one only if it crushes a large island, or exceeds the maximum substeps.
fn min_measured_need() -> f32 {
    return min(sqrt(CRUSHING_STRAIN / STRAIN_TOLERANCE) / HALVING_MARGIN, f32(1u << params.max_doublings));
}

// Adds a constraint's needs to a body. `marks` are set with the same write.
fn add_needs(slot: u32, needs: Needs, marks: u32) {
    let has_needs = needs.measured > min_measured_need() || max(needs.passes, needs.intervals) > 1.0 || needs.top != 0u
        || params.joint_count != 0u;
    add_marks(slot, marks | select(0u, HAS_NEEDS, has_needs) | needs.marks);
    if has_needs {
        raise_needs(slot, needs);
        if needs.intervals > 1.0 {
            atomicAdd(&islands[slot].impacts, 1u);
        }
    }
    if bitcast<u32>(abs(needs.overall)) > atomicLoad(&graph_nodes[slot].own_need) {
        atomicMax(&graph_nodes[slot].own_need, bitcast<u32>(abs(needs.overall)));
    }
}

@compute @workgroup_size(WORKGROUP)
fn gather_joint_needs(@builtin(global_invocation_id) thread: vec3u) {
    if is_joint_awake(thread.x) {
        let owner = owner_of_joint(thread.x);
        let is_split = joint_colour(thread.x) == UNCOLOURED;
        var needs = needs_of_joint(thread.x);
        if transmits(joints[thread.x].flags, TRANSMITS) {
            needs = with_transmission_needs(thread.x, needs);
        }
        add_needs(owner, needs, HAS_JOINT | select(0u, HAS_SPLIT_JOINTS, is_split));
        if is_split {
            atomicAdd(&graph_nodes[owner].serial_count, 1u);
        }
    }
}

// Passes a body's needs on to its island's root. Returns its overall need.
fn gather_needs(slot: u32, root: u32) -> f32 {
    let bits = atomicLoad(&graph_nodes[slot].own_need);
    if bitcast<f32>(bits) * HALVING_MARGIN > 1.0 && bits > atomicLoad(&islands[root].overall) {
        atomicMax(&islands[root].overall, bits);
    }
    if (atomicLoad(&graph_nodes[slot].marks) & HAS_NEEDS) != 0u {
        let needs = needs_at(slot);
        raise_needs(root, needs);
        if needs.intervals > 1.0 && slot != root {
            atomicAdd(&islands[root].impacts, atomicLoad(&islands[slot].impacts));
        }
    }
    return bitcast<f32>(bits);
}

// Each group of fields is cleared only if the step can have written it.
fn clear_island(slot: u32) {
    let island = &islands[slot];
    atomicStore(&(*island).measured, 0u);
    atomicStore(&(*island).passes, 0u);
    if atomicLoad(&(*island).impacts) != 0u {
        atomicStore(&(*island).intervals, 0u);
        atomicStore(&(*island).impacts, 0u);
    }
    if MULTI_POINT && atomicLoad(&(*island).top) != 0u {
        atomicStore(&(*island).buckling, 0u);
        atomicStore(&(*island).buckling_per_metre, 0u);
        atomicStore(&(*island).top, 0u);
        atomicStore(&(*island).bottom, 0u);
    }
    if params.joint_count != 0u {
        atomicStore(&(*island).closing_compliance, 0u);
        atomicStore(&(*island).motor_force, 0u);
        atomicStore(&(*island).compliance, 0u);
        atomicStore(&(*island).starting_force, 0u);
        atomicStore(&(*island).if_coupled, 0u);
    }
    if atomicLoad(&(*island).size) != 0u {
        atomicStore(&(*island).overall, 0u);
        atomicStore(&(*island).size, 0u);
        atomicStore(&(*island).need_sum, 0u);
        atomicStore(&(*island).doublings_sum, 0u);
    }
}

// What a body adds to its island's size, sum of needs and sum of doublings.
fn sums_of(need: f32, flags: u32) -> vec3u {
    return vec3u(1u, u32(min(need, f32(1u << SUBSTEP_LEVELS)) * NEED_UNITS), doublings_of(flags));
}

fn add_sums(root: u32, sums: vec3u) {
    if sums.x != 0u {
        atomicAdd(&islands[root].size, sums.x);
        atomicAdd(&islands[root].need_sum, sums.y);
        atomicAdd(&islands[root].doublings_sum, sums.z);
    }
}
