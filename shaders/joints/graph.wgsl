// Joints in the constraint graph: waking, islands and colours.

import package::common::bindings::{
    TRANSMISSIONS, all_is_still, args, bodies, bounds, check_loops_finished, graph_nodes, halted, joints, params,
    solver_bodies,
};
import package::common::body_flags::is_awake;
import package::common::maths::{largest, to_vector};
import package::constants::{
    ACTIVE, ARTICULATED, BALL, BOUNDS_ACTIVE, BOUNDS_DRIVING, COLLIDES, COLOUR_BITS, COUPLING_UNITS, DISTANCE, DYNAMIC,
    FILTER, FREE, GEARED, IS_LINK, JOINT_KIND_BITS, MAX_COUPLING, ON_FIXED_BASE, PASSIVE, PD_MOTOR, POSITION_MOTOR,
    REMOVED, SERVO_GAIN, SETTLED_ERROR, SUPPORTED, UNCOLOURED, VELOCITY_MOTOR, WORKGROUP,
};
import package::graph::colouring::COLOURING;
import package::graph::sleep::wake_on_contact;
import package::graph::union_find::{add_marks, unite};
import package::joints::collision_filter::insert_jointed_pair;
import package::joints::transmission::{driver_of, gear_inverse_masses_of, is_gear_engaged, transmission_of, transmits};
import package::layout::ManifoldHeader;

fn is_joint_active(index: u32) -> bool {
    return index < params.joint_count && !all_is_still() && !halted() && joints[index].status == ACTIVE;
}

fn is_filter(index: u32) -> bool {
    return (joints[index].flags & JOINT_KIND_BITS) == FILTER;
}

// Valid from `unite_jointed_bodies` on.
fn is_marked_as_link(slot: u32) -> bool {
    return TRANSMISSIONS && (atomicLoad(&graph_nodes[slot].marks) & IS_LINK) != 0u;
}

// Whether both bodies are links of one robot. Trees on the same fixed base count as one.
fn is_self_contact(head: ManifoldHeader) -> bool {
    return TRANSMISSIONS && is_marked_as_link(head.a) && is_marked_as_link(head.b)
        && graph_nodes[head.a].root_body == graph_nodes[head.b].root_body;
}

// A joint's dynamic bodies share an island, so they wake and sleep together.
fn is_joint_awake(index: u32) -> bool {
    return is_joint_active(index) && !is_filter(index)
        && (is_awake(bodies[joints[index].a].flags) || is_awake(bodies[joints[index].b].flags));
}

// One of the joint's dynamic bodies, which stands for its island.
fn owner_of_joint(index: u32) -> u32 {
    return select(joints[index].a, joints[index].b, (bodies[joints[index].b].flags & DYNAMIC) != 0u);
}

fn joint_coupling_of(index: u32) -> u32 {
    let at_a = atomicLoad(&graph_nodes[joints[index].a].joint_coupling);
    return max(at_a, atomicLoad(&graph_nodes[joints[index].b].joint_coupling));
}

// A joint keeps the host's colour unless Gauss-Seidel would be unstable at one of its bodies. It then goes to Jacobi.
fn joint_colour(index: u32) -> u32 {
    var coupling = joint_coupling_of(index);
    if is_gear_engaged(index) {
        coupling = max(coupling, joint_coupling_of(driver_of(index)));
    }
    let is_stable = f32(coupling) <= MAX_COUPLING * COUPLING_UNITS;
    return select(UNCOLOURED, joints[index].flags & COLOUR_BITS, COLOURING && is_stable);
}

// Each body's fraction of the joint's inverse effective mass, in COUPLING_UNITS. That is estimated as 1/m + |r|² / I
// for the linear rows and 1 / I for the angular ones, with the body's smallest moment I. A distance joint has a single
// row, which counts for half.
fn couplings_of(index: u32, a: u32, b: u32) -> vec2u {
    let kind = joints[index].flags & JOINT_KIND_BITS;
    let turning = vec2f(largest(bodies[a].inverse_inertia), largest(bodies[b].inverse_inertia));
    let levers = vec2f(
        dot(joints[index].anchor_a, joints[index].anchor_a), dot(joints[index].anchor_b, joints[index].anchor_b),
    );
    let linear = vec2f(solver_bodies[a].inverse_mass, solver_bodies[b].inverse_mass) + turning * levers;
    var couplings = linear / max(linear.x + linear.y, 1e-30) * select(1.0, 0.5, kind == DISTANCE);
    if kind != BALL && kind != DISTANCE {
        couplings = max(couplings, turning / max(turning.x + turning.y, 1e-30));
    }
    return vec2u(couplings * COUPLING_UNITS + 0.5);
}

