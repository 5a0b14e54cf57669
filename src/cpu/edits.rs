//! Applies the host's edits to bodies.

use glam::Vec3;

use super::constraint::{are_bounded, stop_divergence};
use super::locks::world_inverse_inertia;
use super::maths::sign_of;
use crate::constants::{BodyFlags, EVERY_BODY, EditKind, SUBSTEPPING_BITS};
use crate::layout::{Body, BodyEdit, Edit, ExternalForce, Material, SolverBody, State};

pub(crate) fn apply_body_edit(state: &mut State, BodyEdit { edit, new_body }: &BodyEdit) {
    let id = edit.body as usize;
    state.dem_batch = None;
    match new_body {
        Some(new_body) if edit.kind == EditKind::PLACE || !state.bodies[id].is(BodyFlags::REMOVED) => {
            state.place(**new_body)
        }
        Some(_) => {}
        None if edit.kind == EditKind::BLAST => {
            let near = state.blast_targets.near(&state.bodies, edit.word, edit.point().metres(), edit.value.x.into());
            near.into_iter().for_each(|id| apply_edit(state, id, edit));
        }
        None if edit.body == EVERY_BODY => (0..state.bodies.len()).for_each(|id| apply_edit(state, id, edit)),
        None => apply_edit(state, id, edit),
    }
    if edit.kind == EditKind::BOND {
        state.set_material(id, Material { is_bonding: 1, ..state.material(id) });
    }
    if edit.sets_pose() {
        state.blast_targets.note_move(&state.bodies[id]);
    }
}

fn apply_edit(state: &mut State, id: usize, edit: &Edit) {
    let (body, solver_body) = (&mut state.bodies[id], &mut state.solver_bodies[id]);
    let arm = body.offset_to_point(edit.point());
    let is_in_blast = body.is(BodyFlags::DYNAMIC) && body.world == edit.word && arm.length() < edit.value.x;
    if body.is(BodyFlags::REMOVED) || (edit.kind == EditKind::BLAST && !is_in_blast) {
        return;
    }
    // The rest of its island wakes through its contacts, in the narrowphase.
    body.wake();
    let mut add_external_force = |body: &mut Body, force: Vec3, torque: Vec3| {
        let sum = state.external_forces.entry(body.id).or_default();
        let before = if body.is(BodyFlags::HAS_FORCE) { *sum } else { ExternalForce::default() };
        *sum = ExternalForce { force: before.force + force, torque: before.torque + torque };
        body.flags |= BodyFlags::HAS_FORCE;
    };
    match edit.kind {
        EditKind::REMOVE => remove_body(body, solver_body),
        EditKind::SET_POSE => set_pose(body, solver_body, edit),
        EditKind::RESET => reset(body, solver_body, edit),
        EditKind::SET_TARGET => set_target(body, solver_body, arm, edit),
        EditKind::SET_TYPE => set_type(body, solver_body, edit),
        EditKind::SET_DYNAMICS => body.set_dynamics(solver_body, edit.dynamics()),
        EditKind::SET_VELOCITY => {
            (solver_body.velocity, body.flags) =
                (edit.value, body.flags & !(BodyFlags::HAS_PIVOT | BodyFlags::HAS_TARGET))
        }
        EditKind::SET_ANGULAR_VELOCITY => {
            (solver_body.angular_velocity, body.flags) = (edit.value, body.flags & !BodyFlags::HAS_TARGET)
        }
        EditKind::SET_SURFACE_VELOCITY => {
            state.surface_velocities.insert(body.id, edit.value);
            body.flags = body.flags & !BodyFlags::HAS_SURFACE_VELOCITY
                | BodyFlags::EDITED
                | BodyFlags::HAS_SURFACE_VELOCITY.when(edit.value != Vec3::ZERO);
        }
        EditKind::SET_FRICTION => (body.friction, body.flags) = (edit.value.x, body.flags | BodyFlags::EDITED),
        EditKind::SET_RESTITUTION => body.restitution = edit.value.x,
        EditKind::SET_LAYERS => {
            (body.layers, body.flags) = (edit.word, body.flags | BodyFlags::EDITED | BodyFlags::CONTACTS_DIRTY)
        }
        EditKind::BOND => body.flags |= BodyFlags::EDITED,
        EditKind::SET_MASK => body.mask = edit.word,
        EditKind::IMPULSE => add_momentum(body, solver_body, edit.value, Vec3::ZERO),
        EditKind::IMPULSE_AT => add_momentum(body, solver_body, edit.value, arm.cross(edit.value)),
        EditKind::ANGULAR_IMPULSE => add_momentum(body, solver_body, Vec3::ZERO, edit.value),
        EditKind::FORCE => add_external_force(body, edit.value, Vec3::ZERO),
        EditKind::FORCE_AT => add_external_force(body, edit.value, arm.cross(edit.value)),
        EditKind::TORQUE => add_external_force(body, Vec3::ZERO, edit.value),
        EditKind::BLAST => solver_body.velocity += blast_velocity(edit.value.x, edit.value.y, -arm),
        _ => {}
    }
    body.obey_locks(solver_body);
    if !are_bounded(solver_body.velocity, solver_body.angular_velocity) {
        stop_divergence(body, solver_body);
    }
}

