//! Forward kinematics: the links' poses and velocities, from the root's and the joints'. The CPU reference of
//! `shaders/articulations/kinematics.wgsl`.

use glam::{Mat3A, Quat, Vec3, Vec3A};

use super::{Articulation, Link, Spatial};
use crate::constants::{BodyFlags, HINGE, LinkFlags};
use crate::cpu::maths::{rotation_by, turned};
use crate::cpu::solver::Member;
use crate::layout::{Joint, State, Transmission};

/// A link's rotation, its origin from its parent's, and its joint's axis S.
pub(super) struct Placement {
    pub rotation: Quat,
    pub offset: Vec3,
    pub axis: Spatial,
}

/// The joint's anchor from the parent link's origin, in the parent body's axes. A static base is centred on the anchor.
pub(super) fn lever_to(joint: &Joint, previous: Option<&Joint>, state: &State) -> Vec3 {
    match previous {
        Some(previous) => joint.anchor_a - previous.anchor_a,
        None if state.bodies[joint.a as usize].is(BodyFlags::DYNAMIC | BodyFlags::KINEMATIC) => joint.anchor_a,
        None => Vec3::ZERO,
    }
}

pub(super) fn place(joint: &Joint, own: &Transmission, flags: LinkFlags, parent: Quat, lever: Vec3) -> Placement {
    let (direction, is_hinge) = (parent * (joint.frame_a * Vec3::X), joint.kind() == HINGE);
    let (mut rotation, anchor) = match is_hinge {
        // A whole turn negates a quaternion, which would otherwise jump.
        true => (
            rotation_by(direction * own.remainder) * parent * (1.0 - 2.0 * (own.whole_units % 2.0).abs()),
            parent * lever,
        ),
        false => (parent, parent * lever + direction * own.coordinate(joint)),
    };
    let mut arm = Vec3::ZERO;
    if flags.intersects(LinkFlags::HAS_MASS) {
        rotation = (rotation * joint.frame_a * joint.frame_b.conjugate()).normalize();
        arm = -(rotation * joint.anchor_b);
    }
    let axis =
        if is_hinge { Spatial::new(direction, direction.cross(arm)) } else { Spatial::new(Vec3::ZERO, direction) };
    Placement { rotation, offset: anchor + arm, axis }
}

impl Link {
    /// Gives the link's body the link's rotation, and takes its mass and its inertia in that.
    fn pose_body(&mut self, members: &mut [Member]) {
        let Some(member) = self.member.map(|member| &mut members[member]) else { return };
        member.set_rotation(self.rotation);
        let axes = Mat3A::from_quat(self.rotation);
        self.mass = member.solver_body().inverse_mass.recip();
        self.moments = axes * Mat3A::from_diagonal(member.body.inverse_inertia.recip()) * axes.transpose();
    }
}

impl Articulation<'_> {
    /// Poses every link. Their bodies keep the travel and the velocities that they have.
    pub(super) fn place_links(&mut self, members: &mut [Member]) {
        let root = &mut self.links[0];
        if let Some(member) = root.member.map(|member| &members[member]) {
            let own = member.solver_body();
            (root.rotation, root.travel) = (member.body.rotation, own.delta_position.into());
            root.velocity = Spatial::new(own.angular_velocity, own.velocity);
        } else {
            let (own, time) = (&self.state.solver_bodies[self.root], self.substeps_moved as f32 * self.params.substep);
            root.rotation = turned(self.state.bodies[self.root].rotation, own.angular_velocity, time);
            (root.travel, root.velocity) =
                ((own.velocity * time).into(), Spatial::new(own.angular_velocity, own.velocity));
        }
        root.pose_body(members);
        self.total_mass = root.mass;
        for index in 1..self.links.len() {
            let (earlier, [link, ..]) = self.links.split_at_mut(index) else { continue };
            let (parent, is_chained) = (&earlier[link.parent], link.is(LinkFlags::CHAINED));
            let lever = lever_to(&link.joint, is_chained.then_some(&parent.joint), self.state);
            let Placement { rotation, offset, axis } =
                place(&link.joint, &link.transmission, link.flags, parent.rotation, lever);
            (link.rotation, link.offset, link.axis) = (rotation, offset.into(), axis);
            link.travel = parent.travel + Vec3A::from(if is_chained { offset } else { offset - link.start_offset });
            link.velocity = parent.velocity.at_child(link.offset) + axis * link.speed;
            link.pose_body(members);
            self.total_mass += link.mass;
        }
    }

    pub(super) fn write_travel(&self, members: &mut [Member]) {
        for link in &self.links {
            link.member.iter().for_each(|&member| members[member].set_travel(link.travel.into()));
        }
    }

    /// Advances the joints by a substep, and the links along their tangents. `place_links` then makes those exact.
    pub(super) fn advance(&mut self, members: &mut [Member]) {
        let h = self.params.substep;
        self.write_travel(members);
        for link in &mut self.links {
            link.transmission.advance(&link.joint, link.speed * h);
            link.member.iter().for_each(|&member| members[member].move_along_tangent(h));
        }
        self.substeps_moved += 1;
    }

    /// Takes back this share of the interval's motion, for motion clamping.
    pub fn take_back(&mut self, share: f32, members: &mut [Member]) {
        for (index, link) in self.links.iter_mut().enumerate() {
            let moved = link.transmission.coordinate(&link.joint) - link.joint.position;
            link.transmission.advance(&link.joint, -share * moved);
            link.member.iter().for_each(|&member| members[member].take_back(share, index == 0));
        }
        self.place_links(members);
        self.write_travel(members);
        self.write_velocities(members);
    }
}
