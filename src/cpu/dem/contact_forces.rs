//! The wrench of any pair but two plain spheres: a normal force at each point, and friction at the centre of pressure.

use glam::Vec3;
use rayon::prelude::*;

use super::Substep;
use super::bonds::compute_bond_force;
use super::normal_law::ContactLaw;
use super::patches::{Patch, PatchSums, damped_mass_of};
use super::springs::{FrictionFrame, Spring, coordination_factor};
use crate::constants::MIN_INVERSE_MASS_FRACTION;
use crate::cpu::constraint::ContactBodies;
use crate::cpu::force_sensors::WallImpulseAccumulator;
use crate::cpu::materials::surface_velocity_of;
use crate::cpu::parallel::{each, each_mut};
use crate::layout::{Cohesion, Contact, ContactWrench, DemBatch, State};

pub(super) fn compute_contact_forces(state: &mut State, dem_batch: &mut DemBatch, substep: &Substep) {
    let params = &substep.params;
    let sharing = if state.features.shapes.is_multi_point() { &dem_batch.general_pairs[..] } else { &[] };
    let damped_masses: Vec<_> =
        each(sharing).enumerate().map(|(place, _)| damped_mass_of(place, state, dem_batch, params)).collect();
    let DemBatch { general_pairs: contacts, wrenches, cohesion, .. } = dem_batch;
    let sliding_speeds = each_mut(contacts).zip(&mut *wrenches).enumerate().map(|(place, (contact, wrench))| {
        let (cohesion, damped_mass) = (cohesion.get(place), damped_masses.get(place).copied().flatten());
        let outcome = match cohesion {
            _ if contact.count == 0 => None,
            Some(cohesion) if contact.is_bonded => {
                Some((compute_bond_force(contact, &cohesion.bond, state, params), 0.0))
            }
            _ => compute_contact_force(contact, cohesion, damped_mass, state, substep),
        };
        if outcome.is_none() {
            // A sphere's contact that another has hidden loses its point.
            contact.count *= usize::from(contact.material.is_flat);
            contact.release();
        }
        let sliding_speed;
        (*wrench, sliding_speed) = outcome.unwrap_or_default();
        sliding_speed
    });
    let sliding_speeds: Vec<f32> = sliding_speeds.collect();
    if !state.force_sensors.is_empty() {
        let mut wall_impulses =
            WallImpulseAccumulator { materials: &state.materials, force_sensors: &mut state.force_sensors };
        for ((contact, ContactWrench { force, torques, .. }), speed) in
            contacts.iter().zip(&*wrenches).zip(sliding_speeds)
        {
            let impulse = force * params.substep;
            wall_impulses.accumulate_wall_impulse(contact, &state.bodies, impulse, -torques[0] * params.substep);
            wall_impulses.accumulate_triangle_load(contact, impulse, speed);
        }
    }
}

/// Stores each point's normal force. Returns the centre of pressure and the total normal force.
fn apply_normal_forces(
    contact: &mut Contact,
    patch: &Patch,
    law: &ContactLaw,
    sums: &PatchSums,
    spring: &Spring,
) -> (Vec3, f32) {
    let (mut moment, mut load) = (Vec3::ZERO, 0.0);
    for (point, deflection) in contact.points[..contact.count].iter_mut().zip(&sums.deflections) {
        let force = law.normal_force(spring, deflection, -point.separation, patch.approach_at(point.anchor));
        point.impulse = deflection.stiffness / sums.stiffness * force;
        (moment, load) = (moment + point.anchor * point.impulse, load + point.impulse);
    }
    (if load > 1e-30 { moment / load } else { sums.centre / sums.stiffness }, load)
}

