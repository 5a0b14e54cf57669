//! Finds the bodies that pass through a sensor between two steps. The CPU reference of
//! `narrowphase/sensor_sweep.wgsl`.

use glam::Vec3;
use rayon::prelude::*;

use super::overlap::gap_between;
use super::pair::Pair;
use crate::constants::{BodyFlags, COMPOSITE, MARGIN, SPHERE, TOI_ITERATIONS};
use crate::cpu::intervals::{interval_time, mean_velocity_of, moves_in_interval};
use crate::cpu::maths::{Motion, rotation_by};
use crate::cpu::parallel::each;
use crate::layout::{Body, Contact, Params, State};

/// Runs after the solve of each interval, before its motion is committed. `has_rotated` tells by id whether the solver
/// has already rotated a body.
pub(in crate::cpu) fn sweep_sensors(
    state: &mut State,
    has_rotated: impl Fn(&State, usize) -> bool + Sync,
    params: &Params,
) {
    let is_crossed = |contact: &Contact| {
        let bodies = contact.bodies().map(|id| &state.bodies[id]);
        let is_whole = !contact.is_of_parts() && bodies.iter().any(|body| body.kind() == COMPOSITE);
        let is_swept = bodies.iter().any(|body| body.is(BodyFlags::SENSOR))
            && bodies.iter().any(|body| moves_in_interval(body, params));
        is_swept
            && !is_whole
            && contact.report == 0
            && passes_through(contact, state, |id| has_rotated(state, id), params)
    };
    let crossed: Vec<_> = each(&state.contacts).map(is_crossed).collect();
    state.contacts.iter_mut().zip(crossed).for_each(|(contact, is_crossed)| contact.has_touched |= is_crossed);
}

/// A body's whole motion in the next `time` seconds.
fn motion_of(body: &Body, state: &State, time: f32, params: &Params) -> Motion {
    let solved = &state.solver_bodies[body.id as usize];
    let angular = match body.is_awake() {
        true => solved.delta_rotation / interval_time(body, params),
        false => solved.angular_velocity * f32::from(body.is(BodyFlags::KINEMATIC | BodyFlags::REWINDS)),
    };
    Motion {
        linear: mean_velocity_of(body, solved, params) * time,
        angular: angular * time * f32::from(body.shape != SPHERE),
    }
}

/// Conservative advancement along the paths that the solver gave. Each advance goes a little past the gap, so that only
/// a true overlap counts.
fn passes_through(contact: &Contact, state: &State, has_rotated: impl Fn(usize) -> bool, params: &Params) -> bool {
    let [a, b] = contact.bodies().map(|id| &state.bodies[id]);
    let time = interval_time(a, params).min(interval_time(b, params));
    let mut pair = Pair::new(state, contact, 0.0, params);
    pair.offset = a.offset_to(b);
    [pair.motion_a, pair.motion_b] = [a, b].map(|body| motion_of(body, state, time, params));
    for (collider, id) in [&mut pair.a, &mut pair.b].into_iter().zip(contact.bodies()) {
        if state.bodies[id].is_awake() && has_rotated(id) {
            collider.rotation = rotation_by(-state.solver_bodies[id].delta_rotation) * collider.rotation;
        }
    }
    let (depth, travel) = (MARGIN * pair.width, pair.motion_a.linear - pair.motion_b.linear);
    let [spin_a, spin_b] = [pair.motion_a, pair.motion_b].map(|motion| Motion { linear: Vec3::ZERO, ..motion });
    let by_spin = pair.max_point_motion(spin_a, spin_b);
    if travel.length() + by_spin <= depth {
        return false;
    }
    loop {
        let [a, b] = pair.parts(contact.parts);
        let (normal, gap) = gap_between(&a, &b, travel.length() + by_spin);
        if gap <= 0.0 && pair.toi_iterations != 0 {
            return true;
        }
        let closing = if gap > 0.0 { normal.dot(travel) } else { travel.length() } + by_spin;
        let distance = gap.max(0.0) + depth;
        if distance >= closing * (1.0 - pair.time) || pair.toi_iterations == TOI_ITERATIONS {
            return false;
        }
        pair.advance_by(distance / closing);
    }
}
