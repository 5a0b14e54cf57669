//! A pair of bodies, and the rules for speculative contact points. The CPU reference of `narrowphase/pair.wgsl`.

use glam::Vec3;

use crate::constants::{
    BOX, BodyFlags, CAPSULE, COMPOSITE, CYLINDER, END_FACING, FAST_TRAVEL, MARGIN, RECYCLE_TRAVEL, SAME_NORMAL,
    SCATTER, SPHERE, TIE_TOLERANCE,
};
use crate::cpu::maths::{Motion, relative_motion, turned};
use crate::cpu::shapes::{Collider, Convex};
use crate::layout::{Body, Contact, Params, Point, State};
use crate::model::hash;

/// Two bodies as the narrowphase sees them.
#[derive(Clone, Copy)]
pub(super) struct Pair<'a> {
    pub a: Collider<'a>,
    pub b: Collider<'a>,
    pub motion_a: Motion,
    pub motion_b: Motion,
    pub offset: Vec3,
    b_may_turn: bool,
    pub width: f32,
    pub restitution: f32,
    /// How far gravity can move either body in the step.
    pub fall: Vec3,
    /// How far their drives may move links, in any direction. If b is dynamic, only the motion that they give it
    /// relative to a counts, about the centre of a.
    pub drive_margin: f32,
    driven: Option<Motion>,
    /// The travel in a step above which the pair is fast. `None` turns its time of impact off.
    pub fast_travel: Option<f32>,
    /// How far conservative advancement has taken the poses into the step, in seconds and in iterations.
    pub time: f32,
    pub toi_iterations: u32,
    pub params: &'a Params,
}

/// The point on the surface of a that is closest to b or deepest in it, and the signed gap from there along the normal.
#[derive(Clone, Copy)]
pub(super) struct ClosestPoint {
    pub normal: Vec3,
    pub anchor: Vec3,
    pub separation: f32,
}

fn scatter_of(state: &State, body: &Body) -> Vec3 {
    Vec3::from([0, 10, 20].map(|shift| (hash(state.ordinals[body.id as usize]) >> shift & 1023) as f32)) / 512.0
}

/// The offset from a to b, perturbed by a hash if their centres coincide. Otherwise bodies at one point would all
/// separate along one axis, where their speeds add up.
fn scattered_offset(state: &State, a: &Body, b: &Body, width: f32, params: &Params) -> Vec3 {
    let offset = params.offset_between(a, b);
    let is_tied = offset.abs().max_element() < TIE_TOLERANCE * width && !params.is_force_model();
    if is_tied && b.is(BodyFlags::DYNAMIC) && a.kind() != COMPOSITE && b.kind() != COMPOSITE {
        return offset + SCATTER * width * (scatter_of(state, b) - scatter_of(state, a));
    }
    offset
}