/// The friction torque about the normal, which is at most `μ Σ F_i |r_i − centre|`.
fn twisting_torque(contact: &mut Contact, patch: &Patch, frame: &FrictionFrame, centre: Vec3) -> Vec3 {
    if contact.count < 2 {
        return Vec3::ZERO;
    }
    let moment: f32 = contact.points().iter().map(|point| point.impulse * point.anchor.distance(centre)).sum();
    let (normal, bodies, params) = (contact.normal, &patch.bodies, frame.law.params);
    let row = bodies.new_row(Vec3::ZERO, normal, normal);
    let inverse_effective_mass =
        bodies.coupling(&row, &row).max(MIN_INVERSE_MASS_FRACTION * bodies.inverse_inertia_bound());
    let stiffness = frame.spring.matched_stiffness(inverse_effective_mass);
    let spring = frame.spring.tangential_spring(stiffness, inverse_effective_mass, 0.0, params);
    let (history, motion) = (normal * contact.twist_impulse, normal * bodies.speed_along(&row));
    let result = spring.spring_dashpot_force(history, motion, frame.coefficients(&contact.history()) * moment, params);
    contact.twist_impulse = result.history.dot(normal);
    result.load
}

/// Returns the wrench and the speed at which the contact slides, or `None` if no point bears a load.
fn compute_contact_force(
    contact: &mut Contact,
    cohesion: Option<&Cohesion>,
    damped_mass: Option<f32>,
    state: &State,
    substep: &Substep,
) -> Option<(ContactWrench, f32)> {
    let (Contact { normal, offset, material, .. }, params) = (*contact, &substep.params);
    let (patch, mut history) = (Patch::new(contact, state), contact.history());
    let law = patch.law(contact, (&material, cohesion), state, params);
    let sums = Some(patch.sums(contact, &law, cohesion.is_some())).filter(|sums| sums.stiffness > 0.0)?;
    let (bodies, [a, b]) =
        (contact.bodies().map(|id| &state.bodies[id]), contact.bodies().map(|id| &state.solver_bodies[id]));

    let middle = sums.centre / sums.stiffness;
    let (inverse_effective_mass, coordination) = (patch.normal_inverse_mass_at(middle), coordination_factor(a, b));
    let requested = Spring { stiffness: sums.stiffness, damping: 0.0, inverse_effective_mass, coordination };
    // The points' mean inverse effective mass exceeds the middle's by that of the rocking mode.
    let worst = inverse_effective_mass.max(sums.inverse_effective_mass / sums.points - inverse_effective_mass);
    let spring =
        law.normal_spring(requested, sums.points, damped_mass.unwrap_or(inverse_effective_mass.recip()), worst);
    let (centre, load) = apply_normal_forces(contact, &patch, &law, &sums, &spring);

    let (approach, [mean_angular_velocity, relative_angular_velocity]) = (patch.approach_at(middle), patch.spins());
    let frame = FrictionFrame {
        law: &law,
        spring,
        normal,
        load: law.friction_load(load),
        unloading_factor: law.unloading_factor(sums.depth, approach),
        mean_angular_velocity,
        relative_angular_velocity,
    };
    let motion = patch.velocity_at(centre) + surface_velocity_of(bodies, &state.surface_velocities);
    let friction = frame.tangential_force(&mut history, motion, patch.tangent_inverse_mass_at(centre));
    let couple = twisting_torque(contact, &patch, &frame, centre)
        + frame.rolling_torque(&mut history, patch.bodies.inverse_inertia_bound());

    let overlap = -contact.deepest_point().separation;
    law.store(&mut history, load * inverse_effective_mass);
    law.request_substeps(overlap, approach, coordination, substep);
    history.is_sliding = friction.slips && state.features.extended_friction;
    contact.set_history(history);
    contact.total_impulse = load * params.dt;

    let force = normal * load + friction.load;
    let wrench = ContactWrench {
        force,
        torques: [-centre.cross(force) - couple, (centre - offset).cross(force) + couple],
        correction: normal
            * (law.excess_of(overlap, bodies[0].width.min(bodies[1].width))
                / ((a.inverse_mass + b.inverse_mass) * coordination)),
    };
    Some((wrench, if friction.slips { motion.reject_from_normalized(normal).length() } else { 0.0 }))
}
