//! Motion clamping, the last defence against tunnelling. Each fast body casts a sphere from within each of its parts
//! along its actual path, and stops where that hits static geometry or an island that is ahead. One that has
//! strayed also stops at the dynamic bodies that it would overtake. The CPU reference of
//! `shaders/solver/motion_clamp.wgsl`.

use std::collections::HashMap;

use glam::Vec3;
use rayon::prelude::*;

use super::batch::store_articulated_joints;
use super::following::{Obstacle, follow_leaders, seeks_leader, swept_angle};
use super::integrate::{rotate_body, rotates_in_substeps};
use super::member::Member;
use crate::constants::{
    BodyFlags, CHORD_ANGLE, COMPOSITE, CORE, FAST_TRAVEL, HUGE, LEADER_LOOK_AHEAD, MAX_CHORDS, NO_BODY, STATIC_CONTACT,
    TIE_TOLERANCE,
};
use crate::cpu::articulations::{Articulation, articulations_of, bodies_of, is_awake};
use crate::cpu::body_flags::is_still;
use crate::cpu::broadphase::{can_collide, drift_of};
use crate::cpu::constraint::has_bounded_motion;
use crate::cpu::intervals::{interval_time, is_obstacle, mean_velocity_of};
use crate::cpu::joints::JointLinks;
use crate::cpu::maths::{rotation_by, unit_or};
use crate::cpu::parallel::each;
use crate::cpu::queries::{Caster, QueryBvh};
use crate::cpu::shapes::Collider;
use crate::layout::{Body, Params, Query, SolverBody, State};

/// A body that already overlaps static geometry can tunnel with less travel.
fn needs_clamping(body: &Body, solver_body: &SolverBody, overlap: f32) -> bool {
    let fast_travel = FAST_TRAVEL * body.width * body.division().interval_fraction();
    let safe_travel = (fast_travel - overlap).max(TIE_TOLERANCE * fast_travel);
    let is_fast = solver_body.delta_position.length() + swept_angle(body, solver_body) * body.radius > safe_travel;
    is_fast && body.is_awake() && !body.is(BodyFlags::SENSOR) && has_bounded_motion(solver_body)
}

/// By id: the path along which the broadphase has searched for each fast body. It must be taken before the solve.
pub(in crate::cpu) fn drifts_of(state: &State, params: &Params) -> Vec<Vec3> {
    state.bodies.iter().zip(&state.solver_bodies).map(|(body, own)| drift_of(body, own, params)).collect()
}

/// The body's mean speed if it has strayed from that path, and otherwise 0. Slower dynamic bodies stop it too.
fn overtaking_speed_of(body: &Body, travel: Vec3, drift: Vec3, params: &Params) -> f32 {
    let nearest = drift * (travel.dot(drift) / drift.length_squared().max(1e-30)).clamp(0.0, 1.0);
    let has_strayed = travel.distance(nearest) > FAST_TRAVEL * body.width;
    if has_strayed { travel.length() / interval_time(body, params) } else { 0.0 }
}

/// A composite may be interlocked with an awake neighbour, and stopping it alone would pull it through that.
fn may_interlock(body: &Body, other: &Body) -> bool {
    body.kind() == COMPOSITE && other.is_awake() && body.offset_to(other).length() < body.radius + other.radius
}

pub(in crate::cpu) fn clamp_motion(
    state: &mut State,
    links: &JointLinks,
    jointed: &[bool],
    drifts: &[Vec3],
    params: &Params,
) {
    let mut overlaps = vec![0.0_f32; state.bodies.len()];
    for contact in state.contacts.iter().filter(|contact| contact.count > 0 && contact.colour == STATIC_CONTACT) {
        overlaps[contact.a as usize] = overlaps[contact.a as usize].max(-contact.deepest_point().separation);
    }
    let ids = 0..state.bodies.len();
    let fast =
        Vec::from_iter(ids.filter(|&id| needs_clamping(&state.bodies[id], &state.solver_bodies[id], overlaps[id])));
    if fast.is_empty() {
        return;
    }
    let is_stationary = |body: &Body| !body.is(BodyFlags::DYNAMIC) && is_still(&state.solver_bodies[body.id as usize]);
    let velocity_of = |body: &Body| mean_velocity_of(body, &state.solver_bodies[body.id as usize], params);
    let blocks = |body: &Body, overtaking_speed: f32| {
        let speed = velocity_of(body).length();
        is_stationary(body) || is_obstacle(body, params) || (body.is(BodyFlags::DYNAMIC) && speed < overtaking_speed)
    };
    let speed_of =
        |id: usize| overtaking_speed_of(&state.bodies[id], state.solver_bodies[id].delta_position, drifts[id], params);
    let fastest = fast.iter().map(|&id| speed_of(id)).fold(0.0, f32::max);
    let seeks = |id: usize| seeks_leader(&state.bodies[id], &state.solver_bodies[id]);
    let any_seeks = fast.iter().any(|&id| seeks(id));
    let obstacles = QueryBvh::new(state, |body| blocks(body, fastest) || (any_seeks && body.is_awake()));
    let clamp = |&id: &usize| {
        let (body, speed) = (&state.bodies[id], speed_of(id));
        let meets =
            |other: &Body| other.id != body.id && can_collide(body, other) && !links.are_joined(body.id, other.id);
        let closing_share = |other: &Body, direction: Vec3| {
            // A body that moves away at u is caught up with after d / (1 − u / v).
            let away = velocity_of(other).dot(direction).max(0.0);
            let share = if blocks(other, 0.0) { 1.0 } else { (1.0 - away / speed).max(1e-6) };
            (meets(other) && blocks(other, speed) && !may_interlock(body, other)).then_some(share)
        };
        let fraction = first_hit(id, jointed[id], &obstacles, closing_share, state).map_or(HUGE, |hit| hit.fraction);
        let may_lead = |other: &Body, _| {
            let is_level = other.division().interval_doublings() == body.division().interval_doublings();
            (other.is_awake() && is_level && meets(other)).then_some(1.0)
        };
        let leader = seeks(id).then(|| first_hit(id, jointed[id], &obstacles, may_lead, state)).flatten();
        (id, (fraction.min(1.0), leader.filter(|leader| leader.fraction <= fraction)))
    };
    let clamps = each(&fast).map(clamp).collect();
    let mut fractions =
        HashMap::from_iter(follow_leaders(&clamps, drifts, state).into_iter().filter(|(_, own)| *own < 1.0));
    if !fractions.is_empty() {
        clamp_articulations(state, &mut fractions, params);
    }
    for (id, fraction) in fractions {
        let (body, solver_body) = (&mut state.bodies[id], &mut state.solver_bodies[id]);
        solver_body.delta_position *= fraction;
        // A convex body keeps its whole rotation, which is how a rod that has dug in gets free.
        if body.kind() == COMPOSITE {
            if rotates_in_substeps(body, solver_body, jointed[id]) {
                rotate_body(body, solver_body.delta_rotation * (fraction - 1.0));
            }
            solver_body.delta_rotation *= fraction;
        }
    }
}

