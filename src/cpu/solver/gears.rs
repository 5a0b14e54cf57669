//! Takes the four bodies of a gear from a batch, for `joints/gear.rs` to solve.

use glam::Vec3;

use super::batch::{Constraint, JointTransmission, Rows};
use super::iteration::{Pass, Progress};
use super::member::Member;
use crate::cpu::constraint::{BodyPair, diverged_end, velocities_are_bounded};
use crate::cpu::joints::{GearEnd, solve_gear};
use crate::cpu::maths::Motion;
use crate::layout::Iteration;

impl Pass<'_> {
    /// Returns the changes to the members' velocities, of which there are none without a gear.
    pub(super) fn solve_gear(
        &self,
        own: &mut Constraint,
        members: &[Member],
        is_split: bool,
        iteration: Iteration,
        at: Progress,
    ) -> Vec<(usize, Motion)> {
        let (Rows::Joint(joint), Some(JointTransmission { record, driver_members: Some(driver_members) })) =
            (&own.rows, own.transmission.as_deref_mut())
        else {
            return Vec::new();
        };
        let joints = [(joint, own.members), (&self.state.joints[record.params.driver as usize], *driver_members)];
        let mut ends = joints.map(|(joint, places)| {
            let sides = [0, 1].map(|end| (joint.bodies()[end], places[end].map(|place| &members[place])));
            let [a, b] = sides.map(|side| self.constraint_body(side, true, is_split, at));
            let bodies = sides.map(|(id, member)| member.map_or(&self.state.bodies[id], |member| &member.body));
            GearEnd { joint, bodies, body_pair: BodyPair { a, b } }
        });
        solve_gear(&mut ends, record, is_split, iteration.kind, at.substep, self.params);

        let mut changes = Vec::new();
        for (GearEnd { joint, body_pair, .. }, (_, places)) in ends.iter().zip(joints).rev() {
            if !velocities_are_bounded(body_pair) {
                let solver_body = |end: usize| {
                    places[end]
                        .map_or(self.state.solver_bodies[joint.bodies()[end]], |place| members[place].solver_body())
                };
                places[diverged_end(&[solver_body(0), solver_body(1)])]
                    .into_iter()
                    .for_each(|place| members[place].mark_diverged());
                record.gear_impulse = 0.0;
                break;
            }
            for (place, side) in
                places.into_iter().zip([body_pair.a, body_pair.b]).filter_map(|(place, side)| Some((place?, side)))
            {
                let now = members[place].velocities();
                changes.push((
                    place,
                    Motion {
                        linear: Vec3::from(side.velocity) - now.linear,
                        angular: Vec3::from(side.angular_velocity) - now.angular,
                    },
                ));
            }
        }
        changes
    }
}
