// A gear, which keeps a follower's free coordinate at a multiple of its driver's. `axes.wgsl` has the notation, and J_f
// and J_d are the rows of the two joints' free axes:
//
//   C = p_f − r p_d − offset
//   J = J_f − r J_d
//   K = K_f + r² K_d − 2 r J_f M⁻¹ J_dᵀ
//
// The last term is for the bodies that the joints share, unless Jacobi has given each joint a copy of its own. The row
// has the bias and the softness of an equality row (`solve.wgsl`). It is solved straight after the follower, whose
// colour is free at all four bodies.

import package::common::bindings::{joints, params};
import package::constants::WARM_START;
import package::constraint::body_pair::{Row, apply_impulse, body_a, body_b, speed_along};
import package::constraint::context::iteration_kind;
import package::constraint::divergence::{mark_either_diverged, velocities_are_bounded};
import package::joints::bodies::{load_joint_bodies, store_joint_result};
import package::joints::rows::{coupling, joint_row};
import package::joints::softness::joint_softness;
import package::joints::solve::{correction_rate, current_axes_of};
import package::joints::transmission::{set_gear_impulse, transmission_of};

// The follower's row, with its speed, K and position.
struct Follower {
    row: Row,
    speed: f32,
    inverse_effective_mass: f32,
    position: f32,
}

// J_f M⁻¹ J_dᵀ, with the driver's bodies loaded.
fn shared_coupling(follower: Row, own: vec2u, driver: Row, others: vec2u) -> f32 {
    let with_a = vec2f(own == others.xx) * vec2f(1, -1);
    let with_b = vec2f(own == others.yy) * vec2f(-1, 1);
    let angular = mat2x3f(follower.angular_a, follower.angular_b);
    let by_axis = (with_a.x + with_a.y) * body_a.inverse_mass * body_a.freedom
        + (with_b.x + with_b.y) * body_b.inverse_mass * body_b.freedom;
    return dot(follower.direction * driver.direction, by_axis) + dot(angular * with_a, driver.spin_per_impulse_a)
        + dot(angular * with_b, driver.spin_per_impulse_b);
}

// Visits the follower to measure it, the driver to solve the row, and the follower again.
fn solve_gear(index: u32, is_split: bool, moves: u32) {
    let terms = transmission_of(index).params;
    let before = transmission_of(index).gear_impulse;
    var follower = Follower();
    var impulse = before * f32(params.warm_start != 0u || moves > 0u);
    for (var visit = 0u; visit < 3u + params.zero; visit++) {
        let joint = select(index, terms.driver, visit == 1u);
        let ends = vec2u(joints[joint].a, joints[joint].b);
        let split_counts = load_joint_bodies(joint, is_split);
        let axes = current_axes_of(joint, ends.x, ends.y);
        let row = joint_row(axes, axes.free.along, axes.free.about, 0.0).row;
        if visit == 0u {
            follower = Follower(row, speed_along(row), coupling(row, row), axes.free.position);
            continue;
        }
        if visit == 1u && iteration_kind != WARM_START {
            let in_common = shared_coupling(follower.row, vec2u(joints[index].a, joints[index].b), row, ends);
            let apart = follower.inverse_effective_mass + terms.ratio * terms.ratio * coupling(row, row);
            let response = apart - select(2.0 * terms.ratio * in_common, 0.0, is_split);
            let error = follower.position - terms.ratio * axes.free.position - terms.offset;
            let bias = -error * correction_rate(vec3f(error, 0, 0), vec3f(response * before, 0, 0));
            let speed = follower.speed - terms.ratio * speed_along(row);
            let solved = (1.0 - joint_softness()) * (before + (bias - speed) / max(response, 1e-30));
            impulse = select(0.0, solved, response > 1e-4 * apart);
        }
        let change = impulse - select(before, 0.0, iteration_kind == WARM_START);
        apply_impulse(row, change * select(1.0, -terms.ratio, visit == 1u));
        if !velocities_are_bounded() {
            mark_either_diverged(ends.x, ends.y);
            impulse = 0.0;
            break;
        }
        store_joint_result(ends.x, ends.y, is_split, split_counts);
    }
    set_gear_impulse(index, impulse);
}
