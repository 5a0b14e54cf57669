// Loads a joint's two bodies into `body_a` and `body_b` for an iteration, and stores them again.

import package::common::access::{select_bodies, solver_body_of};
import package::common::bindings::{joints, solver_bodies};
import package::constraint::body_pair::{LOAD_ALL, body_a, body_b, load_static_body, store_velocities};
import package::constraint::jacobi::{add_to_jacobi_sums, load_body_pair, split_counts_of};
import package::joints::graph::owner_of_joint;
import package::prescribed_motion::with_deviation;
import package::substeps::division::substep;

// Returns the bodies' split counts.
fn load_joint_bodies(index: u32, is_split: bool) -> vec2f {
    let a = joints[index].a;
    let b = joints[index].b;
    select_bodies(a, b);
    let split_counts = split_counts_of(a, b, is_split);
    load_body_pair(a, b, split_counts, LOAD_ALL);
    let substeps_moved = solver_body_of(owner_of_joint(index)).elapsed;
    if solver_bodies[a].inverse_mass == 0.0 {
        body_a = with_deviation(a, load_static_body(a, substeps_moved * substep()), substeps_moved);
    }
    if solver_bodies[b].inverse_mass == 0.0 {
        body_b = with_deviation(b, load_static_body(b, substeps_moved * substep()), substeps_moved);
    }
    return split_counts;
}

// Any number of one colour's joints may share a body that is not dynamic, so such a body is never written.
fn store_joint_result(a: u32, b: u32, is_split: bool, split_counts: vec2f) {
    if is_split {
        add_to_jacobi_sums(a, b, split_counts);
        return;
    }
    if body_a.inverse_mass != 0.0 {
        store_velocities(a, body_a, LOAD_ALL);
    }
    if body_b.inverse_mass != 0.0 {
        store_velocities(b, body_b, LOAD_ALL);
    }
}
