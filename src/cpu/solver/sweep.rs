//! The sweeps of one collision pass. A sweep takes each colour of joints and then of manifolds by Gauss-Seidel, then
//! all that have none by mass-splitting Jacobi, then each body's anchored manifolds.

use std::ops::Range;

use glam::{DVec3, Mat3};

use super::contact::{Context, forget_impulses, solve_manifold};
use super::integrate::{accelerate, acceleration, begin_substep, integrate_pose};
use super::overflow::{sides_are_tame, to_blame};
use super::passes::Group;
use super::sides::{Side, Sides};
use crate::cpu::gauges::Scales;
use crate::cpu::joints::{raise_inertia, solve_joint};
use crate::cpu::maths::Motion;
use crate::layout::{Params, Schedule, State, Sweep};
use crate::model::Settings;
use crate::{ANCHORED, DYNAMIC, OVERFLOWED, REBOUND, THEN_MOVE, UNCOLOURED, WARM_START_INTERVAL};

/// The solver's scratch for a body.
#[derive(Default)]
pub(super) struct Workspace {
    /// Inverted, in world axes.
    inertia: Mat3,
    is_jointed: bool,
    /// The substep's velocities before any contact acted.
    free: Motion,
    /// Its travel and its turn in the passes before this one.
    earlier: Motion,
    /// How many uncoloured joints and manifolds it has, and the changes of velocity and spin that they ask for.
    shares: f32,
    sums: [DVec3; 2],
}

impl Workspace {
    pub fn new(inertia: Mat3, is_jointed: bool) -> Self {
        Self { inertia, is_jointed, ..Self::default() }
    }
}

/// By its place in the state.
#[derive(Clone, Copy)]
enum Item {
    Joint(usize),
    /// With its rebound impulses so far.
    Manifold(usize, [f32; 4]),
}

pub(super) struct Pass<'a> {
    state: &'a mut State,
    workspaces: &'a mut [Workspace],
    group: &'a Group,
    params: &'a Params,
    relaxed: bool,
    /// In the order of a sweep.
    items: Vec<Item>,
    uncoloured: Range<usize>,
    substep: u32,
    /// The substeps by which the bodies have moved.
    moves: u32,
    first_substep: u32,
}

impl<'a> Pass<'a> {
    pub fn new(
        state: &'a mut State,
        workspaces: &'a mut [Workspace],
        group: &'a Group,
        settings: &Settings,
        params: &'a Params,
    ) -> Self {
        let joints = group.joints.iter().map(|&(index, colour)| (colour, Item::Joint(index)));
        let touching = group.contacts.iter().filter(|&&index| state.contacts[index].count > 0);
        let manifolds = touching.map(|&index| (state.contacts[index].colour, Item::Manifold(index, [0.0; 4])));
        let mut items = Vec::from_iter(joints.chain(manifolds));
        // The sort is stable, so each body's anchored manifolds stay in order of id.
        items.sort_by_key(|&(colour, item)| (colour.max(UNCOLOURED - 1), matches!(item, Item::Manifold(..)), colour));
        let [split, anchored] =
            [UNCOLOURED, ANCHORED].map(|first| items.partition_point(|(colour, _)| *colour < first));
        let (items, relaxed) = (items.into_iter().map(|(_, item)| item).collect(), settings.relax_iterations > 0);
        Self {
            state,
            workspaces,
            group,
            params,
            relaxed,
            items,
            uncoloured: split..anchored,
            substep: 0,
            moves: 0,
            first_substep: 0,
        }
    }

    pub fn run(mut self, schedule: &Schedule, substeps: Range<u32>) {
        [self.substep, self.moves, self.first_substep] = [substeps.start; 3];
        self.begin();
        for substep in substeps {
            self.substep = substep;
            let starts_afresh = substep == self.first_substep || substep % WARM_START_INTERVAL == 0;
            self.accelerate(!starts_afresh);
            if starts_afresh {
                self.sweep(Schedule::WARM_START);
            }
            for &sweep in &schedule.substep {
                self.sweep(sweep);
                if sweep.flags & THEN_MOVE != 0 {
                    self.integrate_poses();
                }
            }
            self.weigh(false);
            self.raise_inertias();
        }
        schedule.restitution.iter().for_each(|&sweep| self.sweep(sweep));
        self.weigh(true);
    }

    fn begin(&mut self) {
        for &id in &self.group.bodies {
            let (mover, workspace) = (&self.state.movers[id], &mut self.workspaces[id]);
            (workspace.earlier, workspace.shares) = (Motion { linear: mover.travel, angular: mover.turn }, 0.0);
        }
        for place in self.uncoloured.clone() {
            self.bodies_of(place).into_iter().for_each(|id| self.workspaces[id].shares += 1.0);
        }
    }

    fn accelerate(&mut self, repeats_last_substep: bool) {
        let State { bodies, movers, pushes, .. } = &mut *self.state;
        for &id in &self.group.bodies {
            let (body, mover, Workspace { inertia, free, .. }) =
                (&bodies[id], &mut movers[id], &mut self.workspaces[id]);
            let pushed = acceleration(body, mover, inertia, pushes);
            if repeats_last_substep {
                begin_substep(body, mover, free, pushed, self.params);
            } else {
                *free = accelerate(body, mover, pushed, self.params);
            }
        }
    }