// Whether a PD drive or a passive spring has yet to settle. Its dampers c hold it c w / k from where it will. With no
// stiffness k, a force or a target velocity never lets it.
fn is_settling(index: u32) -> bool {
    let own = transmission_of(index);
    let is_pd = (joints[index].flags & PD_MOTOR) != 0u;
    let stiffness = own.params.stiffness + select(0.0, own.params.motor_stiffness, is_pd);
    let damping = own.params.damping + select(0.0, own.params.motor_damping, is_pd);
    let has_rotor = (joints[index].flags & PASSIVE) != 0u;
    let speed = select(abs(joints[index].lag), length(to_vector(own.rotor_speed)), has_rotor);
    let pushes = is_pd && (own.params.motor_force != 0.0 || joints[index].params.speed != 0.0);
    return select(pushes, damping * speed > SETTLED_ERROR * stiffness, stiffness > 0.0);
}

// Whether the joint's motor is running at its set speed, or the joint is settling. However slow that is, the bodies
// must not sleep.
fn is_motor_running(index: u32) -> bool {
    let joint_flags = joints[index].flags;
    if transmits(joint_flags, PD_MOTOR | PASSIVE) && is_settling(index) {
        return true;
    }
    if (joint_flags & (VELOCITY_MOTOR | POSITION_MOTOR)) == 0u {
        return false;
    }
    let joint_params = joints[index].params;
    let is_far =
        SERVO_GAIN * abs(joint_params.target_position - joints[index].position) > joint_params.speed * params.substep;
    return joint_params.speed != 0.0 && ((joint_flags & VELOCITY_MOTOR) != 0u || is_far);
}

// Whether a body has left the world's bounds, or was set aside.
fn has_lost_a_body(index: u32) -> bool {
    return ((bodies[joints[index].a].flags | bodies[joints[index].b].flags) & REMOVED) != 0u;
}

// Frees a joint whose driver is gone. Otherwise the two wake each other.
fn link_gear(index: u32) {
    let driver = driver_of(index);
    if joints[driver].status != ACTIVE || has_lost_a_body(driver) {
        joints[index].flags &= ~GEARED;
    } else if params.rest_steps != 0u && args.item == 0u && is_gear_engaged(index) {
        let own = owner_of_joint(index);
        let activity = bounds[own].flags | bounds[owner_of_joint(driver)].flags;
        if (activity & BOUNDS_ACTIVE) != 0u && (bodies[own].flags & DYNAMIC) != 0u {
            wake_on_contact(own, owner_of_joint(driver), activity);
        }
    }
}

// Frees the joints of removed bodies, fills the collision filter, and wakes bodies through their joints. It wakes none
// if `args.item` is set, as it is for a later interval or one that is resumed.
@compute @workgroup_size(WORKGROUP)
fn link_joints(@builtin(global_invocation_id) thread: vec3u) {
    let index = thread.x;
    if !is_joint_active(index) {
        return;
    }
    let a = joints[index].a;
    let b = joints[index].b;
    if has_lost_a_body(index) {
        joints[index].status = FREE;
        return;
    }
    if transmits(joints[index].flags, GEARED) {
        link_gear(index);
    }
    if (joints[index].flags & COLLIDES) == 0u {
        insert_jointed_pair(index, a, b);
    }
    if params.rest_steps != 0u && args.item == 0u && !is_filter(index) {
        let activity = bounds[a].flags | bounds[b].flags;
        if (activity & BOUNDS_ACTIVE) != 0u {
            wake_on_contact(a, b, activity | select(0u, BOUNDS_DRIVING, is_motor_running(index)));
        }
    }
}

@compute @workgroup_size(WORKGROUP)
fn unite_jointed_bodies(@builtin(global_invocation_id) thread: vec3u) {
    if !is_joint_awake(thread.x) {
        return;
    }
    let a = joints[thread.x].a;
    let b = joints[thread.x].b;
    let couplings = couplings_of(thread.x, a, b);
    add_joint_coupling(a, couplings.x);
    add_joint_coupling(b, couplings.y);
    if (bodies[a].flags & bodies[b].flags & DYNAMIC) != 0u {
        unite(a, b);
    } else {
        atomicOr(&graph_nodes[owner_of_joint(thread.x)].marks, SUPPORTED);
    }
    if transmits(joints[thread.x].flags, ARTICULATED) {
        add_marks(b, IS_LINK);
        add_marks(select(a, b, (joints[thread.x].flags & ON_FIXED_BASE) != 0u), IS_LINK);
    }
    if is_gear_engaged(thread.x) {
        let driver = driver_of(thread.x);
        let inverse_masses = gear_inverse_masses_of(thread.x);
        let shares = vec4u(inverse_masses / max(dot(inverse_masses, vec4f(1)), 1e-30) * COUPLING_UNITS + 0.5);
        add_joint_coupling(a, shares.x);
        add_joint_coupling(b, shares.y);
        add_joint_coupling(joints[driver].a, shares.z);
        add_joint_coupling(joints[driver].b, shares.w);
        unite(owner_of_joint(thread.x), owner_of_joint(driver));
    }
    check_loops_finished();
}

fn add_joint_coupling(slot: u32, coupling: u32) {
    if (bodies[slot].flags & DYNAMIC) != 0u {
        atomicAdd(&graph_nodes[slot].joint_count, 1u);
        atomicAdd(&graph_nodes[slot].joint_coupling, coupling);
    }
}
