//! Decides which islands run the impact solver, and for how many rounds. The CPU reference of
//! `shaders/substeps/bounces.wgsl`.

use glam::Vec3;

use crate::constants::{
    AMPLE_ELASTIC_ROUNDS, BodyFlags, ELASTIC_ROUNDS_PER_BODY, IslandMarks, MAX_REST_SPEED, MAX_ROUNDS,
    MIN_ELASTIC_ROUNDS, MIN_THRESHOLD, MIN_THRESHOLD_GRAVITY, REST_SPEED, THRESHOLD_DROP, USUAL_IMPACT_WORK,
    USUAL_ROUNDS,
};
use crate::cpu::maths::{Motion, relative_motion};
use crate::layout::{Body, Contact, Division, Params, Point, State};

/// The speed of approach above which a contact bounces. By default it is `√(2 g d)`, for a drop d in proportion to the
/// width, and the part g of gravity along the normal.
pub(in crate::cpu) fn restitution_threshold_of([a, b]: [&Body; 2], normal: Vec3, width: f32, params: &Params) -> f32 {
    if params.restitution_threshold >= 0.0 {
        return params.restitution_threshold.max(MIN_THRESHOLD * width);
    }
    let gravity = params.gravity * a.gravity_scale.abs().max(b.gravity_scale.abs());
    let pull = normal.dot(gravity).abs().max(MIN_THRESHOLD_GRAVITY * gravity.length());
    (2.0 * THRESHOLD_DROP * width * pull).sqrt().max((REST_SPEED * width).min(MAX_REST_SPEED))
}

/// The highest speed at which a point of the manifold is expected to hit, or 0 if that is below the threshold. A body
/// gains speed as it falls towards static geometry: `v² = v₀² + 2 g s`.
pub(super) fn expected_impact_speed(contact: &Contact, state: &State, width: f32, params: &Params) -> f32 {
    let [a, b] = contact.bodies().map(|id| &state.bodies[id]);
    let [of_a, of_b] = contact.bodies().map(|id| {
        let own = &state.solver_bodies[id];
        Motion { linear: own.velocity, angular: own.angular_velocity }
    });
    let pull = (contact.normal.dot(params.gravity) * a.gravity_scale).max(0.0) * f32::from(!b.is(BodyFlags::DYNAMIC));
    let speed_of = |point: &Point| {
        let speed = -contact.normal.dot(relative_motion(of_a, of_b, point.anchor, contact.offset));
        let falls = pull > 0.0 && point.impulse == 0.0;
        if falls { (speed * speed + 2.0 * pull * point.separation.max(0.0)).sqrt() } else { speed }
    };
    let fastest = contact.points().iter().map(speed_of).fold(0.0, f32::max);
    if fastest > restitution_threshold_of([a, b], contact.normal, width, params) { fastest } else { 0.0 }
}

/// What the impact solver needs to know of the islands in an interval.
pub(in crate::cpu) struct ImpactPlans<'a> {
    /// By island label.
    marks: &'a [IslandMarks],
    /// By id: whether a contact or a joint holds the body, so that it is not taken to fall while it waits for a hit.
    pub held: Vec<bool>,
}

impl<'a> ImpactPlans<'a> {
    pub fn new(state: &State, marks: &'a [IslandMarks], jointed: &[bool]) -> Self {
        let mut held = jointed.to_vec();
        if state.features.bounces {
            let loaded = state.contacts.iter().filter(|contact| contact.load() > 0.0);
            loaded.flat_map(Contact::bodies).for_each(|id| held[id] = true);
        }
        Self { marks, held }
    }

    /// Semi-implicit Euler keeps a falling body's velocity half a substep behind its position. A bounce often changes
    /// the substep, and would lose energy each time without `v ← v + g (h_old − h_new) / 2`. `before` has the bodies'
    /// doublings before their islands chose.
    pub fn keep_falling_speeds(&self, state: &mut State, before: &[u32], params: &Params) {
        for ((body, solver_body), &before) in state.bodies.iter().zip(&mut state.solver_bodies).zip(before) {
            let gravity = params.gravity * body.gravity_scale * body.freedom(BodyFlags::LOCKED_TRANSLATION);
            let is_falling = solver_body.velocity.dot(gravity).abs() > gravity.length_squared() * params.substep;
            if body.is_awake() && body.restitution > 0.0 && is_falling && !self.held[body.id as usize] {
                let [old, new] = [before, body.division().doublings].map(|doublings| 1.0 / (1 << doublings) as f32);
                solver_body.velocity += gravity * (0.5 * params.substep * (old - new));
            }
        }
    }

    pub fn is_coupled(&self, label: u32) -> bool {
        self.marks[label as usize].intersects(IslandMarks::IS_COUPLED)
    }

    pub fn has_joint(&self, island: u32) -> bool {
        self.marks[island as usize].contains(IslandMarks::HAS_JOINT)
    }

    /// A later collision pass can bring a bounce that the first one does not foresee. A large pile in turmoil always
    /// has more impacts, so its count of rounds falls with its size, unless it would lose much energy by that.
    pub fn rounds(&self, island: u32, size: u32, division: Division) -> u32 {
        let wanted = IslandMarks::HAS_BOUNCE | IslandMarks::CAN_BOUNCE.when(division.pass_doublings != 0);
        if !self.marks[island as usize].intersects(wanted) {
            return 0;
        }
        let rounded = size.next_power_of_two();
        if !self.marks[island as usize].contains(IslandMarks::HAS_ELASTIC_BOUNCE) {
            return (USUAL_IMPACT_WORK / rounded / rounded).clamp(1, USUAL_ROUNDS);
        }
        (ELASTIC_ROUNDS_PER_BODY * rounded).clamp(MIN_ELASTIC_ROUNDS, AMPLE_ELASTIC_ROUNDS).max(rounded.min(MAX_ROUNDS))
    }
}
