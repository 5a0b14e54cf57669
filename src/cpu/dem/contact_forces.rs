//! The wrench of each pair in the neighbour list: a normal force at each point, and friction at the centre of pressure.
//! `shaders/dem/contact_forces.wgsl` has the equations.

use glam::{Mat3, Vec3};
use rayon::prelude::*;

use super::collide::closest_to_sphere;
use super::springs::{FrictionFrame, Spring, coefficients, stiffness_at, unloading_factor};
use crate::constants::{DEFAULT_PENETRATION, MIN_INVERSE_MASS_FRACTION, PENALTY, SPLIT_COUNT_UNIT};
use crate::cpu::constraint::{BodyPair, ConstraintBody, ContactBodies};
use crate::cpu::force_sensors::WallImpulseAccumulator;
use crate::cpu::locks::world_inverse_inertia;
use crate::cpu::materials::surface_velocity_of;
use crate::cpu::maths::tangent_of;
use crate::cpu::parallel::each_at;
use crate::layout::{Body, Contact, Params, Point, SolverBody, State};

/// The force and the position correction act on b, and their opposites on a. Each torque is about its own body's
/// centre.
#[derive(Clone, Copy, Default)]
pub(super) struct ContactWrench {
    pub force: Vec3,
    pub torques: [Vec3; 2],
    /// Moves b out of a deep overlap, by this times its inverse mass.
    pub correction: Vec3,
}

/// Sums over the points that overlap.
#[derive(Default)]
struct PatchSums {
    stiffnesses: [f32; 4],
    points: f32,
    stiffness: f32,
    inverse_effective_mass: f32,
    /// The sum of the points' positions, each times its stiffness.
    centre: Vec3,
    overlap: f32,
}

#[inline]
pub(super) fn own_inverse_inertia(body: &Body, solver_body: &SolverBody) -> Mat3 {
    if solver_body.inverse_inertia < 0.0 {
        world_inverse_inertia(body)
    } else {
        Mat3::IDENTITY * solver_body.inverse_inertia
    }
}

#[inline(always)]
fn constraint_body((body, solver_body): (&Body, &SolverBody)) -> ConstraintBody {
    ConstraintBody::new(body, solver_body, own_inverse_inertia(body, solver_body), 1.0)
}

/// Returns a wrench for each pair in the neighbour list.
pub(super) fn compute_contact_forces(state: &mut State, neighbours: &[usize], params: &Params) -> Vec<ContactWrench> {
    let mut contacts = std::mem::take(&mut state.contacts);
    let wrenches = each_at(&mut contacts, neighbours).map(|contact| {
        compute_contact_force(contact, state, params).unwrap_or_else(|| {
            // A sphere's contact that another has hidden loses its point.
            if contact.count == 1 && closest_to_sphere(contact, state).is_some() {
                contact.count = 0;
            }
            contact.release();
            ContactWrench::default()
        })
    });
    let wrenches: Vec<ContactWrench> = wrenches.collect();
    if !state.force_sensors.is_empty() {
        let mut wall_impulses =
            WallImpulseAccumulator { materials: &state.materials, force_sensors: &mut state.force_sensors };
        for (&place, ContactWrench { force, torques, .. }) in neighbours.iter().zip(&wrenches) {
            wall_impulses.accumulate_wall_impulse(
                &contacts[place],
                &state.bodies,
                force * params.substep,
                -torques[0] * params.substep,
            );
        }
    }
    state.contacts = contacts;
    wrenches
}

/// Points with a gap are left out, and so are those that locked axes keep from moving anything.
fn patch_sums_of(contact: &Contact, body_pair: &BodyPair, params: &Params) -> PatchSums {
    let mut sums = PatchSums::default();
    for (k, &Point { anchor, separation, .. }) in contact.points().iter().enumerate() {
        let row = body_pair.row_at(contact.normal, anchor, contact.offset);
        let inverse_effective_mass = body_pair.coupling(&row, &row);
        if separation < 0.0 && inverse_effective_mass > body_pair.min_inverse_effective_mass() {
            sums.stiffnesses[k] = stiffness_at(&contact.material, -separation, inverse_effective_mass, params);
            sums.points += 1.0;
            sums.stiffness += sums.stiffnesses[k];
            sums.inverse_effective_mass += inverse_effective_mass;
            sums.centre += anchor * sums.stiffnesses[k];
            sums.overlap = sums.overlap.max(-separation);
        }
    }
    sums
}

/// Stores each point's normal force. Returns the centre of pressure and the total normal force.
fn apply_normal_forces(
    contact: &mut Contact,
    body_pair: &BodyPair,
    sums: &PatchSums,
    spring: &Spring,
    params: &Params,
) -> (Vec3, f32) {
    let (mut moment, mut load) = (Vec3::ZERO, 0.0);
    for (point, stiffness) in contact.points[..contact.count].iter_mut().zip(sums.stiffnesses) {
        let approach = -body_pair.speed_along(&body_pair.row_at(contact.normal, point.anchor, contact.offset));
        point.impulse = stiffness / sums.stiffness * spring.normal_force(-point.separation, approach, params);
        (moment, load) = (moment + point.anchor * point.impulse, load + point.impulse);
    }
    (if load > 1e-30 { moment / load } else { sums.centre / sums.stiffness }, load)
}

