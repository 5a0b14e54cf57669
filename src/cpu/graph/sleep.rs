//! Bodies that rest together sleep together, and wake together.

use glam::Vec3;

use super::islands::edges;
use crate::cpu::broadphase::{is_driving, step_motion};
use crate::cpu::joints::Links;
use crate::layout::{Body, Mover, Params, State};
use crate::{ADRIFT, ASLEEP, CONVEYS, DYNAMIC, LARGEST_REST_SPEED, REST_SPEED, RESTLESS, SUPPORTED};

/// Returns, by id, whether an awake body was touched by one that drives, or has a motor running.
pub(in crate::cpu) fn wake_islands(
    state: &mut State,
    touched: &[[usize; 2]],
    links: &Links,
    params: &Params,
) -> Vec<bool> {
    let mut disturbed = vec![false; state.bodies.len()];
    if params.is_later_interval() {
        return disturbed;
    }
    let mut woken = vec![false; state.bodies.len()];
    for (pair, is_running) in touched.iter().map(|&pair| (pair, false)).chain(links.active.iter().copied()) {
        let driven = is_running || pair.iter().any(|&id| is_driving(&state.bodies[id], &state.movers[id]));
        for id in pair {
            if state.bodies[id].is(ASLEEP) {
                woken[state.bodies[id].island as usize] = true;
            } else {
                disturbed[id] |= driven;
            }
        }
    }
    for body in state.bodies.iter_mut().filter(|body| body.is(ASLEEP) && woken[body.island as usize]) {
        body.wake();
    }
    disturbed
}

/// An island with nothing to rest on sleeps only if it is quite still, so a slow drift through space goes on.
pub(in crate::cpu) fn fall_asleep(state: &mut State, disturbed: &[bool], params: &Params) {
    let mut marks = vec![0; state.bodies.len()];
    for pair in edges(state).filter(|pair| !pair.iter().all(|&id| state.bodies[id].is(DYNAMIC))) {
        pair.into_iter().for_each(|id| marks[id] |= SUPPORTED);
    }
    let awake: Vec<usize> = (0..state.bodies.len()).filter(|&id| state.bodies[id].is_awake()).collect();
    for &id in &awake {
        let (body, mover) = (&state.bodies[id], &state.movers[id]);
        let root = body.island as usize;
        marks[root] |= marks[id] & SUPPORTED;
        if body.rest_steps < params.rest_steps || disturbed[id] {
            marks[root] |= RESTLESS;
        }
        if step_motion(body, mover, params) != Vec3::ZERO || mover.spin != Vec3::ZERO {
            marks[root] |= ADRIFT;
        }
    }
    for id in awake {
        let marks = marks[state.bodies[id].island as usize];
        if marks & RESTLESS == 0 && marks & (SUPPORTED | ADRIFT) != ADRIFT {
            state.bodies[id].flags |= ASLEEP;
            state.movers[id].velocity = Vec3::ZERO;
            state.movers[id].spin = Vec3::ZERO;
        }
    }
}

/// Goes by how far the body moved, since being pushed out of an overlap leaves it no velocity.
pub(in crate::cpu) fn count_rest(body: &mut Body, mover: &Mover, disturbed: bool, params: &Params) {
    let moved = mover.travel.length() + mover.turn.length() * body.radius;
    let slow = moved < (REST_SPEED * body.width).min(LARGEST_REST_SPEED) * params.dt * body.division().interval_share();
    let steps = body.rest_steps + u32::from(!params.is_later_interval());
    body.rest_steps = if slow && !disturbed && !body.is(CONVEYS) { params.rest_steps.min(steps) } else { 0 };
}
