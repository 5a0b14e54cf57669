//! An island that is ahead is taken back along its path to the start of each later interval. It joins that interval if
//! a body that takes it comes near. Otherwise it is put back, and keeps every bit.

use glam::Vec3;

use super::Intervals;
use crate::cpu::gauges::Scales;
use crate::cpu::maths::{Motion, rotation_by, turned, unit_or};
use crate::layout::{Body, IntervalEnd, Mover, Params, Position, State};
use crate::{
    ASLEEP, BATCH_BODIES, HAS_IMPACT, HAS_JOINT, HAS_SUPPORT, KINEMATIC, LOCKED_ROTATION, LOCKED_TRANSLATION, ORBITS,
    REWINDS, SENSOR, WHOLE_STEP,
};

/// A linkage would open along its chords, and a large pile must not be solved again for every grain that strays.
pub(super) fn can_rewind(marks: u32, size: u32) -> bool {
    marks & HAS_JOINT == 0 && (marks & HAS_SUPPORT == 0 || size <= BATCH_BODIES)
}

/// How long its last interval was, and how far past the start of this one it ends, in seconds.
fn time_and_lead(kept: &IntervalEnd, params: &Params) -> [f32; 2] {
    [kept.start, params.interval_start].map(|start| (kept.end - start) as f32 * (params.dt / WHOLE_STEP as f32))
}

/// What its interval steadily added to its velocity and its spin. A hard impact is never undone, so beside one only
/// what gravity, damping and a force gave is. `pushed` is that force's acceleration.
fn steady_changes(body: &Body, kept: &IntervalEnd, pushed: Vec3, time: f32, params: &Params) -> Motion {
    if body.is(KINEMATIC) {
        let linear = if body.is(ORBITS) { kept.spin.cross(kept.velocity) * time } else { Vec3::ZERO };
        return Motion { linear, angular: Vec3::ZERO };
    }
    let change = Motion { linear: kept.velocity - kept.start_velocity, angular: kept.spin - kept.start_spin };
    if kept.marks & HAS_IMPACT == 0 {
        return change;
    }
    let acceleration = params.gravity * body.gravity_scale - body.linear_damping * kept.velocity + pushed;
    let free = acceleration * body.freedom(LOCKED_TRANSLATION) * time;
    // A support may have taken up any part of that.
    let followed = (change.linear.dot(free) / free.length_squared().max(1e-30)).clamp(0.0, 1.0);
    Motion { linear: if kept.marks & HAS_SUPPORT == 0 { free } else { free * followed }, angular: Vec3::ZERO }
}

/// The direction of its angular momentum. Turning about that keeps both the momentum and the energy.
fn momentum_axis(body: &Body, spin: Vec3) -> Vec3 {
    let moments = body.inverse_inertia / body.inverse_inertia.max_element();
    unit_or(body.rotation * (body.rotation.conjugate() * spin / moments), Vec3::ZERO)
}

/// With a share `s` of an interval of time `T` undone, the path is the chord less `Δv T s (1 − s) / 2`.
pub(super) fn rewind_body(body: &mut Body, mover: &mut Mover, kept: &IntervalEnd, force: Vec3, params: &Params) {
    let [time, lead] = time_and_lead(kept, params);
    let (share, changes) = (lead / time, steady_changes(body, kept, force * mover.inverse_mass, time, params));
    body.translate(-share * (mover.travel + 0.5 * (1.0 - share) * time * changes.linear));
    mover.velocity -= share * changes.linear;
    let mut turn = mover.turn;
    if kept.marks & HAS_SUPPORT == 0 && !body.is(7 * LOCKED_ROTATION) && mover.inverse_inertia < 0.0 {
        turn = turn.project_onto_normalized(momentum_axis(body, mover.spin));
        mover.spin = rotation_by(-share * turn) * mover.spin;
    } else {
        mover.spin -= share * changes.angular;
    }
    body.rotation = turned(body.rotation, turn, -share);
}

impl Intervals {
    pub fn join_rewound(&mut self, state: &mut State, pairs: &[(u32, u32)], params: &Params) {
        let mut joins = vec![false; state.bodies.len()];
        for ids in pairs.iter().flat_map(|&(a, b)| [[a, b], [b, a]]) {
            let [body, other] = ids.map(|id| &state.bodies[id as usize]);
            if body.is_awake() && other.is(REWINDS) && !body.is(SENSOR) && !other.is(SENSOR) {
                joins[other.island as usize] = true;
            }
        }
        for ((body, mover), kept) in state.bodies.iter_mut().zip(&state.movers).zip(&mut self.0) {
            if body.is(REWINDS) && joins[body.island as usize] {
                let [time, lead] = time_and_lead(kept, params);
                kept.travel -= body.offset_to_point(Position::from_words(kept.coarse, kept.fine));
                kept.turn -= lead / time * mover.turn;
                body.flags &= !(ASLEEP | REWINDS);
            }
        }
        self.rewind_impulses(state, params);
    }

    /// A manifold that has joined will bear its steady load a second time.
    fn rewind_impulses(&self, state: &mut State, params: &Params) {
        let mut scales = Scales { materials: &state.materials, gauges: &mut state.gauges };
        for contact in state.contacts.iter_mut().filter(|contact| contact.count > 0) {
            let kept = &self.0[contact.a as usize];
            if state.bodies[contact.a as usize].is_awake() && kept.marks & HAS_IMPACT == 0 {
                let substeps = time_and_lead(kept, params)[1] / params.load_time;
                contact.total_impulse = (contact.total_impulse - substeps * contact.load()).max(0.0);
                scales.weigh_substep(contact, &state.bodies, -substeps);
            }
        }
    }
}
