// A counting sort of the awake joints into solve order. Within a key the order comes from an atomic, and no result
// depends on it.

import package::common::bindings::{bodies, counters, counts, graph_nodes, joints, params};
import package::common::table::joint_order_key;
import package::constants::{COLOURS, DYNAMIC, INFLATION_KEPT, JOINT_KEYS, SUBSTEP_LEVELS, UNCOLOURED, WORKGROUP};
import package::constraint::context::set_substep_scale;
import package::graph::batches::{batch_of, is_batched, placement_of};
import package::joints::axes::joint_offset;
import package::joints::graph::{is_joint_awake, joint_colour, owner_of_joint};
import package::joints::inertia_inflation::{inertia_for_load, min_inertias_of, request_inertia, set_min_inertias};
import package::joints::transmission::{driver_of, has_rows, is_gear_engaged};
import package::substeps::division::doublings_in_interval;

// Large islands go by colour, and within that the most substeps come first. Small ones go by batch and colour.
fn joint_key(index: u32) -> u32 {
    let placement = placement_of(owner_of_joint(index));
    if is_batched(placement) {
        return joint_batch_key(batch_of(placement), joint_colour(index));
    }
    return (joint_colour(index) + 1u) * SUBSTEP_LEVELS - 1u - doublings_in_interval(placement);
}

fn joint_batch_key(batch: u32, colour: u32) -> u32 {
    return JOINT_KEYS + (COLOURS + 1u) * batch + colour;
}

// Where a key's joints start in the order.
fn joint_start(key: u32) -> u32 {
    return atomicLoad(&counts[params.first_joint_key + key]) - atomicLoad(&counts[params.first_joint_key]);
}

fn joint_at(place: u32) -> u32 {
    return atomicLoad(&counts[joint_order_key(place)]);
}

// Also prepares each joint for the solve: the offset between its bodies, and the inertia that they need.
@compute @workgroup_size(WORKGROUP)
fn count_joints(@builtin(global_invocation_id) thread: vec3u) {
    let index = thread.x;
    if !is_joint_awake(index) {
        return;
    }
    let joint = &joints[index];
    (*joint).rank = atomicAdd(&counts[params.first_joint_key + joint_key(index)], 1u);
    (*joint).offset = joint_offset(index);
    set_substep_scale(owner_of_joint(index));
    let last = min_inertias_of(index);
    let axial = (*joint).drive_impulse + (*joint).limit_impulse;
    let needed = inertia_for_load(index, (*joint).impulse, (*joint).torque * params.load_time, axial);
    let minimum = max(INFLATION_KEPT * last, needed);
    set_min_inertias(index, minimum);
    let is_split = joint_colour(index) == UNCOLOURED && has_rows((*joint).flags);
    mark_jointed((*joint).a, is_split, last.x, minimum.x);
    mark_jointed((*joint).b, is_split, last.y, minimum.y);
    if is_gear_engaged(index) && joint_colour(index) == UNCOLOURED {
        count_split_joint((*joint).a);
        count_split_joint((*joint).b);
        count_split_joint(joints[driver_of(index)].a);
        count_split_joint(joints[driver_of(index)].b);
    }
}

fn count_split_joint(slot: u32) {
    if (bodies[slot].flags & DYNAMIC) != 0u {
        atomicAdd(&graph_nodes[slot].joint_split_count, 1u);
    }
}

fn mark_jointed(slot: u32, is_split: bool, last_inertia: f32, min_inertia: f32) {
    if (bodies[slot].flags & DYNAMIC) == 0u {
        return;
    }
    atomicMax(&graph_nodes[slot].last_inertia, bitcast<u32>(last_inertia));
    request_inertia(slot, min_inertia);
    if is_split {
        count_split_joint(slot);
    }
}

@compute @workgroup_size(WORKGROUP)
fn order_joints(@builtin(global_invocation_id) thread: vec3u) {
    let index = thread.x;
    if index < JOINT_KEYS {
        counters.joint_key_counts[index] = joint_start(index + 1u) - joint_start(index);
    }
    if is_joint_awake(index) {
        atomicStore(&counts[joint_order_key(joint_start(joint_key(index)) + joints[index].rank)], index);
    }
}
