//! A sweep: each colour of joints and then of manifolds by Gauss-Seidel, then all that have none by mass-splitting
//! Jacobi, then each body's anchored manifolds.

use glam::{DVec3, Mat3, Vec3};

use super::contact::{Manifold, Pass, forget_impulses, solve_manifold};
use super::integrate::{accelerate, acceleration, begin_substep, follow_inertia, integrate_pose, is_moving};
use super::overflow::{sides_are_tame, to_blame};
use super::sides::{Side, Sides};
use crate::cpu::gauges::Scales;
use crate::cpu::joints::{Schedule, raise_inertia, solve_joint};
use crate::cpu::locks::world_inverse_inertia;
use crate::cpu::maths::Motion;
use crate::layout::{Contact, Joint, Mover, Params, State, sweeps};
use crate::model::Settings;
use crate::{ANCHORED, DYNAMIC, ENDS_SUBSTEP, OVERFLOWED, REBOUND, THEN_ACCELERATE, THEN_MOVE, UNCOLOURED};

pub(in crate::cpu) fn solve(state: &mut State, schedule: &Schedule, settings: &Settings, params: &Params) {
    let State { bodies, movers, contacts, joints, features, pushes, surface_velocities, materials, gauges, .. } = state;
    let mut scales = Scales { materials, gauges };
    // The sort is stable, so each body's anchored manifolds stay in order of id.
    let touching = contacts.iter_mut().filter(|contact| contact.count > 0);
    let (mut order, asleep): (Vec<_>, Vec<_>) = touching.partition(|contact| bodies[contact.a as usize].is_awake());
    order.sort_by_key(|contact| contact.colour);

    let own_moments = Vec::from_iter(bodies.iter().map(|body| body.inverse_inertia));
    for (body, least) in bodies.iter_mut().zip(&schedule.least_inertias) {
        body.inverse_inertia = body.inverse_inertia.min(Vec3::splat(least.recip()));
    }
    let mut inertias: Vec<Mat3> = bodies.iter().map(world_inverse_inertia).collect();
    let mut free = vec![Motion::default(); bodies.len()];
    for ((body, mover), free) in bodies.iter().zip(movers.iter_mut()).zip(&mut free) {
        *mover = Mover { travel: Default::default(), turn: Default::default(), ..*mover };
        if body.is_awake() {
            *free = accelerate(body, mover, acceleration(body, mover, &inertias[body.id as usize], pushes), params);
        }
    }

    let mut joints = Vec::from_iter(joints.iter_mut().map(Some));
    let joints =
        schedule.order.iter().filter_map(|&(colour, id)| Some((colour, Item::Joint(joints[id].take()?, [0.0; 2]))));
    let manifolds = order.into_iter().map(|contact| (contact.colour, Item::Manifold((contact, [0.0; 4]))));
    let mut items = Vec::from_iter(joints.chain(manifolds));
    items.sort_by_key(|&(colour, _)| colour.max(UNCOLOURED - 1));
    let [split, anchored] = [UNCOLOURED, ANCHORED].map(|first| items.partition_point(|(colour, _)| *colour < first));
    let mut items = Vec::from_iter(items.into_iter().map(|(_, item)| item));
    let mut least = vec![0.0; bodies.len()];
    let mut shares = vec![0.0; bodies.len()];
    let mut blamed = Vec::new();
    items[split..anchored].iter().flat_map(Item::bodies).for_each(|id| shares[id] += 1.0);

    for sweep in sweeps(settings).into_iter().filter(|sweep| sweep.is_needed(settings.solver, *features)) {
        let pass = Pass { sweep, relaxed: settings.relax_iterations > 0, params, bodies, surface_velocities };
        gauss_seidel(&mut items[..split], movers, &inertias, &pass, &mut blamed);
        jacobi(&mut items[split..anchored], movers, &inertias, &shares, &pass, &mut blamed);
        gauss_seidel(&mut items[anchored..], movers, &inertias, &pass, &mut blamed);
        if sweep.flags & ENDS_SUBSTEP != 0 && sweep.kind != REBOUND {
            let awake = items.iter().filter_map(Item::contact);
            awake
                .chain(asleep.iter().map(|contact| &**contact))
                .for_each(|contact| scales.weigh_substep(contact, bodies));
        }
        for item in &items {
            if let Item::Joint(joint, needs) = item {
                joint.bodies().into_iter().zip(needs).for_each(|(id, need)| least[id] = need.max(least[id]));
            }
        }
        for ((body, mover), free) in bodies.iter_mut().zip(movers.iter_mut()).zip(&mut free) {
            if sweep.flags & THEN_MOVE != 0 && is_moving(body) {
                integrate_pose(body, mover, schedule.jointed[body.id as usize], params);
                follow_inertia(body, mover, &mut inertias[body.id as usize], free);
            }
            let least = std::mem::take(&mut least[body.id as usize]);
            if sweep.flags & ENDS_SUBSTEP != 0 && sweep.kind != REBOUND {
                raise_inertia(body, mover, &mut inertias[body.id as usize], free, least);
            }
            if sweep.flags & THEN_ACCELERATE != 0 && body.is_awake() {
                let pushed = acceleration(body, mover, &inertias[body.id as usize], pushes);
                begin_substep(body, mover, free, pushed, params);
            }
        }
    }
    contacts.iter().for_each(|contact| scales.weigh_step(contact, bodies));
    bodies.iter_mut().zip(own_moments).for_each(|(body, moments)| body.inverse_inertia = moments);
    blamed.into_iter().for_each(|id| bodies[id].flags |= OVERFLOWED);
}

