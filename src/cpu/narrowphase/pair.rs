use glam::Vec3;

use crate::cpu::maths::{Motion, relative_motion};
use crate::layout::{Body, Contact, Params, Point, State};
use crate::{MARGIN, SAME_NORMAL, SPHERE};

/// Two bodies as the narrowphase sees them.
pub(super) struct Pair<'a> {
    pub a: &'a Body,
    pub b: &'a Body,
    pub motion_a: Motion,
    pub motion_b: Motion,
    pub offset: Vec3,
    pub width: f32,
    pub params: &'a Params,
}

/// A point on the surface of a, and the gap from there to b.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub normal: Vec3,
    pub anchor: Vec3,
    pub separation: f32,
}

impl<'a> Pair<'a> {
    pub fn new(state: &'a State, ids: [usize; 2], params: &'a Params) -> Self {
        let [a, b] = ids.map(|id| &state.bodies[id]);
        let [motion_a, motion_b] = ids.map(|id| Motion {
            linear: state.movers[id].velocity,
            // A sphere's turning changes nothing about where it touches.
            angular: if state.bodies[id].shape == SPHERE { Vec3::ZERO } else { state.movers[id].spin },
        });
        Self { a, b, motion_a, motion_b, offset: a.offset_to(b), width: a.width.min(b.width), params }
    }

    fn approach_speed(&self, touch: Touch) -> f32 {
        -touch.normal.dot(relative_motion(self.motion_a, self.motion_b, touch.anchor, self.offset))
    }

    /// How far gravity can move either body in the step.
    fn fall(&self) -> Vec3 {
        let Params { gravity, dt, .. } = *self.params;
        gravity * self.a.gravity_scale.abs().max(self.b.gravity_scale.abs()) * dt * dt
    }

    /// How far two motions can move any point of one body past the other.
    pub fn at_corners(&self, a: Motion, b: Motion) -> f32 {
        let lever_b = self.b.radius.min(self.offset.length() + self.a.radius);
        a.linear.distance(b.linear) + a.angular.length() * self.a.radius + b.angular.length() * lever_b
    }

    pub fn travel_in_step(&self) -> f32 {
        self.at_corners(self.motion_a, self.motion_b) * self.params.dt
    }

    /// How far the bodies, `separation` apart, can travel before any point is within reach.
    pub fn clearance(&self, separation: f32) -> f32 {
        (separation - MARGIN * self.width - self.fall().length()).max(0.0)
    }

    /// A point with a gap counts only if the step's motion nearly closes it, or corners would deflect passers-by.
    pub fn is_within_reach(&self, touch: Touch) -> bool {
        let closing = self.approach_speed(touch).max(0.0) * self.params.dt + touch.normal.dot(self.fall()).abs();
        touch.separation < MARGIN * self.width + closing
    }

    pub fn rebound_speed(&self, touch: Touch) -> f32 {
        let approach = self.approach_speed(touch);
        let restitution = self.a.restitution.min(self.b.restitution);
        if approach > self.params.restitution_threshold { restitution * approach } else { 0.0 }
    }

    pub fn new_point(&self, touch: Touch, impulse: f32) -> Point {
        let Touch { anchor, separation, .. } = touch;
        Point { anchor, separation, impulse, rebound: self.rebound_speed(touch), built_separation: separation }
    }

    /// Returns whether the old impulses carry over.
    pub fn set_frame(&self, contact: &mut Contact, normal: Vec3) -> bool {
        let keep = contact.count > 0 && contact.normal.dot(normal) > SAME_NORMAL;
        contact.friction_impulse =
            if keep { contact.friction_impulse.reject_from_normalized(normal) } else { Vec3::ZERO };
        contact.normal = normal;
        contact.offset = self.offset;
        keep
    }
}