/// The friction torque about the normal, which is at most `μ Σ F_i |r_i − centre|`.
fn twisting_torque(contact: &mut Contact, body_pair: &BodyPair, frame: &FrictionFrame, centre: Vec3) -> Vec3 {
    if contact.count < 2 {
        return Vec3::ZERO;
    }
    let moment: f32 = contact.points().iter().map(|point| point.impulse * point.anchor.distance(centre)).sum();
    let (normal, row) = (contact.normal, body_pair.new_row(Vec3::ZERO, contact.normal, contact.normal));
    let inverse_effective_mass =
        body_pair.coupling(&row, &row).max(MIN_INVERSE_MASS_FRACTION * body_pair.inverse_inertia_bound());
    let spring = frame.spring.tangential_spring(
        frame.spring.matched_stiffness(inverse_effective_mass),
        inverse_effective_mass,
        0.0,
        frame.params,
    );
    let (history, motion) = (normal * contact.twist_impulse, normal * body_pair.speed_along(&row));
    let result = spring.spring_dashpot_force(history, motion, coefficients(contact) * moment, frame.params);
    contact.twist_impulse = result.history.dot(normal);
    result.load
}

/// `None` if no point overlaps.
fn compute_contact_force(contact: &mut Contact, state: &State, params: &Params) -> Option<ContactWrench> {
    let records = |id: u32| (&state.bodies[id as usize], &state.solver_bodies[id as usize]);
    let (one, other) = (contact.count > 0).then(|| (records(contact.a), records(contact.b)))?;
    let (a, b) = (constraint_body(one), constraint_body(other));
    let (body_pair, Contact { normal, offset, .. }) = (BodyPair { a, b }, *contact);
    let sums = Some(patch_sums_of(contact, &body_pair, params)).filter(|sums| sums.stiffness > 0.0)?;
    let inverse_mass_at = |direction: Vec3, point: Vec3| {
        let row = body_pair.row_at(direction, point, offset);
        body_pair.coupling(&row, &row)
    };
    let middle = sums.centre / sums.stiffness;
    let (inverse_effective_mass, mobility) =
        (inverse_mass_at(normal, middle).max(body_pair.min_inverse_effective_mass()), a.inverse_mass + b.inverse_mass);
    let weighted_count = |(_, solver_body): (&Body, &SolverBody)| {
        (solver_body.solver_flags / SPLIT_COUNT_UNIT).max(1) as f32 * solver_body.inverse_mass
    };
    let requested = Spring {
        stiffness: sums.stiffness,
        damping: 0.0,
        inverse_effective_mass,
        coordination: (weighted_count(one) + weighted_count(other)) / mobility,
    };
    // The points' mean inverse effective mass exceeds the middle's by that of the rocking mode.
    let spring = requested.normal_spring(
        contact.material.restitution_or_damping,
        sums.points,
        inverse_effective_mass.max(sums.inverse_effective_mass / sums.points - inverse_effective_mass),
        params,
    );
    let (centre, load) = apply_normal_forces(contact, &body_pair, &sums, &spring, params);

    let unloading_factor =
        unloading_factor(sums.overlap, -body_pair.speed_along(&body_pair.row_at(normal, middle, offset)), params);
    let (mean_angular_velocity, relative_angular_velocity) =
        (a.angular_velocity.midpoint(b.angular_velocity).into(), (b.angular_velocity - a.angular_velocity).into());
    let frame =
        FrictionFrame { spring, load, unloading_factor, mean_angular_velocity, relative_angular_velocity, params };
    let tangent = tangent_of(normal);
    let tangent_inverse_mass =
        0.5 * (inverse_mass_at(tangent, centre) + inverse_mass_at(normal.cross(tangent), centre));
    let surface_velocity = surface_velocity_of([one.0, other.0], &state.surface_velocities);
    let motion = b.velocity_at(centre - offset) - a.velocity_at(centre) + surface_velocity;
    let friction =
        frame.tangential_force(contact, motion, tangent_inverse_mass.max(body_pair.min_inverse_effective_mass()));
    let couple = twisting_torque(contact, &body_pair, &frame, centre)
        + frame.rolling_torque(contact, body_pair.inverse_inertia_bound());
    (contact.total_impulse, contact.is_sliding) =
        (load * params.dt, friction.slips && state.features.extended_friction);

    let force = normal * load + friction.load;
    let correction =
        normal * (excess_of(sums.overlap, one.0.width.min(other.0.width), params) / (mobility * spring.coordination));
    Some(ContactWrench {
        force,
        torques: [-centre.cross(force) - couple, (centre - offset).cross(force) + couple],
        correction,
    })
}

/// How much of an overlap is removed directly.
fn excess_of(overlap: f32, width: f32, params: &Params) -> f32 {
    let limit = if params.max_penetration < 0.0 { DEFAULT_PENETRATION * width } else { params.max_penetration };
    if params.model == PENALTY { params.position_correction * (overlap - limit).max(0.0) } else { 0.0 }
}