pub(super) fn remove_body(body: &mut Body, solver_body: &mut SolverBody) {
    (body.flags, *solver_body) =
        (BodyFlags::REMOVED | BodyFlags::EDITED | BodyFlags::CONTACTS_DIRTY, SolverBody::default());
}

fn set_pose(body: &mut Body, solver_body: &mut SolverBody, edit: &Edit) {
    body.move_to(edit.point());
    (body.rotation, body.flags) = (edit.rotation, body.flags | BodyFlags::EDITED);
    (solver_body.delta_position, solver_body.delta_rotation) = (Vec3::ZERO, Vec3::ZERO);
}

fn reset(body: &mut Body, solver_body: &mut SolverBody, edit: &Edit) {
    set_pose(body, solver_body, edit);
    let history = BodyFlags::from_bits_retain(SUBSTEPPING_BITS) | BodyFlags::HAS_FORCE | BodyFlags::HAS_TARGET;
    body.flags = body.flags & !history | BodyFlags::CONTACTS_DIRTY;
    (solver_body.velocity, solver_body.angular_velocity) = (Vec3::ZERO, Vec3::ZERO);
}

/// Sets the velocities that take a kinematic body to the edit's pose in one step. `edit.value.x` is `1 / dt`.
fn set_target(body: &mut Body, solver_body: &mut SolverBody, arm: Vec3, edit: &Edit) {
    let change = edit.rotation * body.rotation.conjugate();
    let sine = change.xyz().length();
    let ratio = if sine < 0.1 { 1.0 + sine * sine / 6.0 } else { sine.atan2(change.w.abs()) / sine };
    solver_body.velocity = arm * edit.value.x;
    solver_body.angular_velocity = change.xyz() * (2.0 * ratio * sign_of(change.w) * edit.value.x);
    body.flags = body.flags & !BodyFlags::HAS_PIVOT | BodyFlags::HAS_TARGET;
}

fn set_type(body: &mut Body, solver_body: &mut SolverBody, edit: &Edit) {
    body.flags = body.flags
        & !(BodyFlags::DYNAMIC
            | BodyFlags::KINEMATIC
            | BodyFlags::HAS_PIVOT
            | BodyFlags::HAS_TARGET
            | BodyFlags::HAS_FORCE)
        | BodyFlags::from_bits_retain(edit.word)
        | BodyFlags::EDITED
        | BodyFlags::CONTACTS_DIRTY;
    if edit.word == 0 {
        *solver_body = SolverBody::default();
    }
    body.set_dynamics(solver_body, edit.dynamics());
}

fn add_momentum(body: &Body, solver_body: &mut SolverBody, linear: Vec3, angular: Vec3) {
    solver_body.velocity += linear * solver_body.inverse_mass;
    solver_body.angular_velocity += world_inverse_inertia(body) * angular;
}

fn blast_velocity(radius: f32, speed: f32, outward: Vec3) -> Vec3 {
    let distance = outward.length();
    (if distance > 1e-6 * radius { outward / distance } else { Vec3::Y }) * speed * (1.0 - distance / radius)
}