/// The shapes of a contact's bodies at `elapsed` seconds into the step, and how far b has then travelled relative to a.
/// A dynamic body in a later collision pass has been rotated already.
pub(super) fn colliders_at<'a>(state: &'a State, contact: &Contact, elapsed: f32) -> ([Collider<'a>; 2], Vec3) {
    let ids = contact.bodies();
    let [a, mut b] = ids.map(|id| Collider::new(&state.bodies[id], &state.shapes));
    let [solver_body_a, solver_body_b] = ids.map(|id| &state.solver_bodies[id]);
    if elapsed == 0.0 {
        return ([a, b], Vec3::ZERO);
    }
    if state.bodies[ids[1]].is(BodyFlags::DYNAMIC) {
        return ([a, b], solver_body_b.delta_position - solver_body_a.delta_position);
    }
    if b.kind != SPHERE {
        b.rotation = turned(b.rotation, solver_body_b.angular_velocity, elapsed);
    }
    ([a, b], solver_body_b.velocity * elapsed - solver_body_a.delta_position)
}

impl<'a> Pair<'a> {
    pub fn new(state: &'a State, contact: &Contact, elapsed: f32, params: &'a Params) -> Self {
        let ids = contact.bodies();
        let [a, b] = ids.map(|id| &state.bodies[id]);
        let [motion_a, motion_b] = ids.map(|id| Motion {
            linear: state.solver_bodies[id].velocity,
            angular: if state.bodies[id].shape == SPHERE {
                Vec3::ZERO
            } else {
                state.solver_bodies[id].angular_velocity
            },
        });
        let width = a.width.min(b.width);
        let fast_travel = FAST_TRAVEL * if b.is(BodyFlags::DYNAMIC) { width } else { a.width };
        let step = params.step_horizon();
        let (colliders, travel) = colliders_at(state, contact, elapsed);
        let mut pair = Self {
            a: colliders[0],
            b: colliders[1],
            motion_a,
            motion_b,
            offset: scattered_offset(state, a, b, width, params) + travel,
            b_may_turn: b.is(BodyFlags::DYNAMIC) || motion_b.angular != Vec3::ZERO,
            width,
            restitution: contact.material.restitution_or_damping,
            fall: params.gravity * a.gravity_scale.abs().max(b.gravity_scale.abs()) * step * step,
            drive_margin: 0.0,
            driven: None,
            fast_travel: (!params.is_force_model()).then_some(fast_travel),
            time: 0.0,
            toi_iterations: 0,
            params,
        };
        let [of_a, of_b] = ids.map(|id| state.drive_margin(id));
        if !b.is(BodyFlags::DYNAMIC) {
            pair.drive_margin = of_a.reach * (params.horizon / params.dt);
        } else if elapsed == 0.0 && !state.drive_margins.is_empty() {
            let linear = of_b.travel - of_b.turn.cross(pair.offset) - of_a.travel;
            pair.drive_margin = of_a.reach + of_b.reach;
            pair.driven = Some(Motion { linear, angular: of_b.turn - of_a.turn });
        }
        // Two slow dynamic bodies need their time of impact only for the normal that they bounce along. That of two
        // boxes hardly changes on the way.
        let bounces = pair.restitution > 0.0 && [a.shape, b.shape] != [BOX; 2];
        let has_ccd = a.is(BodyFlags::CCD) || b.is(BodyFlags::CCD);
        if b.is(BodyFlags::DYNAMIC) && !bounces && !has_ccd && pair.travel_in_step() <= fast_travel {
            pair.fast_travel = None;
        }
        pair
    }

    pub fn parts(&self, [of_a, of_b]: [u32; 2]) -> [Convex<'a>; 2] {
        [self.a.convex(of_a, Vec3::ZERO), self.b.convex(of_b, self.offset)]
    }

    pub fn approach_speed(&self, closest: ClosestPoint) -> f32 {
        -closest.normal.dot(relative_motion(self.motion_a, self.motion_b, closest.anchor, self.offset))
    }

    /// An upper bound on the lever arm of any contact point on b.
    pub fn lever_of_b(&self) -> f32 {
        self.b.radius.min(self.offset.length() + self.a.radius)
    }

    /// An upper bound on how far two motions move any point of one body relative to the other.
    pub fn max_point_motion(&self, a: Motion, b: Motion) -> f32 {
        a.linear.distance(b.linear) + a.angular.length() * self.a.radius + b.angular.length() * self.lever_of_b()
    }

    pub fn travel_in_step(&self) -> f32 {
        self.max_point_motion(self.motion_a, self.motion_b) * self.params.horizon
    }

    /// How far the bodies, `separation` apart, can travel before any point is within reach.
    pub fn clearance(&self, separation: f32) -> f32 {
        (separation - MARGIN * self.width - self.fall.length()).max(0.0)
    }

    /// How far the drives of links may close the gap at this point.
    pub fn drive_reach_at(&self, ClosestPoint { normal, anchor, .. }: ClosestPoint) -> f32 {
        let closing = |Motion { linear, angular }| -normal.dot(linear + angular.cross(anchor));
        self.driven.map_or(self.drive_margin, |driven| closing(driven).clamp(0.0, self.drive_margin))
    }

    /// Whether to keep a speculative point. One with a gap counts only if the step's motion nearly closes it, or
    /// corners would deflect bodies that pass by.
    pub fn is_within_reach(&self, closest: ClosestPoint) -> bool {
        let closing =
            self.approach_speed(closest).max(0.0) * (self.params.horizon - self.time) + self.drive_reach_at(closest);
        closest.separation < MARGIN * self.width + closing + closest.normal.dot(self.fall).abs()
    }

    /// The gap at the time of impact is carried back to the start of the step, so that the solver closes it at that
    /// time.
    pub fn new_point(&self, closest: ClosestPoint, impulse: f32) -> Point {
        let (anchor, separation) =
            (closest.anchor, closest.separation + self.approach_speed(closest).max(0.0) * self.time);
        Point { anchor, separation, impulse, built_separation: closest.separation }
    }

    /// Whether the contact points travel over b with a. On a round surface they stay where the normal passes through
    /// its axis. A pair that was advanced has its lever arms for the time of impact.
    pub fn follows(&self, of_b: &Convex, normal: Vec3) -> bool {
        let is_end = of_b.kind == CYLINDER && of_b.local(normal).y.abs() > END_FACING;
        let travel = self.motion_a.linear.distance(self.motion_b.linear) * self.params.horizon;
        self.toi_iterations == 0
            && self.b_may_turn
            && travel > RECYCLE_TRAVEL * self.width
            && (is_end || ![SPHERE, CAPSULE, CYLINDER].contains(&of_b.kind))
    }

    /// Stores the new normal and offset. Returns whether the old impulses carry over, for warm starting.
    pub fn set_frame(&self, contact: &mut Contact, normal: Vec3) -> bool {
        let keep = contact.count > 0 && contact.normal.dot(normal) > SAME_NORMAL;
        contact.friction_impulse =
            if keep { contact.friction_impulse.reject_from_normalized(normal) } else { Vec3::ZERO };
        contact.total_impulse = if keep { contact.total_impulse } else { 0.0 };
        contact.normal = normal;
        contact.offset = self.offset;
        keep
    }
}
