// Stores each joint's position and torque for users to read, and reports the joints that broke. It runs after the
// interval has been committed.

import package::common::bindings::{bodies, joints, params};
import package::common::maths::{sign_of, turned};
import package::common::table::batch_total;
import package::constants::{
    ARTICULATED, BROKEN, FREE, HUGE, JOINT_BROKE, KINEMATIC, MOTOR_SATURATION, PD_MOTOR, POSITION_MOTOR, VELOCITY_MOTOR,
    WORKGROUP,
};
import package::constraint::body_pair::{ConstraintBody, LOAD_ALL, body_a, body_b, load_constraint_body};
import package::constraint::context::set_substep_scale;
import package::events::push_event;
import package::intervals::clock::is_later_interval;
import package::joints::axes::{is_plain_ball, joint_frames_of, joint_offset};
import package::joints::graph::owner_of_joint;
import package::joints::kinds::joint_axes_of;
import package::joints::order::{joint_at, joint_batch_key, joint_start};
import package::joints::solve::{angular_impulse, ball_resistance};
import package::joints::transmission::{
    coordinate_of, joint_speed_of, motor_impulse_of, stored_resistance_of, transmits,
};
import package::layout::RawEvent;
import package::substeps::division::interval_time;

@compute @workgroup_size(WORKGROUP)
fn finish_joints(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x >= joint_start(joint_batch_key(batch_total(), 0u)) {
        return;
    }
    let index = joint_at(thread.x);
    let joint = &joints[index];
    let a = (*joint).a;
    let b = (*joint).b;
    if (*joint).status == BROKEN {
        (*joint).status = FREE;
        push_event(RawEvent(vec3i(0), (*joint).id, vec3u(0), 0u, vec3f(0), JOINT_BROKE, vec3f(0), 0.0));
        return;
    }
    let joint_flags = (*joint).flags;
    if is_plain_ball(joint_flags) {
        return;
    }
    set_substep_scale(owner_of_joint(index));
    let time = interval_time(bodies[owner_of_joint(index)].flags);
    if transmits(joint_flags, ARTICULATED) {
        if (joint_flags & POSITION_MOTOR) != 0u {
            estimate_driven_mass(index, joint_speed_of(index), time);
        }
        (*joint).position = coordinate_of(index);
        (*joint).lag = joint_speed_of(index);
        return;
    }
    body_a = side_after(a, time);
    body_b = side_after(b, time);
    // A kinematic body stands at the end of the step, or at the start of a later interval.
    let lag = select(time - params.dt, time, is_later_interval());
    let lags = lag * vec2f((vec2u(bodies[a].flags, bodies[b].flags) & vec2u(KINEMATIC)) != vec2u(0));
    let rotation_a = turned(bodies[a].rotation, body_a.delta_rotation * (lags.x / time), 1.0);
    let rotation_b = turned(bodies[b].rotation, body_b.delta_rotation * (lags.y / time), 1.0);
    let offset = joint_offset(index) + (body_b.delta_position * lags.y - body_a.delta_position * lags.x) / time;
    let frames = joint_frames_of(index, joint_flags, rotation_a, rotation_b, offset);
    let axes = joint_axes_of(index, joint_flags, frames);
    let drives = vec3f((*joint).drive_impulse, (*joint).limit_impulse, (*joint).cone_impulse);
    if (joint_flags & POSITION_MOTOR) != 0u {
        estimate_driven_mass(index, axes.free.moved / time, time);
    } else if (joint_flags & PD_MOTOR) != 0u {
        (*joint).lag = axes.free.moved / time;
    } else {
        (*joint).lag = select(0.0, (*joint).lag - axes.free.moved, (joint_flags & VELOCITY_MOTOR) != 0u);
    }
    (*joint).position = axes.free.position;
    ball_resistance = stored_resistance_of(index).xyz;
    (*joint).torque = angular_impulse(axes, (*joint).impulse, (*joint).moment_b, drives) / params.load_time;
}

// Loads a body with its motion over an interval of length `time`. A kinematic body stores that of the whole step.
fn side_after(slot: u32, time: f32) -> ConstraintBody {
    var side = load_constraint_body(slot, 1.0, LOAD_ALL);
    if side.inverse_mass == 0.0 {
        side.delta_position *= time / params.dt;
        side.delta_rotation *= time / params.dt;
    }
    return side;
}

// A position motor has to brake all that it has set moving, but its row knows only two bodies. So the driven mass is
// measured: it is the impulse that the motor gave at full force, divided by the speed that resulted.
fn estimate_driven_mass(index: u32, speed: f32, time: f32) {
    let joint = &joints[index];
    let before = max((*joint).lag * sign_of(speed), 0.0);
    if abs(speed) > before {
        let force = motor_impulse_of(index) * sign_of(speed) / params.load_time;
        let added = select(0.0, force * time, force > MOTOR_SATURATION * (*joint).params.max_force);
        (*joint).driven_mass = min(((*joint).driven_mass * before + added) / max(abs(speed), 1e-12), HUGE);
    }
    (*joint).lag = speed;
}
