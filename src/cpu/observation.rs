//! Gathers an observation. The CPU reference of `shaders/observation.wgsl`.

use glam::Vec3;

use crate::constants::{BodyFlags, JointFlags, JointStatus};
use crate::layout::{Column, Params, State, Watch};

/// By id: the sum of the forces of a body's contacts in the last step. A body that was reset since has none.
fn contact_forces(state: &State, params: &Params) -> Vec<Vec3> {
    let mut forces = vec![Vec3::ZERO; state.bodies.len()];
    for contact in state.contacts.iter().filter(|contact| contact.count > 0) {
        let [a, b] = contact.bodies();
        if !state.bodies[a].is(BodyFlags::CONTACTS_DIRTY) && !state.bodies[b].is(BodyFlags::CONTACTS_DIRTY) {
            let force =
                contact.normal * (contact.total_impulse / params.dt) + contact.friction_impulse / params.load_time;
            (forces[a], forces[b]) = (forces[a] - force, forces[b] + force);
        }
    }
    forces
}

/// What is gone reads as zeros.
pub(super) fn observe(state: &State, watch: &Watch, params: &Params) -> Vec<f32> {
    let mut values = vec![0.0; watch.value_count()];
    let mut write = |column: Column, index: usize, own: &[f32]| {
        values[watch.range_of(column)][index * own.len()..][..own.len()].copy_from_slice(own);
    };
    for (index, &id) in watch.joints.iter().enumerate() {
        let (joint, transmission) = (&state.joints[id as usize], state.transmission(id as usize));
        let child = &state.bodies[joint.b as usize];
        if joint.status == JointStatus::ACTIVE && joint.has(JointFlags::ARTICULATED) && !child.is(BodyFlags::REMOVED) {
            write(Column::JointPositions, index, &[joint.position]);
            write(Column::JointVelocities, index, &[transmission.rotor_speed.x * f32::from(child.is_awake())]);
            write(Column::JointEfforts, index, &[transmission.motor_impulse(joint) / params.load_time]);
        }
    }
    let forces = if watch.frames.is_empty() { Vec::new() } else { contact_forces(state, params) };
    for (index, frame) in watch.frames.iter().enumerate() {
        let (body, own) = (&state.bodies[frame.body as usize], &state.solver_bodies[frame.body as usize]);
        if !body.is(BodyFlags::REMOVED) {
            let arm = body.rotation * frame.origin;
            write(Column::Positions, index, &(body.position().as_vec3() + arm).to_array());
            write(Column::Rotations, index, &(body.rotation * frame.rotation).to_array());
            write(Column::Velocities, index, &(own.velocity + own.angular_velocity.cross(arm)).to_array());
            write(Column::AngularVelocities, index, &own.angular_velocity.to_array());
            write(Column::ContactForces, index, &forces[frame.body as usize].to_array());
        }
    }
    values
}
