// A joint's `Transmission`, which only worlds with PD drives, passive terms, gears or articulations have. It takes the
// slot after its joint's, as a joint that is `FREE`, because the solver's kernels have no binding to spare.
// `Transmission::to_slot` in `src/layout/joint.rs` has the same conversions. What an articulation reads in every
// substep is in the slot's first cache line.

import package::common::bindings::{TRANSMISSIONS, bodies, joints, solver_bodies};
import package::common::maths::{largest, rotate, to_array, to_vector};
import package::constants::{
    ARTICULATED, BALL, DYNAMIC, FULL_TURN, GEARED, HINGE, JOINT_KIND_BITS, MOTORS, PASSIVE, SLIDER,
};
import package::layout::{Transmission, TransmissionParams};

// That of the joint being solved, if it has one.
var<private> transmission: Transmission;

fn transmission_params_of(index: u32) -> TransmissionParams {
    let motor = joints[index + 1u].anchor_a;
    let passive = joints[index + 1u].frame_b;
    let others = joints[index + 1u].offset;
    return TransmissionParams(
        motor.x, motor.y, motor.z, passive.x, passive.y, passive.z, passive.w, others.x, others.z, others.y,
        joints[index + 1u].id,
    );
}

fn set_transmission_params(index: u32, given: TransmissionParams) {
    let slot = &joints[index + 1u];
    (*slot).anchor_a = vec3f(given.motor_stiffness, given.motor_damping, given.motor_force);
    (*slot).frame_b = vec4f(given.stiffness, given.rest, given.damping, given.armature);
    (*slot).offset = vec3f(given.friction, given.offset, given.ratio);
    (*slot).id = given.driver;
}

fn set_motor_force(index: u32, force: f32) {
    joints[index + 1u].anchor_a.z = force;
}

fn transmission_of(index: u32) -> Transmission {
    let slot = &joints[index + 1u];
    return Transmission(
        transmission_params_of(index), (*slot).impulse, (*slot).drive_impulse, (*slot).moment_a,
        to_array((*slot).moment_b), to_array((*slot).torque), (*slot).anchor_b.x, (*slot).position,
    );
}

// Stores all of `transmission` but its parameters, its gear's impulse and its coordinate.
fn store_transmission(index: u32) {
    let slot = &joints[index + 1u];
    (*slot).impulse = transmission.passive_impulse;
    (*slot).moment_a = transmission.friction_impulse;
    (*slot).moment_b = to_vector(transmission.rotor_speed);
    (*slot).torque = to_vector(transmission.start_position);
}

fn set_gear_impulse(index: u32, impulse: f32) {
    joints[index + 1u].drive_impulse = impulse;
}

// The next eight are for an articulated joint. Its position is whole turns or metres, and a remainder.
fn whole_unit_of(index: u32) -> f32 {
    return select(1.0, FULL_TURN, (joints[index].flags & JOINT_KIND_BITS) == HINGE);
}

fn whole_units_of(index: u32) -> f32 {
    return joints[index + 1u].anchor_b.x;
}

fn remainder_of(index: u32) -> f32 {
    return joints[index + 1u].position;
}

fn coordinate_of(index: u32) -> f32 {
    return whole_units_of(index) * whole_unit_of(index) + remainder_of(index);
}

fn advance_coordinate(index: u32, change: f32) {
    let remainder = remainder_of(index) + change;
    let unit = whole_unit_of(index);
    let whole = round(remainder / unit);
    joints[index + 1u].position = remainder - whole * unit;
    if whole != 0.0 {
        joints[index + 1u].anchor_b.x += whole;
    }
}

fn joint_speed_of(index: u32) -> f32 {
    return joints[index + 1u].moment_b.x;
}

fn set_joint_speed(index: u32, speed: f32) {
    joints[index + 1u].moment_b.x = speed;
}

fn set_passive_impulse(index: u32, impulse: f32) {
    joints[index + 1u].impulse.x = impulse;
}

// Whether the joint has any of these options, all of which need a transmission.
fn transmits(joint_flags: u32, options: u32) -> bool {
    return TRANSMISSIONS && (joint_flags & options) != 0u;
}

// Whether the solver's iterations have rows for the joint or for its gear.
fn has_rows(joint_flags: u32) -> bool {
    return !transmits(joint_flags, ARTICULATED) || transmits(joint_flags, GEARED);
}

// The impulse of the passive terms and of friction: on a ball joint in xyz, and along the free axis of any other in w.
fn resistance_of(joint_flags: u32, own: Transmission) -> vec4f {
    if !transmits(joint_flags, PASSIVE) {
        return vec4f(0);
    }
    let sum = own.passive_impulse + own.friction_impulse;
    return select(vec4f(0, 0, 0, sum.x), vec4f(sum, 0), (joint_flags & JOINT_KIND_BITS) == BALL);
}

fn stored_resistance_of(index: u32) -> vec4f {
    if !transmits(joints[index].flags, PASSIVE) {
        return vec4f(0);
    }
    return resistance_of(joints[index].flags, transmission_of(index));
}

// The motor's part of the joint's `drive_impulse`.
fn motor_impulse_of(index: u32) -> f32 {
    let has_motor = (joints[index].flags & MOTORS) != 0u;
    return select(0.0, joints[index].drive_impulse - stored_resistance_of(index).w, has_motor);
}

fn driver_of(index: u32) -> u32 {
    return transmission_params_of(index).driver;
}

// A gear does nothing if its driver has no dynamic body, since that joint is not solved.
fn is_gear_engaged(index: u32) -> bool {
    if !transmits(joints[index].flags, GEARED) {
        return false;
    }
    let driver = driver_of(index);
    return ((bodies[joints[driver].a].flags | bodies[joints[driver].b].flags) & DYNAMIC) != 0u;
}

// Each body's inverse mass along the joint's free motion, or inverse inertia about it, as if the joint were not there.
fn free_inverse_masses_of(index: u32) -> vec2f {
    let joint = &joints[index];
    let kind = (*joint).flags & JOINT_KIND_BITS;
    if kind == SLIDER {
        return vec2f(solver_bodies[(*joint).a].inverse_mass, solver_bodies[(*joint).b].inverse_mass);
    }
    let of_a = bodies[(*joint).a].inverse_inertia;
    let of_b = bodies[(*joint).b].inverse_inertia;
    let axis_a = rotate((*joint).frame_a, vec3f(1, 0, 0));
    let axis_b = rotate((*joint).frame_b, vec3f(1, 0, 0));
    let about_axis = vec2f(dot(of_a, axis_a * axis_a), dot(of_b, axis_b * axis_b));
    return select(vec2f(largest(of_a), largest(of_b)), about_axis, kind == HINGE);
}

// The same for the row of the joint's gear: its own bodies, and then its driver's.
fn gear_inverse_masses_of(index: u32) -> vec4f {
    let ratio = transmission_params_of(index).ratio;
    return vec4f(free_inverse_masses_of(index), ratio * ratio * free_inverse_masses_of(driver_of(index)));
}