/// An articulation stops as a whole where its first link does. Its links are taken out of `fractions`.
fn clamp_articulations(state: &mut State, fractions: &mut HashMap<usize, f32>, params: &Params) {
    for tree in articulations_of(state).iter() {
        if !is_awake(tree, state) {
            continue;
        }
        let ids = Vec::from_iter(bodies_of(tree));
        let Some(fraction) = ids.iter().filter_map(|id| fractions.remove(id)).reduce(f32::min) else { continue };
        let mut members =
            Vec::from_iter(ids.iter().map(|&id| Member::new(state.bodies[id], state.solver_bodies[id], true)));
        let divided = params.divided(state.bodies[ids[0]].division());
        let member_of = |id: usize| ids.iter().position(|&own| own == id).unwrap_or_default();
        let mut articulation = Articulation::new(tree, member_of, divided.substeps, state, &divided);
        articulation.take_back(1.0 - fraction, &mut members);
        store_articulated_joints(&Vec::from_iter(articulation.into_joints()), state);
        for (id, member) in ids.into_iter().zip(members) {
            (state.bodies[id], state.solver_bodies[id]) = (member.final_body(), member.solver_body());
        }
    }
}

/// The first body that this one hits. Each part's arc is cast as chords.
fn first_hit(
    id: usize,
    is_jointed: bool,
    obstacles: &QueryBvh,
    closing_share: impl Fn(&Body, Vec3) -> Option<f32>,
    state: &State,
) -> Option<Obstacle> {
    let (body, solver_body) = (&state.bodies[id], &state.solver_bodies[id]);
    let mut collider = Collider::new(body, &state.shapes);
    if rotates_in_substeps(body, solver_body, is_jointed) {
        collider.rotation = rotation_by(-solver_body.delta_rotation) * collider.rotation;
    }
    let (Body { coarse, fine, world, .. }, chords) =
        (*body, (swept_angle(body, solver_body) / CHORD_ANGLE).ceil().clamp(1.0, MAX_CHORDS));
    let look_ahead = if seeks_leader(body, solver_body) { LEADER_LOOK_AHEAD } else { 1.0 };
    let of_part = |part: u32| {
        let core = collider.convex(part, Vec3::ZERO);
        let place = |chord: f32| {
            solver_body.delta_position * (chord / chords)
                + rotation_by(solver_body.delta_rotation * (chord / chords)) * core.centre
        };
        (0..chords as u8).map(f32::from).find_map(|chord| {
            let (shift, radius) = (place(chord), CORE * core.inner_radius());
            let path = place(chord + 1.0) - shift;
            let query = Query {
                coarse,
                fine,
                world,
                direction: unit_or(path, Vec3::Y),
                reach: path.length() * if chord + 1.0 == chords { look_ahead } else { 1.0 },
                radius,
                ..Query::default()
            };
            let caster = Caster { query: &query, shift, is_motion_clamp: true, shapes: &state.shapes };
            let hit = caster.first_hit(obstacles, |other| closing_share(other, query.direction));
            let fraction = (chord + hit.distance / path.length().max(1e-30)) / chords;
            (hit.body != NO_BODY).then_some(Obstacle { fraction, id: hit.body as usize })
        })
    };
    collider.part_numbers().filter_map(of_part).min_by(|a, b| a.fraction.total_cmp(&b.fraction).then(a.id.cmp(&b.id)))
}