    fn integrate_poses(&mut self) {
        for &id in &self.group.bodies {
            let Workspace { inertia, free, is_jointed, .. } = &mut self.workspaces[id];
            integrate_pose(
                &mut self.state.bodies[id],
                &mut self.state.movers[id],
                inertia,
                free,
                *is_jointed,
                self.params,
            );
        }
        self.moves += 1;
    }

    fn raise_inertias(&mut self) {
        let State { bodies, movers, joints, .. } = &mut *self.state;
        for joint in self.group.joints.iter().map(|&(index, _)| &joints[index]) {
            for (id, least) in joint.bodies().into_iter().zip(joint.least_inertias()) {
                let Workspace { inertia, free, .. } = &mut self.workspaces[id];
                raise_inertia(&mut bodies[id], &mut movers[id], inertia, free, least);
            }
        }
    }

    /// What the walls were given in the substep, or by the rebound.
    fn weigh(&mut self, is_rebound: bool) {
        let State { bodies, contacts, materials, gauges, .. } = &mut *self.state;
        let (mut scales, share) = (Scales { materials, gauges }, self.params.load_share());
        for item in &self.items[self.uncoloured.end..] {
            match *item {
                Item::Manifold(index, rebounds) if is_rebound => {
                    scales.weigh_rebound(&contacts[index], bodies, rebounds, share)
                }
                Item::Manifold(index, _) => scales.weigh_substep(&contacts[index], bodies, share),
                Item::Joint(_) => {}
            }
        }
    }

    fn sweep(&mut self, sweep: Sweep) {
        self.gauss_seidel(0..self.uncoloured.start, sweep);
        self.jacobi(sweep);
        self.gauss_seidel(self.uncoloured.end..self.items.len(), sweep);
    }

    fn gauss_seidel(&mut self, places: Range<usize>, sweep: Sweep) {
        for place in places {
            for (id, side) in self.solve_item(place, sweep).into_iter().flatten() {
                side.store(&mut self.state.movers[id]);
            }
        }
    }

    fn jacobi(&mut self, sweep: Sweep) {
        for place in self.uncoloured.clone() {
            for (id, side) in self.solve_item(place, sweep).into_iter().flatten() {
                let (mover, Workspace { shares, sums, .. }) = (&self.state.movers[id], &mut self.workspaces[id]);
                sums[0] += ((side.velocity - mover.velocity) / *shares).as_dvec3();
                sums[1] += ((side.spin - mover.spin) / *shares).as_dvec3();
            }
        }
        for place in self.uncoloured.clone() {
            for id in self.bodies_of(place) {
                let [velocity, spin] = std::mem::take(&mut self.workspaces[id].sums);
                self.state.movers[id].velocity += velocity.as_vec3();
                self.state.movers[id].spin += spin.as_vec3();
            }
        }
    }

    fn bodies_of(&self, place: usize) -> [usize; 2] {
        match self.items[place] {
            Item::Joint(index) => self.state.joints[index].bodies(),
            Item::Manifold(index, _) => self.state.contacts[index].bodies(),
        }
    }

    /// A joint sees the motion since the step began, and a manifold that since it was built.
    fn side_of(&self, id: usize, place: usize) -> Side {
        let (body, mover, workspace) = (&self.state.bodies[id], &self.state.movers[id], &self.workspaces[id]);
        let shares = if self.uncoloured.contains(&place) { workspace.shares } else { 1.0 };
        let mut side = Side::new(body, mover, workspace.inertia, shares * self.params.load_share());
        let is_joint = matches!(self.items[place], Item::Joint(_));
        if !body.is(DYNAMIC) {
            let time = (self.moves - if is_joint { 0 } else { self.first_substep }) as f32 * self.params.substep;
            (side.travel, side.turn) = (side.velocity * time, side.spin * time);
        } else if !is_joint {
            (side.travel, side.turn) = (side.travel - workspace.earlier.linear, side.turn - workspace.earlier.angular);
        }
        side
    }

    /// Returns its dynamic bodies, and what it leaves of each, unless it overflowed.
    fn solve_item(&mut self, place: usize, sweep: Sweep) -> [Option<(usize, Side)>; 2] {
        let [a, b] = self.bodies_of(place);
        let mut sides = Sides { a: self.side_of(a, place), b: self.side_of(b, place) };
        let State { bodies, movers, contacts, joints, surface_velocities, .. } = &mut *self.state;
        let Self { relaxed, substep, params, .. } = *self;
        let context = Context { sweep, relaxed, substep, params, bodies, surface_velocities };
        match &mut self.items[place] {
            Item::Manifold(index, rebounds) => solve_manifold(&mut contacts[*index], rebounds, &mut sides, &context),
            Item::Joint(_) if sweep.kind == REBOUND => {}
            Item::Joint(index) => {
                solve_joint(&mut joints[*index], &mut sides, movers, self.uncoloured.contains(&place), &context)
            }
        }
        if sides_are_tame(&sides) {
            return [(a, sides.a), (b, sides.b)].map(|(id, side)| bodies[id].is(DYNAMIC).then_some((id, side)));
        }
        match self.items[place] {
            Item::Manifold(index, _) => forget_impulses(&mut contacts[index]),
            Item::Joint(index) => joints[index].forget_impulses(),
        }
        bodies[to_blame([a, b], movers)].flags |= OVERFLOWED;
        [None; 2]
    }
}
