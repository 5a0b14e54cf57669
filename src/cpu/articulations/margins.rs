//! Drive margins: how far its drives may take each link from the path that it is on. The CPU reference of
//! `shaders/articulations/margins.wgsl`.

use glam::Vec3;
use rayon::prelude::*;

use super::dynamics::Laws;
use super::{Articulation, Spatial, articulations_of, bodies_of, exists};
use crate::constants::{BodyFlags, MAX_DRIVE_MARGIN, SPHERE};
use crate::cpu::constraint::are_bounded;
use crate::cpu::solver::Member;
use crate::layout::{DriveMargin, LinkPlace, Params, State};

/// Sets [`State::drive_margins`] for the step that begins.
pub(crate) fn find_drive_margins(state: &mut State, params: &Params) {
    let articulations = articulations_of(state);
    let is_awake = |tree: &&[LinkPlace]| exists(tree, state) && bodies_of(tree).any(|id| state.bodies[id].is_awake());
    let trees = Vec::from_iter(articulations.iter().filter(is_awake));
    // A drive that is given a target wakes only its own two links, and it throws the others further.
    for id in trees.iter().flat_map(|tree| bodies_of(tree)) {
        let body = &mut state.bodies[id];
        if body.is(BodyFlags::ASLEEP) {
            (body.flags, body.rest_steps) = (body.flags - BodyFlags::ASLEEP, 0);
        }
    }
    let whole_step = Params { substep: params.dt, bias_rate: params.bias_rate / params.substeps as f32, ..*params };
    let margins: Vec<_> =
        trees.par_iter().with_min_len(8).flat_map_iter(|tree| margins_of(tree, state, &whole_step)).collect();
    state.drive_margins = vec![DriveMargin::default(); if margins.is_empty() { 0 } else { state.bodies.len() }];
    margins.into_iter().for_each(|(id, margin)| state.drive_margins[id] = margin);
}

/// The id and the margin of each link.
fn margins_of(tree: &[LinkPlace], state: &State, params: &Params) -> Vec<(usize, DriveMargin)> {
    let mut members = Vec::new();
    let member_of = |id: usize| {
        members.push(Member::new(state.bodies[id], state.solver_bodies[id], true));
        members.len() - 1
    };
    let mut articulation = Articulation::new(tree, member_of, 0, state, params);
    articulation.place_links(&mut members);
    articulation.links.iter_mut().for_each(|link| (link.start_speed, link.velocity) = (link.speed, Spatial::default()));
    articulation.factor(Laws::Guessed);
    articulation.propagate();
    let margins = articulation.links.iter().filter_map(|link| {
        let (body, change) = (&members[link.member?].body, link.velocity);
        let lever = if body.shape == SPHERE { 0.0 } else { body.radius };
        let [travel, turn] = [change.linear, change.angular].map(|rate| Vec3::from(rate * params.dt));
        let reach = (travel.length() + turn.length() * lever).min(MAX_DRIVE_MARGIN * body.radius);
        let counts = are_bounded(change.linear.into(), change.angular.into());
        counts.then_some((body.id as usize, DriveMargin { travel, turn, reach }))
    });
    margins.collect()
}