enum Item<'a> {
    /// With the least inertias that it needs of its bodies.
    Joint(&'a mut Joint, [f32; 2]),
    Manifold(Manifold<'a>),
}

impl Item<'_> {
    fn bodies(&self) -> [usize; 2] {
        match self {
            Self::Joint(joint, _) => joint.bodies(),
            Self::Manifold((contact, _)) => contact.bodies(),
        }
    }

    fn contact(&self) -> Option<&Contact> {
        if let Self::Manifold((contact, _)) = self { Some(contact) } else { None }
    }

    fn discard_impulses(&mut self) {
        match self {
            Self::Manifold((contact, _)) => forget_impulses(contact),
            Self::Joint(joint, needs) => {
                (joint.impulse, joint.moment_a, joint.moment_b, *needs) = Default::default();
                (joint.drive_impulse, joint.limit_impulse, joint.cone_impulse) = Default::default();
            }
        }
    }

    /// Returns its dynamic bodies, and what it leaves of each, unless it overflowed.
    fn solve(
        &mut self,
        movers: &[Mover],
        inertias: &[Mat3],
        shares: Option<&[f32]>,
        pass: &Pass,
        blamed: &mut Vec<usize>,
    ) -> [Option<(usize, Side)>; 2] {
        let [a, b] = self.bodies();
        let side =
            |id: usize| Side::new(&pass.bodies[id], &movers[id], inertias[id], shares.map_or(1.0, |shares| shares[id]));
        let mut sides = Sides { a: side(a), b: side(b) };
        match self {
            Self::Manifold(manifold) => solve_manifold(manifold, &mut sides, pass),
            Self::Joint(..) if pass.sweep.kind == REBOUND => {}
            Self::Joint(joint, needs) => *needs = solve_joint(joint, &mut sides, movers, shares.is_some(), pass),
        }
        if !sides_are_tame(&sides) {
            self.discard_impulses();
            blamed.push(to_blame([a, b], movers));
            return [None; 2];
        }
        [(a, sides.a), (b, sides.b)].map(|(id, side)| pass.bodies[id].is(DYNAMIC).then_some((id, side)))
    }
}

fn gauss_seidel(items: &mut [Item], movers: &mut [Mover], inertias: &[Mat3], pass: &Pass, blamed: &mut Vec<usize>) {
    for item in items {
        for (id, side) in item.solve(movers, inertias, None, pass, blamed).into_iter().flatten() {
            side.store(&mut movers[id]);
        }
    }
}

fn jacobi(
    items: &mut [Item],
    movers: &mut [Mover],
    inertias: &[Mat3],
    shares: &[f32],
    pass: &Pass,
    blamed: &mut Vec<usize>,
) {
    let mut sums = vec![(DVec3::ZERO, DVec3::ZERO); if items.is_empty() { 0 } else { movers.len() }];
    for (id, side) in
        items.iter_mut().flat_map(|item| item.solve(movers, inertias, Some(shares), pass, blamed)).flatten()
    {
        sums[id].0 += ((side.velocity - movers[id].velocity) / shares[id]).as_dvec3();
        sums[id].1 += ((side.spin - movers[id].spin) / shares[id]).as_dvec3();
    }
    for (mover, (velocity, spin)) in movers.iter_mut().zip(sums) {
        mover.velocity += velocity.as_vec3();
        mover.spin += spin.as_vec3();
    }
}
