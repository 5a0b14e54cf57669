//! A sweep: each colour in turn by Gauss-Seidel, then the uncoloured manifolds by mass-splitting Jacobi, then each
//! body's anchored manifolds.

use glam::{DVec3, Mat3};

use super::contact::{Manifold, Pass, solve_manifold};
use super::integrate::{accelerate, acceleration, begin_substep, follow_inertia, integrate_pose, is_moving};
use super::sides::{Side, Sides};
use crate::cpu::locks::world_inverse_inertia;
use crate::cpu::maths::Motion;
use crate::layout::{Contact, Mover, Params, State, sweeps};
use crate::model::Settings;
use crate::{ANCHORED, THEN_ACCELERATE, THEN_MOVE, UNCOLOURED};

pub(in crate::cpu) fn solve(state: &mut State, settings: &Settings, params: &Params) {
    let State { bodies, movers, contacts, features, pushes, surface_velocities, .. } = state;
    // The sort is stable, so each body's anchored manifolds stay in order of id.
    let mut order: Vec<&mut Contact> =
        contacts.iter_mut().filter(|contact| contact.count > 0 && bodies[contact.a as usize].is_awake()).collect();
    order.sort_by_key(|contact| contact.colour);

    let mut inertias: Vec<Mat3> = bodies.iter().map(world_inverse_inertia).collect();
    let pushed: Vec<Motion> =
        bodies.iter().zip(&*movers).map(|(body, mover)| acceleration(body, mover, pushes)).collect();
    let mut free = vec![Motion::default(); bodies.len()];
    for ((body, mover), free) in bodies.iter().zip(movers.iter_mut()).zip(&mut free) {
        *mover = Mover { travel: Default::default(), turn: Default::default(), ..*mover };
        if body.is_awake() {
            *free = accelerate(body, mover, pushed[body.id as usize], params);
        }
    }
    let mut shares = vec![0.0; bodies.len()];
    for id in order.iter().filter(|contact| contact.colour == UNCOLOURED).flat_map(|contact| contact.bodies()) {
        shares[id] += 1.0;
    }

    let mut order: Vec<Manifold> = order.into_iter().map(|contact| (contact, [0.0; 4])).collect();
    for sweep in sweeps(settings).into_iter().filter(|sweep| sweep.is_needed(settings.solver, *features)) {
        let pass = Pass { sweep, relaxed: settings.relax_iterations > 0, params, bodies, surface_velocities };
        for batch in order.chunk_by_mut(|one, other| one.0.colour == other.0.colour) {
            match batch[0].0.colour {
                UNCOLOURED => jacobi(batch, movers, &inertias, &shares, &pass),
                _ => gauss_seidel(batch, movers, &inertias, &pass),
            }
        }
        for ((body, mover), free) in bodies.iter_mut().zip(movers.iter_mut()).zip(&mut free) {
            if sweep.flags & THEN_MOVE != 0 && is_moving(body) {
                integrate_pose(body, mover, params);
                follow_inertia(body, mover, &mut inertias[body.id as usize], free);
            }
            if sweep.flags & THEN_ACCELERATE != 0 && body.is_awake() {
                begin_substep(body, mover, free, pushed[body.id as usize], params);
            }
        }
    }
}

fn gauss_seidel(batch: &mut [Manifold], movers: &mut [Mover], inertias: &[Mat3], pass: &Pass) {
    for manifold in batch {
        let [a, b] = manifold.0.bodies();
        let side = |id: usize| Side::new(&pass.bodies[id], &movers[id], inertias[id], 1.0);
        let mut sides = Sides { a: side(a), b: side(b) };
        solve_manifold(manifold, &mut sides, pass);
        sides.a.store(&mut movers[a]);
        if manifold.0.colour != ANCHORED {
            sides.b.store(&mut movers[b]);
        }
    }
}

fn jacobi(batch: &mut [Manifold], movers: &mut [Mover], inertias: &[Mat3], shares: &[f32], pass: &Pass) {
    let mut sums = vec![(DVec3::ZERO, DVec3::ZERO); movers.len()];
    for manifold in batch {
        let [a, b] = manifold.0.bodies().map(|id| Side::new(&pass.bodies[id], &movers[id], inertias[id], shares[id]));
        let mut sides = Sides { a, b };
        solve_manifold(manifold, &mut sides, pass);
        for (id, side) in manifold.0.bodies().into_iter().zip([sides.a, sides.b]) {
            sums[id].0 += ((side.velocity - movers[id].velocity) / shares[id]).as_dvec3();
            sums[id].1 += ((side.spin - movers[id].spin) / shares[id]).as_dvec3();
        }
    }
    for (mover, (velocity, spin)) in movers.iter_mut().zip(sums) {
        mover.velocity += velocity.as_vec3();
        mover.spin += spin.as_vec3();
    }
}
